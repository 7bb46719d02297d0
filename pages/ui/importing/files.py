"""The ways in: a simulated demo, the four tables, or a saved study."""

from pathlib import Path

import streamlit as st

from palate.errors import InputError
from palate.reading.files.grid import Source
from palate.storage import from_bytes
from palate.study.simulator import DEMOS
from ui import show
from ui.importing.uploads import Import
from ui.state import fitting

TEMPLATES = Path(__file__).parents[3] / "assets" / "templates"
DEMO_CARDS = {
    "segments": ("Two segments", "workspaces", "Two groups of people want different things."),
    "continuum": ("A continuum", "gradient", "Tastes differ by degrees, with no real groups."),
    "one_market": ("One market", "circle", "Everyone wants much the same."),
}
TABLE_CARDS = {
    "ratings": "Who liked what, and how much. The only table you need.",
    "products": "Optional. Recipes, measurements or factors.",
    "experts": "Optional. A trained panel's scores for each trait.",
    "consumers": "Optional. Age, region or habits of each person.",
}


def demos(work: Import) -> None:
    for name, place in zip(DEMOS, st.columns(len(DEMOS)), strict=True):
        title, icon, story = DEMO_CARDS[name]
        with place.container(gap="xsmall"):
            clicked = st.button(
                title,
                key=f"demo_{name}",
                icon=f":material/{icon}:",
                type="primary" if name == "segments" else "secondary",
                width="stretch",
            )
            st.caption(story, text_alignment="center")
        if clicked:
            work.clear()
            fitting.open_demo(name)
            show.go_to("overview")


def uploads(work: Import) -> None:
    for (table, purpose), place in zip(TABLE_CARDS.items(), st.columns(4, border=True), strict=True):
        with place.container(gap="xsmall", key=f"upload_{table}"):
            st.markdown(f"**{table.capitalize()}**")
            if source := work.sources.get(table):
                with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                    st.markdown(f":material/description: {show.text(source.name)}", width="stretch")
                    st.button(
                        "Remove",
                        f"remove_{table}",
                        on_click=work.set_file,
                        args=(table, None),
                        type="tertiary",
                    )
                continue
            st.caption(purpose)
            key = f"file_{table}"
            st.file_uploader(
                table.capitalize(),
                key=key,
                on_change=_take,
                args=(work, table, key),
                label_visibility="collapsed",
            )
            st.download_button(
                "Blank template",
                (TEMPLATES / f"{table}.csv").read_bytes(),
                f"{table}.csv",
                "text/csv",
                key=f"template_{table}",
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )


def _take(work: Import, table: str, key: str) -> None:
    if upload := st.session_state.get(key):
        work.set_file(table, Source(upload.name, upload.getvalue()))


def saved_study(work: Import) -> None:
    with st.container(key="upload_study"):
        upload = st.file_uploader(
            "Or open a study that you saved",
            type="palate",
            key="file_study",
        )
    if upload is None:
        return
    try:
        project = from_bytes(upload.getvalue(), upload.name)
    except InputError as error:
        show.error(str(error))
        return
    work.clear()
    fitting.open_project(project)
    show.go_to("overview")
