"""Can I trust my experts and consumers?"""

import streamlit as st

from palate.insights.panel.overall import check_panel
from ui import show
from ui.panel import checks, exclusions
from ui.state import guard
from ui.state.workspace import cached

project = guard.project()
st.header("Panel", anchor=False)
headline, left_out = st.container(), st.container()
tabs = st.tabs(
    ["Experts", "Traits", "Sensory map", "Consumers", "Serving order", "Leave out"],
    default="Experts" if project.study.traits else "Consumers",
    key="panel_tab",
    on_change="rerun",
)
experts, traits, profiles, consumers, order, leave_out = tabs

with left_out:
    study = exclusions.remaining(project)
with headline:
    check = cached(check_panel, study, study.aspect(project.aspect))
    show.finding(check.finding)

for tab, draw in (
    (experts, lambda: checks.experts(check.experts, project)),
    (traits, lambda: checks.traits(check.experts, project)),
    (profiles, lambda: checks.profiles(study)),
    (consumers, lambda: checks.consumers(check.raters, project)),
    (order, lambda: checks.order(check.order)),
    (leave_out, lambda: exclusions.form(project)),
):
    if tab.open:
        with tab:
            draw()
