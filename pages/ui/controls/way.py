"""The switch between Palate's way and the papers', and the line that says whose method a page shows."""

from collections.abc import Callable

import streamlit as st

from palate.insights.comparison.both_ways import OURS, THEIRS
from palate.models.fitted import Fitted
from palate.models.settings import PUBLISHED_HELP
from ui import events, findings, show
from ui.state import fitting, guard
from ui.state.registry import current


def header(title: str, whose: Callable[[Fitted], str] | None = None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(title, anchor=False, width="stretch")
        switch()
    if whose and current().project and (fitted := guard.subject_as_it_stands().fitted):
        st.session_state[findings.WHOSE] = whose(fitted)
        show.caption(whose(fitted))


def switch() -> None:
    if (project := current().project) is None:
        return
    st.session_state["as_published"] = project.settings.is_as_published
    events.watch(
        st.toggle, THEIRS, key="as_published", take=_turn, help=f"{PUBLISHED_HELP} Off, it is {OURS}."
    )


def _turn(wanted: bool) -> None:
    if project := current().project:
        fitting.fit(settings=project.settings.as_published(wanted))
