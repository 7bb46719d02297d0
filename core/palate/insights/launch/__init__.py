"""What should be made?"""

from palate.findings.choices import Brief, Cost, Limit
from palate.insights.launch.reach.report import best_range, turf
from palate.insights.launch.recipe.report import best_recipe

__all__ = ["Brief", "Cost", "Limit", "best_range", "best_recipe", "turf"]
