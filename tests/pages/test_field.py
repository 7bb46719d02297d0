"""Files from the field, a trained panel and a difference test, through the pages."""

from pathlib import Path

import pytest

from palate.reading.pointing import EACH_ROW
from tests.pages.conftest import labelled, rerun, said
from tests.pages.test_data import upload

FIELD = Path(__file__).parents[1] / "reading" / "field"


def means(app):
    return list(app.workspace.project.study.summary()["product_means"].values())


@pytest.mark.long
def test_pointing_reads_a_form_which_is_then_remembered_and_forgotten(open_page, library):
    data = (FIELD / "treatment-no-taster.csv").read_bytes()
    app = upload(open_page("data"), "monday.csv", data=data)
    assert app.workspace.project is None and app.dataframe
    labelled(app.selectbox, "Who tasted?").set_value(EACH_ROW)
    labelled(rerun(app).multiselect, "What was tasted?").set_value(["Trt"])
    assert means(rerun(app)) == pytest.approx([7.375, 6.25, 5.188, 4], abs=1e-3)

    later = upload(open_page("data"), "tuesday.csv", data=data)
    assert "read as that was" in said(later) and means(later) == means(app)
    labelled(later.button, "Forget").click()
    rerun(later)
    assert upload(open_page("data"), "wednesday.csv", data=data).workspace.project is None


def test_a_profile_is_a_study_and_keeps_its_scores_when_ratings_come(open_page, small):
    study = small[0].study
    app = upload(open_page("data"), "panel.csv", "experts", study.experts.to_csv(index=False).encode())
    profile = app.workspace.project.study
    assert profile.descriptive and "The products differ on" in said(rerun(app.switch_page("overview.py")))
    upload(rerun(app.switch_page("data.py")), "ratings.csv", data=study.ratings.to_csv(index=False).encode())
    full = app.workspace.project.study
    assert len(full.ratings) == len(study.ratings) and full.experts.equals(profile.experts)


def test_two_typed_counts_give_the_exact_test_and_no_difference_is_not_sameness(open_page):
    app = open_page("difference")
    app.selectbox("difference_test").set_value("triangle")
    app.number_input("difference_correct").set_value(15)
    app.number_input("difference_of").set_value(40)
    assert "does not make them the same" in said(rerun(app))
    app.number_input("difference_correct").set_value(20)
    assert "People can tell the products apart" in said(rerun(app))
    assert app.workspace.differences[0].p_value == pytest.approx(0.0214, abs=1e-4)
