"""The taste b that the whole market shares: a Gaussian process over products, seen through personal tastes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg, sparse

from palate.arrays import Floats, Ints, Mask
from palate.models.kernels import rbf
from palate.models.pooled.spread import Residuals, Spread
from palate.study.ratings import Ratings, normalised

FAINT = 0.5
"""The weight of the prior that keeps every kernel in the blend."""
CHUNK, RIDGE = 500, 1e-7
FULL_BASIS = 32
"""Up to this many products, a taste has a free coordinate for each."""
SHORT_BASIS = 16
MOST_BY_IDENTITY = 48
"""More products than this, with no descriptors, are described by how people rate them."""
BASIS_BLEND = np.array([0.5, 0.2, 0.3])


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
    # The ratings say nothing of the general level, so the precision is singular without a slight ridge.
    noise = linalg.inv(precision + RIDGE * precision.diagonal().mean() * np.eye(len(pull)), assume_a="pos")
    observed = noise @ pull
    for done in range(rounds + 1):
        shrink = linalg.inv(noise + np.tensordot(blend, grams, 1), assume_a="pos", check_finite=False)
        dual = shrink @ observed
        if done < rounds:
            seen, expected = grams @ dual @ dual, np.tensordot(grams, shrink, 2)
            blend = (blend**2 * seen + FAINT * blend.mean()) / (blend * expected + FAINT)
    return SharedTaste(blend, dual, shrink)


@dataclass(frozen=True, eq=False)
class Kernels:
    """A linear and an RBF kernel on the tasted products `x`, each centred and of unit mean variance."""

    x: Floats
    rbf_means: Floats

    @classmethod
    def on(cls, x: Floats) -> Self:
        return cls(x, rbf(x, x).mean(axis=0))

    def _curved_variance(self) -> float:
        return max(1 - float(self.rbf_means.mean()), 1e-9)

    def between(self, new: Floats) -> Floats:
        """Two matrices of other products by the tasted ones."""
        centre = self.x.mean(axis=0)
        curved = rbf(new, self.x) - self.rbf_means
        curved -= curved.mean(axis=1, keepdims=True)
        return np.array([(new - centre) @ (self.x - centre).T, curved / self._curved_variance()])

    def among(self, new: Floats) -> Floats:
        """Both kernels among other products."""
        centred, means = new - self.x.mean(axis=0), rbf(new, self.x).mean(axis=1)
        curved = rbf(new, new) - means - means[:, None] + self.rbf_means.mean()
        return np.array([centred @ centred.T, curved / self._curved_variance()])

    def variances(self, new: Floats) -> Floats:
        """Each kernel of other products with themselves."""
        curved = 1 - 2 * rbf(new, self.x).mean(axis=1) + self.rbf_means.mean()
        return np.array([((new - self.x.mean(axis=0)) ** 2).sum(axis=1), curved / self._curved_variance()])

    def grams(self) -> Floats:
        """Both kernels among the tasted products, and identity as the third."""
        return np.concatenate([self.between(self.x), [np.eye(len(self.x)) - 1 / len(self.x)]])


def principal_basis(grams: Floats) -> Floats:
    """Kernel-PCA coordinates φ of the tasted products, orthogonal and of unit variance."""
    products = grams.shape[1]
    size = products - 1 if products <= FULL_BASIS or not grams[:2].any() else SHORT_BASIS
    return np.linalg.eigh(np.tensordot(BASIS_BLEND, grams, 1))[1][:, : -size - 1 : -1] * np.sqrt(products)


def describe_by_tastes(ratings: Ratings) -> tuple[Floats, Mask]:
    """For many products with no descriptors: the leading directions in which every second person's
    ratings vary together. And who the others are, whose ratings can then judge the model fairly."""
    others = np.arange(ratings.shape[0]) % 2 == 1
    some = ~others[ratings.consumer]
    cells = (ratings.consumer[some], ratings.product[some])
    liked = sparse.csr_array((normalised(ratings)[0][some], cells), ratings.shape)
    together = (liked.T @ liked).toarray()
    np.fill_diagonal(together, 0)  # a product's own variance is mostly noise
    values, vectors = np.linalg.eigh(together)
    return (vectors * np.maximum(values, 0))[:, -SHORT_BASIS // 2 :], others
