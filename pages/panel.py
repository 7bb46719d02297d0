"""Can I trust my experts and consumers?"""

import streamlit as st

from palate.insights.panel_check import check_panel
from ui import guard, panel_checks, panel_exclusions, show
from ui.workspace import cached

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
    study = panel_exclusions.remaining(project)
with headline:
    check = cached(check_panel, study, study.aspect(project.aspect))
    show.finding(check.finding)

for tab, draw in (
    (experts, lambda: panel_checks.experts(check.experts, project)),
    (traits, lambda: panel_checks.traits(check.experts, project)),
    (profiles, lambda: panel_checks.profiles(study)),
    (consumers, lambda: panel_checks.consumers(check.raters, project)),
    (order, lambda: panel_checks.order(check.order)),
    (leave_out, lambda: panel_exclusions.form(project)),
):
    if tab.open:
        with tab:
            draw()
