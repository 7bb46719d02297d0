"""One aspect's ratings as arrays, and the judgments that they imply (Díez et al., section 3)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from palate.arrays import Floats, Ints, Mask

PARTNERS = 10
"""In a long session each rating is paired with this many others, as the paper does for films."""
LONG_SESSION = 30
PERSONAL_FLOOR = 0.05
"""The least variance of log spread that people are taken to differ by."""


@dataclass(frozen=True, eq=False)
class Judgments:
    """Pairs of rows of a `Ratings`, the first rated strictly above the second, in order of consumer."""

    better: Ints
    worse: Ints

    def __len__(self) -> int:
        return len(self.better)

    def where(self, keep: Mask | Ints) -> "Judgments":
        return Judgments(self.better[keep], self.worse[keep])


@dataclass(frozen=True, eq=False)
class Ratings:
    """A row per consumer, session and product, in that order.

    A *sitting* is one consumer's one session, the only place where ratings are compared. Sittings are
    numbered from 0 without gaps. `shape` is the study's number of consumers and products.
    """

    consumer: Ints
    sitting: Ints
    product: Ints
    value: Floats
    shape: tuple[int, int]

    @classmethod
    def collect(
        cls, consumer: Ints, session: Ints, product: Ints, value: Floats, shape: tuple[int, int]
    ) -> Self:
        """Sort servings, and average the replicates of a product within a sitting."""
        sizes = (shape[0], int(session.max(initial=0)) + 1, shape[1])
        cells, cell = np.unique(
            np.ravel_multi_index((consumer, session, product), sizes), return_inverse=True
        )
        # Rounding keeps equal means tied, whatever order they were summed in.
        means = np.round(np.bincount(cell, value) / np.bincount(cell), 10)
        who, _, what = np.unravel_index(cells, sizes)
        return cls(who, np.unique(cells // shape[1], return_inverse=True)[1], what, means, shape)

    def __len__(self) -> int:
        return len(self.value)

    def where(self, keep: Mask) -> "Ratings":
        """Some of the rows. Consumers and products keep their numbers."""
        sitting = np.unique(self.sitting[keep], return_inverse=True)[1]
        return Ratings(self.consumer[keep], sitting, self.product[keep], self.value[keep], self.shape)

    def of_consumers(self, people: Ints) -> "Ratings":
        """Only these people's rows, with the people renumbered in rising order."""
        people = np.unique(people)
        some = self.where(np.isin(self.consumer, people))
        return replace(
            some, consumer=np.searchsorted(people, some.consumer), shape=(len(people), self.shape[1])
        )

    @cached_property
    def sitting_sizes(self) -> Ints:
        return np.bincount(self.sitting)

    @cached_property
    def sitting_starts(self) -> Ints:
        return np.cumsum(self.sitting_sizes) - self.sitting_sizes

    @cached_property
    def sitting_consumers(self) -> Ints:
        return self.consumer[self.sitting_starts]

    @cached_property
    def tasted(self) -> Mask:
        """Which products have a rating."""
        return np.bincount(self.product, minlength=self.shape[1]) > 0

    def centred(self, values: Floats) -> Floats:
        """Values, one or a vector per row, less the mean of their sitting."""
        sums = np.add.reduceat(values, self.sitting_starts)
        return values - (sums.T / self.sitting_sizes).T[self.sitting]

    @cached_property
    def judgments(self) -> Judgments:
        """Every strict pair of a short sitting, and a fixed sample of a long one's."""
        rows = np.arange(len(self))
        size, start = self.sitting_sizes[self.sitting], self.sitting_starts[self.sitting]
        later = np.where(size > LONG_SESSION, 0, start + size - rows - 1)
        first = np.repeat(rows, later)
        second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)
        drawn, partner = self._sample_partners(rows[size > LONG_SESSION])
        first, second = np.concatenate([first, drawn]), np.concatenate([second, partner])
        order = np.argsort(first, kind="stable")
        order = order[self.value[first[order]] != self.value[second[order]]]
        first, second = first[order], second[order]
        ahead = self.value[first] > self.value[second]
        return Judgments(np.where(ahead, first, second), np.where(ahead, second, first))

    def _sample_partners(self, rows: Ints) -> tuple[Ints, Ints]:
        """Distinct pairs of each row with `PARTNERS` rows of its sitting that were rated differently."""
        order, tie_start, tie_size = _ties(self)
        rows = np.repeat(rows, PARTNERS)
        others = self.sitting_sizes[self.sitting[rows]] - tie_size[rows]
        rows, others = rows[others > 0], others[others > 0]
        place = self.sitting_starts[self.sitting[rows]] + np.random.default_rng(0).integers(others)
        partner = order[np.where(place >= tie_start[rows], place + tie_size[rows], place)]
        pairs = np.unique(np.minimum(rows, partner) * len(self) + np.maximum(rows, partner))
        return pairs // len(self), pairs % len(self)

    @cached_property
    def judgment_counts(self) -> Ints:
        """The number of `judgments` by consumer."""
        return np.bincount(self.consumer[self.judgments.better], minlength=self.shape[0])


def _ties(ratings: Ratings) -> tuple[Ints, Ints, Ints]:
    """The rows sorted by sitting and value; and the start, in that order, and size of each row's run of ties."""
    order = np.lexsort((ratings.value, ratings.sitting))
    opens = (np.diff(ratings.sitting[order], prepend=-1) != 0) | (
        np.diff(ratings.value[order], prepend=0) != 0
    )
    run = np.empty(len(order), int)
    run[order] = np.cumsum(opens) - 1
    return order, np.flatnonzero(opens)[run], np.bincount(run)[run]


def count_judgments(ratings: Ratings) -> int:
    """The number of strict pairs within sittings, without sampling or listing them."""
    return int((ratings.sitting_sizes[ratings.sitting] - _ties(ratings)[2]).sum() // 2)


def normalised(ratings: Ratings) -> tuple[Floats, Floats]:
    """Ratings centred in their sitting and divided by its spread, and that spread by sitting.

    The log of a sitting's variance is taken as panel + consumer + sitting + sampling noise, and each
    part is shrunk by as much as the data suggest. Where the scale changes between sittings, the
    sitting's part is large and each is divided by nearly its own spread.
    """
    from scipy.special import digamma, polygamma  # reading a file need not load SciPy

    centred = ratings.centred(ratings.value)
    squares = np.bincount(ratings.sitting, centred**2)
    varied = squares > 1e-18 * np.bincount(ratings.sitting, ratings.value**2)
    spread = np.ones(len(squares))
    if varied.any():
        half = (ratings.sitting_sizes[varied] - 1) / 2
        logs = np.log(squares[varied] / (2 * half)) - digamma(half) + np.log(half)
        owner = np.unique(ratings.sitting_consumers[varied], return_inverse=True)[1]
        spread[varied] = np.exp(_shrunk(logs, polygamma(1, half), owner) / 2)
        spread[~varied] = np.median(spread[varied])
    return centred / spread[ratings.sitting], spread


def _shrunk(logs: Floats, noise: Floats, owner: Ints) -> Floats:
    """Best linear predictions under variance components estimated by moments."""
    centre = np.average(logs, weights=1 / noise)
    gaps = logs - centre
    total = max(float(np.average(gaps**2 - noise, weights=1 / noise)), PERSONAL_FLOOR)
    sittings = np.bincount(owner)
    pairs = (sittings * (sittings - 1)).sum()
    shared = ((np.bincount(owner, gaps) ** 2).sum() - (gaps**2).sum()) / pairs if pairs else total
    personal = float(np.clip(shared, PERSONAL_FLOOR, total))
    weight = 1 / (noise + total - personal)
    person = (np.bincount(owner, weight * gaps) / (np.bincount(owner, weight) + 1 / personal))[owner]
    return centre + person + (total - personal) * weight * (gaps - person)


def typical_spread(ratings: Ratings) -> float:
    """The rating points in one unit of `normalised` liking, for a typical person."""
    return float(np.median(normalised(ratings)[1]))


def blocks(ratings: Ratings) -> Ints:
    """The block of each product, numbered from 0 in order of product; -1 where nobody tasted it.

    Two products are in one block when a chain of shared sittings joins them.
    """
    from palate.stats.two_way import linked  # reading a file need not load SciPy

    return linked(ratings.sitting, ratings.product, ratings.shape[1])
