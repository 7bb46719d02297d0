"""The sensory biplot, and spider plots of the products' profiles."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.dots import nothing_to_draw, short
from palate.charts.shapes import Line, Scatter, labelled_map
from palate.charts.style import ACCENT, GREY, colour, faded, plain, styled
from palate.insights.panel.sensory_map import SensoryMap

MOST_OUTLINED = 40
MOST_TRAITS = 24


def biplot(sensory: SensoryMap) -> Scatter:
    """Products with their 95% ellipses, and attributes as arrows toward more of them."""
    tips = sensory.traits.loc[_best_shown(sensory)] * sensory.products.abs().max(axis=None)
    few = len(sensory.products) <= MOST_OUTLINED
    key = "Products that lie close have similar profiles, and an arrow points toward more of an attribute."
    key += " Ellipses are 95% regions." * bool(few and sensory.outlines)
    return labelled_map(
        sensory.products,
        tips,
        key,
        pca_axes(sensory),
        [Line(ACCENT, ring) for ring in sensory.outlines.values() if few],
    )


def pca_axes(sensory: SensoryMap) -> tuple[str, str]:
    return f"PC1 ({sensory.shown[0]:.1f}%)", f"PC2 ({sensory.shown[1]:.1f}%)"


def spider(sensory: SensoryMap, products: Sequence[str]) -> go.Figure:
    """Some products' profiles with 95% bands. Traits that go together are neighbours."""
    shown = sensory.traits.loc[_best_shown(sensory)]
    if len(shown) < 3 or not products:
        return nothing_to_draw("A spider plot takes at least one product and three attributes.")
    traits = shown.index[np.argsort(np.arctan2(*shown.to_numpy().T))]
    means = drawn = sensory.profiles[traits]
    if not sensory.from_experts:
        # Measurements come in different units, so each runs from its lowest product to its highest.
        drawn = (means - means.min()) / (means.max() - means.min())
    angles = pd.Series(np.linspace(0, 360, len(traits), endpoint=False), traits)
    floor = min(0, drawn.min().min())
    figure = go.Figure()
    for index, product in enumerate(products):
        known = list(drawn.loc[product].dropna().index)
        ring = known + known[:1]
        radius, half = (
            drawn[ring].loc[product].to_numpy(),
            sensory.margins[ring].loc[product].fillna(0).to_numpy(),
        )
        theta = angles[ring].to_numpy()
        figure.add_scatterpolar(
            r=np.concatenate([radius + half, np.maximum(radius - half, floor)[::-1]]),
            theta=np.concatenate([theta, theta[::-1]]),
            mode="none",
            fill="toself",
            fillcolor=faded(colour(index), 0.18),
            hoverinfo="skip",
            legendgroup=str(index),
            showlegend=False,
        )
        figure.add_scatterpolar(
            r=radius,
            theta=theta,
            mode="lines+markers",
            line={"color": colour(index)},
            marker={"size": 4},
            name=plain(product),
            legendgroup=str(index),
            hovertext=[
                f"{plain(product)}, {plain(trait)}: {means.loc[product, trait]:.3g}" for trait in ring
            ],
            hoverinfo="text",
        )
    lines = {"gridcolor": faded(GREY, 0.3), "linecolor": faded(GREY, 0.3)}
    polar = {
        "bgcolor": "rgba(0,0,0,0)",
        "angularaxis": lines
        | {"tickvals": angles.to_numpy(), "ticktext": list(map(short, traits)), "direction": "clockwise"},
        "radialaxis": lines | {"showticklabels": sensory.from_experts, "tickangle": 0, "nticks": 5},
    }
    margin = {"t": 70, "b": 40, "l": 80, "r": 80}
    return styled(figure, 480, polar=polar, showlegend=True, margin=margin, legend={"y": 1.08})


def _best_shown(sensory: SensoryMap) -> pd.Index:
    return (sensory.traits**2).sum(axis=1).nlargest(MOST_TRAITS).index
