"""What does this one person like, and how well do we know?"""

import streamlit as st

from palate.charts.people import ranking_chart
from palate.findings.tastes import rankers
from palate.insights.tastes.people import person_sentence, ranking
from palate.models.settings import KERNELS
from ui import findings, show
from ui.controls import method
from ui.state import guard
from ui.state.workspace import cached

st.header("Rankers", anchor=False)
subject, frame = guard.subject(), findings.Frame(0.33)
everyone = cached(rankers, subject)
frame.draw(everyone)
with frame.side:
    consumer = show.pick("Consumer", subject.study.consumers.index, "consumer")
    show.sentence(person_sentence(everyone.tables["Rankers"], consumer))
theirs = cached(ranking, subject.analysis, consumer)
with frame.picture:
    show.chart(
        ranking_chart(theirs, f"Their own ranker: {KERNELS[subject.analysis.settings.kernel]} kernel"),
        "ranking",
    )
    with st.expander("This person's whole ranking"):
        show.table(theirs, "one ranking")
method.settings_form()
