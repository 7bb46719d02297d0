from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import palate
from palate.models.fitted import Setup
from palate.models.luaces import algorithm1, embedding, voronoi
from palate.models.luaces.embedding import Inputs, Problem
from palate.validation.scores import PairErrors
from tests.panels import study_of

rng = np.random.default_rng(0)
PEOPLE, PRODUCTS = rng.normal(size=(9, 2)), rng.normal(size=(7, 3))
RATINGS = study_of(PEOPLE @ PRODUCTS[:, :2].T).coded()


def problem(utility, identifiers):
    return Problem(RATINGS, Inputs(PEOPLE, identifiers), Inputs(PRODUCTS, identifiers), utility)


def error(found):
    return PairErrors.of(RATINGS, found.score(RATINGS.consumer, RATINGS.product)).percent


@pytest.mark.parametrize("utility", ["closeness", "inner", "tensor"])
@pytest.mark.parametrize("identifiers", [False, True])
@pytest.mark.parametrize("loss", [embedding.logistic, embedding.rounded_hinge])
def test_gradients_match_finite_differences(utility, identifiers, loss):
    own = problem(utility, identifiers)
    theta, direction = np.random.default_rng(1).normal(size=(2, own.rows, 3))
    above, below = (
        own.loss(theta + step * direction, RATINGS.judgments, loss, 1.0)[0] for step in (1e-6, -1e-6)
    )
    gradient = own.loss(theta, RATINGS.judgments, loss, 1.0)[1]
    assert np.vdot(gradient, direction) == pytest.approx((above - below) / 2e-6, rel=1e-5)


def test_utilities_are_the_papers_with_identifiers_as_one_hot_columns():
    own = problem("closeness", True)
    theta = rng.normal(size=(own.rows, 4))
    c, p = np.c_[np.eye(9), PEOPLE, np.ones(9)][2], np.c_[np.eye(7), PRODUCTS, np.ones(7)][5]
    wc, vp, pair = c @ theta[:12], p @ theta[12:], (np.array([2]), np.array([5]))
    assert own.embedding(theta).score(*pair) == pytest.approx(-np.sum((wc - vp) ** 2))
    assert problem("inner", True).embedding(theta).score(*pair) == pytest.approx(wc @ vp)
    w = theta[:12, :3]
    assert problem("tensor", True).embedding(w).score(*pair) == pytest.approx(
        w.ravel() @ np.kron(c, PRODUCTS[5])
    )


@pytest.mark.parametrize("utility", ["closeness", "inner", "tensor"])
def test_each_utility_learns_a_bilinear_truth(utility, small):
    training = small[1].training
    found = training.embed(utility, 10)
    ratings = training.ratings
    assert PairErrors.of(ratings, found.score(ratings.consumer, ratings.product)).percent < 22


def test_algorithm_1_learns():
    own, rng = problem("inner", False), np.random.default_rng(0)
    nu = algorithm1.best_penalty(own, 2, RATINGS.judgments, rng, iterations=40)
    assert error(algorithm1.descend(own, 2, RATINGS.judgments, [nu], rng, 40)[0]) < 25


@pytest.mark.parametrize("utility", ["closeness", "inner", "tensor"])
def test_runs_side_by_side_each_follow_the_gradient_of_the_hinge(utility):
    own, nu = problem(utility, True), np.array([0.1, 0.001, 0])
    theta = np.random.default_rng(0).normal(
        0, 0.3, (own.rows, PRODUCTS.shape[1] if utility == "tensor" else 2, 3)
    )
    found = algorithm1.step(own, theta, RATINGS.judgments, 0.5, nu)
    for run, start in enumerate(theta.transpose(2, 0, 1)):
        share, gradient = own.loss(
            start,
            RATINGS.judgments,
            lambda margins: (margins < 1, -1.0 * (margins < 1)),
            1 / len(RATINGS.judgments),
        )
        expected = start - 0.5 * (gradient + share * 2 * nu[run] * start)
        assert found[..., run] == pytest.approx(expected / max(np.linalg.norm(expected), 1))


@pytest.mark.parametrize("rate", [0.01, 1.0], ids=["inside the ball", "projected"])
def test_a_step_of_algorithm_1_is_the_printed_one(rate):
    """Eq. 8 for each violated judgment in turn, averaged, and then one projection of W and V together."""
    c, p, nu = np.c_[PEOPLE, np.ones(9)], 30 * np.c_[PRODUCTS, np.ones(7) / 30], 0.1
    theta = np.random.default_rng(2).normal(0, 0.2, (7, 2))
    w, v, updates = theta[:3].T, theta[3:].T, []
    for better, worse in zip(RATINGS.judgments.better, RATINGS.judgments.worse, strict=True):
        person, lead = c[RATINGS.consumer[better]], p[RATINGS.product[better]] - p[RATINGS.product[worse]]
        rise = np.hstack([np.outer(v @ lead, person), np.outer(w @ person, lead)]).T
        updates.append((rise - nu * 2 * theta) * ((w @ person) @ (v @ lead) < 1))
    expected = theta + rate * np.mean(updates, axis=0)
    assert not all(update.any() for update in updates) and (np.linalg.norm(expected) > 1) == (rate == 1)
    own = Problem(RATINGS, Inputs(PEOPLE, False), Inputs(30 * PRODUCTS, False), "inner")
    found = algorithm1.step(own, theta[..., None], RATINGS.judgments, rate, np.array([nu]))[..., 0]
    assert found == pytest.approx(expected / max(np.linalg.norm(expected), 1))


@pytest.mark.parametrize("market", [{"segments": 1}, {"distance": 0.6, "spread": 0.2, "seed": 2}])
def test_people_who_mostly_agree_stay_within_sight_of_the_products(market):
    study = palate.simulate(**market).study
    found = Setup(study, study.aspect(), palate.Settings()).training.embed()
    gap = np.linalg.norm(found.consumers.mean(axis=0) - found.products.mean(axis=0))
    assert gap < 4 * np.sqrt(found.products.var(axis=0).sum())


def test_the_pose_does_not_depend_on_rotation_or_reflection(beef):
    found, rated = beef[1].suite.embedding, np.arange(171)
    turn = np.array([[0.6, 0.8], [0.8, -0.6]])
    turned = replace(found, consumers=found.consumers @ turn + 3, products=found.products @ turn + 3)
    assert embedding.oriented(turned, rated).consumers == pytest.approx(found.consumers)


def area(corners):
    x, y = corners.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


@given(
    st.lists(
        st.tuples(st.integers(-2, 2), st.integers(-2, 2), st.sampled_from([0, 0, 3])), min_size=1, max_size=6
    )
)
def test_cells_tile_the_frame_and_lie_nearest_their_seed(points):
    """Few grid points, so that collinear and coincident seeds are common."""
    seeds, handicaps = np.array(points, float)[:, :2], np.array(points, float)[:, 2]
    cells = voronoi.cells(
        seeds, np.array([-3.0, -3]), np.array([3.0, 3]), handicaps if handicaps.any() else None
    )
    assert sum(map(area, cells)) == pytest.approx(36)
    for row, corners in enumerate(cells):
        for corner in corners:
            distances = ((corner - seeds) ** 2).sum(axis=1) + handicaps
            assert distances[row] <= distances.min() + 1e-9
        if len(corners) and area(corners) > 1e-9:
            assert voronoi.holding(corners.mean(axis=0)[None], seeds, handicaps) == row
