"""Which products win?"""

from palate.insights.league.overall_test import product_test, ranking_test
from palate.insights.league.small_tests import outcome
from palate.insights.league.standings import league

__all__ = ["league", "outcome", "product_test", "ranking_test"]
