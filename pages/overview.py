"""Which product wins, who likes what, why, and what should we make?"""

import streamlit as st

from palate.insights.cautions import cautions, reading_warnings
from palate.insights.tastes import verdict
from ui import findings, show
from ui.state import guard
from ui.state.workspace import cached

st.header("Overview", anchor=False)
subject = guard.subject()
analysis, counts = subject.analysis, cached(subject.study.counts, subject.aspect)
with st.container(horizontal=True):
    st.metric("Verdict", verdict.title(analysis), border=True, help=verdict.VERDICTS, width="content")
    for name in ("consumers", "products", "ratings"):
        st.metric(name.capitalize(), f"{counts[name]:,}", border=True, width=150)
if notes := [*reading_warnings(subject.study), *cautions(analysis)]:
    with st.expander(f"Worth knowing about this analysis ({len(notes)})", icon=":material/info:"):
        show.bullets(notes)
findings.tabs("overview", subject)
