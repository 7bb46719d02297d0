"""The main charts reduced to bars and points, which is what PowerPoint can hold as editable charts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.charts.drivers import ACROSS_RANGE, driver_labels, shown_levels
from palate.charts.groups import group_colours
from palate.charts.labels import spaced_labels
from palate.charts.launch import range_labels, reach_axis, step_labels
from palate.charts.league import people_note, product_labels
from palate.charts.part_worths import labelled_worths
from palate.charts.penalties import answer_labels, leading_answers
from palate.charts.preference_map import MOST_NAMED, drawn_people
from palate.charts.small_tests import lettered
from palate.charts.style import ACCENT, GREY
from palate.insights.comparison.prediction_error import ERROR
from palate.insights.drivers.deciles import Deciles
from palate.insights.drivers.descriptors import DRIVER, EFFECT, Drivers
from palate.insights.drivers.part_worths import WORTH, Conjoint, clear_factors
from palate.insights.drivers.penalties import CLEAR, SHARE, Effects
from palate.insights.drivers.product_penalties import ByProduct
from palate.insights.launch.advice import REACH, Advice
from palate.insights.launch.top_boxes import Turf
from palate.insights.league import small_tests
from palate.insights.league.parity import GAP, IN_BRIEF, UNSURE, VERDICT, Parity
from palate.insights.league.small_tests import Outcome, SmallTest
from palate.insights.league.standings import LEADER, LEVEL_WITH, STANDING, League
from palate.insights.tastes.preference_map import frame
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LOW

MOST_BARS = 20
MOST_DRIVERS = 8
MOST_PRODUCTS = 12
LONGEST_RANGE = 100
MOST_POINTS = 1000
MAP_LINES = (48, 26)
"""A slide's map is about this wide and high, in lines of a label."""


@dataclass(frozen=True, eq=False)
class Series:
    """`figures` has a row per category: the value, and the low and high end of its interval."""

    name: str
    colour: str
    figures: Floats
    solid: Sequence[bool] | None = None


@dataclass(frozen=True, eq=False)
class Bars:
    """Bars grow from `baseline`. `key` says in words what the pale ones and the whiskers mean."""

    categories: list[str]
    series: list[Series]
    axis: str
    key: str
    baseline: float = 0
    limits: tuple[float, float] | None = None
    upright: bool = False
    percents: bool = False
    """Each bar is labelled with its figure, as a percent."""


@dataclass(frozen=True, eq=False)
class Points:
    name: str
    colour: str
    places: Floats
    square: bool = False
    labels: Sequence[tuple[str, str]] = ()
    """Each point's text, which may be empty, and the side that it stands on."""


@dataclass(frozen=True, eq=False)
class Scatter:
    """Drawn on equal scales, over at least the box from `low` to `high`."""

    series: list[Points]
    low: Floats
    high: Floats
    key: str


def _figures(table: pd.DataFrame, *columns: str) -> Floats:
    return table[list(columns)].to_numpy(float)


def league_bars(league: League) -> Bars:
    table = league.table.head(MOST_BARS if len(league.table) <= MOST_BARS else 15)
    level = table[STANDING].isin([LEADER, LEVEL_WITH]).tolist()
    part = (
        f"These are the best {len(table)} of {len(league.table):,}. "
        if len(table) < len(league.table)
        else ""
    )
    return Bars(
        product_labels(table),
        [Series(league.measure, ACCENT, _figures(table, league.measure, LOW, HIGH), level)],
        league.axis + people_note(table),
        f"{part}Bars start at the average product. Solid ones are not significantly different from the leader.",
        round(float(league.table[league.measure].mean()), 2),
    )


def decile_bars(deciles: Deciles) -> Bars:
    table = shown_levels(deciles)
    colours = group_colours(list(table["segment"].unique()))
    return Bars(
        list(table["level"].unique()),
        [
            Series(str(name), colours[str(name)], _figures(rows, "score", "low", "high"))
            for name, rows in table.groupby("segment", sort=False)
        ],
        "Decile score; higher is liked more",
        f"Bars start at the average, {deciles.middle:g}.",
        deciles.middle,
        (1, 2 * deciles.middle - 1),
        upright=True,
    )


def driver_bars(drivers: Drivers, segments: list[str]) -> Bars:
    names = drivers.table[DRIVER].unique()[: min(MOST_DRIVERS, max(MOST_BARS // (len(segments) + 1), 3))]
    colours, series = group_colours(segments), []
    for group, rows in drivers.table.groupby("Group", sort=False):
        own = rows.set_index(DRIVER).reindex(names)
        shown = own["Grade"].isin(["shown", "likely"]).tolist()
        series.append(Series(str(group), colours[str(group)], _figures(own, EFFECT, LOW, HIGH), shown))
    return Bars(
        driver_labels(drivers, names),
        series,
        ACROSS_RANGE,
        "Pale bars are unclear: neither shown nor likely to drive liking.",
    )


def answer_bars(effects: Effects) -> Bars:
    """Penalties or lifts, for the whole market."""
    shown = leading_answers(effects)
    return Bars(
        [f"{label} ({share:.0f}%)" for label, share in shown[SHARE].items()],
        [Series(effects.measure, ACCENT, _figures(shown, effects.measure, LOW, HIGH), shown[CLEAR].tolist())],
        f"{effects.measure} (rating points)",
        "In brackets is the share of all answers. Pale bars could be chance.",
    )


def product_answer_bars(effects: ByProduct) -> Bars:
    """Each product's weightiest penalty or lift."""
    table = effects.leading.head(MOST_PRODUCTS)
    labels = zip(table["Product"], answer_labels(table), table[SHARE], strict=True)
    return Bars(
        [f"{product} · {label} ({share:.0f}%)" for product, label, share in labels],
        [Series(effects.measure, ACCENT, _figures(table, effects.measure, LOW, HIGH))],
        f"{effects.measure} (rating points)",
        "Each bar is a product's weightiest answer, with the share who gave it.",
    )


def worth_bars(design: Conjoint) -> Bars:
    table, colours = labelled_worths(design), group_colours(list(design.groups[1:] or design.groups))
    labels = list(table["label"].unique()[:MOST_BARS])
    own = {
        group: table[table["Group"] == group].set_index("label").reindex(labels) for group in design.groups
    }
    solid = (
        None if len(own) > 1 else own[design.groups[0]]["Factor"].isin(clear_factors(design.tests)).tolist()
    )
    return Bars(
        labels,
        [Series(name, colours[name], _figures(rows, WORTH, LOW, HIGH), solid) for name, rows in own.items()],
        "Part-worth: liking against the average level",
        "The groups' bars describe them, and are not tested."
        if solid is None
        else "Pale bars could be chance.",
    )


def parity_bars(parity: Parity) -> Bars:
    table = parity.table.head(MOST_BARS)
    return Bars(
        list(table.index + ": " + table[VERDICT].map(IN_BRIEF)),
        [Series(GAP, ACCENT, _figures(table, GAP, LOW, HIGH), (table[VERDICT] != UNSURE).tolist())],
        f"Difference from {parity.benchmark} (rating points)",
        "For pale bars the panel cannot tell.",
    )


def outcome_bars(found: Outcome, aspect: str) -> Bars:
    if found.spread is not None:
        shares = _figures(
            found.spread.reindex(columns=[small_tests.SHARE, LOW, HIGH]), small_tests.SHARE, LOW, HIGH
        )
        series = [Series("Ratings", ACCENT, shares)]
        return Bars(list(found.spread.index), series, "Share of ratings (%)", "", upright=True, percents=True)
    table = found.table.head(MOST_BARS)
    series = [
        Series(found.measure, ACCENT, _figures(table, found.measure, LOW, HIGH), found.leading[:MOST_BARS])
    ]
    if found.kind is SmallTest.PAIRED:
        return Bars(
            list(table.index),
            series,
            "People who prefer it (%)",
            "",
            limits=(0, 100),
            upright=True,
            percents=True,
        )
    key = "Bars start at the average product."
    return Bars(
        lettered(table),
        series,
        f"{found.measure} {aspect}{people_note(table)}",
        key,
        round(float(found.table[found.measure].mean()), 2),
    )


def reach_bars(advice: Advice) -> Bars:
    steps = advice.steps
    return Bars(
        step_labels(steps["Product"]),
        [Series(REACH, ACCENT, _figures(steps, REACH, LOW, HIGH), steps["In the range"].tolist())],
        reach_axis(advice),
        "Each bar adds a product to those before it. Pale ones lie beyond the range.",
        limits=(0, 100),
        upright=True,
        percents=True,
    )


def turf_bars(advice: Turf) -> Bars:
    """Ranges are named in full where they fit, and otherwise by what each changes in the one before."""
    steps, labels = advice.steps, list(advice.steps["Products"])
    if max(map(len, labels)) > LONGEST_RANGE:
        labels = [" ".join(lines) for lines in range_labels(advice.ranges)]
    return Bars(
        labels,
        [Series(REACH, ACCENT, _figures(steps, REACH, LOW, HIGH), steps["Chosen"].tolist())],
        reach_axis(advice),
        "Each bar is the best range with one product more. The solid one is advised.",
        limits=(0, 100),
        percents=True,
    )


def error_bars(errors: pd.DataFrame) -> Bars:
    return Bars(
        list(errors["Model"]),
        [Series(ERROR, ACCENT, _figures(errors, ERROR, LOW, HIGH), [row == 0 for row in range(len(errors))])],
        "Pairs in the wrong order (%); lower is better",
        "Guessing gets 50%.",
        limits=(0, max(50, 10 * np.ceil(np.nanmax(_figures(errors, ERROR, HIGH)) / 10))),
    )


def map_points(fitted: Fitted) -> Scatter:
    embedding, ids, colours = fitted.suite.embedding, fitted.study.products.index, group_colours(fitted.names)
    people = fitted.rng("slide").permutation(drawn_people(fitted))[:MOST_POINTS]
    low, high = frame(fitted)
    line = float(((high - low) / MAP_LINES).max())
    labels = spaced_labels(list(ids), embedding.products, line) if len(ids) <= MOST_NAMED else []
    series = [Points("Products", GREY, embedding.products, square=True, labels=labels)]
    for number, name in enumerate(fitted.names):
        if len(rows := people[fitted.suite.labels[people] == number]):
            label = name if fitted.n_segments > 1 else "Consumers"
            series.append(Points(label, colours[name], embedding.consumers[rows]))
    # LibreOffice drops a first series that is not the longest.
    series.sort(key=lambda each: -len(each.places))
    keys = {
        f"{len(people):,} consumers are drawn, at random.": len(people) < fitted.suite.usable.sum(),
        "Names that would overlap are left off.": any(not text for text, _ in labels),
    }
    return Scatter(series, low, high, " ".join(key for key, applies in keys.items() if applies))
