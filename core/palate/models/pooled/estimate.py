"""The pooled model without segments: z = b + Φw + noise, over the tasted products."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from palate.arrays import Floats, Ints, Mask
from palate.models.kernels import unit_scaled
from palate.models.pooled.shared_taste import (
    MOST_BY_IDENTITY,
    Kernels,
    Panel,
    SharedTaste,
    describe_by_tastes,
    principal_basis,
    shared_taste,
)
from palate.models.pooled.spread import Residuals, Spread, blended_spread, tuned_spread
from palate.stats.significance import standard_error
from palate.study.ratings import Ratings, normalised
from palate.validation.splits import FOLDS, random_folds

LEARNERS = 1500
"""In a larger panel, the spread of tastes and the segments are learned from a sample of this many."""
SCALING_SPREAD = 0.35
"""In one market, people's weights on the shared taste may vary by this much around 1: almost none turn negative."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """The shared taste and the spread around it, before any segments.

    Attributes:
        x: every product's features, as the kernels see them.
        personal_blend: the weight of each kernel in the prior of personal tastes.
        learners: the consumers from whom the spread was learned.
        fold, fold_spreads: each learner's fold, and the spread as learned without each fold.
        personal_gain: by learner, the held-out log-likelihood that personal tastes add to one shared taste
            which people may feel more or less strongly.
    """

    x: Floats
    kernels: Kernels
    basis: Floats
    shared: SharedTaste
    market: Floats
    personal_blend: Floats
    spread: Spread
    residuals: Residuals
    learners: Ints
    fold: Ints
    fold_spreads: list[Spread]
    personal_gain: Floats

    def personal_tastes(self) -> tuple[float, float]:
        """The mean of `personal_gain`, and its standard error."""
        gain = self.personal_gain
        return float(gain.mean()), standard_error(gain)


def among_tasted(ratings: Ratings) -> Ratings:
    """The same ratings with only the tasted products numbered."""
    number = np.cumsum(ratings.tasted) - 1
    return replace(ratings, product=number[ratings.product], shape=(ratings.shape[0], int(number[-1]) + 1))


def estimate(ratings: Ratings, x: Floats, rng: np.random.Generator) -> Estimate:
    """Alternate between the shared taste and the spread around it. `x` may have no columns."""
    fair: Mask = np.ones(ratings.shape[0], bool)
    unknown = not x.shape[1] and ratings.tasted.sum() > MOST_BY_IDENTITY
    if unknown and ratings.judgment_counts[1::2].any():
        x, fair = describe_by_tastes(ratings)
    x = unit_scaled(x - x[ratings.tasted].mean(axis=0), ratings.tasted)
    kernels = Kernels.on(x[ratings.tasted])
    grams = kernels.grams()
    basis = principal_basis(grams)
    panel = Panel(among_tasted(ratings), normalised(ratings)[0], basis)
    learners = np.flatnonzero(fair & (ratings.judgment_counts > 0))
    learners = np.sort(rng.permutation(learners)[:LEARNERS])

    parts = basis.T @ grams @ basis / len(basis) ** 2
    traces = np.maximum(np.trace(parts, axis1=1, axis2=2), 1e-9)
    parts /= traces[:, None, None]
    start = Spread(0.3 * parts.mean(axis=0), 0.5)
    shared = shared_taste(grams, *panel.market_evidence(start), blend=np.full(len(grams), 0.1), rounds=5)
    market = shared.mean(grams)

    learning = panel.residuals(market).among(learners)
    along = basis.T @ market
    scaling = np.outer(along, along)[None] / max(float(along @ along), 1e-12)
    # Tastes often follow only the descriptors' few leading directions, which squaring the kernel favours.
    leading = parts[:1] @ parts[0] / max(float(np.vdot(parts[0], parts[0])), 1e-12)
    prior, blend = blended_spread(learning, np.concatenate([parts, leading, scaling]))
    blend[0] += blend[len(parts)]
    fold = random_folds(len(learners), FOLDS, rng)
    spread, held_out, without = tuned_spread(learning, prior, fold)
    plain = _one_market(learning, scaling, market, interaction_is_confounded(basis, ratings))
    gain = held_out - learning.log_likelihood(plain)
    # Personal tastes are believed by their held-out odds, so that without them the model is the market's.
    trust = float(expit(gain.sum()))
    spread = Spread(
        trust * spread.covariance + (1 - trust) * plain.covariance,
        trust * spread.noise + (1 - trust) * plain.noise,
    )

    shared = shared_taste(grams, *panel.market_evidence(spread), blend=shared.blend, rounds=3)
    market = shared.mean(grams)
    weights, residuals = blend[: len(parts)] / traces, panel.residuals(market)
    return Estimate(
        x, kernels, basis, shared, market, weights, spread, residuals, learners, fold, without, gain
    )


def _one_market(learning: Residuals, scaling: Floats, market: Floats, confounded: bool) -> Spread:
    """The best spread that holds no personal taste: none, or people feeling the shared one more or less."""
    parts = scaling
    if confounded:  # an interaction that is alike in every direction is then no proof of personal taste
        parts = np.concatenate([scaling, (np.eye(scaling.shape[1]) - scaling) / scaling.shape[1]])
    ceilings = np.r_[SCALING_SPREAD**2 * np.var(market), np.inf][: len(parts)]
    none = Spread(1e-6 * parts.sum(axis=0), 1)
    rivals = [
        blended_spread(learning, parts, 4, ceilings)[0],
        replace(none, noise=learning.noise(learning.posterior(none))),
    ]
    return max(rivals, key=lambda spread: learning.log_likelihood(spread).sum())


def interaction_is_confounded(basis: Floats, ratings: Ratings) -> bool:
    """Whether personal taste is confounded with noise.

    Where a taste has a coordinate for each product, only replicates can tell the person-by-product
    interaction from the noise of a rating."""
    once = len(np.unique(ratings.consumer * ratings.shape[1] + ratings.product)) >= 0.9 * len(ratings)
    return once and basis.shape[1] == len(basis) - 1


def uniform_interaction(covariance: Floats) -> float:
    """The variance of the person-by-product interaction: the median eigenvalue, as it is alike in every direction."""
    return (
        float(np.quantile(np.linalg.eigvalsh(covariance), 0.5, method="lower"))
        if len(covariance) > 2
        else 0.0
    )
