"""How the segments differ: decile scores, drivers and their scatter plots."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.dots import short
from palate.charts.groups import group_colours
from palate.charts.labels import spaced_labels
from palate.charts.shapes import Bars, Series
from palate.charts.style import ACCENT, plain, styled
from palate.insights.drivers.deciles import Deciles
from palate.insights.drivers.descriptors import Drivers, Scatter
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


def driver_labels(drivers: Drivers, names: Iterable[str]) -> list[str]:
    """An effect that is no rise or fall says what it is."""
    links = drivers.graded.links
    spans = set(links["descriptor"][links["direction"].isin(["level", "middle"])])
    return [f"{name} (best less worst)" if name in spans else name for name in names]


def scatter_bars(scatter: Scatter) -> Bars:
    """For a slide: the products' mean liking, in the order of the descriptor."""
    products = scatter.products.sort_values("Value")
    products = products.iloc[np.unique(np.linspace(0, len(products) - 1, MOST_LEVELS).round().astype(int))]
    return Bars(
        [f"{name} ({value:.3g})" for name, value in products["Value"].items()],
        [Series.bare("Mean liking", ACCENT, products["Liking"])],
        "Mean liking",
        (
            f"Products run from the least {scatter.descriptor} to the most, with its "
            "value in brackets. Bars start at the average."
        ),
        round(float(scatter.products["Liking"].mean()), 2),
    )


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
