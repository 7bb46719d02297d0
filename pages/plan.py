"""How many people next time, and who tastes what?"""

import streamlit as st

from ui.controls import plan, serving_plan, standard
from ui.state.registry import current

TABS = {
    "How many people": plan.people,
    "Serving plan": serving_plan.draw,
    "Next prototypes": plan.prototypes,
    "What it could settle": plan.power,
    "Difference test": plan.draw,
}

with st.container(horizontal=True, vertical_alignment="center"):
    st.header("Plan", anchor=False, width="stretch")
    standard.editor()
# It is set once, as a changing default would make new tabs.
st.session_state.setdefault(plan.TAB, "Serving plan" if current().plan else "How many people")
for tab, draw in zip(st.tabs(list(TABS), key=plan.TAB, on_change="rerun"), TABS.values(), strict=True):
    if tab.open:
        with tab:
            draw()
