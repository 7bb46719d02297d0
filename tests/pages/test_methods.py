import pytest

from palate.kinds.findings import places_of
from palate.kinds.registry import WITH_DEMOS
from tests.pages.conftest import labelled, rerun, said


def opened(open_page, kind):
    app = open_page("data")
    app.button(f"demo_{kind}").click()
    return rerun(rerun(app).switch_page("overview.py"))


@pytest.mark.parametrize("kind", WITH_DEMOS, ids=lambda kind: kind.name)
@pytest.mark.long(but=["tds"])
def test_every_tab_of_every_demo_is_drawn(open_page, kind):
    app = opened(open_page, kind.name)
    subject = app.workspace.project.subject()
    assert all(answer.sentence in said(app) for answer in kind.answers(subject))
    for place in [place for place in places_of(subject) if place.page]:
        app = rerun(app.switch_page(f"{place.page}.py"), **{f"{place.page}_tab": place.tab})
        assert not app.error and not app.info and "None" not in said(app), place.tab
    for page in ("data", "report", "plan", "panel", "sensory"):
        app = rerun(app.switch_page(f"{page}.py"))
        assert not app.error and "reads the study's files otherwise" not in said(app)


def test_a_tolerance_is_set_on_the_overview(open_page):
    app = opened(open_page, "difference-from-control")
    assert "Lot 112" in said(app) and "Set your tolerance" in said(app)
    labelled(app.number_input, "Tolerance").set_value(1.5)
    assert "14 samples pass" in said(rerun(app)) and app.workspace.choices.tolerance == 1.5


def test_terms_are_merged_dropped_and_brought_back(open_page):
    app = opened(open_page, "comments")
    for button, chosen, count in (
        ("Merge", ["thin", "watery"], 15),
        ("Drop", ["bland"], 14),
        ("Undo all", [], 16),
    ):
        labelled(app.multiselect, "Terms").set_value(chosen)
        labelled(app.button, button).click()
        app = rerun(app)
        assert f"{count} terms" in said(app)


def test_one_click_takes_time_intensity_curves_to_the_interval_kernel(open_page):
    app = opened(open_page, "time-intensity")
    labelled(app.button, "Classify these curves").click()
    app = rerun(rerun(app).switch_page("curves.py"))
    assert len(app.workspace.kept["curves"].result.curves.values) == 96 and app.workspace.project
