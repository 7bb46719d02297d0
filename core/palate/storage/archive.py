"""The zip and its members: tables as CSV and arrays as NumPy files, each read back exactly as it was. Every limit is
checked before the work that it guards."""

import csv
import io
import math
import re
import zipfile
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from palate import limits

MANIFEST = "palate.json"
MOST_MEMBERS = 50_000
UNIX = 3
Members = dict[str, bytes]
COLUMN_TYPES = ("str", "float64", "int64", "bool")
ESCAPES = {"\\": "\\\\", "\0": "\\0", "": "\\e"}
"""A CSV reader ends text at a NUL, and cannot tell empty text from a gap."""
_UNESCAPES = {escaped: text for text, escaped in ESCAPES.items()}


def pack(members: Members) -> bytes:
    """Zip the members with no time stamp or trace of the system, so that the same work gives the same file."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = UNIX
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def unpack(data: bytes, source: str) -> Members:
    limits.check(len(data), limits.UNPACKED_BYTES, "bytes", source)
    # zipfile builds an object for every entry of the directory before it can be asked how many there are.
    limits.check(data.count(b"PK\x01\x02"), MOST_MEMBERS, "parts", source)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = archive.infolist()
        _check_sizes(sum(entry.file_size for entry in entries), archive.getinfo(MANIFEST).file_size, source)
        if sum(entry.compress_size for entry in entries) > len(data):
            raise ValueError("members overlap")
        members = {entry.filename: _read(archive, entry) for entry in entries}
    check_limits(members, source)
    return members


def check_limits(members: Members, source: str) -> None:
    _check_sizes(sum(map(len, members.values())), len(members[MANIFEST]), source)
    cells = sum(separators(data) for name, data in members.items() if name.endswith(".csv"))
    limits.check(cells, 2 * limits.CELLS, "cells", source)


def separators(table: bytes) -> int:
    """Count a CSV's separators, as an upper bound on its cells."""
    return table.count(b",") + table.count(b"\n")


def _check_sizes(unpacked: int, manifest: int, source: str) -> None:
    limits.check(unpacked, limits.UNPACKED_BYTES, "bytes once unpacked", source)
    limits.check(manifest, limits.MANIFEST_BYTES, "bytes of settings", source)


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """No further than the stated size. zipfile keeps to that for these two methods, but not for bzip2 or LZMA."""
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{entry.filename} is compressed in an unknown way")
    with archive.open(entry) as member:
        return member.read(entry.file_size)


def write_table(table: pd.DataFrame) -> tuple[bytes, dict[str, Any]]:
    """The CSV, and the description that `read_table` needs beside it."""
    index = table.index.name
    flat = table.reset_index(drop=index is None)
    types = {
        str(name): str(kind) if str(kind) in COLUMN_TYPES else "str" for name, kind in flat.dtypes.items()
    }
    flat = _with_text(
        flat.astype(types), lambda text: re.sub(r"\\|\x00|\A\Z", lambda found: ESCAPES[found[0]], text)
    )
    text = flat.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    return text.encode(), {"rows": len(flat), "columns": types, "index": index}


def read_table(data: bytes, description: dict[str, Any]) -> pd.DataFrame:
    rows, types, index = description["rows"], description["columns"], description["index"]
    if not set(types.values()) <= set(COLUMN_TYPES):
        raise ValueError("a column has an unknown type")
    # The parser pads short rows, so a small file could otherwise make a vast table.
    if len(types) > limits.COLUMNS or (rows + 1) * len(types) > separators(data):
        raise ValueError("a table is smaller than it claims to be")
    table = pd.read_csv(
        io.BytesIO(data),
        header=None,
        skiprows=1,
        names=list(types),
        usecols=range(len(types)),
        nrows=rows + 1,
        dtype=types,
        keep_default_na=False,
        na_values=[""],
        lineterminator="\n",
        skip_blank_lines=False,
    )
    if len(table) != rows:
        raise ValueError("a table has lost or gained rows")
    table = _with_text(table, lambda text: re.sub(r"\\.", lambda found: _UNESCAPES[found[0]], text))
    return table if index is None else table.set_index(index)


def _with_text(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    """The table with `change` made to each piece of text."""
    for name in [name for name, kind in table.dtypes.items() if kind == "str"]:
        codes, texts = pd.factorize(table[name])
        table[name] = pd.array([change(text) for text in texts], "str").take(codes, allow_fill=True)
    return table


def write_array(array: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    np.lib.format.write_array(buffer, array, version=(1, 0), allow_pickle=False)
    return buffer.getvalue()


def read_array(data: bytes) -> np.ndarray:
    member = io.BytesIO(data)
    np.lib.format.read_magic(member)
    shape, _, dtype = np.lib.format.read_array_header_1_0(member)
    if dtype.kind not in "bif" or math.prod(shape) * dtype.itemsize != len(data) - member.tell():
        raise ValueError("a member is not the array of numbers that it claims to be")
    member.seek(0)
    return np.lib.format.read_array(member, allow_pickle=False)
