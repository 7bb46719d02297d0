"""What a range reaches, and where untasted products would rank."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.dots import dots, named_rows, offset, short, whiskers
from palate.charts.groups import group_colours
from palate.charts.style import ACCENT, GREY, faded, plain, styled
from palate.insights.launch.favourites import REACH, Advice
from palate.insights.launch.what_if import Outlook
from palate.stats.significance import HIGH, LOW

MOST_CANDIDATES = 15


def step_labels(products: Iterable[str]) -> list[str]:
    return [f"+ {product}" if row else product for row, product in enumerate(products)]


def reach_chart(advice: Advice) -> go.Figure:
    """Reach as the range grows, product by product."""
    steps, figure = advice.steps, go.Figure()
    for name, inside, colour in (
        ("In the range", True, ACCENT),
        ("If more were added", False, faded(GREY, 0.55)),
    ):
        rows = steps[steps["In the range"] == inside]
        figure.add_bar(
            x=rows.index,
            y=rows[REACH],
            name=name,
            marker_color=colour,
            error_y=whiskers(rows[REACH], rows[LOW], rows[HIGH]),
            hovertext=[
                f"{reach:.0f}% (95%: {low:.0f} to {high:.0f})"
                for reach, low, high in rows[[REACH, LOW, HIGH]].to_numpy()
            ],
            hoverinfo="text",
        )
    for row, (reach, high) in enumerate(steps[[REACH, HIGH]].to_numpy()):
        figure.add_annotation(x=row, y=high, text=f"<b>{reach:.0f}%</b>", yanchor="bottom", showarrow=False)
    labels = step_labels(map(short, steps["Product"]))
    return styled(
        figure,
        380,
        barmode="overlay",
        bargap=0.4,
        xaxis={"tickvals": list(range(len(steps))), "ticktext": labels},
        yaxis={"title": "Consumers reached (%)", "range": [0, 109], "tickvals": np.arange(0, 101, 25)},
    )


def outlook_chart(outlook: Outlook, segments: list[str], products: int) -> go.Figure:
    """Each product's rank among the study's `products`, by group. Hollow dots are extrapolations."""
    table = outlook.table.assign(**{LOW: outlook.table["Best rank"], HIGH: outlook.table["Worst rank"]})
    names, groups = pd.Index(table["Product"].unique()[:MOST_CANDIDATES]), list(table["Group"].unique())
    figure, colours = go.Figure(), group_colours(segments)
    for index, group in enumerate(groups):
        own = table[(table["Group"] == group) & table["Product"].isin(names)]
        rows = names.get_indexer(pd.Index(own["Product"])) + offset(index, len(groups))
        figure.add_trace(
            dots(own, "Rank", rows, own["Product"], colours[group], ~own["Extrapolation"], name=plain(group))
        )
    labels = [f"{name} (extrapolation)" if outlook.extrapolation[name] else name for name in names]
    return styled(
        figure,
        150 + max(len(names), 3) * (18 + 8 * len(groups)),
        xaxis={
            "title": "Rank, with 95% interval; 1 is best",
            "range": [1 - 0.03 * products, 1 + 1.03 * products],
            "zeroline": False,
        },
        yaxis=named_rows(labels),
    )
