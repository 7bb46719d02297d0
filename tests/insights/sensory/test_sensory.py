import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import cochrans_q, mcnemar

import palate
from palate.findings.subject import Subject
from palate.insights.cata.statistics import (
    DROP,
    GAP,
    MUST_HAVE,
    MUST_NOT,
    cata,
    correspondence,
    gaps_from_ideal,
    must_haves,
)
from palate.insights.panel.experts import LEVEL_USED, check_experts
from palate.insights.panel.report import feedback
from palate.insights.panel.sensory_map import sensory_map
from palate.insights.sensory.external_map import external_map
from palate.insights.sensory.profile import profile
from palate.insights.sensory.report import design_costs
from palate.kinds.findings import answers
from tests.panels import expert_scores, long


def descriptive(values):
    return palate.build_study(None, experts=expert_scores(values))


@pytest.mark.parametrize(
    ("name", "known", "shown"),
    [
        ("chocolates", {"milk_f": 83.09, "sticky": 4.703}, (88.79, 7.58)),
        ("wine", {"oak": 2.622}, (38.17, 24.23)),
    ],
)
def test_known_answers_of_the_public_profiles(public_data, name, known, shown):
    study = palate.read_study(experts=public_data / "panels" / name / "experts.csv")
    found = profile(study, corrected=False)
    assert found.tests["F of products"][list(known)].tolist() == pytest.approx(list(known.values()), rel=1e-3)
    assert sensory_map(study).shown == pytest.approx(shown, abs=0.01)
    assert name != "wine" or len(found.differing) == 14 > len(profile(study).differing)


def test_letters_rest_on_the_interaction_and_alike_is_never_called_the_same():
    rng = np.random.default_rng(0)
    values = rng.normal(np.array([2, 2, 3, 6])[:, None, None], 0.5, (8, 4, 1, 2)) + rng.normal(
        0, 0.1, (8, 4, 3, 2)
    )
    found, cells = profile(descriptive(values)), values[..., 0].mean(axis=2)
    left = cells - cells.mean(axis=0) - cells.mean(axis=1, keepdims=True) + cells.mean()
    least = stats.studentized_range.ppf(0.95, 4, 21) * np.sqrt(np.sum(left**2) / 21 / 8)
    means = cells.mean(axis=0)
    assert found.means["trait0"].to_numpy() == pytest.approx(means)
    assert (found.apart["trait0"] == (np.abs(means[:, None] - means) > least)).all()
    alike = answers(Subject(descriptive(values), ""))[1]
    assert found.alike == [("0", "1")] and "does not make them the same" in alike.points[-1]


def test_gaps_and_unequal_replicates_are_allowed_for_and_their_cost_is_said():
    values = (
        np.arange(4.0)[:, None, None]
        + np.array([0, 0, 0, 0, 5.0])[:, None, None, None]
        + np.zeros((5, 4, 2, 1))
    )
    values += np.random.default_rng(0).normal(0, 0.01, values.shape)
    scores = expert_scores(values).query(
        "not (expert == 4 and product == 0) and not (expert == 1 and replicate == 1)"
    )
    study = palate.build_study(None, experts=scores)
    found, check = profile(study), check_experts(study)
    assert found.means["trait0"].diff().dropna().to_numpy() == pytest.approx(1, abs=0.02)
    assert "1 cell" in design_costs(study)[0] and "unequal" in design_costs(study)[1]
    assert "one replicate" in design_costs(descriptive(values[:, :, :1]))[0]
    assert check.experts[LEVEL_USED].idxmax() == "4" and "above the panel" in " ".join(
        feedback(check.experts, check.traits, check.details, "4")
    )


def ticked(ticks):
    ratings = long(np.random.default_rng(0).integers(1, 10, ticks.shape[:2]))
    terms = {f"term{at}": ticks[..., at].ravel() * 1.0 for at in range(ticks.shape[2])}
    return palate.build_study(ratings.assign(**terms), cata=list(terms))


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_cata_has_cochrans_q_mcnemars_letters_and_the_tables_inertia(seed):
    rng = np.random.default_rng(seed)
    ticks = rng.random((40, 4, 3)) < rng.uniform(0.1, 0.9, (4, 3))
    found, expected = cata(ticked(ticks)), cochrans_q(ticks[..., 0])
    assert found.tests.loc["term0", ["Q", "p-value"]].tolist() == pytest.approx(
        [expected.statistic, expected.pvalue]
    )
    pair = stats.contingency.crosstab(*ticks[:, :2, 0].T, levels=[[False, True]] * 2).count
    shared = set(found.letters["term0"]["0"]) & set(found.letters["term0"]["1"])
    assert bool(shared) == (max(mcnemar(pair).pvalue, expected.pvalue) >= 0.05)
    plane, counts = correspondence(found), ticks.sum(axis=0)
    assert plane.inertia == pytest.approx(stats.chi2_contingency(counts).statistic / counts.sum())
    profiles = counts / counts.sum(
        axis=1, keepdims=True
    )  # three terms span the plane, so distances are chi-square's
    distance = np.sqrt(np.sum((profiles[0] - profiles[1]) ** 2 / (counts.sum(axis=0) / counts.sum())))
    assert np.linalg.norm(plane.products.iloc[0] - plane.products.iloc[1]) == pytest.approx(distance)


def test_planted_must_haves_and_gaps_from_the_ideal_are_found():
    rng = np.random.default_rng(0)
    ticks, wanted = rng.random((2, 80, 5)) < 0.5, np.repeat(rng.random((80, 1)) < 0.5, 5, axis=1)
    liking = 5 - 2.0 * (wanted & ~ticks[0]) - 1.0 * ticks[1] + rng.normal(0, 0.5, (80, 5))
    columns = {"crisp": ticks[0], "crisp!": wanted, "burnt": ticks[1], "burnt!": 0 * wanted}
    columns |= {"salt": rng.normal([3, 4, 5, 6, 7], 1, (80, 5)), "salt!": rng.normal(5, 1, (80, 5))}
    ratings = long(liking).assign(**{name: values.ravel() * 1.0 for name, values in columns.items()})
    ideals = {name: f"{name}!" for name in ("crisp", "burnt", "salt")}
    study = palate.build_study(ratings, cata=["crisp", "burnt"], intensities=["salt"], ideals=ideals)
    clear = must_haves(study, "liking").query("Clear").set_index(["Term", "Kind"])[DROP]
    assert clear.to_dict() == pytest.approx({("crisp", MUST_HAVE): 2, ("burnt", MUST_NOT): 1}, abs=0.25)
    gaps = gaps_from_ideal(study)
    assert gaps[GAP].to_numpy() == pytest.approx([-2, -1, 0, 1, 2], abs=0.4) and not gaps["Clear"][2]


def test_the_external_map_follows_liking_and_predicts_better_than_guessing(everyday_panel):
    result = everyday_panel[1]
    found, ratings = external_map(result), result.study.ratings
    above = ratings["liking"] > ratings.groupby("consumer")["liking"].transform("mean")
    assert found.shares.corr(above.groupby(ratings["product"]).mean()) > 0.6
    assert 25 < found.error < 48 and found.own_error == result.pair_error["map"]
