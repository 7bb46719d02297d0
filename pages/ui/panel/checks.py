"""The findings of the Panel page that have controls."""

from functools import partial

import streamlit as st

from palate.errors import counted, listing
from palate.findings.subject import Subject
from palate.insights.panel import report as panel
from palate.insights.panel.experts import AGREEMENT, DISCRIMINATION, RELATIVE_ERROR, SEPARATES
from palate.insights.panel.report import expert_grid
from palate.reports.lab_sheets import feedback_sheets
from palate.storage import Project
from ui import show
from ui.findings import Frame
from ui.panel import exclusions
from ui.state.registry import cached

MEASURES = {
    "Agrees": (
        AGREEMENT,
        "How closely the expert's product means follow those of the others, on each attribute.",
    ),
    "Discriminates": (DISCRIMINATION, "Whether the expert's products differ by more than their repeats do."),
    "Repeats": (RELATIVE_ERROR, "How far the expert's repeats lie apart, against the panel's usual gap."),
}


def experts(project: Project, subject: Subject) -> None:
    check, frame = panel.expert_check(subject), Frame(0.6)
    frame.draw(cached(panel.experts_finding, subject))
    with frame.top:
        who = "expert" if len(check.flagged) == 1 else "experts"
        exclusions.offer(project, "experts", check.flagged, f"{who} {listing(check.flagged, 3)}")
        st.download_button(
            "A feedback sheet for each assessor",
            partial(feedback_sheets, check),
            "feedback.html",
            "text/html",
            on_click="ignore",
            icon=":material/print:",
        )
    with frame.side:
        repeated = DISCRIMINATION in check.details
        choice = repeated and st.segmented_control(
            "By attribute", list(MEASURES), default="Agrees", required=True, label_visibility="collapsed"
        )
        measure, meaning = MEASURES[choice or "Agrees"]
        show.chart(expert_grid(check, measure), "Experts by attribute")
        show.caption(
            meaning,
            None if repeated else "To see who discriminates and repeats, experts must score a product twice.",
        )


def traits(project: Project, subject: Subject) -> None:
    table, frame = panel.expert_check(subject).traits, Frame()
    frame.draw(cached(panel.traits_finding, subject))
    if len(weak := list(table.index[~table[SEPARATES]])) < len(table):
        with frame.top:
            exclusions.offer(project, "traits", weak, counted(len(weak), "unclear attribute"))


def consumers(project: Project, subject: Subject) -> None:
    check, frame = panel.check_of(subject).raters, Frame()
    frame.draw(cached(panel.consumers_finding, subject))
    with frame.top:
        doubtful = [*check.flat, *check.contradictory]
        exclusions.offer(project, "consumers", doubtful, counted(len(doubtful), "such consumer"))
