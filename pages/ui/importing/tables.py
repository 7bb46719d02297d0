"""A sheet as it was saved, beside how it was understood, with every guess as a control."""

import codecs

import streamlit as st

from palate.reading.corrections import CONTROLS, LAYOUTS, ROLES, TABLE_LAYOUTS
from palate.reading.files.grid import ENCODINGS, SEPARATORS, Grid
from palate.reading.roles.plan import Plan
from palate.reading.study.interpreter import Reading
from palate.reading.table.column import Column, letter
from ui import events, show
from ui.importing import more_corrections
from ui.importing.controls import Controls
from ui.importing.uploads import Import

PREVIEW_ROWS, MOST_CONTROLS, HEIGHT = 200, 50, 280
SCORES = {"ratings": "Ratings", "ranks": "Ranks", "ranks-from-0": "Ranks from 0"}


def draw(work: Import, reading: Reading, table: str) -> None:
    grids, plan = reading.grids.get(table), reading.plans.get(table)
    raw, clean = st.columns(2, gap="medium")
    with raw:
        show.heading(f"As saved: {grids[0].name}" if grids else "As saved")
        if grids:
            cells = grids[0].cells.iloc[:PREVIEW_ROWS, : show.MOST_COLUMNS]
            st.dataframe(cells.rename(columns=letter).rename_axis("Line"), height=HEIGHT)
        else:
            show.caption("The file could not be opened.")
    with clean:
        show.heading("As understood")
        if reading.draft:
            show.table(getattr(reading.draft, table), f"{table} as understood", height=HEIGHT)
        else:
            show.caption("Nothing yet: see the message above.")
    controls, study = Controls(work, table), reading.draft
    with st.container(horizontal=True):
        _file_controls(controls, grids or [])
        if plan:
            _table_controls(controls, plan)
        if table == "ratings" and study:
            controls.one("scores", SCORES, "ranks" if study.ranked else "ratings", 150)
            controls.one("best", {"high": "The highest", "low": "The lowest"}, width=150)
    if table in ("ratings", "products") and study and len(study.description.columns):
        why = "These columns label charts, but the models do not learn from them."
        controls.several("explain_only", study.description.columns, help=why, width="stretch")
    if plan:
        show.heading(CONTROLS["role"])
        _roles(work, table, plan)
    if grids:
        with st.expander(more_corrections.TITLE, more_corrections.is_named(reading, table)):
            more_corrections.draw(controls, reading)


def _file_controls(controls: Controls, grids: list[Grid]) -> None:
    grid = grids[0] if grids else None
    if grid and grid.sheet is not None:
        controls.several("sheet", grid.sheets, [each.sheet or "" for each in grids], width=300)
        return
    separator = next((name for name, mark in SEPARATORS.items() if grid and mark == grid.separator), None)
    controls.one("separator", {name: name.capitalize() for name in SEPARATORS}, separator, 140)
    found = codecs.lookup(grid.encoding).name if grid and grid.encoding else ""
    encoding = next((name for name in ENCODINGS if found.startswith(codecs.lookup(name).name)), None)
    controls.one("encoding", ENCODINGS, encoding, 190)


def _table_controls(controls: Controls, plan: Plan) -> None:
    line, none = int(plan.table.header_line), "0 if there are no headings."
    controls.widget("header_line", st.number_input, 0, value=line, width=150, help=none)
    controls.one("decimal", {".": "Point", ",": "Comma"}, plan.table.decimal, 130)
    controls.one("layout", {name: LAYOUTS[name] for name in TABLE_LAYOUTS[controls.table]}, plan.layout, 380)


def _roles(work: Import, table: str, plan: Plan) -> None:
    shown = plan.shown()
    with st.container(horizontal=True):
        for column, role in shown[:MOST_CONTROLS]:
            _role(work, table, column, role)
    if rest := {column.name: (column, role) for column, role in shown[MOST_CONTROLS:]}:
        with st.container(horizontal=True):
            name = show.pick(f"{len(rest):,} more columns", rest, f"more_{table}", width=200)
            _role(work, table, *rest[name])


def _role(work: Import, table: str, column: Column, role: str) -> None:
    key, roles = f"role_{table}_{column.name}_{work.revision}", ROLES[table]
    events.watch(
        st.selectbox,
        show.text(column.name[:60]),
        roles,
        roles.index(role) if role in roles else None,
        format_func=lambda role: role.caption,
        key=key,
        placeholder="Set by the layout",
        width=190,
        take=lambda chosen: work.set_role(table, column.name, chosen),
    )
