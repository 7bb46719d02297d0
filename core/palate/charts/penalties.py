"""Penalties of just-about-right answers, and lifts of ticked terms."""

import pandas as pd
import plotly.graph_objects as go

from palate.charts.dots import dots, keys, named_rows, nothing_to_draw, offset
from palate.charts.groups import group_colours
from palate.charts.style import GREY, styled
from palate.insights.drivers.penalties import CLEAR, COST, DROP, LIFT, SHARE, Effects
from palate.models.segmentation import WHOLE_MARKET

MOST_ROWS = 20
AXES = {DROP: "Drop in liking against just right", LIFT: "Change in liking when ticked"}


def _labelled(effects: Effects) -> pd.DataFrame:
    table = effects.table
    if effects.measure == LIFT:
        return table.assign(label=table["Term"]).dropna(subset=LIFT)
    labels = table["Attribute"].astype(str) + ": " + table["Answer"].astype(str).str.lower()
    return table.assign(label=labels).dropna(subset=DROP)


def leading_answers(effects: Effects) -> pd.DataFrame:
    """The whole market's rows, by label: the costliest penalties, or the largest lifts from best to worst."""
    table, by = _labelled(effects), COST if effects.measure == DROP else LIFT
    market = table[table["Group"] == WHOLE_MARKET].set_index("label")
    return market.loc[market[by].abs().nlargest(MOST_ROWS).index].sort_values(by, ascending=False)


def answers_chart(effects: Effects) -> go.Figure:
    """The change in liking that goes with each answer, by group."""
    table, shown = _labelled(effects), leading_answers(effects)
    if shown.empty:
        return nothing_to_draw(effects.finding)
    colours = group_colours(list(effects.groups[1:] or effects.groups))
    figure = go.Figure(keys(effects.groups, [colours[group] for group in effects.groups]))
    for index, group in enumerate(effects.groups):
        own = table[(table["Group"] == group) & table["label"].isin(shown.index)]
        rows = shown.index.get_indexer(pd.Index(own["label"])) + offset(index, len(effects.groups))
        texts = [
            f"{group}, {label} ({share:.0f}% of answers)"
            for label, share in zip(own["label"], own[SHARE], strict=True)
        ]
        trace = dots(own, effects.measure, rows, texts, colours[group], own[CLEAR])
        figure.add_trace(trace.update(legendgroup=str(index), showlegend=False))
    figure.add_vline(0, line={"color": GREY, "width": 1})
    axis = named_rows([f"{label} ({share:.0f}%)" for label, share in shown[SHARE].items()])
    return styled(
        figure,
        130 + max(len(shown), 4) * (14 + 7 * len(effects.groups)),
        xaxis={"title": f"{AXES[effects.measure]}, with 95% interval"},
        yaxis=axis | {"title": "Answer (share of all answers)"},
    )
