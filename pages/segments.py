"""How do tastes differ, and are the groups real?"""

import streamlit as st

from palate.insights.tastes import verdict
from ui import findings, show
from ui.controls import grouping, method
from ui.state import guard

st.header("Segments", anchor=False)
subject = guard.subject()
analysis = subject.analysis
show.finding(verdict.headline(analysis))
grouping.controls(analysis)
if analysis.n_segments > 1:
    grouping.sizes_at_a_glance(analysis)
first = (
    "Groups"
    if analysis.n_segments > 1
    else "How tastes differ"
    if analysis.accuracy.taste_axes
    else "Evidence"
)
own = {"Cluster tree": grouping.tree, "Overlaps": grouping.overlaps}
findings.tabs("segments", subject, own, "Cluster tree" if analysis.settings.method == "tree" else first)
method.settings_form()
