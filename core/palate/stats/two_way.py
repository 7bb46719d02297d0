"""Least squares for value = group + item, without a design matrix: the groups are centred away."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from palate.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class TwoWay:
    """The items' effects, which sum to 0 in each block of items that the groups join.

    Attributes:
        inverse: the covariance of `effects` if the errors were independent, with variance 1.
        rank: how many differences between items can be estimated.
        df: the residuals' degrees of freedom.
    """

    group: Ints
    item: Ints
    effects: Floats
    residuals: Floats
    inverse: Floats
    block: Ints
    rank: int
    df: int

    def sweep(self, value: Floats) -> Floats:
        """What is left of other values of the same rows, once groups and items are fitted to them."""
        effects = self.inverse @ np.bincount(self.item, centred(self.group, value))
        return centred(self.group, value - effects[self.item])


def two_way(group: Ints, item: Ints, value: Floats) -> TwoWay:
    """Fit rows whose groups and items are both numbered from 0 without gaps."""
    sizes, counts = np.bincount(group), np.bincount(item)
    met = sparse.csr_array((1 / np.sqrt(sizes[group]), (group, item)))
    block = linked(group, item, len(counts))
    # Adding the projection on the blocks' means makes the information invertible, and comes off exactly.
    level = (block[:, None] == block) / np.bincount(block)[block]
    inverse = np.linalg.inv(np.diag(counts) - (met.T @ met).toarray() + level) - level
    effects = inverse @ np.bincount(item, centred(group, value))
    rank = len(counts) - int(block.max()) - 1
    residuals = centred(group, value - effects[item])
    return TwoWay(group, item, effects, residuals, inverse, block, rank, len(value) - len(sizes) - rank)


def centred(group: Ints, value: Floats) -> Floats:
    """Values less the mean of their group."""
    return value - np.bincount(group, value)[group] / np.bincount(group)[group]


def linked(group: Ints, item: Ints, items: int) -> Ints:
    """Number the sets of items that shared groups join; -1 for an item without a row."""
    _, first, group = np.unique(group, return_index=True, return_inverse=True)
    links = sparse.coo_array((np.ones(len(item)), (item, item[first][group])), shape=(items, items))
    seen = np.bincount(item, minlength=items) > 0
    block = np.full(items, -1)
    block[seen] = pd.factorize(connected_components(links, directed=False)[1][seen])[0]
    return block
