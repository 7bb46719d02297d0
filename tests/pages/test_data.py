import io
from pathlib import Path

from pptx import Presentation

import palate
from palate.reading.corrections import Role
from palate.storage import Project, from_bytes, to_bytes
from palate.study.demos import DEMOS
from tests.pages.conftest import labelled, rerun, said
from ui.state.registry import REGISTRY

INPUTS = Path(__file__).parents[1] / "reading" / "inputs"


def upload(app, name, table="ratings", data=None):
    app.file_uploader(f"file_{table}").set_value((name, data or (INPUTS / name).read_bytes(), "text/csv"))
    return rerun(app)


def test_the_first_screen_offers_demos_and_uploads(open_page):
    app = open_page("data")
    assert [button.label for button in app.button][: len(DEMOS)] == [demo.title for demo in DEMOS.values()]
    assert len(app.file_uploader) == 5


def replace_file(app, table, name, data=None):
    labelled(app.file_uploader, f"Other {table}").set_value(
        (name, data or (INPUTS / name).read_bytes(), "text/csv")
    )
    return rerun(app)


def test_a_failed_upload_leaves_the_study_and_its_remedy_is_a_button(open_page, small):
    project = Project(palate.build_study(small[0].study.ratings))
    app = replace_file(open_page("data", project), "ratings", "text_in_rating.csv")
    assert "line 11" in said(app) and app.workspace.project is project
    labelled(app.button, "Treat as missing").click()
    assert "31 ratings" in said(rerun(app)) and app.code[-1].value.endswith("--missing spilled")
    labelled(app.button, "missing spilled").click()
    assert "line 11" in said(rerun(app))


def test_a_columns_role_is_changed_in_place(open_page):
    app = upload(open_page("data"), "wide_with_demographics.csv")
    assert list(app.workspace.project.study.consumers) == ["Gender", "Age"]
    labelled(app.selectbox, "Age").set_value(Role.IGNORE)
    assert list(rerun(app).workspace.project.study.consumers) == ["Gender"]
    assert app.code[-1].value.endswith("--role Age=ignore")


def test_ids_are_paired_from_both_lists(open_page):
    app = upload(
        open_page("data"), "r.csv", data=b"consumer,product,liking\n1,P01,3\n1,P02,5\n2,P01,4\n2,P02,6\n"
    )
    upload(app, "p.csv", "products", b"product,fat\n1,10\n2,20\n")
    assert labelled(app.selectbox, "2 is").value == "P02"
    labelled(app.button, "Use these pairs").click()
    assert rerun(app).workspace.project.study.products["fat"].to_dict() == {"P01": 10, "P02": 20}


def test_new_data_puts_the_results_out_of_date(open_page, small):
    app = open_page("data", Project(small[0].study).holding(small[1]))
    replace_file(app, "ratings", "r.csv", small[0].study.ratings.head(200).to_csv(index=False).encode())
    assert "as it was is kept" in said(app) and len(REGISTRY.on_shelves([app.workspace.shelf])) == 2
    assert "out of date" in said(rerun(app.switch_page("segments.py")))


def test_a_small_test_has_a_report_with_no_fit_on_a_template_that_is_kept(open_page):
    app = upload(open_page("data"), "paired_preference.csv")
    assert labelled(app.button, "See the results")
    rerun(app.switch_page("report.py")).file_uploader("template").set_value(
        ("bad.pptx", b"PK", "application/zip")
    )
    assert "bad.pptx is not a PowerPoint file" in said(rerun(app)) and not app.workspace.project.template
    deck = Presentation()
    deck.core_properties.author = "An earlier author"
    deck.save(file := io.BytesIO())
    app.file_uploader("template").set_value(("ours.pptx", file.getvalue(), "application/zip"))
    assert "set on **ours.pptx**" in said(rerun(app)) and "ready to hand over" in said(app)
    kept = Presentation(io.BytesIO(from_bytes(to_bytes(app.workspace.project)).template.data))
    assert kept.slide_layouts and not kept.core_properties.author and not app.workspace.jobs
