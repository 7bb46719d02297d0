from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

import palate
from benchmarks.map import best_plane, expected_error
from palate.models.luaces import unfolding
from palate.models.luaces.unfolding import Unfolding, unfolded
from tests.panels import study_of


def closeness(people, products):
    return -((people[:, None] - products) ** 2).sum(axis=2)


def mapped(utilities, size=2):
    people, products = utilities.shape
    everyone = (np.ones(people, bool), np.ones(products, bool))
    return unfolded(utilities, np.eye(products), np.zeros((products, 0)), *everyone, size)


def wrong_pairs(truth, found):
    scores = closeness(found.consumers, found.products)
    leads = [table[:, :, None] - table[:, None] for table in (truth, scores)]
    return 100 * np.mean(leads[0] * leads[1] < 0)


@pytest.mark.parametrize("straight", [False, True])
def test_the_gradient_matches_finite_differences(straight):
    rng = np.random.default_rng(0)
    problem = replace(Unfolding.of(rng.normal(size=(20, 4)), rng.normal(size=(9, 4))), straight=straight)
    places = rng.normal(size=18)
    direction = (problem.values @ rng.normal(size=(4, 2)) if straight else rng.normal(size=18)).ravel()
    above, below = (problem.stress(places + step * direction)[0] for step in (1e-6, -1e-6))
    assert problem.stress(places)[1] @ direction == pytest.approx((above - below) / 2e-6, rel=1e-5)


def test_peoples_places_are_those_of_a_general_optimiser():
    rng = np.random.default_rng(1)
    problem, products = (
        Unfolding.of(rng.normal(size=(6, 4)), rng.normal(size=(9, 4))),
        rng.normal(size=(9, 2)) / 2,
    )

    def loss(own, utilities):
        place, strength = own[:2], own[2]
        errors = strength * closeness(place[None], products)[0] - utilities
        held = unfolding.STRENGTH_PENALTY * (strength - 1) ** 2
        return errors.var() + problem.penalty * strength**2 * place @ place + held

    bounds = [(None, None), (None, None), (unfolding.LEAST_STRENGTH, None)]
    rows = problem.weights @ problem.values.T
    best = np.array([optimize.minimize(loss, [0, 0, 1], (row,), bounds=bounds, tol=1e-14).x for row in rows])
    assert 0 < np.sum(best[:, 2] == unfolding.LEAST_STRENGTH) < len(best)
    assert problem.people(products) == pytest.approx(best[:, :2], abs=1e-3)


@pytest.mark.parametrize(("axes", "size", "least", "most"), [(2, 2, 0, 4), (3, 3, 0, 4), (3, 2, 8, 30)])
def test_planted_ideal_points_are_found_given_enough_axes(axes, size, least, most):
    rng = np.random.default_rng(2)
    truth = closeness(rng.normal(size=(80, axes)), rng.normal(size=(12, axes)))
    assert least <= wrong_pairs(truth, mapped(truth, size)) < most


@given(st.integers(1, 6), st.integers(2, 6), st.sampled_from([0, 1e-6, 1, 1e6]), st.sampled_from([2, 3]))
def test_any_small_table_gets_a_finite_map(people, products, scale, size):
    found = mapped(scale * np.random.default_rng(people).normal(size=(people, products)), size)
    assert found.products.shape == (products, size) and np.abs(found.consumers).max() < 100


def test_an_untasted_product_is_placed_by_its_descriptors_and_moves_nothing():
    rng = np.random.default_rng(3)
    x, weights, everyone = rng.normal(size=(40, 3)), rng.normal(size=(30, 3)) * [1, 1, 0], np.ones(30, bool)
    alone = unfolded(weights, x, x, everyone, np.ones(40, bool))
    both = np.vstack([x, x[:1], 10 * x[1:2]])
    found = unfolded(weights, both, both, everyone, np.arange(42) < 40)
    scores = [closeness(each.consumers, each.products) for each in (alone, found)]
    assert scores[1][:, :40] == pytest.approx(scores[0])
    assert np.linalg.norm(found.products[40] - found.products[0]) < 0.15 * found.products[:40].std()


def test_the_map_is_within_3_points_of_the_best_plane_and_beats_the_fit_to_judgments(beef):
    (market, analysis), truth = beef, beef[0].utilities()
    ours, judged = (
        expected_error(truth, each.score(*np.indices(truth.shape)), "Beef")
        for each in (analysis.suite.embedding, analysis.training.embed())
    )
    assert (
        0 < ours - expected_error(truth, best_plane(market.utilities(), "Beef"), "Beef") < 3 and ours < judged
    )


def test_two_segments_get_a_straight_map_within_sight_of_the_products(beef):
    found, latent = beef[1].suite.embedding, beef[0].latent
    linear = latent @ np.linalg.lstsq(latent, found.products - found.products.mean(axis=0))[0]
    assert linear.var(axis=0).sum() > 0.85 * found.products.var(axis=0).sum()
    assert np.linalg.norm(found.consumers.mean(axis=0)) < 4 * np.sqrt(found.products.var(axis=0).sum())


def test_held_out_errors_do_not_leak():
    """Every person has a taste of their own for each product, which their other ratings say nothing of."""
    analysis = palate.analyze(study_of(np.random.default_rng(4).normal(size=(80, 9))))
    errors = [own for name, own in analysis.accuracy.models.items() if name.startswith("map")]
    assert len(errors) == 2 and all(own.percent + own.margin > 50 for own in errors)


def test_the_fit_to_judgments_can_still_be_chosen():
    analysis = palate.analyze(palate.simulate(12, products=6).study, optimiser="lbfgs")
    ratings = (analysis.ratings.consumer, analysis.ratings.product)
    assert analysis.suite.embedding.score(*ratings) == pytest.approx(
        analysis.training.embed().score(*ratings)
    )
