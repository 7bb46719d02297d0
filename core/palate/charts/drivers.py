"""How the segments differ: decile scores, drivers and their scatter plots."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from palate.charts.groups import group_colours
from palate.charts.labels import clipped, spaced_labels
from palate.charts.shapes import Bars, Line, Points, Scatter, Series, figures, room_for
from palate.charts.style import GREY
from palate.insights.drivers.deciles import Deciles
from palate.insights.drivers.descriptors import DRIVER, EFFECT, Drivers, Response

MOST_LEVELS = 20
MOST_NAMED = 40
LONGEST_NAME = 18
PLOT_LINES = (30, 20)
"""A scatter plot spans about this many lines of a label, across and up."""
SPAN = " (best less worst)"
ACROSS_RANGE = "Change in liking from its lowest to its highest (rating points)"
MOST_DRIVERS = 8


def shown_levels(deciles: Deciles) -> pd.DataFrame:
    """The table's rows for the levels that have most products, in their own order."""
    table = deciles.table
    sizes = table.drop_duplicates("level").nlargest(MOST_LEVELS, "n_products")
    return table[table["level"].isin(sizes["level"])]


def driver_labels(drivers: Drivers, names: Iterable[str]) -> list[str]:
    """An effect that is no rise or fall says what it is."""
    links = drivers.graded.links
    spans = set(links["descriptor"][links["direction"].isin(["level", "middle"])])
    return [name + SPAN if name in spans else name for name in names]


def response_points(response: Response, segments: Sequence[str]) -> Scatter:
    """The products by one attribute and the market's mean liking, with each group's fitted line."""
    colours, places = group_colours(list(segments)), response.products.dropna()
    lines = [
        Line(colours[str(group)], np.c_[curve.index, curve], name=str(group))
        for group, curve in response.curves.items()
    ]
    everything = np.vstack([places, *(line.places for line in lines)])
    span = np.maximum(np.ptp(everything, axis=0), 1e-9)
    low, high = everything.min(axis=0) - 0.12 * span, everything.max(axis=0) + 0.12 * span
    names = [clipped(name, LONGEST_NAME) * (len(places) <= MOST_NAMED) for name in places.index]
    in_lines = everything / (high - low) * PLOT_LINES
    labels = spaced_labels(names, in_lines[: len(names)], 1, dots=in_lines[len(names) :])
    points = Points("Products", GREY, places.to_numpy(), True, labels, names=list(places.index))
    key = (
        "Each square is a product's mean, and "
        f"{'each line a group' if len(lines) > 1 else 'the line the market'}'s trend."
    )
    return Scatter([points], low, high, key, lines, (response.descriptor, "Mean liking"), measured=True)


def decile_bars(deciles: Deciles) -> Bars:
    table = shown_levels(deciles)
    colours = group_colours(list(table["segment"].unique()))
    return Bars(
        list(table["level"].unique()),
        [
            Series(str(name), colours[str(name)], rows[["score", "low", "high"]].to_numpy(float))
            for name, rows in table.groupby("segment", sort=False)
        ],
        "Decile score; higher is liked more",
        f"Bars start at the average, {deciles.middle:g}.",
        deciles.middle,
        (1, 2 * deciles.middle - 1),
        upright=True,
    )


def driver_bars(drivers: Drivers, segments: list[str]) -> Bars:
    names = drivers.table[DRIVER].unique()[: min(MOST_DRIVERS, room_for(len(segments) + 1))]
    colours, series = group_colours(segments), []
    for group, rows in drivers.table.groupby("Group", sort=False):
        own = rows.set_index(DRIVER).reindex(names)
        shown = own["Grade"].isin(["shown", "likely"]).tolist()
        series.append(Series(str(group), colours[str(group)], figures(own, EFFECT), shown))
    return Bars(
        driver_labels(drivers, names),
        series,
        ACROSS_RANGE,
        "Pale bars are unclear: neither shown nor likely to drive liking.",
    )
