"""Dataclasses to and from JSON, with their tables and arrays as members of a zip beside it.

Types come from the classes' annotations and never from the file, so a file cannot choose what is built.
An `Analysis` is stored as its `Results`, and batches only once they are redacted. The names of other fields
are part of the format: see `versions.py` before changing one.
"""

import dataclasses
import math
from enum import EnumType
from functools import cache, partial
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

import pandas as pd

from palate.analysis import Analysis
from palate.models.settings import Settings
from palate.reading.corrections import Corrections
from palate.storage.archive import Members, read_array, read_table, write_array, write_table
from palate.storage.batch import Batch
from palate.storage.checks import check_analysis, check_shapes
from palate.storage.redaction import mark_redacted, redacted
from palate.storage.results import Results, restored, stored
from palate.study.exclusions import Exclusions
from palate.study.study import Study

PLAIN = (bool, int, float, str)

_hints = cache(partial(get_type_hints, localns={"Exclusions": Exclusions}))


class Encoder:
    """Follows the annotations as `Decoder` does, so a cost of 1 is written like a cost of 1.0."""

    def __init__(self) -> None:
        self.members: Members = {}

    def encode(self, value: Any, kind: Any, path: tuple[str, ...] = ()) -> Any:
        origin, parts = get_origin(kind), get_args(kind)
        if origin is UnionType:
            return None if value is None else self.encode(value, _present(parts), path)
        if origin is tuple:
            value = redacted(value) if parts[0] is Batch else value
            return [self.encode(item, parts[0], (*path, str(number))) for number, item in enumerate(value)]
        if origin is dict:
            return {
                key: self.encode(item, parts[1], (*path, str(number)))
                for number, (key, item) in enumerate(value.items())
            }
        if kind in PLAIN:
            return kind(value)
        if isinstance(kind, EnumType):
            return kind(value).value
        if kind is bytes:
            return self._add(path, "bin", value)
        if kind is pd.DataFrame:
            data, description = write_table(value)
            return {"file": self._add(path, "csv", data), **description}
        if dataclasses.is_dataclass(kind):
            return self._record(value, kind, path)
        return self._add(path, "npy", write_array(value))

    def _record(self, value: Any, kind: Any, path: tuple[str, ...]) -> Any:
        if kind is Corrections:
            return value.options()
        if kind is Analysis:
            value, kind = stored(value), Results
        return {
            part.name: self.encode(getattr(value, part.name), _hints(kind)[part.name], (*path, part.name))
            for part in dataclasses.fields(kind)
        }

    def _add(self, path: tuple[str, ...], suffix: str, data: bytes) -> str:
        name = f"{'/'.join(path)}.{suffix}"
        self.members[name] = data
        return name


class Decoder:
    """Rebuilds objects from a study file's `members`. Each can be read once, so the limit on their size bounds the
    whole."""

    def __init__(self, members: Members) -> None:
        self.members = members
        self.study: Study | None = None

    def decode(self, value: Any, kind: Any) -> Any:
        origin, parts = get_origin(kind), get_args(kind)
        if origin is UnionType:
            return None if value is None else self.decode(value, _present(parts))
        if origin is tuple:
            return tuple(self.decode(item, parts[0]) for item in _checked(value, list))
        if origin is dict:
            return {key: self.decode(item, parts[1]) for key, item in _checked(value, dict).items()}
        if kind in PLAIN:
            return _plain(value, kind)
        if isinstance(kind, EnumType):
            return kind(value)
        if kind is bytes:
            return self._take(value, "bin")
        if kind is pd.DataFrame:
            return read_table(self._take(value["file"], "csv"), value)
        if dataclasses.is_dataclass(kind):
            return self._record(value, kind)
        return read_array(self._take(value, "npy"))

    def _record(self, value: Any, kind: Any) -> Any:
        if kind is Corrections:
            return Corrections.of(**_checked(value, dict))
        if kind is Analysis and self.study:
            results = self._record(value, Results)
            check_shapes(results, self.study)
            return check_analysis(restored(results, self.study))
        # A missing setting must not take today's default, or old results would pass for ones made with it.
        if kind in (Settings, Exclusions) and len(value) != len(dataclasses.fields(kind)):
            raise ValueError("a setting is missing")
        hints = _hints(kind)
        names = sorted(_checked(value, dict), key=list(hints).index)  # the study comes before its analyses
        record = kind(**{name: self.decode(value[name], hints[name]) for name in names})
        if kind is Study:
            self.study = record
        if kind is Batch:
            mark_redacted(record)
        return record

    def _take(self, name: str, suffix: str) -> bytes:
        if not name.endswith(f".{suffix}"):
            raise ValueError(f"{name} is not a {suffix} file")
        return self.members.pop(name)


def _present(parts: tuple[Any, ...]) -> Any:
    """X, of `X | None`."""
    return next(part for part in parts if part is not NoneType)


def _plain(value: Any, kind: type) -> Any:
    value = _checked(float(value) if kind is float and type(value) is int else value, kind)
    if kind is float and not math.isfinite(value):
        raise ValueError("a number is not finite")
    return value


def _checked(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError(f"expected {kind.__name__}, found {type(value).__name__}")
    return value
