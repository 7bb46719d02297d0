"""Least squares for value = group + item, without a design matrix: the groups are centred away."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components

from palate.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class TwoWay:
    """The items' effects, which sum to 0 in each block of items that the groups join.

    Weights are survey weights: they say how much a row counts, and not how exact it is.

    Attributes:
        inverse: of the information matrix.
        rank: how many differences between items can be estimated.
        df: the residuals' degrees of freedom.
    """

    group: Ints
    item: Ints
    weight: Floats
    effects: Floats
    residuals: Floats
    inverse: Floats
    block: Ints
    rank: int
    df: int

    def effects_of(self, value: Floats) -> Floats:
        """The items' effects for other values of the same rows."""
        return self.inverse @ np.bincount(self.item, self.weight * centred(self.group, value, self.weight))

    def sweep(self, value: Floats) -> Floats:
        """What is left of other values of the same rows, once groups and items are fitted to them."""
        return centred(self.group, value - self.effects_of(value)[self.item], self.weight)

    def covariance(self, variance: Floats) -> Floats:
        """Of `effects`, where the rows' errors are independent and have these variances."""
        squares = self.weight**2 * variance
        shares = sparse.csr_array(
            (self.weight / np.bincount(self.group, self.weight)[self.group], self._cells)
        )
        mixed = (shares.T @ sparse.csr_array((squares, self._cells))).toarray()
        shared = (shares.T @ (shares * np.bincount(self.group, squares)[:, None])).toarray()
        return (
            self.inverse
            @ (np.diag(np.bincount(self.item, squares)) - mixed - mixed.T + shared)
            @ self.inverse
        )

    @cached_property
    def unit_covariance(self) -> Floats:
        """The same where every variance is 1."""
        even = np.ptp(self.weight) == 0
        return self.inverse * self.weight[0] if even else self.covariance(np.ones(len(self.item)))

    @cached_property
    def expected(self) -> float:
        """The items' sum of squares that errors of variance 1 give by themselves. Without weights, it is `rank`."""
        if np.ptp(self.weight) == 0:
            return float(self.rank * self.weight[0])
        return float(np.vdot(self.unit_covariance, self.information))

    @property
    def information(self) -> Floats:
        return _information(self.group, self.item, self.weight)

    @property
    def mean_square(self) -> float:
        """The variance of the errors; NaN without a degree of freedom."""
        squares = np.average(self.residuals**2, weights=self.weight**2) * len(self.item)
        return float(squares / self.df) if self.df > 0 else np.nan

    @property
    def _cells(self) -> tuple[Ints, Ints]:
        return self.group, self.item


def two_way(group: Ints, item: Ints, value: Floats, weight: Floats | None = None) -> TwoWay:
    """Fit rows whose groups and items are both numbered from 0 without gaps."""
    weight = np.ones(len(value)) if weight is None else weight
    block = linked(group, item, int(item.max()) + 1)
    # Adding the projection on the blocks' means makes the information invertible, and comes off exactly.
    level = (block[:, None] == block) / np.bincount(block)[block]
    inverse = linalg.inv(_information(group, item, weight) + level, assume_a="pos") - level
    effects = inverse @ np.bincount(item, weight * centred(group, value, weight))
    rank = len(block) - int(block.max()) - 1
    residuals, df = centred(group, value - effects[item], weight), len(value) - int(group.max()) - 1 - rank
    return TwoWay(group, item, weight, effects, residuals, inverse, block, rank, df)


def _information(group: Ints, item: Ints, weight: Floats) -> Floats:
    met = sparse.csr_array((weight / np.sqrt(np.bincount(group, weight)[group]), (group, item)))
    return np.diag(np.bincount(item, weight)) - (met.T @ met).toarray()


def centred(group: Ints, value: Floats, weight: Floats | None = None) -> Floats:
    """Values less the mean of their group."""
    total = np.bincount(group, value if weight is None else weight * value)
    return value - total[group] / np.bincount(group, weight)[group]


def linked(group: Ints, item: Ints, items: int) -> Ints:
    """Number the sets of items that shared groups join; -1 for an item without a row."""
    _, first, group = np.unique(group, return_index=True, return_inverse=True)
    links = sparse.coo_array((np.ones(len(item)), (item, item[first][group])), shape=(items, items))
    seen = np.bincount(item, minlength=items) > 0
    block = np.full(items, -1)
    block[seen] = pd.factorize(connected_components(links, directed=False)[1][seen])[0]
    return block
