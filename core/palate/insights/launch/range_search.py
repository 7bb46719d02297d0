"""The search for the products that between them are loved by most people."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from palate.arrays import Floats, Mask

STARTS = 5
BEAM = 300
"""Ranges kept at each size. The search is exhaustive for 10 products, and for pairs among 300."""


@dataclass(frozen=True, eq=False)
class RangeSearch:
    """`loved` is people by products, 0 or 1. Of products that would add as many, the one with more `liking` wins."""

    loved: sparse.csc_array
    liking: Floats
    weight: Floats

    def best(self, forced: list[int], allowed: Mask, size: int) -> list[int]:
        """Greedy from several first picks, then swaps: the best single product is often a compromise
        that belongs in no best pair."""
        if len(forced) == size:
            return forced
        ranges = []
        for first in self._ranked(forced, allowed)[:STARTS]:
            held = self.extended([*forced, first], allowed, size)
            for place in [*range(len(forced), size)] * 2:
                held[place] = self._ranked(held[:place] + held[place + 1 :], allowed)[0]
            ranges.append(held)
        return max(ranges, key=lambda held: self.weight @ (self.loved[:, held].sum(axis=1) > 0))

    def extended(self, held: list[int], allowed: Mask, size: int) -> list[int]:
        while len(held) < size:
            held = [*held, self._ranked(held, allowed)[0]]
        return held

    def _ranked(self, held: list[int], allowed: Mask) -> list[int]:
        """The products that can be added, first the one that would reach most new people."""
        gains = (self.weight * (self.loved[:, held].sum(axis=1) == 0)) @ self.loved
        order = np.lexsort((-self.liking, -gains))
        return order[allowed[order] & ~np.isin(order, held)].tolist()


@dataclass(frozen=True, eq=False)
class Contenders:
    """The best ranges of one size, best first. `reached` is people by ranges: the weighted chance of being reached."""

    ranges: list[tuple[int, ...]]
    reached: Floats


def contenders(probability: Floats, forced: list[int], weight: Floats) -> Iterator[Contenders]:
    """A beam search, size by size from the forced products up. `probability` is draws by people by products.

    Of ranges that reach as many, the one whose products please more people each comes first.
    """
    rows = probability.reshape(-1, probability.shape[2])
    ranges, missed = [tuple(forced)], np.prod(1 - rows[:, forced], axis=1, keepdims=True)
    alone, weights = (
        rows.mean(axis=0, dtype=float),
        np.tile(weight, len(probability)).astype(rows.dtype)[:, None],
    )
    while True:
        if ranges[0]:
            yield Contenders(
                ranges, (weights * (1 - missed)).reshape(*probability.shape[:2], -1).mean(axis=0)
            )
        if len(ranges[0]) == len(alone):
            return
        left = (weights * missed).sum(axis=0, dtype=float)[:, None] - (weights * missed).T @ rows
        often = np.array([alone[list(held)].sum() for held in ranges])[:, None] + alone
        grown: dict[tuple[int, ...], tuple[int, int]] = {}
        for place in np.lexsort((-often.ravel(), left.ravel())):
            parent, product = divmod(int(place), len(alone))
            if product not in ranges[parent]:
                grown.setdefault(tuple(sorted((*ranges[parent], product))), (parent, product))
            if len(grown) == BEAM:
                break
        parents, products = np.array(list(grown.values())).T
        ranges, missed = list(grown), missed[:, parents] * (1 - rows[:, products])
