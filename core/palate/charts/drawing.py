"""Shapes as Plotly figures, and the parts that figures share: dots with intervals, named rows and heat maps."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.labels import clipped
from palate.charts.shapes import Bars, Scatter
from palate.charts.style import GREY, diverging, faded, plain, styled
from palate.stats.significance import HIGH, LOW

PALE, MAP_HEIGHT = 0.35, 560
THUMBNAIL_BARS, THUMBNAIL_HEIGHT, THUMBNAIL_NAME = 5, 135, 16
LONGEST_LABEL = 44
GRID_PRODUCTS, GRID_WORDS = 20, 40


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
            textposition="inside"
            if bars.stacked
            else ["auto" if on else "outside" for on in each.solid or ()] or "auto",
            insidetextfont={"color": "white"} if each.solid else None,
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
            line={
                "color": line.colour if line.name or line.width else faded(line.colour, 0.5),
                "width": line.width or (2 if line.name else 1),
                "dash": "dash" if line.dashed else None,
            },
            name=plain(line.name),
            showlegend=bool(line.name),
            marker={"symbol": "arrow", "angleref": "previous", "size": 8, "color": line.colour},
            hoverinfo="name+x+y" if line.name and measured and len(x) > 2 else "skip",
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
            textfont={"weight": "bold"}
            if each.square
            else {}
            if each.colour == GREY
            else {"color": each.colour},
            hovertext=list(map(plain, each.names)) or texts,
            hoverinfo="text+x+y" if scatter.measured else "text",
            cliponaxis=False,
            showlegend=False,
        )
    across, up = (
        {"title": plain(title), "range": [low, high], "showgrid": measured, "showticklabels": measured}
        | ({"visible": False} if measured and not title else {})
        for title, low, high in zip(scatter.axes, scatter.low, scatter.high, strict=True)
    )
    up |= {} if measured else {"scaleanchor": "x"}
    keyed = sum(bool(line.name) for line in scatter.lines) > (measured and bool(scatter.axes[1]))
    return styled(
        figure, scatter.height or (400 if measured else MAP_HEIGHT), showlegend=keyed, xaxis=across, yaxis=up
    )


def dots(
    table: pd.DataFrame,
    column: str,
    rows: Iterable[float],
    labels: Iterable[object],
    colour: str,
    solid: Iterable[bool] | None = None,
    **trace: Any,
) -> go.Scatter:
    """A dot for `column` in each row of a table with `LOW` and `HIGH`; hollow where not `solid`."""
    value, low, high = table[[column, LOW, HIGH]].to_numpy(float).T
    spans = [
        "" if np.isnan(start) else f" (95%: {start:,.2f} to {end:,.2f})"
        for start, end in zip(low, high, strict=True)
    ]
    return go.Scatter(
        x=value,
        y=list(rows),
        mode="markers",
        marker={
            "color": colour,
            "size": 9,
            "symbol": "circle" if solid is None else ["circle" if on else "circle-open" for on in solid],
        },
        error_x=whiskers(value, low, high, color=colour, width=0),
        hovertext=[
            f"{plain(label)}: {x:,.2f}{span}" for label, x, span in zip(labels, value, spans, strict=True)
        ],
        hoverinfo="text",
        **trace,
    )


def whiskers(value: Any, low: Any, high: Any, **style: Any) -> dict[str, Any]:
    lengths = {"array": np.nan_to_num(high - value), "arrayminus": np.nan_to_num(value - low)}
    return lengths | {"color": GREY, "thickness": 1.5} | style


def band(x: Any, low: Any, high: Any, colour: str, **trace: Any) -> go.Scatter:
    """An interval along a curve."""
    x, y = np.r_[x, np.asarray(x)[::-1]], np.r_[high, np.asarray(low)[::-1]]
    return go.Scatter(x=x, y=y, mode="none", fill="toself", fillcolor=colour, hoverinfo="skip", **trace)


def keys(names: Sequence[str], colours: Sequence[str]) -> list[go.Scatter]:
    """Legend entries for the legend groups "0", "1", ..., and one that explains hollow dots."""
    markers: list[dict[str, Any]] = [
        *({"color": colour} for colour in colours),
        {"color": GREY, "symbol": "circle-open"},
    ]
    labels = [*map(plain, names), "Hollow: could be chance"]
    return [
        go.Scatter(
            x=[None], y=[None], mode="markers", marker=marker | {"size": 9}, name=name, legendgroup=str(at)
        )
        for at, (name, marker) in enumerate(zip(labels, markers, strict=True))
    ]


def named_rows(labels: Sequence[object]) -> dict[str, Any]:
    """A y axis that names rows 0, 1, ... from the top. Numbering them keeps ids such as 007 as text."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": [short(label) for label in labels],
        "range": [len(labels) - 0.5, -0.5],
        "zeroline": False,
    }


def short(label: object) -> str:
    """Text for an axis."""
    return plain(clipped(str(label), LONGEST_LABEL))


def offset(index: int, count: int) -> float:
    """How far from its row's line to draw one of several series."""
    return (index - (count - 1) / 2) * min(0.7 / count, 0.22)


def nothing_to_draw(reason: str) -> go.Figure:
    figure = go.Figure().add_annotation(text=plain(reason), showarrow=False, font={"color": GREY})
    return styled(figure, 120, xaxis={"visible": False}, yaxis={"visible": False})


def grid_chart(shades: pd.DataFrame, texts: pd.DataFrame) -> go.Figure:
    """Draw a heat map from two tables of products by attributes. Blue is above 0, and orange below."""
    values, labels = (each.iloc[:GRID_PRODUCTS, :GRID_WORDS].T for each in (shades, texts))
    figure = go.Figure(
        go.Heatmap(
            z=values.fillna(0).to_numpy(float),
            text=labels.fillna("").to_numpy(),
            texttemplate="%{text}",
            textfont={"color": "black"},
            hovertext=[
                [f"{plain(product)}, {plain(word)}" for product in values.columns] for word in values.index
            ],
            hoverinfo="text",
            colorscale=diverging(9)[2:-2],
            zmid=0,
            showscale=False,
            xgap=2,
            ygap=2,
        )
    )
    across = {
        "tickvals": list(range(values.shape[1])),
        "ticktext": list(map(short, values.columns)),
        "side": "top",
    }
    return styled(
        figure,
        110 + 26 * len(values),
        margin_r=36,  # room for the toolbar, which a tablet always shows
        xaxis=across,
        yaxis=named_rows(list(values.index)) | {"showgrid": False},
    )


def with_letters(figures: pd.DataFrame, letters: pd.DataFrame, form: str) -> pd.DataFrame:
    return (
        figures.map(form.format, na_action="ignore").astype("str") + " " + letters.fillna("").astype("str")
    ).map(str.strip, na_action="ignore")


def part_shown(table: pd.DataFrame, words: str) -> str | None:
    """Says where a grid leaves some of a table out."""
    if len(table) <= GRID_PRODUCTS and table.shape[1] <= GRID_WORDS:
        return None
    return (
        f"The picture has the first {min(len(table), GRID_PRODUCTS)} products and "
        f"{min(table.shape[1], GRID_WORDS)} {words}; the table has all."
    )
