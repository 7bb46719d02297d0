"""Quotation marks, separators, and what a workbook shows or hides."""

import io
import struct
import warnings
from collections import Counter
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlrd
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

import palate
from palate.reading.files import grid
from palate.reading.files.grid import Source, read_grid
from palate.reading.files.number_formats import shown
from palate.reading.files.workbook import _unpack
from palate.reading.study import sheets
from tests.reading.exports import text, workbook

INPUTS = Path(__file__).parent / "inputs"
HEADER = ["consumer", "product", "liking"]
ROWS = [[f"C{who}", what, (who * 3 + ord(what)) % 9 + 1] for who in range(6) for what in "AB"]
LIKING = [row[2] for row in ROWS]


def liking(source):
    return palate.read_study(source).ratings["liking"].tolist()


def as_source(book):
    book.save(file := io.BytesIO())
    return Source("panel.xlsx", file.getvalue())


def filled(rows=(HEADER, *ROWS)):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def test_windows_text_keeps_its_marks():
    assert "N°1" in palate.read_study(INPUTS / "degree_sign_names.csv").products.index
    assert "Acme®" in palate.read_study(INPUTS / "brand_marks.csv").products.index


def test_a_picture_is_no_table():
    with pytest.raises(palate.InputError, match="neither a workbook nor text"):
        palate.read_study(Source("map.png", b"\x89PNG" + np.random.default_rng(0).bytes(3000)))


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize(
    "comments",
    [
        {3: '"too sweet'},
        {3: '"too sweet', 8: 'like a 6"'},
        {3: '"natural" it is not'},
        {3: '"one\nor two"'},
        {11: '"'},
    ],
)
def test_quotation_marks_in_comments_lose_no_rows(separator, comments):
    lines = [separator.join([*map(str, row), comments.get(n, "")]) for n, row in enumerate(ROWS)]
    assert liking(text([separator.join([*HEADER, "comment"]), *lines])) == LIKING


def test_an_open_quotation_mark_that_may_hide_a_separator_is_refused():
    with pytest.raises(palate.InputError, match="line 3: a quotation mark"):
        palate.read_study(text(["consumer,product,liking", "a,X,1", 'a,"Y, light,2', "b,X,3"]))


@pytest.mark.parametrize("separator", "\t;")
@pytest.mark.parametrize("words", [100, 8000])
def test_a_long_header_does_not_hide_the_separator(separator, words):
    header = separator.join([*HEADER, "Comments" + ", please, if any" * words])
    lines = [separator.join([who, what, f"{score},0", ""]) for who, what, score in ROWS]
    assert liking(text([header, *lines])) == LIKING


def test_a_very_wide_table_with_decimal_commas():
    lines = [";".join([name, *["6,5"] * 6000]) for name in "ABC"]
    assert read_grid(text([";".join(["", *map(str, range(6000))]), *lines])).cells.shape == (4, 6001)


def test_stray_spaces_far_from_a_table_that_does_not_start_in_the_corner():
    book = filled([[], [], *([None, *row] for row in (HEADER, *ROWS))])
    book.active["XFD9"] = " "
    cells = read_grid(as_source(book)).cells
    assert cells.shape == (13, 4) and cells.loc[3, 1] == "consumer"
    saved = "\n".join(",".join(map(str, row)) for row in (HEADER, *ROWS)) + "\n,," * 1_048_000 + "\n ,,"
    assert liking(text([saved])) == LIKING


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (0.07, "0%", "7%"),
        (0.025, "0%", "2.5%"),
        (0.05, "0.0%", "5.0%"),
        (5, '0"%"', "5%"),
        (7, "000", "007"),
        (7, '"P"00', "P07"),
        (7, r"\P00", "P07"),
        (7, r"\P\-000", "P-007"),
        (7, "P-000", "P-007"),
        (7, '"Lot "\\#0;;', "Lot #7"),
        (7, '000"-A"', "007-A"),
        (0.05, "#%", "5%"),
        (0.125, "#.#\\ %", "12.5 %"),
        (7, '0" g"', 7),
        (7, "[$€-407]0", 7),
        (7, "0.00E+00", 7),
        (0.5, "0.00_);[Red](0.00)", "0.50"),
        (-6.125, "0.0", "-6.125"),
        (7, "#,##0 €", 7),
    ],
)
def test_a_format_never_loses_a_digit(value, code, expected):
    assert shown(value, code) == expected


def formatted(kind):
    """Consumers C-007 and C-008, and products 5% and 317."""
    rows = [
        [(who, r"\C\-000", f"C-00{who}"), product, (who - n, "General", str(who - n))]
        for who in (7, 8)
        for n, product in enumerate([(0.05, "0%", "5%"), (317, "General", "317")])
    ]
    if kind == "xlsx":
        book = filled([[], HEADER, *([cell[0] for cell in row] for row in rows)])
        for (line, place), code in np.ndenumerate(np.array(rows)[:, :, 1]):
            book.active.cell(line + 3, place + 1).number_format = str(code)
    elif kind == "xls":
        book = xlwt.Workbook()
        sheet = book.add_sheet("Data")
        for line, row in enumerate([[(name, "General", "") for name in HEADER], *rows]):
            for place, (value, code, _) in enumerate(row):
                sheet.write(line, place, value, xlwt.easyxf(num_format_str=code))
    else:
        book = OpenDocumentSpreadsheet()
        book.spreadsheet.addElement(sheet := Table(name="Data"))
        for row in [[(None, "", name) for name in HEADER], *rows]:
            sheet.addElement(line := TableRow())
            for value, code, seen in row:
                number = {"valuetype": "percentage" if "%" in code else "float", "value": value}
                line.addElement(cell := TableCell(**number if code else {"valuetype": "string"}))
                cell.addElement(P(text=seen))
    return as_source(book)


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_ids_are_as_the_sheet_shows_them(kind):
    study = palate.read_study(formatted(kind))
    assert study.summary()["product_means"] == {"5%": 7.5, "317": 6.5}
    assert list(study.consumers.index) == ["C-007", "C-008"]


@pytest.mark.parametrize("fault", [AssertionError, struct.error, TypeError])
def test_the_values_stand_where_the_formats_cannot_be_read(monkeypatch, fault):
    monkeypatch.setattr(xlrd, "open_workbook", Mock(side_effect=fault))
    (sheet,) = _unpack("panel.xls", formatted("xls").data)
    assert sheet.rows[1] == [7, 0.05, 7]


@pytest.mark.parametrize("cover", [[], [["Spring test"], ["See the data sheet"]]])
def test_a_hidden_sheet_is_read_where_no_other_holds_ratings(cover):
    book = filled()
    book.active.sheet_state = "hidden"
    book.active = book.create_sheet("Cover")
    for row in cover:
        book.active.append(row)
    study = palate.read_study(as_source(book))
    assert study.ratings["liking"].tolist() == LIKING and "hidden" in study.warnings[0]


def test_the_escape_that_excel_writes_for_a_line_end_is_no_part_of_an_id():
    book = filled([HEADER, *([who, f"{what}_x000D_", score] for who, what, score in ROWS)])
    assert list(palate.read_study(as_source(book)).products.index) == ["A", "B"]


def test_a_hidden_sheet_gives_way_to_a_visible_one():
    book = filled([HEADER, *ROWS, *([f"old {who}", what, 1] for who, what, _ in ROWS)])
    book.active.sheet_state = "hidden"
    book.active = book.create_sheet("Now")
    for row in (HEADER, *ROWS):
        book.active.append(row)
    assert liking(as_source(book)) == LIKING


def test_a_workbook_is_unpacked_once_and_its_ratings_parsed_once(tmp_path, monkeypatch):
    calls = Counter()

    def count(module, name, what):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given: calls.update([what(given[0])]) or real(*given))

    count(grid, "read_sheets", str)
    count(sheets, "read_table", lambda grids: grids[0].sheet)
    path = tmp_path / "book.xlsx"
    path.write_bytes(workbook({"a": [HEADER, *ROWS], "b": [["product", "fat"], ["A", 1], ["B", 2]]}).data)
    for others in ({}, {"products": path}):
        calls.clear()
        assert palate.read_study(path, **others).descriptors == ["fat"]
        assert calls == {"book.xlsx": 1, "a": 1, "b": 1}


@pytest.mark.parametrize("table", ["products", "experts"])
@pytest.mark.long(but=["experts"])
def test_very_many_descriptors_print_no_warning(table):
    frame = pd.DataFrame(np.random.default_rng(0).random((2, 1500)).round(2)).add_prefix("band ")
    source = text([pd.concat([pd.Series(["A", "B"], name="product"), frame], axis=1).to_csv(index=False)])
    with warnings.catch_warnings(action="error"):
        study = palate.read_study(pd.DataFrame(ROWS, columns=HEADER), **{table: source})
        assert len(study.summary()["descriptors"]) == 1500
