from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import palate
from benchmarks.biscuit_project import biscuit_project
from palate.findings.grades import grade
from palate.findings.subject import Subject
from palate.insights.groups import report as tastes
from palate.insights.groups.names import _by_ratings
from palate.insights.overview import who_likes_what
from palate.insights.tastes import certainty
from palate.insights.tastes import report as verdict_words
from tests.panels import study_of


def subject_of(analysis):
    return Subject(analysis.study, analysis.aspect, analysis)


@pytest.fixture(scope="module")
def regional():
    return palate.analyze(biscuit_project(seed=0).study)


def test_a_single_market_is_called_one_with_the_size_of_what_could_be_missed(one_market):
    analysis = one_market[1]
    answer = who_likes_what(subject_of(analysis))
    assert analysis.verdict == "one_market" and answer.grade == grade(answer.probability) != "unclear"
    assert answer.sentence.startswith("This is one market")
    assert f"{certainty.missed(analysis).largest:.1f} points" in answer.sentence


def test_a_few_of_the_same_people_leave_it_unclear(one_market):
    study = one_market[0].study
    few = replace(study, ratings=study.ratings[:200], consumers=study.consumers[:20])
    answer = who_likes_what(subject_of(palate.analyze(few)))
    assert answer.grade == "unclear" and "differences of up to" in answer.sentence


def test_regions_that_differ_are_not_one_market_and_are_named(regional):
    answer = who_likes_what(subject_of(regional))
    assert regional.verdict != "one_market" and regional.evidence.tastes_differ
    assert answer.sentence.startswith("Tastes differ by Region") and answer.grade == "shown"


def test_an_earlier_releases_one_market_keeps_its_verdict_but_not_its_answer(regional):
    stored = replace(regional.evidence, kind="one_market", tastes_differ=False, by_demographic=False)
    earlier = replace(regional, evidence=stored, grouping=None)
    assert earlier.summary()["verdict"] == "one_market"
    assert who_likes_what(subject_of(earlier)).sentence.startswith("Tastes differ by Region")
    assert verdict_words.headline(earlier).startswith("Tastes differ by Region")
    assert any("Analyse the study again" in line for line in verdict_words.reasons(earlier))


def test_an_earlier_releases_unstable_segments_are_not_said_to_stand_apart(small):
    firm = small[1].grouped
    loose = replace(firm, segmentation=replace(firm.segmentation, stability=np.array([0.64, 0.43])))
    assert "stand apart" in verdict_words.headline(firm) and "stand apart" not in verdict_words.headline(
        loose
    )
    assert [who_likes_what(subject_of(each)).grade == "unclear" for each in (firm, loose)] == [False, True]


def test_a_groups_favourite_and_table_are_its_members_means(everyday_panel):
    analysis = everyday_panel[1]
    rated = analysis.study.ratings.merge(analysis.groups)
    means = rated.pivot_table("liking", "product", "group", observed=True)
    found = tastes.groups_finding(subject_of(analysis))
    assert found.details["Liking by group"].to_numpy() == pytest.approx(means.to_numpy())
    assert [each.split(", ")[0] for each in found.tables["Groups"]["Favourites"]] == list(means.idxmax())
    assert who_likes_what(subject_of(analysis)).products == tuple(means.idxmax().unique())


@pytest.mark.parametrize(
    ("second", "names"),
    [
        ([3, 8, 5], ["Sample 0 fans", "Sample 1 fans"]),
        ([8, 9, 5], ["Sample 0 fans", "Sample 1 fans"]),
        ([9, 2, 1], ["easy-going tasters", "Sample 0 fans"]),
    ],
)
def test_a_product_names_a_group_only_as_its_favourite(small, second, names):
    study = study_of(
        np.repeat([[7, 5, 4], second], 6, axis=0) + np.random.default_rng(0).normal(0, 0.1, (12, 3))
    )
    fitted = replace(small[1], source=study, aspect="liking")
    groups = pd.Categorical(np.where(study.consumers.index.astype(int) < 6, "first", "second"))
    vars(fitted)["membership"] = pd.Series(groups, study.consumers.index)
    assert [" ".join(next(_by_ratings(fitted, group))) for group in ("first", "second")] == names
