"""The short test as a workbook with live formulas, for a recruiter who has no Palate."""

import io
from collections.abc import Sequence
from typing import Any

from xlsxwriter.utility import xl_range, xl_range_abs, xl_rowcol_to_cell

from palate.insights.newcomers.typing import USUAL_SPREAD_WORTH, ShortTest
from palate.reports.description import BRAND
from palate.reports.workbook import new_book, write_cell

PEOPLE, TOP = 300, 3
"""The rows that are ready to fill in, and the row of their headings."""


def typing_workbook(test: ShortTest, groups: Sequence[str], scale: tuple[float, float]) -> bytes:
    """A row per person: type the ratings, and read off the group and its probability, as `assign` gives them."""
    file, size, count = io.BytesIO(), len(test.products), len(groups)
    with new_book(file) as book:
        sheet = book.add_worksheet("Typing")
        _rule(book.add_worksheet("Rule"), test, groups)
        heading = book.add_format({"bold": True, "font_color": "white", "bg_color": BRAND, "text_wrap": True})
        entry, percent = (
            book.add_format({"bg_color": "#FFF8E1", "border": 4}),
            book.add_format({"num_format": "0%"}),
        )
        write_cell(
            sheet,
            0,
            0,
            (
                f"Type each person's ratings of all {size} products, from {scale[0]:g} "
                f"to {scale[1]:g}. Higher is liked more."
            ),
        )
        write_cell(
            sheet, 1, 0, f"This gives the same group as the full test for {test.agreement:.0%} of people."
        )
        for column, title in enumerate(["Person", *test.products, "Group", "Probability"]):
            write_cell(sheet, TOP, column, title, heading)
        for row in range(TOP + 1, TOP + 1 + PEOPLE):
            sheet.write_row(row, 0, [None] * (size + 1), entry)
            for column, formula in enumerate(_formulas(row, size, count, test.spread), size + 1):
                sheet.write_formula(row, column, formula, percent if column == size + 2 else None, "")
        within = {"validate": "decimal", "criteria": "between", "minimum": scale[0], "maximum": scale[1]}
        sheet.data_validation(TOP + 1, 1, TOP + PEOPLE, size, within)
        sheet.set_column(0, size + 2, 16)
        sheet.set_column(size + 1, size + 1, 42)
        sheet.set_column(size + 3, size + 3 + count, None, None, {"hidden": True})
        sheet.freeze_panes(TOP + 1, 1)
    return file.getvalue()


def _rule(sheet: Any, test: ShortTest, groups: Sequence[str]) -> None:
    """A row per group: its weights, its offset, and its sharpness against each group."""
    rule = test.rule
    rows = zip(groups, rule.weights.T.tolist(), rule.offsets.tolist(), rule.sharpness.tolist(), strict=True)
    headings = ["Group", *test.products, "Offset", *(f"Against {name}" for name in groups)]
    for row, cells in enumerate(
        [headings, *([name, *weights, offset, *sharp] for name, weights, offset, sharp in rows)]
    ):
        for column, value in enumerate(cells):
            write_cell(sheet, row, column, value)


def _formulas(row: int, size: int, count: int, spread: float) -> list[str]:
    """The group, its probability, and then the hidden cells: the person's spread, and each group's score."""
    ratings, own = xl_range(row, 1, row, size), xl_rowcol_to_cell(row, size + 3)
    scores = xl_range(row, size + 4, row, size + 3 + count)
    best = f"MATCH(MAX({scores}),{scores},0)"
    sharpness = f"INDEX(Rule!{xl_range_abs(1, size + 2, count, size + 1 + count)},{best},0)"
    formulas = [
        f"INDEX(Rule!{xl_range_abs(1, 0, count, 0)},{best})",
        f"1/SUMPRODUCT(EXP(({scores}-MAX({scores}))*{sharpness}))",
        f"SQRT((DEVSQ({ratings})+{USUAL_SPREAD_WORTH * spread**2!r})/{size - 1 + USUAL_SPREAD_WORTH})",
    ]
    for at in range(1, count + 1):
        weights, offset = xl_range_abs(at, 1, at, size), xl_rowcol_to_cell(at, size + 1, True, True)
        formulas.append(f"SUMPRODUCT({ratings},Rule!{weights})/{own}+Rule!{offset}")
    return [f'=IF(COUNT({ratings})={size},{formula},"")' for formula in formulas]
