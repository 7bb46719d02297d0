"""Groups of points that lie close together, by SciPy's k-means."""

import warnings

import numpy as np
from scipy.cluster.vq import kmeans2, vq

from palate.arrays import Floats, Ints

warnings.filterwarnings("ignore", "One of the clusters is empty", module=__name__)  # it keeps its centre


def nearest(points: Floats, centres: Floats) -> Ints:
    """The closest centre to each point; of coincident centres, the first."""
    return (points @ centres.T - np.vecdot(centres, centres) / 2).argmax(axis=-1)


def k_means(points: Floats, count: int, rng: np.random.Generator, starts: int = 8) -> Floats:
    """The tightest centres from several starts. With too few distinct points, some centres coincide."""
    if len(distinct := np.unique(points.round(12), axis=0)) <= count:
        return np.resize(distinct, (count, points.shape[1]))
    trials = [kmeans2(points, count, 25, minit="++", check_finite=False, rng=rng)[0] for _ in range(starts)]
    return min(trials, key=lambda centres: np.sum(vq(points, centres)[1] ** 2))


def close_groups(
    points: Floats, count: int, rng: np.random.Generator, starts: int = 8
) -> tuple[Ints, Floats]:
    """Each point's group and the groups' centres, largest first. Coincident points may give fewer groups."""
    centres = k_means(points, count, rng, starts)
    sizes = np.bincount(nearest(points, centres), minlength=count)
    centres = centres[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]
    return nearest(points, centres), centres
