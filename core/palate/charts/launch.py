"""What a range reaches, and where untasted products would rank."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from palate.charts.dots import band, named_rows
from palate.charts.labels import clipped
from palate.charts.shapes import Bars, Series, figures
from palate.charts.style import ACCENT, GREY, faded, plain, styled
from palate.errors import counted
from palate.insights.launch.advice import REACH, Advice
from palate.insights.launch.advice_words import MEASURES
from palate.insights.launch.top_boxes import ADDS, ALONE, Turf
from palate.stats.significance import HIGH, LOW

MOST_CANDIDATES = 15
MOST_CHANGES, NARROW_LABEL = 3, 20
LONGEST_RANGE = 40


def step_labels(products: Iterable[str]) -> list[str]:
    return [f"+ {product}" if row else product for row, product in enumerate(products)]


def reach_axis(advice: Advice) -> str:
    return f"Reach by {MEASURES[advice.measure]} (%)"


def range_labels(ranges: Sequence[Sequence[str]]) -> list[list[str]]:
    """The lines that name each range of a curve: what it adds to the one before, and what it drops."""
    labels = []
    for before, held in pairwise([(), *ranges]):
        new, gone = (
            [name for name in one if name not in other] for one, other in ((held, before), (before, held))
        )
        if len(new) > MOST_CHANGES:
            labels.append([counted(len(held), "product")])
        elif len(new) == len(held):
            labels.append(step_labels(new))
        else:
            labels.append([*(f"+ {name}" for name in new), *(f"less {name}" for name in gone)])
    return labels


def turf_chart(advice: Turf) -> go.Figure:
    """The reach of the best range of each size, beside what each product adds to the chosen range."""
    steps, added = advice.steps, advice.added.head(MOST_CANDIDATES)
    figure = make_subplots(cols=2, column_widths=[0.55, 0.45], horizontal_spacing=0.2)
    figure.add_trace(
        band(steps["Size"], steps[LOW], steps[HIGH], faded(GREY, 0.2), name="95% interval"), 1, 1
    )
    curve = go.Scatter(
        x=steps["Size"],
        y=steps[REACH],
        mode="lines+markers+text",
        cliponaxis=False,
        text=[f"<b>{reach:.0f}%</b>" for reach in steps[REACH]],
        textposition="top center",
        line={"color": GREY},
        marker={
            "color": np.where(steps["Chosen"], ACCENT, GREY),
            "size": np.where(steps["Chosen"], 15, 9),
            "opacity": 1,
        },
        hovertext=list(map(plain, steps["Products"])),
        hoverinfo="text",
    )
    bars = go.Bar(
        x=added[ADDS],
        y=added.index,
        orientation="h",
        marker_color=np.where(added["In the range"], ACCENT, faded(GREY, 0.55)),
        text=[f"{points:.0f}" for points in added[ADDS]],
        textposition="outside",
        cliponaxis=False,
        hovertext=[
            f"{plain(name)}: {alone:.0f}% alone" for name, alone in added[["Product", ALONE]].to_numpy()
        ],
        hoverinfo="text",
    )
    figure.add_traces([curve, bars], 1, [1, 2])
    return styled(
        figure,
        400,
        showlegend=False,
        xaxis={"title": "Products in the best range", "tickvals": steps["Size"]},
        yaxis={"title": reach_axis(advice), "range": [0, 109], "tickvals": np.arange(0, 101, 25)},
        xaxis2={"title": "Points added to this range", "range": [0, 1.15 * max(added[ADDS].max(), 1)]},
        yaxis2=named_rows([clipped(name, NARROW_LABEL) for name in added["Product"]]),
    )


def reach_bars(advice: Advice) -> Bars:
    steps = advice.steps
    return Bars(
        step_labels(steps["Product"]),
        [Series(REACH, ACCENT, figures(steps, REACH), steps["In the range"].tolist())],
        reach_axis(advice),
        "Each bar adds a product to those before it. Pale ones lie beyond the range.",
        limits=(0, 100),
        upright=True,
        percents=True,
    )


def turf_bars(advice: Turf) -> Bars:
    """Ranges are named in full where they fit, and otherwise by what each changes in the one before."""
    steps, labels = advice.steps, list(advice.steps["Products"])
    if max(map(len, labels)) > LONGEST_RANGE:
        labels = [" ".join(lines) for lines in range_labels(advice.ranges)]
    return Bars(
        labels,
        [Series(REACH, ACCENT, figures(steps, REACH), steps["Chosen"].tolist())],
        reach_axis(advice),
        "Each bar is the best range with one product more. The solid one is advised.",
        limits=(0, 100),
        percents=True,
    )
