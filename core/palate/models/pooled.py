"""The pooled model's estimation: z = b + Φw + noise, with one shared taste b and a personal w ~ N(0, Σ).

Both b and Σ get a prior that blends the product kernels, in proportions learned by marginal
likelihood. Σ is then freed from its prior by as much as held-out consumers bear out.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from palate.arrays import Floats, Ints, Mask
from palate.models.mixture import Evidence, Mixture, Posterior
from palate.study.ratings import Ratings

STRENGTHS = (1000.0, 200.0, 50.0, 12.0)
"""How many imaginary people hold Σ to its prior; tried from the strongest down."""
LEAST_NOISE = 0.03


class Panel:
    """Normalised ratings `z` of the tasted products, reduced to what the model needs from each person."""

    def __init__(self, ratings: Ratings, z: Floats, basis: Floats) -> None:
        consumers, products = ratings.shape
        self.ratings, self.z, self.basis = ratings, z, basis
        self.design = ratings.centred(basis[ratings.product])
        self.freedom = np.bincount(ratings.sitting_consumers, ratings.sitting_sizes - 1, consumers)
        self._by_consumer = _indicator(ratings.consumer, consumers)
        self.gram = np.stack(
            [self._by_consumer @ (self.design * column[:, None]) for column in self.design.T], axis=1
        )

    def residuals(self, market: Floats) -> tuple[Floats, Floats]:
        """By person, Xᵀr and rᵀr, where r is what the shared taste leaves unexplained."""
        left = self.z - self.ratings.centred(market[self.ratings.product])
        return self._by_consumer @ (self.design * left[:, None]), self._by_consumer @ left**2

    def evidence(self, market: Floats, noise: float) -> Evidence:
        return Evidence(self.gram / noise, self.residuals(market)[0] / noise)

    def market_evidence(self, covariance: Floats, noise: float) -> tuple[Floats, Floats]:
        """The precision and pull of the likelihood of b, with personal tastes integrated out."""
        ratings, (consumers, products) = self.ratings, self.ratings.shape
        served = sparse.csr_array(
            (np.ones(len(ratings)), (ratings.sitting, ratings.product)),
            (len(ratings.sitting_sizes), products),
        )
        precision = (
            np.diag(served.sum(axis=0)) - (served.T @ (served / ratings.sitting_sizes[:, None])).toarray()
        )
        posterior = Posterior(self.evidence(np.zeros(products), noise), Mixture.single(covariance))
        left = self.z - np.vecdot(self.design, posterior.means[ratings.consumer])
        size = self.basis.shape[1]
        roots = np.linalg.cholesky(posterior.covariance + 1e-10 * np.eye(size))
        for start in range(0, consumers, 500):
            rows = slice(*np.searchsorted(ratings.consumer, [start, start + 500]))
            loads = np.vecmat(self.design[rows], roots[ratings.consumer[rows]])
            columns = (ratings.consumer[rows, None] - start) * size + np.arange(size)
            spread = sparse.csr_array(
                (loads.ravel(), (np.repeat(ratings.product[rows], size), columns.ravel())),
                (products, 500 * size),
            )
            precision -= (spread @ spread.T).toarray() / noise
        return precision / noise, np.bincount(ratings.product, left, products) / noise


def _indicator(group: Ints, groups: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(group)), (group, np.arange(len(group)))), (groups, len(group)))


@dataclass(frozen=True, eq=False)
class SharedTaste:
    """The posterior of b. With prior covariance K: mean K·dual, covariance K - K·shrink·K."""

    blend: Floats
    dual: Floats
    shrink: Floats


def shared_taste(
    grams: Floats, precision: Floats, pull: Floats, blend: Floats, rounds: int = 8
) -> SharedTaste:
    """Fit the blend of kernels by MacKay's fixed point, under a faint prior that keeps every part alive."""
    for done in range(rounds + 1):
        solved = np.linalg.solve(
            np.eye(len(pull)) + precision @ np.tensordot(blend, grams, 1), np.c_[pull, precision]
        )
        dual, shrink = solved[:, 0], solved[:, 1:]
        if done < rounds:
            seen, expected = grams @ dual @ dual, np.tensordot(grams, shrink, 2)
            blend = (blend**2 * seen + FAINT * blend.mean()) / (blend * expected + FAINT)
    return SharedTaste(blend, dual, shrink)


FAINT = 0.5


@dataclass(frozen=True, eq=False)
class Spread:
    """The covariance of personal tastes, and the variance of a rating around its taste."""

    covariance: Floats
    noise: float


@dataclass(frozen=True, eq=False)
class Residuals:
    """By person: XᵀX, Xᵀr, rᵀr and the degrees of freedom."""

    gram: Floats
    cross: Floats
    squares: Floats
    freedom: Floats

    def among(self, people: Ints | Mask) -> "Residuals":
        return Residuals(self.gram[people], self.cross[people], self.squares[people], self.freedom[people])

    def posterior(self, spread: Spread) -> Posterior:
        return Posterior(
            Evidence(self.gram / spread.noise, self.cross / spread.noise), Mixture.single(spread.covariance)
        )

    def log_likelihood(self, spread: Spread) -> Floats:
        return (
            self.posterior(spread).log_likelihood
            - (self.squares / spread.noise + self.freedom * np.log(spread.noise)) / 2
        )

    def noise(self, posterior: Posterior) -> float:
        """The unexplained squares over the degrees of freedom that personal tastes did not use up."""
        means = posterior.means
        left = self.squares.sum() - np.vecdot(means, 2 * self.cross - np.matvec(self.gram, means)).sum()
        used = np.vdot(posterior.covariance, posterior.evidence.precision)
        return max(float((left + 0.5) / (self.freedom.sum() - used + 1)), LEAST_NOISE)


def blended_spread(residuals: Residuals, parts: Floats, rounds: int = 8) -> Spread:
    """The best Σ that is a positive blend of `parts`, each of unit trace."""
    blend, noise = np.full(len(parts), 0.3 / len(parts)), 0.5
    for _ in range(rounds):
        posterior = residuals.posterior(Spread(np.tensordot(blend, parts, 1), noise))
        marginal = posterior.marginal
        seen = np.tensordot(parts, marginal.pull.T @ marginal.pull, 2)
        expected = np.tensordot(parts, marginal.precision.sum(axis=0), 2)
        blend, noise = blend * (seen + 1e-9) / (expected + 1e-9), residuals.noise(posterior)
    return Spread(np.tensordot(blend, parts, 1), noise)


def freed_spread(
    residuals: Residuals, prior: Floats, strength: float, spread: Spread, rounds: int = 6
) -> Spread:
    """EM for a full Σ, from `spread`, with `strength` imaginary people drawn from the prior."""
    for _ in range(rounds):
        posterior = residuals.posterior(spread)
        covariance = (posterior.scatter() + strength * prior) / (len(residuals.freedom) + strength)
        spread = Spread(covariance, residuals.noise(posterior))
    return spread


def tuned_spread(residuals: Residuals, prior: Spread, fold: Ints) -> tuple[Spread, Floats]:
    """Σ at the strength that best predicts held-out consumers, and each one's held-out log-likelihood."""
    held = np.zeros((len(STRENGTHS), len(fold)))
    for index in np.unique(fold):
        train, test, spread = residuals.among(fold != index), residuals.among(fold == index), prior
        for row, strength in enumerate(STRENGTHS):
            spread = freed_spread(train, prior.covariance, strength, spread)
            held[row, fold == index] = test.log_likelihood(spread)
    best, spread = int(held.sum(axis=1).argmax()), prior
    for strength in STRENGTHS[: best + 1]:
        spread = freed_spread(residuals, prior.covariance, strength, spread)
    return spread, held[best]
