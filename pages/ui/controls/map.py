"""The map's controls, the room that it is drawn in, and the card that floats over it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from palate.arrays import Floats
from palate.findings.finding import Finding
from palate.insights.tastes.preference_map import geometry
from palate.insights.tastes.preference_map.chart import ARROWS, IDEALS, LAYERS, SURFACE, map_chart
from palate.insights.tastes.preference_map.geometry import Cells
from palate.models.fitted import Fitted
from palate.study.bands import as_levels
from ui import events, show
from ui.controls.profiles import Cuts, choose
from ui.state.registry import cached

GROUP, NEAR_PEOPLE, NEAR_PRODUCTS = "Group", "Consumers who lie close", "Products that lie close"
BY_PRODUCT, BY_FACTOR, NO_CELLS = "By product", "By factor", "None"
MOST_PRODUCT_CELLS = 100
EXPLANATIONS = {
    SURFACE: "The shading is the share of people who would put the tasted products nearby in their top quarter. "
    "It is blank where nothing was tasted.",
    ARROWS: "An arrow shows the way that something rises among these products; a longer one fits the map better.",
    IDEALS: "A star is the place that a group likes best on average.",
}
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


@dataclass(frozen=True)
class View:
    """What the map shows. `parted` says how its cells are made."""

    parted: str
    factor: str | None
    cuts: Cuts
    colouring: str
    neighbours: int
    layers: tuple[str, ...]

    def cells(self, analysis: Fitted) -> Cells | None:
        if self.parted == BY_PRODUCT:
            return cached(geometry.product_cells, analysis)
        return cached(geometry.level_cells, analysis, self.factor, self.cuts) if self.factor else None

    def chart(self, analysis: Fitted, width: int, height: int) -> go.Figure:
        return map_chart(analysis, *self.colours(analysis), self.cells(analysis), self.layers, height, width)

    def colours(self, analysis: Fitted) -> tuple[pd.Series | None, pd.Series | None]:
        """What people, and what products, are coloured by."""
        if self.colouring == NEAR_PRODUCTS:
            return None, cached(geometry.neighbours, analysis, "product", self.neighbours)
        if self.colouring == NEAR_PEOPLE:
            return cached(geometry.neighbours, analysis, "consumer", self.neighbours), None
        column = _demographics(analysis).get(self.colouring)
        return None if column is None else as_levels(analysis.study.consumers[column]), None


def _demographics(analysis: Fitted) -> dict[str, str]:
    return {f"Consumers' {name}": name for name in analysis.study.consumers.columns}


def _cells(analysis: Fitted) -> tuple[str, str | None, Cuts]:
    """The keys hold the first choice, so that another study starts from its own."""
    first = cached(geometry.telling_factor, analysis)
    possible = {
        BY_PRODUCT: analysis.ratings.tasted.sum() <= MOST_PRODUCT_CELLS or not first,
        BY_FACTOR: analysis.study.description.notna().any(axis=None),
        NO_CELLS: True,
    }
    ways, key = [way for way, offered in possible.items() if offered], f"cells {first or ''}"
    parted = st.radio(
        "Cells",
        ways,
        ways.index(BY_FACTOR if first else BY_PRODUCT),
        key=f"{key} way",
        horizontal=True,
        persist_state="session",
    )
    if parted != BY_FACTOR:
        return parted, None, None
    if first:
        st.session_state.setdefault(key, first)
    return parted, *choose(analysis, "Cells for", key)


def view(analysis: Fitted) -> View:
    cells, factor, cuts = _cells(analysis)
    colouring = show.pick(
        "Colour by", [GROUP, *_demographics(analysis), NEAR_PEOPLE, NEAR_PRODUCTS], "colour_by"
    )
    count = st.slider("How many groups", 2, 8, 3) if colouring in (NEAR_PEOPLE, NEAR_PRODUCTS) else 0
    layers = tuple(
        layer
        for layer in LAYERS
        if st.checkbox(layer, layer == ARROWS, key=layer, help=EXPLANATIONS[layer], persist_state="session")
    )
    return View(cells, factor, cuts, colouring, count, layers)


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
