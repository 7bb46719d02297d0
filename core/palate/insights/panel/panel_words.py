"""The sentences on whether a panel can be trusted, and the columns that they are read from."""

import pandas as pd

from palate.errors import counted
from palate.insights.panel.traits import SEPARATES
from palate.insights.phrasing import in_words
from palate.stats.significance import CORRECTED, HIGH, LEVEL, LOW

AGREEMENT, FLAGGED = "Agreement", "Out of line"
DISCRIMINATION, REPEAT_ERROR = "p-value of telling products apart", "Repeat error"
RELATIVE_ERROR = "Repeat error (panel = 1)"
LEVEL_USED, RANGE_USED = "Level (points above the panel)", "Range used (panel = 1)"
WEAK_AGREEMENT = 0.5
CONCERN, SPREAD, CONSISTENCY = "Concern", "Spread", "Consistency"
EFFECT = "Against the other positions"
NO_ORDER = "The serving order is not in the data, so its effect cannot be checked."
ORDER_TOO_THIN = "Too few people tasted several products in a session to check the serving order."
ORDER_FIXED = (
    "The serving order varied too little to tell its effect from the products' own, so any such effect is part of "
    "their scores."
)
FLAT, CONTRADICTS, FINE = "Rates everything alike", "Contradicts own repeats", "No concern"


def experts_finding(traits: pd.DataFrame, experts: pd.DataFrame, flagged: tuple[str, ...]) -> str:
    if traits["F of products"].isna().all():
        return (
            "The experts cannot be checked: that takes two who scored the same products, and not all alike."
        )
    clear = int(traits[SEPARATES].sum())
    if not clear:
        return "The experts do not separate the products on any attribute by more than chance would."
    opening = f"The experts separate the products on {clear:,} of {counted(len(traits), 'attribute')}"
    if not flagged:
        few = experts[LOW].count() < 3
        return f"{opening}, " + (
            "but are too few to single one out." if few else "and none is clearly out of line."
        )
    who = f"expert {flagged[0]} agrees" if len(flagged) == 1 else f"experts {in_words(flagged)} agree"
    return f"{opening}, but {who} with the rest far less than is usual in this panel."


def feedback(experts: pd.DataFrame, traits: pd.DataFrame, details: pd.DataFrame, expert: str) -> list[str]:
    """What to tell one assessor: agreement, discrimination, repeatability, use of the scale, and what to practise."""
    own = experts.T[expert]
    clear = details.xs(expert).loc[traits.index[traits[SEPARATES]]]
    level, lines = own[LEVEL_USED], []
    if pd.notna(own[AGREEMENT]):
        typical = experts[AGREEMENT].median()
        lines.append(
            f"Agreement with the panel: {own[AGREEMENT]:.2f}, where 1 is perfect and {typical:.2f} is typical here."
        )
    if DISCRIMINATION in clear and pd.notna(own[RELATIVE_ERROR]):
        told = int((clear[DISCRIMINATION] < LEVEL).sum())
        lines.append(
            f"You tell the products apart on {told} of the {counted(len(clear), 'attribute')} on which the panel does."
        )
        lines.append(f"Your repeats lie {own[RELATIVE_ERROR]:.1f} times as far apart as the panel's.")
    if pd.notna(own[RANGE_USED]):
        way = "above" if level >= 0 else "below"
        lines.append(
            f"You score {abs(level):.1f} points {way} the panel, and use {own[RANGE_USED]:.1f} times its range."
        )
    if len(weak := clear[AGREEMENT][clear[AGREEMENT] < WEAK_AGREEMENT].sort_values().index):
        lines.append(f"Worth practising: {in_words(weak, 4)}.")
    return lines


def raters_finding(table: pd.DataFrame, flat: int, contradictory: int) -> str:
    if table["Ratings"].max() < 3:
        return "Nobody gave three ratings, so the consumers cannot be checked."
    first, second = (f"{count:,}" if count else "none" for count in (flat, contradictory))
    opening = f"Of {counted(len(table), 'consumer')}, {first} rated everything alike"
    if CONSISTENCY not in table:
        return f"{opening}; there are too few repeated tastings to check their consistency."
    return f"{opening}, and {second} clearly contradicted their own repeats."


def sensory_map_finding(across: pd.Series, shown: float) -> str:
    right, left = across.idxmax(), across.idxmin()
    direction = f"from {left} to {right}" if across.min() < -0.5 else f"from less to more {right}"
    return f"The products run mainly {direction}; the PCA shows {shown:.0f}% of their differences."


def order_finding(table: pd.DataFrame) -> str:
    if table[CORRECTED].min() >= LEVEL:
        return "No effect of the serving order on the ratings shows beyond chance."
    surest = table.iloc[table[CORRECTED].round(12).argmin()]
    low, high = sorted(surest[[LOW, HIGH]].abs())
    size = f"{abs(surest[EFFECT]):.2f} points {'higher' if surest[EFFECT] > 0 else 'lower'}"
    interval = f"(95% interval {low:.2f} to {high:.2f})"
    if surest.name == "trend":
        return f"Each later serving is rated {size} than the one before, on average {interval}."
    place = "first" if surest.name == "1" else f"in position {surest.name}"
    return f"A product served {place} is rated {size} than in the other positions {interval}."


def concerns(
    flagged: int, blind: bool, flat: int, contradictory: int, raters: int, order_matters: bool
) -> list[str]:
    """`flagged` counts experts; `flat` and `contradictory` count `raters`. A `blind` panel separates no products."""
    found = {
        f"{counted(flagged, 'expert')} {'is' if flagged == 1 else 'are'} out of line": flagged,
        "the experts do not clearly separate the products": blind,
        f"{flat:,} of {counted(raters, 'consumer')} rated everything alike": flat,
        f"{counted(contradictory, 'consumer')} contradicted their own repeats": contradictory,
        "the serving order moves the ratings": order_matters,
    }
    return [concern for concern, present in found.items() if present]


def overall(concerns: list[str], checked: list[str]) -> str:
    if concerns:
        return f"Worth a look: {in_words(concerns, most=None)}."
    if checked:
        return f"The checks find no fault with {in_words(checked, last='or')}."
    return (
        "This panel cannot be checked: that takes three ratings on a scale from a consumer, or three experts."
    )
