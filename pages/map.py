"""Where do people and products sit?"""

import streamlit as st

from palate.analysis import Analysis
from palate.charts.preference_map import ARROWS, IDEALS, LAYERS, SURFACE, drawn_people, map_chart
from palate.errors import counted
from palate.findings.map import preference_map
from palate.insights.tastes import preference_map as reading
from palate.study.bands import as_levels
from ui import findings, show
from ui.controls import bands
from ui.state import guard
from ui.state.workspace import cached

SEGMENT, NEAR_PEOPLE, NEAR_PRODUCTS = "Segment", "Consumers who lie close", "Products that lie close"
EXPLANATIONS = {
    SURFACE: "The shading is the share of consumers who would put a product there in their top quarter.",
    ARROWS: "An arrow points to the products with more of a descriptor; a longer one fits the map better.",
    IDEALS: "A star is the place that a segment likes best on average.",
}

st.header("Map", anchor=False)
subject = guard.subject()
main, found = subject.analysis, cached(preference_map, subject)
findings.head(found)
picture, controls = st.columns([3, 1], gap="medium")
with controls:
    demographics = {f"Consumers' {name}": name for name in main.study.consumers.columns}
    colouring = show.pick("Colour by", [SEGMENT, *demographics, NEAR_PEOPLE, NEAR_PRODUCTS], "colour_by")
    count = st.slider("How many groups", 2, 8, 3) if colouring in (NEAR_PEOPLE, NEAR_PRODUCTS) else 0
    factor, cuts = bands.choose(main, "Cells for", "cells", optional=True)
    layers = [
        layer
        for layer in LAYERS
        if st.checkbox(layer, layer == IDEALS, key=layer, help=EXPLANATIONS[layer], persist_state="session")
    ]
    analyses = guard.side_by_side(main, "map_aspects")


def draw(analysis: Analysis) -> list[int]:
    """One aspect's map. Gives the consumers in the lasso."""
    people = products = None
    if colouring in demographics:
        people = as_levels(analysis.study.consumers[demographics[colouring]])
    elif colouring == NEAR_PEOPLE:
        people = cached(reading.neighbours, analysis, "consumer", count)
    elif colouring == NEAR_PRODUCTS:
        products = cached(reading.neighbours, analysis, "product", count)
    if len(analyses) > 1:
        show.heading(analysis.aspect)
    cells = cached(reading.cells, analysis, factor, cuts) if factor else None
    figure = map_chart(analysis, people, products, cells, layers, 500 if len(analyses) == 1 else 400)
    event = show.chart(
        figure, f"map {analysis.aspect}", on_select="rerun", selection_mode=("lasso", "box", "points")
    )
    if len(analyses) > 1:
        show.caption(reading.accuracy_sentence(analysis))
    return show.selected(event)


with picture:
    lassoed = []
    for column, analysis in zip(st.columns(len(analyses)), analyses, strict=True):
        with column:
            lassoed.append(draw(analysis))
    drawn, everyone = len(drawn_people(main)), int(main.suite.usable.sum())
    show.caption(
        *found.notes,
        "Drag a loop around some to see their favourites.",
        *(EXPLANATIONS[layer] for layer in layers),
        factor
        and "A cell holds the people who are nearer to that level's average product than to any other's.",
        f"{drawn:,} of the {everyone:,} consumers are drawn, at random." if drawn < everyone else None,
    )

for analysis, rows in zip(analyses, lassoed, strict=True):
    if rows:
        st.subheader(f"What the {counted(len(rows), 'selected consumer')} like", anchor=False)
        liked = reading.favourites(analysis, list(analysis.study.consumers.index[rows]))
        show.table(liked, f"favourites {analysis.aspect}", height=260)
    if factor:
        show.heading(
            f"Consumers in each cell of {factor}" + (f", for {analysis.aspect}" if len(analyses) > 1 else "")
        )
        shares = cached(reading.cells, analysis, factor, cuts).table.drop(columns=["x", "y"])
        show.table(shares, f"cells {analysis.aspect}", decimals=0)
if count:
    groups = cached(reading.neighbours, main, "consumer" if colouring == NEAR_PEOPLE else "product", count)
    show.caption("Groups of neighbours are a way to read the map, not a finding of segments.")
    show.download(groups.reset_index(), "neighbours", "Download the groups")
show.download(main.map, "map", "Download everyone's place")
