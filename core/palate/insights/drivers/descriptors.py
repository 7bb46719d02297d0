"""Drivers of liking: which descriptors matter to the market and to each segment, and which way."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.errors import InputError, listing
from palate.insights.drivers.descriptor_families import Family, families, numbers
from palate.insights.drivers.regression import Line, Response, comparable_liking
from palate.models.fitted import Fitted
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import HIGH, LEVEL, LOW, holm, margin, two_sided

MOST_FAMILIES = 60
LEAST_KEPT = 0.4
"""A driver keeps this share of its slope when the other drivers are held fixed."""
MORE, LESS, MIDDLE, CHANCE = "More is liked", "Less is liked", "Best in the middle", "Could be chance"
SHOWN = (MORE, LESS, MIDDLE)
"""The readings that are findings."""
COLUMNS = [
    "Group",
    "Descriptor",
    "Effect",
    LOW,
    HIGH,
    "Reading",
    "Optimum",
    "Optimum from",
    "Optimum to",
    "Moves with",
]
NOTE = (
    "The effect is the change in liking, in rating points, when a descriptor rises by its usual variation "
    "between products (one standard deviation). Descriptors that move together are tested as one, since the "
    "ratings cannot say which of them acts. The risk that anything here is called a driver by chance is 5%, "
    "which takes more than an interval clear of zero. A driver goes with liking; only an experiment shows "
    "that it causes it."
)


@dataclass(frozen=True, eq=False)
class Drivers:
    """The descriptors that go with liking.

    Attributes:
        table: `COLUMNS`, by group and family of descriptors, strongest family first.
        phrases: by group, what it is shown to like, such as `more "tender"`.
    """

    table: pd.DataFrame
    phrases: dict[str, list[str]]
    finding: str


def responses(fitted: Fitted) -> dict[str, Response]:
    """The whole market, then each segment where there are several."""
    liking, labels = comparable_liking(fitted.ratings), fitted.suite.labels
    members = {WHOLE_MARKET: labels >= 0} | {
        name: labels == number for number, name in enumerate(fitted.names)
    }
    return {name: Response(fitted.ratings, liking, mask) for name, mask in members.items()}


def drivers(fitted: Fitted) -> Drivers:
    values = numbers(fitted)
    tasted = values[fitted.ratings.tasted]
    related = dict(list(families(tasted).items())[:MOST_FAMILIES])
    standard = (values - tasted.mean()) / tasted.std(ddof=0)
    groups, rows = responses(fitted), []
    for group, response in groups.items():
        for name, others in related.items():
            if figures := _figures(response, standard[name].to_numpy(), tasted[name]):
                rows.append({"Group": group, "Descriptor": name, "Moves with": _listed(others)} | figures)
    if not rows:
        cause = "there are too few products or consumers" if related else "the products have no descriptors"
        return Drivers(
            pd.DataFrame(columns=COLUMNS),
            {group: [] for group in groups},
            f"No drivers can be sought, as {cause}.",
        )
    table = pd.DataFrame(rows)
    table.loc[(table["Group"] != WHOLE_MARKET) & (not fitted.groups_are_real), ["slope", "bend"]] = np.nan
    slope, bend = (holm(table[["slope", "bend"]].to_numpy()) < LEVEL).T
    table["Reading"] = np.select([bend, slope & (table["Effect"] > 0), slope], [MIDDLE, MORE, LESS], CHANCE)
    table.loc[~bend, ["Optimum", "Optimum from", "Optimum to"]] = np.nan
    wholes = pd.DataFrame(
        {
            name: standard[name] + standard[list(others)] @ list(others.values())
            for name, others in related.items()
        }
    )
    wholes = wholes / wholes.std()
    for group, response in groups.items():
        _mark_followers(table, group, response, wholes)
    weight = table["Effect"].abs() + 100 * table["Reading"].isin(SHOWN)
    table = table.loc[
        weight.groupby(table["Descriptor"]).transform("max").sort_values(ascending=False, kind="stable").index
    ]
    phrases = {
        group: _phrases(table[table["Group"] == group], related, fitted.study.traits) for group in groups
    }
    return Drivers(table[COLUMNS].reset_index(drop=True), phrases, _finding(phrases))


def _figures(response: Response, standard: Floats, tasted: pd.Series) -> dict[str, Any]:
    """The slope and its p-value; and, where liking peaks inside the tasted range, the peak and that of the bend."""
    if (line := response.fit(standard[:, None])) is None:
        return {}
    effect, give = line.slopes[0], float(margin(np.sqrt(line.covariance[0, 0]), line.freedom))
    figures = {"Effect": effect, LOW: effect - give, HIGH: effect + give, "slope": _chance(line)}
    figures |= dict.fromkeys(["bend", "Optimum", "Optimum from", "Optimum to"], np.nan)
    if (curve := response.fit(np.c_[standard, standard**2])) is not None:
        rise, bend = curve.slopes
        figures["bend"] = 1.0
        if bend < -1e-9:
            gradient = np.array([-1 / (2 * bend), rise / (2 * bend**2)])
            give = float(margin(np.sqrt(abs(gradient @ curve.covariance @ gradient)), curve.freedom))
            peak = tasted.mean() + tasted.std(ddof=0) * (-rise / (2 * bend) + np.array([0, -give, give]))
            if tasted.quantile(0.1) < peak[0] < tasted.quantile(0.9):
                ends = np.clip(peak, tasted.min(), tasted.max())
                figures |= {
                    "bend": _chance(curve),
                    "Optimum": ends[0],
                    "Optimum from": ends[1],
                    "Optimum to": ends[2],
                }
    return figures


def _chance(line: Line) -> float:
    return float(two_sided(line.scores(), line.freedom)[-1])


def _listed(others: Family) -> str:
    return ", ".join(name + (" (opposite)" if sign < 0 else "") for name, sign in others.items())


def _mark_followers(table: pd.DataFrame, group: str, response: Response, wholes: pd.DataFrame) -> None:
    """A slope that vanishes once the other drivers are held fixed is credited to them. Each is held by its
    whole family: one noisy member would leave some of its effect for a bystander to claim."""
    sloped = table[(table["Group"] == group) & table["Reading"].isin([MORE, LESS])].sort_values("slope")
    leaders = sloped
    while len(leaders) > 1:
        weakest = len(leaders) - 1
        if line := response.fit(wholes[list(leaders["Descriptor"])].to_numpy()):
            kept = line.slopes / leaders["Effect"].to_numpy()
            holds = (kept > LEAST_KEPT) & (two_sided(line.scores(), line.freedom) < LEVEL / len(sloped))
            if holds.all():
                break
            weakest = int(np.where(holds, np.inf, np.abs(line.scores()) * np.sign(kept)).argmin())
        leaders = leaders.drop(leaders.index[weakest])
    for row, name in sloped["Descriptor"].drop(leaders.index).items():
        closest = wholes[list(leaders["Descriptor"])].corrwith(wholes[name]).abs().idxmax()
        table.loc[row, "Reading"] = f"Follows {closest}"


def _phrases(rows: pd.DataFrame, related: dict[str, Family], traits: list[str]) -> list[str]:
    """A family is never spoken of by one member alone. Its second is one that people can taste, if it has any."""
    rows, phrases = rows[rows["Reading"].isin(SHOWN)].sort_values("Effect", key=abs, ascending=False), []
    for name, reading, optimum in zip(rows["Descriptor"], rows["Reading"], rows["Optimum"], strict=True):
        others, sign = related[name], 1 if reading == MORE else -1
        phrase = f'"{name}" near {optimum:.3g}' if reading == MIDDLE else _way(name, sign)
        if others:
            second = min(others, key=lambda other: other not in traits)
            partner = f'"{second}"' if reading == MIDDLE else _way(second, sign * others[second])
            phrase += f" (which goes with {partner}{', among others' if len(others) > 1 else ''})"
        phrases.append(phrase)
    return phrases


def _way(name: str, sign: int) -> str:
    return f'{"more" if sign > 0 else "less"} "{name}"'


def _finding(phrases: dict[str, list[str]]) -> str:
    segments = {group: liked for group, liked in phrases.items() if liked and group != WHOLE_MARKET}
    if segments:
        return "; ".join(f"{group} likes {liked[0]}" for group, liked in segments.items()) + "."
    if liked := phrases[WHOLE_MARKET]:
        return f"The market likes {' and '.join(liked[:2])}."
    return "No descriptor is shown to drive liking: each link seen here could be chance."


def response_curves(fitted: Fitted, descriptor: str, points: int = 40) -> pd.DataFrame:
    """`Group`, `Value` and `Liking` above the average product, with a 95% band, over the tasted range."""
    values = numbers(fitted)
    if descriptor not in values:
        raise InputError(
            f'The rankers use no descriptor "{descriptor}". Choose from {listing(values.columns)}.'
        )
    tasted = values[descriptor][fitted.ratings.tasted]
    grid = np.linspace(tasted.min(), tasted.max(), points)
    known, wanted = (
        ((each - tasted.mean()) / tasted.std(ddof=0))[:, None] ** [1, 2]
        for each in (values[descriptor].to_numpy(), grid)
    )
    wanted = wanted - known[fitted.ratings.tasted].mean(axis=0)
    curves = []
    for group, response in responses(fitted).items():
        if line := response.fit(known) or response.fit(known[:, :1]):
            terms = wanted[:, : len(line.slopes)]
            liking, give = (
                terms @ line.slopes,
                margin(np.sqrt(np.abs(np.vecdot(terms @ line.covariance, terms))), line.freedom),
            )
            curves.append(
                pd.DataFrame(
                    {"Group": group, "Value": grid, "Liking": liking, LOW: liking - give, HIGH: liking + give}
                )
            )
    return (
        pd.concat(curves, ignore_index=True)
        if curves
        else pd.DataFrame(columns=["Group", "Value", "Liking", LOW, HIGH])
    )
