"""What should we make?"""

import streamlit as st

from ui.controls import launch
from ui.state import guard

st.header("Launch", anchor=False)
analysis = guard.analysis()
sections = {
    "Best range": launch.range_of_products,
    "What if": launch.changed_product,
    "Untasted candidates": launch.candidates,
}
for tab, draw in zip(
    st.tabs(list(sections), key="launch_tab", on_change="rerun"), sections.values(), strict=True
):
    if tab.open:
        with tab:
            draw(analysis)
