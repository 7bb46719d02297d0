"""Nearest neighbours on the interval kernel or on a baseline. Curves are rows, with NaN after their end."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from palate.arrays import Floats, Ints, Mask
from palate.errors import InputError, listing
from palate.intervals.baselines import dtw_distances, euclidean_distances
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


@dataclass(frozen=True)
class Settings:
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


DEFAULTS = Settings()


class CurveClassifier:
    """Cuts are fitted on all training values pooled. A baseline has no edges and no words.

    `s` is the matrix of `interval_distances`; `weights` and `form` are those of `word_kernel`.
    """

    def __init__(
        self,
        settings: Settings = DEFAULTS,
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
