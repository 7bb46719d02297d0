from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import palate
from palate.insights.panel.experts import check_experts
from tests.panels import as_often_as_stated, expert_scores, public, study_of

pytestmark = pytest.mark.filterwarnings("error")


def checked(scores):
    return check_experts(study_of(np.ones((1, 1)), experts=scores))


def sound(rng, signal=1.0, experts=10, products=7, traits=8):
    """Experts with their own levels, ranges and noise, on traits that are related."""
    truth = signal * rng.normal(size=(products, 1, 2)) @ rng.normal(size=(2, traits))
    quirks = 0.3 * rng.normal(size=(experts, products, 1, 2)) @ rng.normal(size=(2, traits))
    noise = rng.normal(size=(experts, products, 2, traits)) * rng.lognormal(0, 0.2, (experts, 1, 1, 1))
    return (truth + quirks + noise) * rng.lognormal(0, 0.2, (experts, 1, 1, 1)) + rng.normal(
        5, 1, (experts, 1, 1, traits)
    )


def sequential_anova(table, trait):
    """Mean squares of product, interaction and error, from regressions on dummy columns."""
    left = []
    for terms in (["expert"], ["expert", "product"], ["cell"]):
        design = pd.get_dummies(table.assign(cell=table["expert"] + "/" + table["product"])[terms]).to_numpy(
            float
        )
        solution, _, rank, _ = np.linalg.lstsq(design, table[trait])
        left.append([np.sum((table[trait] - design @ solution) ** 2), len(table) - rank])
    squares, df = -np.diff([*left, [0, 0]], axis=0).T
    return squares / df, df


def assert_agrees_with_anova(study):
    check = check_experts(study)
    power = []
    for trait in study.traits:
        (product, mixed, error), df = sequential_anova(study.experts, trait)
        assert check.traits.loc[trait, "F of products"] == pytest.approx(product / mixed)
        assert check.traits.loc[trait, "F of expert by product"] == pytest.approx(mixed / error)
        power.append(stats.f.sf(product / mixed, *df[:2]))
    assert check.traits["p-value (corrected)"].min() == pytest.approx(
        min(power) * len(power), rel=1e-6, abs=0
    )
    trait = study.traits[1]
    means = study.experts.pivot_table(trait, "product", "expert")
    for expert, own in study.experts.groupby("expert"):
        row, cells = check.details.loc[(expert, trait)], own.groupby("product")[trait]
        expected = stats.f_oneway(*(cell for _, cell in cells))
        assert (row["F of products"], row["p-value of telling products apart"]) == pytest.approx(
            tuple(expected)
        )
        assert row["Repeat error"] == pytest.approx(np.sqrt(cells.var().mean()))
        expected = stats.pearsonr(means[expert], means.drop(columns=expert).mean(axis=1))
        assert row[["Agreement", "95% low", "95% high"]].tolist() == pytest.approx(
            [expected.statistic, *expected.confidence_interval()]
        )


def test_agrees_with_an_independent_anova():
    assert_agrees_with_anova(
        study_of(np.ones((1, 1)), experts=expert_scores(sound(np.random.default_rng(0))))
    )


def test_agrees_with_an_independent_anova_on_chocolates(public_data):
    assert_agrees_with_anova(public(public_data, "chocolates"))


def test_gaps_give_the_least_squares_answer():
    scores = expert_scores(sound(np.random.default_rng(1))[:, :, :1]).sample(frac=0.7, random_state=0)
    study = study_of(np.ones((1, 1)), experts=scores)
    with np.errstate(divide="ignore", invalid="ignore"):
        (product, mixed, _), _ = sequential_anova(study.experts, "trait0")
    check = check_experts(study)
    assert check.traits.loc["trait0", "F of products"] == pytest.approx(product / mixed)
    assert "Repeat error" not in check.details


@pytest.mark.parametrize("fault", ["random", "constant", "reversed"])
def test_a_planted_expert_is_flagged(fault):
    rng = np.random.default_rng(2)
    values = sound(rng)
    values[3] = {"random": rng.uniform(0, 10, values[3].shape), "constant": 5, "reversed": 10 - values[3]}[
        fault
    ]
    check = checked(expert_scores(values))
    assert check.flagged == ("3",)
    assert "expert 3 " in check.finding


def test_a_random_expert_is_flagged_in_the_demo():
    study = palate.simulate(10).study
    scores = study.experts.copy()
    planted = scores["expert"] == "E05"
    scores.loc[planted, study.traits] = np.random.default_rng(0).permuted(
        scores.loc[planted, study.traits], axis=0
    )
    assert check_experts(study).flagged == ()
    assert check_experts(replace(study, experts=scores)).flagged == ("E05",)


@pytest.mark.long
def test_sound_experts_and_empty_traits_are_rarely_reported():
    rng = np.random.default_rng(0)
    flagged = sum(bool(checked(expert_scores(sound(rng, traits=4))).flagged) for _ in range(25))
    found = sum(
        checked(expert_scores(sound(rng, 0, traits=4))).traits["Separates the products"].any()
        for _ in range(25)
    )
    assert as_often_as_stated(flagged, 25)
    assert as_often_as_stated(found, 25)
