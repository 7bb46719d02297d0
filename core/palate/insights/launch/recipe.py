"""The best recipe: the peak of the liking surface within what was tasted, and what it would gain."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.errors import InputError
from palate.insights.adjusted_means import adjusted_means
from palate.insights.launch import recipe_words
from palate.insights.launch.recipe_brief import Brief
from palate.insights.launch.recipe_region import Bounds, checked_bounds
from palate.insights.launch.recipe_surface import Surface, Terms, fit_surface
from palate.insights.launch.recipe_variables import FEWEST_PRODUCTS, Variables, recipe_variables, spelled
from palate.models.fitted import Fitted
from palate.models.segmentation import WHOLE_MARKET
from palate.study.ratings import Ratings
from palate.study.study import Study

DESIGNED_ODDS, MEASURED_ODDS = 1, 3
"""The ratings must favour a surface over a flat one by this much. Measured descriptors stand in for all else
that differs between the products, so they must do more."""
NEARLY = 0.08
"""Of the ratings' spread: a recipe this little below the best is nearly as good."""
SAME = 0.04
"""In coded units: a recipe this near a tasted product is that product."""
FEWEST_PEOPLE = 5
TAILS = (0.025, 0.975)


@dataclass(frozen=True)
class Gain:
    """Rating points over a tasted product, with a 95% interval; and the chance that there is a gain at all."""

    over: str
    points: float
    low: float
    high: float
    chance: float


@dataclass(frozen=True, eq=False)
class Recipe:
    """The best recipe for a brief.

    Attributes:
        point: the recipe in all the surface's variables, coded.
        nearly: by descriptor, the `low` and `high` ends of the recipes within `tolerance` of the best.
        best, start: its gain over the best tasted product, and over the one that changes are counted from.
        likings: the tasted products' estimated liking, above their average.
        twin: the tasted product that has this recipe, if one has.
        flat, on_edge: no recipe stands out; the recipe lies where the tasted products end.
        traced: liking clearly follows the variables. A profile can stand out without that.
        group: whose recipe it is, or None for everyone's. `sound` is False where the panel has no real segments.
        blocks: how many sets of products never met in a session.
    """

    variables: Variables
    bounds: Bounds
    surface: Surface
    point: Floats
    nearly: pd.DataFrame
    tolerance: float
    best: Gain
    start: Gain
    likings: pd.Series
    twin: str | None
    flat: bool
    traced: bool
    on_edge: bool
    group: str | None
    sound: bool
    blocks: int
    ranked: bool

    @cached_property
    def values(self) -> pd.Series:
        """The recipe: a value for each varied descriptor."""
        values = pd.Series(self.variables.natural(self.point), self.variables.table.columns)
        return (
            values[self.variables.varied]
            .map("{:.12g}".format)
            .astype(float)
            .clip(self.bounds.low, self.bounds.high)
        )

    @property
    def gain(self) -> float:
        return self.best.points

    @property
    def interval(self) -> tuple[float, float]:
        return self.best.low, self.best.high

    @property
    def promised(self) -> bool:
        """Whether the recipe should beat every tasted product."""
        return self.best.low > 0

    @property
    def probability(self) -> float | None:
        """That it beats `best.over`. None where the surface is too weak to say, which grades as unclear."""
        return self.best.chance if self.sound and self.traced and not self.too_few else None

    @property
    def too_few(self) -> bool:
        return self.surface.terms.saturated

    @property
    def cost(self) -> float | None:
        return float(self.values @ self.bounds.prices) if self.bounds.prices.any() else None

    @cached_property
    def moves(self) -> pd.Series:
        """From the start to the recipe, as shares of the tasted ranges, the longest first."""
        tasted = self.variables.table[self.variables.varied]
        moves = (self.values - tasted.loc[self.start.over]) / (tasted.max() - tasted.min())
        return moves.sort_values(key=lambda move: -move.abs().round(6), kind="stable")

    @property
    def table(self) -> pd.DataFrame:
        return recipe_words.table(self)

    @property
    def finding(self) -> str:
        return recipe_words.finding(self)

    @property
    def headline(self) -> str:
        """The finding without its figures of doubt, for a summary."""
        return recipe_words.headline(self)

    @property
    def warnings(self) -> list[str]:
        return recipe_words.warnings(self)

    def summary(self) -> dict[str, Any]:
        """What `palate improve --json` prints."""
        return {
            "recipe": self.values.to_dict(),
            "gain": self.gain,
            "gain_interval": list(self.interval),
            "warnings": self.warnings,
            "promised": self.promised,
            "best_tasted": self.best.over,
            "start": self.start.over,
            "nearly_as_good": {name: list(ends) for name, ends in self.nearly.iterrows()},
            "on_edge": self.on_edge,
            "cost": self.cost,
            "finding": self.finding,
        }


def best_recipe(
    source: Study | Fitted,
    brief: Brief | None = None,
    aspect: str | None = None,
) -> Recipe:
    """The recipe that is liked best within the tasted region and the brief.

    Args:
        source: a study, or its analysis, which a brief for one group needs.
    """
    brief = brief or Brief()
    study, aspect = (
        (source, source.aspect(aspect)) if isinstance(source, Study) else (source.study, source.aspect)
    )
    group, ratings = _audience(source, study.coded(aspect), brief.group)
    variables = recipe_variables(study, aspect, brief).among(study.products.index[ratings.tasted])
    bounds, rng = checked_bounds(variables, brief), np.random.default_rng(0)
    surface, draws, spread, blocks = _fit(study, ratings, variables, rng)
    likings = draws.mean()
    described = variables.table.index
    start = str(likings[described].idxmax())
    if brief.start is not None:
        [start] = spelled([brief.start], described, "a tasted product with these descriptors")

    region = bounds.region(variables, start)
    scatter = region.scatter(rng)
    point = region.peak(surface, scatter)
    twin, new = _liking_at(point, surface, draws, described, rng)
    leader = str(likings.idxmax())
    if variables.profile and leader in described and new.mean() < likings[leader]:
        # A product's whole profile is known to be liked, whatever a surface through a few products says.
        own = surface.points[described.get_loc(leader)]
        if region.allows(own):
            point, twin, new = own, leader, draws[leader].to_numpy()
    traced = surface.odds >= (DESIGNED_ODDS if variables.by_design else MEASURED_ODDS)
    flat = not traced and not (variables.profile and surface.odds_of_differing >= MEASURED_ODDS)
    sound = group is None or (isinstance(source, Fitted) and source.evidence.count > 1)
    trusted = sound and traced and not surface.terms.saturated
    tolerance = float(f"{NEARLY * spread:.1g}")
    return Recipe(
        variables,
        bounds,
        surface,
        point,
        _nearly(variables, surface, point, scatter, tolerance),
        tolerance,
        _gain(new, draws, leader, trusted),
        _gain(new, draws[[start]], start, trusted),
        likings,
        twin,
        flat,
        traced,
        region.on_edge(point, len(variables.varied)),
        group,
        sound,
        blocks,
        study.ranked,
    )


def _audience(source: Study | Fitted, ratings: Ratings, name: str | None) -> tuple[str | None, Ratings]:
    """The group's own name, and its members' ratings."""
    if name is None or name.casefold() in ("market", WHOLE_MARKET.casefold()):
        return None, ratings
    if isinstance(source, Study):
        raise InputError(
            "A recipe for one group needs the analysis, which finds the groups. Analyse the study."
        )
    grouped = source.grouped
    short = {each.rsplit(" (", 1)[0].casefold(): each for each in grouped.names}  # less "(working group)"
    name = name if name in grouped.names else short.get(name.casefold(), name)
    [name] = spelled([name], grouped.names, "a group of this analysis")
    return name, ratings.where((grouped.membership == name).to_numpy()[ratings.consumer])


def _fit(
    study: Study, ratings: Ratings, variables: Variables, rng: np.random.Generator
) -> tuple[Surface, pd.DataFrame, float, int]:
    """The surface; draws of every tasted product's liking; the ratings' spread; and the number of blocks."""
    if len(np.unique(ratings.consumer)) < FEWEST_PEOPLE or len(variables.table) < FEWEST_PRODUCTS:
        raise InputError(
            f"A recipe needs ratings from at least {FEWEST_PEOPLE} people, of {FEWEST_PRODUCTS} products or more."
        )
    adjusted, ids = adjusted_means(ratings), study.products.index[ratings.tasted]
    # Where each person tasted one product, the only comparison is between people.
    alone = ratings.sitting_sizes.max() == 1
    spread = float(np.std(ratings.value if alone else ratings.centred(ratings.value)))
    if not adjusted.robust.df or spread < 1e-9 * np.abs(ratings.value).max() or not spread:
        raise InputError("These ratings do not tell the products apart, so no recipe can be drawn from them.")
    rows = ids.get_indexer(variables.table.index)
    block = adjusted.block[rows] * (not alone)
    points = variables.coded(variables.table.to_numpy(float))
    covariance = adjusted.robust.matrix[np.ix_(rows, rows)]
    terms = Terms.for_products(points, len(variables.varied))
    surface = fit_surface(
        points, terms, variables.by_design, adjusted.means[rows], covariance, block, spread, rng
    )
    # A product with no recipe, such as a competitor's, is still one to beat.
    errors = np.sqrt(np.diag(adjusted.robust.matrix).clip(0)) * rng.normal(
        size=(len(surface.tasted), len(ids))
    )
    draws = adjusted.means - adjusted.means[rows].mean() + errors + surface.tasted.mean(axis=1, keepdims=True)
    draws[:, rows] = surface.tasted
    return surface, pd.DataFrame(draws, columns=ids), spread, len(np.unique(block))


def _liking_at(
    point: Floats, surface: Surface, draws: pd.DataFrame, described: pd.Index, rng: np.random.Generator
) -> tuple[str | None, Floats]:
    """The tasted product that has this recipe, if one has; and draws of its liking."""
    row, distance = surface.nearest(point)
    if distance < SAME:
        return str(described[row]), draws[described[row]].to_numpy()
    return None, surface.untasted(point, rng)


def _gain(new: Floats, rivals: pd.DataFrame, over: str, trusted: bool) -> Gain:
    """The interval's low end allows for another of the rivals being the best in truth."""
    gains = new - rivals[over].to_numpy()
    least = new - rivals.to_numpy().max(axis=1)
    low, high = float(np.quantile(least, TAILS[0])), float(np.quantile(gains, TAILS[1]))
    return Gain(over, float(gains.mean()), low if trusted else min(low, 0.0), high, float(np.mean(least > 0)))


def _nearly(
    variables: Variables, surface: Surface, point: Floats, scatter: Floats, tolerance: float
) -> pd.DataFrame:
    """Walk from the peak toward each point of `scatter`, until the surface has dropped by the tolerance."""
    ways, top = scatter - point, surface.height(point)
    rise = ways @ surface.slope(point)
    bend = surface.height(scatter) - top - rise
    steps = np.linspace(0, 1, 201)[:, None]
    within = np.logical_and.accumulate(rise * steps + bend * steps**2 >= -tolerance)
    ends = variables.natural(np.vstack([point, point + steps[within.sum(axis=0) - 1] * ways]))
    table = pd.DataFrame({"low": ends.min(axis=0), "high": ends.max(axis=0)}, variables.table.columns)
    return table.loc[variables.varied]
