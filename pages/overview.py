"""Which product wins, who likes what, why, and what should we make?"""

import streamlit as st

from palate.charts.drawing import thumbnail
from palate.errors import counted
from palate.findings.finding import WINNER, Answer, Lacking
from palate.findings.grades import MEANING, percent
from palate.findings.subject import Subject
from palate.insights.cautions import cautions, reading_warnings
from palate.insights.league.small_tests import result
from palate.insights.overview import picture
from palate.insights.sample import people_in
from palate.kinds.findings import kind_in, places_of
from ui import findings, show
from ui.controls import classical
from ui.controls.roles import product_roles
from ui.state import guard
from ui.state.registry import cached, current

COLOURS = {"shown": "green", "likely": "orange", "unclear": "gray"}


def heading(answer: Answer) -> None:
    """The question, with its grade and the chance behind that."""
    badge = f" :{COLOURS[answer.grade]}-badge[{answer.grade.capitalize()}]" if answer.badge else ""
    probability = "" if (stated := percent(answer.probability)) is None else f" :gray[{stated}% chance]"
    st.markdown(
        f"**{answer.question}**{badge}{probability}", help=MEANING if badge else None, width="stretch"
    )


def card(question: str, subject: Subject) -> None:
    try:
        answer = cached(ask := kind_in(subject).questions()[question], subject)
    except Lacking:
        st.markdown(f"**{question}**")
        show.caption("This fills in when the analysis is ready.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(answer)
        if answer.page == "overview":
            st.markdown("[Mean liking ↓](#details)" * kind_in(subject).needs_fit, width="content")
        else:
            show.link(answer.page, answer.page.capitalize())
    bars = cached(picture, ask, subject)
    words, side = st.columns([3, 2], gap="xsmall") if bars else (st.container(), None)
    lead, rest = (
        (answer.points[:1], answer.points[1:]) if answer.gist is None else ([answer.gist], answer.points)
    )
    with words:
        st.markdown(f"###### {show.text(answer.sentence)}", anchors=False)
        show.caption(*lead)
    if bars and side:
        with side:
            show.thumbnail(cached(thumbnail, bars), answer.topic)
    if rest:
        with words.popover(f"{len(rest)} more", key=f"more_{answer.topic}", type="tertiary"):
            show.bullets(rest)


if not current().project:
    st.header("Overview", anchor=False)
subject = guard.subject_without_fit()
counts, kind = cached(subject.study.counts, subject.aspect), kind_in(subject)
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.header("Overview", anchor=False, width="content")
    show.caption(
        " · ".join(
            people_in(subject.study, counts["consumers"])
            if name == "consumer"
            else counted(counts[f"{name}s"], name)
            for name in ("consumer", "product", "rating")[: 2 if subject.study.ranked else 3]
            if counts[f"{name}s"]
        )
    )
    if "control" in kind.takes:
        product_roles(guard.project().study)
if kind.cards and not kind.needs_fit:
    lead, *others = (str(answer.question) for answer in kind.answers(subject))
    with st.container(border=True):
        card(lead, subject)
    for place, question in zip(st.columns(len(others), border=True) if others else (), others, strict=True):
        with place:
            card(question, subject)
elif not kind.cards:
    if (won := cached(kind.questions()[WINNER], subject)).probability is not None:
        heading(won)
        if won.sentence != cached(result, subject).finding:
            show.finding(won.sentence)
else:
    status = st.container()
    first, *places = (place for _ in range(2) for place in st.columns(2, border=True))
    with first:
        card(WINNER, subject)  # before the fit starts, and takes the processor
    with status:
        subject = guard.subject_if_ready()
    for place, question in zip(places, list(kind.questions())[1:], strict=True):
        with place:
            card(question, subject)
if notes := [
    *reading_warnings(subject.study),
    *(cached(cautions, subject.analysis) if subject.fitted else []),
]:
    with st.expander(f"Worth knowing about this analysis ({len(notes)})", icon=":material/info:"):
        show.bullets(notes)
if kind.needs_fit:
    st.subheader("In detail", anchor="details")
if places_of(subject, "overview"):
    findings.tabs("overview", subject, classical.drawers("overview", subject))
