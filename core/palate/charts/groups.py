"""A segment's colour, which is the same in every chart."""

from palate.charts.style import ACCENT, GREY, colour
from palate.models.segmentation import WHOLE_MARKET


def group_colours(segments: list[str]) -> dict[str, str]:
    """The whole market is grey beside its segments, and takes the accent when it stands alone."""
    if len(segments) == 1:
        return {WHOLE_MARKET: ACCENT, segments[0]: ACCENT}
    return {WHOLE_MARKET: GREY} | {name: colour(index) for index, name in enumerate(segments)}
