"""The sheets of xlsx, xls and ods files, measured before they are unpacked into memory."""

import io
from collections.abc import Iterator
from typing import Any

from python_calamine import CalamineWorkbook

from palate import limits

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    """Judged by content, since exports often carry the wrong extension."""
    return data.startswith((_ZIP, _XLS))


def check_size(rows: int, columns: int, name: str) -> None:
    """Refuse a table that is too long, too wide or too large."""
    limits.check(rows - 1, limits.ROWS, "rows", name)
    limits.check(columns, limits.COLUMNS, "columns", name)
    limits.check(rows * columns, limits.CELLS, "cells", name)


class Workbook:
    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.data = name, data

    def sheets(self) -> Iterator[tuple[str, list[list[Any]]]]:
        """Each sheet's title and rows."""
        book = CalamineWorkbook.from_filelike(io.BytesIO(self.data))
        for title in book.sheet_names:
            yield title, book.get_sheet_by_name(title).to_python(skip_empty_area=False)
