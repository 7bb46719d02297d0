"""The g_cl map: people and products on one plane, with the layers that help to read it."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.arrays import Floats, Ints
from palate.charts.drawing import short
from palate.charts.labels import clipped
from palate.charts.shapes import group_colours
from palate.charts.style import ACCENT, COLOURS, GREY, colour, faded, plain, styled
from palate.insights.tastes.preference_map.geometry import (
    COUNTED,
    Cells,
    directions,
    frame,
    group_places,
    ideal_points,
    percent,
    surface,
)
from palate.insights.tastes.preference_map.lettering import FONT, INK, MARK, Lettering
from palate.models.fitted import Fitted
from palate.models.luaces import voronoi
from palate.models.luaces.embedding import Embedding

SURFACE, ARROWS, IDEALS = LAYERS = ("Preference surface", "Attribute arrows", "Ideal points")
MOST_DRAWN = 4000
MOST_WITHOUT_WEBGL = 1000
MOST_NAMED = 30
MOST_LABELLED_CELLS = 10
MOST_COLOURED = 12
SYMBOLS = ("circle", "triangle-up")
LABEL = {"bgcolor": "rgba(255,255,255,0.82)", "font": {"color": INK, "size": 12}, "showarrow": False}
"""Dark on a pale plate, which reads on a light or dark page and over points."""
MARGIN = {"l": 0, "r": 0, "t": 30, "b": 0}
COLOUR_BAR, STAR = 90, 22
LEAST_FOR_GROUPS = 380
"""On a map that is fewer pixels high, groups are named in the legend."""
TIGHT = 0.03
BEYOND = 20
"""Cells are drawn this many frames beyond the frame, so that they fill a plot of any shape."""
DEEPEST_TINT = 0.14
EYE = {"x": 0.4, "y": -1.1, "z": 0.7}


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
    width: int | None = None,
) -> go.Figure:
    """`people` and `products` are categoricals to colour by: by default the groups, and none.

    Labels are clear of each other at `width` by `height` pixels, by default a square, or more. A consumer's
    `customdata` is their row in the study, and a product's is -1 less its row.
    """
    figure, embedding = go.Figure(), fitted.suite.embedding
    low, high = frame(fitted, TIGHT)
    named_groups = (
        fitted.n_segments > 1 and people is None and products is None and height >= LEAST_FOR_GROUPS
    )
    if cells:
        _add_cells(figure, cells, low, high, tinted=SURFACE not in layers)
    _add_people(figure, fitted, people, muted=products is not None, listed=not named_groups)
    _add_products(figure, fitted, products)
    if IDEALS in layers:
        _add_ideal_points(figure, fitted)
    size = np.array([(width or height) - COLOUR_BAR * (SURFACE in layers), height - MARGIN["t"]], float)
    lettering = Lettering(figure, low, high, size, embedding.consumers[drawn_people(fitted)])
    _write(lettering, fitted, cells, layers, named_groups)
    plot = lettering.finish()
    if SURFACE in layers:
        _add_surface(figure, surface(fitted, within=plot))
    axis = {"visible": False, "constrain": "domain"}
    return styled(
        figure,
        height,
        margin=MARGIN,
        legend={"y": 1},
        xaxis=axis,
        yaxis=axis | {"scaleanchor": "x"},
        dragmode="lasso",
        showlegend=True,
        hovermode="closest",
    )


def _write(
    lettering: Lettering, fitted: Fitted, cells: Cells | None, layers: Collection[str], named_groups: bool
) -> None:
    """Marks are kept clear, and then what matters most gets the first choice of room."""
    embedding = fitted.suite.embedding
    if len(embedding.products) <= MOST_NAMED:
        lettering.keep_clear(embedding.products)
    if cells:
        lettering.keep_clear(cells.seeds)
    if IDEALS in layers:
        lettering.keep_clear(ideal_points(fitted)[["x", "y"]].to_numpy(), STAR / 2)
    if ARROWS in layers:
        lettering.arrows(directions(fitted))
    if named_groups:
        _name_groups(lettering, fitted)
    elif np.ptp(lettering.board.dots, axis=0).max() < MARK:
        lettering.group(
            embedding.consumers[drawn_people(fitted)[:1]], 0, "Everyone", "no clear differences", ACCENT
        )
    if cells:
        _name_cells(lettering, cells)
    if len(ids := fitted.study.products.index) <= MOST_NAMED:
        named = ids.isin(cells.table["Level"] if cells and cells.by_product else [])
        for row in np.flatnonzero(~named).tolist():
            lettering.product(embedding.products, row, ids[row])


def _name_groups(lettering: Lettering, fitted: Fitted) -> None:
    colours, groups = group_colours(fitted.names), group_places(fitted)
    given = dict(zip(fitted.names, fitted.segmentation.given_names, strict=True))
    for row, name in enumerate(groups.index):
        share = percent(groups["share"][name])
        lettering.group(groups[["x", "y"]].to_numpy(), row, given[name], share, colours[name])


def _name_cells(lettering: Lettering, cells: Cells) -> None:
    """Label the cells, giving the best places to those that hold most people."""
    shares = cells.table[COUNTED]
    every = cells.by_product and len(shares) <= MOST_NAMED
    for row in shares.nlargest(len(shares) if every else MOST_LABELLED_CELLS).index:
        share = percent(shares[row])
        if cells.by_product:
            lettering.product(cells.seeds, row, cells.name(row), share)
        else:
            lettering.level(cells, row, share)


def _levels(by: pd.Series) -> list[tuple[str, np.ndarray]]:
    """Each level with its rows. Rare levels and gaps share the last entry."""
    counts = by.value_counts(sort=False)
    common = counts.index[counts.index.isin(counts[counts > 0].nlargest(MOST_COLOURED).index)]
    levels = [(str(level), (by == level).to_numpy()) for level in common]
    rest = ~by.isin(common).to_numpy()
    return levels + ([("Other, or not given", rest)] if rest.any() else [])


def _add_people(figure: go.Figure, fitted: Fitted, by: pd.Series | None, muted: bool, listed: bool) -> None:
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
        figure.add_trace(
            kind(x=x, y=y, mode="markers", marker=marker, name=label, showlegend=listed, **about)
        )
    if not listed:
        key = f"Consumers, coloured by {'working group' if fitted.segmentation.working else 'segment'}"
        figure.add_scatter(x=[None], y=[None], mode="markers", marker={"color": GREY, "size": 8}, name=key)


def _add_products(figure: go.Figure, fitted: Fitted, by: pd.Series | None) -> None:
    study, places, tasted = fitted.study, fitted.suite.embedding.products, fitted.ratings.tasted
    hovers, few = np.array(_hovers(study.description[study.factors[:4]])), len(places) <= MOST_NAMED
    levels = [("Products", tasted), ("Untasted products", ~tasted)] if by is None else _levels(by)
    for index, (name, rows) in enumerate(levels):
        if rows.any():
            marker = {
                "symbol": np.where(tasted[rows], "square", "square-open"),
                "size": 11 if few else 5,
                "color": GREY if by is None else colour(index),
                "opacity": 1 if few or by is not None else 0.55,
            }
            _add_on_top(
                figure,
                x=places[rows, 0],
                y=places[rows, 1],
                mode="markers",
                marker=marker,
                name=short(name),
                customdata=(-1 - np.flatnonzero(rows)).tolist(),
                hovertext=hovers[rows],
                hoverinfo="text",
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
        connectgaps=False,
        zmin=0,
        zmax=surface.fillna(10).to_numpy().max(initial=10),
        colorbar={
            "title": {"text": "In their top quarter (%)", "side": "right"},
            "thickness": 12,
            "len": 0.7,
        },
        hoverinfo="skip",
    )


def _add_cells(figure: go.Figure, cells: Cells, low: Floats, high: Floats, tinted: bool) -> None:
    """The more people rated a cell highest, the deeper its tint."""
    beyond, shares = BEYOND * (high - low).max(), cells.table[COUNTED]
    shapes = []
    for corners, share in zip(
        voronoi.cells(cells.seeds, low - beyond, high + beyond, cells.handicaps), shares, strict=True
    ):
        if len(corners):
            path = "M" + "L".join(f"{x:f},{y:f}" for x, y in corners) + "Z"
            fill = faded(ACCENT, round(tinted * DEEPEST_TINT * share / shares.max(), 3))
            line = {"color": faded(GREY, 0.55), "width": 1}
            shapes.append({"type": "path", "path": path, "fillcolor": fill, "line": line, "layer": "below"})
    figure.update_layout(shapes=shapes)
    if not cells.by_product:
        figure.add_scatter(
            x=cells.table["x"],
            y=cells.table["y"],
            mode="markers",
            marker={"symbol": "diamond", "size": 11, "color": ACCENT, "line": {"color": "white", "width": 1}},
            name=f"Average product by {short(cells.factor)}",
            hovertext=[
                f"{plain(cells.name(row))}: rated highest by {share:.0f}%" for row, share in enumerate(shares)
            ],
            hoverinfo="text",
            zorder=3,
        )


def _add_on_top(figure: go.Figure, **trace: Any) -> None:
    """WebGL points cover all others, so over them the marks must be WebGL too."""
    webgl = any(each.type == "scattergl" for each in figure.data)
    figure.add_trace(go.Scattergl(**trace) if webgl else go.Scatter(**trace, zorder=2))


def _add_ideal_points(figure: go.Figure, fitted: Fitted) -> None:
    points, colours = ideal_points(fitted), group_colours(fitted.names)
    _add_on_top(
        figure,
        x=points["x"],
        y=points["y"],
        mode="markers",
        marker={
            "symbol": "star",
            "size": STAR,
            "color": [colours[name] for name in points.index],
            "line": {"color": INK, "width": 1.5},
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
    if moved:  # the first has its product's name already, and the second needs none until it leaves
        named = named[1:].loc[lambda rest: (rest != places.iloc[0]).any(axis=1)]
    for name, x, y in named.itertuples():
        figure.add_annotation(x=x, y=y, text=short(name), yshift=-18 if moved else 18, **LABEL)
    for axis, values in ((figure.layout.xaxis, places["x"]), (figure.layout.yaxis, places["y"])):
        room = 0.05 * (axis.range[1] - axis.range[0])
        axis.range = [min(axis.range[0], values.min() - room), max(axis.range[1], values.max() + room)]
    return figure.update_layout(dragmode="pan")


def solid_chart(fitted: Fitted, solid: Embedding) -> go.Figure:
    figure, study, drawn = go.Figure(), fitted.study, drawn_people(fitted)
    colours, few = group_colours(fitted.names), len(solid.products) <= MOST_NAMED
    for number, name in enumerate(fitted.names):
        rows = drawn[fitted.suite.labels[drawn] == number]
        figure.add_scatter3d(
            **dict(zip("xyz", solid.consumers[rows].T, strict=True)),
            mode="markers",
            marker={"size": 4, "color": colours[name], "opacity": 0.85},
            name=plain(name) if fitted.n_segments > 1 else "Consumers",
            hovertext=[plain(each) for each in study.consumers.index[rows]],
            hoverinfo="text",
        )
    figure.add_scatter3d(
        **dict(zip("xyz", solid.products.T, strict=True)),
        mode="markers+text" if few else "markers",
        marker={"symbol": "square", "size": 5 if few else 2, "color": GREY},
        text=[plain(clipped(each)) for each in study.products.index],
        textfont={"size": FONT},
        name="Products",
        hoverinfo="text",
    )
    axis = {"showticklabels": False, "title": "", "showspikes": False, "gridcolor": faded(GREY, 0.3)}
    scene = {"xaxis": axis, "yaxis": axis, "zaxis": axis, "aspectmode": "data", "camera": {"eye": EYE}}
    return styled(figure, 520, scene=scene, showlegend=True)
