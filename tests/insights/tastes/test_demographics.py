import numpy as np
import pandas as pd
import pytest
from scipy import stats

import palate
from palate.insights.tastes.demographics import who_is_in
from tests.panels import as_often_as_stated, segments_of, study_of

pytestmark = pytest.mark.filterwarnings("error")


def who(codes, **columns):
    people = pd.DataFrame(columns).rename_axis("consumer").reset_index()
    study = study_of(np.ones((len(people), 1)), consumers=people)
    return who_is_in(study, segments_of(study, codes))


def test_the_planted_older_segment_is_found():
    market = palate.simulate(seed=0)
    result = who_is_in(market.study, segments_of(market.study, market.segment))
    age = market.study.consumers["age"]
    assert result.phrases["Segment 1"] == [
        f"older ({age[market.segment == 0].mean():.0f} against {age.mean():.0f} on average)"
    ]
    assert result.phrases["Segment 2"][0].startswith("younger")
    assert "older" in result.finding


def test_p_values_agree_with_scipy_and_mirror_images_count_once():
    codes = np.repeat([0, 1], 40)
    sex = np.repeat(["F", "M", "F", "M"], [30, 10, 14, 26])
    income = np.random.default_rng(0).lognormal(3 + 0.7 * codes).round()
    by_sex, by_income = who(codes, sex=sex), who(codes, income=income)
    fisher = stats.fisher_exact([[30, 10], [14, 26]]).pvalue
    np.testing.assert_allclose(by_sex.table["p-value (corrected)"], fisher)
    np.testing.assert_allclose(
        by_income.table["p-value (corrected)"], stats.mannwhitneyu(income[:40], income[40:]).pvalue
    )
    assert by_sex.phrases["Segment 1"] == ["more often sex = F (75%, against 55% of the panel)"]
    assert who(codes, sex=sex, income=income).table["p-value (corrected)"].min() == pytest.approx(
        2 * min(fisher, by_income.table["p-value (corrected)"].min())
    )


def test_numeric_codes_are_levels_and_gaps_are_skipped():
    codes = np.repeat([0, 1], 50)
    gender = np.where(np.arange(100) % 10 == 0, np.nan, codes + 1)
    result = who(codes, gender=gender, percentage=np.arange(100.0))
    assert "more often gender = 2 (100%, against 50% of the panel)" in result.phrases["Segment 2"]
    assert any(phrase.startswith("higher in percentage") for phrase in result.phrases["Segment 2"])
    assert set(result.table.loc[result.table["Demographic"] == "gender", "People"]) == {45}


def test_a_column_of_names_is_no_demographic():
    assert who(np.arange(80) % 2, name=[f"Person {number}" for number in range(80)]).table.empty


def test_segments_are_matched_by_consumer_not_by_order():
    market = palate.simulate(60, products=10)
    segment = segments_of(market.study, market.segment)
    pd.testing.assert_frame_equal(
        who_is_in(market.study, segment[::-1]).table, who_is_in(market.study, segment).table
    )


@pytest.mark.long
def test_on_noise_findings_are_rare():
    rng = np.random.default_rng(0)
    found = 0
    for _ in range(50):
        columns = {f"income{copy}": rng.lognormal(0, 1.5, 90) for copy in range(3)}
        result = who(rng.choice(3, 90, p=[0.6, 0.3, 0.1]), job=rng.choice(list("abcd"), 90), **columns)
        found += any(result.phrases.values())
    assert as_often_as_stated(found, 50)
