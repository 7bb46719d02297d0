"""Dataclasses to and from JSON, with their tables and arrays as members of a zip beside it.

Types come from the classes' annotations and never from the file, so a file cannot choose what is built.
"""

import csv
import dataclasses
import io
import math
import zipfile
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd

from palate import limits
from palate.study.study import Study

PLAIN = (bool, int, float, str)
COLUMN_TYPES = ("str", "float64", "int64", "bool")


class Encoder:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.study_written = False

    def write(self, name: str, data: bytes) -> str:
        """With no time stamp, so that the same work gives the same file."""
        self.archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)
        return name

    def encode(self, value: Any, path: str) -> Any:
        if isinstance(value, Study):
            if self.study_written:
                return "study"
            self.study_written = True
        if dataclasses.is_dataclass(value):
            return {
                part.name: self.encode(getattr(value, part.name), f"{path}{part.name}/")
                for part in dataclasses.fields(value)
            }
        if isinstance(value, pd.DataFrame):
            return self._table(value, path[:-1])
        if isinstance(value, np.ndarray):
            buffer = io.BytesIO()
            np.save(buffer, value, allow_pickle=False)
            return self.write(f"{path[:-1]}.npy", buffer.getvalue())
        if isinstance(value, dict):
            return {
                key: self.encode(item, f"{path}{number}/") for number, (key, item) in enumerate(value.items())
            }
        if isinstance(value, tuple | list):
            return [self.encode(item, f"{path}{number}/") for number, item in enumerate(value)]
        return value.item() if isinstance(value, np.generic) else value

    def _table(self, table: pd.DataFrame, path: str) -> dict[str, Any]:
        index = table.index.name
        flat = table.reset_index(drop=index is None)
        text = flat.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        columns = {
            name: str(kind) if str(kind) in COLUMN_TYPES else "str" for name, kind in flat.dtypes.items()
        }
        return {"file": self.write(f"{path}.csv", text.encode()), "columns": columns, "index": index}


class Decoder:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.study: Study | None = None
        self.unread = set(archive.namelist())

    def decode(self, value: Any, kind: Any) -> Any:
        origin, parts = get_origin(kind), get_args(kind)
        if origin is UnionType:
            return (
                None
                if value is None
                else self.decode(value, next(part for part in parts if part is not NoneType))
            )
        if origin is tuple:
            return tuple(self.decode(item, parts[0]) for item in _checked(value, list))
        if origin is dict:
            return {key: self.decode(item, parts[1]) for key, item in _checked(value, dict).items()}
        if kind in PLAIN:
            return _checked(float(value) if kind is float and type(value) is int else value, kind)
        if kind is pd.DataFrame:
            return self._table(value)
        if dataclasses.is_dataclass(kind):
            return self._record(value, kind)
        return self._array(value)

    def _record(self, value: Any, kind: Any) -> Any:
        if kind is Study and self.study is not None:
            return self.study
        hints = get_type_hints(kind)
        record = kind(
            **{name: self.decode(item, hints[name]) for name, item in _checked(value, dict).items()}
        )
        if kind is Study:
            self.study = record
        return record

    def member(self, name: str) -> io.BytesIO:
        """Each is read once and no further than its stated size, so the limit on unpacked size bounds the whole."""
        self.unread.remove(name)
        with self.archive.open(name) as member:
            return io.BytesIO(member.read(self.archive.getinfo(name).file_size))

    def _array(self, name: str) -> np.ndarray:
        member = self.member(name)
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        if dtype.kind not in "bif" or math.prod(shape) * dtype.itemsize > member.getbuffer().nbytes:
            raise ValueError(f"{name} is not the array of numbers that it claims to be")
        member.seek(0)
        array: np.ndarray = np.load(member, allow_pickle=False)
        return array

    def _table(self, value: dict[str, Any]) -> pd.DataFrame:
        columns, member = value["columns"], self.member(value["file"])
        if not set(columns.values()) <= set(COLUMN_TYPES):
            raise ValueError("a column has an unknown type")
        limits.check(member.getvalue().count(b"\n") * len(columns), 2 * limits.CELLS, "cells", "The study")
        table = pd.read_csv(
            member,
            header=0,
            names=list(columns),
            index_col=False,
            dtype=columns,
            keep_default_na=False,
            na_values=[""],
            skip_blank_lines=False,
            float_precision="round_trip",
        )
        return table if value["index"] is None else table.set_index(value["index"])


def _checked(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError(f"expected {kind.__name__}, found {type(value).__name__}")
    return value
