import re
from dataclasses import replace

import numpy as np
import pytest

import palate
from palate.storage import from_bytes, to_bytes
from tests.pages.conftest import labelled, rerun, said
from tests.panels import PANELS, degenerate_studies, public, study_of

TABS = ["Experts", "Traits", "Sensory map", "Consumers", "Serving order", "Leave out"]
STUDIES = degenerate_studies() | {"no descriptors": study_of(np.arange(12).reshape(4, 3) % 5)}


def run(app, tab):
    return rerun(app, panel_tab=tab)


def press(app, label, tab):
    labelled(app.button, label).click()
    run(app, tab)
    return run(app, tab).workspace.project


def assert_every_tab_is_clean(app):
    for tab in TABS:
        assert not re.search(r"\b(nan|inf|None)\b", said(run(app, tab)))
        assert not app.error
        for part in (*app.main.markdown, *app.main.caption, *app.info):
            assert "<b>" not in part.value and "**x**" not in part.value
        for table in app.dataframe:
            assert not np.isinf(table.value.select_dtypes("number")).any(axis=None)


@pytest.fixture(scope="module")
def spoilt():
    """A simulated panel with an expert who scores at random, and a consumer who always says 5."""
    study = palate.simulate(30, products=12).study
    scores, ratings = study.experts.copy(), study.ratings.copy()
    planted = scores["expert"] == "E05"
    scores.loc[planted, study.traits] = np.random.default_rng(0).uniform(
        0, 10, (planted.sum(), len(study.traits))
    )
    ratings.loc[ratings["consumer"] == study.consumers.index[0], list(study.aspects)] = 5.0
    return replace(study, experts=scores, ratings=ratings)


def test_without_a_study_it_says_where_to_get_one(open_page):
    assert "No study is open" in said(open_page("panel"))


@pytest.mark.parametrize("name", STUDIES)
@pytest.mark.long(but=["one rating"])
def test_degenerate_studies(open_page, name):
    assert_every_tab_is_clean(open_page("panel", palate.Project(STUDIES[name])))


@pytest.mark.parametrize("name", PANELS)
@pytest.mark.long(but=["chocolates"])
def test_public_panels(open_page, public_data, name):
    assert_every_tab_is_clean(open_page("panel", palate.Project(public(public_data, name))))


def test_a_random_expert_is_named_left_out_saved_and_put_back(open_page, spoilt):
    app = open_page("panel", palate.Project(spoilt))
    assert "1 expert is out of line and 1 of 30 consumers rated everything alike" in said(app)
    project = press(app, "Leave out expert", "Experts")
    assert "E05" not in set(project.analysis().study.experts["expert"])
    assert 'Experts left out: "E05"' in said(app) and "1 expert is out of line" not in said(app)
    assert from_bytes(to_bytes(project)).settings.exclusions == palate.Exclusions(experts=("E05",))
    assert press(app, "Undo all", "Experts").analysis().study is spoilt


@pytest.mark.long
def test_the_form_keeps_earlier_exclusions_and_adds_a_demographic(open_page, spoilt):
    app = run(open_page("panel", palate.Project(spoilt)), "Consumers")
    press(app, "Leave out 1 such consumer", "Consumers")
    run(app, "Leave out")
    sex = spoilt.consumers["sex"].iloc[0]
    labelled(app.multiselect, "Products").select(spoilt.products.index[0])
    labelled(app.multiselect, "Keep only").select(("sex", sex))
    left = press(app, "Apply", "Leave out").analysis().study
    assert list(left.consumers.index) == list(spoilt.consumers.query("sex == @sex").index[1:])
    assert list(left.products.index) == list(spoilt.products.index[1:])


@pytest.mark.parametrize(("kept", "cause"), [(0, "no ratings"), (1, "nobody who rated two products")])
def test_leaving_nothing_to_analyse_is_refused(open_page, spoilt, kept, cause):
    app = run(open_page("panel", palate.Project(spoilt)), "Leave out")
    labelled(app.multiselect, "Products").set_value(list(spoilt.products.index[kept:]))
    labelled(app.button, "Apply").click()
    assert cause in said(run(app, "Leave out"))
    assert app.workspace.project.settings == palate.Settings() and not app.workspace.jobs


def test_saved_exclusions_that_leave_nothing_can_be_undone(open_page, spoilt):
    everyone = palate.Exclusions(consumers=tuple(spoilt.consumers.index), experts=("gone",))
    app = run(open_page("panel", palate.Project(spoilt, palate.Settings(exclusions=everyone))), "Leave out")
    assert "checks the whole study" in said(app)
    assert press(app, "Undo all", "Leave out").analysis().study is spoilt


def test_a_long_list_stands_or_goes_as_one(open_page):
    study = study_of(np.random.default_rng(0).integers(1, 10, (150, 3)))
    many = tuple(study.consumers.index[:120])
    app = open_page(
        "panel", palate.Project(study, palate.Settings(exclusions=palate.Exclusions(consumers=many)))
    )
    labelled(run(app, "Leave out").multiselect, "Consumers").select("149")
    assert press(app, "Apply", "Leave out").settings.exclusions.consumers == (*many, "149")
    app.checkbox[0].uncheck()
    assert press(app, "Apply", "Leave out").settings.exclusions.consumers == ()
