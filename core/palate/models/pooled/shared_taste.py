"""The taste b that the whole market shares: a Gaussian process over products, seen through personal tastes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from palate.arrays import Floats, Ints
from palate.models.pooled.spread import Residuals, Spread
from palate.study.ratings import Ratings

FAINT = 0.5
"""The weight of the prior that keeps every kernel in the blend."""
CHUNK = 500


class Panel:
    """Normalised ratings `z` of the tasted products, reduced to what the model needs from each person."""

    def __init__(self, ratings: Ratings, z: Floats, basis: Floats) -> None:
        consumers = ratings.shape[0]
        self.ratings, self.z, self.basis = ratings, z, basis
        self.design = ratings.centred(basis[ratings.product])
        self.df = np.bincount(ratings.sitting_consumers, ratings.sitting_sizes - 1, consumers).astype(float)
        self._by_consumer = _indicator(ratings.consumer, consumers)
        self.gram = np.stack(
            [self._by_consumer @ (self.design * column[:, None]) for column in self.design.T], axis=1
        )

    def residuals(self, market: Floats) -> Residuals:
        """What the shared taste leaves unexplained."""
        left = self.z - self.ratings.centred(market[self.ratings.product])
        cross = self._by_consumer @ (self.design * left[:, None])
        return Residuals(self.gram, cross, self._by_consumer @ left**2, self.df)

    def market_evidence(self, spread: Spread) -> tuple[Floats, Floats]:
        """The precision and pull of the likelihood of b, with personal tastes integrated out."""
        ratings, (consumers, products) = self.ratings, self.ratings.shape
        served = sparse.csr_array(
            (np.ones(len(ratings)), (ratings.sitting, ratings.product)),
            (len(ratings.sitting_sizes), products),
        )
        precision = (
            np.diag(served.sum(axis=0)) - (served.T @ (served / ratings.sitting_sizes[:, None])).toarray()
        )
        posterior, noise = self.residuals(np.zeros(products)).posterior(spread), spread.noise
        left = self.z - np.vecdot(self.design, posterior.means[ratings.consumer])
        size = self.basis.shape[1]
        roots = np.linalg.cholesky(posterior.covariance + 1e-10 * np.eye(size))
        for start in range(0, consumers, CHUNK):
            rows = slice(*np.searchsorted(ratings.consumer, [start, start + CHUNK]))
            loads = np.vecmat(self.design[rows], roots[ratings.consumer[rows]])
            columns = (ratings.consumer[rows, None] - start) * size + np.arange(size)
            taken = sparse.csr_array(
                (loads.ravel(), (np.repeat(ratings.product[rows], size), columns.ravel())),
                (products, CHUNK * size),
            )
            precision -= (taken @ taken.T).toarray() / noise
        return precision / noise, np.bincount(ratings.product, left, products) / noise


def _indicator(group: Ints, groups: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(group)), (group, np.arange(len(group)))), (groups, len(group)))


@dataclass(frozen=True, eq=False)
class SharedTaste:
    """The posterior of b. With prior covariance K: mean K·dual, covariance K - K·shrink·K."""

    blend: Floats
    dual: Floats
    shrink: Floats

    def mean(self, rows: Floats) -> Floats:
        """The posterior mean for products given by their rows in the kernels. Untasted ones have none in identity."""
        return np.tensordot(self.blend[: len(rows)], rows, 1) @ self.dual


def shared_taste(
    grams: Floats, precision: Floats, pull: Floats, blend: Floats, rounds: int = 8
) -> SharedTaste:
    """Fit the blend of kernels by MacKay's fixed point, under a faint prior that keeps every part alive."""
    for done in range(rounds + 1):
        solved = np.linalg.solve(
            np.eye(len(pull)) + precision @ np.tensordot(blend, grams, 1), np.c_[pull, precision]
        )
        dual, shrink = solved[:, 0], solved[:, 1:]
        if done < rounds:
            seen, expected = grams @ dual @ dual, np.tensordot(grams, shrink, 2)
            blend = (blend**2 * seen + FAINT * blend.mean()) / (blend * expected + FAINT)
    return SharedTaste(blend, dual, shrink)
