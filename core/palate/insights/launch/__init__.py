"""What should be made?"""

from palate.insights.launch.best import best_range
from palate.insights.launch.recipe import best_recipe
from palate.insights.launch.recipe_brief import Brief, Cost, Limit
from palate.insights.launch.top_boxes import turf

__all__ = ["Brief", "Cost", "Limit", "best_range", "best_recipe", "turf"]
