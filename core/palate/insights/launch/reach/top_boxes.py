"""TURF: the range in which most people give at least one product a rating in the top two boxes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
from scipy import sparse, special

from palate.arrays import Floats, Ints, Mask
from palate.insights.launch.posterior_markets import Plausible, liking_of_best, share_with_interval
from palate.insights.launch.reach.search import (
    FAVOURITES,
    FURTHER,
    REACH,
    RESAMPLES,
    TOP_TWO_BOXES,
    Contenders,
    Field,
    Range,
    Reached,
    contenders,
    most_picked,
    picked_size,
    single_product,
)
from palate.memo import once
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LOW
from palate.study.rating_scale import top_box
from palate.study.ratings import Ratings, normalised
from palate.study.study import Study

COUNTED, ALONE, ADDS = "Before correction (%)", "Reach alone (%)", "Adds to the range (points)"
TIE, MOST_TIED = 1e-6, 30
SHORTEST_CURVE = 5
MOST_MODELLED_PEOPLE = 1000
FEWEST_DRAWS, MOST_DRAWS, MOST_CELLS = 8, 60, 10**7
NEWTON_STEPS = 12
STEEPNESS = 1.7
"""Of the logistic curve that stands for normal noise of one unit."""


@once
def reach_kinds(study: Study, aspect: str) -> list[str]:
    """The ways of counting reach that the scale allows, the better first."""
    return [FAVOURITES] if top_box(study, aspect)[0] is None else [TOP_TWO_BOXES, FAVOURITES]


def top_boxes_range(fitted: Fitted, field: Field, size: int | None, least: int) -> Range:
    """The range in which most people give a rating of `least` or more. Its reach is less the bootstrap optimism."""
    boxes, picked = box_probabilities(fitted, least, np.flatnonzero(field.on_sale)), size is None
    weights = fitted.weight[boxes.people]
    liked, first = Reached(field.ids[field.on_sale], boxes.probability, weights), field.smallest
    choices = _choices(
        fitted, field, liked, max((size or most_picked(fitted, field)) + FURTHER, SHORTEST_CURVE)
    )
    if size is None:
        size = picked_size(
            fitted,
            field,
            ((each.products, liked.percent(each.products) - 100 * each.optimism) for each in choices),
        )
    choices = choices[: max(size + FURTHER, SHORTEST_CURVE) - first + 1]
    steps, chosen = _curve(liked, choices, size - first), choices[size - first]
    return Range(
        fitted,
        field,
        liked,
        boxes.people,
        liked.by(chosen.products),
        size,
        picked,
        tuple(each.products for each in choices),
        steps,
        chosen.optimism,
        runner_up=chosen.runner_up,
        modelled=1 - boxes.tasted[:, liked.products.isin(chosen.products)].mean(),
    )


@dataclass(frozen=True)
class _Choice:
    """The range of one size, strongest product first; the bootstrap optimism of its reach; and the best other."""

    products: tuple[str, ...]
    optimism: float
    runner_up: tuple[str, ...]


def _choices(fitted: Fitted, field: Field, liked: Reached, longest: int) -> list[_Choice]:
    names, choices = field.candidates, []
    search = contenders(liked.of(names), names.get_indexer(field.ids[field.forced]).tolist(), liked.weight)
    resamples = _resamples(liked.probability.shape[1], fitted.rng("turf"))
    for found in islice(search, longest - field.smallest + 1):
        ranges = [tuple(names[list(each)]) for each in found.ranges[:MOST_TIED]]
        best = widest = _untied(fitted, found, ranges)
        if len(best) == 1:
            best = (single_product(fitted, field, liked, best[0]),)
        # A range that was not chosen for its count has the optimism of the widest, less the gap between them.
        optimism = max(
            _optimism(found.reached, resamples) - (liked.percent(widest) - liked.percent(best)) / 100, 0
        )
        strongest = tuple(sorted(best, key=lambda product: -liked.percent([product])))
        choices.append(_Choice(strongest, optimism, next((each for each in ranges if each != best), ())))
    return choices


def _untied(fitted: Fitted, found: Contenders, ranges: list[tuple[str, ...]]) -> tuple[str, ...]:
    """Counts often tie. Of ranges that reach as many, this is the one whose best product people like most."""
    shares = found.reached.mean(axis=0, dtype=float)
    tied = np.flatnonzero(shares[:MOST_TIED] > shares[0] - TIE)
    return max((ranges[each] for each in tied), key=lambda names: liking_of_best(fitted, names))


def _resamples(people: int, rng: np.random.Generator) -> Floats:
    """Resamples by people: each one's weight, less that in the panel itself."""
    counts = [np.bincount(rng.integers(people, size=people), minlength=people) for _ in range(RESAMPLES)]
    return (np.array(counts, np.float32) - 1) / people


def _optimism(reached: Floats, resamples: Floats) -> float:
    """Efron's optimism: how much more the best range of a resampled panel reaches there than in the panel.

    `reached` is people by ranges.
    """
    errors = resamples @ reached
    best = (reached.mean(axis=0) + errors).argmax(axis=1)
    # The leader's own error averages 0, so taking it off only steadies the figure.
    return max(float(np.mean(errors[np.arange(len(errors)), best] - errors[:, 0])), 0)


def _curve(liked: Reached, choices: list[_Choice], chosen: int) -> pd.DataFrame:
    ranges = [each.products for each in choices]
    reached = list(map(liked.by, ranges))
    table = pd.DataFrame(
        [
            share_with_interval(own, liked.weight, each.optimism)
            for own, each in zip(reached, choices, strict=True)
        ],
        columns=[REACH, LOW, HIGH],
    )
    # A larger range cannot reach fewer, though its correction may be larger.
    table[chosen:] = table[chosen:].cummax()
    table[: chosen + 1] = table[chosen::-1].cummin()[::-1]
    table.insert(0, "Size", list(map(len, ranges)))
    table.insert(1, "Products", [" + ".join(each) for each in ranges])
    table["Adds"] = np.diff(table[REACH], prepend=0 if len(ranges[0]) == 1 else np.nan)
    table[COUNTED] = list(map(liked.percent, ranges))
    return table.assign(Chosen=table.index == chosen)


def added_reach(liked: Reached, names: pd.Index, chosen: Sequence[str]) -> pd.DataFrame:
    reached, alone = liked.by(chosen), liked.of(names) * liked.weight[:, None].astype(np.float32)
    adds = 100 * np.tensordot((1 - reached).astype(alone.dtype), alone, 2).astype(float) / reached.size
    for product in chosen:
        adds[names.get_loc(product)] = liked.percent(chosen) - liked.percent(set(chosen) - {product})
    columns = {
        "In the range": names.isin(chosen),
        ALONE: 100 * alone.mean(axis=(0, 1), dtype=float),
        ADDS: adds,
    }
    table = pd.DataFrame({"Product": names} | columns)
    return table.sort_values(["In the range", ADDS, ALONE], ascending=False, ignore_index=True)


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
