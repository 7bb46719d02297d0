"""The sentences on JAR penalties and CATA lifts, and the columns that they are read from."""

import pandas as pd

from palate.insights.phrasing import fault, named
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import CORRECTED, HIGH, LOW

DROP, LIFT, COST = "Drop in liking", "Lift in liking", "Cost to the mean"
SHARE = "Share of answers (%)"
CLEAR = "Beyond chance"
TOO_FEW = "Too few people gave differing answers to link them to liking."
CORRECTION = "The p-values are corrected for the number of rows."
NO_JAR = "The study has no just-about-right questions."
NO_CATA = "The study has no check-all-that-apply terms."
DROP_NOTE = (
    "The drop compares ratings that came with this answer and with just right, {}. The cost to the mean is the drop "
    f"times the share. A drop does not prove a cause. {CORRECTION}"
)
LIFT_NOTE = (
    f"The lift compares ratings with and without the tick, {{}}. A lift does not prove a cause. {CORRECTION}"
)
WEIGHT, BORROWED = "Effect on the mean", "From all products"
BY_PRODUCT_NOTE = (
    "Each figure compares the people who gave this answer for a product with those who {others}. They are different "
    "people, so generous raters can swell it, and it does not prove a cause. Where fewer than {few} are left to "
    "compare with, the figure is that of all products together. The effect on the mean is the difference in liking "
    "times the share. A product's p-values are corrected for its number of answers, unless an answer is already "
    "clear over all products."
)


def _none_clear(table: pd.DataFrame, effect: str, opening: str) -> str:
    """Ends a sentence that nothing was found with the largest effect on the mean that the intervals allow."""
    largest = table[HIGH] if effect == DROP else table[[LOW, HIGH]].abs().max(axis=1)
    bound = (largest * table[SHARE] / 100).max()
    missed = f", but an effect of up to {bound:.2f} points on the mean could have been missed"
    return f"{opening}{missed if bound > 0 else ''}."


def _market_first(clear: pd.DataFrame) -> pd.DataFrame:
    market = clear[clear["Group"] == WHOLE_MARKET]
    return market if len(market) else clear


def _effect(row: pd.Series, effect: str, direction: str) -> str:
    low, high = sorted([abs(row[LOW]), abs(row[HIGH])])
    decimals = 1 if low >= 0.1 else 2
    size, start, end = (f"{figure:.{decimals}f}" for figure in (abs(row[effect]), low, high))
    return f"{size} point{'s' * (size != '1.0')} {direction} (95% interval {start} to {end})"


def penalties(table: pd.DataFrame) -> str:
    if table[CORRECTED].isna().all():
        return TOO_FEW
    if (clear := _market_first(table[table[CLEAR] & (table[DROP] > 0)])).empty:
        return _none_clear(table, DROP, "No answer of too little or too much clearly lowers liking")
    worst = clear.iloc[clear[COST].argmax()]
    opening = "The" if worst["Group"] == WHOLE_MARKET else f"In the group {worst['Group']}, the"
    return (
        f"{opening} largest penalty is for {fault(str(worst['Answer']), str(worst['Attribute']))}: "
        f"{worst[SHARE]:.0f}% of answers say so, and liking is then {_effect(worst, DROP, 'lower')}."
    )


def lifts(table: pd.DataFrame) -> str:
    if table[CORRECTED].isna().all():
        return TOO_FEW
    if (clear := _market_first(table[table[CLEAR]])).empty:
        return _none_clear(table, LIFT, "No CATA term is clearly linked to liking")
    best, worst = clear.iloc[clear[LIFT].argmax()], clear.iloc[clear[LIFT].argmin()]
    ends = [
        (row, word) for row, word, sign in ((best, "higher", 1), (worst, "lower", -1)) if sign * row[LIFT] > 0
    ]
    clauses = [
        f"{_effect(row, LIFT, word)} when {row['Term']} is ticked"
        + ("" if row["Group"] == WHOLE_MARKET else f" in the group {row['Group']}")
        for row, word in ends
    ]
    return f"Liking is {', and '.join(clauses)}."


def by_product(table: pd.DataFrame, leading: pd.DataFrame, measure: str, which: str) -> str:
    """Name the first of the `leading` rows, or say that `which` product has none."""
    if table[CORRECTED].isna().all():
        return TOO_FEW
    if leading.empty:
        return _none_clear(table, measure, f"No answer is clearly linked to the liking of {which}")
    row = leading.iloc[0]
    whose = "over all products liking is then" if row[BORROWED] else "their liking is"
    if measure == DROP:
        opening = "has most to gain" if table["Product"].nunique() > 1 else "has a fault to mend"
        return (
            f"{named(row['Product'], opening=True)} {opening}: {row[SHARE]:.0f}% say "
            f"{fault(str(row['Answer']), str(row['Attribute']))}, "
            f"and {whose} {_effect(row, DROP, 'lower')}."
        )
    heaviest = abs(row[WEIGHT]) >= table[WEIGHT][table["Product"] == row["Product"]].abs().max()
    standing = "weighs most" if heaviest else "is clearly linked to liking"
    return (
        f"For {named(row['Product'])}, {row['Term']} {standing}: {row[SHARE]:.0f}% tick it, "
        f"and {whose} {_effect(row, LIFT, 'higher' if row[LIFT] > 0 else 'lower')}."
    )
