"""Blocks of products that never meet in a sitting, so that nobody compared them directly."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from palate.arrays import Ints
from palate.study.ratings import Ratings


def blocks(ratings: Ratings) -> Ints:
    """The block of each product, numbered from 0 in order of product; -1 where nobody tasted it.

    Two products are in one block when a chain of shared sittings joins them.
    """
    return linked(ratings.sitting, ratings.product, ratings.shape[1])


def linked(group: Ints, item: Ints, items: int) -> Ints:
    """Number the sets of items that shared groups join; -1 for an item without a row."""
    _, first, group = np.unique(group, return_index=True, return_inverse=True)
    links = sparse.coo_array((np.ones(len(item)), (item, item[first][group])), shape=(items, items))
    seen = np.bincount(item, minlength=items) > 0
    block = np.full(items, -1)
    block[seen] = pd.factorize(connected_components(links, directed=False)[1][seen])[0]
    return block
