"""Did it read my files right?"""

import streamlit as st

from palate.errors import counted
from palate.insights.sample import servings_chart
from palate.kinds.registry import kind_of, named
from palate.reading.corrections import TABLES
from palate.reading.study.reading import Reading
from palate.storage import Project, Work
from palate.storage.later_sessions import LATER
from ui import show
from ui.importing import files, meanings, my_studies, notes, tables
from ui.importing.uploads import current_import
from ui.state import fitting, studies
from ui.state.registry import cached, current

OTHER_FILES = "The files of another session cannot be read. Choose that session below."
OUTDATED = (
    "This release reads the study's files otherwise than the one that saved it, as shown below. The study and its "
    "results stay as they were saved until you read the files again or correct anything."
)

work, project = current_import(), current().project
reading = work.reading


def summary(project: Project) -> None:
    study = project.study
    aspect = study.aspect(project.aspect)
    counts = cached(study.counts, aspect)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            experts = counted(study.experts["expert"].nunique(), "expert")
            products = counted(counts["products"], "product")
            if study.descriptive:
                show.finding(kind_of(study).tested(study, aspect))
                later = "Add consumers' ratings at any time, and this becomes a full study."
                show.caption(later if study.ratings.empty else kind_of(study).no_tastes)
            else:
                show.finding(
                    f"{counted(counts['consumers'], 'consumer')} gave {counted(counts['ratings'], 'rating')} "
                    f"of {aspect} to {products}."
                )
                show.caption(
                    f"{counted(counts['sessions'], 'session')}, {counted(len(study.descriptors), 'attribute')}, "
                    f"{experts}, and {counted(counts['judgments'], 'judgment')}: the times that someone rated one "
                    "product above another in one session."
                )
        ready = aspect in project.analyses and project.is_current(project.analyses[aspect])
        ready = ready or not kind_of(study, aspect).needs_fit
        if st.button("See the results" if ready else "Analyse", type="primary", icon=":material/play_arrow:"):
            # A first fit is left to the Overview, which gives the winner before it starts.
            if not ready and (aspect in project.analyses or current().jobs):
                fitting.fit()
            show.go_to("overview")
    if study.aspects:
        meanings.assumed_direction(work, study, aspect)


def elsewhere(reading: Reading) -> None:
    """Difference tests and curves have pages of their own."""
    kind = named(reading.kind)
    show.finding(f"This file holds {kind.title}.")
    if st.button(
        f"Open it on the {kind.page.capitalize()} page", type="primary", icon=":material/play_arrow:"
    ):
        fields = kind.results(reading.content).work
        work.go_back()
        studies.open_as_new(Work(**fields))
        show.go_to(kind.page)


if project is None and reading is None:
    st.header("Who likes what, and what should you make?", anchor=False)
    st.markdown(
        "Palate learns each person's taste from a tasting panel. It says whether your market has real "
        "segments, maps people and products, and advises what to launch, always with how far you can "
        "trust it."
    )
    my_studies.draw(show.heading)
    show.heading("Try a simulated panel")
    files.demos()
    show.heading("Or drop in your own files, as your software or spreadsheet saved them")
    files.uploads(work)
    files.saved_study()
    st.stop()

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.header("Data", anchor=False)
    if st.button(
        "Open or start another study",
        icon=":material/folder_open:",
        help="This one stays among your studies." if project else None,
    ):
        studies.start()
        st.rerun()
rated = bool({"ratings", "experts"} & set(work.batch.sources))
if reading and reading.settled and not reading.study:
    elsewhere(reading)
elif work.fault:
    asks = bool(work.question or (reading and not reading.study and (reading.draft or reading.questions)))
    unread = "Answer first: the results depend on it." if asks else "These files cannot be read yet."
    show.finding(unread if rated else "Add the ratings next.")
    if project:
        show.caption(f'The study "{project.study.name}" stays as it was until then.')
    if reading and reading.study and not work.question:
        show.error(work.fault if all(each.reading.study for each in work.batches) else OTHER_FILES)
elif work.outdated:
    show.warning(OUTDATED)
    st.button("Read the files again", on_click=work.read_again, icon=":material/refresh:")
if reading and rated:
    notes.urgent(work, reading)
if project and not work.fault:
    summary(project)
    if work.number:
        show.bullets(w for w in project.study.warnings if w.startswith(LATER))


def cards() -> None:
    several = len(work.batches) > 1
    if project and several:  # the choice of a session says whose files the cards hold
        files.sessions(work)
    files.uploads(work)
    if project and not several and (work.fault or work.before or not project.study.descriptive):
        files.sessions(work)


def how_it_was_read(reading: Reading) -> None:
    given = [table for table in TABLES if table in work.batch.sources or table in reading.grids]
    st.subheader("How it was read", anchor=False)
    notes.routine(work, reading)
    if reading.draft:
        meanings.left_out(reading.draft)
    tabs = st.tabs([files.TITLES[table] for table in given], key="data_tab", on_change="rerun")
    for table, tab in zip(given, tabs, strict=True):
        if tab.open:
            with tab:
                tables.draw(work, reading, table)
    notes.corrections_made(work)


# A sheet that cannot be read comes first, as it is where the answer is given.
first, second = st.container(), st.container()
refused = bool(reading and reading.refusal and reading.plans)
with second if refused else first:
    cards()
if reading and rated:
    with first if refused else second:
        how_it_was_read(reading)
if project and not work.fault and not project.study.descriptive:
    st.subheader("Who tasted what", anchor=False)
    show.chart(cached(servings_chart, project.study, project.study.aspect(project.aspect)), "who tasted what")
my_studies.draw(lambda title: st.subheader(title, anchor=False))
