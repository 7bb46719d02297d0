"""Maps of a table's rows: correspondence analysis and classical scaling, with ellipses from resampling."""

import numpy as np
from scipy import special

from palate.arrays import Floats
from palate.stats.significance import LEVEL

RESAMPLES, OUTLINE_POINTS = 300, 40


def correspondence_axes(tables: Floats) -> tuple[Floats, Floats, Floats]:
    """Of a table, or a stack of them: the rows' principal coordinates, the singular values, and the columns' standard
    coordinates. An empty row or column lies at the centre."""
    joint = tables / np.maximum(tables.sum(axis=(-2, -1), keepdims=True), 1e-300)
    rows, columns = joint.sum(axis=-1, keepdims=True), joint.sum(axis=-2, keepdims=True)
    scale = np.sqrt(np.maximum(rows, 1e-150)), np.sqrt(np.maximum(columns, 1e-150))
    left, values, right = np.linalg.svd((joint - rows * columns) / scale[0] / scale[1], full_matrices=False)
    return left * values[..., None, :] * (rows > 0) / scale[0], values, (right * (columns > 0) / scale[1]).mT


def classical_scaling(squares: Floats) -> tuple[Floats, Floats]:
    """Of squared distances, or a stack of them: the coordinates and the eigenvalues, the largest first."""
    centred = squares - squares.mean(axis=-1, keepdims=True)
    values, vectors = np.linalg.eigh(-(centred - centred.mean(axis=-2, keepdims=True)) / 2)
    values = np.maximum(values[..., ::-1], 0)
    return vectors[..., ::-1] * np.sqrt(values)[..., None, :], values


def resampled(weight: Floats) -> Floats:
    """Resamples by people: their weights in panels that are drawn again from them. The seed is fixed."""
    even = np.full(len(weight), 1 / len(weight))
    return np.random.default_rng(0).multinomial(len(weight), even, RESAMPLES) * weight


def ellipse(centre: Floats, covariance: Floats) -> Floats:
    """Points at a Mahalanobis distance of 1."""
    angles = np.linspace(0, 2 * np.pi, OUTLINE_POINTS)
    variances, turn = np.linalg.eigh(covariance)
    return centre + np.c_[np.cos(angles), np.sin(angles)] * np.sqrt(np.maximum(variances, 0)) @ turn.T


def hotelling(size: float) -> float:
    """The squared radius of the 95% ellipse of a mean of this many points in the plane."""
    size = max(size, 3)
    return float(2 * (size - 1) / (size - 2) * special.fdtri(2, size - 2, 1 - LEVEL))


def bootstrap_ellipses(places: Floats, again: Floats, people: float) -> list[Floats]:
    """An ellipse around each place in the plane, from a stack of maps that were each made anew.

    This is the truncated total bootstrap of Cadoret and Husson (2013). To project resamples on the first map would part
    even products that do not differ.
    """
    left, _, right = np.linalg.svd(again.mT @ places)
    gaps = again @ left @ right - places
    covariances = np.einsum("bpi,bpj->pij", gaps, gaps) / len(gaps) * hotelling(people)
    return list(map(ellipse, places, covariances))
