"""What does each person like, and how well do we know?"""

import streamlit as st

from palate.charts.people import ranking_chart
from palate.insights.tastes.people import people_finding, people_table, person_sentence, ranking
from ui import show
from ui.controls import method
from ui.state import guard
from ui.state.workspace import cached

st.header("Rankers", anchor=False)
analysis = guard.analysis()
show.finding(people_finding(analysis))
show.caption("A ranker is one person's order of all the products, learned from which they rated above which.")

people = cached(people_table, analysis)
picked, picture = st.columns([1, 2], gap="large")
with picked:
    consumer = show.pick("Consumer", people["Consumer"], "consumer")
    show.sentence(person_sentence(people, consumer))
    show.caption(
        "Seen pairs are those that the ranker was trained on, so they flatter it. "
        "One person's unseen error rests on a few pairs, and varies a good deal by luck."
    )
theirs = cached(ranking, analysis, consumer)
with picture:
    show.chart(ranking_chart(theirs), "ranking")

everyone, one = st.tabs(["Everyone", "This person's whole ranking"])
with everyone:
    show.table(people, "people", decimals=0)
    show.caption(
        "A judgment is one product rated above another in one session. People with too few judgments do not "
        "shape the cluster tree, and are placed in it afterwards."
    )
with one:
    show.table(theirs, "one ranking")
method.settings_form()
