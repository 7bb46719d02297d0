"""F tests within groups of rows, whose errors count people. In a balanced design they are the textbook's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from palate.arrays import Floats, Ints
from palate.stats.significance import f_chance, ratio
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
        """From the effect's sum of squares and the error's mean square."""
        if min(df, df_error) < 1 or max(explained, error) < TINY**2:
            return cls(np.nan, df, max(df_error, 0))
        return cls(explained / df / max(error, TINY * explained), df, df_error)

    @property
    def p(self) -> float:
        return float(f_chance(np.array(self.f), np.array(self.df), np.array(self.df_error)))


@dataclass(frozen=True, eq=False)
class Term:
    """Some columns of a linear model: their test, and their coefficients with covariance.

    Attributes:
        information: the columns' sum of squares that the groups and the other columns leave.
        people: how many equally informative people the term rests on.
    """

    test: FTest
    coefficients: Floats
    covariance: Floats
    information: float
    people: float


def item_test(group: Ints, item: Ints, person: Ints, value: Floats) -> FTest:
    """Whether items differ, in value = group + item. Where people repeat items, the error is person by item."""
    fit = two_way(group, item, value)
    explained = float(fit.effects @ np.bincount(item, centred(group, value)))
    totals = sparse.csr_array((fit.residuals, (item, person)))
    if totals.nnz == len(value):
        error = float(ratio(fit.residuals @ fit.residuals, fit.freedom))
        return FTest.of(explained, error, fit.rank, fit.freedom)
    levels = len(np.unique(person * len(fit.block) + fit.block[item])) if group.any() else 1
    freedom = min(totals.nnz - levels - fit.rank, fit.freedom)
    scatter = float((totals @ totals.T).multiply(fit.inverse).sum())
    error = scatter * float(ratio(fit.rank + freedom, fit.rank * freedom))
    return FTest.of(explained, error, fit.rank, freedom)


def term(group: Ints, person: Ints, value: Floats, columns: Floats, others: Sequence[Floats] = ()) -> Term:
    """Fit `columns` beside `others` within groups, and test them against their scatter from person to person.

    That scatter is the trace of the sandwich covariance, which in a complete design is the mean square of
    person by term. Where each person has one row, it is the residual mean square.
    """
    floor = TINY * float(np.sum(columns**2))
    both = np.column_stack([centred(group, each) for each in (value, *columns.T)])
    spent = len(np.unique(group))
    if others:
        rest = np.column_stack([centred(group, each) for each in np.hstack(others).T])
        basis = rest @ _whitening(rest, TINY * len(value))
        both, spent = both - basis @ (basis.T @ both), spent + basis.shape[1]
    value, columns = both[:, 0], both[:, 1:]
    whitening = _whitening(columns, floor)
    basis, df = columns @ whitening, whitening.shape[1]
    effects = basis.T @ value
    residuals, left = value - basis @ effects, len(value) - spent - df
    shares = np.bincount(person, np.vecdot(basis, basis)) / max(df, 1)
    people = 1 / float(shares @ shares) if df else 0.0
    if np.bincount(person).max() == 1:
        scatter, freedom = np.eye(df) * ratio(residuals @ residuals, left), left
    else:
        scores = sparse.csr_array((residuals, (person, np.arange(len(value))))) @ basis
        # A term that varies between people only has one view of it from each.
        views = np.count_nonzero(shares) - df - 1 if _between(person, basis) else left
        freedom = min(round(df * (people - 1)), left, views)
        scatter = scores.T @ scores * ratio(df + freedom, freedom)
    test = FTest.of(float(effects @ effects), float(np.trace(scatter)) / max(df, 1), df, freedom)
    coefficients = whitening @ effects if df == columns.shape[1] else np.full(columns.shape[1], np.nan)
    return Term(test, coefficients, whitening @ scatter @ whitening.T, float(np.sum(columns**2)), people)


def _between(person: Ints, basis: Floats) -> bool:
    return sum(np.sum(centred(person, each) ** 2) for each in basis.T) < basis.shape[1] / 100


def _whitening(columns: Floats, floor: float) -> Floats:
    """The matrix that makes the columns orthonormal, less the directions in which they do not vary."""
    sizes, directions = np.linalg.eigh(columns.T @ columns)
    return directions[:, sizes > floor] / np.sqrt(sizes[sizes > floor])


def contrasts(levels: int) -> Floats:
    """Levels by orthonormal contrasts, each of which sums to 0."""
    return np.linalg.qr(np.eye(levels)[:, :-1] - 1 / levels)[0]
