"""The tab of the Plan page for a difference test."""

from functools import partial

import streamlit as st

from palate.planning.difference import difference_plan
from palate.reports.lab_sheets import answer_workbook, difference_sheet
from palate.stats.discrimination import PROTOCOLS
from ui import show
from ui.findings import Frame
from ui.state.workspace import cached

AIMS = {False: "That they differ", True: "That they are similar enough"}


def draw() -> None:
    frame = Frame(0.3)
    with frame.side:
        test = st.selectbox(
            "Test", PROTOCOLS, format_func=lambda name: PROTOCOLS[name].title, key="planned_test"
        )
        similarity = st.radio("To show", AIMS, format_func=AIMS.__getitem__, key="planned_aim")
        share = st.number_input("People who tell them apart (%)", 5, 95, 30, 5, key="planned_share")
        seed = st.number_input(
            "Set of codes", 0, key="planned_codes", help="The same number gives the same sheet again."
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
