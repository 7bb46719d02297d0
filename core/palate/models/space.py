"""How alike products are, for the pooled model: by descriptors, straight or curved, and by identity."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from palate.arrays import Floats
from palate.models.kernels import rbf

FULL_BASIS = 32
"""Up to this many products, a taste has a free coordinate for each."""
SHORT_BASIS = 16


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

    def variances(self, new: Floats) -> Floats:
        """Each kernel of other products with themselves."""
        curved = 1 - 2 * rbf(new, self.x).mean(axis=1) + self.rbf_means.mean()
        return np.array([((new - self.x.mean(axis=0)) ** 2).sum(axis=1), curved / self._curved_variance()])

    def grams(self) -> Floats:
        """Both kernels among the tasted products, and identity as the third."""
        return np.concatenate([self.between(self.x), [np.eye(len(self.x)) - 1 / len(self.x)]])


BASIS_BLEND = np.array([0.5, 0.2, 0.3])


def principal_basis(grams: Floats) -> tuple[Floats, Floats]:
    """Kernel-PCA coordinates φ of the tasted products, orthogonal and of unit variance; and the matrix
    that turns another product's blended kernel row into its coordinates."""
    products = grams.shape[1]
    size = products - 1 if products <= FULL_BASIS or not grams[:2].any() else SHORT_BASIS
    values, vectors = np.linalg.eigh(np.tensordot(BASIS_BLEND, grams, 1))
    basis = vectors[:, : -size - 1 : -1] * np.sqrt(products)
    return basis, basis / values[: -size - 1 : -1]
