"""The sensory biplot, and spider plots of the products' profiles."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.dots import nothing_to_draw, short
from palate.charts.labels import SIDES, spaced_labels
from palate.charts.style import ACCENT, GREY, colour, faded, plain, styled
from palate.insights.panel.sensory_map import SensoryMap

MOST_NAMED = 20
MOST_TRAITS = 24
HEIGHT = 500


def biplot(sensory: SensoryMap) -> go.Figure:
    """Products as dots with 95% ellipses, and traits as arrows toward more of them, on equal scales."""
    places, traits = sensory.products.to_numpy(), sensory.traits.loc[_best_shown(sensory)]
    tips = traits.to_numpy() * np.abs(places).max()
    few = len(places) <= MOST_NAMED
    names = [short(name) for name in [*(sensory.products.index if few else []), *traits.index]]
    points = np.vstack([places, tips]) if few else tips
    outlines = list(sensory.outlines.values()) if few else []
    extent = np.ptp(np.vstack([places, tips, *outlines]), axis=0)
    pixels = min(np.array([650, HEIGHT - 150]) / np.maximum(extent, 1e-9))
    texts, sides = zip(*spaced_labels(names, points * pixels, 14), strict=True)
    # Plotly leaves no room for text, so unseen points at the names' far ends keep them in the frame.
    ends = (
        points
        + np.array([SIDES[side] for side in sides]) * [[6.5 * len(text), 16] for text in texts] / pixels
    )
    figure = go.Figure(
        go.Scatter(x=ends[:, 0], y=ends[:, 1], mode="markers", opacity=0, hoverinfo="skip", showlegend=False)
    )
    if outlines:
        x, y = np.vstack([np.vstack([outline, [np.nan, np.nan]]) for outline in outlines]).T
        figure.add_scatter(
            x=x,
            y=y,
            mode="lines",
            line={"color": faded(ACCENT, 0.45), "width": 1},
            fill="toself",
            fillcolor=faded(ACCENT, 0.07),
            hoverinfo="skip",
            name="Where a product may lie (95%)",
        )
    figure.add_scatter(
        x=places[:, 0],
        y=places[:, 1],
        mode="markers+text" if few else "markers",
        marker={"color": ACCENT, "size": 9 if few else 5, "opacity": 1 if few else 0.35},
        text=texts[: -len(tips)],
        textposition=sides[: -len(tips)],
        textfont={"weight": "bold"},
        hovertext=[plain(name) for name in sensory.products.index],
        hoverinfo="text",
        name="Products",
    )
    shafts = np.stack([np.zeros_like(tips), tips, tips * np.nan], axis=1).reshape(-1, 2)
    arrows = {"hoverinfo": "skip", "legendgroup": "traits", "name": "Toward more of a trait"}
    figure.add_scatter(
        x=shafts[:, 0], y=shafts[:, 1], mode="lines", line={"color": faded(GREY, 0.5), "width": 1}, **arrows
    )
    figure.add_scatter(
        x=tips[:, 0],
        y=tips[:, 1],
        mode="markers+text",
        marker={"symbol": "arrow", "angle": np.degrees(np.arctan2(*tips.T)), "color": GREY, "size": 8},
        text=texts[-len(tips) :],
        textposition=sides[-len(tips) :],
        hovertext=[plain(name) for name in traits.index],
        hoverinfo="text",
        legendgroup="traits",
        showlegend=False,
    )
    across, up = (
        {
            "title": f"{name} direction ({share:.0f}% of the differences)",
            "showgrid": False,
            "showticklabels": False,
        }
        for name, share in zip(("Main", "Second"), sensory.shown, strict=True)
    )
    return styled(figure, HEIGHT, xaxis=across, yaxis=up | {"scaleanchor": "x"})


def spider(sensory: SensoryMap, products: Sequence[str]) -> go.Figure:
    """Some products' profiles with 95% bands. Traits that go together are neighbours."""
    shown = sensory.traits.loc[_best_shown(sensory)]
    if len(shown) < 3 or not products:
        return nothing_to_draw("A spider plot takes at least one product and three traits.")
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
