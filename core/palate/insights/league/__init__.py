"""Which products win?"""

from palate.insights.league.report import league, ranking_test
from palate.insights.league.small_tests import outcome
from palate.insights.league.statistics import product_test

__all__ = ["league", "outcome", "product_test", "ranking_test"]
