"""Groups of points that lie close together. The sets are small and many, where scikit-learn's set-up dominates."""

import numpy as np

from palate.arrays import Floats, Ints
from palate.models.kernels import squared_distances


def nearest(points: Floats, centres: Floats) -> Ints:
    """The closest centre to each point; of coincident centres, the first."""
    return (points @ centres.T - np.vecdot(centres, centres) / 2).argmax(axis=-1)


def k_means(points: Floats, count: int, rng: np.random.Generator, starts: int = 8) -> Floats:
    """The tightest centres from several starts, each of spread-out seeds and Lloyd's rounds."""
    trials = [_lloyd(points, _seeds(points, count, rng)) for _ in range(starts)]
    return min(trials, key=lambda centres: squared_distances(points, centres).min(axis=1).sum())


def close_groups(points: Floats, count: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Each point's group and the groups' centres, largest first. Coincident points may give fewer groups."""
    centres = k_means(points, count, rng)
    sizes = np.bincount(nearest(points, centres), minlength=count)
    centres = centres[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]
    return nearest(points, centres), centres


def _seeds(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    centres = points[rng.integers(len(points), size=1)]
    for _ in range(count - 1):
        far = squared_distances(points, centres).min(axis=1) + 1e-30
        centres = np.vstack([centres, points[rng.choice(len(points), p=far / far.sum())]])
    return centres


def _lloyd(points: Floats, centres: Floats, rounds: int = 25) -> Floats:
    for _ in range(rounds):
        members = np.eye(len(centres))[nearest(points, centres)]
        sizes = members.sum(axis=0)[:, None]
        before, centres = centres, np.where(sizes > 0, members.T @ points / np.maximum(sizes, 1), centres)
        if np.array_equal(before, centres):
            break
    return centres
