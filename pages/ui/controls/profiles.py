"""The findings of the Profiles page that have controls."""

import streamlit as st

from palate.findings.subject import Subject
from palate.insights.deciles.report import decile_scores
from palate.insights.drivers.report import attribute_scatter, drivers_of, drivers_of_liking, plottable
from ui import show
from ui.controls import bands
from ui.findings import Frame
from ui.state import guard
from ui.state.registry import cached

PARTS = {"Deciles": 10, "Quartiles": 4}


def deciles(subject: Subject) -> None:
    frame = Frame(0.25)
    with frame.side:
        factor, cuts = bands.choose(subject.analysis, "Factor", "deciles")
        cached(decile_scores, subject, factor, cuts, 10)  # without a factor, there is nothing more to choose
        parts = PARTS[
            st.radio("Score in", list(PARTS), horizontal=True, key="parts", persist_state="session")
        ]
        others = guard.side_by_side(subject.analysis, "decile_aspects")[1:]
    frame.draw(cached(decile_scores, subject, factor, cuts, parts))
    for other in others:
        found = cached(decile_scores, guard.project().subject(other), factor, cuts, parts)
        with frame.picture:
            show.heading(f"{other.aspect}: {found.finding}")
            if found.figure:
                show.chart(cached(found.figure), found.topic, other.aspect)


def drivers(subject: Subject) -> None:
    finding, choices = cached(drivers_of_liking, subject), plottable(drivers_of(subject))
    frame = Frame(0.45 if choices else 0)
    frame.draw(finding)
    if choices:
        with frame.side:
            found = cached(attribute_scatter, subject, show.pick("Scatter plot of", choices, "response"))
            if found.figure:
                show.chart(cached(found.figure), f"scatter of {found.topic}")
            show.caption(*found.points)
