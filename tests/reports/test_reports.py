import io
import re
import zipfile
from dataclasses import replace
from html import unescape

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pptx import Presentation

import palate
from palate.findings.subject import Subject
from palate.insights.drivers.penalties.report import just_about_right
from palate.insights.launch.reach.report import turf
from palate.insights.league.report import league
from palate.insights.topline.report import spread
from palate.reports import FORMATS, describe
from palate.reports.tables import to_csv
from tests.panels import HARD_STUDIES, HOSTILE, expert_scores, hard_analysis, study_of


@pytest.fixture(scope="module")
def report(small):
    return describe(small[1])


def slides(report):
    return list(Presentation(io.BytesIO(FORMATS["pptx"](report))).slides)


def charts(deck):
    return [shape.chart for slide in deck for shape in slide.shapes if shape.has_chart]


def words(slide):
    cells = [cell.text for shape in slide.shapes if shape.has_table for cell in shape.table.iter_cells()]
    return " ".join([*cells, *(shape.text for shape in slide.shapes if shape.has_text_frame)])


def cells(data):
    return [
        cell
        for sheet in openpyxl.load_workbook(io.BytesIO(data))
        for row in sheet
        for cell in row
        if cell.value is not None
    ]


def body(report):
    return FORMATS["html"](report).decode().split("</head>\n")[-1]


def test_each_slides_title_is_its_finding_and_its_chart_holds_the_figures(report, small):
    deck = slides(report)
    by_title = {slide.shapes.title.text: slide for slide in deck}
    assert {section.finding for section in report.sections} <= set(by_title)
    ranked, advice = league(small[0].study), turf(small[1].grouped, None)
    (bars,) = charts([by_title[ranked.finding]])[0].plots
    rows = ranked.table[[ranked.measure, "Letters"]].itertuples()
    assert list(bars.categories) == [f"{name}: {mean:.2f} {letters}" for name, mean, letters in rows]
    assert bars.series[0].values == pytest.approx(ranked.table[ranked.measure].tolist(), abs=1e-3)
    assert charts([by_title[advice.finding]])[0].plots[0].series[0].values[1] == pytest.approx(
        advice.reach, abs=1e-3
    )
    assert len(charts(deck)) >= 5


def test_every_form_opens_with_the_recommendation_and_the_graded_answers(report, small):
    advice, summary = turf(small[1].grouped, None), slides(report)[1]
    assert summary.shapes.title.text == advice.finding
    assert all(
        line.question in words(summary) and line.grade.capitalize() in words(summary)
        for line in report.answers
    )
    opening = openpyxl.load_workbook(io.BytesIO(FORMATS["xlsx"](report)))["Findings"]["B4"].value
    assert advice.finding in opening and advice.finding in unescape(body(report)).split("</dd>")[0]


def test_a_charts_sheet_holds_its_numbers_where_the_chart_points(report):
    for chart in charts(slides(report)):
        sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
        for series in chart.plots[0].series:
            place = series._element.xpath("(c:val|c:yVal)//c:f")[0].text.split("!")[1].replace("$", "")
            assert [row[0].value for row in sheet[place]] == pytest.approx(list(series.values))


def test_every_form_says_the_same_and_ends_with_how_it_was_made(report):
    book = openpyxl.load_workbook(io.BytesIO(FORMATS["xlsx"](report)))
    first, last = (
        " ".join(str(cell.value) for row in book[name] for cell in row)
        for name in ("Findings", "Data and methods")
    )
    page = unescape(body(report))
    assert all(section.finding in first and section.finding in page for section in report.sections)
    for ending in (last, words(slides(report)[-1]), page.split("<section>")[-1]):
        assert all(
            said in ending
            for said in ("Simulated data", "kernel: linear", "Seed", palate.__version__, report.methods)
        )
    assert {"Mean liking", "Raw means", "Members", "Map", "Drivers", "Range", "Experts"} <= set(
        book.sheetnames
    )
    assert book["Members"].max_row == 61


def test_users_text_stays_text(small):
    study = small[0].study
    names = dict(zip(study.products.index, HOSTILE, strict=False))
    hostile = palate.build_study(
        study.ratings.replace({"product": names}),
        study.products.rename(index=names, columns={"breed": HOSTILE[0], "ageing": HOSTILE[1]}).reset_index(),
        name=HOSTILE[1],
    )
    analysis = palate.analyze(hostile, segments=2).renamed(HOSTILE[:2])
    report = describe(analysis)
    page = body(report)
    assert "<img" not in page and "<b>x" not in page and HOSTILE[1] in unescape(page)
    sheets = [
        FORMATS["xlsx"](report),
        *(chart.part.chart_workbook.xlsx_part.blob for chart in charts(slides(report))),
    ]
    written = [cell for data in sheets for cell in cells(data)]
    assert not [
        cell for cell in written if cell.data_type == "f" or (cell.hyperlink and cell.hyperlink.target)
    ]
    assert set(HOSTILE[:5]) <= {cell.value for cell in written}
    assert b"\n'=1+1" in to_csv(analysis.map[["id"]])


@pytest.mark.long
def test_the_same_study_gives_the_same_report(report, small):
    again = describe(small[1])
    assert all(FORMATS[kind](again) == FORMATS[kind](report) for kind in ("html", "xlsx"))
    parts = [
        zipfile.ZipFile(io.BytesIO(FORMATS["pptx"](replace(each, title="T")))) for each in (report, again)
    ]
    assert [part.CRC for part in parts[0].infolist()] == [part.CRC for part in parts[1].infolist()]


@pytest.mark.parametrize("name", HARD_STUDIES)
@pytest.mark.long(but=["three consumers"])
def test_degenerate_studies_give_whole_reports_without_nan(name):
    report = describe(hard_analysis(name))
    shown = [
        re.sub(r"(?s)<script.*?</script>", "", body(report)),
        *map(words, slides(report)),
        *(str(cell.value) for cell in cells(FORMATS["xlsx"](report))),
    ]
    assert not [text for text in shown if re.search(r"\b(nan|inf|None)\b|NaN", text)]
    assert "<b>**x" not in shown[0]


def test_the_readers_warnings_reach_the_workbook_without_their_flags(small, tmp_path):
    table = small[0].study.ratings.pivot(index="consumer", columns="product", values="acceptability")
    table.iloc[3, 1] = 77
    table.to_csv(tmp_path / "ratings.csv")
    study = palate.read_study(tmp_path / "ratings.csv")
    assert any("--off-scale" in warning for warning in study.warnings)
    report = describe(palate.analyze(study))
    sheet = pd.read_excel(io.BytesIO(FORMATS["xlsx"](report)), "For the analyst", engine="calamine").to_csv()
    assert "on line 5" in sheet and "--off-scale" not in sheet


def test_a_map_that_is_no_better_than_guessing_gets_no_slide():
    noise = palate.analyze(study_of(np.random.default_rng(0).integers(1, 10, (40, 6))))
    report = describe(noise)
    assert "Preference map" not in [each.topic for each in report.sections]
    assert noise.finding("Map").finding in report.remarks and "First choices" in report.appendix


def test_the_summary_sets_whole_product_names_in_bold(report):
    (table,) = (shape.table for shape in slides(report)[1].shapes if shape.has_table)
    runs = [run for row in table.rows for line in row.cells[1].text_frame.paragraphs for run in line.runs]
    bold = {run.text for run in runs if run.font.bold}
    assert bold and bold <= set(report.names)
    assert not [run.text for run in runs if not run.font.bold and re.search(r"B\d{3}", run.text)]


def test_a_profile_too_wide_for_a_slide_is_turned_and_keeps_every_attribute():
    rng = np.random.default_rng(0)
    scores = expert_scores(rng.normal(5, 1, (5, 4, 2, 14)) + rng.normal(0, 2, (1, 4, 1, 14)))
    scores = scores.rename(columns=lambda name: name.replace("trait", "aftertaste_"))
    deck = slides(describe(palate.build_study(None, experts=scores)))
    (slide,) = (each for each in deck if words(each).count("Sensory profile"))
    (table,) = (shape.table for shape in slide.shapes if shape.has_table)
    assert {row.cells[0].text for row in list(table.rows)[1:]} == {f"aftertaste_{at}" for at in range(14)}
    assert "whole table" not in words(slide)


@pytest.mark.parametrize(("products", "drawn", "note"), [(27, 27, ""), (34, 30, "top 30 of 34")])
def test_the_spread_of_answers_draws_every_product_or_says_how_many(products, drawn, note):
    study = study_of(np.random.default_rng(0).integers(1, 10, (12, products)))
    bars = spread(Subject(study, "liking")).sketch
    assert len(bars.categories) == drawn
    assert note in bars.caption if note else "top" not in bars.caption


def test_an_answer_that_goes_with_higher_liking_is_said_to_be_no_penalty(whole_study):
    found = just_about_right(Subject(whole_study, whole_study.aspect()))
    assert "too little Sweetness" in found.finding
    assert found.points == ["Liking is higher, not lower, with too much Sweetness, so that is no penalty."]
