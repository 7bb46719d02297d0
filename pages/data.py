"""Did it read my files right?"""

import streamlit as st

from palate.charts.design import design_chart
from palate.errors import counted
from palate.reading.corrections import TABLES
from palate.storage import Project
from ui import show
from ui.importing import files, notes, tables
from ui.importing.uploads import current_import
from ui.state import fitting
from ui.state.workspace import cached, current

work, project = current_import(), current().project
reading = work.reading


def summary(project: Project) -> None:
    study = project.study
    aspect = study.aspect(project.aspect)
    counts = cached(study.counts, aspect)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            show.finding(
                f"{counted(counts['consumers'], 'consumer')} gave {counted(counts['ratings'], 'rating')} "
                f'of "{aspect}" to {counted(counts["products"], "product")}.'
            )
            show.caption(
                f"{counted(counts['sessions'], 'session')}, {counted(len(study.descriptors), 'descriptor')}, "
                f"{counted(study.experts['expert'].nunique(), 'expert')}, and "
                f"{counted(counts['judgments'], 'judgment')}: the times that someone rated one product above "
                "another in one session."
            )
        ready = aspect in project.analyses and project.is_current(project.analyses[aspect])
        if st.button("See the results" if ready else "Analyse", type="primary", icon=":material/play_arrow:"):
            if not ready:
                fitting.fit()
            show.go_to("overview")


if project is None and reading is None:
    st.header("Who likes what, and what should you make?", anchor=False)
    st.markdown(
        "Palate learns each person's taste from a tasting panel. It says whether your market has real "
        "segments, maps people and products, and advises what to launch, always with how far you can "
        "trust it."
    )
    show.heading("Try a simulated beef panel")
    files.demos(work)
    show.heading("Or drop in your own files, as your software or spreadsheet saved them")
    files.uploads(work)
    files.saved_study(work)
    st.stop()

st.header("Data", anchor=False)
if reading and reading.refusal:
    show.finding("These files cannot be read yet." if "ratings" in work.sources else "Add the ratings next.")
    if project:
        show.caption(f'The study "{project.study.name}" stays open, unchanged.')
elif project:
    summary(project)
if reading and "ratings" in work.sources:
    notes.urgent(work, reading)
files.uploads(work)

if reading and "ratings" in work.sources:
    given = [table for table in TABLES if table in work.sources or table in reading.grids]
    st.subheader("How it was read", anchor=False)
    notes.routine(work, reading)
    tabs = st.tabs([table.capitalize() for table in given], key="data_tab", on_change="rerun")
    for table, tab in zip(given, tabs, strict=True):
        if tab.open:
            with tab:
                tables.draw(work, reading, table)
    notes.corrections_made(work)
elif project and not reading:
    held = {table: frame for table in TABLES if (frame := getattr(project.study, table)).size}
    for (table, frame), tab in zip(
        held.items(), st.tabs([table.capitalize() for table in held]), strict=True
    ):
        with tab:
            show.table(frame, table, height=280)
if project and not (reading and reading.refusal):
    st.subheader("Who tasted what", anchor=False)
    show.chart(cached(design_chart, project.study, project.study.aspect(project.aspect)), "who tasted what")

st.subheader("Start afresh", anchor=False)
show.caption(
    "A demo or a saved study takes the place of the open one. Save that first if you want to keep it."
)
files.demos(work)
files.saved_study(work)
