"""The fitted pooled model: every person's liking for every product, tasted or not, and how sure it is.

Liking is in units of a person's own spread of ratings, around the mean of the tasted products.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from palate.arrays import Floats, Ints, Mask
from palate.models.kernels import factorised
from palate.models.pooled.estimate import (
    Estimate,
    among_tasted,
    interaction_is_confounded,
    uniform_interaction,
)
from palate.models.pooled.mixture import Mixture, Posterior
from palate.models.pooled.shared_taste import Kernels, Panel, SharedTaste
from palate.models.pooled.spread import freed_spread
from palate.study.ratings import Ratings, normalised

LEAST_MISSED = 0.025
"""Descriptors are taken to miss at least this share of how people differ."""
SHARES = np.array([0.02, 0.06, 0.2, 0.6])
"""How much of the spread of tastes one demographic might account for."""
LEAST_EVIDENCE = 2.0
"""The log Bayes factor, beyond the log of the number of features tried, that admits a demographic."""
MOST_ADMITTED = 5


@dataclass(frozen=True, eq=False)
class Placed:
    """Products as the model sees them.

    Attributes:
        market: the shared taste for each.
        coordinates: φ, which a personal taste weighs.
        unexplained: the variance of personal liking that φ cannot carry.
    """

    market: Floats
    coordinates: Floats
    unexplained: Floats


@dataclass(frozen=True, eq=False)
class ProductSpace:
    """What is needed to place any product, given its features, beside the tasted ones.

    `correction` is added to the variance that the kernels leave unexplained: see `_missed`.
    """

    kernels: Kernels
    basis: Floats
    shared: SharedTaste
    personal_blend: Floats
    correction: float = 0.0

    def rows(self, x: Floats, own: Ints) -> Floats:
        """Kernel rows. `own` is the tasted product whose identity each one has, or -1 for none."""
        tasted = len(self.basis)
        identity = ((own[:, None] == np.arange(tasted)) - 1 / tasted) * (own[:, None] >= 0)
        return np.concatenate([self.kernels.between(x), [identity]])

    @cached_property
    def _taste_precision(self) -> Floats:
        prior = self.basis.T @ np.tensordot(self.personal_blend, self.kernels.grams(), 1) @ self.basis
        return np.linalg.pinv(prior / len(self.basis) ** 2, hermitian=True)

    def place(self, x: Floats, own: Ints) -> Placed:
        """Gaussian-process regression from the tasted products, under the blends that were learned."""
        rows = self.rows(x, own)
        shared = np.tensordot(self.personal_blend, rows, 1) @ self.basis / len(self.basis)
        coordinates = shared @ self._taste_precision
        variance = self.personal_blend[:2] @ self.kernels.variances(x) + self.personal_blend[2]
        unexplained = variance - np.vecdot(coordinates, shared) + self.correction
        return Placed(self.shared.mean(rows), coordinates, np.maximum(unexplained, 0))

    def market_covariance(self, x: Floats, own: Ints) -> Floats:
        rows = np.tensordot(self.shared.blend, self.rows(x, own), 1)
        tasted = len(self.basis)
        known = own >= 0
        same = np.where(known[:, None] & known, (own[:, None] == own) - 1 / tasted, np.eye(len(own)))
        prior = np.tensordot(self.shared.blend, np.concatenate([self.kernels.among(x), [same]]), 1)
        return prior - rows @ self.shared.shrink @ rows.T

    def market_root(self, x: Floats, own: Ints) -> Floats:
        return factorised(self.market_covariance(x, own) + 1e-12 * np.eye(len(x)))


@dataclass(frozen=True, eq=False)
class PooledModel:
    """Everyone's taste, and the space of products that it weighs.

    Attributes:
        x, own: the study's products as `ProductSpace` takes them.
        mixture: of tastes; it has one part unless the verdict is segments.
        prior_means, tastes: by consumer, the prior shift from demographics, and the posterior mean.
    """

    space: ProductSpace
    x: Floats
    own: Ints
    mixture: Mixture
    noise: float
    prior_means: Floats
    tastes: Floats

    @cached_property
    def products(self) -> Placed:
        return self.space.place(self.x, self.own)

    def score(self, consumer: Ints, product: Ints) -> Floats:
        return self.products.market[product] + np.vecdot(
            self.tastes[consumer], self.products.coordinates[product]
        )

    def posterior(self, ratings: Ratings, people: Ints) -> Posterior:
        """The posterior of these people's tastes less their prior means, given the ratings that were fitted.
        It is worked out when wanted, as a covariance for everyone would make a large study heavy."""
        z = normalised(ratings)[0][np.isin(ratings.consumer, people)]
        panel = Panel(among_tasted(ratings).of_consumers(people), z, self.space.basis)
        place = np.unique(people, return_inverse=True)[1]
        residuals = (
            panel.residuals(self.products.market[ratings.tasted]).among(place).less(self.prior_means[people])
        )
        return Posterior(residuals.evidence(self.noise), self.mixture)

    def market_draws(
        self, count: int, rng: np.random.Generator, x: Floats | None = None, own: Ints | None = None
    ) -> Floats:
        """Draws of the error in the shared taste, for the study's products or for others."""
        root = self._market_root if x is None or own is None else self.space.market_root(x, own)
        return rng.normal(size=(count, root.shape[1])) @ root.T

    @cached_property
    def _market_root(self) -> Floats:
        return self.space.market_root(self.x, self.own)

    def taste_draws(self, ratings: Ratings, people: Ints, count: int, rng: np.random.Generator) -> Floats:
        """Draws by people by coordinates. Where the person-by-product interaction cannot be told from
        noise, half of the draws take it for noise, so that an interval covers both readings."""
        readings = (
            [self, self._interaction_as_noise()]
            if interaction_is_confounded(self.space.basis, ratings)
            else [self]
        )
        draws = [each.posterior(ratings, people).draws(count // len(readings), rng) for each in readings]
        return np.concatenate(draws) + self.prior_means[people]

    def _interaction_as_noise(self) -> "PooledModel":
        values, vectors = np.linalg.eigh(self.mixture.within)
        interaction = uniform_interaction(self.mixture.within)
        within = vectors * np.maximum(values - interaction, 0) @ vectors.T
        noise = self.noise + interaction * len(self.space.basis)
        return replace(self, mixture=replace(self.mixture, within=within), noise=noise)


def tasted_numbers(tasted: Mask) -> Ints:
    """Each product's number among the tasted ones, or -1."""
    return np.where(tasted, np.cumsum(tasted) - 1, -1)


def pooled_model(
    estimate: Estimate, ratings: Ratings, segments: Mixture | None, demographics: Floats
) -> PooledModel:
    """Complete an estimate with its segments or, where it has none, with what demographics foretell."""
    space = ProductSpace(estimate.kernels, estimate.basis, estimate.shared, estimate.personal_blend)
    tasted = ratings.tasted
    own = tasted_numbers(tasted)
    residuals, spread = estimate.residuals, estimate.spread
    shifts = np.zeros_like(residuals.cross)
    if segments is None:
        shifts = prior_means(residuals.posterior(spread), demographics) * (residuals.df > 0)[:, None]
    if shifts.any():
        residuals = residuals.less(shifts)
        spread = freed_spread(residuals.among(estimate.learners), spread.covariance, 50, spread)
    mixture = segments or Mixture.single(spread.covariance)
    tastes = Posterior(residuals.evidence(spread.noise), mixture).means + shifts
    tastes[residuals.df == 0] = 0
    if space.basis.shape[1] < len(space.basis) - 1:
        placed = space.place(estimate.x, own)
        missed = _missed(ratings, placed, tastes, estimate.learners)
        space = replace(space, correction=missed - float(placed.unexplained[tasted].mean()))
    return PooledModel(space, estimate.x, own, mixture, spread.noise, shifts, tastes)


def _missed(ratings: Ratings, placed: Placed, tastes: Floats, people: Ints) -> float:
    """The variance of personal liking that lies outside a short basis. The kernels' weights say little
    about it, as they were learned inside. It shows in like-minded people erring alike on the same product."""
    keep = np.isin(ratings.consumer, people)
    some, own = ratings.where(keep), tastes[ratings.consumer[keep]]
    fit = placed.market[some.product] + np.vecdot(own, placed.coordinates[some.product])
    errors, strength = normalised(ratings)[0][keep] - some.centred(fit), np.vecdot(own, own)
    alike, likeness = -float(errors**2 @ strength), -float(strength @ strength)
    for rows in np.split(np.argsort(some.product), np.cumsum(np.bincount(some.product))):
        alike += float(np.sum((errors[rows] @ own[rows]) ** 2))
        likeness += float(np.sum((own[rows].T @ own[rows]) ** 2))
    return float(np.clip(alike / max(likeness, 1e-9), LEAST_MISSED, 1) * strength.mean())


def prior_means(posterior: Posterior, demographics: Floats) -> Floats:
    """Each person's expected taste given only their standardised `demographics`, which enter one by one."""
    spread, marginal = posterior.mixture.within, posterior.marginal
    found, size = np.zeros_like(marginal.pull), len(spread)
    if not demographics.shape[1]:
        return found
    precision = np.tensordot(demographics.T**2, marginal.precision, 1)[:, None]
    prior = SHARES[:, None, None] * spread
    inner = np.eye(size) + prior @ precision
    covariance, volume = (
        np.linalg.solve(inner, np.broadcast_to(prior, inner.shape)),
        np.linalg.slogdet(inner)[1],
    )
    for _ in range(MOST_ADMITTED):
        pull = (demographics.T @ (marginal.pull - np.matvec(marginal.precision, found)))[:, None]
        slopes = np.matvec(covariance, pull)
        evidence = (np.vecdot(slopes, pull) - volume) / 2
        feature, share = np.unravel_index(evidence.argmax(), evidence.shape)
        if evidence[feature, share] < LEAST_EVIDENCE + np.log(demographics.shape[1]):
            break
        found += np.outer(demographics[:, feature], slopes[feature, share])
    return found
