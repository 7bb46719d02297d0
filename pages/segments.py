"""How do tastes differ, and are the groups real?"""

import streamlit as st

from palate.insights.tastes.report import headline
from ui import findings, show
from ui.controls import grouping, newcomers
from ui.state import guard

st.header("Segments", anchor=False)
subject = guard.subject()
analysis = subject.analysis
show.finding(headline(analysis))
grouping.controls(analysis)
if analysis.n_segments > 1:
    grouping.sizes_at_a_glance(analysis)
first = "How tastes differ" if analysis.accuracy.taste_axes else "Cluster tree"
if analysis.n_segments > 1:
    first = "Groups" if analysis.settings.method == "pooled" else "Cluster tree"
own = {
    "Solutions": newcomers.solutions,
    "Short test": newcomers.short_test,
    "New people": newcomers.new_people,
}
findings.tabs(
    "segments", subject, own | {"Cluster tree": grouping.tree, "Overlaps": grouping.overlaps}, first
)
grouping.settings_form()
