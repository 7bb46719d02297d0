"""Product means adjusted for session and scale use, with a covariance that counts people."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from palate.arrays import Floats, Ints
from palate.stats.two_way import TwoWay, two_way
from palate.study.ratings import Ratings
from palate.study.scale_use import normalised

BORROWED_PEOPLE = 10
"""A product's own variance is blended with that of all products, which counts as this many people."""


@dataclass(frozen=True, eq=False)
class Adjusted:
    """By tasted product, in rating units. The covariance is that of distances from the average product."""

    means: Floats
    covariance: Floats
    freedom: int
    block: Ints


def adjusted_means(ratings: Ratings) -> Adjusted:
    """Compare products within sittings, and blocks of products that never meet by their raw ratings."""
    product = np.unique(ratings.product, return_inverse=True)[1]
    scores, spread = normalised(ratings)
    within = two_way(ratings.sitting, product, scores * spread[ratings.sitting].mean())
    block = within.block[product]
    rest = ratings.value - within.effects[product]
    levels = np.bincount(block, rest) / np.bincount(block)
    parts = []
    if within.rank:
        # Tasting the same products again adds ratings, but no new person's view of them.
        views = _distinct(ratings.consumer, product) - _distinct(ratings.consumer, block)
        freedom = min(views - within.rank, within.freedom)
        parts.append(_covariance(within, product, ratings.consumer, freedom))
    if len(levels) > 1:
        between = two_way(np.zeros_like(block), block, rest)
        freedom = _distinct(ratings.consumer, block) - len(levels)
        covariance, freedom = _covariance(between, block, ratings.consumer, freedom)
        parts.append((covariance[np.ix_(within.block, within.block)], freedom))
    return Adjusted(
        levels[within.block] + within.effects,
        sum((covariance for covariance, _ in parts), np.zeros_like(within.inverse)),
        min((freedom for _, freedom in parts), default=0),
        within.block,
    )


def _covariance(fit: TwoWay, item: Ints, person: Ints, freedom: int) -> tuple[Floats, int]:
    """The sandwich estimate by person, steadied where few people tasted an item; and its freedom."""
    if freedom < 1:
        return np.zeros_like(fit.inverse), 0
    totals = sparse.csr_array((fit.residuals, (item, person)))
    people = np.diff(totals.indptr)
    # A person's residuals sum to 0 within sittings, but not across blocks: take each total's share out.
    rows = np.bincount(item)
    bread = fit.inverse - (fit.inverse @ rows / rows.sum())[:, None]
    filled = bread @ (totals @ totals.T).toarray() * (1 + fit.rank / freedom)
    pooled = (np.trace(filled) - (filled @ np.ones(len(rows))) @ rows / rows.sum()) / fit.rank
    own = (people - 1) / (people - 1 + BORROWED_PEOPLE)
    covariance = np.sqrt(np.outer(own, own)) * (filled @ bread.T)
    covariance += np.sqrt(np.outer(1 - own, 1 - own)) * pooled * fit.inverse
    # The estimate's noise is the pooled part's plus, with several items to tell apart, each item's own.
    noise = 1 / freedom + (1 - 1 / fit.rank) / (np.median(people) - 1 + BORROWED_PEOPLE)
    return covariance, round(1 / noise)


def _distinct(first: Ints, second: Ints) -> int:
    return len(np.unique(first * (second.max() + 1) + second))
