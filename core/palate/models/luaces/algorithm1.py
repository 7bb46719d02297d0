"""Algorithm 1 of Luaces et al. as printed: projected stochastic gradient descent on the hinge loss."""

import numpy as np

from palate.models.luaces.embedding import Embedding, Problem, hinge
from palate.progress import Progress, silent
from palate.study.ratings import Judgments
from palate.validation.scores import PairErrors
from palate.validation.splits import random_folds

RADIUS = 1.0
BATCH_SHARE = 0.1
MOST_ITERATIONS = 5000
TOLERANCE = 1e-6
PENALTIES = tuple(10.0**-power for power in range(1, 11))
SEARCH_REPEATS = 3


def descend(
    problem: Problem,
    size: int,
    judgments: Judgments,
    nu: float,
    rng: np.random.Generator,
    iterations: int = MOST_ITERATIONS,
) -> Embedding:
    """One run at the penalty ν. W and V are each projected onto the ball of radius R after every step."""
    theta = rng.uniform(-0.01, 0.01, (problem.rows, size))
    batch = int(np.ceil(BATCH_SHARE * len(judgments)))
    for done in range(iterations if batch else 0):
        some = judgments.where(rng.integers(len(judgments), size=batch))
        gradient = problem.loss(theta, some, hinge, 1 / batch)[1] + 2 * nu * theta
        before, theta = theta, theta - gradient / (1 + 0.01 * done)
        for matrix in np.split(theta, [problem.consumers.size]):
            matrix *= RADIUS / max(float(np.linalg.norm(matrix)), RADIUS)
        if np.linalg.norm(theta - before) < TOLERANCE:
            break
    return problem.embedding(theta)


def fit(
    problem: Problem,
    size: int,
    rng: np.random.Generator,
    progress: Progress = silent,
    iterations: int = MOST_ITERATIONS,
) -> Embedding:
    """Choose ν by three repeats of two-fold cross-validation over judgments, then train on them all."""
    ratings, judgments = problem.ratings, problem.ratings.judgments
    halves = [random_folds(len(judgments), 2, rng) == 0 for _ in range(SEARCH_REPEATS)]
    trainings = [*halves, *(~half for half in halves)]
    wrong = np.zeros((len(PENALTIES), len(trainings)))
    for done, (row, column) in enumerate(np.ndindex(wrong.shape)):
        progress(done / wrong.size, "Searching for the map's penalty")
        train = trainings[column]
        found = descend(problem, size, judgments.where(train), PENALTIES[row], rng, iterations)
        scores = found.score(ratings.consumer, ratings.product)
        wrong[row, column] = PairErrors.of(ratings, scores, judgments.where(~train)).wrong.sum()
    return descend(problem, size, judgments, PENALTIES[wrong.sum(axis=1).argmin()], rng, iterations)
