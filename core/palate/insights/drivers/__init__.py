"""What drives liking?"""

from palate.insights.drivers.descriptors import drivers
from palate.insights.drivers.part_worths import conjoint

__all__ = ["conjoint", "drivers"]
