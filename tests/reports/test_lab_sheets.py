from palate.insights.panel import check_experts
from palate.planning.servings import serving_plan
from palate.reports.lab_sheets import feedback_sheets, serving_sheet
from tests.panels import HOSTILE, degenerate_studies


def test_names_stay_text_on_a_serving_sheet():
    page = serving_sheet(serving_plan(HOSTILE, 8)).decode()
    assert "&lt;img src=x" in page and "<img" not in page and "\a" not in page


def test_each_assessor_gets_a_sheet_that_names_no_other():
    sheets = (
        feedback_sheets(check_experts(degenerate_studies()["two products"])).decode().split("<section")[1:]
    )
    assert len(sheets) == 3
    for number, sheet in enumerate(sheets):
        assert [f"%{{y}}{each}" in sheet for each in range(3)] == [each == number for each in range(3)]
        assert "<b>" not in sheet
