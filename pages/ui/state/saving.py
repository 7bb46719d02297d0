"""What every page says about the study being kept: its state, any fault, and what no longer applies."""

import time
from dataclasses import replace

import streamlit as st

from palate.errors import InputError
from palate.storage.library import Entry
from ui import show
from ui.state import hosting, studies, tab
from ui.state.registry import IDLE_HOURS, current, switch_to
from ui.state.workspace import Workspace

POLL_SECONDS = 3
BEHIND = (
    "This study was changed in another tab or window. What you last did here was not applied, so that it "
    "cannot undo that change."
)
READ_ONLY = "This study is in someone else's list, so it is read-only. Any change makes your own copy."
HOW_TO_GET_IN = (
    "This browser has a list of its own. If you started Palate, open the link that it printed to see all your "
    "studies."
)
NO_SIGN_IN = (
    "You are not signed in. Open Palate at its usual address, or ask whoever runs it to check that the proxy "
    "names the user."
)


def require_sign_in() -> None:
    if hosting.lacks_sign_in():
        show.error(NO_SIGN_IN)
        st.stop()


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
        if key := tab.missed():
            _missed(key)
        if workspace.original:
            with st.container(horizontal=True, vertical_alignment="center"):
                show.info(READ_ONLY)
                st.button("Make my copy", on_click=workspace.adopt)
        if (workspace.is_empty or workspace.original) and hosting.lacks_link():
            show.caption(HOW_TO_GET_IN)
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


def _missed(key: str) -> None:
    if entry := next((each for each in studies.deleted() if each.key == key), None):
        with st.container(horizontal=True, vertical_alignment="center"):
            show.info(f'"{entry.name}" was deleted.')
            st.button("Undo", "undo_deletion", on_click=_undo, args=(entry,), icon=":material/undo:")
    elif hosting.library():
        show.warning(
            "No study is kept at that address: it was deleted, or nothing had been read into it yet."
        )
    else:
        show.warning(
            f"That study is gone. This server keeps studies in memory only, until it stops or for {IDLE_HOURS} "
            "idle hours. Open a saved study, or upload the files again."
        )


def _undo(entry: Entry) -> None:
    try:
        studies.restore(entry)
        if current().is_empty:
            switch_to(studies.find(entry.key))
    except InputError as error:
        tab.say(str(error))


def stop_behind() -> None:
    """Only a page without its widgets makes the browser forget their values."""
    show.warning(BEHIND)
    st.button("Show the latest", type="primary")
    st.stop()


def status(workspace: Workspace) -> None:
    _status(workspace, _trouble(workspace), workspace.original)


@st.fragment(run_every=POLL_SECONDS)
def _status(workspace: Workspace, shown: tuple[str | None, ...], original: str | None) -> None:
    """Saves and downloads end after the page is drawn, so this watches for their faults, and for a deletion."""
    workspace.touched = time.monotonic()  # a study that is on a screen is not idle
    troubled = any(now and now != known for now, known in zip(_trouble(workspace), shown, strict=True))
    if troubled or workspace.deleted or workspace.original != original:
        st.rerun()
    if workspace.original:
        st.caption(":material/visibility: Read-only")
    elif (saving := workspace.autosave) is None:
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
