"""How the segments differ: decile scores, drivers and response curves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.dots import band, dots, keys, named_rows, nothing_to_draw, offset, short, whiskers
from palate.charts.groups import group_colours
from palate.charts.style import GREY, faded, plain, styled
from palate.insights.drivers.deciles import Deciles
from palate.insights.drivers.descriptors import Drivers
from palate.stats.significance import HIGH, LOW

MOST_LEVELS = 20
MOST_DRIVERS = 12
SYMBOLS = {"shown": "circle", "likely": "diamond", "unclear": "circle-open"}
ACROSS_RANGE = "Change in liking from its lowest to its highest (rating points)"


def shown_levels(deciles: Deciles) -> pd.DataFrame:
    """The table's rows for the levels that have most products, in their own order."""
    table = deciles.table
    sizes = table.drop_duplicates("level").nlargest(MOST_LEVELS, "n_products")
    return table[table["level"].isin(sizes["level"])]


def deciles_chart(deciles: Deciles) -> go.Figure:
    """Segments side by side, as bars from the line at the mean score."""
    table, middle = shown_levels(deciles), deciles.middle
    segments, levels = list(table["segment"].unique()), list(table["level"].unique())
    figure, colours = go.Figure(), group_colours(segments)
    for name in segments:
        rows = table[table["segment"] == name]
        figure.add_bar(
            x=np.arange(len(rows)),
            y=rows["score"] - middle,
            base=middle,
            name=plain(name),
            marker_color=colours[name],
            error_y=whiskers(rows["score"], rows["low"], rows["high"], width=3),
            hovertext=[
                f"{plain(name)}, {plain(row.level)}: {row.score:.1f} (95%: {row.low:.1f} to "
                f"{row.high:.1f})<br>{row.n_products} products"
                for row in rows.itertuples()
            ],
            hoverinfo="text",
        )
    figure.add_hline(middle, line_color=GREY, annotation_text=f"{middle:g}", annotation_position="right")
    partial = f" (the {MOST_LEVELS} commonest levels)" if len(table) < len(deciles.table) else ""
    return styled(
        figure,
        400,
        barmode="group",
        bargap=0.3 if len(levels) * len(segments) > 4 else 0.6,
        showlegend=len(segments) > 1,
        margin_r=30,
        xaxis={
            "title": short(deciles.factor) + partial,
            "tickvals": list(range(len(levels))),
            "ticktext": [short(level) for level in levels],
        },
        yaxis={
            "title": f"{'Decile' if middle == 5.5 else 'Quartile'} score; higher is liked more",
            "range": [0.9, 2 * middle - 0.9],
        },
    )


def family_labels(families: pd.DataFrame) -> list[str]:
    """For rows of the drivers' table."""
    return [
        f"{name} and its family" if others else name
        for name, others in zip(families["Descriptor"], families["Moves with"], strict=True)
    ]


def drivers_chart(drivers: Drivers, segments: list[str]) -> go.Figure:
    """The strongest families of descriptors, by group."""
    table = drivers.in_points
    if table.empty:
        return nothing_to_draw(drivers.finding)
    families = table.drop_duplicates("Descriptor").head(MOST_DRIVERS)
    names = pd.Index(families["Descriptor"])
    colours = {
        group: colour for group, colour in group_colours(segments).items() if group in set(table["Group"])
    }
    figure = go.Figure(keys(list(colours), list(colours.values()))[:-1])
    for index, (group, colour) in enumerate(colours.items()):
        own = table[(table["Group"] == group) & table["Descriptor"].isin(names)]
        rows = names.get_indexer(pd.Index(own["Descriptor"])) + offset(index, len(colours))
        labels = [
            f"{group}, {name} ({said.lower()})"
            for name, said in zip(own["Descriptor"], own["Reading"], strict=True)
        ]
        trace = dots(own, "Effect", rows, labels, colour)
        trace.marker.symbol = own["Grade"].map(SYMBOLS).to_list()
        figure.add_trace(trace.update(legendgroup=str(index), showlegend=False))
    figure.add_vline(0, line={"color": GREY, "width": 1})
    return styled(
        figure,
        220 + max(len(names), 3) * (16 + 9 * len(colours)),
        xaxis_title=f"{ACROSS_RANGE}<br>● shown&nbsp;&nbsp; ◆ likely&nbsp;&nbsp; ○ unclear",
        yaxis=named_rows(family_labels(families)),
    )


def response_chart(curves: pd.DataFrame, descriptor: str, segments: Sequence[str]) -> go.Figure:
    """`curves` is `drivers.response_curves`."""
    if curves.empty:
        return nothing_to_draw("Too few products or consumers to draw a curve.")
    figure, colours = go.Figure(), group_colours(list(segments))
    for group, curve in curves.groupby("Group", sort=False):
        colour, name = colours[str(group)], plain(group)
        shared: dict[str, Any] = {"x": curve["Value"], "legendgroup": name}
        figure.add_trace(
            band(low=curve[LOW], high=curve[HIGH], colour=faded(colour, 0.18), showlegend=False, **shared)
        )
        hover = "%{x:.3g}: %{y:+.2f}"
        figure.add_scatter(
            y=curve["Liking"], mode="lines", line_color=colour, name=name, hovertemplate=hover, **shared
        )
    return styled(figure, 360, xaxis_title=short(descriptor), yaxis_title="Liking above the average product")
