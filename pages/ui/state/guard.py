"""What a page needs before it can show anything, and the next step where that is missing."""

from dataclasses import replace

import streamlit as st

from palate.analysis import Analysis
from palate.findings.subject import Subject
from palate.kinds.findings import kind_in
from palate.models.fitted import Fitted
from palate.storage import Project
from ui import show
from ui.state import fitting, jobs
from ui.state.registry import current


def project() -> Project:
    """Stops the page if no study is open."""
    if (opened := current().project) is None:
        st.info("No study is open yet. Upload your ratings, or try a simulated demo.", icon=":material/info:")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Open the simulated demo",
                type="primary",
                on_click=fitting.open_demo,
                args=(fitting.FIRST_DEMO,),
            )
            show.link("data", "Upload, or open one of your studies, on the Data page")
        st.stop()
    return opened


def analysis() -> Analysis:
    """The results for the aspect being looked at. Stops the page while there are none."""
    if (found := _results()) is None:
        st.stop()
    return found


def analysis_if_ready() -> Analysis | None:
    """The same for a page that has something to show meanwhile. It starts the fit if there has been none of
    this data, draws its progress here, and reruns the page when it ends. A small test never has results."""
    if not kind_in(subject_without_fit()).needs_fit:
        return None
    job = current().jobs.get(fitting.ANALYSIS)
    under_way_or_stopped = job and (job.running or job.cancelled or job.error)
    opened = project()
    found = opened.analyses.get(opened.study.aspect(opened.aspect))
    if not (under_way_or_stopped or (found and found.source is opened.study)):
        fitting.fit()
    return _results()


def _results() -> Analysis | None:
    """Results that are out of date are given only when the user asks, under a warning."""
    busy = jobs.running(fitting.ANALYSIS)  # read first, or a fit could end unseen before the project is
    opened = project()
    aspect = opened.study.aspect(opened.aspect)
    found = opened.analyses.get(aspect)
    if found and opened.is_current(found):
        return found
    if jobs.watch(fitting.ANALYSIS, until=lambda: _analysis_of(aspect) is not found):
        show.caption("The analysis goes on if you change page or refresh.")
        return None
    if busy:
        st.rerun()
    if found is None:
        show.info(f'"{aspect}" has not been analysed yet. It usually takes a few seconds.')
        st.button("Analyse", type="primary", icon=":material/play_arrow:", on_click=fitting.fit)
        return None
    same_data = found.source is opened.study
    show.warning(
        f"These results are out of date: the {'settings have' if same_data else 'data has'} changed since "
        "they were made."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Analyse again", type="primary", icon=":material/refresh:", on_click=fitting.fit)
        if same_data:
            st.button("Go back to the earlier settings", on_click=_restore, args=(found,))
        return found if st.toggle("Show the out-of-date results") else None


def _analysis_of(aspect: str) -> Analysis | None:
    opened = current().project
    return opened.analyses.get(aspect) if opened else None


def subject() -> Subject:
    fitted = analysis()
    return project().subject(fitted)


def subject_if_ready() -> Subject:
    """With `analysis_if_ready`: until the fit ends, the subject's `fitted` is None."""
    fitted = analysis_if_ready()
    return project().subject(fitted)


def subject_as_it_stands() -> Subject:
    """With the current results if there are any. It starts no fit."""
    opened = project()
    found = opened.analyses.get(opened.study.aspect(opened.aspect))
    return opened.subject(found if found and opened.is_current(found) else None)


def subject_without_fit() -> Subject:
    """For findings that need only the study."""
    return project().subject()


def _restore(earlier: Analysis) -> None:
    jobs.cancel(fitting.ANALYSIS)
    current().update(lambda now: replace(now, settings=earlier.settings))


def side_by_side(main: Fitted, key: str) -> list[Fitted]:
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
