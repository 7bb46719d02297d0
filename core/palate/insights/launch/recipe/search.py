"""The peak of the liking surface within what was tasted, and what it would gain."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from palate.arrays import Floats, Mask
from palate.errors import InputError
from palate.findings.choices import Brief
from palate.insights.launch.prediction import Gain, Prediction, Predictor
from palate.insights.launch.recipe.region import Bounds, checked_bounds
from palate.insights.launch.surface import Surface, quadratic_rank
from palate.insights.launch.variables import Variables, recipe_variables, spelled
from palate.insights.liking import liking
from palate.models.fitted import Fitted
from palate.models.segmentation import WHOLE_MARKET
from palate.study.roles import Roles
from palate.study.study import Study

DESIGNED_ODDS, MEASURED_ODDS = 1, 3
"""The ratings must favour a surface over a flat one by this much. Measured descriptors stand in for all else
that differs between the products, so they must do more."""
NEARLY = 0.08
"""Of the ratings' spread: a recipe this little below the best is nearly as good."""
NOT_NEW = 0.04
"""In coded units: a peak this near a tasted product is moved onto it."""


@dataclass(frozen=True, eq=False)
class Peak:
    """The figures of the best recipe for a brief.

    Attributes:
        point: the recipe in all the surface's variables, coded.
        prediction: its mean liking.
        origin: the product of ours that changes are counted from.
        nearly: by descriptor, the `low` and `high` ends of the recipes within `tolerance` of the best.
        on_edge: the recipe lies where our tasted products end. Of a profile that says nothing, as all do.
        group: whose recipe it is, or None for everyone's. `sound` is False where the panel has no real segments.
    """

    predictor: Predictor
    bounds: Bounds
    point: Floats
    prediction: Prediction
    origin: str
    nearly: pd.DataFrame
    tolerance: float
    on_edge: bool
    group: str | None
    sound: bool
    roles: Roles

    @classmethod
    def search(cls, source: Study | Fitted, brief: Brief, aspect: str | None) -> Self:
        study, aspect = (
            (source, source.aspect(aspect)) if isinstance(source, Study) else (source.study, source.aspect)
        )
        group, members = _audience(source, brief.group)
        estimate = liking(study, aspect, members)
        predictor = Predictor.fit(estimate, recipe_variables(study, aspect, brief))
        variables, surface = predictor.variables, predictor.surface
        ours = variables.table.index.intersection(study.ours, sort=False)
        if len(ours) < 2:
            raise InputError(
                "A recipe is a blend of your own tasted products, and needs at least two of them."
            )
        bounds, best = checked_bounds(variables, ours, brief), str(estimate.best_of(ours))
        [origin] = spelled([brief.start or best], ours, "a tasted product of yours with these attributes")
        region = bounds.region(variables, ours, origin)
        scatter = region.scatter(np.random.default_rng(0))
        point = region.peak(surface, scatter)
        places = dict(zip(variables.table.index, surface.points, strict=True))
        twin, found = predictor.twin(point, NOT_NEW), predictor.at(point)
        twin = twin if twin in ours and region.allows(places[twin]) else None
        on_edge = not variables.profile and region.on_edge(point, len(variables.varied))
        # Among tasted products the league decides. And a whole profile is known to be liked, whatever a surface
        # through a few products says.
        if (twin or (variables.profile and found.gain(best).points < 0)) and region.allows(places[best]):
            twin, on_edge = best, on_edge and twin == best
        if twin:
            point, found = places[twin], Prediction.of_tasted(estimate, twin)
        tolerance = float(f"{NEARLY * estimate.spread:.1g}")
        return cls(
            predictor,
            bounds,
            point,
            found,
            origin,
            _nearly(variables, surface, point, scatter, tolerance),
            tolerance,
            on_edge,
            group,
            group is None or (isinstance(source, Fitted) and source.evidence.count > 1),
            study.roles,
        )

    @property
    def variables(self) -> Variables:
        return self.predictor.variables

    @property
    def surface(self) -> Surface:
        return self.predictor.surface

    @property
    def likings(self) -> pd.Series:
        """The tasted products' mean liking, as in the league."""
        return self.predictor.liking.means

    @property
    def ranked(self) -> bool:
        return self.predictor.liking.ranked

    @property
    def twin(self) -> str | None:
        """The tasted product that has this recipe, if one has."""
        return self.prediction.twin

    @property
    def traced(self) -> bool:
        """Whether liking clearly follows the variables. A profile can stand out without that."""
        return self.surface.odds >= (DESIGNED_ODDS if self.variables.by_design else MEASURED_ODDS)

    @property
    def flat(self) -> bool:
        """Whether no recipe stands out."""
        differ = self.variables.profile and self.surface.odds_of_differing >= MEASURED_ODDS
        return not (self.traced or differ)

    @cached_property
    def too_few(self) -> bool:
        """Whether a full quadratic would pass through every product, so that nothing could show it wrong."""
        points = self.surface.points
        return quadratic_rank(points[:, : len(self.variables.varied)]) >= len(points)

    @property
    def trusted(self) -> bool:
        return self.sound and self.traced and not self.too_few

    def over(self, product: str) -> Gain:
        """The gain over a tasted product. Unless the surface is `trusted`, its interval never rules out none."""
        gain = self.prediction.gain(product)
        return gain if self.trusted or self.twin else replace(gain, low=min(gain.low, 0.0))

    @cached_property
    def best(self) -> Gain:
        """The recipe's predicted gain over the league's leader."""
        return self.over(self.predictor.liking.leader)

    @cached_property
    def start(self) -> Gain:
        """The recipe's predicted gain over the product that changes are counted from."""
        return self.over(self.origin)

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
        """Whether the recipe should beat the league's leader: its interval lies above 0."""
        return self.best.low > 0

    @property
    def probability(self) -> float | None:
        """The probability that it beats the league's leader; None where the surface is not `trusted`."""
        return self.best.probability if self.trusted else None

    @property
    def cost(self) -> float | None:
        return float(self.values @ self.bounds.prices) if self.bounds.prices.any() else None

    @cached_property
    def moves(self) -> pd.Series:
        """The changes from the start to the recipe, as shares of the tasted ranges, the longest first."""
        tasted = self.variables.table[self.variables.varied]
        moves = (self.values - tasted.loc[self.origin]) / (tasted.max() - tasted.min())
        return moves.sort_values(key=lambda move: -move.abs().round(6), kind="stable")


def _audience(source: Study | Fitted, name: str | None) -> tuple[str | None, Mask | None]:
    """The group's own name, and who is in it."""
    if name is None or name.casefold() in ("market", WHOLE_MARKET.casefold()):
        return None, None
    if isinstance(source, Study):
        raise InputError(
            "A recipe for one group needs the analysis, which finds the groups. Analyse the study."
        )
    grouped = source.grouped
    short = {each.rsplit(" (", 1)[0].casefold(): each for each in grouped.names}  # less "(working group)"
    name = name if name in grouped.names else short.get(name.casefold(), name)
    [name] = spelled([name], grouped.names, "a group of this analysis")
    return name, (grouped.membership == name).to_numpy()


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
