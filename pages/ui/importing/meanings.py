"""What each column was taken to mean, which way its scale runs, and what was left out."""

from functools import partial

import streamlit as st

from palate.findings.phrasing import named
from palate.insights import sample
from palate.insights.liking import liking
from palate.study.questionnaire import ANSWERS, ASPECTS, Question
from palate.study.study import Study
from ui import events, show
from ui.importing.uploads import Import

ENDS = {"high": "The highest", "low": "The lowest"}
MOST_TURNED = 12


def assumed_direction(work: Import, study: Study, aspect: str) -> None:
    """Beside Analyse: where nothing says which end is best, the product that this makes the best, and a way out."""
    if not (question := study.question(aspect)).direction_is_assumed:
        return
    other, estimate = "high" if question.best == "low" else "low", liking(study, aspect)
    end = "Lower" if question.best == "low" else "Higher"
    best = f", which makes {named(estimate.leader)} the best liked" * (len(estimate.products) > 1)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        sentence = f"{end} numbers are taken to mean liked more{best}. The file does not say."
        st.markdown(f":orange[:material/swap_vert:] {show.text(sentence)}", width="stretch")
        st.button(
            f"Turn it round: the {other}est is best",
            "turn_round",
            on_click=work.turn,
            args=(question, other, 0),
        )


def draw(work: Import, study: Study) -> None:
    if answers := study.questionnaire.measuring(*ANSWERS):
        show.heading("What the answers mean")
        show.table(sample.meanings(answers).set_index("Question"), "Questionnaire")
    with st.container(horizontal=True):
        for question in study.questionnaire.measuring(*ASPECTS)[:MOST_TURNED]:
            _direction(work, question)


def _direction(work: Import, question: Question) -> None:
    events.watch(
        st.selectbox,
        show.text(f"Liked most in {question.column[:40]}"),
        list(ENDS),
        list(ENDS).index(question.best or "high"),
        format_func=ENDS.get,
        key=f"best_{question.column}_{work.revision}",
        width=220,
        take=partial(work.turn, question),
    )


def left_out(study: Study) -> None:
    if study.left_out:
        with st.expander(f"Left out ({len(study.left_out):,})", icon=":material/visibility_off:"):
            show.table(sample.left_out(study.left_out).set_index("What"), "Left out")
