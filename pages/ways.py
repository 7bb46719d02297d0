"""Do Palate's way and the papers' find the same?"""

from dataclasses import replace

import plotly.graph_objects as go
import streamlit as st

from palate.charts.drawing import drawn
from palate.charts.shapes import Bars
from palate.findings.subject import Subject
from palate.insights.comparison.both_ways import both_ways, in_order
from palate.insights.deciles.report import decile_scores
from palate.insights.tastes.preference_map.chart import map_chart
from palate.insights.tastes.preference_map.geometry import first_cells, level_cells
from palate.insights.tastes.preference_map.report import accuracy_sentence, hides_tastes
from palate.models.fitted import Fitted
from palate.models.settings import PUBLISHED_HELP
from ui import findings, show
from ui.controls import profiles
from ui.state import fitting, guard, jobs
from ui.state.registry import cached

HEIGHT, WIDTH = 420, 500


def chart(analysis: Fitted, factor: str | None, cuts: profiles.Cuts) -> go.Figure:
    cells = level_cells(analysis, factor, cuts) if factor else first_cells(analysis)
    return map_chart(analysis, cells=cells, height=HEIGHT, width=WIDTH).update_layout(showlegend=False)


def deciles(subject: Subject, name: str, factor: str | None, cuts: profiles.Cuts) -> None:
    found = cached(decile_scores, subject, factor, cuts, 10)
    show.sentence(found.finding)
    if isinstance(found.sketch, Bars):
        show.chart(drawn(replace(found.sketch, upright=False)), f"{found.topic}, {name}")


st.header("Both ways", anchor=False)
own = guard.analysis()
if (other := fitting.other_way(own)) is None:
    show.finding("Do Palate's way and the papers' find the same in your data?")
    show.caption(
        PUBLISHED_HELP, "It takes about half a minute on a usual panel, and changes none of your results."
    )
    if not jobs.watch(fitting.OTHER_WAY):
        st.button(
            "Run the other way too",
            type="primary",
            icon=":material/play_arrow:",
            on_click=fitting.fit_other_way,
        )
    st.stop()

found, ways = cached(both_ways, own.grouped, other.grouped), in_order(own.grouped, other.grouped)
findings.head(found)
with st.container(horizontal=True):
    factor, cuts = profiles.choose(own.grouped, "Cells and deciles by", "ways")
for column, (name, analysis) in zip(st.columns(2, gap="large"), ways.items(), strict=True):
    with column:
        st.subheader(name, anchor=False)
        show.chart(cached(chart, analysis, factor, cuts), f"map, {name}")
        show.caption(accuracy_sentence(analysis), hides_tastes(analysis))
for column, (name, analysis) in zip(st.columns(2, gap="large"), ways.items(), strict=True) if factor else ():
    with column:
        deciles(guard.project().subject(analysis), name, factor, cuts)
if found.figure:
    show.chart(cached(found.figure), found.topic)
findings.tables(found)
show.caption(*found.notes)
