"""The controls of the classical findings: the letters, a benchmark, the designed factors, and one product's answers."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from palate.findings.choices import Choices
from palate.findings.finding import Finding, Lacking, needs
from palate.findings.subject import Subject
from palate.insights.drivers.part_worths import design_factors
from palate.insights.drivers.penalties import report as penalties
from palate.insights.league.parity import against_benchmark, parity_of, tasted_products
from palate.kinds.findings import places_of
from palate.stats.letters import CONFIDENCES, PAIR_TESTS
from palate.study import design
from palate.study.study import Study
from ui import events, show
from ui.controls import standard, terms
from ui.findings import Drawer, Frame
from ui.state.registry import cached, current

POOLED, SIDE_BY_SIDE, ONE = "All products together", "Product by product", "One product"
MARGIN_HELP = "The largest gap, in rating points, that you would still call equal. Settle it before you look."
DESIGNED_HELP = (
    "The columns that you set on purpose, rather than measured. Their effects are tested within people."
)
CORRECTION_HELP = (
    "With many attributes, one or two look significant by chance. Untick it to test each by itself."
)


def _choosing(subject: Subject, **changes: Any) -> Subject:
    current().choose(**changes)
    return subject.choosing(**changes)


def benchmark(subject: Subject) -> None:
    default, frame, kept = parity_of(replace(subject, choices=Choices())), Frame(0.25), subject.choices
    products = cached(tasted_products, subject.study, subject.aspect)
    st.session_state.setdefault("benchmark", kept.benchmark if kept.benchmark in products else None)
    st.session_state.setdefault("margin", kept.margin)
    with frame.side:
        chosen = st.selectbox("Benchmark", products, None, key="benchmark", placeholder=default.benchmark)
        margin = st.number_input(
            "Margin",
            min_value=0.01,
            value=None,
            step=0.1,
            key="margin",
            placeholder=f"{default.margin:g}",
            help=MARGIN_HELP,
        )
    frame.draw(cached(against_benchmark, _choosing(subject, benchmark=chosen, margin=margin)))


def designed(subject: Subject) -> None:
    study, kept = subject.study, subject.study.stated_factors
    crossed, offered = design.crossed_factors(study), cached(design.possible_factors, study)
    needs(
        offered,
        "Design factors, such as the sugar level or the label, need a products table with them.",
        "data",
    )
    frame = Frame(0.25)
    st.session_state.setdefault(
        "designed", [name for name in (crossed if kept is None else kept) if name in offered]
    )
    with frame.side:
        marked = st.multiselect(
            "Design factors", offered, key="designed", placeholder="None", help=DESIGNED_HELP, wrap=True
        )
    if marked != [name for name in design.designed_factors(study) if name in offered]:
        stated = None if marked == crossed else tuple(marked)
        current().update(lambda now: now.describing(replace(now.study, stated_factors=stated)))
        st.rerun()
    try:
        frame.draw(cached(design_factors, subject))
    except Lacking as lack:
        with frame.picture:
            show.info(str(lack))


def _answers(describe: Callable[..., Finding], each: Callable[[Subject], Finding], subject: Subject) -> None:
    pooled, products = cached(describe, subject), cached(tasted_products, subject.study, subject.aspect)
    if len(products) < 2:
        Frame().draw(pooled)
        return
    key = describe.__name__
    with st.container(horizontal=True, vertical_alignment="center"):
        view = st.radio(
            "Show", [POOLED, SIDE_BY_SIDE, ONE], horizontal=True, key=key, label_visibility="collapsed"
        )
        if view == ONE:
            product = st.selectbox(
                "Product", products, key=f"{key}_of", label_visibility="collapsed", width=260
            )
    if view == ONE:
        Frame().draw(cached(describe, subject, product))
    else:
        Frame().draw(cached(each, subject) if view == SIDE_BY_SIDE else pooled)


DRAWERS: dict[str, Drawer] = {
    "Comments": terms.draw,
    "Words": terms.draw,
    "Decision": standard.draw,
    "Against a benchmark": benchmark,
    "Design factors": designed,
    "JAR penalties": partial(_answers, penalties.just_about_right, penalties.penalties_of_each),
    "CATA lifts": partial(_answers, penalties.ticked_terms, penalties.lifts_of_each),
}
"""By tab. Which page has which of them depends on the study: `drawers` picks those."""


def drawers(page: str, subject: Subject) -> dict[str, Drawer]:
    return {place.tab: DRAWERS[place.tab] for place in places_of(subject, page) if place.tab in DRAWERS}


def _keep(**changes: Any) -> None:
    current().update(
        lambda now: now.describing(replace(now.study, letters=replace(now.study.letters, **changes)))
    )


def control(study: Study, attributes: bool = False) -> None:
    st.session_state["pair_test"], st.session_state["confidence"] = (
        study.letters.test,
        study.letters.confidence,
    )
    with st.popover(f"Letters: {study.letters}", key="letters", icon=":material/tune:"):
        events.watch(
            st.radio,
            "Test",
            PAIR_TESTS,
            format_func=PAIR_TESTS.get,
            key="pair_test",
            take=lambda test: _keep(test=test),
        )
        events.watch(
            st.radio,
            "Confidence",
            CONFIDENCES,
            format_func="{}%".format,
            key="confidence",
            take=lambda level: _keep(confidence=level),
        )
        if attributes:
            st.session_state["corrected"] = current().choices.corrected
            events.watch(
                st.checkbox,
                "Correct for the number of attributes",
                key="corrected",
                help=CORRECTION_HELP,
                take=lambda corrected: current().choose(corrected=corrected),
            )
