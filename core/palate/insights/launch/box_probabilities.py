"""Who puts which product in the top two boxes: counted where they tasted it, and modelled where they did not."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special

from palate.arrays import Floats, Ints, Mask
from palate.insights.launch.posterior_markets import Plausible
from palate.models.fitted import Fitted
from palate.study.ratings import Ratings
from palate.study.scale_use import normalised

MOST_MODELLED_PEOPLE = 1000
FEWEST_DRAWS, MOST_DRAWS, MOST_CELLS = 8, 60, 10**7
NEWTON_STEPS = 12
STEEPNESS = 1.7
"""Of the logistic curve that stands for normal noise of one unit."""


@dataclass(frozen=True, eq=False)
class BoxProbabilities:
    """`probability` is draws by `people` by products. It has one draw where everyone `tasted` everything."""

    people: Ints
    tasted: Mask
    probability: Floats


def box_probabilities(fitted: Fitted, least: int, products: Ints) -> BoxProbabilities:
    """Count ratings of `least` or more. Someone who tasted a product several times has the share of theirs."""
    study, rated = fitted.study, fitted.study.rated(fitted.aspect)
    cells = (
        study.consumers.index.get_indexer(pd.Index(rated["consumer"])),
        study.products.index.get_indexer(pd.Index(rated["product"])),
    )
    servings, liked = (
        sparse.csr_array((np.asarray(values, np.float32), cells), shape=fitted.ratings.shape)[:, products]
        for values in (np.ones(len(rated)), rated[fitted.aspect] >= least)
    )
    people, rng = np.unique(cells[0]), fitted.rng("top boxes")
    complete = servings.nnz == len(people) * len(products)
    if not complete:
        people = np.sort(rng.permutation(people)[:MOST_MODELLED_PEOPLE])
    times = servings[people].toarray()
    counted = liked[people].toarray() / np.maximum(times, 1)
    if complete:
        return BoxProbabilities(people, times > 0, counted[None])
    probability = _modelled(fitted, least, people, products, rng)
    np.copyto(probability, counted, where=times > 0)
    return BoxProbabilities(people, times > 0, probability)


def _modelled(fitted: Fitted, least: int, people: Ints, products: Ints, rng: np.random.Generator) -> Floats:
    """Each draw puts people's tastes back on their own use of the scale. How a rating's expected height
    turns into a chance of the top boxes is then learned from the ratings that were given."""
    draws = 2 * (np.clip(MOST_CELLS // (len(people) * len(products)), FEWEST_DRAWS, MOST_DRAWS) // 2)
    plausible = Plausible(fitted, people, fitted.suite.pooled.taste_draws(fitted.ratings, people, draws, rng))
    own = fitted.ratings.of_consumers(people)
    spreads = normalised(own)[1][own.sitting]
    spread = np.bincount(own.consumer, spreads) / np.bincount(own.consumer)
    heights, seen = np.empty((draws, len(people), len(products)), np.float32), []
    for draw, utility in enumerate(plausible.utilities()):
        level = _levels(own, own.value - spread[own.consumer] * utility[own.consumer, own.product], rng)
        height = utility + ((level - (least - 0.5)) / spread)[:, None]
        heights[draw] = height[:, products]
        seen.append(height[own.consumer, own.product])
    offset, slope = _logistic(np.array(seen[:: draws // FEWEST_DRAWS]), own.value >= least)
    heights *= slope
    heights += offset
    return special.expit(heights, out=heights)


def _levels(ratings: Ratings, rest: Floats, rng: np.random.Generator) -> Floats:
    """A draw of each person's level on the scale, from what their taste leaves of their ratings."""
    counts = np.bincount(ratings.consumer)
    means = np.bincount(ratings.consumer, rest) / counts
    noise = np.sum((rest - means[ratings.consumer]) ** 2) / max(len(rest) - len(means), 1) / counts
    between = max(means.var() - noise.mean(), 0)
    trust = between / np.maximum(between + noise, 1e-12)
    return rng.normal(means.mean() + trust * (means - means.mean()), np.sqrt(trust * noise))


def _logistic(heights: Floats, liked: Mask) -> Floats:
    """Offset and slope, from draws by ratings. They are held weakly to those of normal noise."""
    x, y = np.column_stack([np.ones(heights.size), heights.ravel()]), np.tile(liked, len(heights))
    weights = prior = np.array([0, STEEPNESS])
    for _ in range(NEWTON_STEPS):
        probability = special.expit(x @ weights)
        curvature = (x.T * probability * (1 - probability)) @ x / len(heights) + np.eye(2)
        step = np.linalg.solve(curvature, x.T @ (y - probability) / len(heights) + prior - weights)
        weights = weights + step / max(1, np.abs(step).max())
    return weights
