"""One market, a continuum or segments? The thresholds were set on simulated markets (docs/methods.md)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from palate.arrays import Floats, Ints
from palate.models.pooled.estimate import Estimate
from palate.models.pooled.mixture import Mixture, Posterior
from palate.models.pooled.segment_search import Search, Segments
from palate.stats.k_means import k_means, nearest

MOST_SEGMENTS = 8
FEWEST_PEOPLE = 16
PERSONAL_TOTAL = 6.0
"""Personal tastes must add this much held-out log-likelihood in all, which is odds of 400 to 1;
`PERSONAL_GAIN` for each degree of freedom, up to `MOST_DF`; and more than their standard error."""
PERSONAL_GAIN, MOST_DF = 0.006, 10
SEGMENT_ERRORS = 2.0
SEGMENT_GAIN = 0.07
"""Of what personal tastes gain, kept within `GAIN_RANGE`: a large panel makes even a slight skew significant."""
GAIN_RANGE = (0.1, 0.3)
SEPARATION = 4.0
SEPARATION_IN_LINE = 4.8
SMALLEST_SHARE = 0.05
PRICE_OF_A_SEGMENT = 0.03
RECURS = 0.6
"""A group with a lower stability would not be found again."""
LEAST_STABILITY = RECURS + 0.05
"""Of every segment. The margin covers the luck of the resampling, so that none is shown as one that would not recur."""
RESAMPLES = 20


@dataclass(frozen=True)
class Candidate:
    """A number of groups that was tried, with the figures of its `Segments`; and why they are none, if so."""

    count: int
    gain: float
    gain_error: float
    separation: float
    smallest_share: float
    objection: str | None


@dataclass(frozen=True, eq=False)
class Verdict:
    """The verdict and its evidence, as they were given: nothing here is judged again.

    Attributes:
        kind: `one_market`, `continuum`, `segments` or `inconclusive`.
        people: how many it was learned from.
        personal_gain, personal_error: see `Estimate.personal_tastes`.
        count: of the segments; 1 where there are none.
        trials: for each simulated panel of this design with two strong segments, whether they were found.
        told_apart: the ratings tell the products apart, for the market or for single people.
        by_demographic: only a demographic shows that tastes differ.
    """

    kind: str
    people: int
    tastes_differ: bool
    personal_gain: float
    personal_error: float
    candidates: tuple[Candidate, ...] = ()
    count: int = 1
    trials: tuple[bool, ...] = ()
    told_apart: bool = True
    by_demographic: bool = False

    @property
    def chosen(self) -> Candidate | None:
        return next((each for each in self.candidates if each.count == self.count), None)


def objection(tried: Segments, personal_gain: float, fewer: Sequence[Segments] = ()) -> str | None:
    """Why these are not segments, if they are not. `fewer` are the smaller numbers that were tried."""
    objections = {
        "No better than one spread": tried.gain <= SEGMENT_ERRORS * tried.gain_error,
        "The groups overlap": tried.separation < (SEPARATION_IN_LINE if tried.in_line else SEPARATION),
        "Hardly better than one spread": tried.gain < np.clip(SEGMENT_GAIN * personal_gain, *GAIN_RANGE),
        "Two groups like the same products": tried.likeness > (0.9 if tried.count == 2 else 0.75),
        "A group is under 5% of the panel": tried.mixture.shares.min() < SMALLEST_SHARE,
        "No better than fewer groups": not all(tried.beats(each) for each in fewer),
    }
    return next((sentence for sentence, holds in objections.items() if holds), None)


def least_personal_gain(people: int, error: float, df: float) -> float:
    """What personal tastes must gain for each person, whose ratings have `df` degrees of freedom on average."""
    return max(error, PERSONAL_TOTAL / people, PERSONAL_GAIN * min(df, MOST_DF))


def weigh(
    found: Estimate, rng: np.random.Generator, most: int = MOST_SEGMENTS, shown: bool = False
) -> tuple[Verdict, Mixture | None]:
    """The verdict that the ratings give, before asking whether such a panel could give another; and its segments.

    Args:
        shown: another test has already shown that tastes differ.
    """
    people, (gain, error) = len(found.learners), found.personal_tastes()
    least = least_personal_gain(people, error, found.residuals.df[found.learners].mean())
    differ = bool(people >= FEWEST_PEOPLE and (shown or gain > least))
    verdict = Verdict("continuum" if differ else "one_market", people, differ, gain, error)
    if not differ or most < 2:
        return verdict, None
    search = Search(found, rng)
    smooth = search.held_out(1)
    tried: list[Segments] = []
    for count in range(2, min(most, people // 8) + 1):
        tried.append(search.tried(count, smooth))
        if count >= max(4, max(tried, key=_merit).count + 1):
            break
    judged = {each: _judged(each, objection(each, gain, tried[:place])) for place, each in enumerate(tried)}
    for chosen in sorted((each for each in tried if not judged[each].objection), key=_merit, reverse=True):
        segments = search.finished(chosen.mixture)
        if _recur(found, segments, rng):
            verdict = replace(verdict, kind="segments", count=chosen.count)
            return replace(verdict, candidates=tuple(judged.values())), segments
        judged[chosen] = replace(judged[chosen], objection="A group would not recur in another panel")
    return replace(verdict, candidates=tuple(judged.values())), None


def _recur(found: Estimate, segments: Mixture, rng: np.random.Generator) -> bool:
    posterior = Posterior(found.residuals.among(found.learners).evidence(found.spread.noise), segments)
    labels, tastes = posterior.membership.argmax(axis=1), posterior.draws(RESAMPLES, rng)
    count = len(segments.shares)
    return bool(
        stability(labels, tastes, count, resampled_centres(found, count, rng)).min() >= LEAST_STABILITY
    )


def _judged(tried: Segments, against: str | None) -> Candidate:
    smallest = float(tried.mixture.shares.min())
    return Candidate(tried.count, tried.gain, tried.gain_error, tried.separation, smallest, against)


def _merit(tried: Segments) -> float:
    return tried.gain - PRICE_OF_A_SEGMENT * tried.count


def stability(labels: Ints, tastes: Floats, count: int, centres: Iterable[Floats]) -> Floats:
    """Each group's bootstrap Jaccard stability (Hennig 2007).

    People are resampled and grouped afresh; then everyone is placed by a taste redrawn from their ratings. So both the
    luck of the sample and noisy ratings count.

    Args:
        labels, tastes: people's groups, and draws by those people by coordinates.
        centres: those that each resample gives.
    """
    return np.mean([best_jaccard(labels, each, count) for each in map(nearest, tastes, centres)], axis=0)


def resampled_centres(found: Estimate, count: int, rng: np.random.Generator) -> Iterator[Floats]:
    """For segments: k-means on the fitted tastes, as if no segments were known."""
    points = found.residuals.among(found.learners).posterior(found.spread).means
    return (k_means(rng.choice(points, len(points)), count, rng, starts=3) for _ in range(RESAMPLES))


def best_jaccard(labels: Ints, others: Ints, count: int) -> Floats:
    """For each group of `labels`, shared members over joint members with the most alike of `others`."""
    shared = np.bincount(labels * count + others, minlength=count**2).reshape(count, count)
    joint = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    return (shared / np.maximum(joint, 1)).max(axis=1)
