"""Text and tables on a slide. Type shrinks until it fits, and takes its face and colours from the deck's theme."""

import math
from collections.abc import Sequence
from textwrap import wrap
from typing import Any
from unicodedata import east_asian_width

import pandas as pd
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Inches, Pt

from palate.charts.style import ACCENT
from palate.reports.deck_charts import INK, PALE, Box, fill, paint
from palate.reports.deck_template import box_of
from palate.reports.description import as_text, printable

SMALLEST = 8
LONGEST_COLUMN, CELL_MARGIN = 100, 8
"""In letters, for sharing out a table's width."""
LETTER_WIDTH, BOLD_WIDTH = 0.52, 0.58
"""Of an average letter, as a share of the type's size."""
NO_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"

Paragraph = tuple[str, str]
"""Its text and its colour."""


def _lines(text: str, inches: float, size: float, letter: float = LETTER_WIDTH) -> int:
    text = "".join("xx" if east_asian_width(each) in "WF" else each for each in text)
    return max(1, len(wrap(text, max(math.floor(72 * inches / (letter * size)), 1))))


def _fitting(texts: Sequence[str], box: Box, size: float, letter: float = LETTER_WIDTH) -> int:
    def height(size: int) -> float:
        return size / 72 * (sum(1.2 * _lines(text, box[2], size, letter) + 0.6 for text in texts) - 0.6)

    return next((each for each in range(round(size), SMALLEST, -1) if height(each) <= box[3]), SMALLEST)


def set_text(placeholder: Any, text: str, size: float) -> None:
    """A title or subtitle, in all but its size as the layout has it."""
    left, top, width, height = box_of(placeholder)
    placeholder.text_frame.text = text = printable(text, 700)
    placeholder.text_frame.word_wrap, placeholder.text_frame.auto_size = True, MSO_AUTO_SIZE.NONE
    for run in placeholder.text_frame.paragraphs[0].runs:
        run.font.size = Pt(_fitting([text], (left, top, width - 0.2, height - 0.05), size, BOLD_WIDTH))


def write(
    slide: Any,
    box: Box,
    paragraphs: Sequence[Paragraph],
    size: float,
    bold: bool = False,
    bullets: bool = False,
) -> None:
    frame, texts = (
        slide.shapes.add_textbox(*map(Inches, box)).text_frame,
        [printable(t, 700) for t, _ in paragraphs],
    )
    size = _fitting(texts, (*box[:2], box[2] - 0.3 * bullets, box[3]), size)
    frame.word_wrap, frame.vertical_anchor = True, MSO_ANCHOR.TOP
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    for place, (text, (_, colour)) in enumerate(zip(texts, paragraphs, strict=True)):
        paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
        paragraph.space_after, paragraph.alignment = Pt(0.6 * size), PP_ALIGN.LEFT
        _run(paragraph, text, size, colour, bold)
        if bullets:
            style = paragraph._p.get_or_add_pPr()
            style.attrib.update({"marL": str(Inches(0.3)), "indent": str(-Inches(0.3))})
            style.insert_element_before(parse_xml(f'<a:buChar {nsdecls("a")} char="•"/>'), "a:defRPr")


def _run(paragraph: Any, text: str, size: int, colour: str, bold: bool) -> None:
    run = paragraph.add_run()
    run.text = text
    for font in (run.font, paragraph.font):
        font.size, font.bold = Pt(size), bold
    paint(run.font.color, colour)


def add_table(slide: Any, table: pd.DataFrame, box: Box, size: float) -> None:
    rows = [[[(cell, INK)] for cell in row] for row in (list(map(str, table.columns)), *as_text(table))]
    add_grid(slide, rows, box, size, True, [kind.kind in "iuf" for kind in table.dtypes])


def add_grid(
    slide: Any,
    rows: Sequence[Sequence[Sequence[Paragraph]]],
    box: Box,
    size: float,
    headed: bool = False,
    numeric: Sequence[bool] = (),
) -> None:
    """A table whose cells hold paragraphs. Its first column is bold."""
    rows = [[[(printable(text, 1200), colour) for text, colour in cell] for cell in row] for row in rows]
    longest = [
        max((len(text) for cell in column for text, _ in cell), default=0)
        for column in zip(*rows, strict=True)
    ]
    needs = [min(letters, LONGEST_COLUMN) + CELL_MARGIN for letters in longest]
    widths = [box[2] * need / sum(needs) for need in needs]

    def heights(size: int) -> list[float]:
        lines = [
            max(
                sum(
                    _lines(text, width - 0.2, size, LETTER_WIDTH if place else BOLD_WIDTH) for text, _ in cell
                )
                for place, (cell, width) in enumerate(zip(row, widths, strict=True))
            )
            for row in rows
        ]
        return [(1.2 * count + 0.9) * size / 72 for count in lines]

    size = next((each for each in range(round(size), SMALLEST, -1) if sum(heights(each)) <= box[3]), SMALLEST)
    grid = slide.shapes.add_table(len(rows), len(widths), *map(Inches, box)).table
    grid.first_row, grid._tbl.tblPr[0].text = headed, NO_TABLE_STYLE
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = Inches(width)
    for number, (row, contents, height) in enumerate(zip(grid.rows, rows, heights(size), strict=True)):
        row.height, heading = Inches(height), headed and number == 0
        for place, (cell, paragraphs) in enumerate(zip(row.cells, contents, strict=True)):
            if number % 2 == 0:
                fill(cell.fill, ACCENT if heading else PALE, pale=heading)
            cell.vertical_anchor, frame = MSO_ANCHOR.MIDDLE, cell.text_frame
            for line, (text, colour) in enumerate(paragraphs):
                paragraph = frame.add_paragraph() if line else frame.paragraphs[0]
                paragraph.alignment = PP_ALIGN.RIGHT if numeric and numeric[place] else PP_ALIGN.LEFT
                _run(paragraph, text, size, colour, heading or place == 0)
