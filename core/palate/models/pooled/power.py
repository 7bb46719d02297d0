"""Finding no segments means little if this panel would miss strong ones. Unless the spread of its tastes is too
narrow to hold any, plant some and see."""

from dataclasses import replace

import numpy as np

from palate.arrays import Floats
from palate.models.pooled.estimate import Estimate, estimate, interaction_is_confounded
from palate.models.pooled.missed_tastes import SIGNS_OF_TASTES, Missed, scale_length
from palate.models.pooled.verdict import FEWEST_PEOPLE, Verdict, weigh
from palate.progress import Progress, silent
from palate.stats.significance import f_p_value, ratio
from palate.stats.two_way import two_way
from palate.study.ratings import Ratings, normalised, typical_spread

TRIALS_TO_WIN = 3
TRIAL_PEOPLE = 600
"""A much larger panel is tried with this many first: what they find, it finds too. A miss is tried at full size."""
NARROW = 0.8
"""Tastes whose widest spread is under this share of strong segments' cannot hide any."""
TOLD_APART = 0.02
"""The p-value below which products count as told apart."""
STRONG_STEP = 0.15
"""A strong segment's weight on its trait, as a share of the scale: 1.2 points of a nine-point one."""
STRONG_AMONG_RANKS = 1.0
"""Ranks have no scale, so the weight is set in spreads of a person's ranks."""


def with_power(
    verdict: Verdict,
    ratings: Ratings,
    found: Estimate,
    missed: Missed | None,
    ranked: bool,
    rng: np.random.Generator,
    progress: Progress = silent,
) -> Verdict:
    """The verdict, or `inconclusive` in its place.

    `one_market` stands if planted segments show as differing tastes, and `continuum` if they show as segments.
    """
    if verdict.count > 1:
        return verdict
    if not (verdict.tastes_differ or products_differ(ratings)):
        return replace(verdict, kind="inconclusive", told_apart=False)
    if verdict.people < FEWEST_PEOPLE:
        return replace(verdict, kind="inconclusive")
    if missed and not verdict.tastes_differ and missed.probability_slight < SIGNS_OF_TASTES:
        return replace(verdict, kind="inconclusive")
    if missed and _widest_spread(ratings, found, missed) < NARROW * _strong_weight(ratings, ranked):
        return verdict
    if verdict.by_demographic:  # segments were not sought, so trials would say nothing
        return replace(verdict, kind="inconclusive")
    noise, everyone = own_noise(ratings, found, ranked), rng.permutation(found.learners)
    for people in [TRIAL_PEOPLE] * (len(everyone) > 1.5 * TRIAL_PEOPLE) + [len(everyone)]:
        design, trials = ratings.of_consumers(everyone[:people]), list[bool]()
        while (
            trials not in ([True] * 2, [False] * 2) and max(map(trials.count, (True, False))) < TRIALS_TO_WIN
        ):
            progress(len(trials) / (2 * TRIALS_TO_WIN), "Checking whether this panel could show segments")
            trials.append(_found(_planted(design, found.x, noise, ranked, rng), found.x, verdict, rng))
        if trials[-1]:
            return replace(verdict, trials=tuple(trials))
    return replace(verdict, kind="inconclusive", trials=tuple(trials))


def _found(planted: Ratings, x: Floats, verdict: Verdict, rng: np.random.Generator) -> bool:
    if not len(planted.judgments):
        return False
    seen = weigh(estimate(planted, x, rng), rng, most=2 if verdict.tastes_differ else 1)[0]
    return seen.count > 1 if verdict.tastes_differ else seen.tastes_differ


def _widest_spread(ratings: Ratings, found: Estimate, missed: Missed) -> float:
    """An upper estimate of the standard deviation of tastes along any one direction, in spreads of ratings."""
    fitted = np.sqrt(np.linalg.eigvalsh(found.spread.covariance)[-1])
    return max(float(fitted), missed.largest / 2 / typical_spread(ratings))


def _strong_weight(ratings: Ratings, ranked: bool) -> float:
    """The taste of a strong segment, in standard deviations of a person's ratings."""
    return STRONG_AMONG_RANKS if ranked else STRONG_STEP * scale_length(ratings)


def products_differ(ratings: Ratings) -> bool:
    """Whether the products differ, by the F test of `sitting + product`."""
    scores = normalised(ratings)[0]
    fit = two_way(ratings.sitting, np.unique(ratings.product, return_inverse=True)[1], scores)
    error, total = fit.residuals @ fit.residuals, scores @ scores
    quotient = ratio((total - error) * fit.df, max(error, 1e-12 * total) * fit.rank)
    return bool(f_p_value(quotient, np.array(fit.rank), np.array(fit.df)) < TOLD_APART)


def own_noise(ratings: Ratings, found: Estimate, ranked: bool) -> float:
    """The panel's rating noise, in units of a strong segment's weight."""
    variance = found.spread.noise
    if interaction_is_confounded(found.basis, ratings):
        # That interaction spreads tastes alike in every direction, so it is no wider than the narrow ones.
        variance += float(np.quantile(np.linalg.eigvalsh(found.spread.covariance), 0.25)) * len(found.basis)
    return float(np.sqrt(variance) / _strong_weight(ratings, ranked))


def _planted(design: Ratings, x: Floats, noise: float, ranked: bool, rng: np.random.Generator) -> Ratings:
    """Who tasted what, as it was, with ratings from two strong segments as the simulator defines them."""
    tasted = design.tasted
    described = x - x[tasted].mean(axis=0) if x.shape[1] else rng.normal(size=(len(x), 4))
    _, widths, axes = np.linalg.svd(described[tasted], full_matrices=False)
    latent = described @ axes[widths > 1e-6 * widths[0]][:4].T
    latent = latent / np.maximum(latent[tasted].std(axis=0), 1e-9)
    people, size = design.shape[0], latent.shape[1]
    tastes = rng.normal(0, 0.3, (people, size))
    order = rng.permutation(size)
    tastes[:, order[-1]] += 0.6
    tastes[:, order[0]] += rng.choice([-1, 1], people)
    felt = np.vecdot(tastes[design.consumer], latent[design.product]) + rng.normal(0, noise, len(design))
    if ranked:
        felt = np.argsort(np.lexsort((felt, design.sitting))) - design.sitting_starts[design.sitting]
    return replace(design, value=np.round(felt if ranked else 1.2 * felt).astype(float))
