"""Which class does this curve belong to?"""

import streamlit as st

from ui import show
from ui.curves import inputs, results
from ui.curves.work import CLASSIFYING, curve_work
from ui.state import jobs

work = curve_work()
busy = jobs.running(CLASSIFYING)  # before the result is read, or it could land unseen between the two
result = work.result

st.header("Curves", anchor=False)
headline = st.container()
left, right = st.columns([3, 2])
with left.expander("Files", expanded=result is None and not busy, icon=":material/upload_file:"):
    ready = inputs.files(work)
with right.expander("Method settings", icon=":material/tune:"):
    inputs.settings(work, ready)

with headline:
    if result is None:
        show.finding("Which class does a curve belong to?")
        show.caption(
            "Learn from labelled time-intensity records, texture traces or spectra, then classify new ones."
        )
        if jobs.watch(CLASSIFYING):
            st.stop()
        if busy:
            st.rerun()
        with st.container(horizontal=True):
            st.button(
                "Classify",
                type="primary",
                icon=":material/play_arrow:",
                on_click=work.classify,
                disabled=not ready,
            )
            if not (work.inputs.train or work.inputs.test or work.inputs.demo):
                st.button("Open the simulated curves", on_click=work.open_demo)
        st.stop()
    show.finding(("Simulated sweetness curves: " if work.inputs.demo else "") + result.finding)
    if result.cross_validated and work.experiments and work.experiments.winner == result.settings:
        show.warning(
            "These settings were chosen on the same curves, so this figure flatters. Report the one under "
            "Best settings."
        )
    if result.notes:
        with st.expander(
            f"Check before you rely on this ({len(result.notes)})",
            len(result.notes) < 4,
            icon=":material/warning:",
        ):
            show.bullets(result.notes)

# Streamlit forgets the open tab while new settings are worked out and no tabs are drawn.
tabs = st.tabs(
    ["Curves and words", "Accuracy", "New curves", "Similarity", "Best settings"],
    default=st.session_state.get("curves_tab") or st.session_state.get("curves_last_tab"),
    key="curves_tab",
    on_change="rerun",
)
st.session_state["curves_last_tab"] = st.session_state["curves_tab"]
with tabs[0]:
    results.words(result)
with tabs[1]:
    results.accuracy(result)
with tabs[2]:
    results.predictions(result)
with tabs[3]:
    results.similarity(result)
with tabs[4]:
    results.experiments(work)
