"""Blocks of products that never meet in a sitting, so that nobody compared them directly."""

from palate.arrays import Ints
from palate.stats.two_way import linked
from palate.study.ratings import Ratings


def blocks(ratings: Ratings) -> Ints:
    """The block of each product, numbered from 0 in order of product; -1 where nobody tasted it.

    Two products are in one block when a chain of shared sittings joins them.
    """
    return linked(ratings.sitting, ratings.product, ratings.shape[1])
