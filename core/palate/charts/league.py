"""The league table as a picture."""

import pandas as pd

from palate.charts.labels import clipped
from palate.charts.shapes import MOST_BARS, Bars, Series, figures, first_rows
from palate.charts.style import ACCENT
from palate.insights.league import small_tests
from palate.insights.league.parity import Parity
from palate.insights.league.parity_words import GAP, IN_BRIEF, UNSURE, VERDICT
from palate.insights.league.plain_means import PEOPLE
from palate.insights.league.small_tests import Outcome, SmallTest
from palate.insights.league.standings import LEADER, LETTERS, LEVEL_WITH, STANDING, League


def product_labels(table: pd.DataFrame) -> list[str]:
    """The products' names, with any role or block, and the people behind each where their numbers differ."""
    blocks = "Block" in table and table["Block"].duplicated().any()
    labels = []
    for product, row in table.iterrows():
        details = [
            row["Role"].lower() if row.get("Role", "Ours") != "Ours" else "",
            f"block {row['Block']}" if blocks else "",
            f"n = {row[PEOPLE]:,.0f}" if table[PEOPLE].nunique() > 1 else "",
        ]
        labels.append(" · ".join(filter(None, [clipped(str(product)), *details])))
    return labels


def people_note(table: pd.DataFrame) -> str:
    """` (n = 110)` for an axis title, where one number holds for every product."""
    return f" (n = {table[PEOPLE].iloc[0]:,})" if table[PEOPLE].nunique() == 1 else ""


def league_bars(league: League) -> Bars:
    table, part = first_rows(league.table, MOST_BARS if len(league.table) <= MOST_BARS else MOST_BARS // 2)
    level = table[STANDING].isin([LEADER, LEVEL_WITH]).tolist()
    return Bars(
        _with_means(table, league.measure),
        [Series(league.measure, ACCENT, figures(table, league.measure), level)],
        league.axis + people_note(table),
        f"{part}Bars start at the average product. Solid ones "
        f"{'share a letter with the leader, and so ' * (LETTERS in table)}"
        "are not significantly different from the best.",
        round(float(league.table[league.measure].mean()), 2),
    )


def parity_bars(parity: Parity) -> Bars:
    table, part = first_rows(parity.table)
    return Bars(
        [
            f"{label}: {IN_BRIEF[verdict]}"
            for label, verdict in zip(product_labels(table), table[VERDICT], strict=True)
        ],
        [Series(GAP, ACCENT, figures(table, GAP), (table[VERDICT] != UNSURE).tolist())],
        f"Difference from {parity.benchmark} (rating points)",
        f"{part}Pale bars are not shown to be better, worse, or equal within {parity.margin:g} points.",
        band=parity.margin,
    )


def outcome_bars(found: Outcome, aspect: str) -> Bars:
    if found.spread is not None:
        shares = figures(found.spread, small_tests.SHARE)
        series = [Series("Ratings", ACCENT, shares)]
        return Bars(list(found.spread.index), series, "Share of ratings (%)", "", upright=True, percents=True)
    table, part = first_rows(found.table)
    series = [Series(found.measure, ACCENT, figures(table, found.measure), found.leading[:MOST_BARS])]
    if found.kind is SmallTest.PAIRED:
        return Bars(
            list(table.index),
            series,
            "People who prefer it (%)",
            "",
            limits=(0, 100),
            upright=True,
            percents=True,
        )
    key = f"{part}Bars start at the average product."
    return Bars(
        _with_means(table, found.measure),
        series,
        f"{found.measure} {aspect}{people_note(table)}",
        key,
        round(float(found.table[found.measure].mean()), 2),
    )


def _with_means(table: pd.DataFrame, measure: str) -> list[str]:
    """The products' labels, each with its mean and any letters."""
    letters = table[LETTERS] if LETTERS in table else [""] * len(table)
    rows = zip(product_labels(table), table[measure], letters, strict=True)
    return [f"{label}: {mean:.2f} {own}".strip() for label, mean, own in rows]
