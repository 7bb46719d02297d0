"""Mixtures of K segments as rivals to one smooth spread of tastes, judged on held-out consumers."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from palate.arrays import Floats, Ints, Mask
from palate.models.kernels import cosines
from palate.models.pooled.estimate import Estimate
from palate.models.pooled.mixture import Likelihood, Mixture, Posterior, fit_mixture, refine
from palate.stats.significance import standard_error
from palate.validation.splits import random_folds

DIRECTIONS = 5
"""Segments are sought along this many of the directions in which tastes differ most."""
FOLDS = 4
FINAL_ROUNDS = 400


@dataclass(frozen=True, eq=False)
class Segments:
    """A mixture, and how it fares against one spread.

    mixture: along the search's directions, largest segment first.
    gains: each person's held-out log-likelihood over one spread.
    separation: the distance between the two closest centres, over the spread within a segment along that line.
    likeness: the greatest correlation between two segments' scores for the products.
    in_line: the centres lie nearly on one line, as the slices of a one-way continuum would.
    """

    mixture: Mixture
    gains: Floats
    separation: float
    likeness: float
    in_line: bool

    @property
    def count(self) -> int:
        return len(self.mixture.shares)

    @property
    def gain(self) -> float:
        return float(self.gains.mean())

    @property
    def gain_error(self) -> float:
        return standard_error(self.gains)

    def beats(self, other: "Segments") -> bool:
        """Whether its held-out likelihood is higher by more than the standard error of the difference."""
        lead = self.gains - other.gains
        return bool(lead.mean() > standard_error(lead))


class Search:
    """Tastes as w = D t + e: t, of unit covariance, may form segments, and e is plain spread."""

    def __init__(self, estimate: Estimate, rng: np.random.Generator) -> None:
        values, vectors = np.linalg.eigh(estimate.spread.covariance)
        scaled = (vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1]
        self.directions, rest = scaled[:, :DIRECTIONS], scaled[:, DIRECTIONS:]
        self.rest, self.estimate, self.rng = rest @ rest.T, estimate, rng
        whole = estimate.residuals.among(estimate.learners).evidence(estimate.spread.noise)
        self.evidence: Likelihood = Posterior(whole, Mixture.single(self.rest)).marginal.along(
            self.directions
        )
        self.fold: Ints = random_folds(len(self.evidence), FOLDS, rng)

    def fit(self, count: int, people: Mask | slice = slice(None), starts: int = 4) -> Mixture:
        return fit_mixture(self.evidence.among(people), count, self.rng, starts).mixture

    def whole(self, mixture: Mixture) -> Mixture:
        within = self.directions @ mixture.within @ self.directions.T + self.rest
        return Mixture(mixture.shares, mixture.centres @ self.directions.T, within)

    def finished(self, mixture: Mixture) -> Mixture:
        """Refine the mixture over whole tastes, until it settles."""
        return self.whole(refine(self.evidence, mixture, FINAL_ROUNDS, final=True).mixture.largest_first())

    def held_out(self, count: int) -> Floats:
        """Each person's log-likelihood under a mixture that was sought afresh without their fold."""
        scores = np.zeros(len(self.fold))
        for index in np.unique(self.fold):
            held = self.fold == index
            scores[held] = Posterior(
                self.evidence.among(held), self.fit(count, ~held, starts=2)
            ).log_likelihood
        return scores

    def tried(self, count: int, smooth: Floats) -> Segments:
        """`smooth` is `held_out` for one spread."""
        mixture = self.fit(count)
        gains = self.held_out(count) - smooth
        gaps = np.array([first - second for first, second in combinations(mixture.centres, 2)])
        separation = np.sqrt(np.vecdot(gaps, np.linalg.solve(mixture.within, gaps.T).T).min())
        whole = self.whole(mixture)
        scores = self.estimate.market + whole.centres @ self.estimate.basis.T
        likeness = cosines(scores, scores)[np.triu_indices(count, 1)].max()
        widths = np.r_[np.linalg.svdvals(whole.centres - whole.centres.mean(axis=0)), 0]
        in_line = bool(widths[1] <= 0.4 * widths[0])
        return Segments(mixture, gains, float(separation), float(likeness), in_line)
