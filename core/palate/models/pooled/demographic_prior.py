"""What a person's demographics say about their taste. It sharpens predictions, and never makes segments."""

import numpy as np

from palate.arrays import Floats
from palate.models.pooled.mixture import Posterior

SHARES = np.array([0.02, 0.06, 0.2, 0.6])
"""How much of the spread of tastes one demographic might account for."""
LEAST_EVIDENCE = 2.0
"""The log Bayes factor, beyond the log of the number of features tried, that admits a demographic."""
MOST_ADMITTED = 5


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
