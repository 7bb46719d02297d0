"""Partial least squares of the groups' liking on the descriptors, for its correlation circle. It tests nothing."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.charts.shapes import Line, Scatter, group_colours, labelled_map
from palate.charts.style import GREY
from palate.findings.finding import Finding, Lacking
from palate.findings.subject import Subject
from palate.insights.drivers.families import numbers
from palate.insights.drivers.graded import MARKET, graded_drivers
from palate.insights.tastes.report import MOST_ARROWS, MOST_ROWS
from palate.memo import once
from palate.models.fitted import Fitted
from palate.models.segmentation import WHOLE_MARKET

FEWEST_PRODUCTS = 4
AXES = ["Component 1", "Component 2"]
PLS_NOTE = (
    "This is the correlation circle of a PLS regression. An attribute that points the way of a group's liking is "
    "higher in the products that they like; one near the centre is badly shown here. With few products, chance alone "
    "lines some up, and lifts their VIP above 1: go by the grades under Drivers."
)


@dataclass(frozen=True, eq=False)
class Circle:
    """Correlations with the first two components, under `AXES`.

    Attributes:
        descriptors: also has `VIP`, the variable's importance in the projection.
        products: their scores, scaled to fit the circle.
        explained: the percent of the variance in liking that each component carries.
    """

    descriptors: pd.DataFrame
    liking: pd.DataFrame
    products: pd.DataFrame
    explained: tuple[float, ...]

    @property
    def finding(self) -> str:
        return _sentence(self.descriptors[AXES] @ self.liking.iloc[0])


@once
def correlation_circle(fitted: Fitted) -> Circle | None:
    """Regress liking on the descriptors by PLS, with two components. None where either varies too little."""
    from sklearn.cross_decomposition import PLSRegression  # slow to import, and wanted only here

    tasted = fitted.ratings.tasted
    x = numbers(fitted)[tasted]
    y = graded_drivers(fitted).means.rename(columns={MARKET: WHOLE_MARKET})
    y = y.fillna(y.mean())
    standard = (x - x.mean()) / x.std()
    if (
        len(x) < FEWEST_PRODUCTS
        or x.shape[1] < 2
        or np.linalg.matrix_rank(standard) < 2
        or y.std().min() < 1e-9
    ):
        return None
    with warnings.catch_warnings(action="ignore"):  # of liking that one component explains in full
        model = PLSRegression(2).fit(x.to_numpy(), y.to_numpy())
    scores = pd.DataFrame(model.x_scores_, x.index, AXES)
    if scores.std().min() < 1e-9:
        return None
    descriptors, liking = (scores.apply(table.corrwith) for table in (x, y))
    explained = (liking**2).mean()
    descriptors["VIP"] = np.sqrt(x.shape[1] * model.x_weights_**2 @ explained / explained.sum())
    places = scores / scores.std()
    places *= 0.95 / np.linalg.norm(places, axis=1).max()
    return Circle(descriptors.rename_axis("Descriptor"), liking, places, tuple(100 * explained))


def _sentence(along: pd.Series) -> str:
    """`along` is how far each attribute lies in the direction of liking."""
    return (
        f"In this picture, liking lies nearest to {along.idxmax()} and opposite {along.idxmin()}."
        if along.min() < 0 < along.max()
        else f"In this picture, liking lies most nearly in line with {along.abs().idxmax()}."
    )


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


def pls_circle(subject: Subject) -> Finding:
    if (circle := correlation_circle(subject.analysis)) is None:
        raise Lacking("PLS needs at least four products and two attributes that vary.", "data")
    return Finding(
        "PLS correlation circle",
        circle.finding,
        notes=[PLS_NOTE],
        sketch=circle_points(circle, subject.analysis.names),
        tables={"PLS": circle.descriptors.sort_values("VIP", ascending=False)},
    )
