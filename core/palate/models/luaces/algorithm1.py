"""Algorithm 1 of Luaces et al. as printed: projected stochastic gradient descent on the hinge loss.

The step sizes, mini-batches, stopping rule and search for ν are those of their section 6.1.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from palate.arrays import Floats, Ints
from palate.models.luaces.embedding import Embedding, Problem
from palate.progress import Progress, part, silent
from palate.study.ratings import Judgments
from palate.validation.scores import PairErrors
from palate.validation.splits import random_folds

RADIUS = 1.0
RATE_DECAY = 0.01
BATCH_SHARE = 0.1
MOST_ITERATIONS = 5000
TOLERANCE = 1e-6
PENALTIES = tuple(10.0**-power for power in range(1, 11))
SEARCH_REPEATS, REPORT_EVERY = 3, 100


def step(problem: Problem, theta: Floats, batch: Judgments, rate: float, nu: Floats) -> Floats:
    """The mean of eq. 8 over a batch, in which only a violated judgment brings the penalty with it.

    Then θ as a whole, W and V together, is projected onto the ball of radius R.

    Args:
        theta: rows by axes by runs. The runs share their batches, and each has its own penalty in `nu`.
    """
    ratings, at, shape = problem.ratings, _embedding(problem, theta), (len(batch), *theta.shape[1:])
    who, both = ratings.consumer[batch.better], ratings.product[np.r_[batch.better, batch.worse]]
    person, (better, worse) = at.consumers[who].reshape(shape), at.products[both].reshape(2, *shape)
    # The gradients of the margin: in the person's place, and in those of the two products.
    if problem.utility == "closeness":
        toward, raised, lowered = 2 * (better - worse), 2 * (person - better), 2 * (worse - person)
        margins = np.einsum("jar,jar->jr", toward, raised - lowered) / 4
    else:
        toward, raised, lowered = better - worse, person, -person
        margins = np.einsum("jar,jar->jr", toward, person)
    violated = (margins < 1)[:, None] / len(batch)
    moves = [
        problem.consumers.pull_back(_summed(toward * violated, who, ratings.shape[0])),
        problem.products.pull_back(_summed(np.array([raised, lowered]) * violated, both, ratings.shape[1])),
    ]
    rise = np.vstack(moves)[: problem.rows].reshape(theta.shape)
    theta = theta * (1 - rate * 2 * nu * violated.sum(axis=0)) + rate * rise
    return theta * (RADIUS / np.maximum(_lengths(theta), RADIUS))


def _embedding(problem: Problem, theta: Floats) -> Embedding:
    """Of all the runs at once, with a column for each axis of each."""
    at = problem.embedding(theta.reshape(len(theta), -1))
    return (
        replace(at, products=at.products.repeat(theta.shape[2], axis=1))
        if problem.utility == "tensor"
        else at
    )


def _summed(values: Floats, owner: Ints, owners: int) -> Floats:
    """By owner, the sum of its rows."""
    width = values.size // len(owner)
    cells = (owner[:, None] * width + np.arange(width)).ravel()
    return np.bincount(cells, values.ravel(), owners * width).astype(float, copy=False).reshape(owners, width)


def _lengths(theta: Floats) -> Floats:
    return np.sqrt(np.einsum("iar,iar->r", theta, theta))


def descend(
    problem: Problem,
    size: int,
    judgments: Judgments,
    penalties: Sequence[float],
    rng: np.random.Generator,
    iterations: int = MOST_ITERATIONS,
    progress: Progress = silent,
) -> list[Embedding]:
    """A run at each penalty ν."""
    width = problem.products.features.shape[1] if problem.utility == "tensor" else size
    theta: Floats = rng.uniform(-0.01, 0.01, (problem.rows, width, 1)).repeat(len(penalties), axis=2)
    batch, nu, moving = (
        int(np.ceil(BATCH_SHARE * len(judgments))),
        np.array(penalties),
        np.ones(len(penalties), bool),
    )
    for done in range(iterations if batch else 0):
        if not done % REPORT_EVERY:
            progress(done / iterations, "Placing people and products by Algorithm 1")
        some = judgments.where(rng.integers(len(judgments), size=batch))
        move = (step(problem, theta, some, 1 / (1 + RATE_DECAY * done), nu) - theta) * moving
        theta, moving = theta + move, _lengths(move) >= TOLERANCE
        if not moving.any():
            break
    return [problem.embedding(theta[..., run]) for run in range(len(penalties))]


def best_penalty(
    problem: Problem,
    size: int,
    judgments: Judgments,
    rng: np.random.Generator,
    progress: Progress = silent,
    iterations: int = MOST_ITERATIONS,
) -> float:
    """Choose ν by three repeats of two-fold cross-validation over the judgments."""
    ratings, wrong = problem.ratings, np.zeros(len(PENALTIES))
    halves = [random_folds(len(judgments), 2, rng) == 0 for _ in range(SEARCH_REPEATS)]
    trainings = [*halves, *(~half for half in halves)]
    for done, train in enumerate(trainings):
        share = part(progress, done / len(trainings), (done + 1) / len(trainings))
        for run, found in enumerate(
            descend(problem, size, judgments.where(train), PENALTIES, rng, iterations, share)
        ):
            scores = found.score(ratings.consumer, ratings.product)
            wrong[run] += PairErrors.of(ratings, scores, judgments.where(~train)).wrong.sum()
    return PENALTIES[wrong.argmin()]
