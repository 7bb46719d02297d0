"""Every answer, finding and output file of a study rests on one estimate, so none may contradict another."""

import json

import pandas as pd
import pytest

import palate
from benchmarks.biscuit_project import COMPETITOR, PROTOTYPE, biscuit_project
from palate.findings.grades import grade
from palate.findings.phrasing import named
from palate.findings.subject import Subject
from palate.insights.cata.report import must_have_terms
from palate.insights.drivers.graded import graded_drivers
from palate.insights.drivers.part_worths import conjoint
from palate.insights.group_means import means_of
from palate.insights.launch.what_if.outlook import usual_rivals
from palate.insights.league.report import league
from palate.insights.overview import picture, who_likes_what
from palate.kinds.outputs import effects_table, league_table
from palate.study.demos import DEMOS
from tests.panels import PANELS, public


@pytest.fixture(scope="module")
def project():
    return palate.analyze(biscuit_project(1).study)


def assert_agreement(result):
    study, answers = result.study, {answer.topic: answer for answer in result.answers}
    leader = league(study).table.index[0]
    assert league_table(study, result.aspect)["product"][0] == usual_rivals(study, result.aspect)[0] == leader
    assert study.roles.control or answers["winner"].products == (leader,)
    assert not set(answers["advice"].products) & set(study.roles.competitors)
    for each in json.loads(json.dumps(result.summary()))["answers"]:
        assert each["grade"] == grade(None if each["chance"] is None else each["chance"] / 100)

    graded, design = graded_drivers(result.grouped), conjoint(study)
    market, effects = graded.ranked().set_index("descriptor"), effects_table(study, result.aspect, design)
    for factor in graded.designed:
        row, levels = effects.set_index("term").loc[factor], design.importance.set_index("Factor")
        assert (market["grade"][factor], market["p"][factor]) == (row["grade"], row["p"])
        assert factor not in levels.index or market["level"][factor] == levels["Best level"][factor]
        if "higher with" in (sentence := result.finding("Deciles", factor).finding):
            assert row["grade"] != "unclear" and f"with {factor} {market['level'][factor]} " in sentence
    sloped = market.query("grade != 'unclear' and direction in ['more', 'less']").drop(
        graded.designed, errors="ignore"
    )
    assert ((sloped["r"] > 0) == (sloped["direction"] == "more")).all()

    for group, favourite in means_of(result.grouped).favourites.items():
        name = group.removesuffix(" (working group)")
        assert all(name != f"Likes {named(other)}" for other in study.products.index.drop(favourite))
    assert set(result.groups["group"]) == set(result.grouped.names) >= set(result.deciles()["segment"])


@pytest.mark.parametrize("name", [name for name in DEMOS if name != "beef_segments"])
@pytest.mark.long(but=["recipe"])
def test_a_demos_answers_agree(name):
    assert_agreement(palate.analyze(DEMOS[name].make()))


@pytest.mark.long
def test_the_simulated_markets_answers_agree(project, beef, one_market, everyday_panel):
    for result in (project, beef[1], one_market[1], everyday_panel[1]):
        assert_agreement(result)


@pytest.mark.parametrize("name", PANELS)
@pytest.mark.long(but=["ham"])
def test_a_public_panels_answers_agree(public_data, name):
    result = palate.analyze(public(public_data, name))
    assert_agreement(result)
    assert 20 < result.pair_error["pooled"] < 51


def test_a_notebook_reaches_every_finding_from_the_result(project):
    assert len(repr(project)) < 100 and "Which product wins?" in project._repr_html_()
    assert project.finding("best range", size=3).tables["Range"].query("Chosen")["Size"].item() == 3
    assert PROTOTYPE in project.finding("Prototypes").finding
    assert "<table" in project.finding("Mean liking")._repr_html_()
    with pytest.raises(palate.InputError, match="Ask for one of"):
        project.finding("Nothing")


def test_a_candidate_a_what_if_and_predict_give_a_tasted_product_the_leagues_figure(project):
    mean = league(project.study).table["Mean"]["T1"]
    copy = project.study.description.loc[["T1"]].set_axis(["Copy"])
    (candidate,), (unchanged,) = (
        found.tables.values() for found in (project.candidates(copy), project.what_if("T1", {}))
    )
    predicted = project.predict(pd.DataFrame({"consumer": ["new"], "product": ["T1"]}))
    assert [
        candidate["Mean liking"].iloc[0],
        unchanged["Mean liking"].iloc[0],
        predicted["rating"][0],
    ] == pytest.approx([mean] * 3)
    with pytest.raises(palate.InputError, match="competitor"):
        project.what_if(COMPETITOR, {"Sweet": 5})


def test_a_term_that_divides_people_is_not_both_a_must_and_a_fault():
    found = must_have_terms(Subject(DEMOS["yoghurt"].make(), "liking"))
    assert found.finding.startswith("A product must be rich, and must not be runny")
    assert "sugary" not in found.finding and "divided on sugary and tangy" in found.points[0]


def test_each_groups_chart_opens_with_the_first_groups_favourite(beef):
    favourite = next(iter(means_of(beef[1].grouped).favourites.values()))
    assert beef[1].finding("Groups").sketch.categories[0] == favourite


def test_an_answer_about_a_demographic_is_pictured_by_the_means_that_it_quotes(whole_study):
    result = palate.analyze(whole_study)
    bars = picture(who_likes_what, Subject(result.study, result.aspect, result))
    ratings = whole_study.rated(result.aspect).query("product == 'T4'")
    by_hand = ratings.groupby(ratings["consumer"].map(whole_study.consumers["Region"]), observed=True)[
        result.aspect
    ].mean()
    assert (bars.axis, bars.categories) == ("Liking of T4", ["South", "North"])
    assert bars.series[0].figures[:, 0] == pytest.approx(by_hand[bars.categories].to_numpy())
