"""Algorithm 1 of Luaces et al. as printed: projected stochastic gradient descent on the hinge loss.

The step sizes, mini-batches, stopping rule and search for ν are those of their section 6.1.
"""

import numpy as np

from palate.arrays import Floats
from palate.models.luaces.embedding import Embedding, Problem, hinge
from palate.progress import Progress, silent
from palate.study.ratings import Judgments
from palate.validation.scores import PairErrors
from palate.validation.splits import random_folds

RADIUS = 1.0
RATE_DECAY = 0.01
BATCH_SHARE = 0.1
MOST_ITERATIONS = 5000
TOLERANCE = 1e-6
PENALTIES = tuple(10.0**-power for power in range(1, 11))
SEARCH_REPEATS = 3


def _violations(margins: Floats) -> tuple[Floats, Floats]:
    """A `Loss` with the hinge's slopes, whose value counts the judgments that fall short of the margin."""
    slopes = hinge(margins)[1]
    return -slopes, slopes


def step(problem: Problem, theta: Floats, batch: Judgments, rate: float, nu: float) -> Floats:
    """The mean of eq. 8 over a batch, in which only a violated judgment brings the penalty with it.

    Then θ as a whole, W and V together, is projected onto the ball of radius R.
    """
    violated, gradient = problem.loss(theta, batch, _violations, 1 / len(batch))
    theta = theta - rate * (gradient + violated * 2 * nu * theta)
    return theta * RADIUS / max(float(np.linalg.norm(theta)), RADIUS)


def descend(
    problem: Problem,
    size: int,
    judgments: Judgments,
    nu: float,
    rng: np.random.Generator,
    iterations: int = MOST_ITERATIONS,
) -> Embedding:
    """One run at the penalty ν."""
    width = problem.products.features.shape[1] if problem.utility == "tensor" else size
    theta: Floats = rng.uniform(-0.01, 0.01, (problem.rows, width))
    batch = int(np.ceil(BATCH_SHARE * len(judgments)))
    for done in range(iterations if batch else 0):
        some = judgments.where(rng.integers(len(judgments), size=batch))
        before, theta = theta, step(problem, theta, some, 1 / (1 + RATE_DECAY * done), nu)
        if np.linalg.norm(theta - before) < TOLERANCE:
            break
    return problem.embedding(theta)


def fit(
    problem: Problem,
    size: int,
    rng: np.random.Generator,
    progress: Progress = silent,
    iterations: int = MOST_ITERATIONS,
    judgments: Judgments | None = None,
) -> Embedding:
    """Choose ν by three repeats of two-fold cross-validation over the judgments, then train on them all."""
    ratings = problem.ratings
    judgments = ratings.judgments if judgments is None else judgments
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
