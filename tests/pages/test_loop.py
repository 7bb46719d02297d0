from dataclasses import replace

import pytest

import palate
from palate.findings.places import PLACES
from palate.findings.subject import Subject
from palate.insights.choices import Choices
from palate.insights.launch.recipe_brief import Brief, Limit
from palate.study.recipe_demo import LEVELS, recipe_study
from tests.pages.conftest import labelled, rerun, said

SUGAR, ACID, MANGO = LEVELS


@pytest.fixture(scope="module")
def drink():
    analysis = palate.analyze(recipe_study(consumers=60))
    return palate.Project(analysis.source).holding(analysis)


def test_the_brief_is_taken_from_the_study_and_saved_with_it(open_page, drink):
    brief = Brief(limits=(Limit(SUGAR, high=80.0),))
    app = rerun(open_page("launch", replace(drink, choices=Choices(brief=brief))), launch_tab="Best recipe")
    assert f"Within the limits, the best recipe is {SUGAR} 80," in said(app)
    labelled(app.multiselect, "What can change").unselect(MANGO)
    assert "Held as in" in said(rerun(app, launch_tab="Best recipe"))
    assert app.workspace.choices.brief == replace(brief, vary=(SUGAR, ACID))
    labelled(app.checkbox, "It is a mixture").check()
    assert "must add up" in said(rerun(app, launch_tab="Best recipe"))
    assert not app.workspace.choices.brief.mixture


def test_reports_have_the_recipe_where_it_is_called_for_and_what_if_agrees(drink, small):
    place = next(each for each in PLACES if each.tab == "Best recipe")
    [found] = place.findings(Subject(drink.study, "liking", drink.analysis()))
    assert "agrees: it would rank about 1 of 27" in found.points[-1] and not found.cautions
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
