"""Means and differences whose errors count people, not ratings: one person's answers go together."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from palate.arrays import Floats, Ints, Mask
from palate.stats.significance import margin, ratio, wilson
from palate.stats.two_way import centred

FEWEST_PEOPLE = 5
"""A difference that rests on fewer people gets no interval and no test."""


@dataclass(frozen=True, eq=False)
class Means:
    """By item: the mean, its standard error, and how many rows and people it rests on."""

    mean: Floats
    error: Floats
    rows: Ints
    people: Ints

    def interval(self) -> tuple[Floats, Floats]:
        half = margin(self.error, self.people - 1)
        return self.mean - half, self.mean + half

    def share_interval(self) -> tuple[Floats, Floats]:
        """For means of 0s and 1s: Wilson's interval at the size that independent answers would need."""
        size = np.nan_to_num(ratio(self.mean * (1 - self.mean), self.error**2))
        return wilson(self.mean, np.clip(size, self.people, self.rows))


def means(item: Ints, person: Ints, value: Floats) -> Means:
    """Means of items that are numbered from 0 without gaps."""
    rows = np.bincount(item)
    mean = np.bincount(item, value) / rows
    totals = sparse.csr_array((value - mean[item], (item, person)))
    people = np.diff(totals.indptr)
    return Means(mean, np.sqrt(ratio(totals.power(2).sum(axis=1) * people, people - 1)) / rows, rows, people)


def difference(marked: Mask, value: Floats, group: Ints, person: Ints) -> tuple[float, float, float]:
    """Marked rows less the others within groups; its standard error; and its degrees of freedom."""
    gap, error, df = differences(np.zeros_like(group), 1, marked, value, group, person)[:, 0]
    return float(gap), float(error), float(df)


def differences(item: Ints, items: int, marked: Mask, value: Floats, group: Ints, person: Ints) -> Floats:
    """The same for each item at once, as three rows by `items`. A group holds rows of one item only."""
    contrast, value = centred(group, marked.astype(float)), centred(group, value)
    _, first, cell = np.unique(
        item * (person.max(initial=0) + 1) + person, return_index=True, return_inverse=True
    )
    owner = item[first]

    def by_item(values: Floats | Mask, of: Ints = item) -> Floats:
        return np.bincount(of, values, items).astype(float)

    information = by_item(contrast**2)
    gap = ratio(by_item(contrast * value), information)
    residuals = value - gap[item] * contrast
    leverage = ratio(np.bincount(cell, contrast**2), information[owner])
    scatter = by_item(ratio(np.bincount(cell, contrast * residuals) ** 2, 1 - leverage), owner)
    # A few people can agree by luck, so the error is never taken below that of independent rows.
    left = by_item(1 - 1 / np.bincount(group)[group]) - 1
    plain = ratio(by_item(residuals**2), left * information)
    error = np.sqrt(np.maximum(ratio(scatter, information**2), plain))
    df = np.maximum(ratio(1, by_item(leverage**2, owner)) - 1, 1)
    people = np.minimum(
        *(by_item(np.bincount(cell, side) > 0, owner) for side in (contrast > 0, contrast < 0))
    )
    return np.vstack([gap, np.where(people < FEWEST_PEOPLE, np.nan, [error, df])])
