import re
import threading
from dataclasses import replace
from pathlib import Path

import pytest

import palate
from palate.insights.league.report import league
from palate.storage import Project
from tests.net.designs import DESIGNS, PROFILES
from tests.net.sentences import FAULTS
from tests.net.test_designs import subject_of
from tests.pages.conftest import labelled, rerun, said
from tests.panels import hard_analysis
from ui.state import fitting

TABS = {
    "data": [None],
    "overview": ["The market", "Mean liking", "Raw means", "How far to trust it"],
    "rankers": [None],
    "segments": ["Groups", "How tastes differ", "Evidence", "Members"],
    "tree": ["Cluster tree", "Overlaps"],
    "deciles": [],
    "ways": [],
    "map": [None],
    "profiles": ["Drivers", "PLS", "In brief", "Who they are", "JAR penalties"],
    "topline": ["Topline", "Spread", "Subgroups"],
    "sensory": ["Profile", "PCA", "CATA", "CATA lifts"],
    "launch": ["Best range", "What if", "Shelf", "Untasted candidates"],
    "models": [None],
    "report": [None],
}


def holding(analysis):
    return Project(analysis.source, analysis.settings).holding(analysis)


@pytest.mark.parametrize("name", ["one consumer", "ranks", "odd descriptors"])
@pytest.mark.long(but=["one consumer"])
def test_degenerate_studies_pass_through_every_page(open_page, name):
    """The reports' tests take every finding through the other hard studies."""
    analysis = hard_analysis(name)
    app = open_page("data", holding(analysis))
    for page, tabs in TABS.items():
        app.switch_page(f"{page}.py")
        for tab in tabs if analysis.study.jar else tabs[:5]:
            rerun(app, **{f"{page}_tab": tab})
            assert not app.error and not re.search(r"\b(nan|inf|None)\b|NaN", said(app)), (page, tab)
            assert not [part.value for part in (*app.markdown, *app.caption) if "<b>" in part.value], (
                page,
                tab,
            )
            assert not [
                chart
                for chart in app.get("plotly_chart")
                if re.search(r"(<|u003c)b(>|\\u003e)\*\*x", chart.proto.spec)
            ]


@pytest.mark.parametrize("page", [page for page in TABS if page != "data"])
@pytest.mark.long(but=["overview", "map"])
def test_a_page_without_a_study_gives_the_next_step(open_page, page):
    assert labelled(open_page(page).button, "Open the simulated demo")


def test_display_controls_never_refit(open_page, small, monkeypatch):
    monkeypatch.setattr(fitting, "analyze", None)
    app = open_page("map", holding(small[1]))
    labelled(app.radio, "Cells").set_value("By factor")
    labelled(rerun(app).selectbox, "Cells for").set_value("shear force")
    labelled(app.selectbox, "Colour by").set_value("Consumers' sex")
    labelled(app.checkbox, "Preference surface").check()
    assert "Products with shear force" in said(rerun(app))
    labelled(app.selectbox, "Bands").set_value("Type the cuts")
    labelled(rerun(app).text_input, "Cuts").set_value("4,5")
    assert rerun(app).dataframe[0].value["Level"].tolist() == ["Low (up to 4.5)", "High (over 4.5)"]
    assert app.workspace.project.analysis() is small[1] and not app.workspace.jobs


def test_working_groups_and_their_names_reach_other_pages(open_page, small):
    app = open_page("segments", holding(small[1]))
    labelled(app.selectbox, "Number of groups").set_value(3)
    labelled(rerun(app).text_input, "Group 1").set_value("Rich")
    labelled(app.button, "Use these names").click()
    rerun(app)
    assert "Rich (working group)" in rerun(app.switch_page("launch.py")).dataframe[1].value["Group"].tolist()


def test_a_failed_fit_leaves_the_earlier_results_to_go_back_to(open_page):
    analysis = hard_analysis("three consumers")
    app = open_page("segments", holding(analysis))
    labelled(app.selectbox, "Number of groups").set_value(9)
    assert "cannot be parted" in said(rerun(app)) and "out of date" in said(app)
    labelled(app.button, "Go back").click()
    assert "out of date" not in said(rerun(app)) and app.workspace.project.analysis() is analysis


@pytest.mark.long
def test_curves_are_classified_and_the_experiments_run(open_page):
    app = open_page("curves")
    labelled(app.button, "Open the simulated curves").click()
    assert "is most like the class" in said(rerun(app))
    labelled(app.number_input, "Draws").set_value(2)
    labelled(rerun(app).button, "Compare all settings").click()
    assert "The winner of 2 draws" in said(rerun(app))


def test_a_refused_file_of_curves_can_be_removed(open_page):
    app = open_page("curves")
    app.file_uploader[0].set_value(("notes.csv", b"just a line", "text/csv"))
    assert rerun(app).error
    labelled(app.button, "Remove").click()
    assert not rerun(app).error and [each.value for each in app.file_uploader] == [None, None]


def test_the_chosen_range_outlives_a_refresh(open_page, small):
    app = open_page("launch", holding(small[1]))
    labelled(app.multiselect, "Must leave out").set_value(["B003"])
    labelled(rerun(app).number_input, "Products in the range").set_value(3)
    before, fresh = said(rerun(app)), open_page("data")
    fresh.session_state["workspace_token"] = app.workspace.token
    assert said(rerun(fresh.switch_page("launch.py"))) == before
    assert labelled(fresh.multiselect, "Must leave out").value == ["B003"]


@pytest.mark.parametrize(
    ("file", "answer"),
    [
        ("paired_preference", "is preferred to"),
        ("one_product_jar", "top two boxes"),
        ("monadic", "the best liked"),
    ],
)
def test_a_small_test_is_answered_on_the_overview_and_other_pages_say_why_not(open_page, file, answer):
    study = palate.read_study(Path(__file__).parents[1] / "reading" / "inputs" / f"{file}.csv")
    app = open_page("overview", Project(study))
    assert answer in said(app) and not app.workspace.jobs
    assert "tastes from" in said(rerun(app.switch_page("map.py")))


def test_the_winner_is_shown_before_the_fit_ends(open_page, everyday_panel, monkeypatch):
    market, analysis = everyday_panel
    go = threading.Event()
    monkeypatch.setattr(fitting, "analyze", lambda *_, **__: go.wait(60) and analysis)
    app = open_page("data", Project(market.study)).switch_page("overview.py").run()
    assert league(market.study).finding in said(app) and "working groups" not in said(app)
    go.set()
    assert "2 working groups" in said(rerun(app))


@pytest.mark.parametrize("design", [*DESIGNS, *PROFILES[:4]], ids=str)
@pytest.mark.long
def test_every_ordinary_design_passes_through_every_tab(open_page, design):
    subject = subject_of(design)
    app = open_page("data", holding(subject.fitted) if subject.fitted else Project(subject.study))
    for page in (*TABS, "panel", "plan"):
        rerun(app.switch_page(f"{page}.py"))
        shown = [each.label for each in app.tabs if page != "data"]
        if "More" in shown:
            shown += rerun(app, **{f"{page}_tab": "More"}).selectbox(f"{page}_tab_more").options
        for tab in shown or [None]:
            rerun(app, **{f"{page}_tab": tab})
            fault = FAULTS.search(text := said(app))
            assert not app.error and not fault, (page, tab, fault and text[: fault.end()][-120:])


def test_the_other_way_runs_once_and_the_switch_then_needs_no_fit(open_page, small, monkeypatch):
    monkeypatch.setattr("palate.models.luaces.algorithm1.TOLERANCE", 0.01)
    app = open_page("ways", holding(small[1]))
    labelled(app.button, "Run the other way").click()
    assert "and the papers' way" in said(rerun(app)) and not app.workspace.project.settings.is_as_published
    monkeypatch.setattr("ui.state.fitting.analyze", None)
    for wanted, whose in ((True, "their polynomial kernel"), (False, "the linear kernel")):
        labelled(rerun(app.switch_page("tree.py")).toggle, "As published").set_value(wanted)
        assert said(rerun(app)).count(whose) == 1
        assert app.workspace.project.analysis().settings.is_as_published == wanted


def test_no_page_shows_more_than_five_tabs_and_a_folded_one_still_opens(open_page, whole_study):
    app = open_page("data", holding(palate.analyze(whole_study)))
    for page in (*TABS, "panel", "plan"):
        assert page == "data" or len(rerun(app.switch_page(f"{page}.py")).tabs) <= 5, page
    assert "first choice" in said(rerun(app.switch_page("launch.py"), launch_tab="Shelf"))


def test_a_standard_set_before_the_tasting_decides_the_study(open_page, everyday_panel):
    app = open_page("plan")
    labelled(app.selectbox, "A product must").set_value("mean")
    labelled(rerun(app).number_input, "Mean").set_value(8.5)
    labelled(rerun(app).button, "Add to the standard").click()
    workspace = rerun(app).workspace
    workspace.put(replace(workspace.work, project=holding(everyday_panel[1])))
    assert "Reformulate: none of ours can be expected to reach a mean of 8.5" in said(
        rerun(app.switch_page("overview.py"))
    )


def test_a_slide_moves_into_the_story_and_stays_there(open_page, small):
    app = open_page("report", holding(small[1]))
    app.toggle("story_Topline").set_value(True), app.toggle("story_Mean liking").set_value(False)
    choices = rerun(app).workspace.choices
    assert (choices.story, choices.appendix) == (("Topline",), ("Mean liking",))
    assert open_page("report", app.workspace.project).toggle("story_Topline").value
