"""Dubnov's two-way split of a distance matrix (Díez et al., eq. 23), and how far to trust it."""

from collections.abc import Callable

import numpy as np
from scipy.special import xlogy

from palate.arrays import Floats, Mask

MOST_ROUNDS = 100
REPEATS, FEWEST_REPEATS = 10, 4
_STEP = 0.5
_FREQUENCIES = _STEP * np.arange(3)
_AMPLITUDES = np.sqrt(
    _STEP * np.array([1, 2, 2]) / np.cosh(np.pi * _FREQUENCIES) / (1 + 4 * _FREQUENCIES**2)
).astype(np.float32)

Divergence = Callable[[Floats], Floats]


def exact_divergence(rows: Floats) -> Floats:
    """The Jensen-Shannon step as printed: m³ logarithms."""
    own = xlogy(rows, rows).sum(axis=1)
    means = ((row + rows) / 2 for row in rows)
    return np.maximum(
        (own[:, None] + own) / 2 - np.array([xlogy(mean, mean).sum(axis=1) for mean in means]), 0
    )


def fast_divergence(rows: Floats) -> Floats:
    """The same step as one matrix product, over five terms of the divergence's Fourier feature map
    (Vedaldi and Zisserman 2012). Equal rows are still at distance zero."""
    rows = rows.astype(np.float32)
    root, angle = np.sqrt(rows), np.float32(_STEP) * np.log(np.maximum(rows, np.float32(1e-30)))
    cos, sin = np.cos(angle), np.sin(angle)
    first, second = _AMPLITUDES[1] * root, _AMPLITUDES[2] * root
    mapped = np.hstack(
        [
            _AMPLITUDES[0] * root,
            first * cos,
            first * sin,
            second * (cos * cos - sin * sin),
            second * (2 * sin * cos),
        ]
    )
    mapped -= mapped.mean(axis=0)  # keeps single precision from cancelling
    gram = mapped @ mapped.T
    half = gram.diagonal() / 2
    return np.maximum(half[:, None] + half - gram, 0)


def split(distances: Floats, divergence: Divergence = fast_divergence) -> Mask:
    """Iterate until the matrix is two blocks. True for those who are not in the first person's block."""
    for _ in range(MOST_ROUNDS):
        rows = distances / np.maximum(distances.max(axis=1, keepdims=True), 1e-30)
        apart = rows[0] > 0.5
        # Once every entry is nearly 0 or 1 in the pattern of two blocks, further rounds only sharpen it.
        if np.abs(rows - (apart[:, None] != apart)).max() < 0.2:
            break
        distances = divergence(rows)
    return apart


def confidence(
    distances: Floats, rng: np.random.Generator, divergence: Divergence = fast_divergence, needed: float = 0
) -> float:
    """Deal people into thirds, split the first two and the last two, and take the agreement on the middle.

    Args:
        needed: dealing stops early once the mean of all the deals could no longer reach this.
    """
    third = len(distances) // 3
    agreements = []
    for _ in range(REPEATS):
        order = rng.permutation(len(distances))
        early, late = (
            split(distances[np.ix_(some, some)], divergence) for some in (order[: 2 * third], order[third:])
        )
        same = np.mean(early[third:] == late[:third])
        agreements.append(max(same, 1 - same))
        if len(agreements) >= FEWEST_REPEATS and len(agreements) - sum(agreements) > REPEATS * (1 - needed):
            break
    return float(np.mean(agreements))
