"""F tests within groups of rows, whose errors count people. In a balanced design they are the textbook's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from palate.arrays import Floats, Ints
from palate.stats.significance import f_p_value, kish
from palate.stats.two_way import TwoWay, centred, two_way

TINY = 1e-9


@dataclass(frozen=True)
class FTest:
    """`f` and `p` are NaN where nothing can be tested."""

    f: float
    df: int
    df_error: int

    @classmethod
    def of(cls, explained: float, error: float, df: int, df_error: int) -> "FTest":
        """Make the F test from the effect's sum of squares and the error's mean square."""
        if min(df, df_error) < 1 or max(explained, error) < TINY**2:
            return cls(np.nan, df, max(df_error, 0))
        return cls(explained / df / max(error, TINY * explained), df, df_error)

    @property
    def p(self) -> float:
        return float(f_p_value(np.array(self.f), np.array(self.df), np.array(self.df_error)))


def item_test(group: Ints, item: Ints, person: Ints, value: Floats, weight: Floats | None = None) -> FTest:
    """Whether items differ, in value = group + item. Where people repeat items, the error is person by item.

    Weights are allowed for by the first-order correction of Rao and Scott.
    """
    fit = two_way(group, item, value, weight)
    explained = float(fit.effects @ np.bincount(item, fit.weight * centred(group, value, fit.weight)))
    levels = distinct(person, fit.block[item]) if group.any() else 1
    df = min(distinct(person, item) - levels - fit.rank, fit.df)
    error = PersonErrors(fit, person, df).variance * fit.expected / fit.rank if min(df, fit.rank) > 0 else 0
    return FTest.of(explained, error, fit.rank, effective_df(df, person, fit.weight))


@dataclass(frozen=True, eq=False)
class PersonErrors:
    """The errors of a fit's effects, clustered by person. `df` counts people's views of the items, not repeats."""

    fit: TwoWay
    person: Ints
    df: int

    @cached_property
    def sandwich(self) -> Floats:
        """The cluster-robust covariance of the effects (Liang and Zeger 1986)."""
        fit = self.fit
        totals = sparse.csr_array((fit.weight * fit.residuals, (fit.item, self.person)))
        # A person's residuals sum to 0 within her own groups, but not in a group of many: take that share out.
        bread = fit.inverse - (fit.inverse @ self._shares)[:, None]
        return bread @ (totals @ totals.T).toarray() @ bread.T * (1 + fit.rank / self.df)

    @cached_property
    def variance(self) -> float:
        """One error for all items: the residual mean square or, where people repeat, person by item."""
        fit, person = self.fit, self.person
        nested = distinct(fit.group, person) == fit.group.max() + 1 or np.bincount(person).max() == 1
        if nested and distinct(fit.item, person) == len(person):
            return fit.mean_square
        return float(np.vdot(self.sandwich, fit.information)) / fit.expected

    @property
    def _shares(self) -> Floats:
        return np.bincount(self.fit.item, self.fit.weight) / self.fit.weight.sum()


def effective_df(df: int, person: Ints, weight: Floats) -> int:
    """Degrees of freedom, cut in the proportion of Kish's effective size to the number of people."""
    own = weight[np.unique(person, return_index=True)[1]]
    return max(round(df * kish(own) / len(own)), min(df, 1))


def distinct(first: Ints, second: Ints) -> int:
    """How many pairs occur."""
    return len(pd.unique(first * (second.max() + 1) + second))


def beyond(columns: Floats, others: Floats) -> Floats:
    """An orthonormal basis of what `columns` add to `others`. Its width is the term's degrees of freedom."""
    known = span(others)
    return _basis(columns - known @ (known.T @ columns), columns)


def span(columns: Floats) -> Floats:
    """An orthonormal basis of the columns."""
    return _basis(columns, columns)


def _basis(columns: Floats, scale: Floats) -> Floats:
    """Directions that are negligible beside `scale` are rounding error."""
    directions, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return directions[:, sizes**2 > TINY * np.sum(scale**2)]


def contrasts(levels: int) -> Floats:
    """Levels by orthonormal contrasts, each of which sums to 0."""
    return np.linalg.qr(np.eye(levels)[:, :-1] - 1 / levels)[0]
