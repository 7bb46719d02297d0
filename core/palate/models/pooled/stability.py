"""Whether groups would recur: Hennig's (2007) mean Jaccard overlap with the groups of a resampled panel."""

import numpy as np

from palate.arrays import Floats, Ints
from palate.models.pooled.estimate import Estimate
from palate.stats.k_means import k_means, nearest

RESAMPLES = 20
RECURS = 0.6
"""A group with a lower stability would not be found again."""


def stability(found: Estimate, labels: Ints, tastes: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Each group's bootstrap Jaccard stability.

    People are resampled and grouped afresh, as if no segments were known; then everyone is placed by
    a taste redrawn from their ratings. So both the luck of the sample and noisy ratings count.

    Args:
        labels, tastes: people's groups, and draws by those people by coordinates.
    """
    points = found.residuals.among(found.learners).posterior(found.spread).means
    regrouped = [
        nearest(taste, k_means(rng.choice(points, len(points)), count, rng, starts=3)) for taste in tastes
    ]
    return np.mean([best_jaccard(labels, others, count) for others in regrouped], axis=0)


def best_jaccard(labels: Ints, others: Ints, count: int) -> Floats:
    """For each group of `labels`, shared members over joint members with the most alike of `others`."""
    shared = np.bincount(labels * count + others, minlength=count**2).reshape(count, count)
    joint = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    return (shared / np.maximum(joint, 1)).max(axis=1)
