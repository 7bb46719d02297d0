"""The room that the map is drawn in, which fills the window, and the card that floats over it."""

from pathlib import Path

import streamlit as st

from palate.findings.finding import Finding
from ui import events, show

CSS, SCRIPT = (Path(__file__).with_suffix(kind).read_text("utf-8") for kind in (".css", ".js"))
FIRST_SIZE = (980, 580)
"""In pixels, until the browser has measured it: that on a laptop of 1366 × 768."""
LEAST_SIDE = 200


def size() -> tuple[int, int]:
    width, height = st.session_state.get("map_size", FIRST_SIZE)
    return max(width, LEAST_SIDE), max(height, LEAST_SIDE)


def fit_to_window() -> None:
    """For the containers with the keys `screen` and, within it, `stage`."""

    def remember(stage: dict[str, list[int]]) -> None:
        st.session_state["map_size"] = stage.get("size") or size()

    script = st.components.v2.component("map_stage", js=SCRIPT)
    script(
        key="map_stage",
        data=st.session_state.get("map_size", FIRST_SIZE),
        on_size_change=events.reading("map_stage", remember),
    )


def style() -> None:
    st.html(f"<style>{CSS}</style>")


def chart_name(aspect: str) -> str:
    """It changes when the card is closed, which gives a chart with nothing selected. Files drop the spaces."""
    return f"map {aspect}" + " " * int(st.session_state.get("map_closed", 0))


def card(selected: Finding) -> None:
    with st.container(key="card", border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"**{show.text(selected.finding)}**", width="stretch")
            closed = {"map_closed": st.session_state.get("map_closed", 0) + 1}
            st.button("Close", type="tertiary", on_click=st.session_state.update, args=(closed,))
        show.bullets(selected.points)
