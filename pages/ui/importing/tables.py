"""A sheet as it was saved, beside how it was understood, with every guess as a control."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from palate.reading.corrections import LAYOUTS, ROLES, TABLE_LAYOUTS, option_name
from palate.reading.files.grid import ENCODINGS, SEPARATORS, Grid
from palate.reading.roles.plan import Plan
from palate.reading.study.interpreter import Reading
from palate.reading.table.column import Column, letter
from palate.study.study import Study
from ui import show
from ui.importing.uploads import Import

PREVIEW_ROWS, MOST_CONTROLS, HEIGHT = 200, 50, 280
ENCODING_NAMES = dict(zip(ENCODINGS, ["UTF-8", "UTF-16", "Western (Windows)"], strict=True))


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
        if reading.study:
            show.table(getattr(reading.study, table), f"{table} as understood", height=HEIGHT)
        else:
            show.caption("Nothing yet: see the message above.")
    with st.container(horizontal=True):
        _file_controls(work, table, grids[0] if grids else None, [grid.sheet for grid in grids or []])
        if plan:
            _table_controls(work, table, plan)
        if table == "ratings" and reading.study:
            _rating_controls(work, reading.study)
    if table in ("ratings", "products") and reading.study and len(reading.study.description.columns):
        _control(
            work,
            "explain_only",
            st.multiselect,
            "Explain only",
            list(reading.study.description.columns),
            list(reading.study.explain_only),
            where=table,
            placeholder="None",
            help="These columns label charts, but the models do not learn from them.",
        )
    if plan:
        show.heading("What each column holds")
        _roles(work, table, plan)


def _control(
    work: Import, option: str, widget: Callable[..., Any], *arguments: Any, where: str = "", **more: Any
) -> None:
    """A widget whose value is one correction."""
    key = f"correct_{option}_{where}_{work.revision}"
    widget(*arguments, key=key, on_change=lambda: work.change({option: st.session_state[key]}), **more)


def _choice(
    work: Import, option: str, label: str, names: Mapping[str, str], now: str | None, width: int = 170
) -> None:
    index = list(names).index(now) if now and now in names else None
    looks: dict[str, Any] = {"format_func": names.get, "placeholder": "As guessed", "width": width}
    _control(work, option, st.selectbox, label, list(names), index, **looks)


def _file_controls(work: Import, table: str, grid: Grid | None, chosen: list[str | None]) -> None:
    if grid and grid.sheet is not None:
        _control(work, option_name(table, "sheet"), st.multiselect, "Sheets", grid.sheets, chosen, width=300)
        return
    separator = next((name for name, mark in SEPARATORS.items() if grid and mark == grid.separator), None)
    names = {name: name.capitalize() for name in SEPARATORS}
    _choice(work, option_name(table, "separator"), "Separator", names, separator, 140)
    _choice(work, option_name(table, "encoding"), "Encoding", ENCODING_NAMES, grid.encoding if grid else None)


def _table_controls(work: Import, table: str, plan: Plan) -> None:
    _control(
        work,
        option_name(table, "header_line"),
        st.number_input,
        "Headings on line",
        0,
        value=int(plan.table.header_line),
        width=150,
        help="0 if there are no headings.",
    )
    marks = {".": "Point", ",": "Comma"}
    _choice(work, option_name(table, "decimal"), "Decimal mark", marks, plan.table.decimal, 130)
    layouts = {name: LAYOUTS[name] for name in TABLE_LAYOUTS[table]}
    _choice(work, option_name(table, "layout"), "Layout", layouts, plan.layout, 380)


def _rating_controls(work: Import, study: Study) -> None:
    kinds = {"ratings": "Ratings", "ranks": "Ranks"}
    _choice(work, "scores", "The numbers are", kinds, "ranks" if study.ranked else "ratings", 140)
    _choice(
        work, "best", "Liked most", {"high": "The highest", "low": "The lowest"}, work.corrections.best, 150
    )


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
    st.selectbox(
        show.text(column.name[:60]),
        roles,
        roles.index(role) if role in roles else None,
        format_func=lambda role: role.caption,
        key=key,
        placeholder="Set by the layout",
        width=190,
        on_change=lambda: work.set_role(table, column.name, st.session_state[key]),
    )
