"""Figures for the classification of curves."""

from math import ceil

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.drawing import whiskers
from palate.charts.style import ACCENT, COLOURS, GREY, colour, faded, plain, styled
from palate.intervals.classification import Classification
from palate.intervals.experiments import Experiments

_POINTS = 300  # of one curve; more would weigh on the browser and not show
_SHADES = [[0, faded(COLOURS[0], 0.04)], [1, COLOURS[0]]]


def curves_chart(result: Classification, most: int = 120) -> go.Figure:
    """Labelled curves by class over their bands. Past about `most`, each class shows an even sample."""
    figure, classes = go.Figure(), result.curves.classes.dropna()
    colours = _colours(result)
    for name, members in classes.groupby(classes):
        for place, curve in enumerate(members.index[:: ceil(len(classes) / most)]):
            line = {"color": faded(colours[name], 0.55), "width": 1.3}
            label = plain(name)
            _draw(figure, result, curve, name=label, legendgroup=label, showlegend=not place, line=line)
    sampled = f"<br>A sample of the {len(classes):,} curves" if len(classes) > most else ""
    return styled(_with_bands(figure, result), height=440, xaxis_title=f"Time point{sampled}")


def neighbours_chart(result: Classification, curve: str) -> go.Figure:
    """One test or unlabelled curve among its nearest training curves; those past the voters are dotted."""
    figure, colours = go.Figure(), _colours(result)
    for row in result.neighbours[result.neighbours["curve"] == curve].to_dict("records"):
        dash = "solid" if row["rank"] <= result.settings.neighbours else "dot"
        line = {"color": colours[row["class"]], "width": 1.8, "dash": dash}
        _draw(figure, result, row["neighbour"], name=plain(f"{row['rank']}. {row['class']}"), line=line)
    _draw(figure, result, curve, name=plain(curve), line={"color": ACCENT, "width": 4}, legendrank=0)
    return styled(_with_bands(figure, result), height=400, xaxis_title="Time point")


def similarity_chart(result: Classification) -> go.Figure:
    """Training curves against each other, in class order. A stronger colour is always more alike."""
    names = [plain(name) for name in result.similarity.index]
    classes = result.curves.classes[result.similarity.index].to_numpy(str)
    labels, starts, sizes = np.unique(classes, return_index=True, return_counts=True)
    figure = go.Figure(
        go.Heatmap(
            z=result.similarity.to_numpy(np.float32),
            x=names,
            y=names,
            colorscale=_SHADES,
            reversescale=result.measure == "distance",
            colorbar={"title": result.measure.capitalize(), "thickness": 12},
            hovertemplate=f"%{{y}} and %{{x}}<br>{result.measure} %{{z:.3g}}<extra></extra>",
        )
    )
    ticks = {
        "tickvals": [names[i] for i in starts + sizes // 2],
        "ticktext": [plain(name) for name in labels],
    }
    return styled(figure, height=520, **_square_axes(ticks, ticks))


def confusion_chart(result: Classification) -> go.Figure:
    counts, names = result.confusion.to_numpy(), [plain(name) for name in result.confusion.index]
    figure = go.Figure(
        go.Heatmap(
            z=100 * counts / counts.sum(axis=1, keepdims=True).clip(min=1),
            x=names,
            y=names,
            text=np.where(counts > 0, counts.astype(str), ""),
            texttemplate="%{text}",
            zmin=0,
            zmax=100,
            xgap=2,
            ygap=2,
            colorscale=[[0, "#E8EEF2"], [1, COLOURS[0]]],  # opaque, so that Plotly can pick a legible text
            showscale=False,
            hovertemplate="%{z:.0f}% of %{y} taken for %{x}<extra></extra>",
        )
    )
    axes = _square_axes({"title": "Predicted class"}, {"title": "True class"})
    return styled(figure, height=min(800, 240 + 36 * len(names)), **axes)


def accuracy_chart(result: Classification) -> go.Figure:
    """The chosen method beside the baselines, with 95% intervals."""
    table = result.accuracy
    figure = go.Figure(
        go.Bar(
            x=table["accuracy"],
            y=[f"{method}: <b>{percent:.0f}%</b> " for method, percent in table["accuracy"].items()],
            orientation="h",
            marker_color=[ACCENT] + [faded(GREY, 0.5)] * (len(table) - 1),
            error_x=whiskers(table["accuracy"], table["low"], table["high"]),
            customdata=table[["low", "high"]],
            hovertemplate="%{x:.1f}% (%{customdata[0]:.0f}% to %{customdata[1]:.0f}%)<extra></extra>",
        )
    )
    xaxis = {"title": "Curves in the right class, with 95% interval", "range": [0, 101], "ticksuffix": "%"}
    return styled(figure, height=280, xaxis=xaxis, yaxis_autorange="reversed")


def sweep_chart(experiments: Experiments) -> go.Figure:
    """Each method's mean over the draws from the training curves, against λ."""
    figure = go.Figure()
    for method, rows in experiments.sweep.groupby("method", sort=False):
        figure.add_scatter(
            x=rows["lambda"],
            y=rows["mean"],
            name=f"{method}, {rows['neighbours'].iloc[0]}-NN",
            mode="lines+markers",
            customdata=rows["deviation"],
            hovertemplate="λ = %{x}: %{y:.1f}%, deviation %{customdata:.1f}",
        )
    yaxis = {"title": f"Right in {experiments.draws} training draws", "ticksuffix": "%"}
    return styled(figure, height=380, xaxis={"title": "λ", "dtick": 0.1}, yaxis=yaxis)


def _colours(result: Classification) -> dict[object, str]:
    return {name: colour(index) for index, name in enumerate(result.confusion.index)}


def _draw(figure: go.Figure, result: Classification, curve: str, **style: object) -> None:
    values = result.curves.values
    points = values.iloc[values.index.get_indexer(pd.Index([curve]))[0], :: ceil(values.shape[1] / _POINTS)]
    times = points.index if pd.api.types.is_numeric_dtype(points.index) else points.index.map(plain)
    hover = f"{plain(curve)}<br>%{{x}}: %{{y:.4g}}"
    figure.add_scatter(x=times, y=points.to_numpy(), mode="lines", hovertemplate=hover, **style)


def _with_bands(figure: go.Figure, result: Classification) -> go.Figure:
    for place, (letter, low, high) in enumerate(result.bands.itertuples()):
        fill = faded(GREY, 0.05 if place % 2 else 0.16)
        figure.add_hrect(low, high, fillcolor=fill, line_width=0, layer="below")
        figure.add_annotation(
            text=f"<b>{letter}</b>", xref="paper", x=1, y=(low + high) / 2, xanchor="right", showarrow=False
        )
    return figure.update_xaxes(showgrid=False).update_yaxes(
        title="Value", showgrid=result.bands.empty, zeroline=False
    )


def _square_axes(x: dict, y: dict) -> dict:
    shared = {"type": "category", "constrain": "domain", "showgrid": False}
    return {"xaxis": shared | x, "yaxis": shared | y | {"autorange": "reversed", "scaleanchor": "x"}}
