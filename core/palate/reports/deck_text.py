"""Text and tables on a slide. Type shrinks until it fits, and takes its face and colours from the deck's theme."""

import math
import re
from collections.abc import Sequence
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Inches, Pt

from palate.charts.labels import width as text_width
from palate.charts.style import ACCENT
from palate.reports.deck_charts import INK, PALE, Box, fill, paint
from palate.reports.deck_template import box_of
from palate.reports.description import as_text, flat, printable

SMALLEST = 8
MOST_ROWS, ROOMY_ROWS = 14, 11
LONGEST_COLUMN, CELL_MARGIN, MOST_LETTERS = 90, 4, 150
"""In letters, for sharing out a table's width."""
WIDEST_LETTER = 0.2
"""In inches. A table of few columns is not stretched across the slide."""
LETTER_WIDTH, BOLD_WIDTH = 0.52, 0.58
"""Of an average letter, as a share of the type's size."""
MINUS = re.compile(r"(?<=[ (])-(?=\d)")
"""A line may break after a hyphen, which would part a figure from its sign."""
NO_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"

Paragraph = tuple[str, str]
"""Its text and its colour."""


def _lines(text: str, inches: float, size: float, letter: float = LETTER_WIDTH) -> int:
    text = re.sub(r"[^\x00-\xff]", lambda found: "x" * text_width(found[0]), text)
    return max(1, len(wrap(text, max(math.floor(72 * inches / (letter * size)), 1))))


def _fitting(texts: Sequence[str], box: Box, size: float, letter: float = LETTER_WIDTH) -> int:
    def height(size: int) -> float:
        return size / 72 * (sum(1.2 * _lines(text, box[2], size, letter) + 0.6 for text in texts) - 0.6)

    return next((each for each in range(round(size), SMALLEST, -1) if height(each) <= box[3]), SMALLEST)


def set_text(placeholder: Any, text: str, size: float) -> None:
    """A title or subtitle, in all but its size as the layout has it."""
    left, top, width, height = box_of(placeholder)
    placeholder.text_frame.text = text = MINUS.sub("\u2212", printable(text, 700))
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
    names: Sequence[str] = (),
) -> None:
    frame = slide.shapes.add_textbox(*map(Inches, box)).text_frame
    texts = [MINUS.sub("\u2212", printable(text, 700)) for text, _ in paragraphs]
    size = _fitting(texts, (*box[:2], box[2] - 0.3 * bullets, box[3]), size)
    frame.word_wrap, frame.vertical_anchor = True, MSO_ANCHOR.TOP
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    for place, (text, (_, colour)) in enumerate(zip(texts, paragraphs, strict=True)):
        paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
        paragraph.space_after, paragraph.alignment = Pt(0.6 * size), PP_ALIGN.LEFT
        _run(paragraph, text, size, colour, bold, names)
        if bullets:
            style = paragraph._p.get_or_add_pPr()
            style.attrib.update({"marL": str(Inches(0.3)), "indent": str(-Inches(0.3))})
            style.insert_element_before(parse_xml(f'<a:buChar {nsdecls("a")} char="•"/>'), "a:defRPr")


def _run(paragraph: Any, text: str, size: int, colour: str, bold: bool, names: Sequence[str] = ()) -> None:
    """The `names` are set in bold wherever they stand as words."""
    marked = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    parts = re.split(rf"(?<![\w.-])({marked})(?![\w-]|\.\w)", text) if marked else [text]
    paragraph.font.size, paragraph.font.bold = Pt(size), bold
    for at, part in enumerate(parts):
        run = paragraph.add_run()
        run.text, run.font.size, run.font.bold = part, Pt(size), bold or at % 2 == 1
        paint(run.font.color, colour)


def fitting_part(table: pd.DataFrame) -> pd.DataFrame:
    """The first rows and columns, as many as can be read on a slide."""
    rows = table.head(MOST_ROWS)
    needs = np.cumsum(_needs([[[(cell, INK)] for cell in row] for row in _cells(rows)], headed=True))
    return rows.iloc[:, : max(2, int(np.sum(needs <= MOST_LETTERS)))]


def turned_to_fit(table: pd.DataFrame) -> pd.DataFrame:
    """A grid of like cells that is too wide for a slide changes its rows for its columns, if it then fits whole."""
    whole = flat(table)
    if fitting_part(whole).shape == whole.shape or table.dtypes.nunique() > 1 or table.index.nlevels > 1:
        return whole
    turned = flat(table.T.rename_axis(index=str(table.columns.name or " ")))
    return turned if table.index.name and fitting_part(turned).shape == turned.shape else whole


def _cells(table: pd.DataFrame) -> list[list[str]]:
    return [list(map(str, table.columns)), *as_text(table)]


def _needs(rows: Sequence[Sequence[Sequence[Paragraph]]], headed: bool) -> list[int]:
    """Each column's width in letters. A heading may take two lines."""
    needs = []
    for column in zip(*rows, strict=True):
        texts = [text for cell in column for text, _ in cell]
        texts[:headed] = wrap(texts[0], len(texts[0]) // 2 + 4, break_long_words=False) if headed else []
        needs.append(
            min(max(map(text_width, texts), default=0), LONGEST_COLUMN // (1 + headed))
            + CELL_MARGIN * (1 if headed else 2)
        )
    return needs


def add_table(slide: Any, table: pd.DataFrame, box: Box, size: float) -> None:
    rows = [[[(cell, INK)] for cell in row] for row in _cells(table)]
    add_grid(slide, rows, box, size, True, [kind.kind in "iuf" for kind in table.dtypes])


def add_grid(
    slide: Any,
    rows: Sequence[Sequence[Sequence[Paragraph]]],
    box: Box,
    size: float,
    headed: bool = False,
    numeric: Sequence[bool] = (),
    names: Sequence[str] = (),
) -> None:
    """A table whose cells hold paragraphs. Its first column is bold, and so are the `names`."""
    rows = [[[(printable(text, 1200), colour) for text, colour in cell] for cell in row] for row in rows]
    needs = _needs(rows, headed)
    whole = min(box[2], WIDEST_LETTER * sum(needs)) if headed else box[2]
    if headed:  # no larger than lets each word stay whole
        size = min(size, max(72 * whole / (BOLD_WIDTH * sum(needs)), SMALLEST + 2))
    widths = [whole * need / sum(needs) for need in needs]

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
        return [(1.2 * count + (0.75 if len(rows) <= ROOMY_ROWS else 0.45)) * size / 72 for count in lines]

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
            cell.margin_top = cell.margin_bottom = Pt(0.2 * size)
            cell.vertical_anchor, frame = MSO_ANCHOR.MIDDLE, cell.text_frame
            for line, (text, colour) in enumerate(paragraphs):
                paragraph = frame.add_paragraph() if line else frame.paragraphs[0]
                paragraph.alignment = PP_ALIGN.RIGHT if numeric and numeric[place] else PP_ALIGN.LEFT
                text = text or " "  # an empty line would have the default size, and stretch its row
                _run(paragraph, text, size, colour, heading or place == 0, names)
