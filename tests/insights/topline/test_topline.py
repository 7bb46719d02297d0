from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import palate
from palate.findings.finding import Lacking
from palate.findings.subject import Subject
from palate.insights.league.report import league
from palate.insights.topline import report as findings
from palate.insights.topline import topline
from palate.insights.topline.report import subgroups_table
from palate.insights.topline.statistics import SLOPE, carrying, jar_shares
from palate.stats.letters import Letters
from palate.stats.significance import HIGH
from tests.panels import long


def test_known_answers_of_the_simulated_project(whole_study):
    rows = topline(whole_study).set_index(["question", "subgroup", "product"]).sort_index()
    intent = rows.loc["Purchase intent (1-5)", "all"]["top_two_boxes"]
    assert intent[["Market leader", "T1", "T2"]].tolist() == pytest.approx([70, 61.8, 11.8], abs=0.05)
    assert (
        rows.loc["Overall liking", "all"]["letters"].to_dict()
        == league(whole_study).table["Letters"].to_dict()
    )
    tests = subgroups_table(whole_study, "Overall liking").set_index("demographic")
    assert tests["F"][["Region", "Gender"]].tolist() == pytest.approx([11.09, 0.60], abs=0.005)
    assert jar_shares(whole_study).sum(axis=1).to_numpy() == pytest.approx(100)
    found = findings.subgroups_side_by_side(Subject(whole_study, whole_study.aspect()))
    assert found.finding.startswith("Region changes which products are liked")


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from(["tukey", "lsd"]), st.sampled_from([90, 95]))
def test_a_subgroups_letters_are_the_textbooks(seed, test, confidence):
    values = np.random.default_rng(seed).normal(np.linspace(4, 5.5, 5), 1, (24, 5))
    people = pd.DataFrame({"consumer": range(24), "side": ["a", "b"] * 12})
    study = replace(palate.build_study(long(values), consumers=people), letters=Letters(test, confidence))
    rows, own = topline(study).query("subgroup == 'side: b'").set_index("product"), values[1::2]
    left = own - own.mean(axis=0) - own.mean(axis=1, keepdims=True) + own.mean()
    factor = (
        stats.t.ppf(0.5 + confidence / 200, 44) * 2**0.5
        if test == "lsd"
        else stats.studentized_range.ppf(confidence / 100, 5, 44)
    )
    least = factor * np.sqrt(np.sum(left**2) / 44 / 12)
    for first, second in combinations(range(5), 2):
        shared = set(rows["letters"][str(first)]) & set(rows["letters"][str(second)])
        assert bool(shared) == (abs(own[:, first].mean() - own[:, second].mean()) < least)


def test_weights_weigh_means_and_boxes_and_the_control_is_marked():
    rng = np.random.default_rng(0)
    values, weights = np.clip(rng.normal([3, 5, 5, 7], 1.5, (60, 4)).round(), 1, 9), rng.uniform(0.2, 3, 60)
    people = pd.DataFrame({"consumer": range(60), "w": weights})
    study = palate.build_study(long(values), consumers=people, weight="w", scales={"liking": (1, 9)})
    rows = topline(study.stating(control="1")).set_index("product").sort_index()
    for name, own in {
        "mean": values,
        "top_two_boxes": 100 * (values >= 8),
        "bottom_two_boxes": 100 * (values <= 2),
    }.items():
        assert rows[name].to_numpy() == pytest.approx(np.average(own, axis=0, weights=weights))
    assert rows["control"].tolist() == ["below", "", "", "above"]


def test_a_small_base_is_flagged_and_a_demographic_with_one_subgroup_says_so():
    people = pd.DataFrame(
        {"consumer": range(40), "site": ["a"] * 33 + ["b"] * 7, "pet": ["cat"] * 39 + ["owl"]}
    )
    study = palate.build_study(long(np.random.default_rng(0).integers(1, 10, (40, 3))), consumers=people)
    assert (
        "fewer than 30 people in b"
        in findings.subgroups_side_by_side(Subject(study, "liking"), "site").cautions[0]
    )
    with pytest.raises(Lacking, match="no two subgroups"):
        findings.subgroups_side_by_side(Subject(study, "liking"), "pet")


def test_what_carries_liking_is_the_regression_within_people(whole_study):
    found, ratings = carrying(whole_study), whole_study.ratings
    answers = ratings[[found.overall, *found.table.index]]
    within = answers - answers.groupby(ratings["consumer"]).transform("mean")
    fit = sm.OLS(within.iloc[:, 0], within.iloc[:, 1:]).fit(
        cov_type="cluster", cov_kwds={"groups": pd.factorize(ratings["consumer"])[0]}, use_t=True
    )
    assert "Purchase intent (1-5)" not in found.table.index
    assert found.table[[SLOPE, HIGH]].to_numpy() == pytest.approx(
        np.c_[fit.params, fit.conf_int()[1]], abs=1e-3
    )
