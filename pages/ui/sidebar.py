"""The menu, and what applies to every page: the study, its aspect, and saving."""

from dataclasses import replace

import streamlit as st

from ui import events, findings, show
from ui.menu import name_of
from ui.state import fitting, jobs, saving, studies, tab
from ui.state.registry import current
from ui.state.workspace import Workspace


def draw(menu: dict[str, list[st.Page]]) -> None:
    workspace = current()
    top = st.sidebar.container()
    with st.sidebar.container(gap=None, key="menu"):  # drawn first, so that it outlasts a fault in the rest
        for group, pages in menu.items():
            if shown := [page for page in pages if not findings.reason_against(name_of(page))]:
                st.caption(group)
            for page in shown:
                st.page_link(page, query_params=workspace.query)
    behind = saving.catch_up(workspace)
    saving.messages(workspace)
    with st.sidebar:
        if not workspace.is_empty:
            with top:
                _study(workspace)
            _save_button(workspace)
        with st.popover("Chart downloads", icon=":material/photo_camera:", type="tertiary"):
            st.radio(
                "The camera above each chart saves it as",
                ["PNG", "SVG"],
                horizontal=True,
                key="picture_format",
                persist_state="session",
            )
        tab.follow_history()
    if behind:
        saving.stop_behind()


def _study(workspace: Workspace) -> None:
    project, name = workspace.project, workspace.work.name
    with st.container(border=True, gap="xsmall"):
        with st.container(gap=None):
            st.markdown(f"**{show.text(name[:60])}**")
            saving.status(workspace)
        if project and len(project.study.aspects) > 1:
            st.session_state["aspect"] = project.study.aspect(project.aspect)
            events.watch(
                st.selectbox,
                "Aspect",
                project.study.aspects,
                key="aspect",
                take=_look_at,
                help="What was rated. Each aspect has results of its own.",
            )


def _save_button(workspace: Workspace) -> None:
    st.download_button(
        "Save study as a file",
        studies.export(workspace.token),
        f"{show.file_name(workspace.work.name[:60])}.palate",
        "application/zip",
        on_click="ignore",
        icon=":material/save:",
        width="stretch",
        help="One file with the data, settings and results, to send or to archive. The Data page opens it.",
    )


def _look_at(aspect: str) -> None:
    workspace = current()
    workspace.update(lambda project: replace(project, aspect=aspect))
    project = workspace.project
    if project and project.analyses and aspect not in project.analyses and not jobs.running(fitting.ANALYSIS):
        fitting.fit()
