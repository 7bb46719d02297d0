"""Which surface predicts an untasted product, given what is known of it. The same description gets the same figure."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from palate.arrays import Floats, Ints, Mask
from palate.errors import InputError
from palate.findings.phrasing import named
from palate.insights.launch.prediction import Prediction, Predictor
from palate.insights.launch.variables import (
    MOSTLY,
    ROUNDING,
    describing,
    measured,
    set_by_design,
    variables_over,
)
from palate.insights.liking import Liking, liking
from palate.models.fitted import Fitted
from palate.study.design import designed_factors
from palate.study.ratings import normalised
from palate.study.study import Study

RIDGE = 0.05
"""Of a column's variance: keeps the columns' covariance invertible when products are few."""
NEAR, FAR = 0.05, 0.5
"""How far outside the tasted range, as a share of it, is an extrapolation in any one column; and is anyone's guess,
as the root mean square over the columns."""
FURTHEST = 3
"""In coded units. Further out, a surface is read at this limit."""
Basis = tuple[str, ...]
"""The columns that a prediction rests on."""
COLUMNS = ["rating", "low", "high"]
PEOPLE_AT_ONCE = 2000


@dataclass(frozen=True, eq=False)
class Forecaster:
    """Predicts untasted products for the people whose `liking` it has. Each surface is fitted when first needed."""

    study: Study
    liking: Liking
    _predictors: dict[Basis, Predictor | None] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, study: Study, aspect: str | None = None, among: Mask | None = None) -> Self:
        """Make the forecaster for everyone, or for those `among` the rows of `study.consumers`."""
        everyone = among is None or among.all()
        return study.memo(
            cls._of, study, study.aspect(aspect), None if everyone else np.asarray(among).tobytes()
        )

    @classmethod
    def _of(cls, study: Study, aspect: str, among: bytes | None) -> Self:
        return cls(study, liking(study, aspect, None if among is None else np.frombuffer(among, bool)))

    @cached_property
    def tasted(self) -> pd.DataFrame:
        """The tasted products by every column that a prediction can use."""
        table = describing(self.study, self.liking.aspect)
        designed = designed_factors(self.study)
        return table[[name for name in table if name in designed or name in self.study.descriptors]]

    @cached_property
    def design(self) -> Basis:
        """The columns that the experimenter set, as the best recipe has them."""
        numbers = set_by_design(self.study, self.tasted.select_dtypes("number"))
        factors = [name for name in designed_factors(self.study) if name in self.tasted]
        return tuple(dict.fromkeys([*numbers, *(factors if set(numbers) <= set(factors) else ())]))

    @cached_property
    def attributes(self) -> Basis:
        """The measured columns, as the ideal profile has them."""
        numbers = self.tasted.drop(columns=list(self.design)).select_dtypes("number")
        return tuple(measured(self.study, numbers)) if numbers.shape[1] else ()

    @cached_property
    def is_recipe(self) -> bool:
        """Whether the design's levels tell our products apart, so that they say all that is known of a new one."""
        ours = self.tasted.loc[self.tasted.index.isin(self.study.ours), list(self.design)].dropna()
        return bool(self.design) and len(ours.drop_duplicates()) >= MOSTLY * len(ours)

    def basis(self, product: pd.Series) -> Basis:
        """Its recipe if it has a whole one; else its attributes; else whatever is known of it.

        A few gaps among the attributes do not count: `predict` fills them.
        """
        known = [name for name in self.tasted.columns if pd.notna(product.get(name))]
        profiled = tuple(name for name in self.attributes if name in known)
        designed = tuple(name for name in self.design if name in known)
        if designed == self.design and self.is_recipe:
            return designed
        if profiled and len(profiled) >= MOSTLY * len(self.attributes):
            return self.attributes
        return (*designed, *profiled) or tuple(known)

    def predictor(self, basis: Basis) -> Predictor | None:
        """Fit the response surface on this basis; None where the ratings and columns allow none."""
        if basis not in self._predictors:
            numbers = list(self.tasted[list(basis)].select_dtypes("number").columns)
            text = [name for name in basis if name not in numbers]
            try:
                variables = variables_over(self.study, self.liking.aspect, numbers, text)
                fitted = Predictor.fit(self.liking, variables) if variables.table.shape[1] else None
            except InputError:
                fitted = None
            self._predictors[basis] = fitted
        return self._predictors[basis]

    def predict(
        self, product: pd.Series, basis: Basis | None = None, like: str | None = None, smooth: bool = False
    ) -> Prediction:
        """Predict the mean liking of one untasted product.

        Args:
            product: its description, by column.
            basis: the columns to go by, in place of those that `basis` would choose.
            like: the tasted product that it is a changed form of.
            smooth: as in `Predictor.at`.
        """
        basis = self.basis(product) if basis is None else basis
        given = product.reindex(list(basis)).dropna()
        far = bool((self._outside(given) ** 2).mean() > FAR**2)
        if not basis or not (predictor := self.predictor(basis)):
            found = Prediction.undescribed(self.liking)
            return replace(found, blind=found.blind or far)
        typical = self.typical(basis)
        filled = given if len(given) == len(basis) else self.followed(typical, given)
        point = predictor.variables.points(pd.DataFrame([filled.to_dict()]))[0]
        found = predictor.at(np.clip(point, -FURTHEST, FURTHEST), like, smooth)
        return replace(found, twin=None, blind=True) if far else found

    def of_study(self, product: str) -> Prediction:
        """The liking of one of the study's products: the league's figure if it was tasted, else a prediction."""
        if product in self.liking.products:
            return Prediction.of_tasted(self.liking, product)
        return self.predict(self.study.description.T[product])

    def typical(self, columns: Iterable[str]) -> pd.Series:
        """The tasted products' mean of each number, and their commonest text."""
        table = self.tasted[list(columns)]
        text = {name: column.mode()[0] for name, column in table.select_dtypes(exclude="number").items()}
        return pd.Series(table.select_dtypes("number").mean().to_dict() | text, table.columns, object)

    def followed(self, start: pd.Series, changes: pd.Series, free: Iterable[str] | None = None) -> pd.Series:
        """`start` with the `changes`, and its other numbers moved as they go with those among the tasted products.

        This is a ridge regression on the changed columns. No number follows beyond its tasted range.

        Args:
            free: the columns that may follow; by default all.
        """
        moved = list(changes.index)
        numbers = self.tasted[[name for name in (start.index if free is None else free) if name not in moved]]
        numbers, result = numbers.select_dtypes("number"), start.astype(object)
        if moved and numbers.shape[1]:
            ends = [start[moved].fillna(self.typical(moved)), changes]
            causes, (before, after) = self._standard(ends, moved)
            weights = causes @ np.linalg.solve(
                causes.T @ causes + RIDGE * len(causes) * np.eye(causes.shape[1]), after - before
            )
            own = start[numbers.columns].astype(float).fillna(numbers.mean())
            result[numbers.columns] = (own + weights @ (numbers - numbers.mean()).fillna(0)).clip(
                np.fmin(numbers.min(), own), np.fmax(numbers.max(), own)
            )
        result[moved] = changes
        return result

    def extrapolation(self, product: pd.Series, basis: Basis | None = None) -> str:
        """Why a prediction from these columns reaches beyond the tasted products; empty where it does not."""
        given = product.reindex(list(self.basis(product) if basis is None else basis)).dropna()
        if len(outside := self._outside(given).sort_values(ascending=False).loc[lambda share: share > NEAR]):
            return f"outside the tasted range of {named(outside.index, 3)}"
        if given.empty:
            return ""
        predictor = self.predictor(self.design) if tuple(given.index) == self.design else None
        variables = predictor.variables if predictor else None
        if (
            variables
            and variables.total
            and abs(given[variables.varied].sum() / variables.total - 1) > ROUNDING
        ):
            return f"its ingredients do not add up to {variables.total:g}, and were scaled to that"
        # Hidden extrapolation: more leverage than any tasted product has when it is itself left out.
        known, [new] = self._standard([given], list(given.index))
        precision = np.linalg.inv(known.T @ known + RIDGE * len(known) * np.eye(known.shape[1]))
        leverage = np.vecdot(known @ precision, known)
        strange = new @ precision @ new > (leverage / (1 - leverage)).max()
        return "a mix of attributes unlike any tasted" if strange else ""

    def _standard(self, products: list[pd.Series], columns: list[str]) -> tuple[Floats, Floats]:
        """The tasted products and these, standardised by the former. Text has a column a level, and a gap is 0."""
        both = pd.concat([self.tasted[columns], pd.DataFrame([each[columns].to_dict() for each in products])])
        coded, count = pd.get_dummies(both, dtype=float), len(self.tasted)
        spread = coded[:count].std(ddof=0)
        standard = ((coded - coded[:count].mean()) / spread.where(spread > 0)).fillna(0).to_numpy(float)
        return standard[:count], standard[count:]

    def _outside(self, given: pd.Series) -> pd.Series:
        """By column, how far outside the tasted range, as a share of it; infinite for a level that nobody tasted."""

        def outside(name: str, value: float | str) -> float:
            if name not in self._ranges:
                return 0 if value in set(self.tasted[name]) else np.inf
            low, high = self._ranges[name]
            return max(low - float(value), float(value) - high, 0) / (high - low)

        return pd.Series([outside(str(name), value) for name, value in given.items()], given.index, float)

    @cached_property
    def _ranges(self) -> dict[str, tuple[float, float]]:
        numbers = self.tasted.select_dtypes("number")
        return {str(name): (column.min(), column.max()) for name, column in numbers.items()}


def expected_ratings(fitted: Fitted, model: str, consumer: Ints, product: Ints) -> dict[str, Floats]:
    """The expected `rating` for each pair, with the `low` and `high` ends of its 95% interval; nothing for ranks.

    The market's is the product's mean liking: the league's if it was tasted, and else its prediction. A group's is the
    same from its members' ratings. A person's is the market's, plus their own level and the pooled model's estimate
    of their own taste.

    Args:
        model: `market`, `segment`, or any other for the person.
        consumer, product: rows of the study's tables. A consumer numbered -1 gets the market's rating.
    """
    if fitted.study.ranked:
        return {}
    figures = _means(fitted, None, product)
    known = (consumer >= 0) & fitted.suite.usable[consumer]
    if model == "segment":
        labels = fitted.grouped.suite.labels
        for label in np.unique(labels[consumer[known]]):
            rows = known & (labels[consumer] == label)
            figures[rows] = _means(fitted, labels == label, product[rows])
    elif model != "market" and known.any():
        shift, variance = _personal(fitted, consumer[known], product[known])
        market, half_width = figures[known], ndtri(0.975) * np.sqrt(variance)
        sides = np.hypot(market - market[:, :1], np.outer(half_width, [0, 1, 1])) * [0, -1, 1]
        figures[known] = (market[:, 0] + shift)[:, None] + sides
    return dict(zip(COLUMNS, np.clip(figures, *liking(fitted.study, fitted.aspect).scale).T, strict=True))


def _means(fitted: Fitted, among: Mask | None, product: Ints) -> Floats:
    """Rows by `COLUMNS`: the mean liking of each product among these people."""
    forecaster = Forecaster.of(fitted.study, fitted.aspect, among)
    asked, place = np.unique(product, return_inverse=True)
    table = forecaster.liking.interval.copy()
    table.insert(0, "rating", forecaster.liking.means)
    table = table.reindex(fitted.study.products.index[asked])
    for name in table.index.difference(forecaster.liking.products):
        found = forecaster.of_study(name)
        table.loc[name] = [found.rating, *found.interval]
    return table.to_numpy(float)[place]


def _personal(fitted: Fitted, consumer: Ints, product: Ints) -> tuple[Floats, Floats]:
    """For each pair, how far the person is expected to rate above the market, in points; and its variance."""
    ratings, pooled, usable = fitted.ratings, fitted.suite.pooled, fitted.suite.usable
    everyone, coordinates = len(usable), pooled.products.coordinates
    counts = np.maximum(np.bincount(ratings.consumer, minlength=everyone), 1)
    unit = np.bincount(ratings.consumer, normalised(ratings)[1][ratings.sitting], everyone) / counts
    tastes = pooled.tastes * unit[:, None]
    tastes -= tastes[usable].mean(axis=0)

    # A person's level is their mean residual, shrunk as in a one-way model with random effects.
    rest = ratings.value - _means(fitted, None, ratings.product)[:, 0]
    rest -= np.vecdot(tastes[ratings.consumer], coordinates[ratings.product])
    levels, noise = np.bincount(ratings.consumer, rest, everyone) / counts, pooled.noise * unit**2 / counts
    between = max(float(np.mean(levels[usable] ** 2 - noise[usable])), 1e-12)
    kept = between / (between + noise)

    variance = pooled.products.unexplained[product].copy()
    people = np.unique(consumer)
    for some in np.array_split(people, -(-len(people) // PEOPLE_AT_ONCE)):
        posterior, rows = pooled.posterior(ratings, some), np.isin(consumer, some)
        apart = posterior.mixture.centres.T + posterior.shifts - posterior.means[..., None]
        covariance = posterior.covariance + apart * posterior.membership[:, None] @ apart.mT
        asked, place = np.unique(product[rows], return_inverse=True)
        doubt = np.array([np.vecdot(coordinates[asked] @ each, coordinates[asked]) for each in covariance])
        variance[rows] += doubt[np.searchsorted(some, consumer[rows]), place]
    shift = (kept * levels)[consumer] + np.vecdot(tastes[consumer], coordinates[product])
    return shift, variance * unit[consumer] ** 2 + (kept * noise)[consumer]
