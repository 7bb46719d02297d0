"""The report as a PowerPoint deck. Each slide's title is its finding."""

import io
import math
from collections.abc import Sequence
from typing import Any

import pandas as pd
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Inches, Pt

from palate.charts.sketches import Bars
from palate.findings.finding import Finding
from palate.reports.deck_charts import FONT, INK, Box, add_chart, fill
from palate.reports.description import BRAND, Report, as_text, flat, printable

WIDTH, HEIGHT, MARGIN = 13.333, 7.5, 0.6
FULL = WIDTH - 2 * MARGIN
TOP, BOTTOM = 1.8, 6.85
MUTED, PALE = "#6B646F", "#F7F3F1"
TITLE_ONLY = 5
MOST_ROWS, MOST_COLUMNS = 12, 8
CAUTIONS_A_SLIDE = 7

Paragraph = tuple[str, str]
"""Its text and its colour."""


def to_pptx(report: Report) -> bytes:
    deck = _blank_deck()
    deck.core_properties.title, deck.core_properties.last_modified_by = printable(report.title, 250), "Palate"
    deck.core_properties.comments = ""
    _cover(deck, report)
    _pairs(_slide(deck, report, "In brief", "What the panel says"), report.summary)
    for section in report.sections:
        _section(_slide(deck, report, section.topic, section.finding), section)
    for start in range(0, len(report.cautions), CAUTIONS_A_SLIDE):
        slide = _slide(deck, report, "Worth knowing", "Read these findings with the following in mind")
        cautions = report.cautions[start : start + CAUTIONS_A_SLIDE]
        _write(slide, (MARGIN, TOP, FULL, BOTTOM - TOP), [(said, INK) for said in cautions], 18, bullets=True)
    closing = _slide(deck, report, "Data and methods", "How these findings were made")
    _pairs(closing, report.about | {"Methods": report.methods})
    file = io.BytesIO()
    deck.save(file)
    return file.getvalue()


def _blank_deck() -> Any:
    """Wide, with one layout, whose title stands where a finding has room for two lines."""
    deck: Any = Presentation()
    deck.slide_width, deck.slide_height = Inches(WIDTH), Inches(HEIGHT)
    layout = deck.slide_layouts[TITLE_ONLY]
    for other in [each for each in deck.slide_layouts if each != layout]:
        deck.slide_layouts.remove(other)
    _place(layout.placeholders[0], (MARGIN, 0.7, FULL, 1.0))
    return deck


def _place(shape: Any, box: Box) -> None:
    shape.left, shape.top, shape.width, shape.height = map(Inches, box)


def _cover(deck: Any, report: Report) -> None:
    slide = deck.slides.add_slide(deck.slide_layouts[0])
    fill(slide.background.fill, BRAND)
    title = (1.0, 2.2, WIDTH - 2, 1.6)
    _place(slide.shapes.title, title)
    _fill_frame(slide.shapes.title.text_frame, title, [(report.title, "#FFFFFF")], 44, bold=True)
    slide.shapes.title.text_frame.vertical_anchor = MSO_ANCHOR.BOTTOM
    _write(slide, (1.0, 3.9, WIDTH - 2, 1.4), [(report.subtitle, "#FFFFFF")], 20)


def _slide(deck: Any, report: Report, topic: str, finding: str) -> Any:
    slide = deck.slides.add_slide(deck.slide_layouts[0])
    _fill_frame(slide.shapes.title.text_frame, (MARGIN, 0.7, FULL, 1.0), [(finding, INK)], 24, bold=True)
    _write(slide, (MARGIN, 0.38, FULL, 0.35), [(printable(topic, 90), BRAND)], 13, bold=True)
    footer = f"{len(deck.slides)}  ·  {printable(report.title, 90)}"
    _write(slide, (MARGIN, 7.0, FULL, 0.3), [(footer, MUTED)], 10)
    return slide


def _section(slide: Any, section: Finding) -> None:
    points, notes = [(said, INK) for said in section.points], [(said, MUTED) for said in section.notes]
    height = BOTTOM - TOP
    if sketch := section.sketch:
        add_chart(slide, sketch, (MARGIN, TOP, 8.6, height))
        key = sketch.key + (" Whiskers are 95% intervals." if isinstance(sketch, Bars) else "")
        _write(slide, (9.45, TOP + 0.1, 3.3, height), [*points, *([(key, MUTED)] if key else []), *notes], 13)
        return
    top = TOP
    if points:
        room = 2.1 if section.tables else height - 1
        _write(
            slide, (MARGIN, top + 0.1, FULL, room - 0.2), points, 16 if section.tables else 20, bullets=True
        )
        top += room
    for whole in map(flat, list(section.tables.values())[:1]):
        table = whole.iloc[:MOST_ROWS, :MOST_COLUMNS]
        _table(slide, table, (MARGIN, top, FULL, BOTTOM - 0.8 - top))
        notes += [("The workbook has the whole table.", MUTED)] if table.shape != whole.shape else []
    if notes:
        _write(slide, (MARGIN, BOTTOM - 0.65, FULL, 0.7), [(" ".join(said for said, _ in notes), MUTED)], 12)


def _lines(text: str, inches: float, size: float) -> int:
    """A letter of Arial is about half as wide as it is high."""
    return max(1, math.ceil(len(text) * 0.54 * size / (72 * inches)))


def _write(
    slide: Any,
    box: Box,
    paragraphs: Sequence[Paragraph],
    size: int,
    bold: bool = False,
    bullets: bool = False,
) -> None:
    frame = slide.shapes.add_textbox(*map(Inches, box)).text_frame
    _fill_frame(frame, box, paragraphs, size, bold)
    for paragraph in frame.paragraphs if bullets else ():
        style = paragraph._p.get_or_add_pPr()
        style.attrib.update({"marL": str(Inches(0.3)), "indent": str(-Inches(0.3))})
        style.insert_element_before(parse_xml(f'<a:buChar {nsdecls("a")} char="•"/>'), "a:defRPr")


def _fill_frame(frame: Any, box: Box, paragraphs: Sequence[Paragraph], size: int, bold: bool = False) -> None:
    """The type shrinks from `size` until the text fits its box."""
    texts = [printable(text, 700) for text, _ in paragraphs]
    while (
        size > 9 and sum(1.2 * _lines(text, box[2], size) + 0.6 for text in texts) - 0.6 > 72 * box[3] / size
    ):
        size -= 1
    frame.word_wrap, frame.vertical_anchor = True, MSO_ANCHOR.TOP
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    for place, (text, (_, colour)) in enumerate(zip(texts, paragraphs, strict=True)):
        paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
        paragraph.space_after, paragraph.alignment = Pt(0.6 * size), PP_ALIGN.LEFT
        _run(paragraph, text, size, colour, bold)


def _run(paragraph: Any, text: str, size: int, colour: str, bold: bool) -> None:
    run = paragraph.add_run()
    run.text = text
    for font in (run.font, paragraph.font):
        font.name, font.size, font.bold = FONT, Pt(size), bold
    run.font.color.rgb = RGBColor.from_string(colour[1:])


def _pairs(slide: Any, pairs: dict[str, str]) -> None:
    box = (MARGIN, TOP - 0.3, FULL, BOTTOM - TOP + 0.3)
    _table(slide, pd.DataFrame(list(pairs.items())), box, headed=False)


def _table(slide: Any, table: pd.DataFrame, box: Box, headed: bool = True) -> None:
    rows = ([list(map(str, table.columns))] if headed else []) + as_text(table)
    rows = [[printable(cell, 1200) for cell in row] for row in rows]
    needs = [min(max(map(len, column)), 80) + 4 for column in zip(*rows, strict=True)]
    widths = [box[2] * need / sum(needs) for need in needs]

    def heights(size: int) -> list[float]:
        lines = [
            max(_lines(cell, width - 0.2, size) for cell, width in zip(row, widths, strict=True))
            for row in rows
        ]
        return [(1.2 * count + 0.9) * size / 72 for count in lines]

    size = next((size for size in range(18 - 2 * headed, 8, -1) if sum(heights(size)) <= box[3]), 8)
    grid = slide.shapes.add_table(len(rows), len(widths), *map(Inches, box)).table
    grid.first_row = headed
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = Inches(width)
    for number, (row, texts, height) in enumerate(zip(grid.rows, rows, heights(size), strict=True)):
        row.height, heading = Inches(height), headed and number == 0
        for place, (cell, text, kind) in enumerate(zip(row.cells, texts, table.dtypes, strict=True)):
            fill(cell.fill, BRAND if heading else PALE if number % 2 == 0 else "#FFFFFF")
            cell.vertical_anchor, paragraph = MSO_ANCHOR.MIDDLE, cell.text_frame.paragraphs[0]
            paragraph.alignment = PP_ALIGN.RIGHT if kind.kind in "iuf" else PP_ALIGN.LEFT
            _run(paragraph, text, size, "#FFFFFF" if heading else INK, heading or place == 0)
