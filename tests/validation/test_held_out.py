from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import palate
from palate.insights.comparison.cross_validation import compare
from palate.insights.comparison.report import paper_layout
from palate.models.compared_models import compared_models
from palate.validation.scores import PairErrors
from palate.validation.splits import consumer_folds, product_folds, rating_folds
from tests.panels import study_of


def shuffled(**design):
    """Ratings dealt afresh within each sitting, so that nothing can be predicted."""
    study, rng = palate.simulate(seed=5, **design).study, np.random.default_rng(0)
    ratings = study.ratings.copy()
    ratings["acceptability"] = ratings.groupby(["consumer", "session"])["acceptability"].transform(
        rng.permutation
    )
    return replace(study, ratings=ratings)


@pytest.mark.parametrize(
    "design", [{}, {"products": 12, "sessions": 1, "per_session": 12}], ids=["sparse", "complete"]
)
@pytest.mark.parametrize("method", ["pooled", "tree"])
@pytest.mark.long(but=["pooled-complete"])
def test_on_shuffled_ratings_every_reported_error_is_about_half(design, method):
    analysis = palate.analyze(shuffled(**design), method=method, segments=3)
    assert analysis.evidence.kind != "segments"
    assert analysis.pair_error == pytest.approx(dict.fromkeys(analysis.pair_error, 50), abs=3.5)
    assert all(
        abs(node.percent - 50) < 2 * node.margin for node in analysis.accuracy.nodes if node.pairs.sum() > 200
    )


@pytest.mark.long
def test_on_shuffled_ratings_the_comparison_is_about_half_but_the_papers_protocol_flatters():
    study = shuffled(consumers=50, products=18, sessions=1, per_session=12)
    table = compare(study, workers=1).table
    assert len(table) == 3 * len(compared_models())
    assert table["error"].between(43, 57).all() and table["error"].mean() == pytest.approx(50, abs=3)
    leaky = compare(study, protocol="2-fold", workers=1)
    assert leaky.table["error"].min() < 42 and "flatter" in leaky.notes[-1]
    assert paper_layout([leaky]).shape == (2, 9)


@given(st.integers(1, 4), st.integers(4, 9), st.integers(0, 99))
def test_folds_hold_each_rating_out_once_and_keep_sessions_people_or_products_whole(sessions, products, seed):
    rng = np.random.default_rng(seed)
    ratings = study_of(
        rng.integers(1, 9, (6, sessions, products)), ("consumer", "session", "product")
    ).coded()
    wholes = {
        rating_folds: ratings.sitting if sessions > 1 else np.arange(len(ratings)),
        consumer_folds: ratings.consumer,
        product_folds: ratings.product,
    }
    for folds, whole in wholes.items():
        held = folds(ratings, rng)
        assert (np.sum(held, axis=0) == 1).all()
        assert not any(set(whole[fold]) & set(whole[~fold]) for fold in held)


def test_a_tie_in_the_scores_is_half_wrong():
    errors = PairErrors.of(study_of([[3, 2, 1]]).coded(), np.array([1.0, 1, 2]))
    assert (errors.wrong[0], errors.pairs[0]) == (2.5, 3)


def test_people_who_rated_three_products_are_held_out_whole():
    analysis = palate.analyze(palate.simulate(60, products=8, sessions=1, per_session=3).study)
    assert analysis.accuracy.held_out == "consumers"
    assert any("whole consumers" in warning for warning in analysis.summary()["warnings"])
