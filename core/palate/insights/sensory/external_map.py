"""The external preference map (PrefMap, Carroll 1972): each person's liking regressed on the attributes' PCA."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import scipy  # which loads its slower parts on first use
from scipy.special import ndtr

from palate.arrays import Floats
from palate.insights.panel.sensory_map import SensoryMap, sensory_map
from palate.memo import once
from palate.models.fitted import Fitted
from palate.models.held_out_error import MOST_SCORED, sampled
from palate.study.ratings import Ratings, normalised
from palate.validation.scores import Scorer, fold_errors, summed
from palate.validation.splits import can_hold_out_ratings, enough, rating_folds

PULL = 6.0
"""A person's surface is pulled toward the panel's as if by this many further ratings."""
FEWEST_PRODUCTS, GRID, MOST_PEOPLE = 5, 50, 1000


@dataclass(frozen=True, eq=False)
class Surfaces:
    """The circular model: each person's weights on two components and their squared distance from the centre."""

    centre: Floats
    unit: Floats
    weights: Floats
    noise: float

    @classmethod
    def fit(cls, ratings: Ratings, places: Floats) -> Self:
        tasted = _terms(places[ratings.tasted])
        centre, unit = tasted.mean(axis=0), np.maximum(tasted.std(axis=0), 1e-9)
        x, z = ratings.centred(((_terms(places) - centre) / unit)[ratings.product]), normalised(ratings)[0]
        shared = np.linalg.solve(x.T @ x + 1e-6 * np.eye(3), x.T @ z)
        squares, pulls = np.zeros((ratings.shape[0], 3, 3)), np.zeros((ratings.shape[0], 3))
        np.add.at(squares, ratings.consumer, x[:, :, None] * x[:, None])
        np.add.at(pulls, ratings.consumer, x * (z - x @ shared)[:, None])
        weights = shared + np.linalg.solve(squares + PULL * np.eye(3), pulls[..., None])[..., 0]
        return cls(centre, unit, weights, float(np.std(z - np.vecdot(x, weights[ratings.consumer]))) + 1e-9)

    def at(self, places: Floats) -> Floats:
        return (_terms(places) - self.centre) / self.unit


def _terms(places: Floats) -> Floats:
    return np.column_stack([places, np.sum(places**2, axis=1)])


@dataclass(frozen=True, eq=False)
class ExternalMap:
    """Shares are the percent of consumers who would rate a product above their own average.

    Attributes:
        shares: by product, at its place. `grid` has them up by across, within the tasted products' box.
        error, own_error: percent of held-out pairs that this map and the g_cl map order wrongly, on the same folds.
    """

    sensory: SensoryMap
    shares: pd.Series
    grid: pd.DataFrame
    untasted: list[str]
    error: float
    own_error: float

    @property
    def optimum(self) -> tuple[Floats, float]:
        """The place that most would like, with its share. It is sought only among the tasted products."""
        tasted = self.sensory.products.drop(self.untasted)
        points = np.column_stack([each.ravel() for each in np.meshgrid(self.grid.columns, self.grid.index)])
        inside = scipy.spatial.Delaunay(tasted, qhull_options="QJ").find_simplex(points) >= 0
        places, shares = (
            np.vstack([tasted, points[inside]]),
            np.r_[self.shares[tasted.index], self.grid.to_numpy().ravel()[inside]],
        )
        return places[shares.argmax()], float(shares.max())


@once
def external_map(fitted: Fitted) -> ExternalMap | None:
    """Regress each person's liking on the PCA (PREFMAP). None unless it has all tasted products, and enough."""
    study, ratings = fitted.study, fitted.ratings
    sensory, tasted = sensory_map(study), study.products.index[ratings.tasted]
    if sensory is None or len(tasted) < FEWEST_PRODUCTS or not tasted.isin(sensory.products.index).all():
        return None
    places = sensory.products.reindex(study.products.index).fillna(0).to_numpy()
    surfaces = Surfaces.fit(ratings, places)
    people = fitted.rng("external map").permutation(np.flatnonzero(fitted.suite.usable))[:MOST_PEOPLE]

    def shares(points: Floats) -> Floats:
        return 100 * np.average(
            ndtr(surfaces.at(points) @ surfaces.weights[people].T / surfaces.noise), 1, fitted.weight[people]
        )

    across, up = np.linspace(places[ratings.tasted].min(axis=0), places[ratings.tasted].max(axis=0), GRID).T
    grid = shares(np.column_stack([each.ravel() for each in np.meshgrid(across, up)])).reshape(GRID, GRID)
    return ExternalMap(
        sensory,
        pd.Series(shares(sensory.products.to_numpy()), sensory.products.index),
        pd.DataFrame(grid, up, across),
        list(sensory.products.index.difference(tasted)),
        _held_out_error(fitted, places),
        fitted.accuracy.models["map"].percent,
    )


def _held_out_error(fitted: Fitted, places: Floats) -> float:
    def train(seen: Ratings) -> dict[str, Scorer]:
        surfaces = Surfaces.fit(seen, places)
        return {"external": lambda who, what: np.vecdot(surfaces.weights[who], surfaces.at(places)[what])}

    ratings = sampled(fitted.training, MOST_SCORED)[0].ratings
    folds = rating_folds(ratings, fitted.rng("folds")) if can_hold_out_ratings(ratings) else []
    total = summed(fold_errors(ratings, held, train) for held in enough(folds))
    return total["external"].percent if total else np.nan
