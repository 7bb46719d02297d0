from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import palate
from palate.study.bands import as_levels
from palate.study.features import Preparation, descriptor_table
from palate.study.ratings import PARTNERS, count_judgments
from tests.panels import long, study_of

servings = st.dictionaries(
    st.tuples(st.integers(0, 3), st.integers(0, 2), st.integers(0, 5)), st.integers(1, 4), min_size=1
)


@given(servings)
def test_judgments_are_the_strict_pairs_within_one_persons_session(scores):
    table = pd.DataFrame(
        [(*key, value) for key, value in scores.items()], columns=["consumer", "session", "product", "liking"]
    )
    study = palate.build_study(table)
    ratings = study.coded()
    who, what = (
        study.consumers.index.astype(int)[ratings.consumer],
        study.products.index.astype(int)[ratings.product],
    )
    found = [
        (who[a], what[a], what[b])
        for a, b in zip(ratings.judgments.better, ratings.judgments.worse, strict=True)
    ]
    naive = [
        (a[0], a[2], b[2]) for a, b in permutations(scores, 2) if a[:2] == b[:2] and scores[a] > scores[b]
    ]
    assert sorted(found) == sorted(naive)
    assert count_judgments(ratings) == len(naive)


def test_a_long_session_gives_a_linear_number_of_true_judgments():
    ratings = study_of(np.random.default_rng(0).integers(1, 10, (2, 600))).coded()
    better, worse = ratings.judgments.better, ratings.judgments.worse
    assert 0.9 * PARTNERS * 1200 < len(better) <= PARTNERS * 1200
    assert (ratings.value[better] > ratings.value[worse]).all()
    assert (ratings.consumer[better] == ratings.consumer[worse]).all()


def test_replicates_in_a_session_are_averaged():
    assert study_of([[[2, 5], [4, 4]]], ("consumer", "product", "session")).counts()["judgments"] == 2
    assert palate.build_study(pd.concat([long([[2, 4]]), long([[5, 4]])])).coded().value.tolist() == [3.5, 4]


def test_descriptors_are_standardised_with_gaps_as_the_mean_and_constants_dropped():
    table = pd.DataFrame({"fat": [1, 3, np.nan], "same": 7.0, "breed": ["a", "b", "a"]})
    preparation = Preparation.fit(table)
    x = preparation.apply(table)
    assert preparation.dropped == ("same",)
    assert x[:, 0].tolist() == [-1, 1, 0]
    assert x.shape == (3, 3) and np.array_equal(x[0, 1:], x[2, 1:])


def test_experts_are_averaged_or_kept_apart_and_explain_only_stays_out(small):
    study = small[0].study
    averaged, apart = descriptor_table(study), descriptor_table(study, by_expert=True)
    assert "breed" in study.factors and "breed" not in averaged
    assert apart.filter(like="tender (").shape[1] == 11
    assert apart.filter(like="tender (").mean(axis=1).to_numpy() == pytest.approx(averaged["tender"])


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        (["High", "Low", "Medium"], ["Low", "Medium", "High"]),
        (["day 21", "day 7", "Day 1"], ["Day 1", "day 7", "day 21"]),
        ([21.0, 7, 7, 21], ["7", "21"]),
    ],
)
def test_levels_come_in_their_natural_order(values, levels):
    assert list(as_levels(pd.Series(values)).cat.categories) == levels


def test_a_measurement_is_cut_into_three_bands_of_equal_numbers():
    assert as_levels(pd.Series(np.arange(30.0) ** 3)).value_counts().tolist() == [10, 10, 10]
