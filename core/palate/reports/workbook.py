"""The report as an Excel workbook: an index, the findings and their tables, and then the analyst's sheets."""

import io
import math
import re
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any

import pandas as pd
import xlsxwriter

from palate.charts.style import GREY
from palate.findings.finding import non_empty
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

INDEX, FIRST, LAST, ANALYST = "Index", "Findings", "Data and methods", "For the analyst"
OF_A_PICTURE = re.compile(
    r"\b(bars?|whiskers?|chart|picture|pale|solid|arrows?|squares?|dots?|diamonds?|cells?|ellipses?|blue|lies?|drawn|"
    r"contours?|map|no room|are the top)\b",
    re.IGNORECASE,
)
WIDEST = 60
PROSE_WIDTH = 110


def to_xlsx(report: Report) -> bytes:
    tables = {name: table for section in report.sections for name, table in section.tables.items()}
    working = {name: table for name, table in report.appendix.items() if name not in tables}
    titles = dict(zip([*tables, *working], _sheet_titles([*tables, *working]), strict=True))
    findings = [
        (section.topic if place == 0 else "", sentence)
        for section in report.sections
        for place, sentence in enumerate([section.finding, *section.points, *_on_tables(section.notes)])
    ]
    answers = [
        ("" if place else line.question, sentence)
        for line in report.answers
        for place, sentence in enumerate(
            [f"{line.sentence} ({line.badge})" if line.grade else line.sentence, *line.points]
        )
    ]
    answers += [("The grades", report.grades), ("", "")] if report.grades else []
    answers[:0] = [("Objective", report.objective)] if report.objective else []
    file = io.BytesIO()
    with new_book(file) as book:
        about = {name: section.finding for section in report.sections for name in section.tables}
        _index(
            book,
            report.title,
            {
                "Results": {
                    FIRST: report.subtitle,
                    **{titles[name]: about[name] for name in tables},
                    LAST: "",
                },
                ANALYST: {
                    ANALYST: "Remarks on the import and the panel.",
                    **{titles[name]: "" for name in working},
                },
            },
        )
        cautions = _labelled("Worth knowing", report.cautions)
        _prose(book, FIRST, report.title, [("Study", report.subtitle), *answers, *findings, *cautions])
        for name, table in tables.items():
            _table(book, titles[name], flat(table))
        _prose(book, LAST, LAST, [*report.about.items(), ("Methods", report.methods)])
        _prose(book, ANALYST, ANALYST, _labelled("Remarks", report.remarks or ["None."]))
        for name, table in working.items():
            _table(book, titles[name], flat(table))
        for sheet in book.worksheets()[-1 - len(working) :]:
            sheet.set_tab_color(GREY)
    return file.getvalue()


def _on_tables(notes: Iterable[str]) -> list[str]:
    """The notes, less their sentences on how to read a picture, as the workbook has none."""
    sentences = (re.split(r"(?<=\.) +", note) for note in notes)
    return non_empty(
        *(" ".join(each for each in note if not OF_A_PICTURE.search(each)) for note in sentences)
    )


def _labelled(label: str, sentences: Iterable[str]) -> list[tuple[str, str]]:
    return [("" if place else label, sentence) for place, sentence in enumerate(sentences)]


def _index(book: Any, heading: str, parts: dict[str, dict[str, str]]) -> None:
    """A link to each sheet, beside what it shows."""
    rows = [row for part, sheets in parts.items() for row in (("", ""), (part, ""), *sheets.items())][1:]
    sheet, row = _prose(book, INDEX, heading, rows), 2
    for sheets in parts.values():
        for at, title in enumerate(sheets, row + 1):
            sheet.write_url(at, 0, f"internal:'{title}'!A1", string=title)
        row += len(sheets) + 2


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
    titles, taken = [], {each.lower() for each in (INDEX, FIRST, LAST, ANALYST)}
    for number, name in enumerate(names, 1):
        whole = " ".join(re.sub(r"[\[\]:*?/\\]", " ", printable(name).replace("'", "’")).split())
        title = whole if len(whole) <= 31 else f"{whole[:31].rsplit(' ', 1)[0][:30]}…"
        titles.append(f"{title[:26]} ({number})" if title.lower() in taken else title)
        taken.add(titles[-1].lower())
    return titles


def _prose(book: Any, title: str, heading: str, rows: Sequence[tuple[str, str]]) -> Any:
    sheet, wrapped = book.add_worksheet(title), {"text_wrap": True, "valign": "top"}
    label, text = book.add_format(wrapped | {"bold": True}), book.add_format(wrapped)
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 32)
    sheet.set_column(1, 1, PROSE_WIDTH)
    sheet.fit_to_pages(1, 0)
    write_cell(sheet, 0, 0, heading, book.add_format({"bold": True, "font_size": 16, "font_color": BRAND}))
    for row, (name, sentence) in enumerate(rows, 2):
        sheet.set_row(row, min(400, 15 * max(math.ceil(len(sentence) / PROSE_WIDTH), 1) + 5))
        write_cell(sheet, row, 0, name, label)
        write_cell(sheet, row, 1, sentence, text)
    return sheet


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
