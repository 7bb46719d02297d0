"""A Gaussian mixture over tastes that are seen only through noisy, incomplete ratings.

Person i's taste is wᵢ ~ N(μₖ, Σ) with k ~ π. Their ratings enter as a Gaussian likelihood
exp(sᵢᵀw - ½ wᵀHᵢw), so nothing is imputed and every step is closed form and linear in people.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from palate.arrays import Floats, Ints, Mask
from palate.convergence import unsettled
from palate.stats.k_means import k_means, nearest

PRIOR_PEOPLE = 3.0
PRIOR_WITHIN = 0.3


@dataclass(frozen=True, eq=False)
class Likelihood:
    """What each person's ratings say about their taste: `precision` is H and `pull` is s."""

    precision: Floats
    pull: Floats

    def __len__(self) -> int:
        return len(self.pull)

    def among(self, people: Ints | Mask | slice) -> "Likelihood":
        return Likelihood(self.precision[people], self.pull[people])

    def along(self, directions: Floats) -> "Likelihood":
        """The evidence about t, where w = directions · t."""
        return Likelihood(directions.T @ self.precision @ directions, self.pull @ directions)


@dataclass(frozen=True, eq=False)
class Mixture:
    """Shares π, centres μ and the covariance Σ within a segment."""

    shares: Floats
    centres: Floats
    within: Floats

    @classmethod
    def single(cls, covariance: Floats) -> "Mixture":
        return cls(np.ones(1), np.zeros((1, len(covariance))), covariance)

    def largest_first(self) -> "Mixture":
        order = np.argsort(-self.shares, kind="stable")
        return Mixture(self.shares[order], self.centres[order], self.within)


class Posterior:
    """Everyone's taste under a mixture. `covariance` is that within a segment; it is the same for each."""

    def __init__(self, evidence: Likelihood, mixture: Mixture) -> None:
        self.evidence, self.mixture = evidence, mixture
        precision = evidence.precision
        # Where everyone tasted the same products, one solution serves them all.
        alike = np.array_equal(precision[:1], precision[-1:]) and bool((precision == precision[:1]).all())
        self._inner = mixture.within @ (precision[:1] if alike else precision)
        self._inner += np.eye(len(mixture.within))
        self.covariance = np.broadcast_to(np.linalg.solve(self._inner, mixture.within[None]), precision.shape)
        drag = evidence.precision @ mixture.centres.T
        residual = evidence.pull[..., None] - drag
        self.shifts = self.covariance @ residual
        """People by dimensions by segments: how far each person lies from each centre, were it theirs."""
        at_centre = evidence.pull @ mixture.centres.T - (drag * mixture.centres.T).sum(axis=1) / 2
        joint = np.log(mixture.shares) + at_centre + (residual * self.shifts).sum(axis=1) / 2
        self._fit = np.logaddexp.reduce(joint, axis=1)
        self.membership = np.exp(joint - self._fit[:, None])

    @cached_property
    def log_likelihood(self) -> Floats:
        """Each person's marginal log-likelihood, relative to that of a taste of zero."""
        return self._fit - np.linalg.slogdet(self._inner)[1] / 2

    @cached_property
    def means(self) -> Floats:
        return np.matvec(self.shifts, self.membership) + self.membership @ self.mixture.centres

    @cached_property
    def marginal(self) -> Likelihood:
        """The evidence about a further shift in taste, with the spread within the segment integrated out."""
        precision = self.evidence.precision
        return Likelihood(
            precision - precision @ self.covariance @ precision,
            self.evidence.pull - np.matvec(precision, self.means),
        )

    def scatter(self) -> Floats:
        """The sum over people of the expected square of their distance from their centre."""
        weighted = self.shifts * self.membership[:, None]
        return self.covariance.sum(axis=0) + np.tensordot(weighted, self.shifts, axes=([0, 2], [0, 2]))

    def draws(self, count: int, rng: np.random.Generator) -> Floats:
        """Tastes that each person might have, segment and all: draws by people by dimensions."""
        people, size = self.evidence.pull.shape
        segment = (rng.random((count, people, 1)) > self.membership.cumsum(axis=1)[:, :-1]).sum(axis=2)
        roots = np.linalg.cholesky(self.covariance + 1e-10 * np.eye(size))
        scatter = (roots @ rng.normal(size=(people, size, count))).transpose(2, 0, 1)
        return self.mixture.centres[segment] + self.shifts[np.arange(people), :, segment] + scatter


def refine(evidence: Likelihood, mixture: Mixture, rounds: int = 40, final: bool = False) -> Posterior:
    """EM, for tastes scaled to a total covariance of about I. A few imaginary people keep Σ from collapsing.

    Trials may stop early, but a `final` fit that does is reported.
    """
    size = evidence.pull.shape[1]
    posterior = Posterior(evidence, mixture)
    for _ in range(rounds):
        before = posterior
        # The centres are solved for exactly: plain EM creeps when people's ratings say little.
        marginal = evidence.precision - evidence.precision @ before.covariance @ evidence.precision
        pull = evidence.pull - np.matvec(evidence.precision, np.matvec(before.covariance, evidence.pull))
        weight = (before.membership.T @ marginal.reshape(len(evidence), -1)).reshape(-1, size, size)
        pulls = (before.membership.T @ pull)[..., None]
        centres = np.linalg.solve(weight + 0.2 * np.eye(size), pulls)[..., 0]
        scatter = before.scatter() + PRIOR_PEOPLE * PRIOR_WITHIN * np.eye(size)
        within = scatter / (len(evidence) + PRIOR_PEOPLE)
        counts = before.membership.sum(axis=0) + 1
        posterior = Posterior(evidence, Mixture(counts / counts.sum(), centres, within))
        if np.abs(np.vstack([centres - before.mixture.centres, within - before.mixture.within])).max() < 3e-3:
            return posterior
    if final:
        unsettled("the segments")
    return posterior


def fit_mixture(evidence: Likelihood, count: int, rng: np.random.Generator, starts: int = 4) -> Posterior:
    """The best of several starts, with segments in order of size."""
    size = evidence.pull.shape[1]
    points = Posterior(evidence, Mixture.single(np.eye(size))).means
    trials = []
    for start in range(starts if count > 1 else 1):
        # Directions come widest first, and `count` centres span `count - 1` of them; try narrow views too.
        view = points[:, : 1 + (count - 2 - start) % size]
        labels = nearest(view, k_means(view, count, rng, starts=1))
        members = np.eye(count)[labels]
        centres = members.T @ points / np.maximum(members.sum(axis=0), 1)[:, None]
        within = np.eye(size) - centres[labels].T @ centres[labels] / len(points)
        values, vectors = np.linalg.eigh(within)
        within = vectors * np.maximum(values, 0.1) @ vectors.T
        trials.append(refine(evidence, Mixture(np.full(count, 1 / count), centres, within), rounds=4))
    best = refine(evidence, max(trials, key=lambda trial: trial.log_likelihood.sum()).mixture).mixture
    return Posterior(evidence, best.largest_first())
