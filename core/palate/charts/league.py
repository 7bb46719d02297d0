"""The league table as a picture."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from palate.charts.dots import band, dots, named_rows, short
from palate.charts.style import ACCENT, GREY, colour, faded, plain, styled
from palate.insights.league.parity import BETTER, EQUAL, GAP, UNSURE, VERDICT, WORSE, Parity
from palate.insights.league.plain_means import PEOPLE
from palate.insights.league.standings import (
    BEHIND,
    LEADER,
    LETTERS,
    LEVEL_WITH,
    STANDING,
    THIN,
    UNKNOWN,
    League,
)
from palate.stats.significance import HIGH, LOW

MOST_NAMED = 30
TOP = 15
VERDICT_COLOURS = {BETTER: colour(2), EQUAL: colour(0), UNSURE: GREY, WORSE: colour(5)}
STANDINGS = {
    "Leader, or not significantly different": ([LEADER, LEVEL_WITH], ACCENT),
    "Significantly behind": ([BEHIND], GREY),
    "Cannot be compared": ([UNKNOWN, THIN], GREY),
}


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
        labels.append(" · ".join(filter(None, [str(product), *details])))
    return labels


def people_note(table: pd.DataFrame) -> str:
    """For an axis title, where one number holds for every product."""
    return f" (n = {table[PEOPLE].iloc[0]:,})" if table[PEOPLE].nunique() == 1 else ""


def league_chart(league: League) -> go.Figure:
    """Means with 95% intervals and letters. Of many products, the best are named beside a curve of all."""
    table, title = league.table, plain(league.axis)
    many = len(table) > MOST_NAMED
    named = table.head(TOP) if many else table
    labels = np.array(product_labels(named))
    figure = make_subplots(cols=2 if many else 1, horizontal_spacing=0.1)
    for name, (standings, shade) in STANDINGS.items():
        if len(rows := np.flatnonzero(named[STANDING].isin(standings))):
            solid = [UNKNOWN not in standings] * len(rows)
            figure.add_trace(
                dots(named.iloc[rows], league.measure, rows, labels[rows], shade, solid, name=name), 1, 1
            )
    if LETTERS in named and not many:
        for row, (end, letters) in enumerate(
            zip(named[HIGH].fillna(named[league.measure]), named[LETTERS], strict=True)
        ):
            figure.add_annotation(x=end, y=row, text=letters, xanchor="left", xshift=6, showarrow=False)
    figure.update_xaxes(title=f"{title}, with 95% interval{people_note(named)}", col=1)
    figure.update_yaxes(named_rows(list(labels)), col=1)
    if many:
        figure.add_traces(_curve(table, league.measure), 1, 2)
        figure.update_xaxes(title=f"All {len(table):,} products, by rank", col=2)
        figure.update_xaxes(title=f"Top {TOP}: {title.lower()}{people_note(named)}", col=1)
        figure.update_yaxes(title=title, col=2)
    return styled(figure, 130 + 22 * max(len(named), 6), showlegend=True)


def _curve(table: pd.DataFrame, measure: str) -> list[go.Scatter]:
    table = table[table[STANDING] != THIN]
    rank = table["Rank"].to_numpy()
    low, high = (table[end].fillna(table[measure]) for end in (LOW, HIGH))
    return [
        band(rank, low, high, faded(GREY, 0.3), name="95% interval"),
        go.Scatter(
            x=rank,
            y=table[measure],
            mode="lines",
            line={"color": ACCENT},
            text=[plain(name) for name in table.index],
            hovertemplate="%{x}. %{text}: %{y:.2f}<extra></extra>",
            showlegend=False,
        ),
    ]


def parity_chart(parity: Parity) -> go.Figure:
    """Each product's difference from the benchmark, over the band that counts as equal."""
    table, figure = parity.table.head(MOST_NAMED), go.Figure()
    for verdict, shade in VERDICT_COLOURS.items():
        if len(rows := np.flatnonzero(table[VERDICT] == verdict)):
            figure.add_trace(dots(table.iloc[rows], GAP, rows, table.index[rows], shade, name=verdict))
    figure.add_vrect(-parity.margin, parity.margin, fillcolor=faded(GREY, 0.15), line_width=0, layer="below")
    figure.add_vline(0, line={"color": GREY, "width": 1})
    title = f"Difference from {short(parity.benchmark)}, with 95% interval{people_note(table)}; the margin is shaded"
    return styled(
        figure,
        130 + 26 * max(len(table), 4),
        showlegend=True,
        xaxis={"title": title},
        yaxis=named_rows(product_labels(table)),
    )
