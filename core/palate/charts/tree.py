"""The cluster tree, and the similarity of rankers in its order."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.dots import nothing_to_draw
from palate.charts.groups import group_colours
from palate.charts.shapes import clipped
from palate.charts.style import ACCENT, COLOURS, GREY, plain, styled
from palate.insights.tastes.tree_clusters import node_names, split_outcome
from palate.models.diez.tree import Node
from palate.models.fitted import Fitted

LETTER = 6.5
"""The width of a letter of a leaf's label, in pixels."""


def tree_chart(fitted: Fitted) -> go.Figure:
    """Draw the cluster tree from left to right. A node's `customdata` is its place in the tree's `walk()`."""
    root, names = fitted.suite.tree, node_names(fitted)
    nodes, places = list(root.walk()), _places(root)
    kept = {root} | {child for node in nodes if node.cut for child in node.children}
    depth, rows = max(x for x, _ in places.values()), sum(not node.children for node in nodes)
    figure = go.Figure([_branches(nodes, places, cut) for cut in (True, False)])
    colours = group_colours(fitted.names)
    texts = [f"{clipped(names[node])} · {len(node.members):,}" for node in nodes]
    x, y = np.array([places[node] for node in nodes]).T
    figure.add_scatter(
        x=x,
        y=y,
        mode="markers+text",
        marker={
            "size": [12 + 22 * np.sqrt(len(node.members) / len(root.members)) for node in nodes],
            "color": [colours.get(names[node], ACCENT) if node in kept else GREY for node in nodes],
            "opacity": 1,
        },
        unselected={"marker": {"opacity": 0.55}},
        text=list(map(plain, texts)),
        textposition=["top center" if node.children else "middle right" for node in nodes],
        customdata=list(range(len(nodes))),
        hovertemplate="%{text} people<br>Click for its figures and members<extra></extra>",
        cliponaxis=False,
        showlegend=False,
    )
    for node in nodes:
        if node.children and node.confidence is not None:
            across, down = places[node]
            words = f"{split_outcome(node)}<br>{node.confidence:.2f}"
            style = {"xanchor": "left", "xshift": 4, "showarrow": False, "align": "left", "font_size": 12}
            figure.add_annotation(x=across + 0.5, y=down, text=words, **style)
    return styled(
        figure,
        max(340, 70 + 42 * rows),
        xaxis={"visible": False, "range": [-0.4, depth + 0.1], "fixedrange": True},
        margin_r=30
        + LETTER * max(len(text) for text, node in zip(texts, nodes, strict=True) if not node.children),
        yaxis={"visible": False, "range": [rows - 0.5, -0.6], "fixedrange": True},
    )


def _places(root: Node) -> dict[Node, tuple[float, float]]:
    """Leaves take a row each, and a parent lies midway between its children."""
    places: dict[Node, tuple[float, float]] = {}
    leaves = [node for node in root.walk() if not node.children]

    def place(node: Node, depth: int) -> float:
        row = float(np.mean([place(child, depth + 1) for child in node.children] or leaves.index(node)))
        places[node] = (depth, row)
        return row

    place(root, 0)
    return places


def _branches(nodes: list[Node], places: dict[Node, tuple[float, float]], cut: bool) -> go.Scatter:
    corners: list[tuple[float | None, float | None]] = []
    for node in nodes:
        if node.children and node.cut == cut:
            (x, y), (first, second) = places[node], (places[child][1] for child in node.children)
            corners += [(x, y), (x + 0.5, y), (None, None)]
            corners += [(x + 1, first), (x + 0.5, first), (x + 0.5, second), (x + 1, second), (None, None)]
    return go.Scatter(
        x=[x for x, _ in corners],
        y=[y for _, y in corners],
        mode="lines",
        line={"color": ACCENT, "width": 2.5} if cut else {"color": GREY, "width": 1.5, "dash": "dot"},
        name="Split made" if cut else "Split rejected",
        hoverinfo="skip",
    )


def similarity_chart(similarity: pd.DataFrame) -> go.Figure:
    """`similarity` is `clusters.similarity`: groups show as blocks on the diagonal."""
    if len(similarity) < 2:
        return nothing_to_draw("Fewer than two people have a ranker.")
    ids = [plain(name) for name in similarity.index]
    heatmap = go.Heatmap(
        z=similarity.to_numpy(np.float32),
        x=ids,
        y=ids,
        zmin=-1,
        zmax=1,
        colorscale=[[0, COLOURS[5]], [0.5, "#F4F1EE"], [1, "#234E70"]],
        colorbar={"tickvals": [-1, 0, 1], "ticktext": ["Opposite", "Unrelated", "The same"], "thickness": 12},
        hovertemplate="%{y} and %{x}: %{z:.2f}<extra></extra>",
    )
    axis = {"type": "category", "showticklabels": False, "showgrid": False, "constrain": "domain"}
    return styled(
        go.Figure(heatmap),
        340,
        xaxis=axis | {"title": "People, in the tree's order"},
        yaxis=axis | {"autorange": "reversed", "scaleanchor": "x"},
        margin_t=20,
    )
