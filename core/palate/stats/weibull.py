"""The Weibull distribution, fitted by maximum likelihood to times that are known only within intervals."""

from dataclasses import dataclass

import numpy as np
import scipy  # which loads its slower parts on first use

from palate.arrays import Floats

WIDEST_SCALE = 8
"""Beyond it the share that has failed hardly grows with time, and no quantile can be placed."""


@dataclass(frozen=True, eq=False)
class Weibull:
    """Log time is `location` + `scale` * a smallest extreme value.

    Attributes:
        covariance: of the location and the log of the scale. `influence` is each row's on the two.
    """

    location: float
    scale: float
    covariance: Floats
    influence: Floats

    def log_quantile(self, share: float) -> tuple[float, float]:
        """The log of the time by which this share has failed, and its standard error."""
        shift = self.scale * np.log(-np.log1p(-share))
        gradient = np.array([1, shift])
        return self.location + shift, float(np.sqrt(gradient @ self.covariance @ gradient))

    def influence_on(self, share: float) -> Floats:
        """Each row's on the log of that time."""
        return self.influence @ np.array([1, self.scale * np.log(-np.log1p(-share))])

    def failed(self, times: Floats, errors: float = 0) -> Floats:
        """The share that has failed by each time, or its bound that many standard errors away."""
        z = (np.log(np.maximum(times, 1e-12)) - self.location) / self.scale
        gradient = np.column_stack([np.full(len(z), 1 / self.scale), z])
        z = z + errors * np.sqrt(np.sum(gradient @ self.covariance * gradient, axis=1))
        return -np.expm1(-np.exp(np.minimum(z, 50)))


def fit_weibull(after: Floats, by: Floats, weight: Floats) -> Weibull | None:
    """Each time lies `after` one age, which may be 0, and is over `by` another, which may be infinite.

    Unequal weights are survey weights, and get the sandwich covariance. None where the likelihood has no maximum, as
    when one moment fits every interval.
    """
    if not len(after) or after.max() <= by.min():
        return None
    ends, weight = np.array([after, by]), weight / weight.mean()
    inner = (ends > 0) & np.isfinite(ends)
    logs = np.log(np.where(inner, ends, 1))

    def likelihood(theta: Floats) -> tuple[Floats, Floats]:
        """By row, its log and the gradient of that."""
        scale = np.exp(np.clip(theta[1], -20, 20))
        z = np.clip((logs - theta[0]) / scale, -30, 6)
        survival = np.where(inner, np.exp(-np.exp(z)), ends == 0)
        density, mass = inner * np.exp(z - np.exp(z)), np.maximum(survival[0] - survival[1], 1e-200)
        slopes = np.array([density / scale, density * z])
        return np.log(mass), ((slopes[:, 0] - slopes[:, 1]) / mass).T

    def loss(theta: Floats) -> tuple[float, Floats]:
        value, gradient = likelihood(theta)
        return -weight @ value / len(weight), -weight @ gradient / len(weight)

    theta = scipy.optimize.minimize(
        loss, [logs[inner].mean(), 0], jac=True, method="BFGS", options={"gtol": 1e-9}
    ).x
    steps = 1e-5 * np.eye(2)
    information = (
        len(weight) * np.array([loss(theta + step)[1] - loss(theta - step)[1] for step in steps]) / 2e-5
    )
    if theta[1] > np.log(WIDEST_SCALE) or np.linalg.eigvalsh(information)[0] < 1e-6:
        return None
    inverse = np.linalg.inv(information)
    influence = weight[:, None] * likelihood(theta)[1] @ inverse
    covariance = influence.T @ influence if np.ptp(weight) > 0 else inverse
    return Weibull(float(theta[0]), float(np.exp(theta[1])), covariance, influence)
