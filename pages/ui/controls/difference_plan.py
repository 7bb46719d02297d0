"""The tab of the Plan page for a difference test."""

from functools import partial

import streamlit as st

from palate.planning.difference import difference_plan
from palate.reports.lab_sheets import answer_workbook, difference_sheet
from palate.stats.discrimination import PROTOCOLS
from ui import show
from ui.controls.plan import field
from ui.findings import Frame
from ui.state.registry import cached, current

AIMS = {False: "That they differ", True: "That they are similar enough"}


def draw() -> None:
    frame = Frame(0.3)
    with frame.side:
        test = field(
            st.selectbox,
            "Test",
            "test",
            "triangle",
            PROTOCOLS,
            format_func=lambda name: PROTOCOLS[name].title,
        )
        similarity = field(st.radio, "To show", "similarity", False, AIMS, format_func=AIMS.__getitem__)
        share = field(st.number_input, "People who tell them apart (%)", "share", 30, 5, 95, step=5)
        seed = field(
            st.number_input, "Set of codes", "codes", 0, 0, help="The same number gives the same sheet again."
        )
    plan = cached(difference_plan, test, share, similarity, seed)
    with frame.top:
        show.finding(plan.finding)
    with frame.picture:
        with st.container(horizontal=True):
            sheet, workbook = partial(difference_sheet, plan), partial(answer_workbook, plan)
            st.download_button(
                "Serving sheet to print",
                sheet,
                f"{test}-sheet.html",
                on_click="ignore",
                icon=":material/print:",
            )
            st.download_button(
                "Workbook for the answers",
                workbook,
                f"{test}-answers.xlsx",
                on_click="ignore",
                icon=":material/table:",
            )
        show.caption("Type each taster's answer into the workbook, and open it on the Difference page.")
        show.table(plan.servings.drop(columns=["test", "answer"]), "difference servings", height=300)


def planned_limit() -> float | None:
    """That of a test of similarity, if one was planned."""
    planned = current().kept.get("plan", {})
    return float(planned["share"]) if planned.get("similarity") else None
