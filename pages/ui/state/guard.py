"""What a page needs before it can show anything, and the next step where that is missing."""

from dataclasses import replace

import streamlit as st

from palate.analysis import Analysis
from palate.findings.subject import Subject
from palate.insights.choices import Choices
from palate.storage import Project
from ui import show
from ui.state import fitting, jobs
from ui.state.workspace import current


def project() -> Project:
    """Stops the page if no study is open."""
    if (opened := current().project) is None:
        st.info("No study is open yet. Upload your ratings, or try a simulated demo.", icon=":material/info:")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Open the simulated demo", type="primary", on_click=fitting.open_demo, args=("segments",)
            )
            show.link("data", "Upload on the Data page")
        st.stop()
    return opened


def analysis() -> Analysis:
    """The results for the aspect being looked at. Stops the page while there are none, and shows
    results that are out of date only when asked to, under a warning."""
    busy = jobs.running(fitting.ANALYSIS)  # read first, or a fit could end unseen before the project is
    opened = project()
    aspect = opened.study.aspect(opened.aspect)
    found = opened.analyses.get(aspect)
    if found and opened.is_current(found):
        return found
    if jobs.watch(fitting.ANALYSIS, until=lambda: current().project is not opened):
        show.caption("The analysis goes on if you change page or refresh.")
        st.stop()
    if busy:
        st.rerun()
    if found is None:
        show.info(f'"{aspect}" has not been analysed yet. It usually takes a few seconds.')
        st.button("Analyse", type="primary", icon=":material/play_arrow:", on_click=fitting.fit)
        st.stop()
    same_data = found.source is opened.study
    show.warning(
        f"These results are out of date: the {'settings have' if same_data else 'data has'} changed since "
        "they were made."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Analyse again", type="primary", icon=":material/refresh:", on_click=fitting.fit)
        if same_data:
            st.button("Go back to the earlier settings", on_click=_restore, args=(found,))
        wanted = st.toggle("Show the out-of-date results")
    if not wanted:
        st.stop()
    return found


def subject() -> Subject:
    return subject_of(analysis())


def subject_of(fitted: Analysis) -> Subject:
    opened, known = project(), set(fitted.study.products.index)
    fits = known >= {*opened.choices.include, *opened.choices.exclude} and opened.choices.size <= len(known)
    choices = opened.choices if fits else Choices()
    return Subject(fitted.study, fitted.aspect, fitted, choices, opened.comparisons, current().cached)


def _restore(earlier: Analysis) -> None:
    jobs.cancel(fitting.ANALYSIS)
    current().update(lambda now: replace(now, settings=earlier.settings))


def side_by_side(main: Analysis, key: str) -> list[Analysis]:
    """The analysis and, when the user asks, those of other aspects, with a way to fit any that are missing."""
    opened = project()
    others = [aspect for aspect in opened.study.aspects if aspect != main.aspect]
    if not others or not opened.is_current(main):
        return [main]
    asked = st.multiselect(
        "Side by side with",
        others,
        max_selections=2,
        placeholder="Another aspect",
        key=key,
        persist_state="session",
    )
    ready = [found for aspect in asked if (found := opened.analyses.get(aspect)) and opened.is_current(found)]
    missing = [aspect for aspect in asked if aspect not in [found.aspect for found in ready]]
    if missing and not jobs.watch(fitting.ANALYSIS):
        label = show.text(f"Analyse {' and '.join(missing)}")
        st.button(label, f"{key}_fit", on_click=fitting.fit, args=(missing,))
    return [main, *ready]
