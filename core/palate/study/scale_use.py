"""Ratings with each person's use of the scale taken out, so that harsh and generous raters look alike."""

import numpy as np
from scipy.special import digamma, polygamma

from palate.arrays import Floats, Ints
from palate.study.ratings import Ratings

PERSONAL_FLOOR = 0.05
"""The least variance of log spread that people are taken to differ by."""


def normalised(ratings: Ratings) -> tuple[Floats, Floats]:
    """Ratings centred in their sitting and divided by its spread, and that spread by sitting.

    The log of a sitting's variance is taken as panel + consumer + sitting + sampling noise, and each
    part is shrunk by as much as the data suggest. Where the scale changes between sittings, the
    sitting's part is large and each is divided by nearly its own spread.
    """
    centred = ratings.centred(ratings.value)
    squares = np.bincount(ratings.sitting, centred**2)
    varied = squares > 1e-18 * np.bincount(ratings.sitting, ratings.value**2)
    spread = np.ones(len(squares))
    if varied.any():
        half = (ratings.sitting_sizes[varied] - 1) / 2
        logs = np.log(squares[varied] / (2 * half)) - digamma(half) + np.log(half)
        owner = np.unique(ratings.sitting_consumers[varied], return_inverse=True)[1]
        spread[varied] = np.exp(_shrunk(logs, polygamma(1, half), owner) / 2)
        spread[~varied] = np.median(spread[varied])
    return centred / spread[ratings.sitting], spread


def _shrunk(logs: Floats, noise: Floats, owner: Ints) -> Floats:
    """Best linear predictions under variance components estimated by moments."""
    centre = np.average(logs, weights=1 / noise)
    gaps = logs - centre
    total = max(float(np.average(gaps**2 - noise, weights=1 / noise)), PERSONAL_FLOOR)
    sittings = np.bincount(owner)
    pairs = (sittings * (sittings - 1)).sum()
    shared = ((np.bincount(owner, gaps) ** 2).sum() - (gaps**2).sum()) / pairs if pairs else total
    personal = float(np.clip(shared, PERSONAL_FLOOR, total))
    weight = 1 / (noise + total - personal)
    person = (np.bincount(owner, weight * gaps) / (np.bincount(owner, weight) + 1 / personal))[owner]
    return centre + person + (total - personal) * weight * (gaps - person)


def typical_spread(ratings: Ratings) -> float:
    """The rating points in one unit of `normalised` liking, for a typical person."""
    return float(np.median(normalised(ratings)[1]))
