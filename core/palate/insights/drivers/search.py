"""Which families of attributes are linked to liking: a forward search across products, tested by permutation.

An attribute has only as many values as there are products, so a thousand consumers of six chocolates are six points.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from palate.arrays import Floats
from palate.findings.grades import UNCLEAR, grade, probability_of_effect
from palate.insights.adjusted_means import Adjusted
from palate.stats.anova import beyond, span
from palate.stats.significance import two_sided

SHUFFLES = 2000
MOST_STEPS, MOST_FAMILIES = 4, 60
FIRST_DRIVER, FURTHER_DRIVER, DIVIDER = 0.72, 0.45, 0.62
"""Prior probabilities: that some family drives liking, that one more does, and that one sets real groups apart."""


@dataclass(frozen=True)
class Slope:
    """A regression coefficient, in rating points a unit, with its standard error and degrees of freedom."""

    value: float
    error: float
    df: int

    @property
    def p(self) -> float:
        return float(two_sided(np.array(self.value / max(self.error, 1e-12)), self.df))


def slope(means: Floats, errors: Adjusted, column: Floats, held: Floats) -> Slope:
    """The least-squares slope of the products' `means` on a column, with the columns of `held` fixed.

    Its variance is that of the products about the line, but no less than the means' own, plus what people add by
    differing in this very slope. NaN where no degree of freedom is left.

    Args:
        errors: has the covariances of `means`.
    """
    known = np.c_[np.ones(len(means)), held]
    basis = beyond(column[:, None], known)
    whole = span(np.c_[known, column])
    df = min(len(means) - whole.shape[1], errors.pooled.df)
    if not basis.shape[1] or df < 1:
        return Slope(np.nan, np.nan, 0)
    weights = basis[:, 0] / (basis[:, 0] @ column)
    residuals = means - whole @ (whole.T @ means)
    products = residuals @ residuals / (len(means) - whole.shape[1]) * (weights @ weights)
    noise, people = (float(weights @ each.matrix @ weights) for each in (errors.pooled, errors.by_person))
    return Slope(float(weights @ means), float(np.sqrt(max(products, noise) + max(people - noise, 0))), df)


def search(
    means: Floats, errors: Adjusted, scores: Floats, priors: Sequence[float], searches: int = 1
) -> dict[int, float]:
    """The family that fits best, then the best with that one held fixed, and so on while they are graded.

    Each is tested against the best that any family does when the products are shuffled, and is no surer than the one
    before. The seed is fixed, so that every view reports the same probability.

    Args:
        scores: products by families, of which the first `MOST_FAMILIES` are searched.
        priors: that there is a first such family, and that there is one more.
        searches: how many such searches share the risk.

    Returns:
        By column of `scores`, the probability that the family is linked to `means`.
    """
    found: dict[int, float] = {}
    rng, probability, scores = np.random.default_rng(0), 1.0, scores[:, :MOST_FAMILIES]
    for step in range(min(MOST_STEPS, scores.shape[1])):
        held = scores[:, list(found)]
        known = np.linalg.qr(np.c_[np.ones(len(means)), held])[0]
        candidates, left = _unit(scores, known), _unit(means[:, None], known)
        best = int(np.abs(left.T @ candidates).argmax())
        if not (p_value := slope(means, errors, scores[:, best], held).p) < 0.5:
            break
        # As a correlation, the link is as strong as its p-value allows, which also counts the luck of who was asked.
        df = len(means) - step - 2
        t = -stdtrit(df, max(p_value / 2, 1e-30))
        shuffled = _unit(rng.permuted(np.repeat(left, SHUFFLES, axis=1), axis=0), known)
        rivals = np.abs(shuffled.T @ candidates).max(axis=1) >= t / np.hypot(t, np.sqrt(df)) - 1e-9
        corrected = (rivals.sum() + 1) / (SHUFFLES + 1) * searches
        probability = min(probability, probability_of_effect(corrected, priors[min(step, 1)]))
        if grade(probability) == UNCLEAR:
            break
        found[best] = probability
    return found


def _unit(columns: Floats, known: Floats) -> Floats:
    """What the orthonormal `known` leave of each column, at unit length."""
    left = columns - known @ (known.T @ columns)
    return left / np.maximum(np.linalg.norm(left, axis=0), 1e-6)
