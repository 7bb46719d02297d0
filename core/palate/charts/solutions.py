"""Who moves where, as the panel is cut into more groups."""

from itertools import pairwise

import numpy as np
import plotly.graph_objects as go

from palate.charts.style import GREY, colour, faded, plain, styled
from palate.insights.tastes.solutions import Solutions


def flow_chart(solutions: Solutions) -> go.Figure:
    fits = solutions.fits
    nodes = [(count, number) for count in fits for number in range(count)]
    links = [
        (nodes.index((fewer, source)), nodes.index((more, target)), people)
        for fewer, more in pairwise(fits)
        for (source, target), people in zip(
            *np.unique(np.c_[fits[fewer].suite.labels, fits[more].suite.labels], axis=0, return_counts=True),
            strict=True,
        )
    ]
    source, target, value = np.reshape(links, (-1, 3)).T
    node = {
        "label": [plain(fits[count].segmentation.given_names[number]) for count, number in nodes],
        "color": [colour(number) for _, number in nodes],
        "pad": 14,
        "thickness": 14,
        "line": {"width": 0},
    }
    link = {"source": source, "target": target, "value": value, "color": faded(GREY, 0.22)}
    figure = go.Figure(
        go.Sankey(
            node=node,
            link=link,
            valueformat="d",
            valuesuffix=" people",
            textfont={"shadow": "none", "size": 12},
        )
    )
    for across, count in zip(np.linspace(0, 1, len(fits)), fits, strict=True):
        figure.add_annotation(
            x=across,
            y=1,
            xref="paper",
            yref="paper",
            yanchor="bottom",
            text=f"<b>{count} groups</b>",
            showarrow=False,
        )
    return styled(figure, 380)
