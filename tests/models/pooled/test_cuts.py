import numpy as np
import pytest
from sklearn.decomposition import PCA

import palate
from benchmarks.recurrence import recurrence, undescribed
from palate.models.pooled.cuts import RatedTastes
from palate.models.pooled.spread import Spread
from palate.models.pooled.working_groups import Summaries
from palate.validation.scores import PairErrors
from tests.panels import public


def tastes(deviations, described, seed):
    scores = np.random.default_rng(seed).normal(size=(100, len(deviations))) * deviations
    return RatedTastes(Spread(np.eye(len(deviations)), 1), scores, scores, np.diag(described))


@pytest.mark.parametrize("seed", range(5))
def test_descriptors_choose_only_among_components_that_are_tied(seed):
    bare = tastes([3, 2, 1, 1], [0, 0, 0, 0], seed)
    assert np.abs(PCA(2).fit(bare.scores).components_ @ bare.axes(2)) == pytest.approx(np.eye(2), abs=1e-6)
    assert abs(tastes([4, 1, 1, 1], [0.1, 1, 0.1, 0.1], seed).axes(1)[0, 0]) > 0.99
    assert abs(tastes([2, 2, 1, 1], [0.1, 1, 0.1, 0.1], seed).axes(1)[1, 0]) > 0.95


def gain(percent, noise=1.0):
    return PairErrors((percent + noise * np.tile([5, -5], 50)) / 100, np.ones(100))


@pytest.mark.parametrize(
    ("gains", "unaided", "first"),
    [
        ({2: gain(0.1), 3: gain(-0.2), 4: gain(0.3)}, None, []),
        ({2: gain(2), 3: gain(2.5)}, None, [2]),
        ({2: gain(0.2), 3: gain(2.5)}, None, [3]),
        ({2: gain(3, 5), 3: gain(2.5)}, None, [2]),
        ({2: gain(2), 3: gain(2.5)}, 3, [3]),
        ({2: gain(3), 3: gain(2.5)}, 3, [2]),
    ],
)
def test_groups_must_gain_beyond_chance_and_never_less_than_fewer_do(gains, unaided, first):
    assert Summaries(0, gains).counts(unaided)[:1] == first


@pytest.mark.parametrize("name", ["apples_sh", "biscuits_sensmap", "cocktail", "berries", "ham"])
def test_descriptors_overturn_neither_the_verdict_nor_the_number_of_groups(public_data, name):
    study = public(public_data, name)
    described, bare = palate.analyze(study), palate.analyze(undescribed(study))
    assert (described.verdict, described.grouped.n_segments) == (bare.verdict, bare.grouped.n_segments)
    assert bare.evidence.tastes_differ


@pytest.mark.long
def test_two_groups_recur_better_than_wards(public_data):
    study = public(public_data, "coffee_cotter")
    ours, _, ward, _ = np.mean([recurrence(study, seed) for seed in range(6)], axis=0)
    assert (ours > ward + 0.2).all()
