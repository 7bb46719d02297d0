"""The g_cl map: people and products on one plane, with the layers that help to read it."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.arrays import Floats, Ints
from palate.charts.dots import short
from palate.charts.groups import group_colours
from palate.charts.labels import spaced_labels
from palate.charts.style import ACCENT, COLOURS, GREY, colour, faded, plain, styled
from palate.insights.tastes import preference_map as reading
from palate.insights.tastes.preference_map import Cells
from palate.models.fitted import Fitted

SURFACE, ARROWS, IDEALS = LAYERS = ("Preference surface", "Descriptor arrows", "Ideal points")
MOST_DRAWN = 4000
MOST_WITHOUT_WEBGL = 1000
MOST_NAMED = 30
MOST_LABELLED_CELLS = 10
MOST_COLOURED = 12
LABEL_ROOM = (0.3, 0.05)
"""The share of the frame's width and height that a cell's label takes."""
SYMBOLS = ("circle", "triangle-up")
LABEL = {"bgcolor": "rgba(255,255,255,0.82)", "font": {"color": "#26202A", "size": 12}, "showarrow": False}
"""Dark on a pale plate, which reads on a light or dark page and over points."""


def drawn_people(fitted: Fitted) -> Ints:
    """Who is on the map: everyone with a preference, or a sample of a large panel."""
    return np.sort(fitted.rng("drawn").permutation(np.flatnonzero(fitted.suite.usable))[:MOST_DRAWN])


def map_chart(
    fitted: Fitted,
    people: pd.Series | None = None,
    products: pd.Series | None = None,
    cells: Cells | None = None,
    layers: Collection[str] = (),
    height: int = 520,
) -> go.Figure:
    """`people` and `products` are categoricals to colour by: by default the segments, and none.
    A consumer's `customdata` is their row in the study."""
    figure, (low, high) = go.Figure(), reading.frame(fitted)
    if SURFACE in layers:
        _add_surface(figure, reading.surface(fitted))
    if cells:
        _add_cells(figure, cells)
    _add_products(figure, fitted, products)
    _add_people(figure, fitted, people, muted=products is not None)
    if ARROWS in layers:
        _add_arrows(figure, reading.arrows(fitted), low, high)
    if IDEALS in layers:
        _add_ideal_points(figure, fitted)
    axis = {"showticklabels": False, "showgrid": False, "zeroline": False, "constrain": "domain"}
    return styled(
        figure,
        height,
        xaxis=axis | {"range": [low[0], high[0]]},
        yaxis=axis | {"range": [low[1], high[1]], "scaleanchor": "x"},
        dragmode="lasso",
        showlegend=True,
        hovermode="closest",
    )


def _levels(by: pd.Series) -> list[tuple[str, np.ndarray]]:
    """Each level with its rows. Rare levels and gaps share the last entry."""
    counts = by.value_counts(sort=False)
    common = counts.index[counts.index.isin(counts[counts > 0].nlargest(MOST_COLOURED).index)]
    levels = [(str(level), (by == level).to_numpy()) for level in common]
    rest = ~by.isin(common).to_numpy()
    return levels + ([("Other, or not given", rest)] if rest.any() else [])


def _add_people(figure: go.Figure, fitted: Fitted, by: pd.Series | None, muted: bool) -> None:
    drawn, places = drawn_people(fitted), fitted.suite.embedding.consumers
    facts = fitted.study.consumers.iloc[drawn, :4]
    hovers = np.array(_hovers(facts, fitted.membership.iloc[drawn] if fitted.n_segments > 1 else None))
    colours = group_colours(fitted.names) if by is None else {}
    levels = _levels((fitted.membership if by is None else by).iloc[drawn])
    kind = go.Scattergl if len(drawn) > MOST_WITHOUT_WEBGL else go.Scatter
    for index, (name, rows) in enumerate([("Consumers", drawn >= 0)] if muted else levels):
        marker = {
            "color": GREY if muted else colours.get(name, colour(index)),
            "size": 4 if kind is go.Scattergl else 8,
            "opacity": 0.5 if muted else 0.85,
            "symbol": SYMBOLS[index >= len(COLOURS)],
        }
        x, y = places[drawn[rows]].T.astype(np.float32)
        label = "Consumers" if by is None and len(levels) == 1 else short(name)
        about = {"customdata": drawn[rows].tolist(), "hovertext": hovers[rows], "hoverinfo": "text"}
        figure.add_trace(kind(x=x, y=y, mode="markers", marker=marker, name=label, **about))


def _add_products(figure: go.Figure, fitted: Fitted, by: pd.Series | None) -> None:
    study, places = fitted.study, fitted.suite.embedding.products
    hovers, few = np.array(_hovers(study.description[study.factors[:4]])), len(places) <= MOST_NAMED
    line = float(np.ptp(reading.frame(fitted), axis=0).max()) / 30
    labels = np.array(
        spaced_labels([short(name) for name in study.products.index], places, line) if few else []
    )
    for index, (name, rows) in enumerate(
        [("Products", np.ones(len(places), bool))] if by is None else _levels(by)
    ):
        figure.add_scatter(
            x=places[rows, 0],
            y=places[rows, 1],
            mode="markers+text" if few else "markers",
            marker={
                "symbol": "square",
                "size": 9 if few else 5,
                "color": GREY if by is None else colour(index),
                "opacity": 1 if few or by is not None else 0.55,
            },
            text=labels[rows, 0] if few else None,
            textposition=labels[rows, 1] if few else None,
            name=short(name),
            hovertext=hovers[rows],
            hoverinfo="text",
            cliponaxis=False,
        )


def _hovers(facts: pd.DataFrame, segment: pd.Series | None = None) -> list[str]:
    def line(name: object, value: object) -> str:
        return f"{short(name)}: {short(f'{value:.4g}' if isinstance(value, float) else value)}"

    hovers = []
    for row, (name, *values) in enumerate(facts.itertuples()):
        lines = [line(*fact) for fact in zip(facts.columns, values, strict=True) if pd.notna(fact[1])]
        group = [] if segment is None else [plain(segment.iloc[row])]
        hovers.append("<br>".join([f"<b>{short(name)}</b>", *group, *lines]))
    return hovers


def _add_surface(figure: go.Figure, surface: pd.DataFrame) -> None:
    figure.add_contour(
        z=surface.to_numpy(np.float32),
        x=surface.columns,
        y=surface.index,
        colorscale=[[0, faded(ACCENT, 0)], [1, faded(ACCENT, 0.5)]],
        contours={"coloring": "heatmap", "showlines": False},
        line_width=0,
        zmin=0,
        zmax=max(float(surface.to_numpy().max()), 10),
        colorbar={"title": {"text": "Would love it (%)", "side": "right"}, "thickness": 12, "len": 0.7},
        hoverinfo="skip",
    )


def _add_cells(figure: go.Figure, cells: Cells) -> None:
    table = cells.table
    labelled = table["Consumers (%)"].nlargest(MOST_LABELLED_CELLS).index
    outlines = [
        np.vstack([corners, corners[:1], [np.nan, np.nan]]) for corners in cells.polygons if len(corners)
    ]
    x, y = np.vstack(outlines).T
    figure.add_scatter(
        x=x, y=y, mode="lines", line={"color": GREY, "width": 1.2}, hoverinfo="skip", showlegend=False
    )
    texts = [
        f"{short(level)}: {share:.0f}%"
        for level, share in zip(table["Level"], table["Consumers (%)"], strict=True)
    ]
    figure.add_scatter(
        x=table["x"],
        y=table["y"],
        mode="markers",
        marker={"symbol": "diamond", "size": 11, "color": ACCENT, "line": {"color": "white", "width": 1}},
        name=f"Average product by {short(cells.factor)}",
        hovertext=[f"{text} of consumers" for text in texts],
        hoverinfo="text",
        zorder=1,
    )
    span = np.nanmax([x, y], axis=1) - np.nanmin([x, y], axis=1)
    placed: list[Floats] = []
    for row in labelled:
        if len(corners := cells.polygons[row]):
            # Narrow cells lie side by side, so a label slides towards a corner until it is clear of the others.
            middle = corners.mean(axis=0)
            spots = [
                middle + share * (corner - middle) for share in (0, 0.25, 0.5, 0.75) for corner in corners
            ]
            clear = (
                spot
                for spot in spots
                if all((abs(spot - other) > span * LABEL_ROOM).any() for other in placed)
            )
            placed.append(next(clear, middle))
            figure.add_annotation(x=placed[-1][0], y=placed[-1][1], text=texts[row], **LABEL)


def _add_arrows(figure: go.Figure, arrows: pd.DataFrame, low: Floats, high: Floats) -> None:
    """From the average product, on one scale that leaves each label inside the frame."""
    tips = arrows[["x", "y"]].to_numpy()
    length = 0.82 / np.maximum(tips / high, tips / low).max(initial=0.1)
    for name, x, y in zip(arrows.index, length * arrows["x"], length * arrows["y"], strict=True):
        figure.add_annotation(
            x=x, y=y, ax=0, ay=0, axref="x", ayref="y", text="", arrowhead=2, arrowwidth=1.6, arrowcolor=GREY
        )
        figure.add_annotation(
            x=x, y=y, text=f"<i>{short(name)}</i>", yanchor="bottom" if y > 0 else "top", **LABEL
        )


def _add_on_top(figure: go.Figure, **trace: Any) -> None:
    """WebGL points cover all others, so over them the marks must be WebGL too."""
    webgl = any(each.type == "scattergl" for each in figure.data)
    figure.add_trace(go.Scattergl(**trace) if webgl else go.Scatter(**trace, zorder=2))


def _add_ideal_points(figure: go.Figure, fitted: Fitted) -> None:
    points, colours = reading.ideal_points(fitted), group_colours(fitted.names)
    _add_on_top(
        figure,
        x=points["x"],
        y=points["y"],
        mode="markers",
        marker={
            "symbol": "star",
            "size": 22,
            "color": [colours[name] for name in points.index],
            "line": {"color": "#26202A", "width": 1.5},
        },
        error_x={"array": points["x_margin"], "color": GREY, "width": 0},
        error_y={"array": points["y_margin"], "color": GREY, "width": 0},
        showlegend=False,
        hovertext=[f"Ideal point of {plain(name)}" for name in points.index],
        hoverinfo="text",
    )


def with_new_products(figure: go.Figure, places: pd.DataFrame, moved: bool) -> go.Figure:
    """Mark untasted products on a map. If `moved`, the second is the first after a change."""
    named = places.head(MOST_NAMED)
    _add_on_top(
        figure,
        x=places["x"],
        y=places["y"],
        mode="markers+lines" if moved else "markers",
        marker={"symbol": "x", "size": 13, "color": ACCENT, "line": {"color": "white", "width": 1}},
        line={"color": ACCENT},
        hovertext=[plain(name) for name in places.index],
        hoverinfo="text",
        showlegend=False,
    )
    for row, (name, x, y) in enumerate(named.itertuples()):
        figure.add_annotation(x=x, y=y, text=short(name), yshift=-18 if moved and row == 0 else 18, **LABEL)
    for axis, values in ((figure.layout.xaxis, places["x"]), (figure.layout.yaxis, places["y"])):
        room = 0.05 * (axis.range[1] - axis.range[0])
        axis.range = [min(axis.range[0], values.min() - room), max(axis.range[1], values.max() + room)]
    return figure.update_layout(dragmode="pan")
