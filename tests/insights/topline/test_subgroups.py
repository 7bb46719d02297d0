from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import palate
from palate.insights.topline.subgroups import dividing, subgroups
from palate.stats.interaction import interaction_test
from tests.panels import as_often_as_stated, degenerate_studies, long, public


def panel(values, names=("consumer", "product"), **demographics):
    people = pd.DataFrame({"consumer": range(len(values)), **demographics})
    return palate.build_study(long(values, names), consumers=people)


def test_the_known_answer_for_biscuits(public_data):
    (country,) = subgroups(public(public_data, "biscuits_sensmap"))
    assert (round(country.test.f, 2), country.test.df, country.test.df_error) == (19.67, 7, 2044)


def test_the_known_answers_for_a_whole_project(public_data):
    study = palate.read_study(public_data.parent / "inputs" / "whole_study" / "consumer_test.xlsx")
    gender, _, region = subgroups(study, "Overall liking")
    assert (round(region.test.f, 2), region.test.df, region.test.df_error) == (11.09, 9, 972)
    assert round(gender.test.f, 2) == 0.60 and dividing(study, "Overall liking") == [region]


@given(st.integers(0, 1000))
def test_it_is_least_squares_on_the_full_design_matrix(seed):
    rng = np.random.default_rng(seed)
    person, item = np.nonzero(rng.random((18, 5)) < 0.8)
    level, value = person % 3, rng.normal(size=len(person))

    def fit(*factors):
        design = np.hstack([np.eye(each.max() + 1)[each] for each in factors])
        effects, _, rank, _ = np.linalg.lstsq(design, value)
        return np.sum((value - design @ effects) ** 2), rank

    (shared, fewer), (own, more) = fit(person, item), fit(person, 5 * level + item)
    test = interaction_test(person, item, person, level, value, np.ones(len(value))).test
    assert (test.df, test.df_error) == (more - fewer, len(value) - more)
    assert test.f == pytest.approx((shared - own) / test.df / (own / test.df_error))


def test_personal_tastes_alone_seldom_pass_for_a_demographic():
    """They vary along one direction, where the textbook's test finds far too much."""
    rng, (person, item) = np.random.default_rng(0), np.indices((60, 8)).reshape(2, -1)
    tests = [
        interaction_test(
            person,
            item,
            person,
            person % 2,
            rng.normal(0, 0.7, 60)[person] * item + rng.normal(size=480),
            np.ones(480),
        )
        for _ in range(150)
    ]
    assert not as_often_as_stated(sum(each.test.p < 0.05 for each in tests), 150)
    assert as_often_as_stated(sum(each.p_value < 0.05 for each in tests), 150)


def test_a_wider_use_of_the_scale_is_no_difference_in_taste_and_an_opposite_order_is():
    rng, means = np.random.default_rng(1), np.linspace(-2, 2, 6)
    for slope, differ in ((1.5, False), (-1, True)):
        values = np.outer(np.resize([1, slope], 120), means) + rng.normal(size=(120, 6))
        (found,) = subgroups(panel(values, region=np.resize(["North", "South"], 120)))
        assert found.p_corrected < 0.001 and found.differ == differ


def test_numbers_are_banded_rare_levels_pooled_and_the_demographics_corrected_for():
    rng, age = np.random.default_rng(2), np.linspace(18, 80, 90)
    values = np.outer(age - 49, [0.03, -0.03, 0, 0]) + rng.normal(size=(90, 4))
    job = rng.permutation(["cook"] * 42 + ["nurse"] * 42 + list("abcdef"))
    by_age, by_job = subgroups(panel(values, age=age, job=job, code=[f"c{n}" for n in range(90)]))
    assert by_age.differ and by_age.levels.value_counts().tolist() == [30, 30, 30]
    assert by_age.p_corrected >= 2 * by_age.test.p
    assert by_job.levels.value_counts().to_dict() == {"cook": 42, "nurse": 42, "All others": 6}


def test_tasting_again_adds_no_people():
    values, region = np.random.default_rng(3).normal(size=(30, 1, 5)), np.resize(["North", "South"], 30)
    once, thrice = (
        subgroups(panel(values.repeat(times, axis=1), ("consumer", "session", "product"), region=region))[
            0
        ].test
        for times in (1, 3)
    )
    assert replace(thrice, f=once.f) == once and thrice.f == pytest.approx(once.f)


def test_people_who_taste_one_product_each_are_compared_between_people():
    rng, (product, region) = np.random.default_rng(4), np.indices((2, 2, 20))[:2].reshape(2, -1)
    values = np.full((80, 2), np.nan)
    values[np.arange(80), product] = 2.0 * (product == region) + rng.normal(size=80)
    (found,) = subgroups(panel(values, region=np.array(["North", "South"])[region]))
    assert (found.test.df, found.test.df_error, found.differ) == (1, 76, True)


def test_studies_at_the_edges_name_no_demographic():
    assert not [name for name, study in degenerate_studies().items() if dividing(study)]
