"""What a page shows when Palate itself fails. Streamlit has logged the traceback by then."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from palate.errors import InputError
from ui import menu, show, sidebar

FAULT = (
    "Palate met a fault of its own here. Your study is still open, and the menu leads to its other pages. "
    "The server's log has the details."
)


def explain(error: Exception) -> None:
    run = get_script_run_ctx()
    if run and not run.has_script_started:  # a callback failed, so nothing of the page has been drawn
        menu.style()
        sidebar.draw(menu.pages())
    with st.container(key="fault"):
        show.error(str(error) if isinstance(error, InputError) else FAULT)
        st.button("Show the page again", icon=":material/refresh:")
