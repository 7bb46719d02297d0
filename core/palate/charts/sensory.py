"""Products by attributes as a coloured grid, and the external preference map."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.dots import named_rows, short
from palate.charts.drawing import drawn
from palate.charts.sensory_map import pca_axes
from palate.charts.shapes import Scatter, labelled_map
from palate.charts.style import diverging, plain, styled
from palate.insights.sensory.external_map import ExternalMap

MOST_PRODUCTS, MOST_WORDS, MOST_ARROWS = 20, 40, 8


def grid_chart(shades: pd.DataFrame, texts: pd.DataFrame) -> go.Figure:
    """Draw a heat map from two tables of products by attributes. Blue is above 0, and orange below."""
    values, labels = (each.iloc[:MOST_PRODUCTS, :MOST_WORDS].T for each in (shades, texts))
    figure = go.Figure(
        go.Heatmap(
            z=values.fillna(0).to_numpy(float),
            text=labels.fillna("").to_numpy(),
            texttemplate="%{text}",
            textfont={"color": "black"},
            hovertext=[
                [f"{plain(product)}, {plain(word)}" for product in values.columns] for word in values.index
            ],
            hoverinfo="text",
            colorscale=diverging(9)[2:-2],
            zmid=0,
            showscale=False,
            xgap=2,
            ygap=2,
        )
    )
    across = {
        "tickvals": list(range(values.shape[1])),
        "ticktext": list(map(short, values.columns)),
        "side": "top",
    }
    return styled(
        figure,
        110 + 26 * len(values),
        xaxis=across,
        yaxis=named_rows(list(values.index)) | {"showgrid": False},
    )


def external_points(found: ExternalMap) -> Scatter:
    sensory = found.sensory
    names = [f"{name}{'*' * (name in found.untasted)} {share:.0f}%" for name, share in found.shares.items()]
    strongest = np.sum(sensory.traits**2, axis=1).nlargest(MOST_ARROWS).index
    key = "A percent is the share who would rate a product there above their own average."
    return labelled_map(
        sensory.products.set_axis(names),
        sensory.traits.loc[strongest] * sensory.products.abs().max(axis=None),
        key + " * Not tasted." * bool(found.untasted),
        pca_axes(sensory),
    )


def external_chart(found: ExternalMap) -> go.Figure:
    points, grid = drawn(external_points(found)), found.grid
    contours = go.Contour(
        z=grid.to_numpy(),
        x=grid.columns,
        y=grid.index,
        colorscale=diverging(7),
        zmin=0,
        zmax=100,
        contours={"start": 10, "end": 90, "size": 10},
        opacity=0.45,
        colorbar={"title": "Would like it", "ticksuffix": "%", "thickness": 14},
        hovertemplate="%{z:.0f}%<extra></extra>",
    )
    return go.Figure([contours, *points.data], points.layout)
