"""Questions on the Data page."""

import pytest

from palate.kinds.reader import interpret
from palate.reading.corrections import Corrections
from palate.storage import Project
from palate.storage.batch import Batch
from tests.pages.conftest import at_address, labelled, rerun, restart, said
from tests.pages.test_data import upload
from tests.reading.exports import rows_of, workbook
from tests.reading.test_meaning import MEANING, panel
from tests.reading.test_questions import CLEAN, DEFAULTS, saved, with_code


def test_a_question_stands_in_for_the_study_until_one_click_answers_it(open_page):
    app = upload(open_page("data"), "two.csv", data=(DEFAULTS / "duplicates_two_panels.csv").read_bytes())
    assert app.workspace.project is None and "Your answer is needed" in said(app) and "--" not in said(app)
    labelled(app.button, "Other people").click()
    assert "80 consumers" in said(rerun(app)) and app.code[-1].value.endswith("--repeated-ids different")


def test_a_later_session_waits_for_its_answer(open_page):
    app = upload(open_page("data"), "one.csv", data=(DEFAULTS / "session1.csv").read_bytes())
    later = "two.csv", (DEFAULTS / "session2_renumbered.csv").read_bytes(), "text/csv"
    labelled(app.file_uploader, "Later ratings").set_value(later)
    assert (
        "40 ids that the study already has" in said(rerun(app))
        and len(app.workspace.project.study.ratings) == 240
    )
    labelled(app.button, "Other people").click()
    assert "80 consumers gave 480" in said(rerun(app))


def test_a_study_that_was_saved_with_codes_in_it_stays_until_it_is_read_again(open_page):
    sources = {"ratings": saved(with_code(CLEAN, "liking", 99, 40))}
    then = interpret(sources, Corrections.of(off_scale={"liking": "keep"})).require()
    app = open_page("data", Project(then, batches=(Batch(sources),)))
    assert "stay as they were saved" in said(app) and app.workspace.project.study is then
    labelled(app.button, "Yes, they are gaps").click()
    assert "320 ratings" in said(rerun(app)) and "as they were saved" not in said(app)


def meaning(name):
    return (MEANING / name).read_bytes()


def winner(app):
    means = app.workspace.project.study.summary()["product_means"]
    return max(means, key=means.get)


def test_an_assumed_direction_is_said_beside_analyse_and_a_later_session_follows_the_turn(open_page):
    app = upload(open_page("data"), "one.csv", data=meaning("session1_best_is_1.csv"))
    assert "taken to mean liked more, which makes E the best liked" in said(app)
    labelled(app.file_uploader, "Later ratings").set_value(
        ("two.csv", meaning("session2_best_is_1.csv"), "text/csv")
    )
    rerun(app).button("turn_round").click()
    study = rerun(app).workspace.project.study
    assert "taken to mean" not in said(app) and len(study.consumers) == 90
    assert study.summary()["product_means"]["A"] == pytest.approx(7.0, abs=0.05)


def test_plain_headings_are_no_form_and_a_forms_direction_is_asked_again(library, open_page):
    app = upload(open_page("data"), "ranks.csv", data=(DEFAULTS / "ranks_called_liking.csv").read_bytes())
    labelled(app.button, "1 is best").click()
    rerun(app)
    assert winner(upload(open_page("data"), "clean.csv", data=(DEFAULTS / "clean.csv").read_bytes())) == "A"
    form = panel().assign(Tray=1).to_csv(index=False).encode()
    app = upload(open_page("data"), "week 1.csv", data=form)
    restart()
    app = at_address(app.workspace.token)
    app.button("turn_round").click()
    assert winner(rerun(app)) == "Spelt"
    for label, best in (("Yes, as last time", "Spelt"), ("No, read it", "Oat")):
        app = upload(open_page("data"), "week 2.csv", data=form)
        assert app.workspace.project is None and "run the same way" in said(app)
        labelled(app.button, label).click()
        assert winner(rerun(app)) == best


def test_a_remembered_sheet_does_not_refuse_next_weeks_workbook(library, open_page):
    rows = rows_of(panel().assign(Tray=1))
    app = upload(open_page("data"), "a.xlsx", data=workbook({"Week 1": rows, "Notes": [["warm"]]}).data)
    labelled(app.multiselect, "Sheets").set_value(["Week 1", "Notes"])
    labelled(rerun(app).multiselect, "Sheets").set_value(["Week 1"])
    rerun(app)
    assert winner(upload(open_page("data"), "b.xlsx", data=workbook({"Week 2": rows}).data)) == "Oat"


def test_the_main_rating_can_be_chosen_after_the_sidebars_aspect(open_page):
    table = panel().assign(
        **{"Taste liking": panel(seed=1)["liking"], "Look liking": panel(seed=2)["liking"]}
    )
    app = upload(open_page("data"), "t.csv", data=table.to_csv(index=False).encode())
    app.selectbox("aspect").set_value("Taste liking")
    labelled(rerun(app).selectbox, "Which answer is overall").set_value("Look liking")
    assert "ratings of Look liking" in said(rerun(app))


def test_a_session_can_be_put_back_after_a_fit(open_page):
    app = upload(open_page("data"), "one.csv", data=meaning("session1_best_is_1.csv"))
    labelled(app.file_uploader, "Later ratings").set_value(
        ("two.csv", meaning("session2_best_is_1.csv"), "text/csv")
    )
    labelled(rerun(app).button, "Remove this session").click()
    assert rerun(rerun(app).switch_page("overview.py")).workspace.project.analyses
    labelled(rerun(app.switch_page("data.py")).button, "Undo the last").click()
    assert len(rerun(app).workspace.project.study.consumers) == 90


def test_each_kind_of_file_finds_its_page(open_page):
    app = upload(open_page("data"), "t.csv", data=meaning("cata_without_liking.csv"))
    assert "20 people described 3 products with 5 terms" in said(app)
    for page in ("overview", "sensory", "topline", "panel", "launch", "plan", "report"):
        assert not rerun(app.switch_page(f"{page}.py")).error
    app = upload(open_page("data"), "t.csv", data=meaning("profile_with_rang.csv"))
    assert app.workspace.project.study.ratings.empty
    labelled(app.button, "Yes, it is a profile").click()
    assert list(rerun(app).workspace.project.batches[0].sources) == ["experts"]
    labelled(app.selectbox, "Kind of study").set_value("liking")
    assert list(rerun(app).workspace.kept["import"].batch.sources) == ["ratings"]
    app = upload(open_page("data"), "t.csv", data=meaning("two_comparisons.csv"))
    labelled(app.button, "Triangle").click()
    labelled(rerun(app).button, "Open it on the Difference").click()
    assert [each.correct for each in rerun(app).workspace.differences] == [18, 7]


def test_a_file_is_not_scored_as_the_test_that_was_left_in_the_box(open_page):
    app = open_page("difference")
    app.selectbox("difference_test").set_value("duo-trio")
    rerun(app).file_uploader("difference_file").set_value(
        ("triangle.csv", meaning("tri_tally.csv"), "text/csv")
    )
    assert rerun(app).workspace.differences[0].test == "triangle"
