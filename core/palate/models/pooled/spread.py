"""How personal tastes spread around the shared one: w ~ N(0, Σ).

Σ starts as a blend of the product kernels, in proportions learned by marginal likelihood, and is then
freed from that blend by as much as held-out consumers bear out.
"""

from dataclasses import dataclass

import numpy as np

from palate.arrays import Floats, Ints, Mask
from palate.models.pooled.mixture import Likelihood, Mixture, Posterior

STRENGTHS = (1000.0, 200.0, 50.0, 12.0)
"""How many imaginary people hold Σ to its prior; tried from the strongest down."""
LEAST_NOISE = 0.03
DAMPING = 5.0
"""Keeps a part of the blend near its start where the ratings say little about it."""


@dataclass(frozen=True, eq=False)
class Spread:
    """The covariance of personal tastes, and the variance of a rating around its taste."""

    covariance: Floats
    noise: float


@dataclass(frozen=True, eq=False)
class Residuals:
    """Each person's sufficient statistics: XᵀX, Xᵀr, rᵀr and the degrees of freedom."""

    gram: Floats
    cross: Floats
    squares: Floats
    df: Floats

    def among(self, people: Ints | Mask) -> "Residuals":
        return Residuals(self.gram[people], self.cross[people], self.squares[people], self.df[people])

    def less(self, tastes: Floats) -> "Residuals":
        """What is left once these personal tastes are taken out too."""
        cross = self.cross - np.matvec(self.gram, tastes)
        return Residuals(self.gram, cross, self.squares - np.vecdot(tastes, self.cross + cross), self.df)

    def evidence(self, noise: float) -> Likelihood:
        return Likelihood(self.gram / noise, self.cross / noise)

    def posterior(self, spread: Spread) -> Posterior:
        return Posterior(self.evidence(spread.noise), Mixture.single(spread.covariance))

    def log_likelihood(self, spread: Spread) -> Floats:
        return (
            self.posterior(spread).log_likelihood
            - (self.squares / spread.noise + self.df * np.log(spread.noise)) / 2
        )

    def noise(self, posterior: Posterior) -> float:
        """The unexplained squares over the degrees of freedom that personal tastes did not use up."""
        left = self.less(posterior.means).squares.sum()
        used = np.vdot(posterior.covariance, posterior.evidence.precision)
        return max(float((left + 0.5) / (self.df.sum() - used + 1)), LEAST_NOISE)


def blended_spread(
    residuals: Residuals, parts: Floats, rounds: int = 6, ceilings: Floats | float = np.inf
) -> tuple[Spread, Floats]:
    """The best Σ that is a positive blend of `parts`, each of unit trace or zero; and that blend.

    It is found by Fisher scoring on the logs of the weights.
    """
    blend = np.minimum(np.full(len(parts), 0.3 / len(parts)), ceilings)
    noise = residuals.noise(residuals.posterior(Spread(np.tensordot(blend, parts, 1), 0.5)))
    for _ in range(rounds):
        posterior = residuals.posterior(Spread(np.tensordot(blend, parts, 1), noise))
        marginal, scaled = posterior.marginal, blend[:, None, None] * parts
        slope = np.tensordot(scaled, marginal.pull.T @ marginal.pull - marginal.precision.sum(axis=0), 2) / 2
        each = marginal.precision @ scaled[:, None]
        information = np.tensordot(each, each, axes=([1, 2, 3], [1, 3, 2])) / 2
        step = np.linalg.solve(information + DAMPING * np.eye(len(parts)), slope)
        blend, noise = np.minimum(blend * np.exp(np.clip(step, -1, 1)), ceilings), residuals.noise(posterior)
    return Spread(np.tensordot(blend, parts, 1), noise), blend


def freed_spread(
    residuals: Residuals, prior: Floats, strength: float, spread: Spread, rounds: int = 6
) -> Spread:
    """EM for a full Σ, from `spread`, with `strength` imaginary people drawn from the prior."""
    for _ in range(rounds):
        posterior = residuals.posterior(spread)
        covariance = (posterior.scatter() + strength * prior) / (len(residuals.df) + strength)
        spread = Spread(covariance, residuals.noise(posterior))
    return spread


def tuned_spread(residuals: Residuals, prior: Spread, fold: Ints) -> tuple[Spread, Floats, list[Spread]]:
    """Σ at the strength that best predicts held-out consumers; each one's held-out log-likelihood; and Σ
    without each fold."""
    held, without = np.zeros((len(STRENGTHS), len(fold))), []
    for index in np.unique(fold):
        train, test, spread = residuals.among(fold != index), residuals.among(fold == index), prior
        for row, strength in enumerate(STRENGTHS):
            spread = freed_spread(train, prior.covariance, strength, spread)
            held[row, fold == index] = test.log_likelihood(spread)
            without.append(spread)
    best, spread = int(held.sum(axis=1).argmax()), prior
    for strength in STRENGTHS[: best + 1]:
        spread = freed_spread(residuals, prior.covariance, strength, spread)
    return spread, held[best], without[best :: len(STRENGTHS)]
