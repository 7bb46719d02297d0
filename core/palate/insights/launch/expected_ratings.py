"""The rating that a person, their group or the market is expected to give a product, on the study's scale."""

import numpy as np
from scipy.special import ndtri

from palate.arrays import Floats, Ints, Mask
from palate.insights.launch.untasted import Forecaster
from palate.insights.liking import liking
from palate.models.fitted import Fitted
from palate.study.scale_use import normalised

COLUMNS = ["rating", "low", "high"]
PEOPLE_AT_ONCE = 2000


def expected_ratings(fitted: Fitted, model: str, consumer: Ints, product: Ints) -> dict[str, Floats]:
    """The expected `rating` for each pair, with the `low` and `high` ends of its 95% interval; nothing for ranks.

    The market's is the product's mean liking: the league's if it was tasted, and else its prediction. A group's is the
    same from its members' ratings. A person's is the market's, plus their own level and the pooled model's estimate
    of their own taste.

    Args:
        model: `market`, `segment`, or any other for the person.
        consumer, product: rows of the study's tables. A consumer numbered -1 gets the market's rating.
    """
    if fitted.study.ranked:
        return {}
    figures = _means(fitted, None, product)
    known = (consumer >= 0) & fitted.suite.usable[consumer]
    if model == "segment":
        labels = fitted.grouped.suite.labels
        for label in np.unique(labels[consumer[known]]):
            rows = known & (labels[consumer] == label)
            figures[rows] = _means(fitted, labels == label, product[rows])
    elif model != "market" and known.any():
        shift, variance = _personal(fitted, consumer[known], product[known])
        market, half_width = figures[known], ndtri(0.975) * np.sqrt(variance)
        sides = np.hypot(market - market[:, :1], np.outer(half_width, [0, 1, 1])) * [0, -1, 1]
        figures[known] = (market[:, 0] + shift)[:, None] + sides
    return dict(zip(COLUMNS, np.clip(figures, *liking(fitted.study, fitted.aspect).scale).T, strict=True))


def _means(fitted: Fitted, among: Mask | None, product: Ints) -> Floats:
    """Rows by `COLUMNS`: the mean liking of each product among these people."""
    forecaster = Forecaster.of(fitted.study, fitted.aspect, among)
    asked, place = np.unique(product, return_inverse=True)
    table = forecaster.liking.interval.copy()
    table.insert(0, "rating", forecaster.liking.means)
    table = table.reindex(fitted.study.products.index[asked])
    for name in table.index.difference(forecaster.liking.products):
        found = forecaster.of_study(name)
        table.loc[name] = [found.rating, *found.interval]
    return table.to_numpy(float)[place]


def _personal(fitted: Fitted, consumer: Ints, product: Ints) -> tuple[Floats, Floats]:
    """For each pair, how far the person is expected to rate above the market, in points; and its variance."""
    ratings, pooled, usable = fitted.ratings, fitted.suite.pooled, fitted.suite.usable
    everyone, coordinates = len(usable), pooled.products.coordinates
    counts = np.maximum(np.bincount(ratings.consumer, minlength=everyone), 1)
    unit = np.bincount(ratings.consumer, normalised(ratings)[1][ratings.sitting], everyone) / counts
    tastes = pooled.tastes * unit[:, None]
    tastes -= tastes[usable].mean(axis=0)

    # A person's level is their mean residual, shrunk as in a one-way model with random effects.
    rest = ratings.value - _means(fitted, None, ratings.product)[:, 0]
    rest -= np.vecdot(tastes[ratings.consumer], coordinates[ratings.product])
    levels, noise = np.bincount(ratings.consumer, rest, everyone) / counts, pooled.noise * unit**2 / counts
    between = max(float(np.mean(levels[usable] ** 2 - noise[usable])), 1e-12)
    kept = between / (between + noise)

    variance = pooled.products.unexplained[product].copy()
    people = np.unique(consumer)
    for some in np.array_split(people, -(-len(people) // PEOPLE_AT_ONCE)):
        posterior, rows = pooled.posterior(ratings, some), np.isin(consumer, some)
        apart = posterior.mixture.centres.T + posterior.shifts - posterior.means[..., None]
        covariance = posterior.covariance + apart * posterior.membership[:, None] @ apart.mT
        asked, place = np.unique(product[rows], return_inverse=True)
        doubt = np.array([np.vecdot(coordinates[asked] @ each, coordinates[asked]) for each in covariance])
        variance[rows] += doubt[np.searchsorted(some, consumer[rows]), place]
    shift = (kept * levels)[consumer] + np.vecdot(tastes[consumer], coordinates[product])
    return shift, variance * unit[consumer] ** 2 + (kept * noise)[consumer]
