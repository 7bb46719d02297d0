import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon
from sklearn.metrics import adjusted_rand_score

import palate
from palate.models.diez import dubnov
from palate.models.diez.tree import LANDMARKS, Splitter
from palate.models.fitted import Setup
from palate.models.kernels import cosines
from palate.validation.scores import disagreement


def groups(count, people, seed=0):
    rng = np.random.default_rng(seed)
    labels = np.arange(people) % count
    return labels, np.array([[3, 1, 0], [-3, 1, 0], [3, -1, 2], [-3, -1, -2]])[labels] + rng.normal(
        0, 0.2, (people, 3)
    )


def test_the_exact_step_is_the_jensen_shannon_divergence():
    rows = np.random.default_rng(0).dirichlet(np.ones(6), 6)
    expected = [[jensenshannon(first, second) ** 2 for second in rows] for first in rows]
    assert dubnov.exact_divergence(rows) == pytest.approx(np.array(expected), abs=1e-12)


@pytest.mark.long
def test_the_fast_step_gives_the_exact_split(beef):
    weights = beef[1].suite.weights
    distances = 1 - cosines(weights, weights)
    assert (
        adjusted_rand_score(dubnov.split(distances), dubnov.split(distances, dubnov.exact_divergence)) > 0.95
    )


def test_two_strong_segments_are_found_and_their_rejected_splits_kept(beef):
    market, analysis = beef
    tree = analysis.suite.tree
    assert adjusted_rand_score(market.segment, tree.labels()) >= 0.8
    assert tree.confidence > 0.9
    assert all(child.children and not child.accepted and child.confidence <= 0.9 for child in tree.children)


@pytest.mark.parametrize("seed", range(3))
def test_one_market_is_left_whole(seed):
    study = palate.simulate(segments=1, seed=seed).study
    assert not Setup(study, study.aspect(), palate.Settings()).training.splitter().grow().accepted


def test_the_tree_recurses_and_assigns_those_who_did_not_decide():
    labels, weights = groups(4, 2 * LANDMARKS)
    tree = Splitter(weights, np.arange(len(labels)) >= 40, np.random.default_rng(0)).grow()
    assert adjusted_rand_score(labels, tree.labels()) == 1


def test_a_number_of_groups_can_be_asked_for():
    labels, weights = groups(2, 60)
    tree = Splitter(weights, labels >= 0, np.random.default_rng(0)).grow(count=3)
    assert len(tree.clusters()) == 3 and tree.accepted_count() == 2


def test_disagreement_counts_judgments_against_the_majority():
    assert disagreement(np.array([0, 0, 1, 2]), np.array([1, 1, 0, 0])) == (25, 25)


@pytest.mark.parametrize("stand_in", ["identity", "raters"])
def test_products_need_no_descriptors(stand_in):
    market = palate.simulate(120, products=30, sessions=1, per_session=25)
    study = palate.build_study(market.study.ratings)
    training = Setup(study, study.aspect(), palate.Settings(stand_in=stand_in)).training
    assert adjusted_rand_score(market.segment, training.splitter().grow(count=2).labels()) > 0.8
    assert not training.eligible[training.described[1]].any()
