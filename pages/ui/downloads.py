"""Every download has what was typed just before it, Enter or no Enter.

A text field sends its value when it loses the focus, but a download button makes its file, and names it, from the
page as it was last drawn. So the browser holds such a click, asks for a run, and clicks again once that has ended.
"""

from pathlib import Path

import streamlit as st

SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")
KEY = "_downloads"


def wait_for_typing() -> None:
    asked = st.session_state.get(KEY, {}).get("asked") or 0
    script = st.components.v2.component("downloads", js=SCRIPT)
    script(key=KEY, data=asked, on_asked_change=lambda: None)
