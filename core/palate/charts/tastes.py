"""How tastes differ: the axes, each group's liking, and the correlation circle."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from palate.charts.dots import named_rows, short
from palate.charts.groups import group_colours
from palate.charts.labels import spaced_labels
from palate.charts.shapes import Bars, Series
from palate.charts.style import ACCENT, GREY, faded, plain, styled
from palate.insights.drivers.pls import AXES, Circle
from palate.insights.tastes.axes import Axis

MOST_ROWS, MOST_AXES, MOST_ARROWS = 16, 2, 24
LIKING = "Liking above the average product (rating points)"
LEAN = "Extra liking of those who lean right (rating points)"
CIRCLE_HEIGHT = 620


def _ends(places: pd.Series) -> pd.Series:
    ordered = places.sort_values(ascending=False, kind="stable")
    return (
        ordered if len(ordered) <= MOST_ROWS else ordered.iloc[np.r_[: MOST_ROWS // 2, -MOST_ROWS // 2 : 0]]
    )


def axes_chart(axes: list[Axis]) -> go.Figure:
    """The products along each axis, as bars from the average person's liking."""
    axes = axes[:MOST_AXES]
    titles = [
        f"{name} axis: {axis.share:.0f}% of the differences"
        for name, axis in zip(("Main", "Second"), axes, strict=False)
    ]
    figure = make_subplots(cols=len(axes), subplot_titles=titles, horizontal_spacing=0.16)
    for column, axis in enumerate(axes, 1):
        places = _ends(axis.places)
        figure.add_bar(
            x=places,
            y=np.arange(len(places)),
            orientation="h",
            marker_color=np.where(places > 0, ACCENT, GREY),
            hovertext=[f"{plain(name)}: {value:+.2f}" for name, value in places.items()],
            hoverinfo="text",
            row=1,
            col=column,
        )
        figure.update_yaxes(named_rows(list(places.index)), col=column)
        low, high = (", ".join(map(short, end.traits[:1])) for end in (axis.low, axis.high))
        ends = f"← {low}{'&nbsp;' * 16}{high} →<br>" if low or high else ""
        figure.update_xaxes(title=f"{ends}<sup>{LEAN}</sup>" if ends else LEAN, col=column)
    return styled(figure, 150 + 24 * max(len(_ends(axes[0].places)), 6), showlegend=False)


def axis_bars(axis: Axis) -> Bars:
    places = _ends(axis.places)
    return Bars(
        list(places.index),
        [Series("Main axis", ACCENT, _bare(places))],
        LEAN,
        "People who lean the other way do the opposite.",
    )


def _bare(values: pd.Series) -> np.ndarray:
    """Figures without intervals."""
    return np.c_[values, np.full((len(values), 2), np.nan)]


def _telling(liking: pd.DataFrame) -> pd.DataFrame:
    """Of many products, each group's best; in the largest group's order."""
    best = liking.rank(ascending=False, method="first").min(axis=1).nsmallest(MOST_ROWS).index
    return liking.loc[best].sort_values(liking.columns[0], ascending=False)


def group_bars(liking: pd.DataFrame) -> Bars:
    shown, colours = _telling(liking), group_colours(list(liking.columns))
    series = [Series(str(name), colours[str(name)], _bare(values)) for name, values in shown.items()]
    return Bars(list(shown.index), series, LIKING, "Each group's own order of the products.")


def circle_chart(circle: Circle, segments: list[str]) -> go.Figure:
    """Descriptors and groups as spokes in the unit circle, and the products where there are few."""
    descriptors = circle.descriptors.nlargest(MOST_ARROWS, "VIP")[AXES]
    products = circle.products[: len(circle.products) if len(circle.products) <= MOST_ROWS else 0]
    named = pd.concat([descriptors, products])
    pixels = (CIRCLE_HEIGHT - 130) / 2.3
    texts, sides = zip(
        *spaced_labels(list(map(short, named.index)), named.to_numpy() * pixels, 13, origin=np.zeros(2)),
        strict=True,
    )
    figure, colours = go.Figure(), group_colours(segments)
    figure.add_shape(type="circle", x0=-1, y0=-1, x1=1, y1=1, line={"color": faded(GREY, 0.6), "width": 1})
    spokes = np.stack([descriptors * 0, descriptors, descriptors * np.nan], axis=1).reshape(-1, 2)
    faint = {"color": faded(GREY, 0.35), "width": 1}
    figure.add_scatter(
        x=spokes[:, 0], y=spokes[:, 1], mode="lines", line=faint, hoverinfo="skip", showlegend=False
    )
    for name, rows, marker in (
        ("Attributes", slice(len(descriptors)), {"color": GREY, "size": 6}),
        (
            "Products",
            slice(len(descriptors), None),
            {"color": faded(ACCENT, 0.6), "size": 8, "symbol": "square"},
        ),
    ):
        figure.add_scatter(
            x=named[AXES[0]][rows],
            y=named[AXES[1]][rows],
            mode="markers+text",
            marker=marker,
            text=texts[rows],
            textposition=sides[rows],
            cliponaxis=False,
            textfont={"size": 11} | ({"color": ACCENT} if name == "Products" else {}),
            hovertext=list(map(plain, named.index[rows])),
            hoverinfo="text",
            name=name,
        )
    for group, x, y in circle.liking.itertuples():
        tip = {"symbol": "arrow", "angleref": "previous", "size": [0, 13], "color": colours[group]}
        line = {"color": faded(colours[group], 0.55), "width": 3}
        figure.add_scatter(
            x=[0, x], y=[0, y], line=line, marker=tip, name=plain(group), hoverinfo="name", zorder=-1
        )
    across, up = (
        {
            "title": f"{name} ({share:.0f}% of liking)",
            "range": [-1.3, 1.3],
            "showgrid": False,
            "constrain": "domain",
        }
        for name, share in zip(AXES, circle.explained, strict=True)
    )
    return styled(figure, CIRCLE_HEIGHT, xaxis=across, yaxis=up | {"scaleanchor": "x"})
