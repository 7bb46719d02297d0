"""Which scores lie off the scale that the others reveal, where nothing states it.

The rules err towards keeping a score: a rare true extreme lies within a scale that people use, while a code
or a typo lies beyond every such scale that the other scores fit.
"""

import numpy as np

from palate.arrays import Floats, Mask

GAP_CODES = (66, 77, 88, 97, 98, 99, 666, 777, 888, 997, 998, 999, 8888, 9998, 9999)
NEGATIVE_CODES = (-1, -2, -3, -7, -8, -9, -66, -77, -88, -97, -98, -99, -888, -998, -999, -9999)
FEWEST_SCORES = 6  # to reveal any scale
FEW, FEW_SHARE = 2, 0.05
HEAP, HEAP_SHARE = 10, 0.1
"""This many scores in the highest box, and this share of all, show that the scale ends there."""


def are_few(off: Mask, values: Floats) -> bool:
    """Whether the marked scores are few enough to be slips, rather than a sign of another scale."""
    return bool(off.sum() <= max(FEW, FEW_SHARE * np.isfinite(values).sum()))


def is_heaped(values: Floats, box: float) -> bool:
    count = (values == box).sum()
    return bool(count >= max(HEAP, HEAP_SHARE * np.isfinite(values).sum()))


def off_scale(values: Floats, intensities: bool = False) -> Mask:
    """The scores that are evidently codes or typos.

    Args:
        values: answers on one scale, with NaN for a gap.
        intensities: they are a trained panel's, whose scales are long and mostly used at the low end.

    Returns:
        True for each score beyond the scale. Its shape is that of `values`.
    """
    known = values[np.isfinite(values)]
    plain = known[~np.isin(known, GAP_CODES + NEGATIVE_CODES) & (known != 0)]
    if len(known) < FEWEST_SCORES or len(plain) < 3:
        return np.zeros(values.shape, bool)
    reach = _reach(np.abs(plain))
    within = known[np.abs(known) <= reach]
    top = min(reach, _last_box(within, intensities))
    return (values > top) | (values < (0 if _is_unsigned(within) else -reach))


def _reach(sizes: Floats) -> float:
    """The end of the longest scale in use that the bulk of the scores, and those next to them, could be on."""

    def longest(size: float) -> float:
        return max(15.0, 2 * size) if size <= 20 else max(150.0, 2 * size if size > 100 else 0.0)

    reach = longest(float(np.quantile(sizes, 0.7, method="lower")))
    while (further := longest(float(sizes[sizes <= reach].max()))) > reach:
        reach = further
    return reach


def _last_box(values: Floats, intensities: bool) -> float:
    """The top of a scale of boxes, where the scores stop short at it; else infinity."""
    if (values % 1).any() or (values <= 10).mean() < 0.7:
        return np.inf
    counts = np.bincount(values[(values >= 0) & (values <= 12)].astype(int), minlength=13)
    if (
        counts[1:5].all()
        and counts[5] >= HEAP
        and not counts[6:8].any()
        and len(np.unique(values[values > 5])) <= 2
    ):
        return 5.0
    if counts[9] and counts[10] >= HEAP and not counts[11] and (values > 10).mean() <= FEW_SHARE:
        return 10.0
    nine_points = not counts[10] and (counts[[9, 11]].max() >= HEAP or (values < 10).mean() >= 0.98)
    return 10.0 if nine_points and not intensities else np.inf


def _is_unsigned(values: Floats) -> bool:
    """Whether the numbers below 0 are codes, and not the lower half of a scale such as -4 to 4."""
    below, top = np.unique(values[values < 0]), values.max()
    if len(below) > 2 or not np.isin(below, NEGATIVE_CODES).all():
        return False
    apart = below.max(initial=-np.inf) < -max(top, 5)
    return bool(apart or top > 5 or (top >= 4 and not (values == 0).any()))


def doubtful(values: Floats) -> Mask:
    """The ratings that fit a scale in use, but look more like a code for no answer.

    These are a heap of zeros under a thin tail, a 9 beyond an empty box, and a heap of 99s on a line scale.
    """
    known = values[np.isfinite(values)]
    if len(known) < FEWEST_SCORES or known.min() < 0:
        return np.zeros(values.shape, bool)
    top, zeros = known.max(), (known == 0).sum()
    if top > 20:
        tail = ((known > 0.8 * min(top, 100)) & ~np.isin(known, GAP_CODES)).sum()
        heaps = [code for code in (88, 98, 99) if (known == code).sum() > max(2, tail)]
        return np.isin(values, heaps)
    ones, boxes = ((known > 0) & (known <= 1)).sum(), not (known % 1).any()
    from_one = boxes and top in (5, 7, 9)
    most = max(2.5 * ones, 3) if from_one else max(0.12 * len(known), 4 * ones, 3)
    codes = [0] if 4 < top <= 10 and zeros > most else []
    rest = known[known < top]
    if (
        boxes
        and top in (8, 9)
        and len(rest)
        and top - 1 > (box := rest.max())
        and box - 1 in rest
        and rest.min() <= 2
    ):
        at_box, at_top = (known == box).sum(), (known == top).sum()
        repeated = top == 9 and at_top >= 3 and (at_box >= HEAP or box <= 5)
        codes += [int(top)] if repeated or (at_box >= 2 * HEAP and is_heaped(known, box)) else []
    return np.isin(values, codes)


def off_jar_scale(values: Floats) -> Mask:
    """Codes among just-about-right answers, whose scale has an odd number of boxes and is fullest in the middle."""
    off = off_scale(values)
    rest = values[np.isfinite(values) & ~off]
    if len(rest) < FEWEST_SCORES or (rest % 1).any() or not 3 <= rest.max() <= 9:
        return off
    if (rest < 0).any() and (rest == 0).any() and commonest(rest) <= 1:  # centred on 0
        return off | (values >= 8)
    boxes = rest[(rest > 0) & (rest < 8)]
    if not len(boxes):
        return off
    top, middle = boxes.max(), commonest(boxes)
    if (top <= 5 and middle < 5) or (middle == 4 and 8 not in rest):
        off |= values >= 8
    elif rest.max() >= 8:
        return off
    return off | (values < (1 if top in (5, 7) and middle <= (top + 1) / 2 else 0))


def doubtful_jar(values: Floats) -> Mask:
    """A sixth box beside five whose middle is the fullest may be "don't know", or part of a scale of seven."""
    known = values[np.isfinite(values)]
    sixth = len(known) >= FEWEST_SCORES and known.min() >= 1 and known.max() == 6 and commonest(known) == 3
    return (values == 6) & sixth


def commonest(values: Floats) -> float:
    steps, counts = np.unique(values, return_counts=True)
    return float(steps[counts.argmax()])


def usual_ends(values: Floats) -> tuple[float, float]:
    """The ends of the shortest usual scale that holds the scores, but for a few strays beyond 10."""
    low, high = np.nanquantile(values, [0, 0.98], method="nearest")
    if low < 0:
        reach = float(np.nanmax(np.abs(values)))
        return -reach, reach
    end = next((end for end in (3, 4, 5, 6, 7, 9, 10, 15, 20, 100) if high <= end), high)
    end = np.nanmax(values) if end < np.nanmax(values) <= 10 else end
    return (0.0 if low < 1 or end > 10 else 1.0), float(end)
