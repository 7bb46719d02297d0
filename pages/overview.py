"""What is the headline?"""

import streamlit as st

from palate.charts.league import league_chart
from palate.charts.prediction_error import error_chart
from palate.insights.cautions import cautions, held_out_note, reading_warnings
from palate.insights.league.standings import league
from palate.insights.tastes import verdict
from palate.insights.tastes.people import disagreement_note, how_far_apart
from ui import show
from ui.state import guard
from ui.state.workspace import cached

st.header("Overview", anchor=False)
analysis = guard.analysis()
study = analysis.study
show.finding(verdict.headline(analysis))

counts, apart = cached(study.counts, analysis.aspect), cached(how_far_apart, analysis)
with st.container(horizontal=True):
    st.metric("Verdict", verdict.title(analysis), border=True, help=verdict.VERDICTS, width="content")
    st.metric("Consumers", f"{counts['consumers']:,}", border=True, width=150)
    st.metric("Products tasted", f"{counts['products']:,}", border=True, width=150)
    st.metric("Ratings", f"{counts['ratings']:,}", border=True, width=150)
show.bullets(verdict.reasons(analysis))
if notes := [*reading_warnings(study), *cautions(analysis)]:
    with st.expander(f"Worth knowing about this analysis ({len(notes)})", icon=":material/info:"):
        show.bullets(notes)

st.subheader("Which products lead?", anchor=False)
ranked = cached(league, study, analysis.aspect)
show.sentence(ranked.finding)
show.warning(ranked.caution)
picture, adjusted, raw = st.tabs(["Chart", "League table", "Raw means"])
with picture:
    show.chart(cached(league_chart, ranked), "league")
    show.caption(*ranked.notes[:2])
with adjusted:
    show.table(ranked.table, "league table")
    show.caption(*ranked.notes)
with raw:
    show.table(ranked.raw, "raw means")
    show.caption(*ranked.raw_notes)

prediction, disagreement = st.columns([3, 2], gap="large")
with prediction:
    st.subheader("How well does it predict?", anchor=False)
    show.sentence(verdict.prediction_sentence(analysis))
    errors = verdict.error_table(analysis)
    show.chart(error_chart(errors), "prediction errors")
    show.caption(held_out_note(analysis))
    show.download(errors, "prediction errors")
with disagreement:
    st.subheader("How far do people disagree?", anchor=False)
    show.sentence(apart.finding)
    show.caption(disagreement_note(apart))
    show.link("segments", "See who groups with whom")
