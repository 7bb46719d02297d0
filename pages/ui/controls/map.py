"""The map's controls, and the room that it is drawn in."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from palate.analysis import Analysis
from palate.charts.preference_map import ARROWS, IDEALS, LAYERS, SURFACE
from palate.findings.finding import Finding
from palate.insights.tastes import preference_map as reading
from palate.insights.tastes.preference_map import Cells
from palate.study.bands import as_levels
from ui import show
from ui.controls import bands
from ui.state.workspace import cached

GROUP, NEAR_PEOPLE, NEAR_PRODUCTS = "Group", "Consumers who lie close", "Products that lie close"
BY_PRODUCT, BY_FACTOR, NO_CELLS = "By product", "By factor", "None"
MOST_PRODUCT_CELLS = 100
EXPLANATIONS = {
    SURFACE: "The shading is the share of consumers who would put a product there in their top quarter.",
    ARROWS: "An arrow shows the way that something rises among these products; a longer one fits the map better.",
    IDEALS: "A star is the place that a group likes best on average.",
}
# Streamlit has no height in terms of the window, and nothing that floats. With the lasso in hand it also drops
# clicks, so the script passes each on as a selection of one point.
STAGE = """<style>
[data-testid=stMainBlockContainer]{max-width:none!important}
[data-testid=stLayoutWrapper]:has(>.st-key-screen){flex:none;height:max(560px,calc(100vh - 4.6rem))}
.st-key-screen{height:100%!important}
.st-key-screen h2{padding:0}
.st-key-stage{position:relative}
.st-key-stage .annotation-text{fill:currentColor!important;stroke:Canvas;stroke-opacity:.7;stroke-width:3px;
  paint-order:stroke}
.st-key-stage [data-testid=stLayoutWrapper]:has(>.st-key-card){position:absolute;top:2.4rem;right:.5rem;width:17rem;
  max-height:85%;overflow:auto;z-index:5;border-radius:.6rem;background:Canvas;box-shadow:0 2px 12px #0003}
.st-key-card li{font-size:.875rem;margin-block:0}
</style><script>
window.palateClicks ??= document.addEventListener("pointerover", ({target}) => {
  const plot = target.closest?.(".st-key-stage .js-plotly-plot");
  if (!plot?.on || plot.dataset.clicks) return;
  plot.dataset.clicks = "on";
  plot.on("plotly_click", ({points: [{customdata, data}]}) => {
    if (plot.layout.clickmode === "event") plot.emit("plotly_selected", {points: [{customdata, data}]});
  });
}) ?? true;
</script>"""


@dataclass(frozen=True)
class View:
    """What the map shows. `parted` says how its cells are made."""

    parted: str
    factor: str | None
    cuts: bands.Cuts
    colouring: str
    neighbours: int
    layers: tuple[str, ...]

    def cells(self, analysis: Analysis) -> Cells | None:
        if self.parted == BY_PRODUCT:
            return cached(reading.product_cells, analysis)
        return cached(reading.cells, analysis, self.factor, self.cuts) if self.factor else None

    def colours(self, analysis: Analysis) -> tuple[pd.Series | None, pd.Series | None]:
        """What people, and what products, are coloured by."""
        if self.colouring == NEAR_PRODUCTS:
            return None, cached(reading.neighbours, analysis, "product", self.neighbours)
        if self.colouring == NEAR_PEOPLE:
            return cached(reading.neighbours, analysis, "consumer", self.neighbours), None
        column = _demographics(analysis).get(self.colouring)
        return None if column is None else as_levels(analysis.study.consumers[column]), None


def _demographics(analysis: Analysis) -> dict[str, str]:
    return {f"Consumers' {name}": name for name in analysis.study.consumers.columns}


def _cells(analysis: Analysis) -> tuple[str, str | None, bands.Cuts]:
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


def view(analysis: Analysis) -> View:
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


def selections_closed() -> int:
    """It is part of a chart's name, so that closing the card gives a chart with nothing selected."""
    return int(st.session_state.get("map_closed", 0))


def card(selected: Finding) -> None:
    """Floats over the stage's corner."""
    with st.container(key="card", border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"**{show.text(selected.finding)}**", width="stretch")
            closed = {"map_closed": selections_closed() + 1}
            st.button("Close", type="tertiary", on_click=st.session_state.update, args=(closed,))
        show.bullets(selected.points)
