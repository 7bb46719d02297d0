"""Partial least squares of the groups' liking on the descriptors, for its correlation circle. It tests nothing."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.insights.drivers.descriptor_families import numbers
from palate.insights.drivers.driver_words import circle_finding
from palate.insights.drivers.graded import MARKET, graded_drivers
from palate.models.fitted import Fitted
from palate.models.segmentation import WHOLE_MARKET

FEWEST_PRODUCTS = 4
AXES = ["Component 1", "Component 2"]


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
        return circle_finding(self.descriptors[AXES] @ self.liking.iloc[0])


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
