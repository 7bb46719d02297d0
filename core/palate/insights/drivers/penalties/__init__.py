"""Which just-about-right answers and ticked terms go with liking?"""

from palate.insights.drivers.penalties.pooled import lifts, penalties

__all__ = ["lifts", "penalties"]
