"""The main findings as bars and points. A page draws the same shape, unless it has a richer chart of its own."""

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.charts.drivers import ACROSS_RANGE, driver_labels, shown_levels
from palate.charts.groups import group_colours
from palate.charts.labels import clipped, spaced_labels
from palate.charts.launch import range_labels, reach_axis, step_labels
from palate.charts.league import people_note, product_labels
from palate.charts.part_worths import labelled_worths
from palate.charts.penalties import answer_labels, leading_answers
from palate.charts.preference_map import MOST_NAMED, drawn_people
from palate.charts.shapes import MAP_LINES, Bars, Line, Points, Scatter, Series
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
from palate.insights.league.standings import LEADER, LETTERS, LEVEL_WITH, STANDING, League
from palate.insights.tastes.preference_map import Cells, arrows
from palate.models.fitted import Fitted
from palate.models.luaces import voronoi
from palate.stats.significance import HIGH, LOW

MOST_BARS = 20
MOST_DRIVERS, MOST_ARROWS = 8, 5
MOST_PRODUCTS = 12
LONGEST_RANGE = 100
MOST_POINTS = 1000
FRINGE = 0.03
"""The share of people at each edge who may fall off a slide's map, so that a few do not shrink the rest to a clump."""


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
        _with_figures(table, league.measure),
        [Series(league.measure, ACCENT, _figures(table, league.measure, LOW, HIGH), level)],
        league.axis + people_note(table),
        f"{part}Bars start at the average product. Solid ones are not significantly different from the leader."
        + " Nor are any two that share a letter." * (LETTERS in table),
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
        "Pale bars are neither significantly different nor shown to be equal.",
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
        _with_figures(table, found.measure),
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


def map_points(fitted: Fitted, cells: Cells) -> Scatter:
    """The page's map: people, tasted products, the cells' borders, and the attributes' arrows."""
    embedding, tasted, colours = fitted.suite.embedding, fitted.ratings.tasted, group_colours(fitted.names)
    products, ids = embedding.products[tasted], fitted.study.products.index[tasted]
    people = fitted.rng("slide").permutation(drawn_people(fitted))[:MOST_POINTS]
    inner = np.vstack([products, np.quantile(embedding.consumers[people], [FRINGE, 1 - FRINGE], axis=0)])
    room = 0.07 * np.maximum(np.ptp(inner, axis=0), 1e-3)
    low, high = inner.min(axis=0) - room, inner.max(axis=0) + room
    spare = ((high - low) / MAP_LINES).max() * np.array(MAP_LINES) - (
        high - low
    )  # so that it fills the slide
    low, high = low - spare / 2, high + spare / 2
    inside = ((embedding.consumers[people] >= low) & (embedding.consumers[people] <= high)).all(axis=1)
    people = people[inside]
    few, rising, middle = (
        cells.by_product and len(ids) <= MOST_NAMED,
        arrows(fitted).head(MOST_ARROWS),
        (low + high) / 2,
    )
    tips = middle + rising[["x", "y"]].to_numpy() * (high - low).min() * 0.45
    borders = voronoi.cells(cells.seeds, low, high, cells.handicaps)
    named = pd.DataFrame(products, ids)[: len(ids) * few]
    if not cells.by_product:
        middles = [
            each.mean(axis=0) if len(each) else seed for seed, each in zip(cells.seeds, borders, strict=True)
        ]
        seeds = pd.DataFrame(middles, [cells.name(row) for row in range(len(cells.seeds))])
        named = pd.concat([named, seeds.head(MOST_PRODUCTS)])
    names, places = [clipped(name) for name in (*named.index, *rising.index)], np.vstack([named, tips])
    labels, own = (
        spaced_labels(
            names, places, (high - low)[0] / MAP_LINES[0], len(named), middle, embedding.consumers[people]
        ),
        len(ids) * few,
    )
    series = [
        Points("Products", GREY, products, square=True, labels=labels[:own]),
        Points(cells.factor, ACCENT, places[own : len(named)], labels=labels[own : len(named)], marked=False),
        Points("Attributes", GREY, tips, labels=labels[len(named) :], marked=False),
    ]
    for number, name in enumerate(fitted.names):
        rows = people[fitted.suite.labels[people] == number]
        series.append(
            Points(name if fitted.n_segments > 1 else "Consumers", colours[name], embedding.consumers[rows])
        )
    lines = [Line(GREY, np.vstack([each, each[:1]])) for each in borders[:MOST_NAMED] if len(each)]
    lines += [Line(GREY, np.array([middle, tip]), arrow=True) for tip in tips]
    keys = {
        "People lie near the products that they like.": True,
        f"A cell holds those who lie nearest to its {'product' if cells.by_product else cells.factor}.": True,
        "An arrow points toward more of an attribute.": len(tips),
        f"{len(inside):,} consumers were picked at random.": len(inside) < fitted.suite.usable.sum(),
        f"People beyond the edge: {np.sum(~inside):,}.": not inside.all(),
    }
    key = " ".join(key for key, applies in keys.items() if applies)
    return Scatter([each for each in series if len(each.places)], low, high, key, lines)


def _with_figures(table: pd.DataFrame, measure: str) -> list[str]:
    """The products' labels, each with its mean and any letters."""
    letters = table[LETTERS] if LETTERS in table else [""] * len(table)
    rows = zip(product_labels(table), table[measure], letters, strict=True)
    return [f"{label}: {mean:.2f} {own}".strip() for label, mean, own in rows]
