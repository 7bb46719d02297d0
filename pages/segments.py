"""How do tastes differ, and are the groups real?"""

import streamlit as st

from palate.insights.tastes.report import headline
from ui import findings, show
from ui.controls import grouping, newcomers, way
from ui.state import guard

way.header("Segments")
subject = guard.subject()
analysis = subject.analysis
show.finding(headline(analysis))
choosing, sizes = st.columns([5, 4], vertical_alignment="bottom")
with choosing:
    grouping.controls(analysis)
if analysis.n_segments > 1:
    with sizes:
        grouping.sizes_at_a_glance(analysis)
first = ["Groups", "Solutions", "How tastes differ", "New people"]
if analysis.n_segments == 1:
    first = ["How tastes differ"] * bool(analysis.accuracy.taste_axes) + [
        "Evidence",
        "Solutions",
        "New people",
    ]
own = {
    "Solutions": newcomers.solutions,
    "Short test": newcomers.short_test,
    "New people": newcomers.new_people,
}
findings.tabs("segments", subject, own, first)
show.link("tree", "See the cluster tree")
grouping.settings_form()
