from dataclasses import replace

import pytest

import palate
from palate.findings.choices import Brief, Choices, Limit
from palate.findings.subject import Subject
from palate.kinds.findings import answers
from palate.kinds.places import PANEL_PLACES as PLACES
from palate.reports.lab_sheets import serving_sheet
from palate.study.recipe_demo import LEVELS, recipe_study
from tests.pages.conftest import at_address, labelled, rerun, restart, said

SUGAR, ACID, MANGO = LEVELS


@pytest.fixture(scope="module")
def drink():
    analysis = palate.analyze(recipe_study(consumers=60))
    return palate.Project(analysis.source).holding(analysis)


@pytest.mark.long
def test_the_brief_is_taken_from_the_study_and_saved_with_it(open_page, drink):
    brief = Brief(limits=(Limit(SUGAR, high=80.0),))
    app = rerun(open_page("launch", replace(drink, choices=Choices(brief=brief))), launch_tab="Best recipe")
    assert f"Within the limits, the best recipe is {SUGAR} 80," in said(app)
    labelled(app.multiselect, "What can change").unselect(MANGO)
    assert "Held as in" in said(rerun(app, launch_tab="Best recipe"))
    assert app.workspace.choices.brief == replace(brief, vary=(SUGAR, ACID))
    labelled(app.checkbox, "It is a mixture").check()
    assert "must add up" in said(rerun(app, launch_tab="Best recipe"))
    # The brief is kept, so that no other page gives the recipe for the one before it.
    assert app.workspace.choices.brief.mixture
    subject = Subject(drink.study, "liking", drink.analysis(), app.workspace.choices)
    advice = answers(subject)[-1]
    assert "Within the limits" not in advice.sentence and "There is no best recipe" in advice.points[0]


def test_reports_have_the_recipe_where_it_is_called_for(drink, small):
    place = next(each for each in PLACES if each.tab == "Best recipe")
    [found] = place.findings(Subject(drink.study, "liking", drink.analysis()))
    assert "It is predicted to score" in found.points[0] and not found.cautions
    figure, recipe = found.figure(), found.tables["The best recipe"].loc["Recipe"]
    star, axes = (
        figure.data[-1],
        [figure.layout.xaxis.title.text.split("<br>")[0], figure.layout.yaxis.title.text],
    )
    assert [*star.x, *star.y] == pytest.approx(recipe[axes].tolist())
    beef = Subject(small[1].study.stating(designed=()), small[1].aspect, small[1], Choices())
    assert not place.findings(beef)
    assert place.findings(replace(beef, choices=Choices(brief=Brief(("tender",)))))[0].figure().data


def test_a_panel_is_planned_with_no_study(open_page):
    app = open_page("plan")
    assert "128 people" in said(app)
    assert "60 people tastes all 6 products. The plan is exactly" in said(rerun(app, plan_tab="Serving plan"))
    labelled(app.number_input, "Per session").set_value(7)
    assert "only 6 products" in said(rerun(app, plan_tab="Serving plan"))


def test_the_next_prototypes_become_a_plan(open_page, drink):
    app = rerun(open_page("plan", drink), plan_tab="Next prototypes")
    labelled(app.button, "Make a serving plan").click()
    rerun(app, plan_tab="Serving plan")
    assert app.text_area[0].value.startswith("Best recipe\nD") and "all 2 products" in said(app)
    plan = app.workspace.plan.plan
    control, key = plan.products[1], serving_sheet(plan).decode().split("Serving order")[0]
    assert plan.amounts.loc[control].equals(
        drink.study.description.loc[control, list(plan.amounts)].astype(float)
    )
    assert plan.amounts.shape == (2, 3) and f"{plan.amounts.iloc[0, 0]:.5g}</td>" in key


def test_a_plan_with_no_study_outlasts_a_restart_with_its_codes(library, monkeypatch):
    app = rerun(at_address("", "plan"), plan_tab="Serving plan")
    assert app.workspace.is_empty
    app.text_area[0].set_value("007, B, C,\nD, E, F")
    before = rerun(app, plan_tab="Serving plan").workspace.plan.plan
    restart()
    monkeypatch.setattr("palate.storage.project.serving_plan", None)
    app = at_address(app.workspace.token, "plan")
    assert "all 6 products" in said(app) and app.text_area[0].value.startswith("007")
    assert serving_sheet(app.workspace.plan.plan) == serving_sheet(before)
    assert [entry.name for entry in library.entries(app.workspace.shelf)] == ["Serving plan"]


def test_plans_outlast_a_change_of_tab_and_reach_the_next_step(open_page):
    app = open_page("plan")
    app.number_input("plan_difference").set_value(0.8)
    size = rerun(app).workspace.kept["plan_people"]
    assert rerun(app, plan_tab="Serving plan").number_input("plan_consumers").value == size != 128
    rerun(app, plan_tab="Difference test").radio("plan_similarity").set_value(True)
    app.number_input("plan_share").set_value(25)
    app.number_input("plan_codes").set_value(7)
    for tab in ("Difference test", "How many people", "Difference test"):
        rerun(app, plan_tab=tab)
    assert [app.number_input(f"plan_{name}").value for name in ("share", "codes")] == [25, 7]
    assert rerun(app.switch_page("difference.py")).number_input("difference_limit").value == 25


def test_a_cleared_shelf_stays_clear_until_it_is_filled(open_page, small):
    analysis = small[1]
    app = rerun(open_page("launch", palate.Project(analysis.source).holding(analysis)), launch_tab="Shelf")
    for shelf in ([], ["B003"], ["B003", "B007"]):
        app.multiselect("shelf").set_value(shelf)
        assert rerun(app, launch_tab="Shelf").multiselect("shelf").value == shelf
    assert app.workspace.project.choices.shelf == ("B003", "B007")
