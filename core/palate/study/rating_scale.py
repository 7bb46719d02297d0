"""The top of the scale that the ratings were given on, as it is stated or as they reveal it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.memo import once
from palate.study.evident_scale import HEAP, are_few, is_heaped, usual_ends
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


@dataclass(frozen=True)
class Boxes:
    """A scale of whole numbers from `low` to `high`. Of a scale of two or three boxes, only the ends count."""

    low: int
    high: int

    @property
    def _second(self) -> int:
        return int(self.high - self.low > 2)

    @property
    def liked(self) -> int:
        """The lowest rating of the top boxes."""
        return self.high - self._second

    @property
    def disliked(self) -> int:
        """The highest rating of the bottom boxes."""
        return self.low + self._second

    @property
    def top(self) -> str:
        """Such as `8 or 9`."""
        return f"{self.liked} or {self.high}" if self._second else str(self.high)

    @property
    def name(self) -> str:
        return "top two boxes" if self._second else "top box"


@once
def top_box(study: Study, aspect: str) -> tuple[Boxes | None, str]:
    """The boxes of the scale, or None where top-two-box shares mean nothing; and a note on them."""
    rated = study.rated(aspect)
    value, stated = rated[aspect].to_numpy(float), study.scales.get(aspect)
    low, high = stated or (value.min(), value.max())
    evident = high in USUAL_TOPS if low >= 0 else high == -low >= 2
    if study.ranked:
        reason = "these are ranks, not ratings on a scale"
    elif scale_changes(rated, aspect):
        reason = "the scale changes between sittings, so the raw means also mix different scales"
    elif np.any(value != np.round(value)) or high % 1 or high - low >= MOST_BOXES:
        reason = "the ratings are not whole numbers on a scale of up to 11 boxes"
    elif value.min() < low or value.max() > high:
        reason = f"some ratings lie outside the stated scale of {low:g} to {high:g}"
    elif stated or (low, high) == (0, 1):
        boxes = Boxes(int(low), int(high))
        return (
            boxes,
            f"The {boxes.name} share counts ratings of {boxes.top}, on the scale of {low:g} to {high:g}.",
        )
    elif len(value) < FEWEST_RATINGS or not evident:
        reason = f"ratings from {low:g} to {high:g} do not show for certain where the scale ends"
    else:
        boxes = Boxes(int(min(low, 1)), int(high))
        return boxes, (
            f"Top two boxes is the share of ratings of {boxes.top}. "
            f"The scale is taken to end at {high:g}, the highest rating given."
        )
    return None, f"There are no top-two-box shares: {reason}."


def other_scale(study: Study, aspect: str, later: Study, own: str) -> str | None:
    """A sentence that names both scales, where the `later` study's aspect `own` seems to be on another."""
    (then, then_scale), (now, now_scale) = (
        (as_typed(each, name), each.scales.get(name)) for each, name in ((study, aspect), (later, own))
    )
    if study.ranked or not len(then) or not len(now):
        return None
    if then_scale and now_scale:
        differ = then_scale != now_scale
    else:
        differ = _is_shorter(then, then_scale, now) or _is_shorter(now, now_scale, then)
    if not differ:
        return None
    return (
        f'"{own}" is {_scale_named(now, now_scale)} in the later ratings, and {_scale_named(then, then_scale)} in '
        "the study."
    )


def as_typed(study: Study, aspect: str) -> Floats:
    """The ratings before their scale was turned round, if it was."""
    values, question = study.ratings[aspect].dropna().to_numpy(float), study.question(aspect)
    return sum(question.scale) - values if question.best == "low" and question.scale else values


def _scale_named(values: Floats, stated: tuple[float, ...] | None) -> str:
    if stated:
        return f"on a scale of {stated[0]:g} to {stated[1]:g}"
    return "on what looks like a scale of {:g} to {:g} (ratings of {:g} to {:g})".format(
        *usual_ends(values), values.min(), values.max()
    )


def _is_shorter(values: Floats, stated: tuple[float, ...] | None, others: Floats) -> bool:
    """Whether many of the other ratings lie beyond the scale that these are stated or seen to be on."""
    low, top = stated or usual_ends(values)
    missed = (
        len(values) * (others > top).mean()
    )  # that these would have had beyond their top, if they were alike
    if (
        not stated
        and not is_heaped(values, top)
        and (missed < FEWEST_RATINGS or (others > top).mean() < 0.25)
    ):
        # Ratings that thin out towards 5 or 7 may well be on a scale of 9 or 10.
        full = top == 9 and (values == 9).sum() >= HEAP and (others == 10).sum() >= HEAP
        if full:
            return True
        top = 10 if top <= 10 else 20 if top <= 20 else top
    return not are_few((others < (low if stated else min(low, 0))) | (others > top), others)
