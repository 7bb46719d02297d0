"""How do the groups differ?"""

import streamlit as st

from palate.insights.tastes import verdict
from ui import show
from ui.controls import profiles
from ui.state import guard

st.header("Profiles", anchor=False)
analysis = guard.analysis()
if analysis.segmentation.working:
    show.caption(verdict.working_note(analysis))
sections = {
    "Deciles": profiles.decile_scores,
    "Drivers": profiles.drivers_of_liking,
    "In brief": profiles.in_brief,
    "Who they are": profiles.who_they_are,
}
if analysis.study.jar:
    sections["Just about right"] = profiles.just_about_right
if analysis.study.cata:
    sections["Ticked terms"] = profiles.ticked_terms
for tab, draw in zip(
    st.tabs(list(sections), key="profiles_tab", on_change="rerun"), sections.values(), strict=True
):
    if tab.open:
        with tab:
            draw(analysis)
