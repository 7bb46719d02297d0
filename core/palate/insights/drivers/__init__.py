"""What drives liking?"""

from palate.insights.drivers.part_worths import conjoint
from palate.insights.drivers.report import drivers

__all__ = ["conjoint", "drivers"]
