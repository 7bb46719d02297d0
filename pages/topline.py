"""How did each product do on every question, and in each subgroup?"""

from dataclasses import replace

import streamlit as st

from palate.findings.subject import Subject
from palate.insights.cautions import weighting
from palate.insights.topline import report as topline
from palate.kinds.findings import places_of
from ui import findings, show
from ui.controls import classical
from ui.findings import Frame
from ui.state import guard
from ui.state.registry import cached


def means(subject: Subject) -> None:
    found = cached(topline.topline_finding, subject)
    (name, shown), (_, whole) = found.tables.items()
    Frame().draw(
        replace(found, tables={name: shown}, details={"Bases, boxes and just-about-right answers": whole})
    )


def spread(subject: Subject) -> None:
    aspects = subject.study.aspects
    question = show.pick("Question", aspects, "question", width=320) if len(aspects) > 1 else None
    Frame().draw(cached(topline.spread, subject, question))


def subgroups(subject: Subject) -> None:
    names = dict.fromkeys([*topline.dividing_demographics(subject), *subject.study.consumers.columns])
    Frame().draw(
        cached(
            topline.subgroups_side_by_side, subject, show.pick("Demographic", names, "demographic", width=320)
        )
    )


top = st.container(horizontal=True, vertical_alignment="bottom")
top.header("Topline", anchor=False)
subject = guard.subject_without_fit()
with top:
    classical.control(subject.study)
show.caption(weighting(subject.study))
placed = {place.tab for place in places_of(subject, "topline")}
own = {
    tab: draw
    for tab, draw in (("Topline", means), ("Spread", spread), ("Subgroups", subgroups))
    if tab in placed
}
findings.tabs("topline", subject, own, ["Topline"])
