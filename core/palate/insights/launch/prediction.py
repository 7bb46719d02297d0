"""The one model that carries the estimate of liking to untasted products.

A response `surface` is fitted to the league's adjusted means and their covariance. The best recipe, What if,
candidates, prototypes and `predict` all read their figures from it. A tasted product keeps the league's own.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import scipy  # which loads its slower parts on first use
from scipy.special import ndtri, stdtrit

from palate.arrays import Floats
from palate.errors import InputError
from palate.findings.grades import percent
from palate.findings.phrasing import named
from palate.insights.launch.surface import Quadratic, Surface, fit_surface
from palate.insights.launch.variables import FEWEST_PRODUCTS, MOSTLY, Variables
from palate.insights.liking import FEWEST_PEOPLE, Liking
from palate.stats.significance import HIGH, LOW, margin

TAILS = (0.025, 0.975)
SAME = 0.005
"""In coded units, where a tasted range spans 2: a product this near a tasted one in every variable is that product."""
NEAR, FAR_APART = 0.35, 3
"""In coded units, how far a tasted product's misfit reaches: to another recipe of a design; and to a changed form of
that very product, where the design does not say what sets it apart."""
RANK_DRAWS = 500
LONG_SCALE = 20
"""On a longer one, a figure loses a decimal."""
NOTICEABLE = 0.03
"""Of the ratings' spread: about 0.05 points of nine."""


@dataclass(frozen=True)
class Gain:
    """Rating points over the product `over`, with a 95% interval, and the probability that there is a gain."""

    over: str
    points: float
    low: float
    high: float
    probability: float

    @classmethod
    def of(cls, gains: Floats, over: str) -> Self:
        """Summarise posterior draws of a gain by their mean, central 95% and share above 0."""
        low, high = np.quantile(gains, TAILS).tolist()
        return cls(over, float(gains.mean()), low, high, float(np.mean(gains > 0)))


@dataclass(frozen=True, eq=False)
class Prediction:
    """One product's mean liking, in rating points.

    Attributes:
        draws: from its posterior, less the doubt about the panel's general level, which is `level_error`.
        tasted: draws by tasted products, in step with `draws`. A surface smooths them.
        twin: the tasted product that it is, if it is one. Every figure is then the league's.
        basis: the columns that it was predicted from.
        blind: it lies so far from anything tasted that its interval is the whole scale.
    """

    liking: Liking
    draws: Floats
    tasted: pd.DataFrame
    level_error: float
    twin: str | None = None
    basis: tuple[str, ...] = ()
    blind: bool = False

    @classmethod
    def of_tasted(cls, liking: Liking, product: str) -> Self:
        draws = _league_draws(liking)
        return cls(liking, draws[product].to_numpy(), draws, liking.level_error, product)

    @classmethod
    def undescribed(cls, liking: Liking) -> Self:
        """One more product of the kind that was tasted: Student's prediction interval around their average."""
        tasted, count = _league_draws(liking), len(liking.means)
        steps = stdtrit(max(count - 1, 1), (np.arange(len(tasted)) + 0.5) / len(tasted))
        steps = np.random.default_rng(0).permutation(steps) * np.sqrt(1 + 1 / count)
        draws = np.clip(liking.means.mean() + np.nan_to_num(liking.means.std()) * steps, *liking.scale)
        return cls(liking, draws, tasted, liking.level_error, blind=count < 2 or not liking.testable)

    @property
    def rating(self) -> float:
        return float(self.liking.means[self.twin] if self.twin else self.draws.mean())

    @cached_property
    def interval(self) -> tuple[float, float]:
        """95%, and within the scale."""
        if self.twin:
            low, high = self.liking.interval.loc[[self.twin], [LOW, HIGH]].to_numpy()[0]
        elif self.blind:
            low, high = self.liking.scale
        else:
            sides = np.hypot(np.quantile(self.draws, TAILS) - self.rating, ndtri(TAILS[1]) * self.level_error)
            low, high = np.clip(self.rating + sides * [-1, 1], *self.liking.scale)
        return float(low), float(high)

    def smoothed(self, product: str) -> float:
        """The figure of a tasted product that a gain is measured from. It holds less luck than the league's."""
        return float(self.liking.means[product] if self.twin else self.tasted[product].mean())

    def beside(self, product: str) -> "Prediction":
        """A tasted product on the same scale as this prediction."""
        return replace(self, draws=self.tasted[product].to_numpy(), twin=None, blind=False)

    def gain(self, over: str) -> Gain:
        """The predicted gain in mean liking over a tasted product."""
        liking, points = self.liking, self.rating - self.smoothed(over)
        if self.blind:
            low, high = (end - self.smoothed(over) for end in liking.scale)
            return Gain(over, points, low, high, np.nan)
        if not self.twin:
            return Gain.of(self.draws - self.tasted[over].to_numpy(), over)
        if self.twin == over:
            return Gain(over, 0.0, 0.0, 0.0, 0.0)
        contrast = (liking.products == self.twin).astype(float) - (liking.products == over)
        robust = liking.adjusted.robust
        half_width = float(margin(np.sqrt(max(contrast @ robust.matrix @ contrast, 0)), robust.df))
        probability = liking.probability_above(self.twin, over)
        return Gain(over, points, points - half_width, points + half_width, probability)

    def ranks(self, without: str | None = None) -> tuple[int, int, int]:
        """Its rank among the tasted products, less one that it replaces, and the rank's 95% interval."""
        others = ~self.tasted.columns.isin([without, self.twin])
        every = slice(None, None, len(self.draws) // RANK_DRAWS + 1)
        ranks = 1 + (self.tasted.to_numpy()[every, others] > self.draws[every, None]).sum(axis=1)
        rank, best, worst = np.quantile(ranks, [0.5, *TAILS], method="nearest").tolist()
        if self.twin and not self.liking.thin[self.twin]:
            order = self.liking.order
            rank = order[(order != without) | (order == self.twin)].tolist().index(self.twin) + 1
        return (rank, 1, 1 + int(others.sum())) if self.blind else (rank, min(rank, best), max(rank, worst))


def _league_draws(liking: Liking) -> pd.DataFrame:
    """The one estimate's draws, centred on the means that the league shows."""
    return pd.DataFrame(
        liking.draws - liking.draws.mean(axis=0) + liking.means.to_numpy(), columns=liking.products
    )


@dataclass(frozen=True, eq=False)
class Predictor:
    """Liking as a surface over some variables.

    Attributes:
        block: by product of the surface. Those of different blocks never met in a session.
    """

    liking: Liking
    variables: Variables
    surface: Surface
    block: np.ndarray

    @classmethod
    def fit(cls, liking: Liking, variables: Variables) -> Self:
        """Raises `InputError` where the ratings are too few, or all alike."""
        ratings, variables = liking.ratings, variables.among(liking.products)
        if len(np.unique(ratings.consumer)) < FEWEST_PEOPLE or len(variables.table) < FEWEST_PRODUCTS:
            raise InputError(
                f"This needs ratings from at least {FEWEST_PEOPLE} people, of {FEWEST_PRODUCTS} products or more."
            )
        if not liking.testable or liking.spread <= 1e-9 * np.abs(ratings.value).max():
            raise InputError(
                "These ratings do not tell the products apart, so nothing can be drawn from them."
            )
        liking.require_linked(variables.table.index)
        rows, adjusted = liking.products.get_indexer(variables.table.index), liking.adjusted
        # Where each person tasted one product, the only comparison is between people.
        block = adjusted.block[rows] * (ratings.sitting_sizes.max() > 1)
        points = variables.coded(variables.table.to_numpy(float))
        surface = fit_surface(
            points,
            Quadratic.for_products(points, variables.by_design),
            variables.by_design,
            adjusted.means[rows],
            adjusted.robust.of(rows).matrix,
            block,
            liking.spread,
            np.random.default_rng(0),
        )
        return cls(liking, variables, surface, block)

    @cached_property
    def tasted(self) -> pd.DataFrame:
        """Draws by tasted products. One that is not on the surface, such as a competitor, has the league's."""
        draws = _league_draws(self.liking)
        smoothed = np.clip(self.surface.tasted + self._level[:, None], *self.liking.scale)
        draws[self.variables.table.index] = smoothed
        return draws

    def twin(self, point: Floats, within: float = SAME) -> str | None:
        """The one tasted product that has these coded values. Of several, only the league's leader counts."""
        same = self.variables.table.index[np.abs(self.surface.points - point).max(axis=1) < within]
        if len(same) > 1:
            same = same[(same == self.liking.leader) & self.identifying]
        return next(iter(same), None)

    def at(self, point: Floats, like: str | None = None, smooth: bool = False) -> Prediction:
        """Predict the liking of a product with these coded values.

        It shares the misfit of the nearest tasted product, fully at that product's values and not at all by the
        time that it is as far off as another tasted one. So a prediction depends on the values alone.

        Args:
            like: the product that it is a changed form of. This counts only where the variables are not
                `identifying`, so that the values cannot tell.
            smooth: stay on the surface even at a tasted product, which otherwise has the league's figures.
        """
        ids, distances = (
            self.variables.table.index,
            scipy.spatial.distance.cdist(point[None], self.surface.points)[0],
        )
        if like in ids and not self.identifying:
            row, reach = ids.tolist().index(like), float(FAR_APART)
            twin = like if distances[row] < SAME else None
        else:
            row, twin = int(distances.argmin()), self.twin(point)
            reach = float(self._reach[row])
        if twin and not smooth:
            return Prediction.of_tasted(self.liking, twin)
        shared = (1 - (distances[row] / reach) ** 2) ** 2 if distances[row] < reach else 0.0
        draws = np.clip(self.surface.untasted(point, row, shared) + self._level, *self.liking.scale)
        basis = (*self.variables.varied, *self.variables.held)
        return Prediction(self.liking, draws, self.tasted, self._level_error, basis=basis)

    @cached_property
    def identifying(self) -> bool:
        """Whether the variables tell the products apart, as a recipe does. A few may be repeats."""
        return bool(len(self.variables.table.drop_duplicates()) >= MOSTLY * len(self.variables.table))

    @cached_property
    def _reach(self) -> Floats:
        """The fewer the variables, the less it means that two products are near each other in them."""
        points = self.surface.points
        gaps = (
            np.sort(scipy.spatial.distance.cdist(points, points), axis=1)[:, 1]
            * points.shape[1]
            / (points.shape[1] + 2)
        )
        return np.minimum(gaps, NEAR) if self.variables.by_design else gaps

    @cached_property
    def _level(self) -> Floats:
        """By draw, what puts the surface's products at the average that they have in the league."""
        return self.liking.means[self.variables.table.index].mean() - self.surface.tasted.mean(axis=1)

    @cached_property
    def _level_error(self) -> float:
        """The panel's own, and how far the blocks' levels lie apart: a new product belongs to none of them."""
        ids = self.variables.table.index
        levels = (self.liking.means[ids] - self.tasted[ids].mean()).groupby(self.block).mean()
        return float(np.hypot(self.liking.level_error, np.nan_to_num(levels.std())))


def figure(liking: Liking, value: float) -> str:
    decimals = 1 if liking.scale[1] - liking.scale[0] > LONG_SCALE else 2
    return f"{round(value, decimals) + 0.0:.{decimals}f}"


def score(prediction: Prediction, without: str | None = None) -> str:
    """`score 5.93 (95%: 5.10 to 6.71)`; or for ranks, which have no scale, `rank about 3 of 8 (95%: 1 to 5)`."""
    liking = prediction.liking
    if liking.ranked:
        rank, best, worst = prediction.ranks(without)
        count = len(liking.products) + (without not in liking.products and not prediction.twin)
        return f"rank about {rank} of {count} (95%: {best} to {worst})"
    rating, low, high = (figure(liking, each) for each in (prediction.rating, *prediction.interval))
    return f"score {rating}" + f" (95%: {low} to {high})" * liking.testable


def gap(liking: Liking, gain: Gain, over: str | None = None) -> str:
    """`0.31 points above T1 (95%: 0.05 to 0.58)`. `over` stands in for the product's name."""
    size, unit = figure(liking, abs(gain.points)), f"{liking.wording.unit}s"
    place = f"{size} {unit} {'above' if gain.points > 0 else 'below'}" if float(size) else "level with"
    interval = f"{figure(liking, gain.low)} to {figure(liking, gain.high)}"
    return f"{place} {over or named(gain.over)} (95%: {interval})"


def probability_words(probability: float) -> str:
    """`about 35%`, or `under 1%`."""
    return f"about {stated}%" if (stated := percent(probability)) else "under 1%"


def smoothing(prediction: Prediction, *products: str) -> list[str]:
    """Where a gain is measured from another figure than the league's, a sentence that gives both."""
    liking = prediction.liking
    moved = [
        f"{named(name)} counts as {figure(liking, smoothed)} ({figure(liking, liking.means[name])} in the panel)"
        for name in dict.fromkeys(products)
        if name in liking.products
        and abs((smoothed := prediction.smoothed(name)) - liking.means[name]) > NOTICEABLE * liking.spread
    ]
    if liking.ranked or not moved:
        return []
    luck = "luck and the differences between sessions" if liking.adjusted.block.any() else "luck"
    return [f"The prediction smooths {luck} out of the tasted means, so {' and '.join(moved)}."]


def method_note(*predictions: Prediction) -> str:
    """A note on what these predictions rest on."""
    columns = list(dict.fromkeys(name for each in predictions for name in each.basis))
    over = f" over {named(columns, 3)}" if columns else ""
    return (
        f"Predictions come from a surface that smooths the tasted products' mean liking{over}. Their intervals "
        "allow for a new product missing it as the tasted ones did."
    )
