"""How many people next time, and who tastes what?"""

import streamlit as st

from ui.controls import plan

TABS = {
    "How many people": plan.people,
    "Serving plan": plan.servings,
    "Next prototypes": plan.prototypes,
    "What it could settle": plan.chances,
}

st.header("Plan", anchor=False)
for tab, draw in zip(st.tabs(list(TABS), key=plan.TAB, on_change="rerun"), TABS.values(), strict=True):
    if tab.open:
        with tab:
            draw()
