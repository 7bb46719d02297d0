from tests.pages.conftest import labelled, rerun, said


def test_the_demo_takes_a_tolerance_on_the_overview(open_page):
    app = open_page("data")
    app.button("demo_lots").click()
    app = rerun(rerun(app).switch_page("overview.py"))
    assert "Lot 112" in said(app) and "Set your tolerance" in said(app)
    labelled(app.number_input, "Tolerance").set_value(1.5)
    assert "14 samples pass" in said(rerun(app)) and app.workspace.choices.tolerance == 1.5
