"""Leave-two-out in closed form: a person's taste as it would be without one pair of their ratings.

Hiding a third of ten ratings costs much of what is known of a person. Hiding each pair in turn costs little.
"""

from dataclasses import dataclass

import numpy as np

from palate.arrays import Floats, Ints, Mask
from palate.models.pooled.estimate import Estimate, among_tasted
from palate.models.pooled.spread import Spread
from palate.study.ratings import Ratings
from palate.study.scale_use import normalised
from palate.validation.scores import PairErrors

MOST_PAIRS = 15_000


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


def hidden_pairs(found: Estimate, ratings: Ratings, spread: Spread, rng: np.random.Generator) -> HiddenPairs:
    """Hiding a pair takes two contrasts from a sitting: the one between them, and theirs against the rest."""
    people = found.learners
    rows, product = _pairs(ratings, people, rng), among_tasted(ratings).product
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
