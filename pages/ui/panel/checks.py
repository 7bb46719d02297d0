"""The findings of the Panel page that have controls."""

import streamlit as st

from palate.charts.panel import expert_grid
from palate.charts.sensory_map import spider
from palate.errors import counted, listing
from palate.findings import panel
from palate.findings.subject import Subject
from palate.insights.panel.experts import AGREEMENT, DISCRIMINATION, RELATIVE_ERROR
from palate.insights.panel.sensory_map import sensory_map
from palate.insights.panel.traits import SEPARATES
from palate.storage import Project
from ui import show
from ui.findings import Frame
from ui.panel import exclusions
from ui.state.workspace import cached

MEASURES = {
    "Agrees": (
        AGREEMENT,
        "How closely the expert's product means follow those of the others, on each trait.",
    ),
    "Discriminates": (DISCRIMINATION, "Whether the expert's products differ by more than their repeats do."),
    "Repeats": (RELATIVE_ERROR, "How far the expert's repeats lie apart, against the panel's usual gap."),
}
MOST_SPIDERS = 6


def experts(project: Project, subject: Subject) -> None:
    check, frame = panel.expert_check(subject), Frame(0.6)
    frame.draw(cached(panel.experts, subject))
    with frame.top:
        who = "expert" if len(check.flagged) == 1 else "experts"
        exclusions.offer(project, "experts", check.flagged, f"{who} {listing(check.flagged, 3)}")
    with frame.side:
        repeated = DISCRIMINATION in check.details
        choice = repeated and st.segmented_control(
            "By trait", list(MEASURES), default="Agrees", required=True, label_visibility="collapsed"
        )
        measure, meaning = MEASURES[choice or "Agrees"]
        show.chart(expert_grid(check, measure), "Experts by trait")
        show.caption(
            meaning,
            None if repeated else "To see who discriminates and repeats, experts must score a product twice.",
        )


def traits(project: Project, subject: Subject) -> None:
    table, frame = panel.expert_check(subject).traits, Frame()
    frame.draw(cached(panel.traits, subject))
    if len(weak := list(table.index[~table[SEPARATES]])) < len(table):
        with frame.top:
            exclusions.offer(project, "traits", weak, counted(len(weak), "unclear trait"))


def profiles(subject: Subject) -> None:
    frame = Frame()
    frame.draw(cached(panel.profiles, subject))
    if sensory := cached(sensory_map, subject.study):
        left, right = frame.picture.columns([1, 2], gap="medium", vertical_alignment="center")
        across = sensory.products.iloc[:, 0]
        ends = list(dict.fromkeys([across.idxmin(), across.idxmax()]))
        chosen = left.multiselect(
            "Profiles to compare",
            across.index,
            ends,
            max_selections=MOST_SPIDERS,
            select_all=False,
            wrap=True,
        )
        left.caption(
            "Each spoke is a trait. A line is a product's mean, and its band the 95% interval."
            if sensory.from_experts
            else "Each spoke is a descriptor, from its lowest product at the centre to its highest at the rim."
        )
        with right:
            show.chart(spider(sensory, chosen), "Spider plot")


def consumers(project: Project, subject: Subject) -> None:
    check, frame = panel.check_of(subject).raters, Frame()
    frame.draw(cached(panel.consumers, subject))
    with frame.top:
        doubtful = [*check.flat, *check.contradictory]
        exclusions.offer(project, "consumers", doubtful, counted(len(doubtful), "such consumer"))
