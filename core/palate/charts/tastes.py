"""How tastes differ: the axes, each group's liking, and the correlation circle."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from palate.charts.dots import named_rows, short
from palate.charts.groups import group_colours
from palate.charts.shapes import Bars, Line, Scatter, Series, labelled_map
from palate.charts.style import ACCENT, GREY, plain, styled
from palate.insights.drivers.pls import AXES, Circle
from palate.insights.group_means import GroupMeans
from palate.insights.tastes.axes import Axis

MOST_ROWS, MOST_AXES, MOST_ARROWS = 16, 2, 24
LIKING = "Liking above the average product (rating points)"
LEAN = "Extra liking of those who lean right (rating points)"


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
        [Series.bare("Main axis", ACCENT, places)],
        "Liking against the average person's (rating points)",
        f"The bars are a typical person who leans toward {places.index[0]}. As many lean the other way.",
    )


def group_bars(means: GroupMeans) -> Bars:
    """Of many products, each group's best; in the first group's own order, so that its favourite leads."""
    liking = means.above_average
    ranks = pd.DataFrame(
        {name: pd.Series(range(len(each.order)), each.order) for name, each in means.estimates.items()}
    )
    best = ranks.loc[ranks.min(axis=1).nsmallest(MOST_ROWS).index].iloc[:, 0].sort_values(kind="stable")
    shown, colours = liking.loc[best.index], group_colours(list(liking.columns))
    series = [Series.bare(str(name), colours[str(name)], values) for name, values in shown.items()]
    return Bars(list(shown.index), series, LIKING, "Bars start at each group's own average.")


def circle_points(circle: Circle, segments: list[str]) -> Scatter:
    """Attributes and each group's liking as arrows in the unit circle, and the products where there are few."""
    colours, turn = group_colours(segments), np.linspace(0, 2 * np.pi, 73)
    lines = [
        Line(colours[group], np.array([[0, 0], [x, y]]), True, group)
        for group, x, y in circle.liking.itertuples()
    ]
    across, up = (
        f"{name} ({share:.0f}% of liking)" for name, share in zip(AXES, circle.explained, strict=True)
    )
    return labelled_map(
        circle.products[: len(circle.products) if len(circle.products) <= MOST_ROWS else 0],
        circle.descriptors.nlargest(MOST_ARROWS, "VIP")[AXES],
        "A bold arrow points the way of liking.",
        (across, up),
        [Line(GREY, np.c_[np.cos(turn), np.sin(turn)]), *lines],
    )
