"""The sheets of xlsx, xls and ods files.

A small workbook can describe billions of cells, and the library that unpacks it ends the whole process
when it runs out of memory. So it runs in a process of its own, which is this module as a script.
"""

import io
import json
import subprocess
import sys
import zipfile
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from palate import limits
from palate.errors import InputError
from palate.reading.files.number_formats import cell_formats, shown

MEMORY_BYTES = 1536 * 2**20
SECONDS = 120
_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Sheet:
    """The rows that hold anything, and their line numbers."""

    title: str
    hidden: bool
    lines: list[int]
    rows: list[list[Any]]
    unformatted: bool = False


def is_workbook(data: bytes) -> bool:
    """Judged by content, since exports often carry the wrong extension."""
    return data.startswith((_ZIP, _XLS))


def check_size(rows: int, columns: int, name: str) -> None:
    """Refuse a table that is too long, too wide or too large."""
    limits.check(rows - 1, limits.ROWS, "rows", name)
    limits.check(columns, limits.COLUMNS, "columns", name)
    limits.check(rows * columns, limits.CELLS, "cells", name)


def read_sheets(name: str, data: bytes) -> list[Sheet]:
    """The sheets that hold anything, the visible ones first."""
    command = [sys.executable, "-P", "-m", __name__, json.dumps(name)]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=SECONDS, check=True)
    except subprocess.SubprocessError:
        raise InputError(
            f"{name} cannot be opened as a workbook: it is damaged, has a password, or spans more than "
            f"{limits.CELLS:,} cells, as it may with a stray entry far from the table. Copy the table to a new "
            "workbook, or save it as CSV."
        ) from None
    answer = json.loads(done.stdout)
    if isinstance(answer, str):
        raise InputError(answer)
    return [Sheet(**sheet) for sheet in answer]


def _unpack(name: str, data: bytes) -> list[Sheet]:
    if data.startswith(_ZIP):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
            if "palate.json" in archive.namelist():
                raise InputError(f"{name} is a saved study, not a table. Open it as a saved study.")
        limits.check(size, limits.UNPACKED_BYTES, "bytes once unpacked", name)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets, cells = list[Sheet](), 0
    for about in sorted(book.sheets_metadata, key=lambda about: about.visible != SheetVisibleEnum.Visible):
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        hidden = about.visible != SheetVisibleEnum.Visible
        try:
            rows = _filled_rows(book.get_sheet_by_name(about.name), f'{name}, sheet "{about.name}"')
            size = len(rows) * max(map(len, rows.values()), default=0)
            limits.check(cells + size, limits.CELLS, "cells", name)
        except InputError:
            if hidden and sheets:
                continue
            raise
        if rows:
            cells += size
            sheets.append(Sheet(about.name, hidden, list(rows), list(rows.values())))
    try:
        _apply_formats(sheets, data)
    except Exception:  # xlrd and the XML parser fail on an odd file with any kind of exception
        return [replace(sheet, unformatted=True) for sheet in sheets]
    return sheets


def _filled_rows(sheet: CalamineSheet, name: str) -> dict[int, list[Any]]:
    """By line, up to the last cell that is not blank: a stray space far away does not make a table large."""
    rows: dict[int, list[Any]] = {}
    if sheet.start is None:
        return rows
    margin, width = [""] * sheet.start[1], 0
    for line, row in enumerate(sheet.iter_rows(), 1):
        if row.count("") < len(row):
            while row and isinstance(row[-1], str) and not row[-1].strip():
                row.pop()
            if row:
                rows[line], width = margin + row, max(width, len(margin) + len(row))
                limits.check(len(rows) * width, limits.CELLS, "cells", name)
    check_size(len(rows), width, name)
    return rows


def _apply_formats(sheets: list[Sheet], data: bytes) -> None:
    rows = {sheet.title: dict(zip(sheet.lines, sheet.rows, strict=True)) for sheet in sheets}
    show = cache(shown)
    for title, row, column, code in cell_formats(data):
        cells = rows.get(title, {}).get(row + 1, [])
        if column < len(cells) and type(cells[column]) in (int, float):
            cells[column] = show(cells[column], code)


def _serve(name: str) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # a lower cap is already in force
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    answer: list[dict[str, Any]] | str
    try:
        answer = [vars(sheet) for sheet in _unpack(name, sys.stdin.buffer.read())]
    except InputError as error:
        answer = str(error)
    sys.stdout.write(json.dumps(answer, default=str))


if __name__ == "__main__":
    _serve(json.loads(sys.argv[1]))
