"""Kernels between products, and the explicit feature maps that rankers are trained in."""

import numpy as np

from palate.arrays import Floats, Mask


def unit_scaled(x: Floats, tasted: Mask) -> Floats:
    """Features shrunk to a mean squared length of 1, so that C means the same for 5 descriptors or 500."""
    return x / (np.sqrt((x[tasted] ** 2).sum(axis=1).mean()) or 1.0)


def squared_distances(x: Floats, y: Floats) -> Floats:
    return np.maximum((x**2).sum(axis=1)[:, None] + (y**2).sum(axis=1) - 2 * x @ y.T, 0)


def rbf(x: Floats, y: Floats) -> Floats:
    """The Gaussian kernel, for unit-scaled features, whose squared distances average 2."""
    return np.exp(-squared_distances(x, y) / 2)


def feature_map(x: Floats, tasted: Mask, kernel: str = "linear", degree: int = 2) -> Floats:
    """Rows F with F Fᵀ equal to the kernel matrix of the products `x`."""
    x = unit_scaled(x, tasted)
    if kernel == "linear":
        return x if x.shape[1] <= len(x) else factorised(x @ x.T)
    if kernel == "interval":
        from palate.stats.interval_kernel import table_kernel

        gram = table_kernel(x, fit_rows=tasted)
        return factorised(gram / gram.diagonal().mean())
    return factorised(rbf(x, x) if kernel == "rbf" else (1 + x @ x.T) ** degree / degree)


def factorised(gram: Floats) -> Floats:
    """F with F Fᵀ = gram, widest direction first and without the null ones."""
    values, vectors = np.linalg.eigh(gram)
    keep = np.flatnonzero(values >= 1e-10 * values[-1])[::-1]
    return vectors[:, keep] * np.sqrt(np.maximum(values[keep], 0))


def cosines(first: Floats, second: Floats) -> Floats:
    """The similarity of rankers (Díez et al., eq. 20). One with no direction is at 0 from all."""
    return np.clip(unit_rows(first) @ unit_rows(second).T, -1, 1)


def unit_rows(weights: Floats) -> Floats:
    return weights / np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1e-12)
