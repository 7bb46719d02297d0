"""A shrunk quadratic surface through the products' mean likings, with its doubt as draws.

mean = block + slopes + squares + crossed terms + the product's own misfit + the panel's sampling error.
Each kind of term has a normal prior, whose size, like the misfit's, is averaged over a grid. On a mixture's
plane the terms span the same surfaces as Scheffé's quadratic. Over measured attributes the prior also allows for
liking that does not bend at all, and for liking that follows one family of correlated attributes.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np
from scipy.special import logsumexp, softmax

from palate.arrays import Floats, Ints
from palate.insights.liking import DAY_EFFECT, DRAWS

MOST_CURVED, MOST_STRAIGHT = 8, 30
"""Of more variables than these, the leading principal axes stand in for them."""
SIZES = (0.015, 0.04, 0.08, 0.16, 0.3, 0.6, 1.2)
MISFITS = (0, 0.02, 0.04, 0.07, 0.1, 0.15, 0.22, 0.33, 0.5, 0.75)
FLAT = 0.001
"""All in units of the ratings' spread."""
EXACT = 0.4
"""The prior chance that products made to a design follow the quadratic with no misfit."""
UNBENT, ONE_FAMILY = 0.5, 0.5
"""For measured attributes, the prior probabilities that the surface is a plane, and that one family gives most of
its slope: all but `OTHER_SLOPES` of the variance."""
OTHER_SLOPES = 0.1
MOST_FAMILIES, SAME_FAMILY = 12, 0.9
FREE = 100
"""A prior this many spreads wide leaves the general level to the data."""


@dataclass(frozen=True, eq=False)
class Quadratic:
    """The surface's terms in coded variables.

    Attributes:
        straight, curved: the axes along which it slopes, and along which it also bends.
        families: further axes to slope along, one for each family of correlated attributes; none in a design.
    """

    centre: Floats
    straight: Floats
    curved: Floats
    families: Floats

    @classmethod
    def for_products(cls, points: Floats, by_design: bool) -> Self:
        count, size = points.shape
        centred = points - points.mean(axis=0)
        _, strengths, axes = np.linalg.svd(centred, full_matrices=False)
        axes = axes[: np.count_nonzero(strengths > 1e-8 * strengths[0])].T
        saturated = quadratic_rank(points) >= count
        straight = axes[:, :MOST_STRAIGHT] * np.sqrt(count) / np.linalg.norm(strengths)
        families = np.empty((size, 0)) if by_design or size == 1 else _family_axes(centred)
        if size <= MOST_CURVED and (not saturated or size < count / 2):
            return cls(np.zeros(size), straight, np.eye(size), families)
        leading = axes[:, : int(np.clip(np.sqrt(count / 1.5), 1, 4))]
        return cls(points.mean(axis=0), straight, leading / np.abs(centred @ leading).max(axis=0), families)

    @cached_property
    def _pairs(self) -> tuple[Ints, ...]:
        return np.triu_indices(self.curved.shape[1], 1)

    @cached_property
    def kinds(self) -> Ints:
        """By term: 0 for a slope, 1 for a square, 2 for a crossed term and 3 for a family's slope."""
        counts = [
            self.straight.shape[1],
            self.curved.shape[1] + 1,
            len(self._pairs[0]),
            self.families.shape[1],
        ]
        return np.repeat(range(4), counts)

    def prior(self, by_design: bool) -> tuple[Floats, Floats]:
        """The grid: by cell and term the prior's size, in units of the ratings' spread; and each cell's probability."""

        def grid(bends: list[tuple[float, float]], share: float) -> tuple[Floats, Floats]:
            sizes = np.array([(slope, *bend, 0) for slope in SIZES for bend in bends])[:, self.kinds]
            return sizes, np.full(len(sizes), share / len(sizes))

        bent = list(product(SIZES, SIZES[:-1:2]))
        if by_design:
            return grid(bent, 1)
        count = self.families.shape[1]
        parts = [grid(bent, 1 - UNBENT), grid([(0, 0)], UNBENT)]
        parts = [(sizes, shares * (1 - ONE_FAMILY * (count > 0))) for sizes, shares in parts]
        for term in np.flatnonzero(self.kinds == 3):
            for bends, share in (
                ([(0.0, 0.0)], UNBENT),
                ([(SIZES[2],) * 2, (SIZES[4], SIZES[2])], 1 - UNBENT),
            ):
                sizes, shares = grid(bends, share * ONE_FAMILY / count)
                sizes[:, term] = sizes[:, 0] * np.sqrt(1 - OTHER_SLOPES)
                sizes[:, self.kinds == 0] *= np.sqrt(OTHER_SLOPES)
                parts.append((sizes, shares))
        return np.vstack([sizes for sizes, _ in parts]), np.concatenate([shares for _, shares in parts])

    def at(self, points: Floats) -> Floats:
        """Scaled so that each kind of term varies by about 1 over a factorial design."""
        centred, (first, second) = points - self.centre, self._pairs
        bent = centred @ self.curved
        # The squares' mean is a term too: where one ingredient can be overdone, so can the others, as a rule.
        squares = np.concatenate(
            [bent**2 / np.sqrt(bent.shape[-1]), (bent**2).mean(axis=-1, keepdims=True) * 2], axis=-1
        )
        crossed = 1.5 * bent[..., first] * bent[..., second] / np.sqrt(max(len(first), 1))
        return np.concatenate([centred @ self.straight, squares, crossed, centred @ self.families], axis=-1)


def _family_axes(centred: Floats) -> Floats:
    """Each attribute averaged with those that it is closely correlated with, and scaled to a variance of 1.

    Of axes that are much the same one is kept, and the largest families come first.
    """
    spread = centred.std(axis=0)
    weights = np.corrcoef(centred.T) ** 5
    axes = weights / spread[:, None]
    axes /= (centred @ axes).std(axis=0)
    likeness, kept = np.abs(np.corrcoef((centred @ axes).T)), list[int]()
    for attribute in np.argsort(-np.abs(weights).sum(axis=0), kind="stable"):
        if len(kept) < MOST_FAMILIES and (likeness[attribute, kept] < SAME_FAMILY).all():
            kept.append(attribute)
    return axes[:, kept]


def quadratic_rank(points: Floats) -> int:
    """How many products a full quadratic in these variables can pass through."""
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
        weights, own, fresh: by draw, the terms' weights, each tasted product's misfit, and a new product's.
        odds: that the ratings give such a surface against a flat one, around which products may differ.
        odds_of_differing: that they give the products differing in any way against their being liked alike.
    """

    terms: Quadratic
    points: Floats
    weights: Floats
    own: Floats
    fresh: Floats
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

    def untasted(self, point: Floats, neighbour: int, shared: float) -> Floats:
        """Draws for a new product, whose misfit has the correlation `shared` with that of a tasted `neighbour`."""
        misfit = shared * self.own[:, neighbour] + np.sqrt(1 - shared**2) * self.fresh
        return self.weights @ (self.terms.at(point) - self._average) + misfit


def fit_surface(
    points: Floats,
    terms: Quadratic,
    by_design: bool,
    means: Floats,
    covariance: Floats,
    block: Ints,
    spread: float,
    rng: np.random.Generator,
) -> Surface:
    """Fit the surface to the products' `means`, which have this sampling `covariance`.

    Args:
        block: by product. Blocks may differ by the day, as in the league, or by twice as much as they were seen to.
        spread: of the ratings, in rating points.
    """
    levels = np.bincount(block, means)[block] / np.bincount(block)[block]
    by_day = max(DAY_EFFECT * spread, 2 * levels.std()) ** 2 * (block[:, None] == block)
    noise, turn = np.linalg.eigh(covariance + (FREE * spread) ** 2 + by_day)
    noise = np.maximum(noise, (1e-3 * spread) ** 2)
    x, y = turn.T @ terms.at(points), turn.T @ (means - means.mean())
    sizes, shares = terms.prior(by_design)
    # The last cell is a flat surface, which is as likely beforehand as all the others together.
    sizes, shares = np.vstack([sizes, np.full(sizes.shape[1], FLAT)]), np.r_[shares, 1]
    sizes, misfits = spread * sizes, spread * np.array(MISFITS)

    # In the eigenvectors of the noise the products are independent, whatever the misfit.
    precisions = 1 / (noise + misfits[:, None] ** 2)
    exact = EXACT if by_design else 1 / len(misfits)
    prior = np.r_[exact, np.full(len(misfits) - 1, (1 - exact) / (len(misfits) - 1))]
    flat = (np.log(precisions).sum(axis=1) - precisions @ y**2) / 2 + np.log(prior)
    grams = np.array([x.T * each @ x for each in precisions])
    roots = np.linalg.cholesky(grams[:, None] * sizes[:, :, None] * sizes[:, None] + np.eye(x.shape[1]))
    pulls = ((precisions * y) @ x)[:, None] * sizes
    for term in range(x.shape[1]):  # forward substitution, which NumPy has no batched call for
        row = roots[..., term, : term + 1]
        pulls[..., term] = (pulls[..., term] - np.vecdot(row[..., :-1], pulls[..., :term])) / row[..., -1]
    fits = flat[:, None] + (pulls**2).sum(axis=-1) / 2 - np.log(np.linalg.diagonal(roots)).sum(axis=-1)
    fits += np.log(shares)

    # Draws come in opposite pairs, so that their mean has next to no luck in it.
    def luck(columns: int) -> Floats:
        half = rng.normal(size=(DRAWS // 2, columns))
        return np.stack([half, -half], axis=1).reshape(DRAWS, columns)

    drawn = np.searchsorted(np.cumsum(softmax(fits)), (np.arange(DRAWS // 2) + 0.5) / (DRAWS // 2)).repeat(2)
    misfit, size = np.unravel_index(drawn, fits.shape)
    weights = pulls[misfit, size] + luck(x.shape[1])
    # Back-substitution for all draws at once, each with the root of its own cell.
    for term in reversed(range(x.shape[1])):
        column = roots[misfit, size, term:, term]
        weights[:, term] = (weights[:, term] - np.vecdot(column[:, 1:], weights[:, term + 1 :])) / column[
            :, 0
        ]
    weights *= sizes[size]
    kept = misfits[misfit, None] ** 2 * precisions[misfit]
    own = (kept * (y - weights @ x.T) + np.sqrt(kept * noise) * luck(len(y))) @ turn.T
    against = np.array([logsumexp(flat), flat[0] - np.log(exact)])
    odds = np.exp(np.minimum(logsumexp(fits[:, :-1]) - against, 100))
    return Surface(terms, points, weights, own, misfits[misfit] * luck(1)[:, 0], *odds.tolist())
