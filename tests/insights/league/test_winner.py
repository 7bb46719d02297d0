from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import palate
from palate.findings.finding import BEATS
from palate.findings.grades import grade
from palate.findings.subject import Subject
from palate.insights.league.parity import BETTER, VERDICT, WORSE, parity
from palate.insights.league.report import league, ranking_test
from palate.insights.league.statistics import product_test
from palate.insights.liking import liking
from palate.insights.overview import winner
from palate.kinds.outputs import league_table
from tests.panels import as_often_as_stated, degenerate_studies, long, study_of

INPUTS = Path(__file__).parents[2] / "reading" / "inputs"
SESSIONS = ("consumer", "session", "product")


def answer(study):
    return winner(Subject(study, study.aspect()))


def panel(means, people=100, seed=0):
    ratings = long(np.random.default_rng(seed).normal(list(means.values()), 1, (people, len(means))))
    return palate.build_study(ratings.replace({"product": dict(enumerate(means))}))


def test_replicates_are_lettered_on_the_consumer_by_product_error():
    rng, parted = np.random.default_rng(0), 0
    for _ in range(40):
        values = rng.normal(size=(30, 1, 6)) + rng.normal(0, 0.4, (30, 3, 6))
        estimate, cells = liking(study_of(values, SESSIONS)), values.mean(axis=1)
        parted += estimate.apart.any()
    residuals = cells - cells.mean(axis=0) - cells.mean(axis=1, keepdims=True) + cells.mean()
    error = np.sqrt((residuals**2).sum() / 145 / 30)
    honest = stats.studentized_range.ppf(0.95, 6, 145) + stats.norm.ppf(0.8) * np.sqrt(2)
    assert as_often_as_stated(parted, 40) and estimate.detectable == pytest.approx(honest * error, rel=1e-3)


def test_no_difference_has_one_letter_and_says_what_could_have_been_missed():
    study = panel(dict.fromkeys("ABCDE", 5))
    found = answer(study)
    assert product_test(study).p > 0.05 and set(league_table(study, "liking")["letters"]) == {"A"}
    assert found.grade == "unclear" and found.sentence.startswith("No significant difference")
    assert "up to 0.5 points could have been missed" in found.points[0]


def test_every_view_has_one_leader_and_one_set_of_letters_on_a_sparse_panel():
    rng = np.random.default_rng(1)
    values = np.clip(rng.normal(np.linspace(2, 4, 7), 1, (80, 7)) + rng.normal(0, 0.5, (80, 1)), 1, 5).round()
    values[rng.random(values.shape) < 0.4], values[:, 0] = np.nan, np.nan
    values[0] = [5, 1, 1, *[np.nan] * 4]
    study = study_of(values)
    found, written, against = league(study), league_table(study, "liking"), parity(study)
    assert list(written["product"]) == list(found.table.index) == list(found.raw.index)
    assert list(written["letters"]) == list(found.table["Letters"]) == list(found.raw["Letters"])
    assert answer(study).products == (against.benchmark,) == (written["product"][0],)
    assert set(against.table.index[against.table[VERDICT] == WORSE]) >= set(
        found.apart.index[found.apart[against.benchmark]]
    )
    assert written[["product", "n", "mean"]].iloc[-1].tolist() == ["0", 1, 5]
    assert found.table[[found.measure, "95% low", "95% high"]].stack().between(1, 5).all()


def test_ranks_are_shown_as_the_file_has_them():
    study, given = palate.read_study(INPUTS / "ranks.csv"), pd.read_csv(INPUTS / "ranks.csv")
    expected = given.groupby("product")["rank"].mean().to_dict()
    found = league(study)
    assert found.table["Mean rank"].to_dict() == found.raw["Mean rank"].to_dict() == pytest.approx(expected)
    assert league_table(study, "rank").set_index("product")["mean_rank"].to_dict() == pytest.approx(expected)
    assert "mean rank 2.0" in found.finding
    assert (found.table["95% low"] <= found.table["Mean rank"]).all()


@pytest.mark.parametrize("seed", range(6))
def test_the_league_and_the_rank_test_agree(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(np.linspace(0, 0.9, 5), 1, (25, 5)).round()
    values[rng.random(values.shape) < 0.2] = np.nan
    study = study_of(stats.rankdata(values, "min", axis=1, nan_policy="omit"), ranked=True)
    found, test = league(study), ranking_test(study)
    assert found.table["Letters"].equals(test.table["Letters"])
    assert test.p < 0.05 or not found.apart.to_numpy().any()


def test_ours_are_measured_against_a_competitor():
    study = panel({"Rival brand": 7, "Mild": 6, "Bold": 5}).stating(["Rival brand"])
    assert "a competitor, is the best liked" in answer(study).sentence
    means = study.summary()["product_means"]
    assert (
        f"the best of ours, Mild, is {means['Rival brand'] - means['Mild']:.1f} points"
        in answer(study).sentence
    )
    assert parity(study.stating(["Bold"])).benchmark == "Bold"


@pytest.mark.parametrize(
    ("means", "products", "trust", "opening"),
    [
        (
            {"Old": 5, "Up": 6.5, "Also": 6, "Down": 4},
            ("Up", "Also"),
            "shown",
            "Up and Also beat the control, Old",
        ),
        ({"Old": 6, "Down": 5, "Their": 8}, ("Old",), "shown", "None of ours beats the control, Old"),
        ({"Old": 6, "Twin": 6, "Triplet": 6}, None, "unclear", "None of ours clearly beats"),
    ],
)
def test_with_a_control_the_answer_is_which_of_ours_beats_it(means, products, trust, opening):
    study = panel(means).stating(["Their"] if "Their" in means else [], "Old")
    found, verdicts = answer(study), parity(study).table[VERDICT]
    assert (found.question, found.grade) == (BEATS, trust) and found.sentence.startswith(opening)
    assert products in (None, found.products)
    assert set(verdicts.index[verdicts == BETTER]) - {"Their"} <= set(found.products)


@pytest.mark.parametrize(
    ("wins", "losses", "trust"),
    [(39, 21, "shown"), (37, 23, "likely"), (33, 27, "unclear"), (3, 0, "unclear")],
)
def test_a_paired_test_is_graded_by_the_same_rule(wins, losses, trust):
    found = answer(study_of(np.repeat([[2, 1], [1, 2]], [wins, losses], axis=0), ranked=True))
    assert (found.grade, found.products) == (trust, ("0",))
    assert ("probably" in found.sentence, "Neither" in found.sentence) == (
        trust == "likely",
        trust == "unclear",
    )


@pytest.mark.parametrize("name", degenerate_studies())
@pytest.mark.long(but=["one rating", "all the same", "one consumer"])
def test_degenerate_studies_get_an_answer_that_claims_no_winner(name):
    found = answer(degenerate_studies()[name])
    assert found.grade == grade(found.probability) != "shown" and "nan" not in " ".join(
        [found.sentence, *found.points]
    )
