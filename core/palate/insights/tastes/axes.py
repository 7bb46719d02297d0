"""How tastes differ: the leading axes along which people vary, with the products and descriptors at each end."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.findings.phrasing import named
from palate.insights.drivers.families import numbers
from palate.memo import once
from palate.models.fitted import Fitted
from palate.models.pooled.working_groups import taste_axes
from palate.study.ratings import typical_spread

AT_AN_END = 0.45
"""A product stands at an end if it lies this share of the way to the furthest one there."""
DESCRIBES = 0.7
"""A descriptor marks an end if it correlates this closely with the axis, across the products."""
SAME_AS_MARKET = 0.85


@dataclass(frozen=True)
class End:
    """One end of an axis: its products, furthest first, and what they have more of, or less."""

    products: tuple[str, ...]
    traits: tuple[str, ...]

    def __str__(self) -> str:
        return named(self.products) + (f" ({', '.join(self.traits)})" if self.traits else "")


@dataclass(frozen=True, eq=False)
class Axis:
    """One way in which tastes differ.

    Attributes:
        share: of the variance of tastes, in percent.
        places: by tasted product, the rating points that one standard deviation along the axis adds.
        of_strength: the axis is the market's own order, felt more strongly or less.
    """

    share: float
    places: pd.Series
    high: End
    low: End
    of_strength: bool

    def __str__(self) -> str:
        return f"{self.high} against {self.low}"


@once
def leading_axes(fitted: Fitted) -> list[Axis]:
    """Find the principal axes of people's tastes that predict held-out ratings.

    Args:
        fitted: an analysis.

    Returns:
        The axes, widest first; none where tastes are not shown to differ.
    """
    pooled, tasted, count = fitted.suite.pooled, fitted.ratings.tasted, fitted.accuracy.taste_axes
    if not fitted.evidence.tastes_differ:
        return []
    mixture, shifts = pooled.mixture, pooled.prior_means[fitted.suite.usable]
    centres = mixture.centres - mixture.shares @ mixture.centres
    between = centres.T * mixture.shares @ centres + shifts.T @ shifts / len(shifts)
    variances, directions = taste_axes(mixture.within + between)
    scale, described = typical_spread(fitted.ratings), numbers(fitted)[tasted]
    market, found = pd.Series(fitted.suite.market[tasted], described.index), []
    for variance, direction in zip(variances[: 1 if count is None else count], directions.T, strict=False):
        places = pd.Series(
            scale * np.sqrt(variance) * pooled.products.coordinates[tasted] @ direction, market.index
        )
        agreement = float(places @ market / max(np.linalg.norm(places) * np.linalg.norm(market), 1e-12))
        places *= np.copysign(1, agreement)
        high, low = (_end(side * places, described, fitted.study.traits) for side in (1, -1))
        if not (high.traits and low.traits):  # one end is then told by what it lacks
            high, low = _lacking(high, low), _lacking(low, high)
        found.append(
            Axis(100 * variance / variances.sum(), places, high, low, abs(agreement) > SAME_AS_MARKET)
        )
    return found


def _end(places: pd.Series, described: pd.DataFrame, traits: list[str]) -> End:
    """What people can taste comes before what is measured."""
    furthest = places.nlargest(2)
    links = described.corrwith(places).sort_values(ascending=False, kind="stable")
    marks = sorted(links.index[links > DESCRIBES], key=lambda name: name not in traits)[:2]
    return End(
        tuple(furthest.index[furthest >= AT_AN_END * furthest.max()]),
        tuple(name.replace(": ", " ", 1) if ": " in name else f"more {name}" for name in marks),
    )


def _lacking(end: End, other: End) -> End:
    less = tuple(f"less {each.removeprefix('more ')}" for each in other.traits if each.startswith("more "))
    return End(end.products, end.traits or less[:1])
