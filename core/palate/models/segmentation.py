"""The chosen segments: their names, how surely each person belongs, and how far they would recur."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from palate.arrays import Floats, Ints
from palate.errors import InputError
from palate.models.kernels import factorised
from palate.models.pooled.cuts import RatedTastes
from palate.models.pooled.estimate import LEARNERS
from palate.models.pooled.mixture import Mixture, Posterior
from palate.models.pooled.verdict import RESAMPLES, best_jaccard, resampled_centres, stability
from palate.models.pooled.working_groups import LEAST_STABILITY, large_enough
from palate.models.suite import Suite, group_probability, pooled_groups, taste_posterior
from palate.models.training import Training
from palate.progress import Progress, silent

DRAWS = 100
WHOLE_MARKET = "Whole market"
LONGEST_NAME = 40


@dataclass(frozen=True, eq=False)
class Segmentation:
    """A parting of the panel, with how firm it is.

    Attributes:
        working: the verdict does not back these groups.
        probability: consumers by segments; the tree gives none.
        draws: plausible values of the segments' scores: draws by segments by products.
        stability: by segment, the mean Jaccard overlap with its likeness in a resampled panel.
    """

    given_names: tuple[str, ...]
    working: bool
    probability: Floats | None
    draws: Floats
    stability: Floats

    @property
    def names(self) -> list[str]:
        """A working group is called one under any name."""
        marked = self.working
        return [
            f"{name} (working group)" if marked and "working group" not in name.lower() else name
            for name in self.given_names
        ]

    def renamed(self, names: list[str]) -> "Segmentation":
        renamed = replace(self, given_names=tuple(" ".join(name.split()) for name in names))
        if len(set(renamed.names)) != len(self.names) or not all(
            0 < len(name) <= LONGEST_NAME for name in renamed.given_names
        ):
            raise InputError(f"Give each segment a name of its own, of 1 to {LONGEST_NAME} characters.")
        if len(names) > 1 and (taken := {WHOLE_MARKET, "market"} & set(renamed.names)):
            raise InputError(f'"{min(taken)}" stands for everyone. Choose another name.')
        return renamed


@dataclass(frozen=True, eq=False)
class Grouping:
    """The default groups: the segments where there are some, else working groups that predict.

    Attributes:
        labels, scores: each consumer's group, and each group's scores for the products.
        suggested_names: by what each likes; `about` has any that the user gave instead.
    """

    labels: Ints
    scores: Floats
    about: Segmentation
    suggested_names: tuple[str, ...] = ()


def default_grouping(
    training: Training, suite: Suite, segments: Segmentation, counts: Iterable[int]
) -> Grouping | None:
    """The `segments`, or else the first of these numbers of working groups that leaves none too small or unstable."""
    if len(segments.names) > 1:
        return Grouping(suite.labels, suite.segment_scores, segments)
    if training.settings.method == "pooled" and training.settings.segments is None:
        for count in counts:
            labels, scores = pooled_groups(training, suite.pooled, None, count)
            if large_enough(labels[suite.usable], count):
                grouped = replace(suite, labels=labels, segment_scores=scores)
                if (about := segmentation(training, grouped, None)).stability.min() >= LEAST_STABILITY:
                    return Grouping(labels, scores, about)
    return None


def segmentation(
    training: Training, suite: Suite, segments: Mixture | None, progress: Progress = silent
) -> Segmentation:
    count, rng = len(suite.segment_scores), training.rng("stability")
    if training.settings.method == "tree":
        working = count > 1 and count != suite.tree.accepted_count()
        return Segmentation(
            _names(count, working), working, None, *_resampled_tree(training, suite, rng, progress)
        )
    draws = suite.segment_scores + suite.pooled.market_draws(DRAWS, rng)[:, None]
    if count == 1:
        return Segmentation((WHOLE_MARKET,), False, np.ones((len(suite.labels), 1)), draws, np.ones(1))
    progress(0, "Resampling the segments")
    working = count != len(suite.pooled.mixture.shares)
    members = np.eye(count)[suite.labels] * suite.usable[:, None]
    probability, posterior = group_probability(training, segments, count), taste_posterior(training, segments)
    draws += (
        _centre_errors(posterior, members, training.estimate.spread.covariance, rng)
        @ suite.pooled.products.coordinates.T
    )
    some = np.ones(len(suite.labels), bool)
    if suite.usable.sum() > LEARNERS:
        some = np.isin(np.arange(len(some)), training.estimate.learners)
        posterior = Posterior(posterior.evidence.among(some), posterior.mixture)
    tastes = posterior.draws(RESAMPLES, rng)[:, suite.usable[some]]
    if working:
        centres = _resampled_cuts(training.tastes, count, rng)
    else:
        centres = resampled_centres(training.estimate, count, rng)
    firm = stability(suite.labels[suite.usable & some], tastes, count, centres)
    return Segmentation(_names(count, working), working, probability, draws, firm)


def _resampled_cuts(tastes: RatedTastes, count: int, rng: np.random.Generator) -> Iterator[Floats]:
    for people in rng.integers(len(tastes.means), size=(RESAMPLES, min(len(tastes.means), LEARNERS))):
        yield tastes.among(people).cut(count, rng, starts=3).centres


def _names(count: int, working: bool) -> tuple[str, ...]:
    if count == 1:
        return (WHOLE_MARKET,)
    return tuple(f"{'Working group' if working else 'Segment'} {number + 1}" for number in range(count))


def _centre_errors(posterior: Posterior, members: Floats, prior: Floats, rng: np.random.Generator) -> Floats:
    """Draws of the error in each segment's mean taste."""
    precisions = np.tensordot(members.T, posterior.marginal.precision, 1)
    covariances = np.linalg.solve(np.eye(len(prior)) + prior @ precisions, prior[None])
    roots = [factorised(covariance) for covariance in covariances]
    return np.stack([rng.normal(size=(DRAWS, root.shape[1])) @ root.T for root in roots], axis=1)


def _resampled_tree(
    training: Training, suite: Suite, rng: np.random.Generator, progress: Progress
) -> tuple[Floats, Floats]:
    """Each cluster's ranker on resamples of its members, and the tree's splits on resamples of everyone."""
    clusters, people = suite.tree.clusters(), len(suite.labels)
    draws, overlaps = [], []
    for done in range(RESAMPLES):
        progress(done / RESAMPLES, "Resampling the clusters")
        draws.append(
            [training.merged_scores(rng.choice(leaf.members, len(leaf.members))) for leaf in clusters]
        )
        drawn = np.isin(np.arange(people), rng.integers(people, size=people))
        again = replace(training.splitter(), eligible=suite.eligible & drawn, rng=rng)
        labels = again.replay(suite.tree, cuts_only=True).labels()
        overlaps.append(best_jaccard(suite.labels, labels, len(clusters)))
    return np.array(draws), np.mean(overlaps, axis=0)
