import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from palate.insights.panel.sensory_map import sensory_map
from tests.panels import expert_scores, study_of

pytestmark = pytest.mark.filterwarnings("error")


def test_the_map_is_the_pca_of_standardised_means():
    values = np.random.default_rng(0).normal(size=(5, 9, 2, 6)) * np.arange(1, 7)
    result = sensory_map(study_of(np.ones((1, 1)), experts=expert_scores(values)))
    means = values.mean(axis=(0, 2))
    pca = PCA(2).fit(scale(means))
    np.testing.assert_allclose(np.abs(result.products), np.abs(pca.transform(scale(means))))
    np.testing.assert_allclose(result.shown, 100 * pca.explained_variance_ratio_)
    np.testing.assert_allclose(result.traits, np.corrcoef(means.T, result.products.T)[:6, 6:])


def test_margins_ignore_each_experts_level_and_cover_the_truth():
    rng = np.random.default_rng(0)
    truth = rng.normal(0, 3, (40, 1, 5))
    levels = rng.normal(0, 5, (12, 1, 1, 5))
    values = truth + levels - levels.mean(axis=0) + rng.normal(size=(12, 40, 1, 5))
    result = sensory_map(study_of(np.ones((1, 1)), experts=expert_scores(values)))
    assert 0.9 < (np.abs(result.profiles - truth[:, 0]) < result.margins).to_numpy().mean() < 0.99
    standard = (result.profiles - result.profiles.mean()) / result.profiles.std(ddof=0)
    axes = np.linalg.pinv(standard) @ result.products.to_numpy()
    errors = ((truth[:, 0] - result.profiles) / result.profiles.std(ddof=0)).to_numpy() @ axes
    # Points spaced evenly in angle on an ellipse lie at a squared Mahalanobis distance of 2.
    shapes = [np.cov(result.outlines[product][1:].T, ddof=0) for product in result.products.index]
    inside = [error @ np.linalg.solve(shape, error) < 2 for error, shape in zip(errors, shapes, strict=True)]
    assert np.mean(inside) >= 0.85


def test_without_experts_the_numeric_descriptors_are_mapped():
    products = pd.DataFrame(
        {
            "product": range(4),
            "fat": [1, 2, 3, np.nan],
            "salt": [4, 1, 1, 2],
            "fixed": 1,
            "brand": list("aabb"),
        }
    )
    result = sensory_map(study_of(np.ones((1, 4)), products=products))
    assert (list(result.traits.index), result.from_experts, result.outlines) == (["fat", "salt"], False, {})
    assert sensory_map(study_of(np.ones((1, 4)))) is None
