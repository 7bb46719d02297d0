"""A file's bytes as a grid of text cells, with the line numbers that its owner sees."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from statistics import median
from typing import Any

import chardet
import clevercsv
import numpy as np
import pandas as pd

from palate import limits
from palate.errors import InputError, listing
from palate.reading.files.spss import SIGNATURES, Dictionary, read_sav
from palate.reading.files.workbook import check_size, is_workbook, read_sheets

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Western (Windows)",
    "mac_roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp932": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
}
DETECTED = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
)
MOST_CONTROLS = 20  # control characters at the start of a file that is text
_CONTROL = re.compile("[\x01-\x08\x0e-\x19]")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff\x00\x1a]")
SAMPLE_LINES, FEWEST_SAMPLE_LINES, SAMPLE_CHARACTERS = 60, 3, 20_000
LONG_LINE = 1_000


@dataclass(frozen=True)
class Source:
    """A file that is already in memory, such as an upload."""

    name: str
    data: bytes

    def __repr__(self) -> str:
        return f"Source({self.name!r}, {len(self.data)} bytes)"

    @cached_property
    def sheets(self) -> dict[str, tuple[pd.DataFrame, bool, bool]]:
        """Each sheet's cells, `hidden` and `unformatted`. A workbook is unpacked once, however often it is read."""
        sheets = read_sheets(self.name, self.data)
        return {each.title: (_cells(each.rows, each.lines), each.hidden, each.unformatted) for each in sheets}


Input = str | PathLike[str] | Source | pd.DataFrame


@dataclass(frozen=True, eq=False)
class Grid:
    """The cells of a text file or a sheet, as typed but for stray spaces.

    Attributes:
        name: how messages refer to it.
        cells: text, `""` where empty. The index holds line numbers; the columns count from 0.
            Empty lines are left out.
        sheets: the sheets of a workbook that hold anything; `sheet` is the one that was read.
        encoding, separator: those of a text file.
        dictionary: that of an SPSS file.
        unformatted: the workbook's number formats could not be read, so `007` may have become `7`.
        tables: what has been parsed from these cells, so that choosing among sheets parses none again.
    """

    name: str
    cells: pd.DataFrame
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    encoding: str | None = None
    separator: str | None = None
    hidden: bool = False
    dictionary: Dictionary = field(default_factory=Dictionary)
    unformatted: bool = False
    tables: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def file(self) -> str:
        return self.name.rsplit(", sheet ", 1)[0]


def read_grid(
    source: Input, sheet: str | None = None, encoding: str | None = None, separator: str | None = None
) -> Grid:
    """The grid of a text file, or of the named sheet, or of the first sheet that holds anything."""
    grids = read_grids(source, encoding, separator)
    return grids[0] if sheet is None else named_sheet(grids, sheet)


def read_grids(source: Input, encoding: str | None = None, separator: str | None = None) -> list[Grid]:
    """A grid for each sheet that holds anything; a text file or a DataFrame gives one."""
    if isinstance(source, pd.DataFrame):
        return [_frame_grid(source)]
    source = load(source)
    if source.data.startswith(SIGNATURES):
        frame, dictionary = read_sav(source.data, source.name, encoding)
        return [replace(_frame_grid(frame), name=source.name, dictionary=dictionary)]
    if is_workbook(source.data):
        sheets = {title: sheet for title, sheet in source.sheets.items() if len(sheet[0])}
        grids = [
            Grid(
                f'{source.name}, sheet "{title}"',
                cells,
                title,
                tuple(sheets),
                hidden=hidden,
                unformatted=bare,
            )
            for title, (cells, hidden, bare) in sheets.items()
        ]
    else:
        separator = SEPARATORS.get(separator or "", separator)
        grids = [_text_grid(source, encoding, separator)] if source.data else []
    if not grids or grids[0].cells.empty:
        raise InputError(f"{source.name} is empty. Choose the file that holds the table.")
    return grids


def named_sheet(grids: list[Grid], sheet: str) -> Grid:
    """The grid of that sheet, in any case."""
    for grid in grids:
        if (grid.sheet or "").strip().casefold() == sheet.strip().casefold():
            return grid
    remedy = f"Choose from {listing(grids[0].sheets, 20)}" if grids[0].sheets else "It is not a workbook"
    raise InputError(f'{grids[0].file} has no sheet "{sheet}". {remedy}.')


def load(source: str | PathLike[str] | Source) -> Source:
    """The file in memory, unless it is too large."""
    if isinstance(source, Source):
        limits.check(len(source.data), limits.FILE_BYTES, "bytes", source.name)
        return source
    path = Path(source)
    try:
        limits.check(path.stat().st_size, limits.FILE_BYTES, "bytes", path.name)
        return Source(path.name, path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the file's name.") from None


def _text_grid(source: Source, encoding: str | None, separator: str | None) -> Grid:
    text, encoding = _decode(source, encoding)
    text = text.lstrip("\ufeff").replace("\x00", "").replace("\r\n", "\n").replace("\r", "\n")
    # A sheet with a stray space is saved with rows of nothing but separators.
    text = text.rstrip(" \n\t\xa0,;|")
    limits.check(text.count("\n"), limits.ROWS, "rows", source.name)
    if re.match(r"\s*(<(\?xml|!doctype|html|table)|%PDF|[\[{]\s*[\[{\"]\w*\"\s*:)", text, re.IGNORECASE):
        raise InputError(f"{source.name} is a document, not a table. Open it and save it as xlsx or CSV.")
    if len(_CONTROL.findall(text[:2000])) > MOST_CONTROLS:
        raise InputError(f"{source.name} is neither a workbook nor text. Save the table as xlsx or CSV.")
    if hint := re.match(r'"?sep=(.)"?[,;\t]*(?=\n)', text):  # Excel's way to name the separator
        text, separator = text[hint.end() :], separator or hint[1]
    lines = io.StringIO(text).readlines()
    separator = separator or find_separator(lines)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f'"{separator}" cannot separate cells. Choose from {listing(SEPARATORS)}.')
    limits.check(text.count(separator), limits.CELLS, "cells", source.name)
    rows, starts, seen = [], [], dict[str, str]()
    for start, row in split_rows(lines, separator, source.name):
        # Equal cells share one string, which keeps a large file small in memory.
        rows.append(tuple(map(seen.setdefault, row, row)))
        starts.append(start)
    check_size(len(rows), max(map(len, rows), default=0), source.name)
    return Grid(source.name, _cells(rows, starts), encoding=encoding, separator=separator)


def _decode(source: Source, encoding: str | None) -> tuple[str, str | None]:
    if not encoding:
        found = chardet.detect(source.data, include_encodings=DETECTED, max_bytes=len(source.data))[
            "encoding"
        ]
        found = {"ascii": "utf-8", None: "cp1252"}.get(found, found)
        return source.data.decode(str(found), errors="replace"), found
    try:
        return source.data.decode(encoding), encoding
    except (LookupError, ValueError):
        raise InputError(
            f'{source.name} is not written in the encoding "{encoding}". Choose another.'
        ) from None


def _frame_grid(frame: pd.DataFrame) -> Grid:
    check_size(*frame.shape, "The table")
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        names = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    header = [" ".join(map(str, name)) if isinstance(name, tuple) else name for name in frame.columns]
    cells = _cells([header, *frame.to_numpy(object).tolist()])
    if cells.empty:
        raise InputError("The table is empty. Give one with a header and rows.")
    return Grid("The table", cells)


def _cells(rows: list[Any], lines: list[int] | None = None) -> pd.DataFrame:
    widths = np.array([len(row) for row in rows], int)
    flat = np.fromiter(chain.from_iterable(rows), object, widths.sum())
    codes, values = pd.factorize(flat)
    texts = np.array([*map(_text, values), ""], object)  # NaN and None have the code -1
    cells = np.full((len(rows), widths.max(initial=0)), "", object)
    cells[np.arange(cells.shape[1]) < widths[:, None]] = texts[codes]
    index = np.array(lines or range(1, len(rows) + 1), int)
    filled = (cells != "").any(axis=1)
    return pd.DataFrame(cells[filled], index=pd.Index(index[filled], name="line"), dtype=object, copy=False)


def _text(value: object) -> str:
    if isinstance(value, bool | np.bool_) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    text = str(value) if isinstance(value, str) else str(value).removesuffix(" 00:00:00")
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    # Exports protect leading zeros from Excel by writing ="007".
    text = text[2:-1] if text.startswith('="') and text.endswith('"') else text
    # And they keep text such as -20% sugar from being run as a formula by an apostrophe.
    text = text[1:] if text.startswith(("'=", "'+", "'-", "'@")) and not text.endswith("'") else text
    return "\n".join(" ".join(line.split()) for line in text.strip().split("\n"))


def find_separator(lines: list[str]) -> str:
    """Judged on whole lines. One that is far longer than the rest is prose, and would outweigh them."""
    sample = list(islice(filter(str.strip, lines), SAMPLE_LINES))
    usual = median(map(len, sample or [" "]))
    sample = [line[: 10 * SAMPLE_CHARACTERS] for line in sample if len(line) <= max(LONG_LINE, 3 * usual)]
    text = "".join(sample[: max(FEWEST_SAMPLE_LINES, int(SAMPLE_CHARACTERS / usual))])
    dialect = clevercsv.Sniffer().sniff(text, delimiters=[",", ";", "\t", "|"])
    return (dialect and dialect.delimiter) or ","


def split_rows(lines: list[str], separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of the line on which it starts."""
    done = width = 0
    while done < len(lines):
        start, rest = done, map(lines.__getitem__, range(done, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                end = start + reader.line_num
                if end > done + 1 and _swallows_rows(row, lines[done:end], separator, width):
                    break
                yield done + 1, row
                done, width = end, max(width, len(row))
        except csv.Error:
            pass
        if done < len(lines):
            yield done + 1, _unquoted(lines[done], separator, width, f"{name}, line {done + 1}")
            done += 1


def _swallows_rows(row: list[str], lines: list[str], separator: str, width: int) -> bool:
    """Whether a cell of several lines is really rows between two stray quotation marks."""
    if separator == "\t":
        return any("\t" in cell and "\n" in cell for cell in row)
    return width > 1 and all(line.count(separator) >= width - 1 for line in lines if line.strip())


def _unquoted(line: str, separator: str, width: int, place: str) -> list[str]:
    """A line whose quotation marks are part of its text, as in exports that never quote."""
    cells = line.rstrip("\n").split(separator)
    harmless = len(cells) <= width and all(cell.count('"') % 2 == 0 for cell in cells[:-1])
    if '"' not in line or not (separator == "\t" or harmless):
        raise InputError(
            f'{place}: a quotation mark (") is not closed where its cell ends, or the cell is far too long. '
            "Correct that line."
        )
    return [cell[1:-1] if cell.count('"') == 2 and cell[0] == cell[-1] == '"' else cell for cell in cells]
