"""The few products to taste next: the best recipe, and those that would part drivers which now go together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.findings.grades import UNCLEAR
from palate.findings.phrasing import in_words
from palate.insights.drivers.graded import MARKET, Graded
from palate.insights.launch.recipe.report import Recipe

MOST_PARTED = 2
"""Families. Each takes two prototypes."""
LOW_END, HIGH_END = 0.1, 0.9
"""A prototype's low and high levels, as quantiles of the tasted products."""
WORTH_PARTING = 0.1
"""Where no driver is graded, the best lead is parted if its p-value by itself is below this."""
PROMISED = "It should beat every tasted product."
AT_THE_PEAK = "It lies at the surface's peak, but its gain is not certain."
BASE = "The product of ours that the prototypes start from, and the link to this panel."
CONTROL = "The control: the one to beat, and the link to this panel."
SEPARATES = "It separates {} from {}, which are now correlated."


@dataclass(frozen=True, eq=False)
class Prototypes:
    """What to make, and why.

    Attributes:
        reasons: by name, why each is worth a place. After the `new` ones come the `base` and the `control`.
        levels: descriptors by those names.
        base: the product of ours whose levels a prototype has, where it does not change them.
        control: the study's, or else the base.
        points: how far each pair of prototypes would part its family.
    """

    reasons: pd.Series
    levels: pd.DataFrame
    new: list[str]
    base: str
    control: str
    points: list[str]


def next_prototypes(recipe: Recipe, graded: Graded, described: pd.DataFrame) -> Prototypes:
    """`described` has the tasted products' numeric descriptors."""
    base, reasons, points = recipe.origin, {}, []
    control = recipe.roles.control if recipe.roles.control in described.index else None
    made = recipe.variables.varied if recipe.variables.by_design else []
    changes: dict[str, pd.Series] = {}
    if not (recipe.flat or recipe.twin):
        name = "Ideal profile" if recipe.variables.profile else "Best recipe"
        changes[name] = recipe.values
        reasons[name] = PROMISED if recipe.promised else AT_THE_PEAK
    for members in _entangled(graded, described, [*graded.designed, *made]):
        values = described[list(members)].fillna(described.mean())
        signs, (one, other) = pd.Series(members), _halves(values * pd.Series(members))
        high, low = ((values * signs).quantile(end) * signs for end in (HIGH_END, LOW_END))
        pair = [pd.concat([high[one], low[other]]), pd.concat([low[one], high[other]])]
        pair = [
            each.clip(recipe.bounds.low.reindex(each.index), recipe.bounds.high.reindex(each.index))
            for each in pair
        ]
        for levels in pair:
            way = (levels > values.mean()[levels.index]).map({True: "high", False: "low"})
            name = f"{way[one[0]].capitalize()} {one[0]}, {way[other[0]]} {other[0]}"
            changes[name] = levels
            reasons[name] = SEPARATES.format(in_words(one), in_words(other))
        before, after = (
            abs(table[one[0]].corr(table[other[0]]))
            for table in (values, pd.concat([values, pd.DataFrame(pair)]))
        )
        points.append(_parting(one[0], other[0], before, after))
    moved = list(dict.fromkeys(name for levels in changes.values() for name in levels.index))
    tasted = {name: described.T[name][moved] for name in dict.fromkeys([base, control or base])}
    levels = pd.DataFrame({name: own.combine_first(tasted[base]) for name, own in changes.items()} | tasted)
    reasons |= {base: BASE} | ({control: CONTROL} if control else {})
    return Prototypes(
        pd.Series(reasons, name="Why").rename_axis("Product"),
        levels.loc[moved].rename_axis("Descriptor"),
        list(changes),
        base,
        control or base,
        points,
    )


def _entangled(graded: Graded, described: pd.DataFrame, made: list[str]) -> list[dict[str, int]]:
    """The families that seem to drive liking, surest first, lead first. What a design set needs no parting."""
    settled = [lead for lead, others in graded.families.items() if {lead, *others} & set(made)]
    rows = graded.links[~graded.links["family"].isin(settled)].sort_values("p")
    found = rows[rows["grade"] != UNCLEAR]
    if found.empty:
        found = rows[(rows["group"] == MARKET) & (rows["p"] < WORTH_PARTING)].head(1)
    families = ({lead: 1} | graded.families[lead] for lead in found["family"].unique())
    numeric = ({name: sign for name, sign in each.items() if name in described} for each in families)
    return [members for members in numeric if len(members) > 1][:MOST_PARTED]


def _halves(values: pd.DataFrame) -> tuple[list[str], list[str]]:
    """Cut along the second principal axis: members that already differ a little are the easiest to part."""
    axis = np.linalg.eigh(values.corr())[1][:, -2]
    lower = np.argsort(np.argsort(axis)) < len(axis) / 2
    return list(values.columns[lower == lower[0]]), list(values.columns[lower != lower[0]])


def _parting(one: str, other: str, before: float, after: float) -> str:
    return (
        f"Two of them would cut the correlation of {one} and {other} from {before:.2f} to {after:.2f}, "
        "beside the tasted products."
    )
