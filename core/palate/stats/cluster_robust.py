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
    contrast, value = centred(group, marked.astype(float)), centred(group, value)
    information = contrast @ contrast
    if information == 0:
        return np.nan, np.nan, np.nan
    gap = float(contrast @ value / information)
    if (
        min(np.count_nonzero(np.bincount(person[side])) for side in (contrast > 0, contrast < 0))
        < FEWEST_PEOPLE
    ):
        return gap, np.nan, np.nan
    residuals = value - gap * contrast
    leverage = np.bincount(person, contrast**2) / information
    robust = (np.bincount(person, contrast * residuals) ** 2 / (1 - leverage)).sum() / information**2
    # A few people can agree by luck, so the error is never taken below that of independent rows.
    plain = residuals @ residuals / (len(value) - np.count_nonzero(np.bincount(group)) - 1) / information
    return gap, np.sqrt(max(robust, plain)), max(1 / float(leverage @ leverage) - 1, 1)
