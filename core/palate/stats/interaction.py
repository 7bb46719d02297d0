"""The split-plot F test of whether the items' effects differ between sets of people."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from palate.arrays import Floats, Ints
from palate.stats.anova import FTest, effective_df
from palate.stats.significance import f_p_value, ratio
from palate.stats.two_way import TwoWay, centred, two_way


@dataclass(frozen=True)
class Interaction:
    """The textbook's test, and the factor by which its degrees of freedom overstate the evidence.

    Attributes:
        sphericity: Box's epsilon, from 0 to 1. It is low where people differ along a few directions only.
    """

    test: FTest
    sphericity: float

    @property
    def p_value(self) -> float:
        """The F test's p-value, with both degrees of freedom multiplied by `sphericity`, as Huynh and Feldt do."""
        df, df_error = (
            np.array(max(self.sphericity * each, min(each, 1))) for each in (self.test.df, self.test.df_error)
        )
        return float(f_p_value(np.array(self.test.f), df, df_error))


def interaction_test(
    group: Ints, item: Ints, person: Ints, level: Ints, value: Floats, weight: Floats
) -> Interaction:
    """Test value = group + item against value = group + item within each level.

    Args:
        group: rows are compared only within one; it lies within one level.
        person: who gave each row. A person has one level, and gives an item once.
        weight: by row, the survey weight, which is allowed for by the first-order correction of Rao and Scott.
    """
    group, item, person = (_renumbered(each) for each in (group, item, person))
    shared = two_way(group, item, value, weight)
    residuals, rank, expected, df_error = np.zeros(len(value)), -shared.rank, -shared.expected, 0
    for each in np.unique(level):
        rows = level == each
        own = two_way(_renumbered(group[rows]), _renumbered(item[rows]), value[rows], weight[rows])
        residuals[rows], df_error = own.residuals, df_error + own.df
        rank, expected = rank + own.rank, expected + own.expected
    explained = max(float(weight @ (shared.residuals**2 - residuals**2)), 0)
    error = ratio(np.average(residuals**2, weights=weight**2) * len(value) * expected, df_error * rank)
    test = FTest.of(explained, float(error), rank, effective_df(df_error, person, weight))
    return Interaction(test, _sphericity(shared, person, weight * residuals))


def stretch(group: Ints, item: Ints, level: Ints, value: Floats, weight: Floats) -> Floats:
    """By row, the slope of its level's values on the items' shared effects: 1 where there are no such effects."""
    group, item, level = (_renumbered(each) for each in (group, item, level))
    shared = centred(group, two_way(group, item, value, weight).effects[item], weight)
    slopes = ratio(np.bincount(level, weight * shared * value), np.bincount(level, weight * shared**2))
    return np.nan_to_num(slopes, nan=1)[level]


def _sphericity(shared: TwoWay, person: Ints, residuals: Floats) -> float:
    """(tr Σ)² / (rank · tr Σ²), each from pairs of different people, so that few people do not bias it."""
    totals = sparse.csr_array((residuals, (person, shared.item)))
    own = np.asarray(totals.multiply(totals @ shared.inverse).sum(axis=1)).ravel()
    scatter = shared.inverse @ (totals.T @ totals).toarray()
    squares = float(np.vdot(scatter, scatter.T) - own @ own)
    if not shared.rank or squares <= 1e-9 * (own @ own):
        return 1.0
    return min(float(own.sum() ** 2 - own @ own) / (shared.rank * squares), 1.0)


def _renumbered(labels: Ints) -> Ints:
    return np.unique(labels, return_inverse=True)[1]
