"""Where do people and products sit?"""

from functools import partial

from palate.charts.map_slide import map_points
from palate.charts.preference_map import ARROWS, map_chart
from palate.errors import counted
from palate.findings.finding import Finding, non_empty
from palate.findings.subject import Subject
from palate.insights.cautions import across_blocks
from palate.insights.phrasing import named
from palate.insights.tastes import map_words
from palate.insights.tastes import preference_map as reading
from palate.insights.tastes.preference_map import Cells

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


def preference_map(subject: Subject, cells: Cells | None = None) -> Finding:
    """Describe the g_cl map (Luaces et al.), by default with the Voronoi cells that tell most."""
    analysis = subject.analysis
    cells = cells or subject.once(reading.first_cells, analysis)
    shares = cells.table.drop(columns=["x", "y", reading.SHARE, *[reading.PREDICTED] * cells.is_counted])
    modelled = cells.by_product and not cells.is_counted
    shares = shares.sort_values(
        reading.PREDICTED if modelled else reading.COUNTED, ascending=False, kind="stable"
    )
    if cells.by_product:
        shares = shares.drop(columns="Products").rename(columns={"Level": "Product"})
    seed = "its product" if cells.by_product else "its level's products, on average,"
    third_axis, pays = map_words.third_axis_sentence(analysis), reading.third_axis_pays(analysis)
    title = "First choices" if cells.by_product else f"First choices by {cells.factor}"
    return Finding(
        "Preference map",
        map_words.headline(analysis, cells),
        non_empty(
            map_words.accuracy_sentence(analysis),
            third_axis if pays else None,
        ),
        non_empty(
            map_words.HOW_TO_READ,
            f"A cell holds the people who are nearer to {seed} than to any other.",
            None if cells.by_product else DIAMONDS,
            FIRST_CHOICES,
            None
            if cells.is_counted
            else f"The predicted share is for tasting {'them all' if modelled else 'the same again'}.",
            None if pays else third_axis,
            across_blocks(analysis),
        ),
        partial(map_chart, analysis, cells=cells, layers=[ARROWS], height=REPORT_HEIGHT, width=REPORT_WIDTH),
        map_points(analysis, cells),
        {title: shares},
        cautions=non_empty(map_words.against_the_league(analysis, cells)),
        details={"Map": analysis.map.rename(columns={"kind": "Kind", "id": "Id"})},
        telling=not reading.is_a_guess(analysis),
    )


def selection(subject: Subject, points: tuple[int, ...]) -> Finding:
    """Who or what was clicked or lassoed. `points` are the map's `customdata`; people come before products."""
    analysis = subject.analysis
    study, people = analysis.study, [point for point in points if point >= 0]
    if not people:
        rows = [-1 - point for point in sorted(points, reverse=True)]
        names = list(study.products.index[rows])
        if len(rows) == 1:
            return Finding("Selection", named(names, opening=True), map_words.product(analysis, rows[0]))
        lines = [
            f"{name}: {map_words.product(analysis, row)[0]}"
            for name, row in zip(names[:MOST_SELECTED], rows, strict=False)
        ]
        return Finding("Selection", named(names, opening=True), lines)
    ids = list(study.consumers.index[people])
    liked = {"Their order of the products": reading.favourites(analysis, ids)}
    if len(people) == 1:
        return Finding("Selection", f"Consumer {ids[0]}", map_words.person(analysis, people[0]), tables=liked)
    title = f"What the {counted(len(people), 'selected consumer')} like"
    return Finding("Selection", title, map_words.liked_by(analysis, people), tables=liked)
