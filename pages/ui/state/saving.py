"""What every page says about the study being kept: its state, any fault, and what no longer applies."""

import time
from dataclasses import replace

import streamlit as st

from palate.errors import InputError
from ui import show
from ui.state import studies, tab
from ui.state.workspace import Workspace

POLL_SECONDS = 3
BEHIND = (
    "This study was changed in another tab or window. What you last did here was not applied, so that it "
    "cannot undo that change."
)


def catch_up(workspace: Workspace) -> bool:
    """Before any widget is drawn. True if this tab is behind another."""
    try:
        workspace.follow_library()
    except InputError as error:  # what is in memory is still whole
        tab.say(str(error))
    return tab.enter(workspace.token, workspace.generation, workspace.edits)


def messages(workspace: Workspace) -> None:
    # One container on every run, so that a message which comes or goes does not move the page's own parts.
    with st.container(key="messages"):
        show.warning(tab.message())
        if refusal := workspace.kept.pop(studies.REFUSAL, None):
            show.error(refusal)
        if workspace.autosave and (problem := workspace.autosave.problem):
            with st.container(horizontal=True, vertical_alignment="center"):
                show.error(
                    f"Your latest changes are not saved: {problem}, and try again. What was saved before is "
                    "intact. Until then, keep Palate running or save the study as a file."
                )
                st.button("Try again", on_click=_retry, args=(workspace,))
        if workspace.project and workspace.project.notices:
            with st.container(horizontal=True, vertical_alignment="center"):
                show.warning(" ".join(workspace.project.notices))
                st.button("Got it", on_click=workspace.update, args=(lambda now: replace(now, notices=()),))


def stop_behind() -> None:
    """Only a page without its widgets makes the browser forget their values."""
    show.warning(BEHIND)
    st.button("Show the latest", type="primary")
    st.stop()


def status(workspace: Workspace) -> None:
    _status(workspace, _trouble(workspace))


@st.fragment(run_every=POLL_SECONDS)
def _status(workspace: Workspace, shown: tuple[str | None, ...]) -> None:
    """Saves and downloads end after the page is drawn, so this watches for their faults."""
    workspace.touched = time.monotonic()  # a study that is on a screen is not idle
    if any(now and now != known for now, known in zip(_trouble(workspace), shown, strict=True)):
        st.rerun()
    if (saving := workspace.autosave) is None:
        st.caption(":material/memory: Kept in memory only")
    elif saving.problem:
        st.caption(":red[:material/error: Not saved]")
    else:
        st.caption(":material/sync: Saving" if saving.busy else ":material/check: Saved")


def _trouble(workspace: Workspace) -> tuple[str | None, ...]:
    saving = workspace.autosave
    return workspace.kept.get(studies.REFUSAL), *((saving.problem, saving.rival) if saving else ())


def _retry(workspace: Workspace) -> None:
    workspace.save()
    if workspace.autosave:
        workspace.autosave.finish()
