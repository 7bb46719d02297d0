"""Margins of error, and corrections for asking many questions of one data set."""

from bisect import bisect
from functools import lru_cache
from string import ascii_uppercase

import numpy as np
from scipy import special

from palate.arrays import Floats, Ints, Mask
from palate.stats.letters import Letters

LEVEL = 0.05
"""How often a family of tests may report a finding where there is none."""
LOW, HIGH = "95% low", "95% high"
CORRECTED = "p-value (corrected)"
"""Column names that all tables share."""


def ratio(top: Floats | Ints | float, bottom: Floats | Ints | float) -> Floats:
    """A quotient that is NaN, without a warning, where there is nothing to divide by."""
    return np.asarray(top / np.where(np.asarray(bottom) > 0, bottom, np.nan))


def standard_error(values: Floats) -> float:
    """The standard error of the mean of independent values."""
    return float(values.std() / np.sqrt(len(values)))


def kish(weights: Floats) -> float:
    """Kish's effective sample size: how many equally weighted people would be as precise."""
    return float(ratio(weights.sum() ** 2, weights @ weights))


def margin(error: Floats, df: Floats | Ints | float) -> Floats:
    """Half the width of Student's 95% interval; NaN without a degree of freedom."""
    return error * special.stdtrit(np.where(np.asarray(df) >= 1, df, np.nan), 1 - LEVEL / 2)


def two_sided(score: Floats, df: Floats | Ints | float) -> Floats:
    """The p-value of Student's t."""
    return 2 * special.stdtr(df, -np.abs(score))


def f_p_value(quotient: Floats, above: Floats | Ints, below: Floats | Ints) -> Floats:
    """The p-value of Fisher's F; NaN without degrees of freedom."""
    return np.where(np.minimum(above, below) > 0, special.fdtrc(above, below, quotient), np.nan)


def wilson(share: Floats, size: Floats | Ints) -> tuple[Floats, Floats]:
    """Wilson's 95% interval for shares between 0 and 1."""
    pull = ratio(special.ndtri(1 - LEVEL / 2) ** 2, size)
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = (share + pull / 2 - half) / (1 + pull), (share + pull / 2 + half) / (1 + pull)
    return np.clip(low, 0, share), np.clip(high, share, 1)


def exact_interval(hits: float, size: float, level: float = LEVEL) -> tuple[float, float]:
    """Clopper and Pearson's interval for a share, by default at 95%."""
    misses = size - hits
    low = special.betaincinv(hits, misses + 1, level / 2) if hits > 0 else 0
    high = special.betaincinv(hits + 1, misses, 1 - level / 2) if misses > 0 else 1
    return float(low), float(high)


def holm(p_values: Floats, weights: Floats | None = None) -> Floats:
    """Holm's corrected p-values, in the same shape. A NaN is a test that was not made.

    Args:
        weights: each test's part of the risk, where that is not the same for all. They must not rest on its outcome.
    """
    parts = np.ones(np.size(p_values)) if weights is None else np.maximum(np.ravel(weights), 1e-12)
    flat = np.ravel(p_values) / parts
    order = np.argsort(flat)[: np.count_nonzero(~np.isnan(flat))]
    corrected = np.full(len(flat), np.nan)
    corrected[order] = np.maximum.accumulate(flat[order] * np.cumsum(parts[order][::-1])[::-1])
    return np.minimum(corrected, 1).reshape(np.shape(p_values))


def false_discovery_rates(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's corrected p-values. SciPy's own take half a second to load."""
    order = np.argsort(-p_values)
    rates = np.minimum.accumulate(p_values[order] * len(order) / np.arange(len(order), 0, -1))
    return rates[np.argsort(order)]


@lru_cache(maxsize=4096)
def tukey_threshold(means: int, df: int, level: float = LEVEL) -> float:
    """How many standard errors of a difference part two of this many means (Tukey and Kramer).

    SciPy's studentised range takes up to half a second a call; a fixed grid agrees with it in milliseconds.
    """
    if means < 2 or df < 1:
        return np.inf
    normal, step = np.linspace(-8, 8, 161, retstep=True)
    density = means * step * np.exp(-(normal**2) / 2) / np.sqrt(2 * np.pi)
    nodes, weights = special.roots_legendre(96)
    spread = np.sqrt(special.chdtri(df, (nodes + 1) / 2) / df)[:, None]

    def covered(threshold: float) -> float:
        inside = (special.ndtr(normal) - special.ndtr(normal - np.sqrt(2) * threshold * spread)) ** (
            means - 1
        )
        return float(weights @ inside @ density / 2)

    # It lies between one t test's and Bonferroni's. SciPy's root finders take far longer to load than this to run.
    low, high = special.stdtrit(df, 1 - level / np.array([2, means * (means - 1)]))
    tried = np.linspace(low, high, 2**16)
    return float(tried[bisect(tried, 1 - level, hi=len(tried) - 1, key=covered)])


def pair_threshold(rule: Letters, means: int, df: int) -> float:
    """How many standard errors of a difference part two of this many means."""
    return tukey_threshold(means if rule.test == "tukey" else min(means, 2), df, rule.level)


def told_apart(means: Floats, covariance: Floats, df: int, rule: Letters | None = None) -> Mask:
    """Which pairs of means differ significantly: by default by Tukey and Kramer's test at `LEVEL`."""
    threshold = pair_threshold(rule or Letters(), len(means), df)
    if np.isinf(threshold):
        return np.zeros(covariance.shape, bool)
    own = np.diag(covariance)
    errors = np.sqrt(np.maximum(own[:, None] + own - 2 * covariance, 0))
    return np.abs(means[:, None] - means) > threshold * errors + 1e-9 * np.abs(means).max()


def letters(apart: Mask) -> list[str] | None:
    """Letters for items in order of rank, shared by exactly the pairs that are not apart.

    None where the alphabet is too short, as nobody could read the result.
    """
    owed = ~apart
    groups: list[Mask] = []
    while owed.any():
        if len(groups) == len(ascii_uppercase):
            return None
        first, second = divmod(int(owed.argmax()), len(owed))
        group = ~apart[first] & ~apart[second]
        for item in range(len(group)):
            if group[item]:
                group &= ~apart[item]
        owed[np.ix_(group, group)] = False
        groups.append(group)
    groups.sort(key=lambda group: np.flatnonzero(group).tolist())
    return ["".join(ascii_uppercase[at] for at in np.flatnonzero(row)) for row in np.transpose(groups)]
