"""Least-squares means of the products, from `sitting + product`, with covariances that count people."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from palate.arrays import Floats, Ints
from palate.stats.anova import PersonErrors, distinct, effective_df
from palate.stats.cluster_robust import effective_people
from palate.stats.two_way import TwoWay, two_way
from palate.study.ratings import Ratings, normalised

BORROWED_PEOPLE = 10
"""A product's own variance is blended with that of all products, which counts as this many people."""


@dataclass(frozen=True, eq=False)
class Covariance:
    """The covariance of the products' distances from the average product, with its degrees of freedom.

    The matrix is computed when it is first read: most estimates of a subgroup need only their means.
    """

    compute: Callable[[], Floats]
    df: int

    @cached_property
    def matrix(self) -> Floats:
        return self.compute()

    def __add__(self, other: "Covariance") -> "Covariance":
        return Covariance(lambda: self.matrix + other.matrix, min(self.df, other.df))

    def of(self, rows: Ints) -> "Covariance":
        return Covariance(lambda: self.matrix[np.ix_(rows, rows)], self.df)


@dataclass(frozen=True, eq=False)
class Adjusted:
    """Least-squares means by tasted product, in rating points. In a complete design they are the plain ones.

    Attributes:
        robust: the sandwich covariance, clustered by person, and shrunk toward `pooled` where few tasted a product.
        pooled: the ANOVA's, with one error for all products: consumer by product.
        block: products share one where a chain of sittings joins them.
        by_person: the sandwich covariance, before shrinkage. For a contrast of many ratings it is the textbook's error.
    """

    means: Floats
    robust: Covariance
    pooled: Covariance
    block: Ints
    by_person: Covariance


def adjusted_means(ratings: Ratings, weight: Floats | None = None, rescale: bool = False) -> Adjusted:
    """Compare products within sittings, and blocks of products that never meet by their raw ratings.

    Args:
        weight: by consumer, the survey weight.
        rescale: give every sitting the same spread first, as they were rated on different scales.
    """
    product = np.unique(ratings.product, return_inverse=True)[1]
    values = ratings.value
    if rescale:
        scores, spread = normalised(ratings)
        values = scores * spread[ratings.sitting].mean()
    weight = np.ones(len(values)) if weight is None else weight[ratings.consumer]
    within = two_way(ratings.sitting, product, values, weight)
    block = within.block[product]
    rest = ratings.value - within.effects[product]
    levels = np.bincount(block, weight * rest) / np.bincount(block, weight)
    parts, person = [], ratings.consumer
    if within.rank:
        # Tasting the same products again adds ratings, but no new person's view of them.
        views = distinct(person, product) - distinct(person, block)
        parts.append(_covariances(within, person, min(views - within.rank, within.df)))
    if len(levels) > 1:
        between = two_way(np.zeros_like(block), block, rest, weight)
        df = distinct(person, block) - len(levels)
        parts.append([each.of(within.block) for each in _covariances(between, person, df)])
    first, *others = parts or [_covariances(within, person, 0)]
    robust, pooled, by_person = (sum((part[kind] for part in others), first[kind]) for kind in range(3))
    means = (levels[within.block] + within.effects).round(12)  # so that 3.875 is printed as a plain mean is
    return Adjusted(means, robust, pooled, within.block, by_person)


def _covariances(fit: TwoWay, person: Ints, df: int) -> list[Covariance]:
    """Those of `Adjusted`: robust, pooled and by person."""
    if df < 1:
        return [Covariance(lambda: np.zeros_like(fit.inverse), 0)] * 3
    errors, df = PersonErrors(fit, person, df), effective_df(df, person, fit.weight)
    pooled = Covariance(lambda: errors.variance * fit.unit_covariance, df)
    people = effective_people(fit.item, person, fit.weight)

    def shrunk() -> Floats:
        own = (people - 1) / (people - 1 + BORROWED_PEOPLE)
        kept, borrowed = np.sqrt(own), np.sqrt(1 - own)
        return np.outer(kept, kept) * errors.sandwich + np.outer(borrowed, borrowed) * pooled.matrix

    # Satterthwaite: the estimate's noise is the pooled part's plus, with several items to tell apart, each item's own.
    noise = 1 / df + (1 - 1 / fit.rank) / (np.median(people) - 1 + BORROWED_PEOPLE)
    return [Covariance(shrunk, round(1 / noise)), pooled, Covariance(lambda: errors.sandwich, df)]
