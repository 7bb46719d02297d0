"""Can the experts and consumers be trusted?"""

from palate.insights.panel.experts import check_experts
from palate.insights.panel.raters import check_raters

__all__ = ["check_experts", "check_raters"]
