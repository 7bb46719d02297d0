"""Tests on orders alone: the sign test, and Friedman's test with its forms for incomplete blocks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special

from palate.arrays import Floats, Ints, Mask
from palate.stats.significance import told_apart
from palate.stats.two_way import centred, linked

KNOWN_VARIANCE = 10**6
"""Degrees of freedom at which Tukey's test is Nemenyi's."""


def sign_test(wins: Floats | float, losses: Floats | float) -> Floats:
    """The exact two-sided p-value against even odds. The counts may be effective ones, and so not whole."""
    fewer, more = np.minimum(wins, losses), np.maximum(wins, losses)
    return np.minimum(2 * special.betainc(np.maximum(more, 1e-12), fewer + 1, 0.5), 1)


@dataclass(frozen=True, eq=False)
class RankTest:
    """Whether items differ in their ranks within blocks.

    Attributes:
        name: the test that this is for the design at hand.
        scores: by item, its standing once the company that it kept is allowed for; higher is better.
        apart: items by items, True where the two differ, with the risk of any false difference at 5%.
    """

    name: str
    statistic: float
    df: int
    scores: Floats
    apart: Mask

    @property
    def p(self) -> float:
        return float(special.chdtrc(self.df, self.statistic)) if self.df else np.nan


def rank_test(block: Ints, item: Ints, value: Floats, weight: Floats) -> RankTest:
    """Skillings and Mack's test, corrected for ties: Friedman's on complete blocks, Durbin's on balanced ones.

    Blocks and items are numbered from 0 without gaps, and an item is in a block once at most. The rows of a block have
    one survey `weight`.
    """
    ranks = pd.Series(value).groupby(block).rank(ascending=False).to_numpy()
    sizes, counts = np.bincount(block), np.bincount(item)
    points = -centred(block, ranks) * np.sqrt(12 / (sizes + 1))[block]
    variance = (np.bincount(block, points**2) / np.maximum(sizes - 1, 1))[block]

    def spread(scale: Floats) -> Floats:
        met = sparse.csr_array((np.sqrt(scale * variance / sizes[block]), (block, item)))
        return np.diag(np.bincount(item, scale * variance)) - (met.T @ met).toarray()

    inverse, covariance = np.linalg.pinv(spread(weight), 1e-10, hermitian=True), spread(weight**2)
    totals, telling = np.bincount(item, weight * points).astype(float), variance > 0
    scores, even = inverse @ totals, np.ptp(weight) == 0
    precision = inverse / weight[0] if even else np.linalg.pinv(covariance, 1e-10, hermitian=True)
    joined = linked(block[telling], item[telling], len(counts))
    comparable = (joined[:, None] == joined) & (joined >= 0)
    return RankTest(
        _name(block, item),
        float(totals @ precision @ totals),
        int(np.sum(joined >= 0) - joined.max() - 1),
        scores,
        told_apart(scores, inverse * weight[0] if even else inverse @ covariance @ inverse, KNOWN_VARIANCE)
        & comparable,
    )


def _name(block: Ints, item: Ints) -> str:
    served = sparse.csr_array((np.ones(len(item)), (block, item)))
    if served.nnz == np.prod(served.shape):
        return "Friedman's test"
    meetings = (served.T @ served).toarray()[np.triu_indices(served.shape[1], 1)]
    balanced = np.ptp(meetings) == 0 and np.ptp(np.bincount(block)) == 0
    return "Durbin's test" if balanced else "The Skillings-Mack test"
