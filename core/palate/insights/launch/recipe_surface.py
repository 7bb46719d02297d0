"""A shrunk quadratic surface through the products' mean likings, with its doubt as draws.

mean = block + slopes + squares + crossed terms + the product's own misfit + the panel's sampling error.
Each kind of term has a normal prior, whose size, like the misfit's, is averaged over a grid. On a mixture's
plane the terms span the same surfaces as Scheffé's quadratic.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np
from scipy.special import logsumexp, softmax

from palate.arrays import Floats, Ints

DRAWS = 4000
MOST_CURVED, MOST_STRAIGHT = 8, 30
"""Of more variables than these, the leading principal axes stand in for them."""
SIZES = (0.015, 0.04, 0.08, 0.16, 0.3, 0.6, 1.2)
MISFITS = (0, 0.02, 0.04, 0.07, 0.1, 0.15, 0.22, 0.33, 0.5, 0.75)
"""Both in units of the ratings' spread."""
EXACT = 0.4
"""The prior chance that products made to a design follow the quadratic with no misfit."""
FREE = 100
"""A prior this many spreads wide leaves a block's level to the data."""
NEAR = 0.15
"""In coded units: a recipe this near a tasted product shares much of that product's misfit."""


@dataclass(frozen=True, eq=False)
class Terms:
    """The surface's terms in coded variables.

    Attributes:
        straight, curved: the axes along which it slopes, and along which it also bends.
        saturated: a full quadratic would pass through every product, so nothing could show it wrong.
    """

    centre: Floats
    straight: Floats
    curved: Floats
    saturated: bool

    @classmethod
    def for_products(cls, points: Floats, varied: int) -> Self:
        """The first `varied` columns of `points` can change."""
        count, size = points.shape
        centred = points - points.mean(axis=0)
        _, strengths, axes = np.linalg.svd(centred, full_matrices=False)
        axes = axes[: np.count_nonzero(strengths > 1e-8 * strengths[0])].T
        saturated = _quadratic_rank(points[:, :varied]) >= count
        straight = axes[:, :MOST_STRAIGHT] * np.sqrt(count) / np.linalg.norm(strengths)
        if size <= MOST_CURVED and (not saturated or size < count / 2):
            return cls(np.zeros(size), straight, np.eye(size), saturated)
        leading = axes[:, : int(np.clip(np.sqrt(count / 1.5), 1, 4))]
        return cls(points.mean(axis=0), straight, leading / np.abs(centred @ leading).max(axis=0), saturated)

    @cached_property
    def _pairs(self) -> tuple[Ints, ...]:
        return np.triu_indices(self.curved.shape[1], 1)

    @cached_property
    def kinds(self) -> Ints:
        """By term: 0 for a slope, 1 for a square and 2 for a crossed term."""
        return np.repeat([0, 1, 2], [self.straight.shape[1], self.curved.shape[1] + 1, len(self._pairs[0])])

    def at(self, points: Floats) -> Floats:
        """Scaled so that each kind of term varies by about 1 over a factorial design."""
        centred, (first, second) = points - self.centre, self._pairs
        bent = centred @ self.curved
        # The squares' mean is a term too: where one ingredient can be overdone, so can the others, as a rule.
        squares = np.concatenate(
            [bent**2 / np.sqrt(bent.shape[-1]), (bent**2).mean(axis=-1, keepdims=True) * 2], axis=-1
        )
        crossed = 1.5 * bent[..., first] * bent[..., second] / np.sqrt(max(len(first), 1))
        return np.concatenate([centred @ self.straight, squares, crossed], axis=-1)


def _quadratic_rank(points: Floats) -> int:
    count, size = points.shape
    if size > MOST_CURVED:
        free = int(np.linalg.matrix_rank(points - points.mean(axis=0), tol=1e-8))
        return min(count, (free + 1) * (free + 2) // 2)
    rows = np.c_[np.ones(count), points]
    first, second = np.triu_indices(size + 1)
    return int(np.linalg.matrix_rank(rows[:, first] * rows[:, second], tol=1e-8))


@dataclass(frozen=True, eq=False)
class Surface:
    """Liking above the average tasted product's.

    Attributes:
        weights, own, misfit: by draw, the terms' weights, each product's misfit, and the spread of misfits.
        odds: that the ratings give such a surface against a flat one, around which products may differ.
        odds_of_differing: that they give the products differing in any way against their being liked alike.
    """

    terms: Terms
    points: Floats
    weights: Floats
    own: Floats
    misfit: Floats
    odds: float
    odds_of_differing: float

    @cached_property
    def _average(self) -> Floats:
        return self.terms.at(self.points).mean(axis=0)

    @cached_property
    def _expected(self) -> Floats:
        return self.weights.mean(axis=0)

    def height(self, points: Floats) -> Floats:
        return (self.terms.at(points) - self._average) @ self._expected

    def slope(self, point: Floats) -> Floats:
        """A central difference, which is exact for a quadratic."""
        steps = np.eye(len(point))
        return (self.height(point + steps) - self.height(point - steps)) / 2

    @cached_property
    def tasted(self) -> Floats:
        """Draws by products."""
        return self.weights @ (self.terms.at(self.points) - self._average).T + self.own

    def nearest(self, point: Floats) -> tuple[int, float]:
        """The nearest product, and of equally near ones the best liked; and its distance in any one variable."""
        distances = np.abs(self.points - point).max(axis=1)
        row = int(np.lexsort((-self.tasted.mean(axis=0), distances.round(2)))[0])
        return row, float(distances[row])

    def untasted(self, point: Floats, rng: np.random.Generator) -> Floats:
        """Draws for a new product. It will miss the surface as the tasted ones did."""
        row, distance = self.nearest(point)
        shared = np.exp(-((distance / NEAR) ** 2) / 2)
        fresh = np.sqrt(1 - shared**2) * self.misfit * rng.normal(size=len(self.misfit))
        return self.weights @ (self.terms.at(point) - self._average) + shared * self.own[:, row] + fresh


def fit_surface(
    points: Floats,
    terms: Terms,
    by_design: bool,
    means: Floats,
    covariance: Floats,
    block: Ints,
    spread: float,
    rng: np.random.Generator,
) -> Surface:
    """`means` has this sampling `covariance`, and is compared only within a `block`. `spread` is the ratings'."""
    noise, turn = np.linalg.eigh(covariance + (FREE * spread) ** 2 * (block[:, None] == block))
    noise = np.maximum(noise, (1e-3 * spread) ** 2)
    x, y = turn.T @ terms.at(points), turn.T @ (means - means.mean())
    sizes = spread * np.array(list(product(SIZES, SIZES, SIZES[:-1:2])))[:, terms.kinds]
    misfits = spread * np.array(MISFITS)

    # In the eigenvectors of the noise the products are independent, whatever the misfit.
    precisions = 1 / (noise + misfits[:, None] ** 2)
    exact = EXACT if by_design else 1 / len(misfits)
    prior = np.r_[exact, np.full(len(misfits) - 1, (1 - exact) / (len(misfits) - 1))]
    flat = (np.log(precisions).sum(axis=1) - precisions @ y**2) / 2 + np.log(prior)
    grams = np.array([x.T * each @ x for each in precisions])
    roots = np.linalg.cholesky(grams[:, None] * sizes[:, :, None] * sizes[:, None] + np.eye(x.shape[1]))
    pulls = np.linalg.solve(roots, (((precisions * y) @ x)[:, None] * sizes)[..., None])[..., 0]
    fits = flat[:, None] + (pulls**2).sum(axis=-1) / 2 - np.log(np.linalg.diagonal(roots)).sum(axis=-1)

    # Draws come in opposite pairs, so that their mean has next to no luck in it.
    def luck(columns: int) -> Floats:
        half = rng.normal(size=(DRAWS // 2, columns))
        return np.stack([half, -half], axis=1).reshape(DRAWS, columns)

    drawn = np.searchsorted(np.cumsum(softmax(fits)), (np.arange(DRAWS // 2) + 0.5) / (DRAWS // 2)).repeat(2)
    misfit, size = np.unravel_index(drawn, fits.shape)
    weights = pulls[misfit, size] + luck(x.shape[1])
    for cell in np.unique(drawn):
        root = roots[np.unravel_index(cell, fits.shape)]
        weights[drawn == cell] = np.linalg.solve(root.T, weights[drawn == cell].T).T
    weights *= sizes[size]
    kept = misfits[misfit, None] ** 2 * precisions[misfit]
    own = (kept * (y - weights @ x.T) + np.sqrt(kept * noise) * luck(len(y))) @ turn.T
    against = np.array([logsumexp(flat), flat[0] - np.log(exact)])
    odds = np.exp(np.minimum(logsumexp(fits) - np.log(len(sizes)) - against, 100))
    return Surface(terms, points, weights, own, misfits[misfit], *odds.tolist())
