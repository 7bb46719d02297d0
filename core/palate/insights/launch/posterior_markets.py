"""Markets that the ratings leave plausible: draws of everyone's liking, from which advice is worked out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from palate.arrays import Floats, Ints
from palate.models.fitted import Fitted
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import exact_interval

MOST_PEOPLE = 500
DRAWS = 120
MODEL_WORTH = 50
"""The draws take the model as true. On simulated markets it erred, in what the ratings leave open about each
person, by as much as a sample of this many people would. What the ratings settle gets no such allowance."""


@dataclass(frozen=True, eq=False)
class Plausible:
    """`tastes` is draws by `people` by coordinates. `people` is a sample of a large panel."""

    fitted: Fitted
    people: Ints
    tastes: Floats

    @classmethod
    def of(cls, fitted: Fitted) -> Self:
        rng = fitted.rng("plausible")
        people = np.sort(rng.permutation(np.flatnonzero(fitted.suite.usable))[:MOST_PEOPLE])
        return cls(fitted, people, fitted.suite.pooled.taste_draws(fitted.ratings, people, DRAWS, rng))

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
        markets = placed.market + pooled.market_draws(len(self.tastes), rng, features, own)
        # What descriptors miss about a product is the same for all who taste it, so it is drawn as
        # an error in its coordinates, and not person by person, where it would average out.
        share = placed.unexplained / max(float(np.mean(np.vecdot(self.tastes, self.tastes))), 1e-9)
        doubt = np.sqrt(np.minimum(share, 1))
        for market, tastes in zip(markets, self.tastes, strict=True):
            errors = rng.normal(size=placed.coordinates.shape)[twin] * doubt[:, None]
            yield market + tastes @ (placed.coordinates + errors).T

    def note(self) -> list[str]:
        everyone = int(self.fitted.suite.usable.sum())
        return (
            [f"These figures rest on {len(self.people):,} of the {everyone:,} consumers, drawn at random."]
            if len(self.people) < everyone
            else []
        )

    def groups(self) -> dict[str, Ints]:
        """Positions in `people`: everyone, then each segment where there are several."""
        labels = self.fitted.suite.labels[self.people]
        segments = {name: np.flatnonzero(labels == number) for number, name in enumerate(self.fitted.names)}
        return {WHOLE_MARKET: np.arange(len(labels))} | {
            name: rows for name, rows in segments.items() if len(rows)
        }


def people_worth(events: Floats) -> float:
    """How many people, plainly counted, would leave as much doubt about a share as these draws by people do.

    The doubt comes from the panel being a sample, from the draws' differing, and from the model's own shape.
    """
    people, share = events.shape[1], float(events.mean())
    modelled = events.mean(axis=1).var() + events.var(axis=0).mean() / MODEL_WORTH
    return 1 / (1 / people + modelled / (share * (1 - share))) if 0 < share < 1 else people


def share_with_interval(events: Floats) -> tuple[float, float, float]:
    """The percent of people for whom something holds, given as draws by people, and its exact 95% interval."""
    share, size = float(events.mean()), people_worth(events)
    low, high = exact_interval(share * size, size)
    return 100 * share, round(100 * low, 6), 100 * high
