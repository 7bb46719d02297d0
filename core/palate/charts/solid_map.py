"""The map with a third axis, which the reader turns to look at."""

import plotly.graph_objects as go

from palate.charts.groups import group_colours
from palate.charts.map_labels import FONT, clipped
from palate.charts.preference_map import MOST_NAMED, drawn_people
from palate.charts.style import GREY, faded, plain, styled
from palate.models.fitted import Fitted
from palate.models.luaces.embedding import Embedding

EYE = {"x": 0.4, "y": -1.1, "z": 0.7}


def solid_chart(fitted: Fitted, solid: Embedding) -> go.Figure:
    figure, study, drawn = go.Figure(), fitted.study, drawn_people(fitted)
    colours, few = group_colours(fitted.names), len(solid.products) <= MOST_NAMED
    for number, name in enumerate(fitted.names):
        rows = drawn[fitted.suite.labels[drawn] == number]
        figure.add_scatter3d(
            **dict(zip("xyz", solid.consumers[rows].T, strict=True)),
            mode="markers",
            marker={"size": 4, "color": colours[name], "opacity": 0.85},
            name=plain(name) if fitted.n_segments > 1 else "Consumers",
            hovertext=[plain(each) for each in study.consumers.index[rows]],
            hoverinfo="text",
        )
    figure.add_scatter3d(
        **dict(zip("xyz", solid.products.T, strict=True)),
        mode="markers+text" if few else "markers",
        marker={"symbol": "square", "size": 5 if few else 2, "color": GREY},
        text=[plain(clipped(each)) for each in study.products.index],
        textfont={"size": FONT},
        name="Products",
        hoverinfo="text",
    )
    axis = {"showticklabels": False, "title": "", "showspikes": False, "gridcolor": faded(GREY, 0.3)}
    scene = {"xaxis": axis, "yaxis": axis, "zaxis": axis, "aspectmode": "data", "camera": {"eye": EYE}}
    return styled(figure, 520, scene=scene, showlegend=True)
