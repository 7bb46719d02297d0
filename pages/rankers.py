"""What does this one person like, and how well do we know?"""

import streamlit as st

from palate.insights import sources
from palate.insights.rankers import person_sentence, rankers, ranking, ranking_chart, ranking_sentence
from palate.models.settings import KERNELS
from ui import findings, show
from ui.controls import grouping, way
from ui.state import guard
from ui.state.registry import cached

way.header("Rankers", sources.of_rankers)
subject, frame = guard.subject(), findings.Frame(0.27)
everyone = cached(rankers, subject)
with frame.side:
    consumer = show.pick("Consumer", subject.study.consumers.index, "consumer")
    show.sentence(person_sentence(everyone.tables["Rankers"], consumer))
    show.caption(
        "Change the kernel under Method settings, at the foot of the page, to see their own ranker move."
    )
theirs = cached(ranking, subject.analysis, consumer)
with frame.top:
    show.finding(ranking_sentence(theirs, consumer))
with frame.picture:
    own = f"Their own ranker: {KERNELS[subject.analysis.settings.kernel]} kernel"
    show.chart(cached(ranking_chart, theirs, own), "ranking")
    with st.expander("This person's whole ranking"):
        show.table(theirs, "one ranking")
findings.Frame().draw(everyone)
grouping.settings_form()
