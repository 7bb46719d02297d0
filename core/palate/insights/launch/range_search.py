"""The search for the products that between them are loved by most people."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from palate.arrays import Floats, Mask

STARTS = 5


@dataclass(frozen=True, eq=False)
class RangeSearch:
    """`loved` is people by products, 0 or 1. Of products that would add as many, the one with more `liking` wins."""

    loved: sparse.csc_array
    liking: Floats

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
        return max(ranges, key=lambda held: np.count_nonzero(self.loved[:, held].sum(axis=1)))

    def extended(self, held: list[int], allowed: Mask, size: int) -> list[int]:
        while len(held) < size:
            held = [*held, self._ranked(held, allowed)[0]]
        return held

    def _ranked(self, held: list[int], allowed: Mask) -> list[int]:
        """The products that can be added, first the one that would reach most new people."""
        gains = (self.loved[:, held].sum(axis=1) == 0).astype(np.float32) @ self.loved
        order = np.lexsort((-self.liking, -gains))
        return order[allowed[order] & ~np.isin(order, held)].tolist()
