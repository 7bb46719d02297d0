"""The sentences and verdicts of products against a benchmark."""

import numpy as np
import pandas as pd

from palate.insights.league.league_words import AVERAGE_SCALE
from palate.insights.phrasing import named
from palate.study.rating_scale import scale_changes
from palate.study.roles import OURS
from palate.study.study import Study

GAP, VERDICT, NO_WORSE = "Difference", "Verdict", "At least as good, within the margin"
BETTER, EQUAL, WORSE, UNSURE = "Better", "Equal within the margin", "Worse", "Cannot tell"
IN_BRIEF = {BETTER: "better", EQUAL: "equal", WORSE: "worse", UNSURE: "cannot tell"}
NOTE = (
    "Differences are those of the league table. Better and worse allow for the number of products. Equal "
    "means that a gap of "
    "{margin:g} points is ruled out both ways, by two one-sided tests at 5% for each product."
)


def finding(table: pd.DataFrame, benchmark: str, role: str, leads: bool, margin: float) -> str:
    title = f"the {role} " if role != OURS else "the leader " if leads else ""
    benchmark = title + named(benchmark)
    phrases = {BETTER: "better", EQUAL: f"equal within {margin:g} points", WORSE: "worse"}
    clauses = [
        f"{named(names) if len(names) < 3 else f'{len(names):,} products'} "
        f"{'is' if len(names) == 1 else 'are'} {phrase}"
        for verdict, phrase in phrases.items()
        if len(names := table.index[table[VERDICT] == verdict])
    ]
    if not clauses:
        return f"Against {benchmark}, no product is shown to be better, worse, or equal within {margin:g} points."
    unsure = table.index[table[VERDICT] == UNSURE]
    rest = f"{len(unsure):,} others" if len(unsure) > 2 else named(unsure)
    return f"Against {benchmark}: {', '.join(clauses)}{f'; not settled for {rest}' if rest else ''}."


def points(
    table: pd.DataFrame, ahead: list[str], behind: list[str], growth: float, people: int
) -> tuple[str, ...]:
    """`growth` is how many times larger the panel must be to show that like products are equal."""
    unsure, points = table[table[VERDICT] == UNSURE], []
    for way, products in (("ahead", ahead), ("behind", behind)):
        if products:
            points.append(f"Probably {way}, though that is not settled: {named(products)}.")
    if unsure[NO_WORSE].any():
        points.append(f"At least as good, within the margin: {named(unsure.index[unsure[NO_WORSE]])}.")
    if len(unsure) and growth > 1:
        points.append(
            f"To show that two like products are equal within this margin, four times in five, would take "
            f"about {10 * np.ceil(growth * people / 10):,.0f} consumers; this panel had {people:,}."
        )
    return tuple(points)


def cautions(study: Study, aspect: str, unmet: pd.Index) -> tuple[str, ...]:
    cautions = {
        f"The benchmark never shared a sitting with {named(unmet, 3)}, so those differences may reflect "
        "the day or the people.": len(unmet),
        AVERAGE_SCALE: scale_changes(study.rated(aspect), aspect),
    }
    return tuple(caution for caution, applies in cautions.items() if applies)
