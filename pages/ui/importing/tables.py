"""A sheet as it was saved, beside how it was understood, with every guess as a control."""

import codecs

import pandas as pd
import streamlit as st

from palate.kinds.registry import DESCRIBING, KINDS, LIKING
from palate.kinds.unanalysed import Unanalysed
from palate.reading.corrections import CONTROLS, LAYOUTS, ROLES, TABLE_LAYOUTS
from palate.reading.files.grid import ENCODINGS, SEPARATORS, Grid
from palate.reading.roles.plan import TablePlan
from palate.reading.study.reading import Reading
from palate.reading.table.column import Column
from palate.study.study import KEYS, Study
from ui import events, show
from ui.importing import meanings, more_corrections, sheet
from ui.importing.controls import Controls
from ui.importing.uploads import Import

MOST_CONTROLS = 50
SCORES = {"ratings": "Ratings", "ranks": "Ranks", "ranks-from-0": "Ranks from 0"}


def draw(work: Import, reading: Reading, table: str) -> None:
    grids, plan = reading.grids.get(table), reading.plans.get(table)
    controls, study, rated = Controls(work, table), reading.draft, table == "ratings"
    laid_out = rated and reading.kind in ("", LIKING.name)
    if laid_out and plan:
        sheet.questions(work, plan, study)
    raw, clean = st.columns([2, 1] if rated else 2, gap="medium")
    with raw:
        show.heading(grids[0].name if grids else "As saved")
        if grids:
            sheet.marked(grids[0], plan)
        else:
            show.caption("The file could not be opened.")
    with clean:
        if study is None:
            show.heading("As understood")
            show.caption("Nothing yet. The counts and means appear here once the table can be read.")
        elif rated and study.aspects:
            sheet.gist(study)
        else:
            show.heading("As understood")
            show.table(_understood(study, table), f"{table} as understood", height=sheet.HEIGHT)
    if rated and study:
        meanings.draw(work, study)
    if laid_out and plan:
        with st.expander(
            "How is the table laid out?", expanded=study is None or plan.layout.endswith("-rows")
        ):
            sheet.layouts(work, plan)
    with st.container(horizontal=True):
        _file_controls(controls, grids or [])
        if plan:
            _table_controls(controls, plan)
        _study_controls(controls, reading)
    if table in ("ratings", "products") and study and len(study.description.columns):
        why = "These columns label charts, but the models do not learn from them."
        controls.several("explain_only", study.description.columns, help=why, width="stretch")
    if plan:
        show.heading(CONTROLS["role"])
        _roles(work, table, plan)
    if grids:
        with st.expander(more_corrections.TITLE, more_corrections.is_named(reading, table)):
            more_corrections.draw(controls, reading)


def _study_controls(controls: Controls, reading: Reading) -> None:
    if controls.table == reading.main:
        analysed = [kind for kind in reversed(KINDS) if not isinstance(kind, Unanalysed)]
        controls.one(
            "kind",
            {kind.name: kind.label for kind in analysed},
            reading.kind,
            260,
        )
    elif controls.table == "experts":
        controls.one(
            "experts_kind", {kind.name: kind.label for kind in DESCRIBING}, reading.kinds.get("experts"), 260
        )
    if controls.table == "ratings" and (study := reading.draft) and study.aspects:
        controls.one("scores", SCORES, "ranks" if study.ranked else "ratings", 150)


def _understood(study: Study, table: str) -> pd.DataFrame:
    if table == "codebook":
        labels = [(each.column, *label) for each in study.questionnaire for label in each.labels.items()]
        return pd.DataFrame(labels, columns=["Question", "Code", "Label"])
    if table == "cata":
        return study.ratings[[*KEYS, *study.cata, *study.intensities]]
    understood: pd.DataFrame = getattr(study, table)
    return study.products if understood.empty and table == "experts" else understood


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


def _table_controls(controls: Controls, plan: TablePlan) -> None:
    line, none = int(plan.table.header_line), "0 if there are no headings."
    controls.widget("header_line", st.number_input, 0, value=line, width=150, help=none)
    last, to_end = plan.options.last_line, "The end"
    controls.widget("last_line", st.number_input, 1, value=last, width=170, placeholder=to_end)
    controls.one("decimal", {".": "Point", ",": "Comma"}, plan.table.decimal, 130)
    controls.one("layout", {name: LAYOUTS[name] for name in TABLE_LAYOUTS[controls.table]}, plan.layout, 380)


def _roles(work: Import, table: str, plan: TablePlan) -> None:
    shown = plan.shown()
    with st.container(horizontal=True):
        for column, role in shown[:MOST_CONTROLS]:
            _role(work, table, column, role)
    if rest := {column.name: (column, role) for column, role in shown[MOST_CONTROLS:]}:
        with st.container(horizontal=True):
            name = show.pick(f"{len(rest):,} more columns", rest, f"more_{table}", width=200)
            _role(work, table, *rest[name])


def _role(work: Import, table: str, column: Column, role: str) -> None:
    kind = work.batch.reading.kind
    key, roles = f"role_{table}_{column.name}_{work.revision}", ROLES[kind if kind in ROLES else table]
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
