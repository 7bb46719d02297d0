"""Tastes without segments: the axes along which they differ, and working groups that cut those axes.

How many of each to keep is settled on held-out pairs of ratings.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from palate.arrays import Floats, Ints, Mask
from palate.models.pooled.estimate import Estimate
from palate.models.pooled.hidden_pairs import hidden_pairs
from palate.stats.k_means import close_groups, k_means, nearest
from palate.stats.significance import standard_error
from palate.study.ratings import Ratings
from palate.validation.scores import PairErrors

MOST_GROUPS, MOST_AXES = 4, 4
SMALLEST_SHARE, FEWEST_MEMBERS = 0.08, 8
ENOUGH_OF_THE_BEST = 0.6
"""Fewer groups are preferred where they gain this share of what the best number gains."""
ENOUGH_AXES = 0.75
"""The same for axes."""


@dataclass(frozen=True)
class Summaries:
    """The simple accounts of tastes that predict better than one taste for all.

    Attributes:
        axes: how many of the leading axes do.
        groups: by each number of working groups that does, in order of preference, the pairs that it puts right.
    """

    axes: int = 0
    groups: dict[int, PairErrors] = field(default_factory=dict)


def taste_axes(covariance: Floats) -> tuple[Floats, Floats]:
    """The variances of the principal axes of tastes, widest first, and those axes as columns."""
    variances, axes = np.linalg.eigh(covariance)
    return variances[::-1], axes[:, ::-1]


def cut(tastes: Floats, usable: Mask, count: int, rng: np.random.Generator) -> Ints:
    """Each consumer's working group, largest first. Those with no preferences join the largest."""
    labels = np.zeros(len(usable), int)
    labels[usable] = close_groups(tastes[usable], count, rng)[0]
    return labels


def mean_tastes(tastes: Floats, labels: Ints, usable: Mask) -> Floats:
    members = np.eye(labels.max() + 1)[labels[usable]]
    return members.T @ tastes[usable] / np.maximum(members.sum(axis=0), 1)[:, None]


def large_enough(labels: Ints, count: int) -> bool:
    sizes = np.bincount(labels, minlength=count)
    return bool(sizes.min() >= max(FEWEST_MEMBERS, SMALLEST_SHARE * len(labels)))


def summaries(found: Estimate, ratings: Ratings, rng: np.random.Generator) -> Summaries:
    """Axes and groups are learned without a fold of people, who are then placed without the pair to be foretold."""
    people, counts = ratings.shape[0], range(2, MOST_GROUPS + 1)
    by_axes = {count: np.zeros(people) for count in range(1, MOST_AXES + 1)}
    by_groups = {count: np.zeros(people) for count in counts}
    put_right = dict.fromkeys(counts, PairErrors.none(people))
    for index, spread in enumerate(found.fold_spreads):
        pairs, axes = hidden_pairs(found, ratings, spread, rng), taste_axes(spread.covariance)[1]
        held = np.isin(pairs.consumer, found.learners[found.fold == index])
        unseen = pairs.among(held)
        for count in by_axes:
            by_axes[count] += unseen.gains(unseen.tastes @ axes[:, :count] @ axes[:, :count].T)
        others = found.residuals.among(found.learners[found.fold != index]).posterior(spread).means
        for count in counts:
            labels = nearest(pairs.tastes, k_means(others, count, rng, starts=3))
            theirs = mean_tastes(pairs.tastes, labels, ~held)[labels[held]]
            by_groups[count] += unseen.gains(theirs)
            put_right[count] += unseen.put_right(theirs)
    useful = [count for count in _preferred(by_groups, ENOUGH_OF_THE_BEST) if put_right[count].percent > 0]
    return Summaries([*_preferred(by_axes, ENOUGH_AXES), 0][0], {count: put_right[count] for count in useful})


def _preferred(gains: Mapping[int, Floats], enough: float) -> list[int]:
    """The counts that gain. First come those with `enough` of the best gain, or within its error, fewest first."""
    best = max(gains.values(), key=np.mean)

    def too_little(count: int) -> bool:
        error = standard_error(best - gains[count])
        return bool(gains[count].mean() < min(enough * best.mean(), best.mean() - error))

    return sorted((count for count in gains if gains[count].mean() > 0), key=too_little)
