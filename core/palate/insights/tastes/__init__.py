"""How do tastes differ, and who is in each group?"""

from palate.insights.tastes.axes import leading_axes
from palate.insights.tastes.demographics import who_is_in
from palate.insights.tastes.preference_map.geometry import cells

__all__ = ["cells", "leading_axes", "who_is_in"]
