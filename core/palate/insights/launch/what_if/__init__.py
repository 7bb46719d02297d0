"""How would products that nobody tasted be liked?"""

from palate.insights.launch.what_if.outlook import changed
from palate.insights.launch.what_if.report import what_if

__all__ = ["changed", "what_if"]
