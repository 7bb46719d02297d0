"""Where do people and products sit?"""

import numpy as np
import streamlit as st

from palate.findings.finding import Finding
from palate.insights import sources
from palate.insights.tastes.preference_map import geometry
from palate.insights.tastes.preference_map.chart import drawn_people, solid_chart
from palate.insights.tastes.preference_map.report import (
    accuracy_sentence,
    preference_map,
    selection,
    third_axis_sentence,
)
from palate.models.fitted import Fitted
from ui import show
from ui.controls import map as controls
from ui.controls import way
from ui.state import guard
from ui.state.registry import cached

HEADING_HEIGHT = 30
CELLS = "A cell holds those nearest to its product or diamond; the pinker it is, the more people rated it highest."
READ_IT = "People lie near the products that they like."

title = st.empty()
title.header("Map", anchor=False)
subject = guard.subject()
main = subject.analysis
title.empty()
controls.style()
screen = st.container(key="screen", height=controls.FIRST_SIZE[1], border=False, gap="xxsmall")
with screen, st.container(horizontal=True, vertical_alignment="center"):
    st.header("Map", anchor=False, width="stretch")
    way.switch()
    solid = geometry.third_axis_pays(main) and st.toggle("Third axis", help=third_axis_sentence(main))
    with st.popover("Cells, colours and layers", icon=":material/tune:", disabled=solid):
        view = controls.view(main)
        analyses = [main, *(other.grouped for other in guard.side_by_side(main, "map_aspects")[1:])]
found, whose = cached(preference_map, subject, view.cells(main)), sources.of_map(main)
with screen:
    show.finding(found.finding)
    if solid:
        show.caption(READ_IT, third_axis_sentence(main))
    else:
        show.caption(
            READ_IT,
            CELLS if view.cells(main) else None,
            found.points[0],
            *found.cautions,
            whose,
        )


def draw(analysis: Fitted) -> tuple[Finding, str] | None:
    """One aspect's map. Gives what was clicked or lassoed, and the corner for its card."""
    (width, height), beside = controls.size(), len(analyses) > 1
    if beside:
        show.heading(analysis.aspect)
    figure = cached(
        controls.View.chart, view, analysis, width // len(analyses), height - HEADING_HEIGHT * beside
    )
    cells, modes = view.cells(analysis), ("lasso", "box", "points")
    name = controls.chart_name(cells.factor if cells and not cells.by_product else None)
    event = show.chart(
        figure, name, analysis.aspect, height="stretch", on_select="rerun", selection_mode=modes
    )
    if not (chosen := tuple(show.selected(event))):
        return None
    corner = controls.emptiest_corner(figure, analysis.map[["x", "y"]].to_numpy())
    return cached(selection, guard.project().subject(analysis), chosen), corner


selected, corner = None, ""
with screen, st.container(key="stage", height="stretch"):
    if solid:
        show.chart(
            solid_chart(main, cached(geometry.three_axes, main)), "map with three axes", height="stretch"
        )
    else:
        with st.container(horizontal=True, height="stretch", wrap=False):
            for analysis in analyses:
                with st.container(height="stretch", gap=None):
                    if chosen := draw(analysis):
                        selected, corner = chosen
    if selected:
        controls.card(selected, corner)

drawn, everyone = len(drawn_people(main)), int(main.suite.usable.sum())
show.caption(
    "Drag to turn the map. The shares above are those of the flat map."
    if solid
    else "Click a person or a product to see who or what it is, or drag a loop around some people.",
    *(note for note in found.notes if note != whose),
    *(controls.EXPLANATIONS[layer] for layer in view.layers),
    f"{drawn:,} of the {everyone:,} consumers are drawn, at random." if drawn < everyone else None,
)
for sentence in (
    *found.points[1:],
    *(f"{each.aspect}: {accuracy_sentence(each)}" for each in analyses[1:]),
):
    show.sentence(sentence)
for name, table in selected.tables.items() if selected else ():
    show.heading(name)
    show.table(table, name, height=260)
for analysis in analyses if view.cells(main) else ():
    for name, table in cached(
        preference_map, guard.project().subject(analysis), view.cells(analysis)
    ).tables.items():
        show.heading(name + (f", for {analysis.aspect}" if len(analyses) > 1 else ""))
        show.table(table, name, decimals=0, aspect=analysis.aspect)
if view.neighbours:
    people, products = view.colours(main)
    show.caption("Groups of neighbours are a way to read the map, not a finding of segments.")
    if (groups := products if people is None else people) is not None:
        show.download(groups.reset_index(), "neighbours", "Download the groups")
places = main.map
if solid:
    embedding = cached(geometry.three_axes, main)
    places = places.assign(
        **dict(zip("xyz", np.vstack([embedding.consumers, embedding.products]).T, strict=True))
    )
show.download(places, "map with three axes" if solid else "map", "Download everyone's place")
controls.fit_to_window()
