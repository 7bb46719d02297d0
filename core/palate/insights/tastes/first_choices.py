"""Whose first choice each product is, or each level of a factor: as counted, and as the pooled model predicts."""

import numpy as np
from scipy import sparse

from palate.arrays import Floats, Ints
from palate.insights.launch.posterior_markets import Plausible
from palate.insights.launch.shares import first_of, given_ratings, shelf_ratings, tastings
from palate.models.fitted import Fitted
from palate.stats.significance import kish, ratio


def counted(fitted: Fitted, level: Ints) -> tuple[Floats, float]:
    """By level, the share of people who rated its products highest on average, with ties split; and their effective
    number.

    Args:
        level: of each of the study's products, from 0; -1 for those that do not count.
    """
    people = np.unique(fitted.ratings.consumer[level[fitted.ratings.product] >= 0])
    given = given_ratings(fitted, np.arange(len(level)))[people]
    return np.average(_best_level(given, level), 0, fitted.weight[people]), kish(fitted.weight[people])


def predicted(fitted: Fitted, level: Ints) -> Floats:
    """The same shares if people tasted the same products again."""
    plausible = Plausible.of(fitted)
    gaps = 0 * given_ratings(fitted, np.arange(len(level)))[plausible.people]
    wins = np.mean([_best_level(each + gaps, level) for each in tastings(plausible)], axis=0)
    return np.average(wins, 0, plausible.weight)


def on_the_shelf(fitted: Fitted) -> Floats:
    """By tasted product, its share of first choice on a shelf of them all."""
    people, drawn = shelf_ratings(fitted, np.flatnonzero(fitted.ratings.tasted))
    return np.mean([np.average(first_of(each), 0, fitted.weight[people]) for each in drawn], axis=0)


def _best_level(ratings: Floats, level: Ints) -> Floats:
    """People by levels, from people by products with gaps."""
    members = sparse.csc_array(level[:, None] == np.arange(level.max() + 1), dtype=float)
    return first_of(ratio(np.nan_to_num(ratings) @ members, np.isfinite(ratings) @ members).round(10))


def among_the_best(fitted: Fitted, beaten: float) -> Floats:
    """By tasted product, the share of people who would rate it above that share of the tasted products."""
    plausible = Plausible.of(fitted)
    drawn = (ratings[:, fitted.ratings.tasted] for ratings in tastings(plausible))
    above = (each > np.quantile(each, beaten, axis=1, keepdims=True) for each in drawn)
    return np.mean([np.average(each, 0, plausible.weight) for each in above], axis=0)
