"""The menu, and what applies to every page: the study, its aspect, and saving."""

from dataclasses import replace
from functools import partial

import streamlit as st

from palate.storage import Project, to_bytes
from ui import show
from ui.state import fitting, jobs
from ui.state.workspace import Workspace, current


def draw(menu: dict[str, list[st.Page]]) -> None:
    workspace = current()
    with st.sidebar:
        with st.container(gap=None, key="menu"):
            for group, pages in menu.items():
                st.caption(group)
                for page in pages:
                    st.page_link(page, query_params=workspace.query)
        if workspace.project is not None:
            _study(workspace.project)
        with st.popover("Chart downloads", icon=":material/photo_camera:", type="tertiary"):
            st.radio(
                "The camera above each chart saves it as",
                ["PNG", "SVG"],
                horizontal=True,
                key="picture_format",
                persist_state="session",
            )


def _study(project: Project) -> None:
    study = project.study
    with st.container(border=True, gap="small"):
        st.markdown(f"**{show.text(study.name[:60])}**")
        if len(study.aspects) > 1:
            st.session_state["aspect"] = study.aspect(project.aspect)
            st.selectbox(
                "Aspect",
                study.aspects,
                key="aspect",
                on_change=_look_at,
                help="What was rated. Each aspect has results of its own.",
            )
        st.download_button(
            "Save study",
            partial(_saved, current()),
            f"{show.file_name(study.name)}.palate",
            "application/zip",
            on_click="ignore",
            icon=":material/save:",
            width="stretch",
            help="One file with the data, settings and results. Open it again on the Data page.",
        )


def _saved(workspace: Workspace) -> bytes:
    """The project as it is at the click, which may hold fits that ended since the page was drawn."""
    return to_bytes(workspace.project) if workspace.project else b""


def _look_at() -> None:
    workspace, aspect = current(), st.session_state["aspect"]
    workspace.update(lambda project: replace(project, aspect=aspect))
    project = workspace.project
    if project and project.analyses and aspect not in project.analyses and not jobs.running(fitting.ANALYSIS):
        fitting.fit()
