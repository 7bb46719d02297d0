"""Finding no segments means little if this panel would miss strong ones: plant some and see."""

from dataclasses import replace

import numpy as np

from palate.arrays import Floats
from palate.models.pooled.estimate import Estimate, estimate, interaction_is_confounded
from palate.models.pooled.verdict import FEWEST_PEOPLE, Verdict, weigh
from palate.progress import Progress, silent
from palate.stats.significance import f_chance, ratio
from palate.stats.two_way import two_way
from palate.study.ratings import Ratings
from palate.study.scale_use import normalised, typical_spread

TRIALS_TO_WIN = 3
TRIAL_PEOPLE = 600
TOLD_APART = 0.02
"""The p-value below which products count as told apart."""
STRONG_STEP = 0.15
"""A strong segment's weight on its trait, as a share of the scale: 1.2 points of a nine-point one."""
WIDEST_SCALE = 6.0
"""In spreads of a person's ratings. Sittings on different scales would otherwise make it seem vast."""
STRONG_AMONG_RANKS = 1.0
"""Ranks have no scale, so the weight is set in spreads of a person's ranks."""


def with_power(
    verdict: Verdict,
    ratings: Ratings,
    found: Estimate,
    ranked: bool,
    rng: np.random.Generator,
    progress: Progress = silent,
) -> Verdict:
    """`one_market` stands if planted segments show as differing tastes, and `continuum` if they show as segments."""
    if verdict.count > 1:
        return verdict
    if not (verdict.tastes_differ or products_differ(ratings)):
        return replace(verdict, kind="inconclusive", told_apart=False)
    if verdict.people < FEWEST_PEOPLE:
        return replace(verdict, kind="inconclusive")
    design = ratings.of_consumers(rng.permutation(np.unique(ratings.consumer))[:TRIAL_PEOPLE])
    noise = own_noise(ratings, found, ranked)
    trials: list[bool] = []
    while max(trials.count(True), trials.count(False)) < TRIALS_TO_WIN:
        progress(len(trials) / (2 * TRIALS_TO_WIN), "Checking whether this panel could show segments")
        planted = _planted(design, found.x, noise, ranked, rng)
        if len(planted.judgments):
            seen = weigh(estimate(planted, found.x, rng), rng, most=2 if verdict.tastes_differ else 1)[0]
            trials.append(seen.count > 1 if verdict.tastes_differ else seen.tastes_differ)
        else:
            trials.append(False)
    return replace(verdict, kind=verdict.kind if trials[-1] else "inconclusive", trials=tuple(trials))


def products_differ(ratings: Ratings) -> bool:
    """By the F test of `sitting + product`."""
    scores = normalised(ratings)[0]
    fit = two_way(ratings.sitting, np.unique(ratings.product, return_inverse=True)[1], scores)
    error, total = fit.residuals @ fit.residuals, scores @ scores
    quotient = ratio((total - error) * fit.freedom, max(error, 1e-12 * total) * fit.rank)
    return bool(f_chance(quotient, np.array(fit.rank), np.array(fit.freedom)) < TOLD_APART)


def own_noise(ratings: Ratings, found: Estimate, ranked: bool) -> float:
    """The panel's rating noise, in units of a strong segment's weight."""
    variance = found.spread.noise
    if interaction_is_confounded(found.basis, ratings):
        # That interaction spreads tastes alike in every direction, so it is no wider than the narrow ones.
        variance += float(np.quantile(np.linalg.eigvalsh(found.spread.covariance), 0.25)) * len(found.basis)
    scale = min(float(np.ptp(ratings.value) / typical_spread(ratings)), WIDEST_SCALE)
    return float(np.sqrt(variance) / (STRONG_AMONG_RANKS if ranked else STRONG_STEP * scale))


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
