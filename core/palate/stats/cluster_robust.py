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
    """By item: the mean, its standard error, and Kish's effective number of the rows and the people behind it."""

    mean: Floats
    error: Floats
    rows: Floats
    people: Floats

    def interval(self) -> tuple[Floats, Floats]:
        half = margin(self.error, self.people - 1)
        return self.mean - half, self.mean + half

    def share_interval(self) -> tuple[Floats, Floats]:
        """For means of 0s and 1s: Wilson's interval at the size that independent answers would need."""
        size = np.nan_to_num(ratio(self.mean * (1 - self.mean), self.error**2))
        return wilson(self.mean, np.clip(size, self.people, np.maximum(self.rows, self.people)))


def means(item: Ints, person: Ints, value: Floats, weight: Floats) -> Means:
    """Weighted means of items that are numbered from 0 without gaps."""
    mass = np.bincount(item, weight)
    mean = np.bincount(item, weight * value) / mass
    totals = sparse.csr_array((weight * (value - mean[item]), (item, person)))
    count = np.diff(totals.indptr)
    error = np.sqrt(ratio(totals.power(2).sum(axis=1) * count, count - 1)) / mass
    return Means(mean, error, mass**2 / np.bincount(item, weight**2), effective_people(item, person, weight))


def effective_people(item: Ints, person: Ints, weight: Floats) -> Floats:
    """By item, Kish's effective number of the people who have a row of it."""
    first = np.unique(item * (person.max() + 1) + person, return_index=True)[1]
    return (
        np.bincount(item[first], weight[first]) ** 2 / np.bincount(item[first], weight[first] ** 2)
    ).round(9)


def difference(
    marked: Mask | Floats, value: Floats, group: Ints, person: Ints, weight: Floats
) -> tuple[float, float, float]:
    """Marked rows less the others within groups; its standard error; and its degrees of freedom.

    Where `marked` holds numbers, it is the slope on them.
    """
    gap, error, df = differences(np.zeros_like(group), 1, marked, value, group, person, weight)[:, 0]
    return float(gap), float(error), float(df)


def differences(
    item: Ints, items: int, marked: Mask | Floats, value: Floats, group: Ints, person: Ints, weight: Floats
) -> Floats:
    """The same for each item at once, as three rows by `items`. A group holds rows of one item only."""
    contrast, value = centred(group, marked.astype(float), weight), centred(group, value, weight)
    _, first, cell = np.unique(
        item * (person.max(initial=0) + 1) + person, return_index=True, return_inverse=True
    )
    owner, pull = item[first], weight * contrast

    def by_item(values: Floats | Mask, of: Ints = item) -> Floats:
        return np.bincount(of, values, items).astype(float)

    information = by_item(pull * contrast)
    information[information < 1e-12 * by_item(weight)] = 0
    gap = ratio(by_item(pull * value), information)
    residuals = value - gap[item] * contrast
    leverage = ratio(np.bincount(cell, pull * contrast), information[owner])
    scatter = by_item(ratio(np.bincount(cell, pull * residuals) ** 2, 1 - leverage), owner)
    # A few people can agree by luck, so the error is never taken below that of independent rows.
    left = by_item(1 - 1 / np.bincount(group)[group]) - 1
    variance = ratio(by_item(weight * residuals**2) * by_item(np.ones(len(item))), left * by_item(weight))
    error = ratio(np.sqrt(np.maximum(scatter, variance * by_item(pull**2))), information)
    df = np.maximum(ratio(1, by_item(leverage**2, owner)) - 1, 1)
    people = np.minimum(
        *(by_item(np.bincount(cell, side) > 0, owner) for side in (contrast > 1e-9, contrast < -1e-9))
    )
    return np.vstack([gap, np.where(people < FEWEST_PEOPLE, np.nan, [error, df])])
