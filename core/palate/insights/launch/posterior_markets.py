"""Markets that the ratings leave plausible: draws of everyone's liking, from which advice is worked out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints
from palate.findings.phrasing import of_a_sample
from palate.insights.liking import liking
from palate.memo import once
from palate.models.fitted import Fitted
from palate.models.suite import utility_factors
from palate.stats.significance import kish, wilson
from palate.study.ratings import typical_spread

MOST_PEOPLE = 500
DRAWS = 120
MODEL_WORTH = 50
"""The draws take the model as true. On simulated markets it erred, in what the ratings leave open about each
person, by as much as a sample of this many people would. What the ratings settle gets no such allowance."""
TASTING_WORTH = 150
"""The same for draws that hold the noise of a tasting, which is most of their scatter and no error of the model."""


@dataclass(frozen=True, eq=False)
class Plausible:
    """`tastes` is draws by `people` by coordinates. `people` is a sample of a large panel."""

    fitted: Fitted
    people: Ints
    tastes: Floats

    @staticmethod
    @once
    def of(fitted: Fitted) -> "Plausible":
        rng = fitted.rng("plausible")
        people = np.sort(rng.permutation(np.flatnonzero(fitted.suite.usable))[:MOST_PEOPLE])
        return Plausible(fitted, people, fitted.suite.pooled.taste_draws(fitted.ratings, people, DRAWS, rng))

    def utilities(self, x: Floats | None = None, like: Ints | None = None) -> Iterator[Floats]:
        """For each draw, people by products: the study's, then any with features `x`. Each of those is a
        variant of the product that `like` numbers, and shares what is unknown about it; or new, if -1."""
        pooled, rng = self.fitted.suite.pooled, self.fitted.rng("utilities")
        own, twin = pooled.own, np.arange(len(pooled.x))
        if x is not None and like is not None:
            own = np.r_[own, np.where(like >= 0, own[like], -1)]
            twin = np.r_[twin, np.where(like >= 0, like, len(twin) + np.arange(len(like)))]
        features = pooled.x if x is None else np.vstack([pooled.x, x])
        placed = pooled.space.place(features, own)
        markets = placed.market + pooled.market_draws(
            len(self.tastes), rng, None if x is None else features, own
        )
        shifts = block_shifts(self.fitted, markets[:, : len(pooled.x)], rng)
        markets = markets + np.pad(shifts, [(0, 0), (0, len(twin) - len(pooled.x))])[:, twin]
        # What descriptors miss about a product is the same for all who taste it, so it is drawn as
        # an error in its coordinates, and not person by person, where it would average out.
        share = placed.unexplained / max(float(np.mean(np.vecdot(self.tastes, self.tastes))), 1e-9)
        doubt = np.sqrt(np.minimum(share, 1))
        for market, tastes in zip(markets, self.tastes, strict=True):
            errors = rng.normal(size=placed.coordinates.shape)[twin] * doubt[:, None]
            yield market + tastes @ (placed.coordinates + errors).T

    def note(self) -> list[str]:
        return of_a_sample(len(self.people), int(self.fitted.suite.usable.sum()))

    @property
    def weight(self) -> Floats:
        return self.fitted.weight[self.people]


def block_shifts(fitted: Fitted, markets: Floats, rng: np.random.Generator | None = None) -> Floats:
    """What puts blocks of products that no sitting links at the league's levels.

    The model learns within sittings, so it knows nothing of how such blocks compare.

    Args:
        markets: the model's shared taste, as draws by the study's products.
        rng: draw the league's levels too, rather than take their means.

    Returns:
        The same shape, in the model's units; all 0 where the products are linked.
    """
    estimate, tasted, shifts = (
        liking(fitted.study, fitted.aspect),
        fitted.ratings.tasted,
        np.zeros_like(markets),
    )
    block = estimate.adjusted.block
    if block.any():
        means = (
            rng.choice(estimate.draws, len(markets))
            if rng and estimate.testable
            else estimate.means.to_numpy()
        )
        gaps = means / typical_spread(estimate.ratings) - markets[:, tasted]
        gaps -= gaps.mean(axis=1, keepdims=True)
        shifts[:, tasted] = gaps @ ((block[:, None] == block) / np.bincount(block)[block])
    return shifts


@once
def expected_liking(fitted: Fitted) -> tuple[Floats, Floats]:
    """Rows for the people with usable ratings and rows for the products, whose inner products are the posterior mean
    liking, in units of a person's spread of ratings."""
    people, products = utility_factors(fitted.suite.pooled)
    products[:, 0] += block_shifts(fitted, products[None, :, 0])[0]
    return people[fitted.suite.usable], products


def liking_of_best(fitted: Fitted, names: Iterable[str]) -> float:
    """The mean `expected_liking` when everyone takes the one of these products that suits her."""
    (people, products), rows = (
        expected_liking(fitted),
        fitted.study.products.index.get_indexer(pd.Index(names)),
    )
    return float(
        np.average((people @ products[rows].T).max(axis=1), weights=fitted.weight[fitted.suite.usable])
    )


def share_with_interval(
    events: Floats, weight: Floats, optimism: float = 0, worth: int = MODEL_WORTH
) -> tuple[float, float, float]:
    """The percent of people for whom something holds, given as draws by people, with Wilson's 95% interval.

    The interval is for an effective sample size, which allows for the sampling of people, the posterior variance and
    the model's own error.

    Args:
        weight: each person's survey weight.
        optimism: the bootstrap optimism of a selected share, which is taken off.
        worth: the model's, in people.
    """
    by_draw = np.average(events, 1, weight)
    share, size = float(np.clip(by_draw.mean(), 0, 1)), kish(weight)
    modelled = by_draw.var() + np.average(events.var(axis=0), weights=weight) / worth
    size = 1 / (1 / size + modelled / (share * (1 - share))) if 1e-9 < share < 1 - 1e-9 else size
    return percent_with_interval(max(share - optimism, 0), size)


def percent_with_interval(share: float, size: float) -> tuple[float, float, float]:
    low, high = wilson(np.array(share), np.array(size))
    return 100 * share, 100 * float(low), 100 * float(high)
