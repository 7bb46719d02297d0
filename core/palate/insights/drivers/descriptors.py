"""Drivers of liking as people read them: the headline, what supports it, and the table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.insights.drivers import driver_words as words
from palate.insights.drivers.graded import MARKET, Graded, graded_drivers
from palate.insights.grades import LIKELY, UNCLEAR, percent
from palate.models.fitted import Fitted
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import HIGH, LOW

DRIVER, EFFECT, PROBABILITY = "Attribute or factor", "Effect", "Chance (%)"
DIRECTIONS = {"more": "More", "less": "Less", "middle": "The middle"}


@dataclass(frozen=True, eq=False)
class Drivers:
    """The attributes and factors that are linked to liking.

    Attributes:
        table: a row per group and `DRIVER`, with its `EFFECT` in rating points. The best of each graded family come
            first. It has no rows where drivers cannot be sought.
        probability: that the `finding` is right; None where nothing was found.
        brief: the few of the `points` that belong beside the finding wherever it stands.
        phrases: by group, what it is shown or likely to like, such as `more tender`.
    """

    graded: Graded
    table: pd.DataFrame
    finding: str
    probability: float | None
    points: list[str]
    brief: list[str]
    phrases: dict[str, list[str]]
    unit: str


def drivers(fitted: Fitted) -> Drivers:
    """Regress the products' mean liking on each attribute and designed factor, and grade the links.

    Args:
        fitted: an analysis; pass `fitted.grouped` for its default groups in place of its segments.

    Returns:
        For the market and each group, effects in rating points across an attribute's range, with r and p.
    """
    return describe_drivers(graded_drivers(fitted), "rank" if fitted.study.ranked else "point")


def describe_drivers(graded: Graded, unit: str = "point") -> Drivers:
    """`unit` is what liking is measured in."""
    leading = {group: graded.leading(group) for group in graded.means.columns}
    phrases = {
        WHOLE_MARKET if group == MARKET else group: [
            words.wish(link, graded) + " (likely)" * (link["grade"] == LIKELY) for _, link in rows.iterrows()
        ]
        for group, rows in leading.items()
    }
    table = _table(graded, leading)
    if graded.links["p"].isna().all():
        return Drivers(graded, table[:0], words.not_sought(graded), None, [], [], phrases, unit)
    finding, probability, points, brief = words.summary(graded, leading[MARKET], phrases, unit)
    return Drivers(graded, table, finding, probability, points, brief, phrases, unit)


def _table(graded: Graded, leading: dict[str, pd.DataFrame]) -> pd.DataFrame:
    first = [name for rows in leading.values() for name in rows["descriptor"]]
    order = pd.Index([*first, *graded.ranked()["descriptor"], *graded.links["descriptor"]]).unique()
    links = graded.links.iloc[
        np.argsort(order.get_indexer(pd.Index(graded.links["descriptor"])), kind="stable")
    ]
    factor = links["descriptor"].isin(graded.designed) & ~links["descriptor"].isin(graded.numeric)
    return pd.DataFrame(
        {
            "Group": links["group"].replace(MARKET, WHOLE_MARKET),
            DRIVER: links["descriptor"],
            "Grade": links["grade"],
            PROBABILITY: links["probability"].where(links["grade"] != UNCLEAR).map(percent).astype(float),
            "Liked": links["direction"].map(DIRECTIONS).mask(factor, links["level"]),
            EFFECT: links["effect"],
            LOW: links["effect"] - links["half_width"],
            HIGH: links["effect"] + links["half_width"],
            "Optimum": links["optimum"].where(links["descriptor"].isin(graded.numeric)),
            "r": links["r"],
            "p-value": links["p"],
            "Note": links["descriptor"].map(words.table_notes(graded)),
        }
    ).reset_index(drop=True)


def moved_table(graded: Graded) -> pd.DataFrame:
    """Which attributes each factor moves, in the attributes' own units."""
    names = ["Factor", "Attribute", "Highest at", "Lowest at", "Difference", "p-value"]
    return graded.moved.iloc[:, :-1].set_axis(names, axis=1) if len(graded.moved) else pd.DataFrame()


@dataclass(frozen=True, eq=False)
class Response:
    """One descriptor against mean liking.

    Attributes:
        products: by product, the descriptor's `Value` and the market's mean `Liking`.
        curves: by value of the descriptor, each group's fitted line, or its parabola where the middle is best.
        grade: of the market's link.
    """

    descriptor: str
    products: pd.DataFrame
    curves: pd.DataFrame
    finding: str
    grade: str


def plottable(found: Drivers) -> list[str]:
    """The descriptors that have a `scatter`, in the order of the table."""
    graded = found.graded
    return [name for name in found.table[DRIVER].unique() if name in graded.numeric and name in graded.values]


def scatter(found: Drivers, descriptor: str) -> Response:
    """Regress mean liking on one of the `plottable` descriptors, for the market and each group."""
    graded = found.graded
    values, links = graded.values[descriptor].dropna(), graded.links[graded.links["descriptor"] == descriptor]
    grid, curves = np.linspace(values.min(), values.max(), 40), {}
    for group, direction in links[["group", "direction"]].to_numpy():
        means, degree = graded.means[group][values.index].dropna(), 2 if direction == "middle" else 1
        if values[means.index].nunique() > degree:
            curve = np.polynomial.Polynomial.fit(values[means.index], means, degree)
            curves[WHOLE_MARKET if group == MARKET else group] = curve(grid)
    link = links.iloc[0]
    finding = (
        words.unclear_link(link, graded)
        if link["grade"] == UNCLEAR
        else words.claim(link, graded, found.unit)
    )
    products = pd.DataFrame({"Value": values, "Liking": graded.means[MARKET][values.index]}).rename_axis(
        "Product"
    )
    return Response(descriptor, products, pd.DataFrame(curves, grid), finding, link["grade"])
