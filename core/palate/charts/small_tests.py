"""The picture of a small test: the shares who prefer each product, the ratings given, or the products' means."""

import pandas as pd
import plotly.graph_objects as go

from palate.charts.dots import dots, named_rows, whiskers
from palate.charts.league import people_note, product_labels
from palate.charts.style import ACCENT, GREY, faded, plain, styled
from palate.insights.league.small_tests import SHARE, Outcome, SmallTest
from palate.insights.league.standings import LETTERS
from palate.stats.significance import HIGH, LOW

MOST_ROWS = 30


def lettered(table: pd.DataFrame) -> list[str]:
    """The products' labels, each with its letters where there are any."""
    labels = pd.Series(product_labels(table), table.index)
    return list(labels + " (" + table[LETTERS] + ")" if LETTERS in table else labels)


def outcome_chart(found: Outcome, aspect: str) -> go.Figure:
    if found.spread is not None:
        return _spread_chart(found.spread, aspect)
    if found.kind is SmallTest.PAIRED:
        return _shares_chart(found)
    table = found.table.head(MOST_ROWS)
    return styled(
        go.Figure(dots(table, found.measure, range(len(table)), table.index, ACCENT)),
        130 + 30 * max(len(table), 4),
        xaxis={"title": f"{found.measure} {plain(aspect)}, with 95% interval{people_note(table)}"},
        yaxis=named_rows(lettered(table)),
    )


def _shares_chart(found: Outcome) -> go.Figure:
    table = found.table
    bars = go.Bar(
        x=table[SHARE],
        y=list(range(len(table))),
        orientation="h",
        marker_color=[ACCENT if ahead else faded(GREY, 0.55) for ahead in found.leading],
        error_x=whiskers(table[SHARE], table[LOW], table[HIGH]),
        hoverinfo="skip",
    )
    figure = go.Figure(bars)
    for row, (share, high) in enumerate(table[[SHARE, HIGH]].to_numpy()):
        figure.add_annotation(x=high, y=row, text=f" <b>{share:.0f}%</b>", xanchor="left", showarrow=False)
    return styled(
        figure,
        130 + 60 * len(table),
        bargap=0.4,
        xaxis={"title": "People who prefer it (%), with 95% interval", "range": [0, 108], "dtick": 25},
        yaxis=named_rows(list(table.index)),
    )


def _spread_chart(spread: pd.DataFrame, aspect: str) -> go.Figure:
    bars = go.Bar(
        x=list(spread.index),
        y=spread[SHARE],
        marker_color=ACCENT,
        text=[f"{share:.0f}%" for share in spread[SHARE]],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    axis = {"title": f"Rating given for {plain(aspect)}", "type": "category"}
    return styled(go.Figure(bars), 320, xaxis=axis, yaxis={"title": "Share of ratings (%)"})
