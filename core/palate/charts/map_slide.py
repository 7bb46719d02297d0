"""The preference map as a shape that a slide can hold."""

import numpy as np
import pandas as pd

from palate.charts.groups import group_colours
from palate.charts.labels import clipped, spaced_labels
from palate.charts.preference_map import MOST_NAMED, drawn_people
from palate.charts.shapes import MAP_LINES, Line, Points, Scatter
from palate.charts.style import ACCENT, GREY
from palate.insights.tastes.preference_map import Cells, arrows
from palate.models.fitted import Fitted
from palate.models.luaces import voronoi

MOST_POINTS, MOST_ARROWS, MOST_LEVELS = 1000, 5, 12
FRINGE = 0.03
"""The share of people at each edge who may fall off the map, so that a few do not shrink the rest to a clump."""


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
