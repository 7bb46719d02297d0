"""Serving orders as arrays: a row per person, a column per serving, and products numbered from 0.

Balance is a set of tallies that should each be even: how often a product is served, in each place, with each
other product, and straight after it. Williams squares even them all for a complete block. Other plans are
searched for, at first among those that a rotation of the products maps onto themselves, as most exact ones do.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from palate.arrays import Floats, Ints
from palate.progress import Progress, part, silent

SERVED, PLACED, MET, FOLLOWED, SPANNED = "served", "placed", "met", "followed", "spanned"
WEIGHTS = {SERVED: 3, PLACED: 2, MET: 1, FOLLOWED: 1, SPANNED: 1}
STEPS, MOST_TRIED = 2000, 48
"""A search rewrites a row this many times, and picks each time among this many changes."""
TRIES, EVEN_ENOUGH = 3, 2
"""It starts afresh while two counts of one tally differ by more than this."""
REPORT_EVERY = 200
HOT, WARM, COLD = 3.0, 0.9, 0.25


@dataclass(frozen=True, eq=False)
class Tallies:
    """What is counted in a plan whose columns fall into these `sessions`.

    With a `turn` above 1, a row stands for all its rotations: the products below `turn` move up by one, in a ring.
    Cells that rotations carry into each other then share a count.
    """

    products: int
    sessions: Ints
    turn: int = 1

    @cached_property
    def _columns(self) -> dict[str, tuple[Ints, Ints]]:
        """For each tally of two products, the pairs of columns that count."""
        first, second = np.triu_indices(len(self.sessions), 1)
        together = self.sessions[first] == self.sessions[second]
        kept = {MET: together, FOLLOWED: together & (second == first + 1), SPANNED: ~together}
        return {name: (first[keep], second[keep]) for name, keep in kept.items() if keep.any()}

    def cells(self, rows: Ints) -> dict[str, Ints]:
        """By tally, the cells of its table that each row adds to."""
        size = self.products
        cells = {SERVED: rows, PLACED: np.arange(rows.shape[-1]) * size + rows}
        for name, (first, second) in self._columns.items():
            one, other = rows[..., first], rows[..., second]
            cells[name] = (
                one * size + other
                if name == FOLLOWED
                else np.minimum(one, other) * size + np.maximum(one, other)
            )
        return cells

    def rotated(self, rows: Ints) -> Ints:
        """Each row, followed by its rotations."""
        turned = (rows[:, None] + np.arange(self.turn)[:, None]) % self.turn
        return np.where(rows[:, None] < self.turn, turned, rows[:, None]).reshape(-1, rows.shape[1])

    @cached_property
    def _orbits(self) -> tuple[dict[str, Ints], Floats]:
        """By tally, the count that each cell shares; and each count's weight."""
        size, turn = self.products, self.turn
        row, column = np.divmod(np.arange(size * size), size)

        def least(first: Ints, second: Ints) -> Ints:
            """The pair's cell, rotated until its first moving product is 0."""
            step = np.where(first < turn, first, second)
            first, second = (np.where(each < turn, (each - step) % turn, each) for each in (first, second))
            return first * size + second

        single = np.arange(size) * (np.arange(size) >= turn)
        unordered = np.minimum(least(row, column), least(column, row))
        classes = {
            SERVED: single,
            PLACED: (np.arange(len(self.sessions))[:, None] * size + single).ravel(),
            MET: unordered,
            FOLLOWED: least(row, column),
            SPANNED: unordered,
        }
        orbits: dict[str, Ints] = {}
        weights: Floats = np.zeros(0)
        for name in (SERVED, PLACED, *self._columns):
            _, orbit, sizes = np.unique(classes[name], return_inverse=True, return_counts=True)
            cells = 2 if name in (MET, SPANNED) else 1  # a pair has two cells in its table, and uses one
            orbits[name] = orbit + len(weights)
            weights = np.concatenate([weights, WEIGHTS[name] * turn * cells / sizes])
        return orbits, weights

    @property
    def weights(self) -> Floats:
        return self._orbits[1]

    def counted(self, rows: Ints) -> Ints:
        """The counts that each row adds to, numbered as `weights` is."""
        table, first, second, start = self._lookup
        # Column 0 is a zero, which the tallies of one product take in place of a first one.
        padded = np.pad(rows.astype(np.int32), ((0, 0), (1, 0)))
        cells = (padded * self.products).take(first, axis=1)
        cells += padded.take(second, axis=1)
        cells += start
        return table.take(cells)

    @cached_property
    def _lookup(self) -> tuple[Ints, Ints, Ints, Ints]:
        """All tallies' orbits end to end; and for each count that a row adds to, its two columns and its start there.

        An unordered pair has the same orbit in both of its cells, so it needs no sorting.
        """
        orbits, places = self._orbits[0], np.arange(len(self.sessions))
        columns = dict.fromkeys((SERVED, PLACED), (np.full_like(places, -1), places)) | self._columns
        ends = np.cumsum([0, *map(len, orbits.values())])
        starts = [
            np.full(len(columns[name][0]), end) + (places * self.products if name == PLACED else 0)
            for name, end in zip(orbits, ends, strict=False)
        ]
        first, second = (np.concatenate(each) + 1 for each in zip(*columns.values(), strict=True))
        return np.concatenate([*orbits.values()]), first, second, np.concatenate(starts).astype(np.int32)

    def counts(self, rows: Ints) -> Ints:
        return np.bincount(self.counted(rows).ravel(), minlength=len(self.weights))

    def excess(self, counts: Ints, rows: int) -> float:
        """The weighted squares of the counts, less their least for so many rows; 0 where all are within one."""
        return self.turn * float(self.weights @ counts**2) - float(self._least(rows * self.turn))

    def _least(self, people: int) -> int:
        total = 0
        for name, (each, cells) in self._sizes.items():
            even, over = divmod(people * each, cells)
            total += WEIGHTS[name] * (cells * even**2 + over * (2 * even + 1))
        return total

    def gap(self, rows: Ints) -> int:
        """The most that two counts of one tally differ."""
        counts = {name: np.bincount(cells.ravel("K")) for name, cells in self.cells(rows).items()}
        used = {name: each[each > 0] for name, each in counts.items()}
        return max(
            int(each.max() - each.min() * (len(each) == self._sizes[name][1])) for name, each in used.items()
        )

    @cached_property
    def _sizes(self) -> dict[str, tuple[int, int]]:
        """By tally, how much a row adds to it, and how many cells it has."""
        size, servings = self.products, len(self.sessions)
        sizes = {SERVED: (servings, size), PLACED: (servings, servings * size)}
        for name, (first, _) in self._columns.items():
            sizes[name] = (len(first), size * (size - 1) // (1 if name == FOLLOWED else 2))
        return sizes


def williams(products: int) -> Ints:
    """Orders in which each product follows each other equally often: a square, and for an odd number its mirror."""
    steps = np.arange(products)
    first = np.where(steps % 2, (steps + 1) // 2, -(steps // 2))
    square = (first + steps[:, None]) % products
    return np.vstack([square, square[:, ::-1]]) if products % 2 else square


def balanced_orders(
    products: int, people: int, sessions: Ints, rng: np.random.Generator, progress: Progress = silent
) -> Ints:
    """`sessions` has the session of each serving. Nobody gets a product twice.

    Neighbouring rows make up balanced sets, so a panel that falls short loses little.
    """
    plain = Tallies(products, sessions)
    by_gap: dict[int, Ints] = {}
    for number in range(TRIES):
        rows = _attempt(plain, people, rng, part(progress, number / TRIES, (number + 1) / TRIES))
        by_gap.setdefault(plain.gap(rows), rows)
        if min(by_gap) <= EVEN_ENOUGH:
            break
    return by_gap[min(by_gap)]


def _attempt(plain: Tallies, people: int, rng: np.random.Generator, progress: Progress) -> Ints:
    products, sessions = plain.products, plain.sessions

    def excess(rows: Ints) -> float:
        return plain.excess(plain.counts(rows), people)

    def drawn(count: int) -> Ints:
        return rng.permuted(np.tile(np.arange(products), (count, 1)), axis=1)[:, : len(sessions)]

    if len(sessions) == products and sessions[0] == sessions[-1]:
        square = williams(products)
        best = np.vstack([names[square] for names in drawn(-(-people // len(square)))])[:people]
        # A search can add only an exact plan for an odd number of squares.
        turns = [products] if people % products == 0 else []
    else:
        best = drawn(people)
        turns = [products, products - 1] if people % (products * (products - 1) // 2) == 0 else [products]
    ends = np.linspace(0, 1, 2 * len(turns) + 2)
    shares = [part(progress, start, end) for start, end in pairwise(ends)]
    for turn, cyclic, rest in zip(turns, shares[::2], shares[1::2], strict=False):
        if excess(best) > 0.5 and people >= turn > 1:
            turning = Tallies(products, sessions, turn)
            whole = turning.rotated(_search(turning, drawn(people // turn), 0, HOT, rng, cyclic))
            found = _search(plain, np.vstack([whole, drawn(people % turn)]), len(whole), HOT, rng, rest)
            best = min(best, found, key=excess)
    return rng.permutation(products)[_search(plain, best, 0, WARM, rng, shares[-1])]


def _search(
    tallies: Tallies, rows: Ints, fixed: int, heat: float, rng: np.random.Generator, progress: Progress
) -> Ints:
    """Annealing: each step redraws one row, past the `fixed` ones, among those an exchange away. Keeps the best."""
    if fixed == len(rows):
        return rows
    rows, counts, weights = rows.copy(), tallies.counts(rows), tallies.weights
    best, least = rows.copy(), tallies.excess(counts, len(rows))
    excess, free = least, len(rows) - fixed
    for step, temperature in enumerate(np.geomspace(heat, COLD, min(STEPS, 300 * free))):
        if least < 0.5:
            break
        if step % REPORT_EVERY == 0:
            progress(step / STEPS, "Balancing the orders")
        row = fixed + step % free if free < STEPS else rng.integers(fixed, len(rows))
        options = _exchanges(rows[row], tallies.products, rng)
        added = tallies.counted(options)
        np.subtract.at(counts, added[0], 1)
        # Each column of `added` stays within one tally, whose cells all weigh the same unless they are rotated.
        if tallies.turn > 1:
            costs = (weights.take(added) * (2 * counts.take(added) + _repeats(added))).sum(axis=1)
        else:
            costs = (2 * counts.take(added) + 1) @ weights.take(added[0])
        chosen = np.argmin(costs - temperature * rng.gumbel(size=len(costs)))
        rows[row] = options[chosen]
        np.add.at(counts, added[chosen], 1)
        excess += tallies.turn * (costs[chosen] - costs[0])
        if excess < least - 0.5:
            best, least = rows.copy(), excess
    return best


def _repeats(added: Ints) -> Ints:
    """How many times each entry occurs in its row."""
    apart = added + (added.max() + 1) * np.arange(len(added))[:, None]
    return np.bincount(apart.ravel())[apart]


def _exchanges(row: Ints, products: int, rng: np.random.Generator) -> Ints:
    """The row itself, then rows with one of its products swapped for another, of its own or not."""
    place, product = np.divmod(rng.permutation(len(row) * products)[:MOST_TRIED], products)
    leaving, arriving = row[place, None], product[:, None]
    return np.vstack([row, np.where(row == leaving, arriving, np.where(row == arriving, leaving, row))])
