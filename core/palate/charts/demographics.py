"""Each segment's demographics against the whole panel's."""

import math

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from palate.charts.dots import dots, keys, named_rows, nothing_to_draw, offset, short
from palate.charts.style import GREY, colour, styled
from palate.insights.tastes.demographics import Who
from palate.insights.tastes.group_words import SHARE
from palate.stats.significance import CORRECTED

MOST_PANELS = 6
MOST_LEVELS = 6
ACROSS = 3


def demographics_chart(who: Who) -> go.Figure:
    """A panel for each of the demographics that differ most surely. Solid dots are beyond chance."""
    if who.table.empty:
        return nothing_to_draw(who.finding)
    names = _surest(who.table, "Demographic", MOST_PANELS)
    across = min(len(names), ACROSS)
    down = math.ceil(len(names) / across)
    figure = make_subplots(down, across, horizontal_spacing=0.13, vertical_spacing=0.2)
    for place, name in enumerate(names):
        cell = {"row": place // across + 1, "col": place % across + 1}
        table = who.table[who.table["Demographic"] == name]
        levels = pd.Index(_surest(table, "Level", MOST_LEVELS))
        table = table[table["Level"].isin(levels)]
        for index, segment in enumerate(who.segments):
            own = table[table["Segment"] == segment]
            rows = levels.get_indexer(pd.Index(own["Level"])) + offset(index, len(who.segments))
            labels = segment + ", " + own["Level"]
            trace = dots(own, "In segment", rows, labels, colour(index), own["Stands out"] != "No")
            figure.add_trace(trace.update(legendgroup=str(index), showlegend=False), **cell)
        figure.add_scatter(
            x=table.groupby("Level")["Whole panel"].first()[levels],
            y=list(range(len(levels))),
            mode="markers",
            marker={"symbol": "line-ns-open", "size": 22, "color": GREY, "line": {"width": 2}},
            name="Whole panel",
            legendgroup="panel",
            showlegend=place == 0,
            hovertemplate="Whole panel: %{x:,.2f}<extra></extra>",
            **cell,
        )
        unit = "% of people" if table["Measure"].iloc[0] == SHARE else "average"
        figure.update_xaxes(
            title=f"{short(name)} ({unit})", rangemode="normal" if unit == "average" else "tozero", **cell
        )
        figure.update_yaxes(named_rows(list(levels)), showticklabels=unit != "average", **cell)
    figure.add_traces(keys(who.segments, [colour(index) for index in range(len(who.segments))]))
    return styled(figure, 70 + down * (200 + 25 * len(who.segments)))


def _surest(table: pd.DataFrame, column: str, most: int) -> list[str]:
    """The values of a column with the smallest p-values, in the table's order."""
    p_values = table.groupby(column, sort=False)[CORRECTED].min().fillna(1)
    return list(p_values.index[p_values.rank(method="first") <= most])
