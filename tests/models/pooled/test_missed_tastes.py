import numpy as np

from palate.models.pooled.missed_tastes import missed_tastes
from palate.stats.anova import contrasts
from palate.study.ratings import Ratings, normalised


def missed(gap, people=100, products=8, seed=0):
    """Two halves who rate every product `gap` points apart, on top of a shared taste that each feels to her degree."""
    rng = np.random.default_rng(seed)
    shared, pattern = np.linspace(-1, 1, products), np.resize([1, -1, -1, 1], products)
    values = np.outer(rng.normal(1, 0.3, people), shared) + np.outer(
        np.resize([gap, -gap], people) / 2, pattern
    )
    values = rng.lognormal(0, 0.2, (people, 1)) * (values + rng.normal(0, 1.2, values.shape))
    person, product = np.indices(values.shape).reshape(2, -1)
    ratings = Ratings.collect(person, 0 * person, product, values.ravel(), values.shape)
    market = np.bincount(product, normalised(ratings)[0]) / people
    return missed_tastes(ratings, contrasts(products) * np.sqrt(products), market, rng)


def test_the_bound_covers_a_planted_gap_and_is_not_far_above_it():
    bounds = np.array([missed(0.7, seed=seed).largest for seed in range(40)])
    assert np.mean(bounds >= 0.7) >= 0.875 and np.median(bounds) < 1


def test_one_taste_is_believed_and_a_gap_that_matters_is_not():
    none, planted = (
        np.array([missed(gap, seed=seed).probability_slight for seed in range(20)]) for gap in (0, 1)
    )
    assert np.mean(none > 0.8) >= 0.7 and planted.max() < 0.8


def test_more_people_leave_less_room():
    assert missed(0, 30).largest > missed(0, 200).largest > missed(0, 1500).largest


def test_three_products_show_no_pattern():
    assert missed(1, products=3) is None
