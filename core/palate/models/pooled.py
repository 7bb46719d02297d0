"""The fitted pooled model: every person's liking for every product, tasted or not, and how sure it is.

Liking is in units of a person's own spread of ratings, around the mean of the tasted products.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from palate.arrays import Floats, Ints, Mask
from palate.models.estimate import Estimate, among_tasted
from palate.models.kernels import factorised
from palate.models.leanings import leanings
from palate.models.mixture import Mixture, Posterior
from palate.models.normalise import normalised
from palate.models.shared_taste import Panel, SharedTaste
from palate.models.space import Kernels
from palate.models.spread import freed_spread
from palate.study.ratings import Ratings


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
    """What is needed to place any product, given its features, beside the tasted ones."""

    kernels: Kernels
    basis: Floats
    shared: SharedTaste
    personal_blend: Floats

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
        return Placed(
            self.shared.mean(rows), coordinates, np.maximum(variance - np.vecdot(coordinates, shared), 0)
        )

    def market_covariance(self, x: Floats, own: Ints) -> Floats:
        rows = np.tensordot(self.shared.blend, self.rows(x, own), 1)
        tasted = len(self.basis)
        known = own >= 0
        same = np.where(known[:, None] & known, (own[:, None] == own) - 1 / tasted, np.eye(len(own)))
        prior = np.tensordot(self.shared.blend, np.concatenate([self.kernels.among(x), [same]]), 1)
        return prior - rows @ self.shared.shrink @ rows.T


@dataclass(frozen=True, eq=False)
class PooledModel:
    """Attributes:
    x, own: the study's products as `ProductSpace` takes them; `products` is where it places them.
    mixture: of tastes; it has one part unless the verdict is segments.
    leanings, tastes: by consumer, the prior shift from demographics, and the posterior mean.
    """

    space: ProductSpace
    x: Floats
    own: Ints
    products: Placed
    mixture: Mixture
    noise: float
    leanings: Floats
    tastes: Floats

    def score(self, consumer: Ints, product: Ints) -> Floats:
        return self.products.market[product] + np.vecdot(
            self.tastes[consumer], self.products.coordinates[product]
        )

    def posterior(self, ratings: Ratings, people: Ints) -> Posterior:
        """Of these people's tastes less their leanings, from the ratings that the model was fitted on.
        It is worked out when wanted, as a covariance for everyone would make a large study heavy."""
        z = normalised(ratings)[0][np.isin(ratings.consumer, people)]
        panel = Panel(among_tasted(ratings).of_consumers(people), z, self.space.basis)
        place = np.unique(people, return_inverse=True)[1]
        residuals = (
            panel.residuals(self.products.market[ratings.tasted]).among(place).less(self.leanings[people])
        )
        return Posterior(residuals.evidence(self.noise), self.mixture)

    def market_draws(
        self, count: int, rng: np.random.Generator, x: Floats | None = None, own: Ints | None = None
    ) -> Floats:
        """Draws of the error in the shared taste, for the study's products or for others."""
        covariance = self.space.market_covariance(
            self.x if x is None else x, self.own if own is None else own
        )
        root = factorised(covariance + 1e-12 * np.eye(len(covariance)))
        return rng.normal(size=(count, root.shape[1])) @ root.T

    def taste_draws(self, ratings: Ratings, people: Ints, count: int, rng: np.random.Generator) -> Floats:
        """Draws by people by coordinates."""
        return self.posterior(ratings, people).draws(count, rng) + self.leanings[people]


def pooled_model(
    estimate: Estimate, tasted: Mask, segments: Mixture | None, demographics: Floats
) -> PooledModel:
    """Complete an estimate with its segments or, where it has none, with what demographics foretell."""
    space = ProductSpace(estimate.kernels, estimate.basis, estimate.shared, estimate.personal_blend)
    own = np.where(tasted, np.cumsum(tasted) - 1, -1)
    residuals, spread = estimate.residuals, estimate.spread
    shifts = np.zeros_like(residuals.cross)
    if segments is None:
        shifts = leanings(residuals.posterior(spread), demographics) * (residuals.freedom > 0)[:, None]
    if shifts.any():
        residuals = residuals.less(shifts)
        spread = freed_spread(residuals.among(estimate.learners), spread.covariance, 50, spread)
    mixture = segments or Mixture.single(spread.covariance)
    tastes = Posterior(residuals.evidence(spread.noise), mixture).means + shifts
    tastes[residuals.freedom == 0] = 0
    return PooledModel(
        space, estimate.x, own, space.place(estimate.x, own), mixture, spread.noise, shifts, tastes
    )
