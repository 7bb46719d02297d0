"""How alike products are, for the pooled model: by descriptors, straight or curved, and by identity."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from palate.arrays import Floats, Mask
from palate.models.kernels import rbf
from palate.study.ratings import Ratings
from palate.study.scale_use import normalised

FULL_BASIS = 32
"""Up to this many products, a taste has a free coordinate for each."""
SHORT_BASIS = 16
MOST_BY_IDENTITY = 48
"""More products than this, with no descriptors, are described by how people rate them."""
BASIS_BLEND = np.array([0.5, 0.2, 0.3])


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
