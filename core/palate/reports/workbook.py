"""The report as an Excel workbook: the findings, then a sheet for every table."""

import io
import math
import re
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any

import pandas as pd
import xlsxwriter

from palate.reports.description import (
    BRAND,
    SMALL_P,
    UNDATED,
    Report,
    as_text,
    decimals,
    flat,
    holds_p_values,
    printable,
)

FIRST, LAST = "Findings", "Data and methods"
WIDEST = 60
PROSE_WIDTH = 110


def to_xlsx(report: Report) -> bytes:
    tables = {name: table for section in report.sections for name, table in section.tables.items()}
    tables |= report.appendix
    findings = [
        (section.topic if place == 0 else "", sentence)
        for section in report.sections
        for place, sentence in enumerate([section.finding, *section.points, *section.notes])
    ]
    answers = [
        ("" if place else line.question, sentence)
        for line in report.answers
        for place, sentence in enumerate(
            [f"{line.sentence} ({line.badge})" if line.grade else line.sentence, *line.points]
        )
    ]
    answers += [("The grades", report.grades), ("", "")] if report.grades else []
    cautions = [
        ("" if place else label, sentence)
        for label, sentences in (("Worth knowing", report.cautions), ("For the analyst", report.remarks))
        for place, sentence in enumerate(sentences)
    ]
    answers[:0] = [("Objective", report.objective)] if report.objective else []
    file = io.BytesIO()
    with new_book(file) as book:
        _prose(book, FIRST, report.title, [("Study", report.subtitle), *answers, *findings, *cautions])
        for title, table in zip(_sheet_titles(tables), tables.values(), strict=True):
            _table(book, title, flat(table))
        _prose(book, LAST, LAST, [*report.about.items(), ("Methods", report.methods)])
    return file.getvalue()


def plain_sheet(rows: Iterable[Sequence[object]]) -> bytes:
    """A workbook of one sheet, such as stands behind a PowerPoint chart."""
    file = io.BytesIO()
    with new_book(file) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(rows):
            for column, value in enumerate(cells):
                write_cell(sheet, row, column, value)
    return file.getvalue()


def new_book(file: io.BytesIO) -> Any:
    book = xlsxwriter.Workbook(file, {"in_memory": True})
    book.set_properties({"created": UNDATED})
    return book


def write_cell(sheet: Any, row: int, column: int, value: Any, style: Any = None) -> None:
    """The library's own `write` would make formulas and links of some texts."""
    if isinstance(value, bool):
        sheet.write_string(row, column, "Yes" if value else "No", style)
    elif isinstance(value, Real):
        if math.isfinite(value):
            sheet.write_number(row, column, value, style)
    elif not pd.isna(value) and (text := printable(value)):
        # The library passes a text that is wrapped in <r> through as markup.
        sheet.write_string(row, column, f"{text} " if text.startswith("<r>") else text, style)


def _sheet_titles(names: Iterable[str]) -> list[str]:
    """Excel allows 31 characters, not all of them (a longer name is cut at a word), and no two titles that differ
    only in case."""
    titles, taken = [], {FIRST.lower(), LAST.lower()}
    for number, name in enumerate(names, 1):
        whole = " ".join(re.sub(r"[\[\]:*?/\\]", " ", printable(name).replace("'", "’")).split())
        title = whole if len(whole) <= 31 else f"{whole[:31].rsplit(' ', 1)[0][:30]}…"
        titles.append(f"{title[:26]} ({number})" if title.lower() in taken else title)
        taken.add(titles[-1].lower())
    return titles


def _prose(book: Any, title: str, heading: str, rows: Sequence[tuple[str, str]]) -> None:
    sheet, wrapped = book.add_worksheet(title), {"text_wrap": True, "valign": "top"}
    label, text = book.add_format(wrapped | {"bold": True}), book.add_format(wrapped)
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 24)
    sheet.set_column(1, 1, PROSE_WIDTH)
    sheet.fit_to_pages(1, 0)
    write_cell(sheet, 0, 0, heading, book.add_format({"bold": True, "font_size": 16, "font_color": BRAND}))
    for row, (name, sentence) in enumerate(rows, 2):
        sheet.set_row(row, min(400, 15 * math.ceil(len(sentence) / PROSE_WIDTH) + 5))
        write_cell(sheet, row, 0, name, label)
        write_cell(sheet, row, 1, sentence, text)


def _table(book: Any, title: str, table: pd.DataFrame) -> None:
    sheet, sample = book.add_worksheet(title), as_text(table.head(200))
    heading = book.add_format({"bold": True, "font_color": "white", "bg_color": BRAND})
    for place, (name, column) in enumerate(table.items()):
        longest = max([len(str(name)) + 3, *(len(row[place]) for row in sample)])
        style: dict[str, Any] = {"text_wrap": longest > WIDEST, "valign": "top"}
        if holds_p_values(column):
            style["num_format"] = f"[<{SMALL_P}]0.0E+00;0.000"
        elif column.dtype.kind in "iuf":
            style["num_format"] = f"0.{'0' * decimals(column)}".rstrip(".")
        sheet.set_column(place, place, min(longest + 2, WIDEST), book.add_format(style))
        write_cell(sheet, 0, place, str(name), heading)
        for row, value in enumerate(column.tolist(), 1):
            write_cell(sheet, row, place, value)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
    sheet.fit_to_pages(1, 0)
