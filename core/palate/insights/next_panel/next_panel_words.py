"""The sentences on what the next panel should taste, and what it could settle."""

import pandas as pd

from palate.errors import counted
from palate.insights.phrasing import named
from palate.stats.significance import HIGH

PEOPLE, PRODUCTS, PROBABILITY = "People", "Products", "Chance (%)"
ENOUGH = 80
AS_FOUND = "If the segments are as they seem"
WIDEST_AXIS = "If the main difference in taste is really two segments"
TWO_STRONG = "If there are two strong segments"
AS_IT_SEEMS = "If {} matters as much as it seems"
ONLY_A_LEAD = "As only the best of several leads, {} may well matter less than it seems, or not at all."
PROMISED = "It should beat every tasted product."
AT_THE_PEAK = "It lies at the surface's peak, but its gain is not certain."
BASE = "The product of ours that the prototypes start from, and the link to this panel."
CONTROL = "The control: the one to beat, and the link to this panel."
SEPARATES = "It separates {} from {}, which are now correlated."


def _about(percent: float) -> str:
    return (
        "over 90%" if percent > 92.5 else "under 10%" if percent < 7.5 else f"about {5 * round(percent / 5)}%"
    )


def _size(row: pd.Series) -> str:
    return f"{row[PEOPLE]:,.0f} people and {row[PRODUCTS]:.0f} products"


def power_finding(table: pd.DataFrame, premise: str, aim: str) -> str:
    now = table.iloc[0]
    opening = f"{premise}, {_size(now)} have a chance of {_about(now[PROBABILITY])} to {aim}"
    if now[PROBABILITY] >= ENOUGH:
        return f"{opening}. A larger panel is not needed for that."
    enough = table[table[PROBABILITY] >= ENOUGH]
    best = enough.iloc[0] if len(enough) else table.iloc[int(table[PROBABILITY].argmax())]
    if best[PROBABILITY] <= now[HIGH] and not len(enough):
        return f"{opening}. No panel up to {_size(table.iloc[-1])} would clearly do better."
    return f"{opening}. With {_size(best)} it is {'' if len(enough) else 'still only '}{_about(best[PROBABILITY])}."


def power_note(trials: int, tastings: int) -> str:
    return (
        f"Each point is {trials} simulated panels with this study's noise, judged as Palate judges a real "
        f"one. Each person tastes {tastings} products, and new products vary as the tasted ones do."
    )


def what_to_taste(new: list[str], base: str, control: str) -> str:
    if not new:
        return (
            f"This panel points to no new prototype. Keep {named(control)} as the control, and test products "
            "that differ more widely."
        )
    return (
        f"Taste {counted(len(new), 'prototype')} next, beside {f'{named(base)}, and ' * (base != control)}"
        f"{named(control)} as the control: {'; '.join(new)}."
    )


def parting(one: str, other: str, before: float, after: float) -> str:
    return (
        f"Two of them would cut the correlation of {one} and {other} from {before:.2f} to {after:.2f}, "
        "beside the tasted products."
    )
