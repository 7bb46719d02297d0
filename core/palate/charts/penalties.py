"""Penalties of just-about-right answers, and lifts of ticked terms."""

import pandas as pd
import plotly.graph_objects as go

from palate.charts.dots import dots, keys, named_rows, nothing_to_draw, offset
from palate.charts.style import GREY, colour, styled
from palate.insights.penalties import CLEAR, COST, DROP, LIFT, MARKET, SHARE, Effects

MOST_ROWS = 20


def penalties_chart(penalties: Effects) -> go.Figure:
    """The drop in liking that goes with each answer, costliest first."""
    table = penalties.table
    labels = table["Attribute"].astype(str) + ": " + table["Answer"].astype(str).str.lower()
    return _chart(penalties, labels, DROP, COST, "Drop in liking against just right")


def lifts_chart(lifts: Effects) -> go.Figure:
    """The change in liking that goes with each ticked term, best first."""
    return _chart(lifts, lifts.table["Term"], LIFT, LIFT, "Change in liking when ticked")


def _chart(effects: Effects, labels: pd.Series, column: str, by: str, title: str) -> go.Figure:
    table = effects.table.assign(label=labels).dropna(subset=column)
    market = table[table["Group"] == MARKET].set_index("label")
    if market.empty:
        return nothing_to_draw(effects.finding)
    shown = market.loc[market[by].abs().nlargest(MOST_ROWS).index].sort_values(by, ascending=False)
    colours = [GREY, *map(colour, range(len(effects.groups) - 1))]
    figure = go.Figure(keys(effects.groups, colours))
    for index, group in enumerate(effects.groups):
        own = table[(table["Group"] == group) & table["label"].isin(shown.index)]
        rows = shown.index.get_indexer(pd.Index(own["label"])) + offset(index, len(effects.groups))
        texts = [
            f"{group}, {label} ({share:.0f}% of answers)"
            for label, share in zip(own["label"], own[SHARE], strict=True)
        ]
        trace = dots(own, column, rows, texts, colours[index], own[CLEAR])
        figure.add_trace(trace.update(legendgroup=str(index), showlegend=False))
    figure.add_vline(0, line={"color": GREY, "width": 1})
    axis = named_rows([f"{label} ({share:.0f}%)" for label, share in shown[SHARE].items()])
    return styled(
        figure,
        130 + max(len(shown), 4) * (14 + 7 * len(effects.groups)),
        xaxis={"title": f"{title}, with 95% interval"},
        yaxis=axis | {"title": "Answer (share of all answers)"},
    )
