"""Stating the action standard, before the tasting or after; and the Decision tab."""

import streamlit as st

from palate.errors import InputError
from palate.findings.choices import BEAT, MATCH, MEAN, TOP_TWO, Requirement
from palate.findings.finding import Lacking
from palate.findings.subject import Subject
from palate.insights.launch.decision.report import NO_STANDARD, against_standard, decision, what_to_change
from palate.insights.launch.decision.standard import LAUNCH, TEST_AGAIN, standard_of
from palate.study.bands import subgroups_of
from ui import findings, show
from ui.controls import plan
from ui.state import guard
from ui.state.registry import cached, current

KINDS = {
    MATCH: "Match a product",
    BEAT: "Beat a product",
    MEAN: "Reach a mean",
    TOP_TWO: "Reach a top-two-box share",
}
EVERYONE = "Everyone"
USUAL = "No standard is stated, so a product must match the control or, without one, the best competitor."


def editor() -> None:
    workspace = current()
    subject = guard.subject_without_fit() if workspace.project and workspace.project.study.aspects else None
    with st.popover("Action standard", icon=":material/flag:"):
        show.caption("What a product must achieve to be launched. Set it before you see the results.")
        for part in workspace.must:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(show.text(_worded(Requirement.parse(part))), width="stretch")
                rest = tuple(each for each in workspace.must if each != part)
                st.button(
                    "Remove", f"remove {part}", on_click=workspace.require, args=(rest,), type="tertiary"
                )
        show.caption(None if workspace.must else USUAL)
        wanted = _requirement(subject)
        if st.button("Add to the standard", type="primary", disabled=wanted is None):
            must = tuple(dict.fromkeys([*workspace.must, str(wanted)]))
            try:
                if subject:
                    standard_of(subject.choosing(must=(*subject.choices.must, str(wanted))))
            except InputError as error:
                show.error(str(error))
                return
            workspace.require(must)
            st.rerun()


def _worded(wanted: Requirement) -> str:
    what = wanted.product or f"{wanted.level:g}{'%' * (wanted.kind == TOP_TWO)}"
    return f"{KINDS[wanted.kind]}: {what}" + f", among {wanted.subgroup}" * bool(wanted.subgroup)


def _requirement(subject: Subject | None) -> Requirement | None:
    kinds = [BEAT] if subject and subject.study.ranked else list(KINDS)
    kind, product, level = st.selectbox("A product must", kinds, format_func=KINDS.__getitem__), None, None
    if kind not in (BEAT, MATCH):
        least, most = (None, None) if kind == MEAN else (1.0, 99.0)
        level = st.number_input(
            "Mean" if kind == MEAN else "Percent", least, most, None, 0.1 if kind == MEAN else 5.0
        )
    elif subject:
        product = st.selectbox("Product", subject.study.tasted, None, placeholder="Choose one")
    else:
        product = st.text_input("Product", help="As it will be named in the ratings.").strip()
    among = st.selectbox("Among", [EVERYONE, *subgroups_of(subject.study)]) if subject else EVERYONE
    if not product and level is None:
        return None
    return Requirement(kind, product, level, None if among == EVERYONE else among)


def draw(subject: Subject) -> None:
    if (found := decision(subject)) is None:
        show.info(NO_STANDARD)
        editor()
        return
    show.finding(found.finding)
    with st.container(horizontal=True):
        editor()
        people = found.standard.people_needed
        if (
            found.action == TEST_AGAIN
            and people
            and st.button(f"Plan the test, for {people:,} people", type="primary")
        ):
            products = found.standard.retest
            plan.start_from(products="\n".join(products), each=None, sessions=1, consumers=people)
            st.session_state[plan.TAB] = "Serving plan"
            show.go_to("plan")
    standing, frame = cached(against_standard, subject), findings.Frame()
    with frame.top:
        show.bullets(dict.fromkeys([*found.points, *standing.points]))
    frame.show(standing)
    if found.action != LAUNCH:
        try:
            findings.draw(what_to_change, subject)
        except Lacking as lack:
            show.info(str(lack))
