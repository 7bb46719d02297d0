"""Tastes without segments: the axes along which they differ, and working groups that cut those axes.

How many of each to keep is settled on held-out pairs of ratings.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from palate.arrays import Floats, Ints, Mask
from palate.models.pooled.cuts import RatedTastes, described_by
from palate.models.pooled.estimate import Estimate, among_tasted
from palate.models.pooled.spread import Spread
from palate.stats.k_means import nearest
from palate.stats.significance import standard_error
from palate.study.ratings import Ratings, normalised
from palate.validation.scores import PairErrors

MOST_GROUPS, MOST_AXES = 4, 4
SMALLEST_SHARE, FEWEST_MEMBERS = 0.08, 8
ENOUGH_OF_THE_BEST = 0.6
"""Fewer groups are preferred where they gain this share of what the best number gains."""
BEYOND_CHANCE, STILL = 1.645, 0.5
"""Standard errors of the gain: to recommend groups, and to keep those that the ratings alone gave."""
LEAST_STABILITY = 0.35
"""Of every recommended group. Three groups cut from noise reach about 0.25."""
ENOUGH_AXES = 0.75
"""As `ENOUGH_OF_THE_BEST`, for axes."""
MOST_PAIRS = 15_000


@dataclass(frozen=True)
class Summaries:
    """The simple accounts of tastes that predict better than one taste for all.

    Attributes:
        axes: how many of the leading axes do.
        gains: by each number of working groups that was tried, the hidden pairs that it puts right.
    """

    axes: int = 0
    gains: dict[int, PairErrors] = field(default_factory=dict)

    def counts(self, unaided: int | None = None) -> list[int]:
        """The numbers of working groups that gain beyond chance, in order of preference.

        First come those with `ENOUGH_OF_THE_BEST` gain, fewest first; so none is put before a smaller one that gains
        as much.

        Args:
            unaided: the number that the ratings give without descriptors. It stands while it still gains here.
        """
        tried = {count: self.gains[count] for count in range(2, MOST_GROUPS + 1) if count in self.gains}
        gains = {
            count: gain.percent
            for count, gain in tried.items()
            if gain.percent > (STILL if count == unaided else BEYOND_CHANCE) * gain.margin / 1.96
        }
        if not gains:
            return []
        enough = gains[unaided] if unaided in gains else ENOUGH_OF_THE_BEST * max(gains.values())
        least = min(gain for gain in gains.values() if gain >= enough)
        first = [count for count, gain in tried.items() if gain.percent >= least and count <= max(gains)]
        return list(dict.fromkeys([*first[:1], *gains]))


def taste_axes(covariance: Floats) -> tuple[Floats, Floats]:
    """The variances of the principal axes of tastes, widest first, and those axes as columns."""
    variances, axes = np.linalg.eigh(covariance)
    return variances[::-1], axes[:, ::-1]


def rated_tastes(found: Estimate, people: Ints | Mask) -> RatedTastes:
    return RatedTastes.of(found.residuals.among(people), described_by(found.basis, found.kernels.x))


def mean_tastes(tastes: Floats, labels: Ints, usable: Mask) -> Floats:
    members = np.eye(labels.max() + 1)[labels[usable]]
    return members.T @ tastes[usable] / np.maximum(members.sum(axis=0), 1)[:, None]


def large_enough(labels: Ints, count: int) -> bool:
    sizes = np.bincount(labels, minlength=count)
    return bool(sizes.min() >= max(FEWEST_MEMBERS, SMALLEST_SHARE * len(labels)))


def summaries(
    found: Estimate, ratings: Ratings, rng: np.random.Generator, also: Iterable[int] = ()
) -> Summaries:
    """Axes and groups are learned without a fold of people, who are then placed without the pair to be foretold.

    Args:
        also: numbers of groups to score beside the usual ones. A number's score does not depend on the others tried.
    """
    people, usual = ratings.shape[0], range(2, MOST_GROUPS + 1)
    seed = int(rng.integers(2**32))
    streams = {count: np.random.default_rng([seed, count]) for count in {*usual, *also}}
    by_axes = {count: np.zeros(people) for count in range(1, MOST_AXES + 1)}
    put_right = dict.fromkeys(streams, PairErrors.none(people))
    for index, spread in enumerate(found.fold_spreads):
        others = found.learners[found.fold != index]
        if not len(others):
            continue
        rows, axes = _pairs(ratings, found.learners, rng), taste_axes(spread.covariance)[1]
        pairs = hidden_pairs(found, ratings, spread, rows)
        held = np.isin(pairs.consumer, found.learners[found.fold == index])
        unseen = pairs.among(held)
        for count in by_axes:
            by_axes[count] += unseen.gains(unseen.tastes @ axes[:, :count] @ axes[:, :count].T)
        tastes = rated_tastes(found, others)
        placed = hidden_pairs(found, ratings, tastes.spread, rows).tastes
        for count, stream in streams.items():
            labels = nearest(placed, tastes.cut(count, stream, starts=3).centres)
            theirs = mean_tastes(pairs.tastes, labels, ~held)[labels[held]]
            put_right[count] += unseen.put_right(theirs)
    best = max(by_axes.values(), key=np.mean)
    enough = (
        count
        for count, gain in by_axes.items()
        if 0 < gain.mean() >= min(ENOUGH_AXES * best.mean(), best.mean() - standard_error(best - gain))
    )
    return Summaries(next(enough, 0), put_right)


@dataclass(frozen=True, eq=False)
class HiddenPairs:
    """Pairs of ratings from one sitting.

    Attributes:
        consumer, tastes: whose pair it is, and their taste without it.
        contrast, market, liked: the two products' difference in coordinates, in the market's taste and in rating.
    """

    consumers: int
    consumer: Ints
    tastes: Floats
    contrast: Floats
    market: Floats
    liked: Floats

    def among(self, keep: Mask) -> "HiddenPairs":
        columns = (self.consumer, self.tastes, self.contrast, self.market, self.liked)
        return HiddenPairs(self.consumers, *(column[keep] for column in columns))  # type: ignore[arg-type]

    def gains(self, tastes: Floats) -> Floats:
        """By consumer: the mean squared error that these tastes, one for each pair, save on the market's."""
        surprise = self.liked - self.market
        saved = surprise**2 - (surprise - np.vecdot(self.contrast, tastes)) ** 2
        return self._sums(saved) / np.maximum(self._sums(np.ones(len(saved))), 1)

    def put_right(self, tastes: Floats) -> PairErrors:
        """How many fewer pairs these tastes order wrongly than the market's does."""
        order = np.sign(self.liked.round(9))
        change = np.sign(self.market + np.vecdot(self.contrast, tastes)) - np.sign(self.market)
        return PairErrors(self._sums(order * change / 2), self._sums(np.abs(order)))

    def _sums(self, values: Floats) -> Floats:
        return np.bincount(self.consumer, values, self.consumers).astype(float)


def hidden_pairs(found: Estimate, ratings: Ratings, spread: Spread, rows: Ints) -> HiddenPairs:
    """Hiding a pair takes two contrasts from a sitting: the one between them, and theirs against the rest."""
    people, product = found.learners, among_tasted(ratings).product
    consumer, size = ratings.consumer[rows[:, 0]], ratings.sitting_sizes[ratings.sitting[rows[:, 0]]]
    design = ratings.centred(found.basis[product])[rows]
    liked, market = normalised(ratings)[0][rows], ratings.centred(found.market[product])[rows]
    together = np.where(size > 2, np.sqrt(size / np.maximum(2 * size - 4, 1)), 0)
    weights = np.stack([np.tile([0.5**0.5, -(0.5**0.5)], (len(rows), 1)), np.c_[together, together]], axis=1)
    taken, seen = weights @ design, np.matvec(weights, liked - market)

    posterior, place = found.residuals.among(people).posterior(spread), np.searchsorted(people, consumer)
    means, pull = posterior.means[place], posterior.covariance[place] @ taken.mT
    errors = (seen - np.matvec(taken, means))[..., None]
    tastes = means - (pull @ np.linalg.solve(spread.noise * np.eye(2) - taken @ pull, errors))[..., 0]
    apart = (np.vecdot(weights[:, 0], each) for each in (market, liked))
    return HiddenPairs(ratings.shape[0], consumer, tastes, taken[:, 0], *apart)


def _pairs(ratings: Ratings, people: Ints, rng: np.random.Generator) -> Ints:
    """Every pair within these people's sittings, or a sample of them."""
    theirs = np.flatnonzero(np.isin(ratings.consumer, people))
    sitting = ratings.sitting[theirs]
    later = ratings.sitting_starts[sitting] + ratings.sitting_sizes[sitting] - theirs - 1
    ends = later.cumsum()
    drawn = rng.choice(ends[-1], min(ends[-1], MOST_PAIRS), replace=False)
    first = np.searchsorted(ends, drawn, side="right")
    return np.c_[theirs[first], theirs[first] + ends[first] - drawn]
