"""Shapes as Plotly figures."""

from dataclasses import replace
from typing import Any

import numpy as np
import plotly.graph_objects as go

from palate.charts.dots import named_rows, short, whiskers
from palate.charts.labels import clipped
from palate.charts.shapes import Bars, Scatter
from palate.charts.style import GREY, faded, plain, styled

PALE, MAP_HEIGHT = 0.35, 560
THUMBNAIL_BARS, THUMBNAIL_HEIGHT, THUMBNAIL_NAME = 5, 135, 16


def drawn(shape: Bars | Scatter) -> go.Figure:
    return _bars(shape) if isinstance(shape, Bars) else _scatter(shape)


def thumbnail(bars: Bars) -> go.Figure:
    """The first few bars, small enough to stand beside a sentence."""
    first = slice(THUMBNAIL_BARS)
    series = [
        replace(each, figures=each.figures[first], solid=each.solid and each.solid[first])
        for each in bars.series
    ]
    names = [clipped(name, THUMBNAIL_NAME) for name in bars.categories[first]]
    figure = _bars(replace(bars, categories=names, series=series, upright=False, percents=bars.stacked))
    figure.update_traces(error_x_visible=False).update_xaxes(tickangle=0, nticks=4)
    margin = {"l": 0, "r": 4, "t": 0, "b": 0}
    figure.update_layout(height=THUMBNAIL_HEIGHT, margin=margin, showlegend=False, font_size=11)
    return figure.update_xaxes(title={"standoff": 8, "font_size": 11, "text": plain(bars.axis.split(",")[0])})


def _bars(bars: Bars) -> go.Figure:
    figure, rows = go.Figure(), list(range(len(bars.categories)))
    along, across = ("y", "x") if bars.upright else ("x", "y")
    for each in bars.series:
        value, low, high = each.figures.T
        places: dict[str, Any] = {along: value - bars.baseline, across: rows}
        figure.add_bar(
            **places,
            **({} if np.isnan(low).all() else {f"error_{along}": whiskers(value, low, high, width=0)}),
            base=None if bars.stacked else bars.baseline,
            orientation="v" if bars.upright else "h",
            name=plain(each.name),
            marker_color=[each.colour if on else faded(each.colour, PALE) for on in each.solid]
            if each.solid
            else each.colour,
            text=[f"{x:.0f}%" if x >= 5 * bars.stacked else "" for x in value] if bars.percents else None,
            insidetextanchor="middle" if bars.stacked else "start",
            hovertext=[_hover(name, *row) for name, row in zip(bars.categories, each.figures, strict=True)],
            hoverinfo="text+name" if len(bars.series) > 1 else "text",
        )
    if bars.band:
        ends = (bars.baseline - bars.band, bars.baseline + bars.band)
        figure.add_vrect(*ends, fillcolor=faded(GREY, 0.15), line_width=0, layer="below")
    thickness = 1 if bars.stacked else len(bars.series)
    names = (
        {"tickvals": rows, "ticktext": list(map(short, bars.categories))}
        if bars.upright
        else named_rows(bars.categories)
    )
    axes = {f"{along}axis": {"title": plain(bars.axis), "range": bars.limits}, f"{across}axis": names}
    height = 380 if bars.upright else 120 + len(rows) * (16 + 12 * thickness)
    layout: dict[str, Any] = {
        "barmode": "stack" if bars.stacked else "group",
        "legend_traceorder": "normal",
        **axes,
    }
    return styled(figure, height, showlegend=len(bars.series) > 1, **layout)


def _hover(name: str, value: float, low: float, high: float) -> str:
    if np.isnan(value):
        return ""
    return f"{plain(name)}: {value:,.2f}" + ("" if np.isnan(low) else f" (95%: {low:,.2f} to {high:,.2f})")


def _scatter(scatter: Scatter) -> go.Figure:
    figure, measured = go.Figure(), scatter.measured
    for line in scatter.lines:
        x, y = line.places.T
        figure.add_scatter(
            x=x,
            y=y,
            mode="lines+markers" if line.arrow else "lines",
            line={"color": line.colour} if line.name else {"color": faded(line.colour, 0.5), "width": 1},
            name=plain(line.name),
            showlegend=bool(line.name),
            marker={"symbol": "arrow", "angleref": "previous", "size": 8, "color": line.colour},
            hoverinfo="skip",
        )
    for each in scatter.series:
        texts = [plain(text) for text, _ in each.labels]
        figure.add_scatter(
            x=each.places[:, 0],
            y=each.places[:, 1],
            mode="markers+text" if each.marked else "text",
            marker={
                "color": each.colour,
                "size": 9 if each.square else 6,
                "symbol": "square" if each.square else "circle",
            },
            text=texts,
            textposition=[side for _, side in each.labels] or None,
            textfont={"weight": "bold"} if each.square else {"color": each.colour},
            hovertext=list(map(plain, each.names)) or texts,
            hoverinfo="text+x+y" if scatter.measured else "text",
            cliponaxis=False,
            showlegend=False,
        )
    across, up = (
        {"title": plain(title), "range": [low, high], "showgrid": measured, "showticklabels": measured}
        for title, low, high in zip(scatter.axes, scatter.low, scatter.high, strict=True)
    )
    up |= {} if measured else {"scaleanchor": "x"}
    keyed = sum(bool(line.name) for line in scatter.lines) > measured
    return styled(figure, 400 if measured else MAP_HEIGHT, showlegend=keyed, xaxis=across, yaxis=up)
