"""Groups of points that lie close together: Lloyd's algorithm from k-means++ seeds.

An analysis makes hundreds of small fits, so all the starts of one are run together and stop once they settle.
"""

import numpy as np

from palate.arrays import Floats, Ints

MOST_ROUNDS = 25


def nearest(points: Floats, centres: Floats) -> Ints:
    """The closest centre to each point; of coincident centres, the first."""
    return (points @ centres.mT - np.vecdot(centres, centres)[..., None, :] / 2).argmax(axis=-1)


def k_means(points: Floats, count: int, rng: np.random.Generator, starts: int = 8) -> Floats:
    """The tightest centres from several starts. With too few distinct points, some centres coincide."""
    centres, labels = _seeds(points, count, rng, starts), None
    for _ in range(MOST_ROUNDS):
        before, labels = labels, nearest(points, centres)
        if before is not None and (before == labels).all():
            break
        members = np.eye(count)[labels].mT
        sizes = members.sum(axis=2, keepdims=True)
        centres = np.where(sizes > 0, members @ points / np.maximum(sizes, 1), centres)
    return centres[(sizes * centres**2).sum(axis=(1, 2)).argmax()]


def _seeds(points: Floats, count: int, rng: np.random.Generator, starts: int) -> Floats:
    """Starts by centres by dimensions. Each is drawn in proportion to its squared distance from the earlier ones."""
    seeds = [points[rng.integers(len(points), size=starts)]]
    distances = np.full((starts, len(points)), np.inf)
    for _ in range(count - 1):
        distances = np.minimum(distances, ((points - seeds[-1][:, None]) ** 2).sum(axis=2))
        running = distances.cumsum(axis=1)
        seeds.append(points[(running < rng.random((starts, 1)) * running[:, -1:]).sum(axis=1)])
    return np.stack(seeds, axis=1)


def close_groups(
    points: Floats, count: int, rng: np.random.Generator, starts: int = 8
) -> tuple[Ints, Floats]:
    """Each point's group and the groups' centres, largest first. Coincident points may give fewer groups."""
    points = points.round(12)
    centres = k_means(points, count, rng, starts)
    centres = centres[np.sort(np.unique(centres.round(10), axis=0, return_index=True)[1])]
    sizes = np.bincount(nearest(points, centres), minlength=len(centres))
    centres = centres[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]
    return nearest(points, centres), centres
