"""The room that the map is drawn in, which fills the window, and the card that floats over it."""

from pathlib import Path

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from palate.arrays import Floats
from palate.findings.finding import Finding
from ui import events, show

CSS, SCRIPT = (Path(__file__).with_suffix(kind).read_text("utf-8") for kind in (".css", ".js"))
FIRST_SIZE = (980, 580)
"""In pixels, until the browser has measured it: that on a laptop of 1366 × 768."""
LEAST_SIDE = 200
CARD = (0.32, 0.55)
"""About the share of the map's width and height that the card takes."""
CORNERS = {
    "top:2.4rem;right:2.2rem": (1, 1),
    "top:2.4rem;left:.5rem": (0, 1),
    "bottom:.5rem;right:.5rem": (1, 0),
    "bottom:.5rem;left:.5rem": (0, 0),
}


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


def chart_name(factor: str | None) -> str:
    """It changes when the card is closed, which gives a chart with nothing selected. Files drop the spaces."""
    return (f"map by {factor}" if factor else "map") + " " * int(st.session_state.get("map_closed", 0))


def emptiest_corner(figure: go.Figure, places: Floats) -> str:
    """Where the card hides fewest of these places on a map, as CSS."""
    low, high = np.array([figure.layout.xaxis.range, figure.layout.yaxis.range]).T
    shares = (places - low) / (high - low)
    return min(CORNERS, key=lambda css: (np.abs(shares - CORNERS[css]) < CARD).all(axis=1).sum())


def card(selected: Finding, corner: str) -> None:
    st.html(f"<style>.st-key-stage [data-testid=stLayoutWrapper]:has(> .st-key-card){{{corner}}}</style>")
    with st.container(key="card", border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"**{show.text(selected.finding)}**", width="stretch")
            closed = {"map_closed": st.session_state.get("map_closed", 0) + 1}
            st.button("Close", type="tertiary", on_click=st.session_state.update, args=(closed,))
        show.bullets(selected.points)
