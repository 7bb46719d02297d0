"""Nearest neighbours on the interval kernel, or on the distances that it is measured against. Curves are rows, with
NaN after their end."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, sqrt
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from palate.arrays import Floats, Ints, Mask
from palate.errors import InputError, listing
from palate.progress import Progress, silent
from palate.stats.cuts import METHODS, SUPERVISED, find_edges
from palate.stats.interval_kernel import (
    check_lambda,
    interval_distances,
    scaled_distances,
    spell,
    word_kernel,
    word_lengths,
)

BASELINES = ("dtw", "euclidean")
NAMES = {method: method.upper() for method in (*METHODS, *BASELINES)} | {
    "ameva": "Ameva",
    "euclidean": "Euclidean",
}
MOST_LABELS = 26
_ROUNDING = 1e-11  # closeness that differs by less than this, relatively, is tied
WARPING_CELLS = 2e9
"""The work that DTW may take when it is only a baseline. Past it, DTW sees every second point, or fewer."""
_BLOCK = 2**15  # values per diagonal, so that the work stays in the processor's cache


@dataclass(frozen=True)
class Method:
    method: str = "efi"
    labels: int = 3
    """The number of intervals, for the methods that do not choose it themselves."""
    neighbours: int = 1
    lam: float = 0.7
    scale: bool = True
    """Divide d² by the variance of the training values. The paper does not."""
    normalise: bool = True
    """Divide K_λ by the root of both words' lengths, lest long curves win by length. The paper does not."""

    def __post_init__(self) -> None:
        if self.method not in NAMES:
            raise InputError(f'There is no method "{self.method}". Choose among {listing(NAMES, 7)}.')
        if not 2 <= self.labels <= MOST_LABELS:
            raise InputError(f"The number of labels must be from 2 to {MOST_LABELS}, not {self.labels}.")
        if self.neighbours < 1:
            raise InputError(f"The number of neighbours must be 1 or more, not {self.neighbours}.")
        check_lambda(self.lam)

    @property
    def name(self) -> str:
        chooses = self.method in SUPERVISED + BASELINES
        return NAMES[self.method] + ("" if chooses else f" with {self.labels} labels")


DEFAULTS = Method()


class CurveClassifier:
    """Cuts are fitted on all training values pooled. A baseline has no edges and no words.

    `s` is the matrix of `interval_distances`; `weights` and `form` are those of `word_kernel`.
    """

    def __init__(
        self,
        settings: Method = DEFAULTS,
        s: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        form: int = 2,
    ) -> None:
        self.settings, self.s, self.weights, self.form = settings, s, weights, form

    def fit(self, curves: Floats, classes: ArrayLike) -> Self:
        method, labels = self.settings.method, self.settings.labels
        self.classes_, self.codes_ = np.unique(classes, return_inverse=True)
        self.curves_ = curves
        self.edges_: Floats = np.empty(0)
        if method not in BASELINES:
            known = np.isfinite(curves)
            values = curves.ravel() if known.all() else curves[known]
            owners = np.repeat(self.codes_, known.sum(axis=1)) if method in SUPERVISED else None
            self.edges_ = edges = find_edges(values, method, labels, owners)
            scaled = self.settings.scale
            self.d2_ = (
                scaled_distances(edges, values, self.s) if scaled else interval_distances(edges, self.s)
            )
            self.words_ = spell(curves, edges)
        return self

    def closeness(self, curves: Floats, progress: Progress = silent) -> Floats:
        """For each curve and each training curve, the kernel, or else the negative of the distance."""
        if self.settings.method == "dtw":
            return -dtw_distances(curves, self.curves_, progress)
        if self.settings.method == "euclidean":
            return -euclidean_distances(curves, self.curves_)
        words = spell(curves, self.edges_)
        kernel = word_kernel(
            words, self.words_, self.d2_, self.settings.lam, self.weights, self.form, progress
        )
        if self.settings.normalise:
            kernel *= word_lengths(words)[:, None] ** -0.5
            kernel *= word_lengths(self.words_) ** -0.5
        return kernel

    def vote(self, curves: Floats, closeness: Floats) -> "Vote":
        """The training curves' vote on `curves`, given their `closeness`."""
        return vote(
            closeness,
            self.codes_,
            self.settings.neighbours,
            lambda rows: euclidean_distances(curves[rows], self.curves_),
        )

    def predict(self, curves: Floats, progress: Progress = silent) -> np.ndarray:
        return self.classes_[self.vote(curves, self.closeness(curves, progress)).winners]


@dataclass(frozen=True)
class Vote:
    winners: Ints
    shares: Floats
    """The winner's share of the votes."""
    tied: Mask
    """Whether another class had as many votes and as near a curve, so that Euclidean distance decided."""


def vote(closeness: Floats, codes: Ints, neighbours: int, distances: Callable[[Ints], Floats]) -> Vote:
    """Let the nearest training curves vote. Among classes with equal votes, the nearest curve decides.

    Words are often equally near, so curves that tie for the last places share those votes. Where that
    still leaves several classes, the winner is that of the voter whose values are nearest, never a matter of names.

    Args:
        closeness: of each curve (rows) to each training curve; higher is nearer.
        codes: each training curve's class, numbered from 0.
        neighbours: how many training curves vote.
        distances: gives these rows' Euclidean distances to each training curve. It is asked only about ties.
    """
    k = min(neighbours, len(codes))
    last = closeness.max(axis=1) if k == 1 else np.partition(closeness, -k, axis=1)[:, -k]
    slack = _ROUNDING * np.abs(last)
    rows, voters = np.divmod(np.flatnonzero(closeness >= (last - slack)[:, None]), len(codes))
    near = closeness[rows, voters]
    sure = near > (last + slack)[rows]
    places, rivals = k - np.bincount(rows, sure), np.bincount(rows, ~sure)
    votes, nearest = np.zeros((2, len(closeness), codes.max() + 1))
    np.add.at(votes, (rows, codes[voters]), np.where(sure, 1, (places / rivals)[rows]))
    np.maximum.at(nearest, (rows, codes[voters]), near - last[rows])
    most = votes.max(axis=1)
    nearest[votes < most[:, None] - _ROUNDING] = -np.inf
    best = nearest >= (nearest.max(axis=1) - slack)[:, None]
    winners, tied = best.argmax(axis=1), best.sum(axis=1) > 1
    if tied.any():
        deciding = best[tied][:, codes] & (closeness[tied] >= (last - slack)[tied, None])
        winners[tied] = codes[np.where(deciding, distances(np.flatnonzero(tied)), np.inf).argmin(axis=1)]
    return Vote(winners, most / k, tied)


def euclidean_distances(p: Floats, q: Floats) -> Floats:
    """The root mean square difference over the time points that both curves have."""
    centre = np.nanmean(q)  # expanding the square would lose digits far from zero
    a, b = np.nan_to_num(p - centre), np.nan_to_num(q - centre)
    has_a, has_b = np.isfinite(p).astype(float), np.isfinite(q).astype(float)
    squares = a**2 @ has_b.T + has_a @ (b**2).T - 2 * a @ b.T
    return np.sqrt(squares.clip(min=0) / (has_a @ has_b.T))


def dtw_distances(p: Floats, q: Floats, progress: Progress = silent) -> Floats:
    """Dynamic time warping without a window: the root of the least sum of squares along a path."""
    pairs, step = len(p) * len(q), max(_BLOCK // p.shape[1], 16)
    distances = np.empty(pairs)
    for start in range(0, pairs, step):
        progress(start / pairs, "Comparing curves by time warping")
        rows, columns = np.divmod(np.arange(start, min(start + step, pairs)), len(q))
        distances[start : start + step] = _warp(p[rows].T.copy(), q[columns].T.copy())
    return np.sqrt(distances).reshape(len(p), len(q))


def warping_stride(curves: Floats, pairs: int) -> int:
    """How many points the DTW baseline takes as one. It always keeps 16 or so."""
    points = curves.shape[1]
    return max(1, min(ceil(points * sqrt(pairs / WARPING_CELLS)), points // 16))


def _warp(a: Floats, b: Floats) -> Floats:
    """Warp each column of `a` onto the same column of `b`.

    The cells (i, j) with one i + j do not depend on each other, so a whole diagonal of every pair's
    table is one array operation. Cell i of a diagonal is kept in row i + 1; row 0 is the border.
    """
    n, m = np.isfinite(a).sum(axis=0), np.isfinite(b).sum(axis=0)
    ends = {int(end): np.flatnonzero(n + m - 2 == end) for end in np.unique(n + m - 2)}
    before, last, current = np.full((3, len(a) + 1, a.shape[1]), np.inf)
    before[0] = 0
    totals, scratch = np.empty(a.shape[1]), np.empty_like(a)
    for diagonal in range(max(ends) + 1):
        low, high = max(0, diagonal - len(b) + 1), min(diagonal + 1, len(a))
        cost, cells = scratch[low:high], current[low + 1 : high + 1]
        np.subtract(a[low:high], b[diagonal - high + 1 : diagonal - low + 1][::-1], out=cost)
        np.minimum(last[low:high], last[low + 1 : high + 1], out=cells)
        np.minimum(cells, before[low:high], out=cells)
        cells += np.square(cost, out=cost)
        if (done := ends.get(diagonal)) is not None:
            totals[done] = current[n[done], done]
        before[0] = np.inf
        before, last, current = last, current, before
    return totals
