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
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from palate import limits
from palate.errors import InputError

MEMORY_BYTES = 1536 * 2**20
SECONDS = 120
_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

Sheets = dict[str, list[list[Any]]]


def is_workbook(data: bytes) -> bool:
    """Judged by content, since exports often carry the wrong extension."""
    return data.startswith((_ZIP, _XLS))


def check_size(rows: int, columns: int, name: str) -> None:
    """Refuse a table that is too long, too wide or too large."""
    limits.check(rows - 1, limits.ROWS, "rows", name)
    limits.check(columns, limits.COLUMNS, "columns", name)
    limits.check(rows * columns, limits.CELLS, "cells", name)


def read_sheets(name: str, data: bytes) -> Sheets:
    """The rows of each visible sheet, by title."""
    command = [sys.executable, "-P", "-m", __name__, json.dumps(name)]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=SECONDS, check=True)
    except subprocess.SubprocessError:
        raise InputError(
            f"{name} cannot be opened as a workbook: it is damaged, has a password, or spans more than "
            f"{limits.CELLS:,} cells. Copy the table to a new workbook, or save it as CSV."
        ) from None
    answer: Sheets | str = json.loads(done.stdout)
    if isinstance(answer, str):
        raise InputError(answer)
    return answer


def _unpack(name: str, data: bytes) -> Sheets:
    if data.startswith(_ZIP):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
            if "palate.json" in archive.namelist():
                raise InputError(f"{name} is a saved study, not a table. Open it as a saved study.")
        limits.check(size, limits.UNPACKED_BYTES, "bytes once unpacked", name)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets, cells = {}, 0
    for about in book.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = book.get_sheet_by_name(about.name)
        rows, columns = (last + 1 for last in sheet.end or (-1, -1))
        check_size(rows, columns, f'{name}, sheet "{about.name}"')
        limits.check(cells := cells + rows * columns, limits.CELLS, "cells", name)
        sheets[about.name] = sheet.to_python(skip_empty_area=False)
    return sheets


def _serve(name: str) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # a lower cap is already in force
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    answer: Sheets | str
    try:
        answer = _unpack(name, sys.stdin.buffer.read())
    except InputError as error:
        answer = str(error)
    sys.stdout.write(json.dumps(answer, default=str))


if __name__ == "__main__":
    _serve(json.loads(sys.argv[1]))
