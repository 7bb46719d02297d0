"""The map's controls."""

from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from palate.insights.tastes.preference_map import geometry as reading
from palate.insights.tastes.preference_map.chart import ARROWS, IDEALS, LAYERS, SURFACE, map_chart
from palate.insights.tastes.preference_map.geometry import Cells
from palate.models.fitted import Fitted
from palate.study.bands import as_levels
from ui import show
from ui.controls import bands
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


@dataclass(frozen=True)
class View:
    """What the map shows. `parted` says how its cells are made."""

    parted: str
    factor: str | None
    cuts: bands.Cuts
    colouring: str
    neighbours: int
    layers: tuple[str, ...]

    def cells(self, analysis: Fitted) -> Cells | None:
        if self.parted == BY_PRODUCT:
            return cached(reading.product_cells, analysis)
        return cached(reading.cells, analysis, self.factor, self.cuts, True) if self.factor else None

    def chart(self, analysis: Fitted, width: int, height: int) -> go.Figure:
        return map_chart(analysis, *self.colours(analysis), self.cells(analysis), self.layers, height, width)

    def colours(self, analysis: Fitted) -> tuple[pd.Series | None, pd.Series | None]:
        """What people, and what products, are coloured by."""
        if self.colouring == NEAR_PRODUCTS:
            return None, cached(reading.neighbours, analysis, "product", self.neighbours)
        if self.colouring == NEAR_PEOPLE:
            return cached(reading.neighbours, analysis, "consumer", self.neighbours), None
        column = _demographics(analysis).get(self.colouring)
        return None if column is None else as_levels(analysis.study.consumers[column]), None


def _demographics(analysis: Fitted) -> dict[str, str]:
    return {f"Consumers' {name}": name for name in analysis.study.consumers.columns}


def _cells(analysis: Fitted) -> tuple[str, str | None, bands.Cuts]:
    """The keys hold the first choice, so that another study starts from its own."""
    first = cached(reading.telling_factor, analysis)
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
    return parted, *bands.choose(analysis, "Cells for", key)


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
