import numpy as np
import pytest
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel

from benchmarks.measures import library_rankers, objectives
from palate.models.diez.rankers import merged_ranker, personal_rankers
from palate.models.kernels import cosines, feature_map, unit_scaled
from tests.panels import study_of

rng = np.random.default_rng(0)
X, ALL = rng.normal(size=(15, 4)), np.ones(15, bool)
RATINGS = study_of(
    np.where(
        rng.random((12, 15)) < 0.6,
        (rng.normal(size=(12, 4)) @ X.T + rng.normal(size=(12, 15))).round(),
        np.nan,
    )
).coded()


def test_the_papers_cosines():
    w = np.array([[-1, 0.40], [-1, 0.42], [-1, 0.80]])
    assert cosines(w, w)[np.triu_indices(3, 1)] == pytest.approx([0.9999, 0.9570, 0.9618], abs=6e-5)


def test_feature_maps_give_scikit_learns_kernels():
    x = unit_scaled(X, ALL)
    kernels = {
        "linear": x @ x.T,
        "polynomial": polynomial_kernel(x, degree=2, gamma=1) / 2,
        "rbf": rbf_kernel(x, gamma=0.5),
    }
    for name, gram in kernels.items():
        features = feature_map(X, ALL, name)
        assert features @ features.T == pytest.approx(gram, abs=1e-7)


@pytest.mark.filterwarnings("ignore:Liblinear failed")
@pytest.mark.parametrize("kernel", ["linear", "polynomial", "rbf", "interval"])
@pytest.mark.parametrize("cost", [0.05, 1, 30])
def test_rankers_reach_scikit_learns_objective(kernel, cost):
    features = feature_map(X, ALL, kernel)
    ours, theirs = (
        objectives(RATINGS, features, weights, cost)
        for weights in (
            personal_rankers(RATINGS, features, cost),
            library_rankers(RATINGS, features, cost, tol=1e-7, max_iter=200_000),
        )
    )
    assert ours == pytest.approx(theirs, rel=0.01)


def test_a_merged_ranker_is_one_persons_ranker_on_all_the_judgments():
    scores = rng.integers(1, 6, (1, 8, 15))
    alone = study_of(scores, ("consumer", "session", "product")).coded()
    together = study_of(scores[0]).coded()
    merged = merged_ranker(together, together.judgments, X)
    assert objectives(alone, X, merged[None]) == pytest.approx(
        objectives(alone, X, library_rankers(alone, X, max_iter=10**6)), rel=0.01
    )


def test_someone_with_only_ties_has_no_direction():
    weights = personal_rankers(study_of([[3] * 15, range(15)]).coded(), X)
    assert not weights[0].any() and weights[1].any()
