"""Questions on the Data page."""

from palate.reading import Corrections, interpret
from palate.storage import Project
from palate.storage.batch import Batch
from tests.pages.conftest import labelled, rerun, said
from tests.pages.test_data import upload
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
