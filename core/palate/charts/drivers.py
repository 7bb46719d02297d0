"""How the segments differ: decile scores, drivers and their scatter plots."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.dots import dots, keys, named_rows, nothing_to_draw, offset, short, whiskers
from palate.charts.groups import group_colours
from palate.charts.labels import spaced_labels
from palate.charts.style import GREY, plain, styled
from palate.insights.drivers.deciles import Deciles
from palate.insights.drivers.descriptors import DRIVER, EFFECT, Drivers, Scatter
from palate.models.segmentation import WHOLE_MARKET

MOST_LEVELS = 20
MOST_DRIVERS = 10
LONGEST_NAME = 18
PLOT_LINES = (24, 16)
"""The products of a scatter plot span about this many lines of a label, across and up."""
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


def drivers_chart(drivers: Drivers, segments: list[str]) -> go.Figure:
    """The effects of the first drivers of the table, by group."""
    table = drivers.table
    if table.empty:
        return nothing_to_draw(drivers.finding)
    names = pd.Index(table[DRIVER].unique()[:MOST_DRIVERS])
    colours = {
        group: colour for group, colour in group_colours(segments).items() if group in set(table["Group"])
    }
    figure = go.Figure(keys(list(colours), list(colours.values()))[:-1])
    for index, (group, colour) in enumerate(colours.items()):
        own = table[(table["Group"] == group) & table[DRIVER].isin(names)]
        rows = names.get_indexer(pd.Index(own[DRIVER])) + offset(index, len(colours))
        labels = [f"{group}, {name} ({grade})" for name, grade in own[[DRIVER, "Grade"]].to_numpy()]
        trace = dots(own, EFFECT, rows, labels, colour)
        trace.marker.symbol = own["Grade"].map(SYMBOLS).to_list()
        figure.add_trace(trace.update(legendgroup=str(index), showlegend=False))
    figure.add_vline(0, line={"color": GREY, "width": 1})
    return styled(
        figure,
        190 + max(len(names), 3) * (14 + 7 * len(colours)),
        xaxis_title=f"{ACROSS_RANGE}<br>● shown&nbsp;&nbsp; ◆ likely&nbsp;&nbsp; ○ unclear",
        yaxis=named_rows(driver_labels(drivers, names)),
    )


def driver_labels(drivers: Drivers, names: Iterable[str]) -> list[str]:
    """An effect that is no rise or fall says what it is."""
    links = drivers.graded.links
    spans = set(links["descriptor"][links["direction"].isin(["level", "middle"])])
    return [f"{name} (best less worst)" if name in spans else name for name in names]


def scatter_chart(scatter: Scatter, segments: Sequence[str]) -> go.Figure:
    """The products by one descriptor and the market's mean liking, with each group's fitted line."""
    figure, colours, products = go.Figure(), group_colours(list(segments)), scatter.products
    for group, curve in scatter.curves.items():
        line = {"color": colours[str(group)], "width": 2, "dash": "solid" if group == WHOLE_MARKET else "dot"}
        figure.add_scatter(
            x=curve.index, y=curve, mode="lines", line=line, name=plain(group), hoverinfo="skip"
        )
    low, span = products.min(), np.maximum(products.max() - products.min(), 1e-9)
    names = [name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…" for name in products.index]
    labels = [("", "top center")] * len(names)
    if len(names) <= MOST_LEVELS:
        labels = spaced_labels(names, np.asarray((products - low) / span) * PLOT_LINES, 1)
    figure.add_scatter(
        x=products["Value"],
        y=products["Liking"],
        mode="markers+text",
        marker={"color": colours[WHOLE_MARKET], "size": 9 if len(names) <= MOST_LEVELS else 5},
        text=[plain(text) for text, _ in labels],
        textposition=[side for _, side in labels],
        textfont_size=11,
        cliponaxis=False,
        hovertext=[f"{plain(name)}: {x:.3g}, liking {y:.2f}" for name, x, y in products.itertuples()],
        hoverinfo="text",
        showlegend=False,
    )
    ends = [low["Value"] + share * span["Value"] for share in (-0.15, 1.15)]
    return styled(
        figure,
        400,
        showlegend=scatter.curves.shape[1] > 1,
        xaxis={"title": short(scatter.descriptor), "range": ends, "zeroline": False},
        yaxis_title="Mean liking",
    )
