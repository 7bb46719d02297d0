"""The liking surface around the best recipe, and the way from a product to the ideal profile."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import scipy  # which loads its slower parts on first use

from palate.arrays import Floats
from palate.charts.drawing import named_rows, short
from palate.charts.labels import SIDES, spaced_labels
from palate.charts.style import ACCENT, COLOURS, GREY, faded, plain, styled
from palate.insights.launch.recipe.search import Peak

STEPS = 161
ALIKE = 0.999
"""Two variables that correlate this well lie on a line, and span no plane."""
MOST_NAMED, MOST_TRAITS, MOST_HOVERED = 16, 12, 5
BLUE, PINK = COLOURS[0], "#F0C4D5"
NEARLY = "Nearly as good"
SHADES = 8
PLOT_PIXELS = (520, 320)


@dataclass(frozen=True, eq=False)
class Slice:
    """Liking less the recipe's, with `up` as the index and `across` as the columns; NaN outside what was tasted.

    `allowed` marks the cells within the limits. Where only one thing can change, there is one row and no `up`.
    """

    across: str
    up: str | None
    heights: pd.DataFrame
    allowed: pd.DataFrame


def by_effect(recipe: Peak) -> list[str]:
    """The varied descriptors, those first along which the surface changes most."""
    steps = np.linspace(-1, 1, 5)[:, None]

    def effect(name: str) -> float:
        return -float(np.ptp(recipe.surface.height(_through(recipe, [name], steps))).round(6))

    return sorted(recipe.variables.varied, key=effect)


def partners(recipe: Peak, across: str) -> list[str]:
    """What can go up the plot beside `across`, the most telling first."""
    table = recipe.variables.table
    likeness = table.corrwith(table[across]).abs()
    names = [name for name in by_effect(recipe) if likeness[name] < ALIKE]
    # Traits that go together would squeeze the tasted region to a sliver.
    return sorted(names, key=lambda name: likeness[name] > 0.7)


def cut(recipe: Peak, across: str | None = None, up: str | None = None) -> Slice:
    across = across or by_effect(recipe)[0]
    up = up or next(iter(partners(recipe, across)), None)
    variables, names, steps = recipe.variables, [across, up] if up else [across], np.linspace(-1, 1, STEPS)
    columns = variables.table.columns.get_indexer(pd.Index(names))
    grid = np.stack(np.meshgrid(*[steps] * len(names)), axis=-1).reshape(-1, len(names))
    points = _through(recipe, names, grid)
    heights = recipe.surface.height(points) - recipe.surface.height(recipe.point)
    values, bounds = variables.natural(points)[:, : len(variables.varied)], recipe.bounds
    if up:
        heights[
            scipy.spatial.Delaunay(recipe.surface.points[:, columns]).find_simplex(grid, tol=1e-9) < 0
        ] = np.nan
    if variables.total:
        heights[(values < -1e-9 * variables.total).any(axis=1)] = np.nan
    tasted = variables.table[variables.varied]
    low, high = bounds.low.where(bounds.low > tasted.min()), bounds.high.where(bounds.high < tasted.max())
    slack = 1e-9 * np.ptp(tasted.to_numpy(), axis=0)
    barred = ((values < low.to_numpy() - slack) | (values > high.to_numpy() + slack)).any(axis=1)
    if bounds.ceiling is not None:
        barred |= values @ bounds.prices.to_numpy() > bounds.ceiling
    axes = [np.linspace(variables.low[column], variables.high[column], STEPS) for column in columns]
    tables = (
        pd.DataFrame(cells.reshape(-1, STEPS), axes[1] if up else None, axes[0])
        for cells in (heights, ~barred)
    )
    return Slice(across, up, *tables)


def _through(recipe: Peak, names: list[str], grid: Floats) -> Floats:
    """Coded recipes with `names` at the grid's values. Designed factors stay, the rest of a mixture keeps its
    proportions, and measured descriptors follow as they do among the tasted products."""
    variables, point = recipe.variables, recipe.point
    moved = variables.table.columns.get_indexer(pd.Index(names))
    steps, follow = grid - point[moved], np.zeros((len(names), len(point)))
    if variables.total:
        ranges, rest = variables.high - variables.low, np.ones(len(point))
        rest[moved], rest[len(variables.varied) :] = 0, 0
        shares = rest * (variables.natural(point) + 1e-9 * variables.total)
        follow = -np.outer(ranges[moved], shares / (shares.sum() or 1) / ranges)
    elif not variables.by_design:
        centred = recipe.surface.points - recipe.surface.points.mean(axis=0)
        follow = np.linalg.lstsq(centred[:, moved], centred)[0]
    points = point + steps @ follow
    points[:, moved] = grid
    return points


def surface_chart(recipe: Peak, across: str | None = None, up: str | None = None) -> go.Figure:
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


def _star(recipe: Peak, x: float, y: float) -> go.Scatter:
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


def _contours(recipe: Peak, plane: Slice) -> go.Figure:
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
    corners = scipy.spatial.ConvexHull((places - places.mean()) / places.std()).vertices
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


def _add_tasted(figure: go.Figure, recipe: Peak, places: pd.DataFrame) -> None:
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


def _curve(recipe: Peak, plane: Slice) -> go.Figure:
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


def moves_chart(recipe: Peak) -> go.Figure:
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
