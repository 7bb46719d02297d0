"""Consumers and products in one space (Luaces et al.): the utilities, their gradients and the default fit.

g_cl = -‖Wc - Vp‖² scores by closeness, g_in = ⟨Wc, Vp⟩ by inner product, and the tensor SVM by
⟨w, c ⊗ p⟩, which is g_in with V held at the identity.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy
from scipy import sparse, special

from palate.arrays import Floats, Ints
from palate.convergence import unsettled
from palate.progress import Progress, silent
from palate.study.ratings import Judgments, Ratings

MOST_ITERATIONS = 150

Loss = Callable[[Floats], tuple[Floats, Floats]]
"""Margins to their losses and the losses' slopes."""


@dataclass(frozen=True, eq=False)
class Inputs:
    """The papers' input vectors: identifiers if wanted, features and a constant.

    A matrix of parameters has a row for each. Identifiers are rows to look up, never a one-hot matrix.
    """

    features: Floats
    identifiers: bool

    @property
    def ids(self) -> int:
        return len(self.features) * self.identifiers

    @property
    def size(self) -> int:
        return self.ids + self.features.shape[1] + 1

    def embed(self, parameters: Floats) -> Floats:
        points = self.features @ parameters[self.ids : -1] + parameters[-1]
        return points + parameters[: self.ids] if self.identifiers else points

    def pull_back(self, gradient: Floats) -> Floats:
        """A gradient in the points as one in the parameters."""
        return np.vstack([gradient[: self.ids], self.features.T @ gradient, gradient.sum(axis=0)])


@dataclass(frozen=True, eq=False)
class Embedding:
    """Where everyone lies, and `projection`: how a product's features and the constant place it."""

    utility: str
    consumers: Floats
    products: Floats
    projection: Floats

    def score(self, consumer: Ints, product: Ints) -> Floats:
        return scores(self.utility, self.consumers[consumer], self.products[product])


def scores(utility: str, consumers: Floats, products: Floats) -> Floats:
    return (
        -np.vecdot(consumers - products, consumers - products)
        if utility == "closeness"
        else np.vecdot(consumers, products)
    )


def logistic(margins: Floats) -> tuple[Floats, Floats]:
    return -special.log_expit(margins), -special.expit(-margins)


def rounded_hinge(margins: Floats, width: float = 0.2) -> tuple[Floats, Floats]:
    """The hinge with its corner rounded, so that L-BFGS can train an SVM."""
    slope = np.clip((1 - margins) / width, 0, 1)
    return slope * (1 - margins - slope * width / 2), -slope


class Problem:
    """A loss over judgments as a function of θ, which stacks the rows of W on the rows of V."""

    def __init__(self, ratings: Ratings, consumers: Inputs, products: Inputs, utility: str) -> None:
        self.ratings, self.consumers, self.products, self.utility = ratings, consumers, products, utility
        self.rows = consumers.size + (0 if utility == "tensor" else products.size)
        # Ratings come sorted by consumer, so they are the entries of a sparse matrix as they stand.
        self._row_starts = np.searchsorted(ratings.consumer, np.arange(ratings.shape[0] + 1))

    def by_rating(self, values: Floats) -> sparse.csr_array:
        return sparse.csr_array((values, self.ratings.product, self._row_starts), self.ratings.shape)

    def embedding(self, theta: Floats) -> Embedding:
        left, right = np.split(theta, [self.consumers.size])
        products = self.products.features if self.utility == "tensor" else self.products.embed(right)
        return Embedding(self.utility, self.consumers.embed(left), products, right[self.products.ids :])

    def loss(
        self, theta: Floats, judgments: Judgments, loss: Loss, weights: Floats | float
    ) -> tuple[float, Floats]:
        """The weighted sum of the losses, and its gradient."""
        ratings, at = self.ratings, self.embedding(theta)
        utilities = at.score(ratings.consumer, ratings.product)
        values, slopes = loss(utilities[judgments.better] - utilities[judgments.worse])
        slopes = slopes * weights
        slope = np.bincount(judgments.better, slopes, len(ratings)) - np.bincount(
            judgments.worse, slopes, len(ratings)
        )
        matrix = self.by_rating(slope.astype(float))
        left, right = matrix @ at.products, matrix.T @ at.consumers
        if self.utility == "closeness":
            # A consumer's slopes sum to zero, so ‖Wc‖² adds nothing on the left.
            left, right = (
                2 * left,
                2 * (right - np.bincount(ratings.product, slope, ratings.shape[1])[:, None] * at.products),
            )
        gradient = np.vstack([self.consumers.pull_back(left), self.products.pull_back(right)])
        return float(np.sum(values * weights)), gradient[: self.rows]


PENALTIES = {"person": 1.0, "demographic": 30.0, "product": 150.0, "descriptor": 20.0, "constant": 0.5}
"""Ridge penalties by kind of input. Products are held harder than people, who would else shrink to a dot."""
OFFSET_PENALTY = 20.0
"""The constant's penalty in g_cl. With less, people who share one taste drift far away from all the products."""


def fit(
    problem: Problem, size: int, judgments: Judgments | None = None, progress: Progress = silent
) -> Embedding:
    """L-BFGS on a logistic loss (a rounded hinge for the tensor SVM), from the leading directions of the ratings."""
    ratings = problem.ratings
    judgments = ratings.judgments if judgments is None else judgments
    # A sitting's n ratings give about n²/2 judgments but only n facts; weigh them as n.
    sitting = ratings.sitting[judgments.better]
    weights = np.minimum(1, 1.5 * ratings.sitting_sizes[sitting] / np.bincount(sitting)[sitting])
    penalty, curvature = _penalties(problem)
    scale = 1 / np.sqrt(
        penalty + curvature
    )  # without it, rows that everyone shares would set the step for all
    start = _start(problem, size, judgments)
    loss = rounded_hinge if problem.utility == "tensor" else logistic
    calls = 0

    def objective(flat: Floats) -> tuple[float, Floats]:
        nonlocal calls
        calls += 1
        progress(min(calls / MOST_ITERATIONS, 1), "Placing people and products on the map")
        theta = flat.reshape(start.shape) * scale
        value, gradient = problem.loss(theta, judgments, loss, weights)
        return value + float(np.sum(penalty * theta**2)), ((gradient + 2 * penalty * theta) * scale).ravel()

    options = {"maxiter": MOST_ITERATIONS, "ftol": 1e-6}
    found = scipy.optimize.minimize(
        objective, (start / scale).ravel(), jac=True, method="L-BFGS-B", options=options
    )
    if found.nit >= MOST_ITERATIONS:
        unsettled("the map")
    return problem.embedding(found.x.reshape(start.shape) * scale)


def _penalties(problem: Problem) -> tuple[Floats, Floats]:
    """For each row of θ, its ridge penalty and a rough curvature of the loss."""
    ratings = problem.ratings
    penalties, curvatures = [], []
    constant = OFFSET_PENALTY if problem.utility == "closeness" else PENALTIES["constant"]
    for inputs, owner, kinds, length in (
        (problem.consumers, ratings.consumer, ("person", "demographic"), 0.05),
        (problem.products, ratings.product, ("product", "descriptor"), 0.5),
    ):
        times = np.bincount(owner, minlength=len(inputs.features))
        sizes = [inputs.ids, inputs.features.shape[1], 1]
        penalties.append(np.repeat([*(PENALTIES[kind] for kind in kinds), constant], sizes))
        curvatures.append(length * np.r_[times[: inputs.ids], times @ inputs.features**2, times.sum()])
    return np.concatenate(penalties)[: problem.rows, None], np.concatenate(curvatures)[: problem.rows, None]


def _start(problem: Problem, size: int, judgments: Judgments) -> Floats:
    """W = 0, and V along the directions in which wins and losses vary most, by subspace iteration."""
    if problem.utility == "tensor":
        return np.zeros((problem.rows, problem.products.features.shape[1]))
    ratings, products = problem.ratings, problem.products
    wins, losses = (np.bincount(rows, minlength=len(ratings)) for rows in (judgments.better, judgments.worse))
    liked = problem.by_rating((wins - losses) / np.maximum(wins + losses, 1))
    directions = np.random.default_rng(0).normal(size=(products.size, min(size, products.size)))
    for _ in range(8):
        directions = np.linalg.qr(products.pull_back(liked.T @ (liked @ products.embed(directions))))[0]
    theta = np.zeros((problem.rows, size))
    theta[problem.consumers.size :, : directions.shape[1]] = directions
    size_of_products = float(np.sqrt(np.mean(products.embed(directions) ** 2) * directions.shape[1]))
    return 0.5 * theta / max(size_of_products, 1e-3)


def oriented(embedding: Embedding, rated: Ints) -> Embedding:
    """The same g_cl map in a fixed pose: products centred, the `rated` consumers widest along x, and
    each axis pointing to their side or, where they have none, to the side of their longer tail."""
    centre = embedding.products.mean(axis=0)
    people = embedding.consumers[rated] - centre
    axes = np.linalg.eigh(np.atleast_2d(np.cov(people.T, bias=True)))[1][:, ::-1]
    axes = axes * np.where(((people @ axes) ** 3).sum(axis=0) < 0, -1, 1)
    projection = np.vstack([embedding.projection[:-1], embedding.projection[-1] - centre]) @ axes
    return Embedding(
        embedding.utility,
        (embedding.consumers - centre) @ axes,
        (embedding.products - centre) @ axes,
        projection,
    )
