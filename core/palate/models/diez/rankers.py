"""Ranking SVMs (Díez et al., section 3): minimise ½‖w‖² + C Σ max(0, 1 - ⟨w, φ(better) - φ(worse)⟩).

This is the SVM with no bias on Herbrich's kernel between pairs. The duals are small box-constrained
problems; they are padded to one size and solved together by an interior-point method, whose dozen
steps do not depend on how well the descriptors are conditioned.
"""

from collections.abc import Iterator

import numpy as np

from palate.arrays import Floats, Ints
from palate.convergence import unsettled
from palate.progress import Progress, silent
from palate.study.ratings import Judgments, Ratings

GAP = 2e-3
"""Stop when every objective is within this share of its optimum."""
MOST_STEPS = 100
BATCH_CELLS = 2_000_000
MOST_MERGED_PAIRS = 20_000
"""A group with more distinct product pairs trains on a weighted sample of this many."""


def personal_rankers(
    ratings: Ratings, features: Floats, cost: float = 1.0, progress: Progress = silent
) -> Floats:
    """A weight vector over `features` for each consumer; zero for those with no judgments."""
    counts, judgments = ratings.judgment_counts, ratings.judgments
    starts = np.cumsum(counts) - counts
    weights = np.zeros((ratings.shape[0], features.shape[1]))
    done = 0
    for batch in _batches(counts, features.shape[1]):
        progress(done / len(judgments), "Training a ranker for each person")
        slot = np.arange(counts[batch].max())
        real = slot < counts[batch, None]
        pair = np.where(real, starts[batch, None] + slot, 0)
        better, worse = ratings.product[judgments.better[pair]], ratings.product[judgments.worse[pair]]
        weights[batch] = solve(
            (features[better] - features[worse]) * real[..., None], np.where(real, cost, 1e-9)
        )
        done += counts[batch].sum()
    return weights


def merged_ranker(ratings: Ratings, judgments: Judgments, features: Floats, cost: float = 1.0) -> Floats:
    """One ranker for all these judgments. Repeats of a pair become one term with a greater cost."""
    if not len(judgments):
        return np.zeros(features.shape[1])
    products = ratings.shape[1]
    keys = ratings.product[judgments.better] * products + ratings.product[judgments.worse]
    pairs, times = np.unique(keys, return_counts=True)
    if len(pairs) > MOST_MERGED_PAIRS:
        pairs, times = np.unique(np.random.default_rng(0).choice(keys, MOST_MERGED_PAIRS), return_counts=True)
    differences = features[pairs // products] - features[pairs % products]
    return solve(differences[None], cost * times[None] * len(keys) / times.sum())[0]


def solve(differences: Floats, costs: Floats) -> Floats:
    """The weights of a batch of SVMs, given as problems by pairs by features, with a cost for each pair."""
    if differences.shape[1] >= differences.shape[2]:
        duals = _duals(differences, costs)
    else:
        # With fewer pairs than features, any factor of the pairs' Gram matrix is a smaller equivalent.
        gram = differences @ differences.mT
        jitter = 1e-10 * (1 + gram.max()) * np.eye(gram.shape[1])
        duals = _duals(np.linalg.cholesky(gram + jitter), costs)
    return np.vecmat(duals, differences)


def _duals(pairs: Floats, costs: Floats) -> Floats:
    """Minimise ½‖Aᵀα‖² - Σα over 0 ≤ α ≤ C, following the central path.

    `surplus` and `hinge` are the multipliers of the two bounds. Each Newton system, a diagonal plus
    A Aᵀ, is solved in the smaller space of the features by Woodbury's identity.
    """
    alpha, surplus, hinge = costs / 2, np.ones_like(costs), np.ones_like(costs)
    identity = np.eye(pairs.shape[2])
    for _ in range(MOST_STEPS):
        weights = np.vecmat(alpha, pairs)
        excess = np.matvec(pairs, weights) - 1
        length = np.vecdot(weights, weights)
        primal = length / 2 + np.vecdot(costs, np.maximum(-excess, 0))
        unsolved = primal - (alpha.sum(axis=1) - length / 2) > GAP * primal
        if not unsolved.any():
            break
        room = np.maximum(costs - alpha, 1e-15 * costs)
        target = 0.15 * (alpha * surplus + room * hinge).mean(axis=1, keepdims=True) / 2
        ease = 1 / (surplus / alpha + hinge / room)
        push = ease * (target / alpha - target / room - excess)
        eased = pairs * ease[..., None]
        shift = np.linalg.solve(identity + pairs.mT @ eased, np.vecmat(push, pairs)[..., None])[..., 0]
        move = push - np.matvec(eased, shift)
        move_surplus = (target - surplus * move) / alpha - surplus
        move_hinge = (target + hinge * move) / room - hinge
        steepest = np.maximum.reduce(
            [-move / alpha, move / room, -move_surplus / surplus, -move_hinge / hinge]
        )
        step = (unsolved * 0.99 / np.maximum(steepest.max(axis=1), 0.99))[:, None]
        alpha, surplus, hinge = alpha + step * move, surplus + step * move_surplus, hinge + step * move_hinge
    else:
        unsettled("the rankers")
    return alpha


def _batches(counts: Ints, width: int) -> Iterator[Ints]:
    """Consumers with judgments, in batches of like size, so that padding and memory stay small."""
    waiting = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    while len(waiting):
        most = counts[waiting[0]]
        size = max(1, min(BATCH_CELLS // (most * width), np.count_nonzero(counts[waiting] > most // 2)))
        yield waiting[:size]
        waiting = waiting[size:]
