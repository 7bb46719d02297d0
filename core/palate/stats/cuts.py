"""Five ways to cut a numeric variable into intervals (a, b]. NumPy only, for use in tight loops."""

from collections.abc import Callable
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from palate import limits
from palate.arrays import Floats, Ints
from palate.errors import InputError, listing

METHODS = ("ewi", "efi", "cum", "caim", "ameva")
SUPERVISED = ("caim", "ameva")
"""The methods that need classes, and that choose the number of intervals themselves."""

_ROUNDING = 1e-10  # criteria closer than this, relatively, are tied


def find_cuts(values: ArrayLike, method: str, labels: int = 3, classes: ArrayLike | None = None) -> Floats:
    """The rising inner cuts of one variable; `np.searchsorted(cuts, values)` numbers the intervals.

    Gaps are ignored. Tied values may allow fewer intervals than `labels`, and a constant allows one.
    The supervised methods ignore `labels` and need one of `classes` per value; the others ignore `classes`.
    """
    if method not in METHODS:
        raise InputError(f'There is no discretiser "{method}". Choose among {listing(METHODS)}.')
    numbers = np.asarray(values, dtype=float)
    known = np.isfinite(numbers)
    if method in SUPERVISED:
        if classes is None or np.shape(classes) != numbers.shape:
            raise InputError(f"{method.upper()} needs the class of each value. Give them, or use EFI.")
        return _supervised(numbers[known], np.asarray(classes)[known], method)
    if not isinstance(labels, Integral) or labels < 1:
        raise InputError(f"The number of labels must be a whole number of 1 or more, not {labels}.")
    ordered = numbers[known]
    ordered.sort()
    if not ordered.size or ordered[0] == ordered[-1]:
        return np.empty(0)
    cuts = np.unique({"ewi": _equal_width, "efi": _equal_frequency, "cum": _cum}[method](ordered, labels))
    return cuts[cuts < ordered[-1]]


def find_edges(values: ArrayLike, method: str, labels: int = 3, classes: ArrayLike | None = None) -> Floats:
    """The cuts, between the smallest and the largest value. At least one value must be known."""
    numbers = np.asarray(values, dtype=float)
    return np.r_[np.nanmin(numbers), find_cuts(numbers, method, labels, classes), np.nanmax(numbers)]


def _equal_width(ordered: Floats, labels: int) -> Floats:
    return np.linspace(ordered[0], ordered[-1], labels + 1)[1:-1]


def _equal_frequency(ordered: Floats, labels: int) -> Floats:
    below, remainder = np.divmod(np.arange(1, labels) * (len(ordered) - 1), labels)
    cuts = ordered[below] + remainder / labels * (ordered[below + 1] - ordered[below])
    # A cut at the maximum would separate nothing, so a crowd of ties there is cut off from below.
    runner_up = ordered[np.searchsorted(ordered, ordered[-1]) - 1]
    cuts[cuts >= ordered[-1]] = _midway(runner_up, ordered[-1])
    return _without_empty_intervals(cuts, ordered)


def _cum(ordered: Floats, labels: int) -> Floats:
    """Dalenius and Hodges: the bin limits nearest to equal steps of the cumulated root of frequency."""
    bins = _equal_width(ordered, min(15 * labels, 1 + int(np.count_nonzero(np.diff(ordered)))))
    counts = np.diff(np.searchsorted(ordered, bins, side="right"), prepend=0, append=len(ordered))
    roots = np.cumsum(np.sqrt(counts))
    steps = roots[-1] * np.arange(1, labels) / labels
    return bins[np.abs(roots[:-1] - steps[:, None]).argmin(axis=1)]


def _without_empty_intervals(cuts: Floats, ordered: Floats) -> Floats:
    return cuts[np.unique(np.searchsorted(ordered, cuts, side="right"), return_index=True)[1]]


def _midway(low: Floats, high: Floats) -> Floats:
    """Below `high` even where no float lies between the two."""
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)


def _supervised(values: Floats, classes: np.ndarray, method: str) -> Floats:
    distinct, position = np.unique(values, return_inverse=True)
    names, codes = np.unique(classes, return_inverse=True)
    if len(distinct) < 2 or len(names) < 2:
        return np.empty(0)
    width = len(distinct) + 1
    limits.check(
        len(names) * width, 2 * limits.CELLS, "pairs of class and value", f"{method.upper()}'s input"
    )
    counts = np.bincount(codes * width + position + 1, minlength=len(names) * width)
    cumulated = counts.reshape(-1, width).cumsum(axis=1, dtype=float)
    after = _caim(cumulated) if method == "caim" else _ameva(cumulated)
    return _midway(distinct[after - 1], distinct[after])


def _caim(cumulated: Floats) -> Ints:
    """Kurgan and Cios: the mean over intervals of (largest class count)² / (count)."""
    return _greedy(cumulated, lambda n: n.max(axis=0) ** 2 / n.sum(axis=0), offset=0, fewest=len(cumulated))


def _ameva(cumulated: Floats) -> Ints:
    """χ² / (intervals x (classes - 1)), less the factors that no cut changes."""
    shares = 1 / cumulated[:, -1]
    return _greedy(cumulated, lambda n: shares @ n**2 / n.sum(axis=0), offset=1, fewest=1)


def _greedy(cumulated: Floats, term: Callable[[Floats], Floats], offset: float, fewest: int) -> Ints:
    """Add the best cut while (Σ term - offset) / intervals rises, or intervals are fewer than `fewest`.

    `cumulated[c, j]` counts class c among the j smallest distinct values. The criterion is a sum over
    intervals, so a new cut changes only the gains of the candidates in the interval that it splits.
    """
    last = cumulated.shape[1] - 1
    gains = np.full(last + 1, -np.inf)

    def rate_candidates(low: int, high: int) -> None:
        whole = cumulated[:, [high]] - cumulated[:, [low]]
        left = cumulated[:, low + 1 : high] - cumulated[:, [low]]
        gains[low + 1 : high] = term(left) + term(whole - left) - term(whole)

    rate_candidates(0, last)
    bounds, total, criterion = [0, last], float(term(cumulated[:, -1:])[0]), 0.0
    while len(bounds) <= last:
        best = int(np.argmax(gains >= gains.max() - _ROUNDING * total))
        total += gains[best]
        raised = (total - offset) / len(bounds)
        if raised <= criterion + _ROUNDING * total and len(bounds) > fewest:
            break
        criterion, gains[best] = raised, -np.inf
        bounds = sorted([*bounds, best])
        place = bounds.index(best)
        rate_candidates(bounds[place - 1], best)
        rate_candidates(best, bounds[place + 1])
    return np.array(bounds[1:-1], dtype=int)
