"""The top of the scale that the ratings were given on, as it is stated or as they reveal it."""

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.study.evident_scale import is_heaped
from palate.study.study import Study

USUAL_TOPS = (5, 7, 9, 10)
MOST_BOXES = 11
FEWEST_RATINGS = 30
"""With fewer, the top of the scale may well have gone unused."""


def scale_changes(rated: pd.DataFrame, aspect: str) -> bool:
    """Whether some sittings were plainly rated on a much shorter scale than others."""
    value = rated[aspect]
    if value.max() - value.min() > 2 * MOST_BOXES:
        sittings = value.abs().groupby([rated["consumer"], rated["session"]])
        reach = sittings.max()[sittings.size() >= 3]
        if reach.quantile(0.9) > 4 * reach.quantile(0.1):
            return True
    # A session on a shorter scale stops at a usual top, and its ratings pile up there.
    tops = value.groupby(rated["session"]).transform("max")
    short = tops.isin(USUAL_TOPS) & (tops <= value.max() - 2)
    at_top = (value == tops)[short].groupby(rated["session"]).agg(["sum", "mean"])
    return bool(((at_top["sum"] >= 10) & (at_top["mean"] >= 0.1)).any())


def other_scales(values: Floats) -> list[tuple[int, int]]:
    """The longer scales that ratings could be on, where `top_box` takes their highest for the top.

    Ratings that pile up in their highest box show that it is the top, and nine boxes from 1 are the field's standard.
    """
    known = values[np.isfinite(values)]
    if len(known) < FEWEST_RATINGS or (known % 1).any() or known.min() < 0 or is_heaped(known, known.max()):
        return []
    top, from_zero = known.max(), known.min() == 0
    usual = [(0, 10)] if from_zero else [(1, 7), (1, 9), (0, 10)] if top < 9 else []
    return [scale for scale in usual if scale[1] > top and top in USUAL_TOPS]


def top_box(study: Study, aspect: str) -> tuple[int | None, str]:
    """The highest box of the scale, or None where top-two-box shares mean nothing; and a note on it."""
    rated = study.rated(aspect)
    value = rated[aspect].to_numpy(float)
    stated = study.scales.get(study.aspect(aspect))
    low, high = stated or (value.min(), value.max())
    if study.ranked:
        reason = "these are ranks, not ratings on a scale"
    elif scale_changes(rated, aspect):
        reason = "the scale changes between sittings, so the raw means also mix different scales"
    elif np.any(value != np.round(value)) or high % 1 or high - low >= MOST_BOXES:
        reason = "the ratings are not whole numbers on a scale of up to 11 boxes"
    elif value.min() < low or value.max() > high:
        reason = f"some ratings lie outside the stated scale of {low:g} to {high:g}"
    elif stated:
        return int(high), (
            f"Top two boxes is the share of ratings of {high - 1:g} or {high:g}, "
            f"on the stated scale of {low:g} to {high:g}."
        )
    elif len(value) < FEWEST_RATINGS or not (high in USUAL_TOPS if low >= 0 else high == -low >= 2):
        reason = f"ratings from {low:g} to {high:g} do not show for certain where the scale ends"
    else:
        return int(high), (
            f"Top two boxes is the share of ratings of {high - 1:g} or {high:g}. "
            f"The scale is taken to end at {high:g}, the highest rating given."
        )
    return None, f"There are no top-two-box shares: {reason}."
