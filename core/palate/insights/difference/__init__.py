"""Can people tell two products apart, and are they similar enough?"""

from palate.insights.difference.statistics import DifferenceTest

__all__ = ["DifferenceTest"]
