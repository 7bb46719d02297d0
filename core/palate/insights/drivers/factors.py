"""The one test of each designed factor, and its part-worths, from the products' adjusted means.

The means are regressed on the factors by generalised least squares. A term is tested against its scatter from person
to person, which in a complete design is the repeated-measures ANOVA. Where products differ beyond what the factors
and their pairs explain, it is also tested against those differences, and the weaker test stands.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy import linalg

from palate.arrays import Floats, Ints
from palate.errors import InputError
from palate.findings.grades import probability_of_effect
from palate.insights.drivers.families import as_steps
from palate.insights.liking import Liking, liking
from palate.memo import once
from palate.stats.anova import FTest, beyond, contrasts, span
from palate.stats.significance import holm, margin
from palate.study.design import MOST_LEVELS, confounded, design_table, designed_factors
from palate.study.study import Study

CELLS_DIFFER = 0.25
"""Products count as different beyond the model below this p-value: the usual level for pooling error terms."""
FEW_PEOPLE = 20
"""Where a product had fewer tasters than this, and not the whole panel, the steadied covariance is used."""
BLOCK_VARIANCE = 100
"""Against that of a product's mean. Products that never met are compared only where a term needs it."""
MOST_INTERACTION_COLUMNS = 100
Term = TypeVar("Term")


@dataclass(frozen=True, eq=False)
class Design:
    """The factors' levels for the products of the design.

    Attributes:
        levels: by factor, in their order where they have one.
        codes: by factor, each product's position in its levels.
        steps: the levels as numbers, for the factors that have an order.
    """

    products: pd.Index
    levels: dict[str, list[str]]
    codes: dict[str, Ints]
    steps: dict[str, Floats]

    def columns(self, *names: str) -> Floats:
        """Products by the contrasts of a factor, or of the interaction of two."""
        first, *rest = (contrasts(len(self.levels[name]))[self.codes[name]] for name in names)
        return (first[:, :, None] * rest[0][:, None]).reshape(len(first), -1) if rest else first


def design_of(study: Study, aspect: str) -> Design | None:
    """Our products that were rated on the aspect, by the designed factors. Of confounded factors, the first stays.

    Raises:
        InputError: a factor that the user marked has too few levels or too many.
    """
    aliases = {alias for each in confounded(study).values() for alias in each}
    if not (names := [name for name in designed_factors(study) if name not in aliases]):
        return None
    table = design_table(study, names)
    for name, count in table.nunique().items():
        if study.stated_factors and not 2 <= count <= MOST_LEVELS:
            raise InputError(
                f'"{name}" cannot be a designed factor: that takes 2 to {MOST_LEVELS} levels among the rated '
                f"products, and it has {count:,}. Unmark it."
            )
    table = table[table.index.isin(study.products.index[study.coded(aspect).tasted])]
    levels, codes, steps = {}, {}, {}
    for name in names:
        if len(values := table[name].drop_duplicates()) < 2:
            continue
        if (order := as_steps(values)) is not None:
            values, steps[name] = values.iloc[order.argsort()], np.sort(order.to_numpy(float))
        levels[name] = [f"{value:g}" if isinstance(value, float) else value for value in values]
        codes[name] = pd.Index(values).get_indexer(pd.Index(table[name]))
    return Design(table.index, levels, codes, steps) if levels else None


@dataclass(frozen=True, eq=False)
class Effect:
    """A term of the model.

    Attributes:
        values, covariance: in rating points: a factor's part-worths, a trend's slope, or an interaction's
            contrasts. NaN where the design cannot separate them from the other terms.
        df: of the intervals.
        against_cells: the test's error is the differences between products that the model leaves.
    """

    test: FTest
    values: Floats
    covariance: Floats
    df: int
    against_cells: bool = False

    @property
    def measured(self) -> bool:
        return not np.isnan(self.values).any()

    @property
    def best(self) -> int:
        return int(np.argmax(self.values))

    @property
    def worst(self) -> int:
        return int(np.argmin(self.values))

    @property
    def half_widths(self) -> Floats:
        """Half the width of each value's 95% Student interval."""
        return margin(np.sqrt(np.abs(np.diag(self.covariance))), self.df)

    def gap(self, first: int, second: int) -> tuple[float, float]:
        """One level less another, and the half width of that difference's 95% interval."""
        weights = np.eye(len(self.values))[first] - np.eye(len(self.values))[second]
        error = np.sqrt(np.abs(weights @ self.covariance @ weights))
        return float(weights @ self.values), float(margin(error, self.df))


class FactorModel:
    """The design fitted to some people's liking. Products of the design that they did not taste drop out."""

    def __init__(self, design: Design, estimate: Liking) -> None:
        self.design = design
        at = estimate.products.get_indexer(design.products)
        self._kept, rows, fit = at >= 0, at[at >= 0], estimate.adjusted
        blocks = fit.block[rows, None] == np.unique(fit.block[rows])
        pooled = fit.pooled.of(rows).matrix
        unit = np.trace(pooled) / max(len(rows), 1) or 1
        shape = pooled / unit + BLOCK_VARIANCE * (blocks @ blocks.T) + 1e-6 * np.eye(len(rows))
        self._root = linalg.cholesky(shape, lower=True)
        self._whiten = partial(linalg.solve_triangular, self._root, lower=True, check_finite=False)
        self._means = self._whiten(fit.means[rows])
        # Ranks average the same in every block, and say nothing of the differences between blocks.
        self._level = self._whiten(1.0 * blocks if estimate.ranked else np.ones((len(rows), 1)))
        ratings = estimate.ratings
        inside = np.isin(ratings.product, np.flatnonzero(ratings.tasted)[rows])
        self._people = len(np.unique(ratings.consumer[inside]))
        enough = (estimate.people.to_numpy()[rows] >= min(FEW_PEOPLE, self._people)).all()
        self._error, self._df = (fit.by_person if enough else fit.robust).of(rows).matrix, fit.pooled.df
        self._total_error = float(np.vdot(linalg.inv(shape, assume_a="pos"), self._error))

    @cached_property
    def factors(self) -> dict[str, Effect]:
        """Each factor's main effect, adjusted for the other factors (type II sums of squares)."""
        return {
            name: self._effect(self.design.columns(name), self._others(name), contrasts(len(levels)))
            for name, levels in self.design.levels.items()
        }

    @cached_property
    def probabilities(self) -> dict[str, float]:
        """The probability that each factor moves liking; NaN for one that cannot be separated from the others."""
        found = _probabilities(self.factors)
        return {name: found[name] if effect.measured else np.nan for name, effect in self.factors.items()}

    @cached_property
    def trends(self) -> dict[str, Effect]:
        """The slopes of the factors that have three ordered levels or more. They describe, and are not graded."""
        return {
            name: self._effect((steps - steps.mean())[self.design.codes[name], None], self._others(name))
            for name, steps in self.design.steps.items()
            if len(steps) > 2
        }

    @cached_property
    def interactions(self) -> dict[tuple[str, str], Effect]:
        """F tests of the interactions that the design allows, each adjusted for the factors and the others."""
        columns = self._pairs
        effects = {
            pair: self._effect(
                own, [*self._others(), *(columns[other] for other in columns if other != pair)]
            )
            for pair, own in columns.items()
        }
        return {pair: effect for pair, effect in effects.items() if effect.test.df}

    @cached_property
    def interaction_probabilities(self) -> dict[tuple[str, str], float]:
        return _probabilities(self.interactions)

    @cached_property
    def _pairs(self) -> dict[tuple[str, str], Floats]:
        """The contrasts of each interaction of two factors; none where they are too many."""
        levels, pairs = self.design.levels, list(combinations(self.design.levels, 2))
        few = sum((len(levels[a]) - 1) * (len(levels[b]) - 1) for a, b in pairs) <= MOST_INTERACTION_COLUMNS
        return {pair: self.design.columns(*pair) for pair in pairs if few}

    def _others(self, name: str | None = None) -> list[Floats]:
        return [self.design.columns(other) for other in self.design.levels if other != name]

    def _whitened(self, columns: Floats) -> Floats:
        return self._whiten(columns[self._kept])

    def _scatter(self, basis: Floats) -> Floats:
        """The covariance, over people, of some orthonormal directions of the whitened means."""
        weights = self._whiten(basis, trans="T")
        return weights.T @ self._error @ weights

    def _among_people(self, effects: Floats, variance: float, df: int) -> FTest:
        """Test effects on `df` degrees of freedom, whose variances over people sum to `variance`."""
        df_error = min(df * (self._people - 1), self._df)
        return FTest.of(float(effects @ effects), variance / max(df, 1), df, df_error)

    @cached_property
    def _lack_of_fit(self) -> tuple[float, int] | None:
        """The mean square of how products differ beyond the factors and their interactions in pairs, with its degrees
        of freedom, if they do."""
        design = self.design
        cell = np.unique(np.column_stack(list(design.codes.values())), axis=0, return_inverse=True)[1].ravel()
        terms = [*self._others(), *self._pairs.values()] if self._pairs else [np.eye(cell.max() + 1)[cell]]
        model = self._whitened(np.hstack(terms))
        basis = span(np.c_[self._level, model])
        residuals, df = self._means - basis @ (basis.T @ self._means), len(basis) - basis.shape[1]
        test = self._among_people(residuals, self._total_error - float(np.trace(self._scatter(basis))), df)
        return (float(residuals @ residuals) / df, df) if test.p < CELLS_DIFFER else None

    def _effect(self, columns: Floats, others: Sequence[Floats], coding: Floats | None = None) -> Effect:
        own = self._whitened(columns)
        basis = beyond(own, np.hstack([self._level, *map(self._whitened, others)]))
        scatter, effects = self._scatter(basis), basis.T @ self._means
        test = self._among_people(effects, float(np.trace(scatter)), len(effects))
        df, against_cells = min(self._people - 1, test.df_error), False
        if self._lack_of_fit:
            error, df_error = self._lack_of_fit
            between = FTest.of(float(effects @ effects), error, test.df, df_error)
            if against_cells := between.p > test.p:
                test, scatter, df = between, error * np.eye(test.df), df_error
        coding = np.eye(own.shape[1]) if coding is None else coding
        if test.df < own.shape[1]:
            return Effect(test, np.full(len(coding), np.nan), np.full((len(coding),) * 2, np.nan), df)
        solver = coding @ np.linalg.inv(basis.T @ own)
        return Effect(test, solver @ effects, solver @ scatter @ solver.T, df, against_cells)


def _probabilities(effects: dict[Term, Effect]) -> dict[Term, float]:
    """From the terms' p-values, after Holm's correction for their number."""
    corrected = holm(np.array([effect.test.p for effect in effects.values()]))
    return dict(zip(effects, map(probability_of_effect, corrected), strict=True))


@once
def factor_model(study: Study, aspect: str) -> FactorModel | None:
    """The whole market's; None without designed factors."""
    design = design_of(study, aspect)
    return FactorModel(design, liking(study, aspect)) if design else None


def moved_attributes(design: Design, attributes: pd.DataFrame) -> pd.DataFrame:
    """What each factor does to each attribute, by the ANOVA of the design's products on all the factors.

    Args:
        attributes: products by attributes. One with a gap among the design's products is left out.

    Returns:
        A row per `factor` and `attribute`: the levels at which it is `highest` and `lowest`, the `change` between
        them in its own units, `p`, and the `probability` of an effect, corrected for the number of attributes.
    """
    values, rows = attributes.loc[design.products].dropna(axis=1), []
    everything = np.hstack([np.ones((len(values), 1)), *map(design.columns, design.levels)])
    fitted = span(everything)
    residuals, df = values.to_numpy() - fitted @ (fitted.T @ values.to_numpy()), len(values) - fitted.shape[1]
    for name, levels in design.levels.items():
        own, others = (
            design.columns(name),
            [design.columns(other) for other in design.levels if other != name],
        )
        basis = beyond(own, np.hstack([everything[:, :1], *others]))
        if basis.shape[1] < own.shape[1] or not df:
            continue
        effects = basis.T @ values.to_numpy()
        means = contrasts(len(levels)) @ np.linalg.solve(basis.T @ own, effects)
        p_values = np.array(
            [
                FTest.of(effect @ effect, left @ left / df, len(effect), df).p
                for effect, left in zip(effects.T, residuals.T, strict=True)
            ]
        )
        rows += [
            (
                name,
                attribute,
                levels[mean.argmax()],
                levels[mean.argmin()],
                np.ptp(mean),
                p,
                probability_of_effect(q),
            )
            for attribute, mean, p, q in zip(values.columns, means.T, p_values, holm(p_values), strict=True)
            if np.ptp(mean) > 1e-9 * values[attribute].abs().max()
        ]
    return pd.DataFrame(
        rows, columns=["factor", "attribute", "highest", "lowest", "change", "p", "probability"]
    )
