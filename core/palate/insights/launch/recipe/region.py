"""Where a recipe may lie: among the blends of the tasted products, and within the user's limits."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy  # which loads its slower parts on first use

from palate.arrays import Floats, Mask
from palate.errors import InputError, listing
from palate.findings.choices import Brief
from palate.insights.launch.surface import Surface
from palate.insights.launch.variables import Variables, spelled
from palate.study.study import Study

CORNERS, BLENDS, STARTS, MOST_STEPS = 24, 1000, 4, 40
VARIED = "among the things that vary"


@dataclass(frozen=True, eq=False)
class Region:
    """The convex hull of `points`, cut by `rows @ x <= bounds`; all in coded variables."""

    points: Floats
    rows: Floats
    bounds: Floats

    def allows(self, points: Floats) -> Mask:
        """Which of these tasted points are within the limits."""
        return np.all(points @ self.rows.T <= self.bounds + 1e-12, axis=-1)

    def corner(self, direction: Floats) -> Floats:
        """Find the point of the region that lies furthest in a direction."""
        if not len(self.rows):
            return self.points[np.argmax(self.points @ direction)]
        whole = np.ones((1, len(self.points)))
        found = scipy.optimize.linprog(
            -self.points @ direction, self.rows @ self.points.T, self.bounds, whole, [1]
        )
        if found.x is None:
            raise InputError(
                "No blend of the tasted products meets all these limits at once, and the ratings say nothing "
                "about recipes outside what was tasted. Loosen a limit."
            )
        return found.x @ self.points

    def scatter(self, rng: np.random.Generator) -> Floats:
        """Corners, and blends of them."""
        size = self.points.shape[1]
        axes = np.eye(size)[:CORNERS]
        corners = [self.corner(way) for way in (*axes, *-axes, *rng.normal(size=(CORNERS, size)))]
        allowed = self.points[self.allows(self.points)]
        outer = np.unique(np.vstack([corners, allowed]), axis=0)
        shares = rng.dirichlet(np.full(len(outer), 2 / len(outer)), BLENDS)
        return np.vstack([outer, shares @ outer])

    def peak(self, surface: Surface, scatter: Floats) -> Floats:
        """The surface's highest point, climbed to from the best of `scatter`, as a saddle has several tops."""
        starts = scatter[np.argsort(-surface.height(scatter))[:STARTS]]
        return max(
            (self._climb(surface, start) for start in starts), key=lambda top: float(surface.height(top))
        )

    def _climb(self, surface: Surface, point: Floats) -> Floats:
        """Simplicial decomposition: add the corner that lies uphill, and take the best blend of those so far."""
        scale = float(np.ptp(surface.height(self.points))) or 1.0
        corners = point[None]
        shares: Floats = np.ones(1)
        for _ in range(MOST_STEPS):
            slope = surface.slope(point) / scale
            uphill = self.corner(slope)
            if slope @ (uphill - point) < 1e-6:
                break
            corners = np.vstack([corners[shares > 1e-9], uphill])
            shares = _best_blend(surface, corners, np.r_[shares[shares > 1e-9], 0], scale)
            point = shares @ corners
        return point

    def on_edge(self, point: Floats, varied: int) -> bool:
        """Whether the tasted products end here: a small step away from their centre leaves their hull."""
        beyond = point + 0.01 * (point - self.points.mean(axis=0)) * (np.arange(len(point)) < varied)
        blend = np.vstack([self.points.T, np.ones(len(self.points))])
        return scipy.optimize.linprog(np.zeros(len(self.points)), A_eq=blend, b_eq=np.r_[beyond, 1]).x is None


def _best_blend(surface: Surface, corners: Floats, shares: Floats, scale: float) -> Floats:
    found = scipy.optimize.minimize(
        lambda mix: -surface.height(mix @ corners) / scale,
        shares,
        jac=lambda mix: -corners @ surface.slope(mix @ corners) / scale,
        method="SLSQP",
        bounds=[(0, 1)] * len(shares),
        constraints={"type": "eq", "fun": lambda mix: mix.sum() - 1, "jac": np.ones_like},
        tol=1e-12,
    ).x.clip(0)
    return found / found.sum()


@dataclass(frozen=True, eq=False)
class Bounds:
    """A brief's limits and prices by varied descriptor, checked against what was tasted."""

    low: pd.Series
    high: pd.Series
    prices: pd.Series
    ceiling: float | None

    def region(self, variables: Variables, ours: pd.Index, start: str) -> Region:
        """The recipes allowed: blends of `ours`. Designed factors that do not vary are held at the levels of
        `start`."""
        table = variables.table
        low, high = (
            variables.coded(end.combine_first(table.T[start])[table.columns].to_numpy(float))
            for end in (self.low, self.high)
        )
        rows, bounds = np.vstack([np.eye(len(low)), -np.eye(len(low))]), np.r_[high, -low]
        rows, bounds = rows[bounds < 1 - 1e-12], bounds[bounds < 1 - 1e-12]
        if self.ceiling is not None and self.prices.any():
            prices = self.prices.reindex(table.columns, fill_value=0).to_numpy(float)
            row = prices * (variables.high - variables.low) / 2
            room, size = self.ceiling - prices @ variables.natural(np.zeros(len(row))), np.abs(row).max()
            rows, bounds = np.vstack([rows, row / size]), np.r_[bounds, room / size]
        return Region(variables.coded(table.loc[ours].to_numpy(float)), rows, bounds)


def checked_bounds(variables: Variables, ours: pd.Index, brief: Brief) -> Bounds:
    """Raises `InputError` for limits that no recipe in the tasted region can meet."""
    tasted = variables.table.loc[ours, variables.varied]
    low, high, prices = tasted.min(), tasted.max(), pd.Series(0.0, tasted.columns)
    figures = [brief.ceiling, *(cost.price for cost in brief.costs)]
    figures += [end for limit in brief.limits for end in (limit.low, limit.high)]
    if not np.isfinite([figure for figure in figures if figure is not None]).all():
        raise InputError("Limits, costs and the ceiling must be ordinary numbers.")
    for limit in brief.limits:
        [name] = spelled([limit.name], variables.varied, VARIED)
        least, most = (
            -np.inf if limit.low is None else limit.low,
            np.inf if limit.high is None else limit.high,
        )
        if least > most:
            raise InputError(
                f'The limits of "{name}" run from {least:g} down to {most:g}. Give the lower first.'
            )
        if least > high[name] or most < low[name]:
            raise InputError(
                f'The limits leave "{name}" no value in the range that was tasted, {tasted[name].min():.4g} to '
                f"{tasted[name].max():.4g}. Widen them, or taste products there first."
            )
        low[name], high[name] = max(low[name], least), min(high[name], most)
    if (total := variables.total) and not low.sum() - 1e-9 * total <= total <= high.sum() + 1e-9 * total:
        raise InputError(
            f"The mixture cannot add up to {total:g}: within the limits and what was tasted, "
            f"{listing(tasted.columns)} come to between {low.sum():.4g} and {high.sum():.4g}. Loosen a limit."
        )
    for cost in brief.costs:
        prices[spelled([cost.name], variables.varied, VARIED)[0]] = cost.price
    if brief.ceiling is not None:
        if not prices.any():
            raise InputError(
                "A ceiling needs the cost of at least one ingredient. Give the costs, or no ceiling."
            )
        if (cheapest := (tasted @ prices).min()) > brief.ceiling:
            raise InputError(
                f"No recipe in the tasted region costs {brief.ceiling:g} or less: the cheapest costs "
                f"{cheapest:.4g}. Raise the ceiling."
            )
    return Bounds(low, high, prices, brief.ceiling)


def beyond_limits(study: Study, brief: Brief) -> list[str]:
    """Our products that are known to break one of the brief's limits, or its ceiling."""
    table = study.description.loc[study.ours].select_dtypes("number")
    columns = {name.strip().casefold(): table[name] for name in table.columns}
    broken, cost = pd.Series(False, table.index), pd.Series(0.0, table.index)
    for limit in brief.limits:
        if (column := columns.get(limit.name.strip().casefold())) is not None:
            broken |= (column - column.clip(limit.low, limit.high)).abs() > 1e-9
    for each in brief.costs:
        cost += each.price * columns.get(each.name.strip().casefold(), 0)
    return list(table.index[broken | (cost > (np.inf if brief.ceiling is None else brief.ceiling + 1e-9))])
