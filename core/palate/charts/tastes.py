"""How tastes differ: the axes, each group's liking, and the correlation circle."""

import numpy as np
import pandas as pd

from palate.charts.groups import group_colours
from palate.charts.shapes import Bars, Line, Scatter, Series, labelled_map
from palate.charts.style import ACCENT, GREY
from palate.insights.drivers.pls import AXES, Circle
from palate.insights.group_means import GroupMeans
from palate.insights.tastes.axes import Axis

MOST_ROWS, MOST_ARROWS = 16, 24
LIKING = "Liking above the average product (rating points)"


def _ends(places: pd.Series) -> pd.Series:
    ordered = places.sort_values(ascending=False, kind="stable")
    return (
        ordered if len(ordered) <= MOST_ROWS else ordered.iloc[np.r_[: MOST_ROWS // 2, -MOST_ROWS // 2 : 0]]
    )


def axis_bars(axes: list[Axis]) -> Bars:
    """The products along the first two axes of taste, in the order of the first."""
    shown = _ends(axes[0].places).index
    series = [
        Series.bare(f"{name} axis: {axis.share:.0f}% of the differences", colour, axis.places[shown])
        for name, colour, axis in zip(("Main", "Second"), (ACCENT, GREY), axes, strict=False)
    ]
    key = "The bars are a typical person who leans one way along an axis. As many lean the other way."
    return Bars(list(shown), series, "Liking against the average person's (rating points)", key)


def group_bars(means: GroupMeans) -> Bars:
    """Each group's liking of its best products, in the first group's order, so that its favourite leads."""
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
