"""Where do people and products sit?"""

from functools import partial

import numpy as np
import pandas as pd

from palate.charts.labels import clipped, spaced_labels
from palate.charts.shapes import MAP_LINES, Line, Points, Scatter, group_colours
from palate.charts.style import ACCENT, GREY
from palate.errors import counted
from palate.findings.finding import Finding, non_empty
from palate.findings.grades import SHOWN, grade
from palate.findings.phrasing import named
from palate.findings.subject import Subject
from palate.insights import sources
from palate.insights.cautions import across_blocks
from palate.insights.group_means import ends, means_of
from palate.insights.liking import liking
from palate.insights.rankers import as_given
from palate.insights.tastes.certainty import tastes_differ
from palate.insights.tastes.preference_map.chart import ARROWS, MOST_NAMED, drawn_people, map_chart
from palate.insights.tastes.preference_map.geometry import (
    COUNTED,
    PREDICTED,
    SHARE,
    Cells,
    arrows,
    favourites,
    first_cells,
    is_a_guess,
    percent,
    third_axis_gain,
    third_axis_pays,
)
from palate.models.fitted import Fitted
from palate.models.luaces import voronoi

MOST_SELECTED = 4
REPORT_WIDTH, REPORT_HEIGHT = 800, 560
DIAMONDS = (
    "A diamond is a level's average product. It may lie in another level's cell, if its own products are so "
    "scattered that people near it like that other level more."
)
FIRST_CHOICES = (
    "A cell's percentage is the share of people who rated it highest among what they tasted, with ties "
    "split. Do not count the dots: the map draws people of whom it knows "
    "little towards the crowd."
)
MOST_LISTED = 3
MOST_FACTS = 4
LEAST_LISTED = 5
"""A share of consumers, in percent."""
HOW_TO_READ = "People lie near the products that they like; only distances mean anything."
MOST_POINTS, MOST_ARROWS, MOST_LEVELS = 1000, 5, 12
FRINGE = 0.03
"""The share of people at each edge who may fall off the map, so that a few do not shrink the rest to a clump."""


def preference_map(subject: Subject, cells: Cells | None = None) -> Finding:
    """Describe the g_cl map (Luaces et al.), by default with the Voronoi cells that tell most."""
    analysis = subject.analysis
    cells = cells or first_cells(analysis)
    shares = cells.table.drop(columns=["x", "y", SHARE, *[PREDICTED] * cells.is_counted])
    modelled = cells.by_product and not cells.is_counted
    shares = shares.sort_values(PREDICTED if modelled else COUNTED, ascending=False, kind="stable")
    if cells.by_product:
        shares = shares.drop(columns="Products").rename(columns={"Level": "Product"})
    seed = "its product" if cells.by_product else "its level's products, on average,"
    third_axis, pays = third_axis_sentence(analysis), third_axis_pays(analysis)
    title = "First choices" if cells.by_product else f"First choices by {cells.factor}"
    return Finding(
        "Preference map",
        _headline(analysis, cells),
        non_empty(
            accuracy_sentence(analysis),
            third_axis if pays else None,
        ),
        non_empty(
            HOW_TO_READ,
            f"A cell holds the people who are nearer to {seed} than to any other.",
            None if cells.by_product else DIAMONDS,
            FIRST_CHOICES,
            None
            if cells.is_counted
            else f"The predicted share is for tasting {'them all' if modelled else 'the same again'}.",
            None if pays else third_axis,
            sources.of_map(analysis),
            across_blocks(analysis),
        ),
        partial(map_chart, analysis, cells=cells, layers=[ARROWS], height=REPORT_HEIGHT, width=REPORT_WIDTH),
        map_points(analysis, cells),
        {title: shares},
        cautions=non_empty(against_the_league(analysis, cells), hides_tastes(analysis)),
        details={"Map": analysis.map.rename(columns={"kind": "Kind", "id": "Id"})},
        telling=not is_a_guess(analysis),
    )


def selection(subject: Subject, points: tuple[int, ...]) -> Finding:
    """Who or what was clicked or lassoed. `points` are the map's `customdata`; people come before products."""
    analysis = subject.analysis
    study, people = analysis.study, [point for point in points if point >= 0]
    if not people:
        rows = [-1 - point for point in sorted(points, reverse=True)]
        names = list(study.products.index[rows])
        if len(rows) == 1:
            return Finding("Selection", named(names, opening=True), product(analysis, rows[0]))
        lines = [
            f"{name}: {product(analysis, row)[0]}"
            for name, row in zip(names[:MOST_SELECTED], rows, strict=False)
        ]
        return Finding("Selection", named(names, opening=True), lines)
    ids = list(study.consumers.index[people])
    liked = {"Their order of the products": favourites(analysis, ids)}
    if len(people) == 1:
        return Finding("Selection", f"Consumer {ids[0]}", person(analysis, people[0]), tables=liked)
    title = f"What the {counted(len(people), 'selected consumer')} like"
    return Finding("Selection", title, liked_by(analysis, people), tables=liked)


def _headline(fitted: Fitted, cells: Cells) -> str:
    """What people did. Where tastes are not shown to differ, it is no surer of the leader than the league is."""
    if is_a_guess(fitted):
        return "These ratings do not show who likes which product, so take this map as chance."
    if not liking(fitted.study, fitted.aspect).comparable.all():
        return "Some products were never ranked together, so read the map one block of products at a time."
    if tastes_differ(fitted):
        return _first_choices(cells)
    lead = "No clear differences in taste were found."
    if not cells.by_product:
        return f"{lead} {_first_choices(cells)}"
    estimate = liking(fitted.study, fitted.aspect)
    share = percent(cells.table.set_index("Level")[PREDICTED][estimate.leader])
    shown = grade(estimate.probability_best()[estimate.leader]) == SHOWN
    standing = "is the best liked" if shown else "has the highest mean"
    return f"{lead} {named(estimate.leader, opening=True)} {standing}, and is the first choice of {share} of people."


def _first_choices(cells: Cells) -> str:
    """A product's share is the one that it has on the shelf. A level's is counted."""
    column = PREDICTED if cells.by_product else COUNTED
    table = cells.table.nlargest(MOST_LISTED, column)
    (first, share, predicted), *others = table[["Level", column, PREDICTED]].itertuples(index=False)
    verb = "was rated highest by" if cells.is_counted else "would be the first choice of"
    lead = (
        f"{named(first, opening=True)} {verb} {percent(share)} of people"
        if cells.by_product
        else f"Products with {cells.factor} {first} were rated highest by {percent(share)} of people"
        + f" ({percent(predicted)} predicted)" * (not cells.is_counted)
    )
    by = "of" if cells.by_product and not cells.is_counted else "by"
    *parts, last = [
        lead,
        *(
            f"{named(level) if cells.by_product else level} {by} {percent(theirs)}"
            for level, theirs, _ in others
            if theirs >= LEAST_LISTED
        ),
    ]
    return f"{', '.join(parts)} and {last}." if parts else f"{last}."


def against_the_league(fitted: Fitted, cells: Cells) -> str | None:
    """A caution, where the product that is most often first is not the best liked on average."""
    leader, shares = liking(fitted.study, fitted.aspect).leader, cells.table.set_index("Level")[PREDICTED]
    if not cells.by_product or is_a_guess(fitted) or fitted.study.ranked or shares[leader] >= shares.max():
        return None
    return (
        f"{named(leader, opening=True)} has the highest mean liking, though {named(str(shares.idxmax()))} is "
        "more often the first choice."
    )


def hides_tastes(fitted: Fitted) -> str | None:
    """A caution, where the map keeps under half of what the groups gain over one taste for all."""
    models = fitted.accuracy.models
    behind, ahead = models["map"] - models["segment"], models["market"] - models["map"]
    if fitted.n_segments > 1 and behind.percent > max(behind.margin, ahead.percent):
        return "This map shows little of how the groups differ: go by the groups, not by where people lie."
    return None


def person(fitted: Fitted, row: int) -> list[str]:
    """What is known of one consumer, and what they like."""
    study = fitted.study
    rated = as_given(fitted, row) * (-1 if study.ranked else 1)
    group = [f"Group: {fitted.membership.iloc[row]}"] if fitted.n_segments > 1 else []
    return [
        *group,
        *_facts(study.consumers.iloc[row]),
        f"{fitted.wording.done.capitalize()} highest: {named(rated.index[rated == rated.max()], MOST_LISTED)}",
        *liked_by(fitted, [row]),
    ]


def liked_by(fitted: Fitted, rows: list[int]) -> list[str]:
    """The ends of several people's mean liking, or of one person's order under the pooled model."""
    if len(rows) > 1:
        best, worst = ends(liking(fitted.study, fitted.aspect, np.isin(np.arange(len(fitted.weight)), rows)))
        return [f"Favourites: {named(best)}", f"Dislikes: {named(worst)}"]
    order = favourites(fitted, list(fitted.study.consumers.index[rows]))["Product"]
    count = int(np.clip(len(order) // 2, 1, MOST_LISTED))
    return [
        f"Predicted best: {named(order.head(count))}",
        f"Predicted worst: {named(order.tail(1))}",
    ]


def product(fitted: Fitted, row: int) -> list[str]:
    """What one product is, and where the market and each group rank it."""
    study, orders = fitted.study, {"the whole market": liking(fitted.study, fitted.aspect).order}
    if fitted.n_segments > 1:
        orders |= {name: each.order for name, each in means_of(fitted).estimates.items()}
    own = study.products.index[row]
    columns = list(dict.fromkeys([*study.factors, *study.description.columns]))
    return [
        *([] if fitted.ratings.tasted[row] else ["Nobody tasted it: it is placed by its attributes"]),
        *(
            f"Rank {1 + list(order).index(own)} of {len(order)} for {who}"
            for who, order in orders.items()
            if own in order
        ),
        *_facts(study.description[columns].iloc[row]),
    ]


def _facts(known: pd.Series) -> list[str]:
    return [
        f"{name}: {value:.4g}" if isinstance(value, float) else f"{name}: {value}"
        for name, value in known.dropna().head(MOST_FACTS).items()
    ]


def third_axis_sentence(fitted: Fitted) -> str | None:
    gain = third_axis_gain(fitted)
    if third_axis_pays(fitted):
        return (
            f"Tastes differ in more ways than a flat map can show: a third axis cuts its error by {gain.percent:.1f} "
            f"points (± {gain.margin:.1f})."
        )
    return None if np.isnan(gain.margin) else "A third axis would not clearly predict better."


def accuracy_sentence(fitted: Fitted) -> str:
    own, means, full = (fitted.accuracy.models[name] for name in ("map", "means", "pooled"))
    if np.isnan(own.margin):
        return "The panel is too small to test this map, so take it only as a picture of these ratings."
    if fitted.accuracy.held_out == "consumers":
        return (
            "People rated too few products to test their places on this map, so take it only as a picture of "
            "these ratings."
        )
    sentence = (
        f"This map orders {own.percent:.0f}% (±{own.margin:.{int(own.margin < 1)}f}) of unseen pairs wrongly"
    )
    if is_a_guess(fitted):
        return f"{sentence}: no better than guessing, so read little into it."
    return f"{sentence}, against {means.percent:.0f}% for the product means and {full.percent:.0f}% for the full model."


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
        named = pd.concat([named, seeds.head(MOST_LEVELS)])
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
