"""The checks of experts and consumers as pictures."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.dots import dots, named_rows, nothing_to_draw, short
from palate.charts.style import ACCENT, COLOURS, GREY, faded, plain, styled
from palate.insights.panel.experts import ExpertCheck
from palate.insights.panel.panel_words import (
    AGREEMENT,
    CONCERN,
    CONTRADICTS,
    DISCRIMINATION,
    EFFECT,
    FINE,
    FLAGGED,
    FLAT,
    RELATIVE_ERROR,
    SPREAD,
)
from palate.insights.panel.raters import RaterCheck
from palate.insights.panel.serving_order import ServingOrder
from palate.insights.panel.traits import RELIABILITY, SEPARATES
from palate.stats.significance import CORRECTED, LEVEL

MOST_ROWS = 40
GOOD, POOR = COLOURS[0], COLOURS[5]
SHADES: dict[str, tuple[str, list[float], list[str]]] = {
    AGREEMENT: ("Agreement", [-1, 0, 1], ["Opposite", "Zero", "Perfect"]),
    DISCRIMINATION: ("Tells apart", [0, 1.3, 2.6], ["p = 1", "p = 0.05", "p < 0.003"]),
    RELATIVE_ERROR: ("Repeat error", [-2, 0, 2], ["Four times", "As the panel", "A quarter"]),
}
"""For each measure of `expert_grid`: its title, and its poor, middle and good shades, with their words."""


def agreement_chart(check: ExpertCheck) -> go.Figure:
    """Each expert's agreement with the others, the lowest first."""
    kinds = {"Out of line": (True, POOR), "In line": (False, GOOD)}
    return _ranking(check.experts, AGREEMENT, FLAGGED, kinds, "Agreement with the other experts")


def traits_chart(check: ExpertCheck) -> go.Figure:
    """How reliably each trait separates the products, the clearest first."""
    kinds = {"Separates the products": (True, GOOD), "Could be chance": (False, GREY)}
    return _ranking(check.traits, RELIABILITY, SEPARATES, kinds, "Reliability of the product means")


def _ranking(
    table: pd.DataFrame, column: str, mark: str, kinds: dict[str, tuple[bool, str]], title: str
) -> go.Figure:
    table = table.dropna(subset=column)
    if table.empty:
        return nothing_to_draw("There are too few scores to draw this.")
    part = f" (the first {MOST_ROWS} of {len(table):,})" if len(table) > MOST_ROWS else ""
    table = table.head(MOST_ROWS)
    figure = go.Figure()
    for name, (state, colour) in kinds.items():
        if len(rows := np.flatnonzero(table[mark] == state)):
            figure.add_trace(dots(table.iloc[rows], column, rows, table.index[rows], colour, name=name))
    return styled(
        figure,
        120 + 19 * max(len(table), 6),
        showlegend=True,
        xaxis={"title": f"{title}, with 95% interval{part}", "rangemode": "tozero"},
        yaxis=named_rows(list(table.index)) | {"title": table.index.name},
    )


def expert_grid(check: ExpertCheck, measure: str = AGREEMENT) -> go.Figure:
    """Experts by traits on one of the measures in `SHADES`. Blue is good and orange poor."""
    experts, traits = check.experts.index[:MOST_ROWS], check.traits.index[:MOST_ROWS]
    values = check.details[measure].unstack().loc[experts, traits].to_numpy(float)
    title, ends, words = SHADES[measure]
    logs = -np.log2(np.maximum(values, 1e-9))
    shade = {AGREEMENT: values, DISCRIMINATION: logs * np.log10(2), RELATIVE_ERROR: logs}[measure]
    hovers = [
        [
            f"{plain(expert)}, {plain(trait)}: {value:.2g}" if np.isfinite(value) else ""
            for trait, value in zip(traits, row, strict=True)
        ]
        for expert, row in zip(experts, values, strict=True)
    ]
    grid = go.Heatmap(
        z=shade,
        zmin=ends[0],
        zmax=ends[-1],
        colorscale=[[0, POOR], [0.5, "#EEEAE6"], [1, GOOD]],
        colorbar={
            "title": {"text": title, "side": "right"},
            "tickvals": ends,
            "ticktext": words,
            "thickness": 12,
        },
        text=hovers,
        hoverinfo="text",
        hoverongaps=False,
        xgap=2,
        ygap=2,
    )
    return styled(
        go.Figure(grid),
        170 + 19 * max(len(experts), 6),
        xaxis={
            "tickvals": list(range(len(traits))),
            "ticktext": list(map(short, traits)),
            "side": "top",
            "showgrid": False,
            "zeroline": False,
        },
        yaxis=named_rows(list(experts)) | {"title": "Expert", "showgrid": False},
    )


def raters_chart(check: RaterCheck) -> go.Figure:
    """How much each person's ratings vary, counted here so that no row per person goes to the browser."""
    table = check.table.dropna(subset=SPREAD)
    if table.empty:
        return nothing_to_draw("Nobody gave two ratings.")
    edges = np.linspace(0, table[SPREAD].max() or 1, 25)
    figure = go.Figure()
    colours = {FINE: faded(GREY, 0.6), FLAT: POOR, CONTRADICTS: ACCENT}
    for concern, own in table.groupby(CONCERN):
        figure.add_bar(
            x=(edges[1:] + edges[:-1]) / 2,
            y=np.histogram(own[SPREAD], edges)[0],
            name=concern,
            marker_color=colours[str(concern)],
            hovertemplate="%{y:,} near %{x:.2f}",
        )
    axes = {"xaxis": {"title": "Spread of a person's ratings, in points"}, "yaxis": {"title": "Consumers"}}
    return styled(figure, 300, barmode="stack", bargap=0.05, showlegend=True, **axes)


def order_chart(order: ServingOrder) -> go.Figure:
    """The effect of each serving position."""
    table = order.table
    if table.empty:
        return nothing_to_draw(order.finding)
    labels = "Position " + table.index
    figure = go.Figure(dots(table, EFFECT, range(len(table)), labels, GOOD, table[CORRECTED] < LEVEL))
    figure.add_vline(0, line={"color": GREY, "width": 1})
    title = "Points against the other positions, with 95% interval. Hollow: could be chance"
    return styled(figure, 300, xaxis={"title": title}, yaxis=named_rows(list(labels)))
