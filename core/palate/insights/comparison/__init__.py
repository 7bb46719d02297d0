"""Which model predicts best?"""

from palate.insights.comparison.cross_validation import Comparison, compare

__all__ = ["Comparison", "compare"]
