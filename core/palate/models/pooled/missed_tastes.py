"""Whether personal tastes follow any pattern across products, and how large one could be.

People who share one taste leave residuals that point in no direction more than in another. The statistic is the
U-statistic of sphericity (Chen, Zhang and Zhong 2010) on each person's residuals, after her own slope on the market's
taste and against her own noise. Its size is put as a *gap*: how far apart two equal groups would rate a product.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, softmax

from palate.arrays import Floats
from palate.models.pooled.estimate import LEARNERS, among_tasted
from palate.models.pooled.shared_taste import Panel
from palate.models.pooled.spread import Residuals
from palate.study.ratings import Ratings, normalised, typical_spread

WIDEST_SCALE = 6.0
"""In spreads of a person's ratings. Sittings on different scales would otherwise make it seem vast."""
MATTERS = 0.075
"""The least gap that matters, as a share of the scale: 0.6 points of a nine-point one."""
GAPS = np.linspace(0, 0.4, 161)
USUAL_GAP, LOG_SPREAD, NO_GAP = 0.14, 0.4, 0.25
"""The prior: no gap at all in this share of markets, and else a log-normal one, as a share of the scale."""
PATTERN, SIGNS_OF_TASTES = 0.001, 0.2
"""The p-value that shows a pattern; and how unlikely slight tastes must be for a panel not to be called one market."""
DIRECTIONS, PAIRED = 8, 400


@dataclass(frozen=True)
class Missed:
    """What a panel says of personal tastes that follow a pattern across products.

    Attributes:
        probability_slight: that their gap is below `matters`.
        largest, matters: in rating points, the gap's 95% upper bound, and the least gap that matters.
        p_value: of the test of sphericity.
    """

    probability_slight: float
    largest: float
    matters: float
    p_value: float

    @property
    def shown(self) -> bool:
        """Whether there is a pattern beyond doubt, and one large enough to matter."""
        return self.p_value < PATTERN and self.probability_slight < SIGNS_OF_TASTES


def scale_length(ratings: Ratings) -> float:
    """The length of the rating scale, in standard deviations of a typical person's ratings."""
    return min(float(np.ptp(ratings.value) / typical_spread(ratings)), WIDEST_SCALE)


def missed_tastes(ratings: Ratings, basis: Floats, market: Floats, rng: np.random.Generator) -> Missed | None:
    """The posterior of the gap; None where people tasted too few products to show any pattern.

    Args:
        basis, market: the pooled model's coordinates and shared taste, for the tasted products.
    """
    people = rng.permutation(np.flatnonzero(ratings.judgment_counts))[:LEARNERS]
    z = normalised(ratings)[0][np.isin(ratings.consumer, people)]
    residuals = Panel(among_tasted(ratings).of_consumers(people), z, basis).residuals(market)
    measured = _anisotropy(_beyond_strength(residuals, basis.T @ market), rng)
    if measured is None:
        return None
    statistic, error, signal, df = measured
    length = scale_length(ratings)
    # Scaled to a noncentral chi-square, whose square root is nearly normal.
    unit = max(error, 1e-9 * signal) / np.sqrt(2 * df)
    centrality = signal * (GAPS * length / 2) ** 4 / unit
    variance = (df + 2 * centrality) / (2 * (df + centrality))
    misfit = np.sqrt(max(df + statistic / unit, 0)) - np.sqrt(df + centrality - variance)
    likelihood = -(misfit**2 / variance + np.log(variance)) / 2
    prior = softmax(-((np.log(GAPS[1:] / USUAL_GAP) / LOG_SPREAD) ** 2) / 2 - np.log(GAPS[1:]))
    posterior = softmax(likelihood + np.log(np.r_[NO_GAP, (1 - NO_GAP) * prior]))
    # A prior that is flat in the statistic's mean makes the bound a confidence limit.
    bound = softmax(likelihood[1:] + 3 * np.log(GAPS[1:])).cumsum()
    largest = GAPS[1 + np.searchsorted(bound, 0.95)]
    points = length * typical_spread(ratings)
    p_value = float(chdtrc(df, max(df + statistic / unit, 0)))
    return Missed(float(posterior[GAPS < MATTERS].sum()), float(largest * points), MATTERS * points, p_value)


def _beyond_strength(residuals: Residuals, along: Floats) -> Residuals:
    """With each person's slope on the market's taste fitted, in the coordinates that are left."""
    axes = np.linalg.qr(np.column_stack([along, np.eye(len(along))]))[0]
    gram, cross = axes.T @ residuals.gram @ axes, residuals.cross @ axes
    weight = np.maximum(gram[:, 0, 0], 1e-9)
    slopes = gram[:, 1:, 0] / weight[:, None]
    left = Residuals(
        gram[:, 1:, 1:] - slopes[:, :, None] * gram[:, None, 0, 1:],
        cross[:, 1:] - slopes * cross[:, :1],
        residuals.squares - cross[:, 0] ** 2 / weight,
        residuals.df - 1,
    )
    return left.among(left.df >= 2)


def _anisotropy(left: Residuals, rng: np.random.Generator) -> tuple[float, float, float, float] | None:
    """The statistic; its standard error under one taste; its mean under tastes of unit variance along one
    direction; and its degrees of freedom."""
    people, size = left.cross.shape
    if people < 3 or size < 2:
        return None

    def excess(cross: Floats, squares: Floats) -> Floats:
        """By person, the scatter of her residuals less what her own noise would give."""
        noise = (squares / left.df)[:, None, None] * left.gram
        return (cross[:, :, None] * cross[:, None] - noise).reshape(people, -1)

    def agreement(each: Floats) -> float:
        """The sum of the inner products of different people's rows."""
        return float(np.sum(each.sum(axis=0) ** 2) - np.vdot(each, each))

    seen = excess(left.cross, left.squares)
    products = seen[:PAIRED] @ seen[:PAIRED].T
    pairs = products[np.triu_indices(len(products), 1)]
    error = np.sqrt(2 * people * (people - 1) * np.mean(pairs**2))
    directions = np.linalg.qr(rng.normal(size=(size, min(size, DIRECTIONS))))[0].T
    signal = np.mean([agreement(excess(left.gram @ each, left.gram @ each @ each)) for each in directions])
    if signal <= 0:
        return None
    return agreement(seen), float(error), float(signal), size * (size + 1) / 2 - 1
