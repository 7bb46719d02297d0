"""F tests within groups of rows, whose errors count people. In a balanced design they are the textbook's."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from palate.arrays import Floats, Ints
from palate.stats.significance import f_p_value, ratio
from palate.stats.two_way import centred, two_way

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


def item_test(group: Ints, item: Ints, person: Ints, value: Floats) -> FTest:
    """Whether items differ, in value = group + item. Where people repeat items, the error is person by item."""
    fit = two_way(group, item, value)
    explained = float(fit.effects @ np.bincount(item, centred(group, value)))
    totals = sparse.csr_array((fit.residuals, (item, person)))
    if totals.nnz == len(value):
        error = float(ratio(fit.residuals @ fit.residuals, fit.df))
        return FTest.of(explained, error, fit.rank, fit.df)
    levels = len(np.unique(person * len(fit.block) + fit.block[item])) if group.any() else 1
    df = min(totals.nnz - levels - fit.rank, fit.df)
    scatter = float((totals @ totals.T).multiply(fit.inverse).sum())
    error = scatter * float(ratio(fit.rank + df, fit.rank * df))
    return FTest.of(explained, error, fit.rank, df)


def beyond(columns: Floats, others: Floats) -> Floats:
    """An orthonormal basis of what `columns` add to `others`. Its width is the term's degrees of freedom."""
    known = _basis(others, others)
    return _basis(columns - known @ (known.T @ columns), columns)


def _basis(columns: Floats, scale: Floats) -> Floats:
    """Directions that are negligible beside `scale` are rounding error."""
    directions, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return directions[:, sizes**2 > TINY * np.sum(scale**2)]


def contrasts(levels: int) -> Floats:
    """Levels by orthonormal contrasts, each of which sums to 0."""
    return np.linalg.qr(np.eye(levels)[:, :-1] - 1 / levels)[0]
