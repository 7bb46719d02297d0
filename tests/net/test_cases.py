"""Single designs with a known answer, and rates of false findings."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import palate
from palate.cli import main
from palate.findings.choices import Choices, applicable
from palate.findings.subject import Subject
from palate.insights.difference.report import difference
from palate.insights.difference.statistics import DifferenceTest
from palate.insights.drivers.graded import grade_drivers
from palate.insights.launch import Brief, Cost, Limit, best_range
from palate.insights.league import league, product_test
from palate.insights.league.parity import against_control, parity
from palate.insights.liking import liking
from palate.insights.next_panel.report import prototypes_of
from palate.insights.rankers import ranking
from palate.insights.sensory.profile import profile
from palate.insights.sensory.report import design_cautions
from palate.insights.topline.subgroups import subgroups
from palate.kinds.findings import answers, finding_on
from palate.reports import describe
from palate.storage import Project
from palate.study.demos import DEMOS
from palate.study.everyday import everyday
from tests.net.designs import Design
from tests.panels import as_often_as_stated, long, public

CASES = Path(__file__).with_name("cases")


def read(name, **options):
    return palate.read_study(CASES / f"{name}.csv", **options)


def unfitted(study):
    return Subject(study, study.aspect())


def test_weights_enter_the_headline():
    study = read("wt")
    assert league(study).table["Mean"][["Bravo", "Alpha"]].tolist() == pytest.approx([7.15, 5.41], abs=0.005)
    result = palate.analyze(study)
    assert result.answers[0].products == result.answers[-1].products[:1] == ("Bravo",)
    assert all(result.finding(topic).finding.count("Bravo") for topic in ("Topline", "Shelf", "Map"))


def test_a_weight_of_nought_is_leaving_the_person_out_and_of_two_is_counting_her_twice():
    ratings = long(np.random.default_rng(0).integers(1, 10, (40, 5))).sample(frac=0.8, random_state=0)
    people = pd.DataFrame({"consumer": range(40), "w": np.arange(40) % 3})
    weighted = league(palate.build_study(ratings, consumers=people, weight="w")).table
    again = ratings[ratings["consumer"] % 3 == 2]
    copies = pd.concat([ratings[ratings["consumer"] % 3 > 0], again.assign(consumer=again["consumer"] + 100)])
    plain = liking(palate.build_study(copies))
    estimate = liking(palate.build_study(ratings, consumers=people, weight="w"))
    assert estimate.adjusted.means == pytest.approx(plain.adjusted.means)
    assert weighted["People"].sum() == (ratings["consumer"] % 3 > 0).sum()


@pytest.mark.long
def test_weighted_tests_hold_their_level():
    rng, found = np.random.default_rng(0), []
    for _ in range(200):
        ratings = long(rng.normal(size=(80, 1)) + rng.normal(size=(80, 5))).sample(frac=0.8, random_state=rng)
        people = pd.DataFrame(
            {"consumer": range(80), "w": rng.lognormal(0, 0.6, 80), "Region": ["N", "S"] * 40}
        )
        study = palate.build_study(ratings, consumers=people, weight="w")
        found.append(
            [product_test(study).p < 0.05, league(study).apart.any(axis=None), subgroups(study)[0].differ]
        )
    assert all(as_often_as_stated(count, 200) for count in np.sum(found, axis=0))


def test_the_topline_of_separate_cells_is_the_leagues():
    study = read("cells")
    assert finding_on(unfitted(study), "Topline").finding.startswith("Alpha scores 6.99")


def test_ranks_are_shown_with_one_as_the_best():
    result = palate.analyze(read("ranks", consumers=CASES / "ranks_consumers.csv"))
    table = next(iter(result.finding("Subgroups").tables.values()))
    assert [cell.split()[0] for cell in table.loc["Apple"]] == ["1.15", "3.88"]
    assert "cannot be measured" in result.finding("Groups").points[0]
    assert ranking(result, "C0").set_index("Product")["Their rank"]["Apple"] == 1


def test_the_topline_and_subgroups_of_a_sparse_panel(beef):
    result = beef[1]
    assert result.finding("Topline").finding.startswith(league(result.study).table.index[0])
    by_age = result.finding("Subgroups", "age")
    bases = [int(re.search(r"n = (\d+)", name)[1]) for name in by_age.tables["Liking by age"]]
    assert sum(bases) == 171 and not re.search(r"B\d{3}", " ".join([by_age.finding, *by_age.points]))


def test_weeks_over_which_products_change_are_no_replicates():
    sour = profile(read("pfweek")).means["Sour"]
    assert sour[["Alpha 0", "Bravo 0", "Alpha 8", "Bravo 8"]].tolist() == pytest.approx(
        [2.7, 6.9, 7.5, 2.6], abs=0.06
    )
    pooled = read("pfweek", kind="profile", role={"Week": "replicate"})
    assert (
        len(profile(pooled).means) == 2
        and "changed against each other between replicates on Sour" in design_cautions(pooled)[0]
    )


def test_a_session_that_runs_high_is_no_difference_between_products(tmp_path):
    palate.save(Project(read("pfsess2")), tmp_path / "study.palate")
    assert profile(palate.load(tmp_path / "study.palate").study).differing == []


def test_a_constant_attribute_leaves_the_closest_pair_alone():
    assert profile(read("profile_constant_attribute", kind="profile")).nearest == ("Oat", "Rye")


def test_the_interval_of_a_share_holds_the_truth_in_incomplete_blocks():
    shelf = (
        palate.analyze(read("bib"))
        .finding("Shelf", shelf=["Prod A", "Prod D", "Prod G"])
        .tables["Shelf shares"]
    )
    assert shelf["95% low"]["Prod D"] < 9.7 < shelf["95% high"]["Prod D"]


def test_someone_who_rated_one_product_gets_no_group_and_a_workbook_is_a_workbook(tmp_path):
    palate.save(palate.analyze(read("typing_panel"), segments=2), study := tmp_path / "study.palate")
    assert (
        main(["assign", str(study), str(CASES / "typing_new.csv"), "--out", str(tmp_path / "typed.xlsx")])
        == 0
    )
    typed = pd.read_excel(tmp_path / "typed.xlsx", engine="openpyxl").set_index("consumer")
    assert typed.loc["N1"].isna().all() and typed["group"].notna().any()


def test_a_favourites_share_is_one_figure(one_market):
    result = one_market[1]
    shares = result.finding("Shelf").tables["Shelf shares"].iloc[:, 0]
    on_map = result.finding("Map").tables["First choices"].set_index("Product").iloc[:, 0]
    assert on_map[shares.index].to_numpy() == pytest.approx(shares)
    assert best_range(result, 1, shares.index[:1], reach="favourites").reach == pytest.approx(shares.iloc[0])
    assert best_range(result, None).finding == result.finding("Best range").finding


@pytest.mark.parametrize("control", ["T1", "T3", "T5", "T8", "T9"])
def test_the_overview_and_the_benchmark_table_give_one_verdict(whole_study, control):
    study = whole_study.stating(control=control)
    challenge, table = against_control(study), parity(study).table
    verdicts = table["Verdict"][table.index.intersection(study.ours)]
    said = " ".join([challenge.finding, *challenge.points])
    assert set(verdicts.index[verdicts == "Better"]) <= set(challenge.products) and "signific" not in said
    equal = verdicts.index[verdicts.str.startswith("Equal")]
    assert not set(equal) & set(challenge.products) and not any(
        name in " ".join(challenge.points) for name in equal
    )


def test_tastes_that_differ_by_region_are_nowhere_one_market(whole_study):
    report = describe(result := palate.analyze(whole_study))
    assert "Region" in result.answers[1].sentence
    said = [
        *report.remarks,
        *(result.finding(topic).finding for topic in ("Cluster tree", "Solutions", "The market")),
    ]
    assert not any("one market" in sentence.lower() for sentence in said)


def test_a_link_that_rests_on_one_product_is_no_driver_and_nor_is_praise():
    rng, means = np.random.default_rng(0), np.r_[np.linspace(4, 5.5, 9), 8]
    ratings = long(means + rng.normal(size=(100, 10)))
    odour = np.r_[rng.permutation(np.linspace(3, 4, 9)), 9]
    products = pd.DataFrame({"product": range(10), "Odour": odour, "Sweet": means + rng.normal(0, 0.2, 10)})
    graded = grade_drivers(
        palate.build_study(ratings, products.assign(**{"Tasteful": means, "Biscuits eaten": means}))
    )
    grades = graded.links.set_index("descriptor")["grade"]
    assert (
        graded.links.set_index("descriptor")["r"]["Odour"] > 0.8
        and grades["Odour"] == "unclear" != grades["Sweet"]
    )
    assert graded.judging == ["Tasteful", "Biscuits eaten"] and len(grades) == 2


def test_the_biscuit_projects_colour_and_dryness_are_drivers_and_its_odour_is_not(public_data):
    folder = public_data / "raw" / "biscuit_project"
    study = palate.read_study(
        folder / "biscuits_consumer_test.xlsx",
        experts=folder / "biscuits_sensory_profile.xlsx",
        best={"end_liking 9pt": "low"},
        map_product={f"P{number:02}": str(number) for number in range(1, 11)},
    )
    grades = grade_drivers(study).links.set_index("descriptor")["grade"]
    assert list(grades[["External color intensity", "Dry in mouth", "Overall odor intensity"]]) == [
        "likely",
        "likely",
        "unclear",
    ]


@pytest.mark.long
def test_shuffled_factors_seldom_pass_for_drivers_of_the_coffees(public_data):
    study, rng = public(public_data, "coffee_cotter"), np.random.default_rng(0)
    mixed = (
        study.products.sample(frac=1, random_state=rng).set_axis(study.products.index) for _ in range(60)
    )
    assert np.mean([len(grade_drivers(replace(study, products=each)).leading()) > 0 for each in mixed]) <= 0.2


def test_a_what_if_has_one_scale_and_no_jump_at_a_tasted_product():
    result = palate.analyze(DEMOS["recipe"].make())
    base, (name, *_) = result.answers[0].products[0], result.study.factors
    levels = result.study.description[name]
    other = next(level for level in levels.unique() if level != levels[base])
    near, on = (result.what_if(base, {name: other + step * np.ptp(levels)}) for step in (0.004, 0))
    rises = [found.tables["What if"]["Mean liking"].diff().iloc[1] for found in (near, on)]
    assert rises[0] == pytest.approx(rises[1], abs=0.05)
    assert float(re.search(r"([\d.]+) points", on.finding)[1]) == pytest.approx(abs(rises[1]), abs=0.006)


def test_a_what_if_on_words():
    result = palate.analyze(Design(descriptors="words").study())
    assert "Flour to Rye" in result.what_if("Alder", {"Flour": "Rye"}).points[0]
    with pytest.raises(palate.InputError, match="a level for one of words"):
        result.what_if("Alder", {"Flour": 3})


def test_limits_bar_a_product_and_an_impossible_brief_is_said(one_market):
    result = one_market[1]
    leader, sweet = result.answers[0].products[0], result.study.description["sweet"]
    limited = Subject(
        result.study,
        result.aspect,
        result,
        Choices(brief=Brief(limits=(Limit("sweet", None, sweet[leader] - 0.01),))),
    )
    advice = answers(limited)[-1]
    assert advice.products and (sweet[list(advice.products)] < sweet[leader]).all()
    dear = replace(limited, choices=Choices(brief=Brief(costs=(Cost("sweet", 1),), ceiling=0.1)))
    assert "Raise the ceiling" in finding_on(dear, "Best recipe").finding
    assert "Raise the ceiling" in " ".join(answers(dear)[-1].points)


def test_roles_can_be_stated_for_one_finding_and_a_forced_competitor_lapses(one_market):
    result = one_market[1]
    leader = result.answers[0].products[0]
    assert leader not in result.finding("Best range", competitors=[leader]).finding
    with pytest.raises(palate.InputError, match='no choice "rivals"'):
        result.finding("Best range", rivals=[leader])
    choices, [sentence] = applicable(Choices(include=(leader,)), result.study.stating([leader]))
    assert choices.include == () and "competitor" in sentence


def test_prototypes_start_from_ours_beside_the_real_control():
    order = league(study := everyday(seed=2).study).table.index
    result = palate.analyze(study.stating(order[:1], order[4]))
    found = prototypes_of(Subject(result.study, result.aspect, result))
    assert (found.base, found.control) == (order[1], order[4]) and order[0] not in found.reasons


def test_with_a_limit_similarity_is_the_headline_with_its_own_bound():
    found = difference(DifferenceTest("triangle", 19, 48, limit=30))
    assert found.finding.startswith("They are similar enough: at most 29%")
    assert found.tables["Difference test"]["90% high"]["People who tell them apart (%)"] < 30
    assert difference(DifferenceTest("2-afc", 5, 40, limit=30)).finding.startswith("Check the key")


@pytest.mark.parametrize(("people", "repeats"), [(3, 20), (10, 6), (30, 2)])
def test_similarity_holds_its_level_where_few_people_repeat(people, repeats):
    rng, taster, similar = np.random.default_rng(0), np.arange(people).repeat(repeats), 0
    for _ in range(300):
        correct = (rng.random(people) < 0.3)[taster] | (rng.random(len(taster)) < 1 / 3)
        similar += (
            DifferenceTest.from_answers(
                "triangle", pd.DataFrame({"taster": taster, "correct": correct}), 30
            ).p_similar
            < 0.05
        )
    assert as_often_as_stated(similar, 300)
