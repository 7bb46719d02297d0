"""The list of the visitor's studies, each to open, rename, duplicate, export or delete, and of the deleted ones."""

from collections.abc import Callable
from datetime import date
from functools import partial

import streamlit as st

from palate.errors import InputError, counted
from palate.storage.library import DELETED_DAYS, Entry
from ui import events, show
from ui.state import hosting, studies, tab
from ui.state.registry import IDLE_HOURS, current, switch_to

LATEST = 5
LONGEST_NAME = 80
ACTIONS = "_library_actions"


def draw(heading: Callable[[str], object]) -> None:
    """Nothing, where the visitor has no study."""
    entries, deleted = studies.listed(), studies.deleted()
    if entries or deleted:
        heading("My studies")
    if entries:
        _list(entries)
    if deleted:
        _deleted(deleted)


def _list(entries: list[Entry]) -> None:
    with st.container(border=True, gap="xsmall", key="my_studies"):
        for entry in entries if st.session_state.get("all_studies") else entries[:LATEST]:
            _row(entry)
        if len(entries) > LATEST:
            st.toggle(f"Show all {len(entries):,}", key="all_studies")
    library = hosting.library()
    if library is None:
        show.caption("This server keeps studies in memory only. Export one to keep it.")
    elif not hosting.is_owner():
        show.caption("Every change is saved on this server. Only you see this list.")
    else:
        show.caption(f"Every change is saved by itself, in {library.folder}.")


def _deleted(entries: list[Entry]) -> None:
    with st.expander("Recently deleted", icon=":material/delete:"):
        span = f"{DELETED_DAYS} days" if hosting.library() else f"{IDLE_HOURS} hours, or until Palate stops"
        show.caption(f"A deleted study can be restored for {span}.")
        for entry in entries:
            with st.container(horizontal=True, vertical_alignment="center"):
                _describe(entry)
                st.button("Restore", f"restore_{entry.key}", on_click=_attempt, args=(studies.restore, entry))
                with st.popover("Delete for good", type="tertiary", key=f"erasing_{entry.key}"):
                    st.caption("This cannot be undone. A file that you exported stays.")
                    st.button(
                        "Delete for good",
                        f"erase_{entry.key}",
                        on_click=_attempt,
                        args=(studies.erase, entry),
                        type="primary",
                    )


def _describe(entry: Entry, badge: str = "") -> None:
    when = entry.changed
    day = "Today" if when.date() == date.today() else f"{when.day} {when:%b %Y}"
    st.markdown(f"**{show.text(entry.name[:LONGEST_NAME])}**{badge}", width="stretch")
    if entry.size:
        st.caption(f"{counted(entry.size[0], 'consumer')}, {counted(entry.size[1], 'product')}", width=220)
    st.caption(f"{day}, {when:%H:%M}", width=130)


def _row(entry: Entry) -> None:
    is_open = entry.key == current().token
    with st.container(horizontal=True, vertical_alignment="center", key=f"study_{entry.key}"):
        _describe(entry, " :primary-badge[Open now]" if is_open else "")
        if st.button("Open", f"open_{entry.key}", disabled=is_open):
            _open(entry.key)
        # A new key closes the menu once it has changed something.
        with st.popover(
            "More", type="tertiary", key=f"more_{entry.key}_{entry.name}_{st.session_state.get(ACTIONS)}"
        ):
            _menu(entry)


def _open(key: str) -> None:
    try:
        work = switch_to(studies.find(key)).work
    except InputError as error:
        tab.say(str(error))
        st.rerun()
    show.go_to("data" if work.project and not work.project.analyses else show.first_page(work))


def _menu(entry: Entry) -> None:
    key = entry.key
    if entry.size and not entry.damaged:
        with (
            st.form(f"naming_{key}", border=False),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            st.text_input("Name", entry.name, LONGEST_NAME, f"name_{key}", width=240)
            rename = events.reading(f"name_{key}", partial(_rename, entry))
            st.form_submit_button("Rename", key=f"rename_{key}", on_click=rename)
    buttons = st.container(horizontal=True)
    if not entry.damaged:
        with buttons:
            st.button(
                "Duplicate",
                f"copy_{key}",
                on_click=_attempt,
                args=(_duplicate, entry),
                icon=":material/content_copy:",
            )
            st.download_button(
                "Export",
                studies.export(key),
                f"{show.file_name(entry.name)}.palate",
                "application/zip",
                f"export_{key}",
                on_click="ignore",
                icon=":material/download:",
            )
    buttons.button(
        "Delete", f"delete_{key}", on_click=_attempt, args=(studies.delete, entry), icon=":material/delete:"
    )


def _rename(entry: Entry, name: str) -> None:
    _attempt(lambda entry: studies.rename(entry.key, name), entry)


def _duplicate(entry: Entry) -> None:
    studies.keep_copy(studies.find(entry.key).work, "copy")


def _attempt(action: Callable[[Entry], None], entry: Entry) -> None:
    """A tab that is behind does nothing, as it is about to say."""
    st.session_state[ACTIONS] = st.session_state.get(ACTIONS, 0) + 1
    workspace = current()
    if tab.is_behind(workspace.token, workspace.edits):
        return
    try:
        action(entry)
    except InputError as error:
        tab.say(str(error))
