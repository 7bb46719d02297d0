"""The ways in: a simulated demo, the four tables, or a saved study."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from palate.errors import InputError
from palate.insights.difference import statistics as difference
from palate.kinds.registry import WITH_DEMOS
from palate.reading.corrections import TABLES
from palate.reading.files.grid import Source
from palate.storage import Work, work_from_bytes
from palate.study.demos import DEMOS
from ui import events, show
from ui.importing.uploads import Import
from ui.state import fitting, studies
from ui.state.registry import current

TEMPLATES = Path(__file__).parents[3] / "assets" / "templates"
TABLE_CARDS = {
    "ratings": "Who liked what, and how much. The only table you need.",
    "products": "Optional. Recipes, measurements or factors.",
    "experts": "A trained panel, or a sorting, napping or TDS.",
    "consumers": "Optional. Age, region or habits of each person.",
}
MORE_CARDS = {
    "cata": "Optional. The terms that each person ticked, if they are in a file of their own.",
    "codebook": "Optional. Labels for questions and their codes.",
}
TITLES = {table: table.capitalize() for table in TABLES} | {"cata": "CATA"}


def demos() -> None:
    for (name, demo), place in zip(DEMOS.items(), st.columns(len(DEMOS)), strict=True):
        with place.container(gap="xsmall"):
            look: Any = "primary" if name == fitting.FIRST_DEMO else "secondary"
            clicked = st.button(demo.title, key=f"demo_{name}", type=look, width="stretch")
            st.caption(demo.about, text_alignment="center")
        if clicked:
            fitting.open_demo(name)
            show.go_to("overview")
    with st.popover(
        "Other kinds of test, also simulated", type="tertiary", icon=":material/science:", key="other_demos"
    ):
        menu = st.container(gap=None)
        for kind in WITH_DEMOS:
            if menu.button(kind.label, key=f"demo_{kind.name}", type="tertiary"):
                fitting.open_demo(kind.name)
                show.go_to("overview")
        if menu.button("Triangle test", key="demo_difference", type="tertiary"):
            studies.open_as_new(Work(differences=(difference.demo(),)))
            show.go_to("difference")


def uploads(work: Import) -> None:
    _cards(work, TABLE_CARDS)
    if "ratings" in work.batch.sources:
        with st.expander("CATA or a codebook in another file", bool(MORE_CARDS.keys() & work.batch.sources)):
            _cards(work, MORE_CARDS)


def _cards(work: Import, cards: dict[str, str]) -> None:
    for (table, purpose), place in zip(cards.items(), st.columns(len(cards), border=True), strict=True):
        with place.container(gap="xsmall", key=f"upload_{table}"):
            st.markdown(f"**{TITLES[table]}**")
            if table in work.batch.sources:
                _held(work, table)
                continue
            st.caption(purpose)
            _uploader(TITLES[table], f"file_{table}", partial(work.set_file, table))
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


def _held(work: Import, table: str) -> None:
    source, has_study = work.sources.get(table), current().project is not None
    st.markdown(f":material/description: {show.text(source.name) if source else 'As the study holds them'}")
    with st.container(horizontal=True, gap="small"):
        with st.popover("Replace", type="tertiary", key=f"replacing_{table}_{work.revision}"):
            if table == "ratings" and has_study and not work.number:
                st.caption("For a corrected file of the same test. The study as it is now is kept too.")
            _uploader(f"Other {table}", f"replace_{table}_{work.revision}", partial(work.set_file, table))
        if table != ("ratings" if "ratings" in work.batch.sources else "experts") or not has_study:
            st.button(
                "Remove", f"remove_{table}", on_click=work.set_file, args=(table, None), type="tertiary"
            )


def sessions(work: Import) -> None:
    """Adding a later session, and choosing whose files the page shows."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(work.batches) > 1:
            events.watch(
                st.segmented_control,
                "Files of",
                range(len(work.batches)),
                default=work.number,
                format_func=lambda number: f"Later session {number}" if number else "First files",
                key=f"batch_{work.revision}",
                required=True,
                take=work.look_at,
                label_visibility="collapsed",
            )
        if work.number and not work.question:
            events.watch(
                st.checkbox,
                "The same id is the same person",
                work.batch.same_people is not False,
                key=f"same_people_{work.revision}",
                help="Untick it if these are other people, who were numbered from 1 again.",
                take=work.set_same_people,
            )
        if work.number:
            st.button("Remove this session", on_click=work.remove_session, type="tertiary")
        if not work.fault:
            with st.popover("Add a later session", icon=":material/add:", key=f"adding_{work.revision}"):
                st.caption("More ratings, in any layout. They join the study as sessions of their own.")
                st.caption("To compare a later wave with this one, use New people on the Segments page.")
                _uploader("Later ratings", f"later_{work.revision}", work.add_session)
        if work.fault or work.before:
            label = "Discard this change" if work.fault else "Undo the last change of files"
            st.button(label, on_click=work.go_back, icon=":material/undo:", type="tertiary")


def _uploader(label: str, key: str, take: Callable[[Source], None]) -> None:
    def taken(upload: object) -> None:
        if isinstance(upload, UploadedFile):
            take(Source(upload.name, upload.getvalue()))

    events.watch(st.file_uploader, label, key=key, take=taken, label_visibility="collapsed")


def saved_study() -> None:
    with st.container(key="upload_study"):
        upload = st.file_uploader("Or open a study that was saved as a file", type="palate", key="file_study")
    if upload is None:
        return
    try:
        work = work_from_bytes(upload.getvalue(), upload.name)
    except InputError as error:
        show.error(str(error))
        return
    studies.open_as_new(work)
    show.go_to(show.first_page(work))
