"""Cuts through the liking surface that pass through the best recipe, for drawing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import Delaunay

from palate.arrays import Floats
from palate.insights.launch.recipe import Recipe

STEPS = 161
ALIKE = 0.999
"""Two variables that correlate this well lie on a line, and span no plane."""


@dataclass(frozen=True, eq=False)
class Cut:
    """Liking less the recipe's, with `up` as the index and `across` as the columns; NaN outside what was tasted.

    `allowed` marks the cells within the limits. Where only one thing can change, there is one row and no `up`.
    """

    across: str
    up: str | None
    heights: pd.DataFrame
    allowed: pd.DataFrame


def by_effect(recipe: Recipe) -> list[str]:
    """The varied descriptors, those first along which the surface changes most."""
    steps = np.linspace(-1, 1, 5)[:, None]

    def effect(name: str) -> float:
        return -float(np.ptp(recipe.surface.height(_through(recipe, [name], steps))).round(6))

    return sorted(recipe.variables.varied, key=effect)


def partners(recipe: Recipe, across: str) -> list[str]:
    """What can go up the plot beside `across`, the most telling first."""
    table = recipe.variables.table
    likeness = table.corrwith(table[across]).abs()
    names = [name for name in by_effect(recipe) if likeness[name] < ALIKE]
    # Traits that go together would squeeze the tasted region to a sliver.
    return sorted(names, key=lambda name: likeness[name] > 0.7)


def cut(recipe: Recipe, across: str | None = None, up: str | None = None) -> Cut:
    across = across or by_effect(recipe)[0]
    up = up or next(iter(partners(recipe, across)), None)
    variables, names, steps = recipe.variables, [across, up] if up else [across], np.linspace(-1, 1, STEPS)
    columns = variables.table.columns.get_indexer(pd.Index(names))
    grid = np.stack(np.meshgrid(*[steps] * len(names)), axis=-1).reshape(-1, len(names))
    points = _through(recipe, names, grid)
    heights = recipe.surface.height(points) - recipe.surface.height(recipe.point)
    values, bounds = variables.natural(points)[:, : len(variables.varied)], recipe.bounds
    if up:
        heights[Delaunay(recipe.surface.points[:, columns]).find_simplex(grid, tol=1e-9) < 0] = np.nan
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
    return Cut(across, up, *tables)


def _through(recipe: Recipe, names: list[str], grid: Floats) -> Floats:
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
