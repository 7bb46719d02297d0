"""How do the groups differ?"""

import streamlit as st

from palate.insights import headline
from ui import guard, profile_tabs, show

st.header("Profiles", anchor=False)
analysis = guard.analysis()
if analysis.segmentation.working:
    show.caption(headline.working_note(analysis))
sections = {
    "Deciles": profile_tabs.decile_scores,
    "Drivers": profile_tabs.drivers_of_liking,
    "In brief": profile_tabs.in_brief,
    "Who they are": profile_tabs.who_they_are,
}
if analysis.study.jar:
    sections["Just about right"] = profile_tabs.just_about_right
if analysis.study.cata:
    sections["Ticked terms"] = profile_tabs.ticked_terms
for tab, draw in zip(
    st.tabs(list(sections), key="profiles_tab", on_change="rerun"), sections.values(), strict=True
):
    if tab.open:
        with tab:
            draw(analysis)
