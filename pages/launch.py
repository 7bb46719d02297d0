"""What should we make?"""

import streamlit as st

from ui import guard, launch_tabs

st.header("Launch", anchor=False)
analysis = guard.analysis()
sections = {
    "Best range": launch_tabs.range_of_products,
    "What if": launch_tabs.changed_product,
    "Untasted candidates": launch_tabs.candidates,
}
for tab, draw in zip(
    st.tabs(list(sections), key="launch_tab", on_change="rerun"), sections.values(), strict=True
):
    if tab.open:
        with tab:
            draw(analysis)
