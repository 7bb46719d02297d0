"""What a panel of each size could show, and how evenly a serving plan falls."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.dots import named_rows, short, whiskers
from palate.charts.style import ACCENT, GREY, colour, faded, styled
from palate.insights.next_panel.next_panel_words import ENOUGH, PEOPLE, PROBABILITY, PRODUCTS
from palate.insights.next_panel.power import Power
from palate.planning.panel_size import PanelSize
from palate.stats.significance import HIGH, LOW

MOST_ROWS = 30
PERCENT = {"range": [0, 104], "tickvals": [0, 20, 40, 60, 80, 100]}
TARGET = {"line_dash": "dot", "line_color": GREY, "line_width": 1}


def power_chart(size: PanelSize) -> go.Figure:
    needed = size.consumers
    people = np.unique(np.linspace(2, max(2.5 * needed, 20), 120).astype(int))
    hover = "%{x:,} people: %{y:.0f}%<extra></extra>"
    figure = go.Figure(
        go.Scatter(x=people, y=100 * size.probability(people), mode="lines", hovertemplate=hover)
    )
    figure.add_scatter(
        x=[needed],
        y=[100 * size.probability(needed)],
        mode="markers+text",
        marker={"color": ACCENT, "size": 12},
        text=f"<b>{needed:,} people</b>",
        textposition="bottom right",
        hovertemplate=hover,
    )
    figure.add_hline(100 * size.power, **TARGET)
    up = PERCENT | {"title": "Chance of showing it (%)"}
    return styled(figure, 380, showlegend=False, xaxis={"title": "People", "rangemode": "tozero"}, yaxis=up)


def settling_chart(power: Power) -> go.Figure:
    """A line for each number of products, set a little apart so that their whiskers show."""
    figure, table = go.Figure(), power.table
    for index, (products, rows) in enumerate(table.groupby(PRODUCTS)):
        figure.add_scatter(
            x=rows[PEOPLE] + index * 0.008 * table[PEOPLE].max(),
            y=rows[PROBABILITY],
            mode="lines+markers",
            name=f"{products} products",
            line_color=colour(index),
            error_y=whiskers(
                rows[PROBABILITY], rows[LOW], rows[HIGH], color=faded(colour(index), 0.5), width=0
            ),
            hovertemplate="%{y:.0f}%",
        )
    figure.add_hline(ENOUGH, **TARGET)
    across = {"title": "People", "tickvals": table[PEOPLE].unique()}
    return styled(
        figure, 380, showlegend=True, xaxis=across, yaxis=PERCENT | {"title": f"Chance to {power.aim} (%)"}
    )


def tally_chart(tally: pd.DataFrame, across: str) -> go.Figure:
    """Counts by product. An even plan is one shade."""
    shown = tally.iloc[:MOST_ROWS, :MOST_ROWS]
    cells = go.Heatmap(
        z=shown.to_numpy(float),
        zmin=0,
        colorscale=[[0, "#F1F6FA"], [1, "#8CC0E0"]],
        showscale=False,
        text=shown.map(lambda count: "" if np.isnan(count) else f"{count:.0f}").to_numpy(),
        texttemplate="%{text}",
        textfont={"color": "#1B2B38", "size": 12 if len(shown) <= MOST_ROWS / 2 else 9},
        hoverinfo="skip",
        xgap=2,
        ygap=2,
    )
    part = f", for the first {len(shown)} of {len(tally)} products" if len(shown) < len(tally) else ""
    columns = {"tickvals": list(range(shown.shape[1])), "ticktext": list(map(short, shown.columns))}
    lines = {"showgrid": False, "zeroline": False}
    return styled(
        go.Figure(cells),
        min(620, 110 + 28 * len(shown)),
        xaxis=columns | lines | {"title": across + part},
        yaxis=named_rows(list(shown.index)) | lines,
        margin_t=10,
    )
