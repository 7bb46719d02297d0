"""The liking surface around the best recipe, and the way from a product to the ideal profile."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.spatial import ConvexHull

from palate.arrays import Floats
from palate.charts.dots import named_rows, short
from palate.charts.labels import SIDES, spaced_labels
from palate.charts.style import ACCENT, COLOURS, GREY, faded, plain, styled
from palate.insights.launch.recipe import Recipe
from palate.insights.launch.recipe_slices import Cut, cut

MOST_NAMED, MOST_TRAITS, MOST_HOVERED = 16, 12, 5
BLUE, PINK = COLOURS[0], "#F0C4D5"
NEARLY = "Nearly as good"
SHADES = 8
PLOT_PIXELS = (520, 320)


def surface_chart(recipe: Recipe, across: str | None = None, up: str | None = None) -> go.Figure:
    """Contours of liking with the tasted products on them; a curve where only one thing can change."""
    plane = cut(recipe, across, up)
    figure = _contours(recipe, plane) if plane.up else _curve(recipe, plane)
    variables = recipe.variables
    others = (
        "stay as in the recipe" if variables.by_design else "follow these two, as among the tasted products"
    )
    others = "make up the total, in the recipe's proportions" if variables.total else others
    note = f"<br><sub>The others {others}</sub>" if plane.up and len(variables.varied) > 2 else ""
    return styled(figure, 490, showlegend=True).update_xaxes(title=plain(plane.across) + note)


def _star(recipe: Recipe, x: float, y: float) -> go.Scatter:
    name = "Ideal profile" if recipe.variables.profile else "Best recipe"
    figures = [
        f"{plain(name)}: {recipe.variables.figure(str(name), value)}" for name, value in recipe.values.items()
    ]
    return go.Scatter(
        x=[x],
        y=[y],
        mode="markers",
        name="Highest point, which could be chance" if recipe.flat and not recipe.twin else name,
        marker={"symbol": "star-open" if recipe.flat else "star", "size": 19, "color": ACCENT},
        hovertext="<br>".join(figures[:MOST_TRAITS]),
        hoverinfo="text",
        cliponaxis=False,
        zorder=2,
    )


def _contours(recipe: Recipe, plane: Cut) -> go.Figure:
    heights, names = plane.heights.to_numpy(), [plane.across, str(plane.up)]
    grid = {"x": plane.heights.columns, "y": plane.heights.index, "connectgaps": False}
    top = np.nanmax(np.r_[0, heights.ravel()])
    # A faint surface is drawn faint: the scale always spans a difference that people would notice.
    bottom = min(np.nanmin(np.r_[0, heights.ravel()]), -5 * recipe.tolerance)
    figure = go.Figure(
        go.Contour(
            z=heights.astype(np.float32),
            zmin=bottom,
            zmax=top,
            ncontours=SHADES + 2,
            colorscale=[[0, "#F1F6FA"], [1, "#6FB1DC"]],
            line={"width": 0.5, "color": "white"},
            colorbar={"title": {"text": "Liking, against the star", "side": "right"}, "thickness": 12},
            hovertemplate="%{x:.3g}, %{y:.3g}: %{z:+.2f}<extra></extra>",
            hoverongaps=False,
            **grid,
        )
    )
    allowed, inside = plane.allowed.to_numpy(), ~np.isnan(heights)
    areas = {
        "Outside the limits": (inside & ~allowed, faded(GREY, 0.5)),
        NEARLY: (allowed & (heights >= -recipe.tolerance), faded(PINK, 0.85)),
    }
    for name, (cells, colour) in areas.items():
        if cells.any():
            shade = {
                "colorscale": [[0, colour], [1, colour]],
                "showscale": False,
                "hoverinfo": "skip",
                "zorder": 1,
            }
            figure.add_heatmap(z=np.where(cells, 1, np.nan).astype(np.float32), **shade, **grid)
            key = {"symbol": "square", "size": 13, "color": colour}
            figure.add_scatter(x=[None], y=[None], mode="markers", marker=key, name=name)
    places = recipe.variables.table[names]
    corners = ConvexHull((places - places.mean()) / places.std()).vertices
    x, y = places.to_numpy()[[*corners, corners[0]]].T
    figure.add_scatter(
        x=x, y=y, mode="lines", line_color=GREY, name="Edge of what was tasted", hoverinfo="skip", zorder=2
    )
    _add_tasted(figure, recipe, places)
    figure.add_trace(_star(recipe, *recipe.values[names]))
    for update, name in zip((figure.update_xaxes, figure.update_yaxes), names, strict=True):
        low, high = recipe.variables.table[name].agg(["min", "max"])
        update(
            title=plain(name),
            range=[low - (high - low) / 12, high + (high - low) / 12],
            showgrid=False,
            zeroline=False,
        )
    return figure


def _add_tasted(figure: go.Figure, recipe: Recipe, places: pd.DataFrame) -> None:
    """A dot for each place. Products that share one are listed in its hover, and the best of them names it."""
    order = recipe.likings[places.index].sort_values(ascending=False).index
    spots: dict[tuple[float, ...], list[str]] = {}
    for product, place in zip(order, places.loc[order].to_numpy().round(9), strict=True):
        spots.setdefault(tuple(place), []).append(product)
    points, top = np.array(list(spots)), recipe.likings.max()
    names = [
        short(ids[0]) + (f" & {len(ids) - 1} more" if len(ids) > 1 else "")
        if len(spots) <= MOST_NAMED or not row
        else ""
        for row, ids in enumerate(spots.values())
    ]
    _add_names(figure, names[:MOST_NAMED], points)
    hovers = [
        "<br>".join(
            f"{plain(each)}: {recipe.likings[each] - top:+.2f} against the best tasted"
            for each in ids[:MOST_HOVERED]
        )
        for ids in spots.values()
    ]
    figure.add_scatter(
        x=points[:, 0],
        y=points[:, 1],
        mode="markers",
        name="Tasted",
        marker={
            "color": BLUE,
            "size": 8 if len(spots) <= 3 * MOST_NAMED else 5,
            "line": {"color": "white", "width": 1},
        },
        hovertext=hovers,
        hoverinfo="text",
        cliponaxis=False,
        zorder=2,
    )


def _add_names(figure: go.Figure, names: list[str], points: Floats) -> None:
    """Of the first points, on pale tags that show on any shade. Those near a side run inward."""
    shares = ((points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-12))[: len(names)]
    for row, (text, side) in enumerate(spaced_labels(names, shares * PLOT_PIXELS, 16)):
        across, up = SIDES[side]
        inward = int(shares[row, 0] < 0.1) - int(shares[row, 0] > 0.9)
        if text:
            figure.add_annotation(
                x=points[row, 0],
                y=points[row, 1],
                text=text,
                showarrow=False,
                xanchor=["center", "left", "right"][inward or across],
                xshift=8 * (inward or across),
                yshift=16 * up,
                font={"color": "#1B2B38", "size": 11},
                bgcolor="rgba(255,255,255,0.75)",
            )


def _curve(recipe: Recipe, plane: Cut) -> go.Figure:
    heights, name = plane.heights.iloc[0], plane.across
    figure = go.Figure(
        go.Scatter(
            x=heights.index,
            y=heights,
            mode="lines",
            line_color=BLUE,
            name="Expected liking",
            hoverinfo="skip",
        )
    )
    near = heights.where(plane.allowed.iloc[0] & (heights >= -recipe.tolerance))
    thick = {"color": faded(ACCENT, 0.3), "width": 12}
    figure.add_scatter(x=near.index, y=near, mode="lines", line=thick, name=NEARLY, hoverinfo="skip")
    table = recipe.variables.table[[name]]
    liking = (
        recipe.likings[table.index] - recipe.likings[table.index].mean() - recipe.surface.height(recipe.point)
    )
    _add_tasted(figure, recipe, pd.concat([table, liking], axis=1))
    figure.add_trace(_star(recipe, recipe.values[name], 0))
    return figure.update_yaxes(title="Liking, against the star")


def moves_chart(recipe: Recipe) -> go.Figure:
    """The longest moves from the starting product, each across its trait's tasted range."""
    names, figure = list(recipe.moves.index[:MOST_TRAITS]), go.Figure()
    tasted, rows = recipe.variables.table[names], np.arange(len(names))
    start, ideal = tasted.T[recipe.origin], recipe.values[names]

    def shares(values: pd.Series) -> pd.Series:
        return (values[names] - tasted.min()) / (tasted.max() - tasted.min())

    def lines(first: pd.Series, last: pd.Series, **style: object) -> None:
        x = np.c_[shares(first), shares(last), rows * np.nan].ravel()
        figure.add_scatter(x=x, y=rows.repeat(3), mode="lines", hoverinfo="skip", **style)

    lines(
        recipe.nearly["low"],
        recipe.nearly["high"],
        line={"color": faded(ACCENT, 0.2), "width": 14},
        name=NEARLY,
    )
    lines(start, ideal, line={"color": GREY, "width": 1.5}, showlegend=False)
    for label, values, marker in (
        (recipe.origin, start, {"color": BLUE, "size": 9}),
        ("Ideal profile", ideal, {"color": ACCENT, "size": 14, "symbol": "star"}),
    ):
        figure.add_scatter(
            x=shares(values),
            y=rows,
            mode="markers+text",
            name=short(label),
            marker=marker,
            text=[recipe.variables.figure(name, values[name]) for name in names],
            textposition=np.where((ideal > start) == (values is ideal), "middle right", "middle left"),
            hoverinfo="skip",
        )
    across = {
        "tickvals": [0, 1],
        "ticktext": ["Least tasted", "Most tasted"],
        "range": [-0.12, 1.12],
        "zeroline": False,
    }
    return styled(figure, 130 + 28 * max(len(names), 4), xaxis=across, yaxis=named_rows(names))
