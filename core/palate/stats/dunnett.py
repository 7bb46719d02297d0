"""Dunnett's (1955) test of several treatments against one control, for any covariance of the contrasts."""

import numpy as np
from scipy import special

from palate.arrays import Floats
from palate.stats.significance import LEVEL

MOST_DRAWS = 200_000


def dunnett(
    t: Floats, covariance: Floats, df: float, sides: int = 1, draws: int = MOST_DRAWS
) -> tuple[Floats, float]:
    """The adjusted p-value of each t, and the critical value at `LEVEL`. One side is the upper one.

    The largest t is simulated with a fixed seed, as SciPy's test is for independent samples alone. Bonferroni's
    bounds hold it in the far tail, and make it exact for one treatment.
    """
    rng, count, errors = np.random.default_rng(0), len(t), np.sqrt(np.diag(covariance))
    correlation, size = covariance / np.outer(errors, errors), min(draws, 20 * draws // count)
    normal = rng.multivariate_normal(np.zeros(count), correlation, size, method="eigh", check_valid="ignore")
    if sides == 2:
        normal, t = np.abs(normal), np.abs(t)
    largest = np.sort(normal.max(axis=1) * np.sqrt(df / rng.chisquare(df, size)))
    alone = sides * special.stdtr(df, -t)
    p = np.clip(1 - np.searchsorted(largest, t) / size, alone, np.minimum(count * alone, 1))
    bounds = special.stdtrit(df, 1 - LEVEL / sides / np.array([1, count]))
    return p, float(np.clip(np.quantile(largest, 1 - LEVEL), *bounds))
