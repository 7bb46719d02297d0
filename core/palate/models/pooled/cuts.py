"""How tastes without segments are cut into working groups: k-means on their leading principal components.

The ratings alone give the components. Descriptors only choose among those whose variances the panel cannot tell apart,
which is where a cut would otherwise turn with every sample of people.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import null_space
from scipy.special import softmax

from palate.arrays import Floats, Ints
from palate.models.pooled.estimate import LEARNERS
from palate.models.pooled.mixture import Posterior
from palate.models.pooled.spread import Residuals, Spread, freed_spread
from palate.stats.k_means import close_groups, nearest

PROBIT = 1.702
"""The logistic curve of this slope is within 0.01 of the normal distribution function."""
TIED = 2.0
"""Standard errors of the leading variance, within which another component's is as good."""
UNDESCRIBED = 0.02
"""The weight, in a tie, of a direction that no descriptor follows. The descriptors' own first component has 1."""
SPHERE_PEOPLE, ROUNDS = 12, 10


@dataclass(frozen=True, eq=False)
class Cut:
    """Working groups as a rule: a person belongs to the centre that is nearest to her expected taste."""

    centres: Floats

    def probability(self, posterior: Posterior) -> Floats:
        """People by groups: that a person's true taste lies in each. Her own group is always her likeliest.

        The odds against each other group are those of her taste lying beyond its border with her own.
        """
        means, centres = posterior.means, self.centres
        own = centres[nearest(means, centres)]
        normals = own[:, None] - centres
        margins = np.vecdot(normals, means[:, None] - (own[:, None] + centres) / 2)
        errors = np.sqrt(np.maximum(np.vecdot(normals @ posterior.covariance, normals), 1e-24))
        return softmax(-PROBIT * margins / errors, axis=1)


@dataclass(frozen=True, eq=False)
class RatedTastes:
    """People's tastes under a prior that knows no descriptor, and no demographic. Rows are people.

    Attributes:
        spread: learned by EM from a sphere.
        means: the posterior means under it.
        scores: those under the sphere itself, which in a complete design are the ratings less the market's.
        described: the descriptors' linear kernel, in the coordinates of tastes.
    """

    spread: Spread
    means: Floats
    scores: Floats
    described: Floats

    @classmethod
    def of(cls, residuals: Residuals, described: Floats) -> Self:
        sphere = Spread(0.3 * np.eye(len(described)) / len(described), 0.5)
        some = residuals.among(np.arange(0, len(residuals.df), -(-len(residuals.df) // LEARNERS)))
        spread = freed_spread(some, sphere.covariance, SPHERE_PEOPLE, sphere, ROUNDS)
        described = described / max(np.linalg.eigvalsh(described)[-1], 1e-9)
        return cls(spread, residuals.posterior(spread).means, residuals.posterior(sphere).means, described)

    def among(self, people: Ints) -> "RatedTastes":
        return RatedTastes(self.spread, self.means[people], self.scores[people], self.described)

    def axes(self, count: int) -> Floats:
        """Orthonormal columns: the leading component, then the leading one of what it leaves, and so on."""
        centred = self.scores - self.scores.mean(axis=0)
        scatter, found = centred.T @ centred, np.zeros((len(self.described), 0))
        for _ in range(min(count, len(scatter))):
            rest = null_space(found.T) if found.size else np.eye(len(scatter))
            variances, axes = np.linalg.eigh(rest.T @ scatter @ rest)
            error = max(variances[-1], 1e-12) * np.sqrt(2 / len(centred))  # of an eigenvalue (Anderson 1963)
            tied = rest @ axes * np.exp(-(((variances[-1] - variances) / (TIED * error)) ** 2) / 4)
            weighed = tied.T @ (self.described + UNDESCRIBED * np.eye(len(scatter))) @ tied
            found = np.c_[found, rest @ axes @ np.linalg.eigh(weighed)[1][:, -1]]
        return found

    def cut(self, count: int, rng: np.random.Generator, starts: int = 8) -> Cut:
        """Largest group first. K centres span K - 1 axes (Ding and He 2004). Coincident tastes may give fewer."""
        axes = self.axes(count - 1)
        return Cut(close_groups(self.means @ axes, count, rng, starts)[1] @ axes.T)


def described_by(basis: Floats, x: Floats) -> Floats:
    """`RatedTastes.described`, from the tasted products' coordinates and features."""
    along = basis.T @ (x - x.mean(axis=0))
    return along @ along.T
