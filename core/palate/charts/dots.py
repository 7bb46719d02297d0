"""Estimates as dots with their intervals, on named rows."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.labels import clipped
from palate.charts.style import GREY, plain, styled
from palate.stats.significance import HIGH, LOW

LONGEST_LABEL = 44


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
