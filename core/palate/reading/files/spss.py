"""SPSS `.sav` files, with their dictionary of labels."""

import io
import math
import struct
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from palate.errors import InputError
from palate.reading.files.workbook import check_size
from palate.reading.table.value_labels import NO_ANSWER, distinct, labelled
from palate.reading.vocabulary import RATING_KINDS, kind

SIGNATURES = (b"$FL2", b"$FL3")
EPOCH_SECONDS = 12_219_379_200  # from 14 October 1582, where SPSS starts, to 1970
_KEYS = ("consumer", "product", "session", "position", "id")


@dataclass(frozen=True)
class Dictionary:
    """What a file says of its columns, by heading.

    Attributes:
        variables: the variable's own name, where its label is the heading.
        labels: the value labels of the columns whose cells still hold codes.
        weight: the heading of the file's own `WEIGHT BY`.
    """

    variables: dict[str, str] = field(default_factory=dict)
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    weight: str | None = None


def read_sav(data: bytes, name: str, encoding: str | None = None) -> tuple[pd.DataFrame, Dictionary]:
    """The table under its variables' labels. Codes become their labels, except on a scale."""
    frame, about = _unpack(data, name, encoding)
    texts = pd.Series(about.column_names_to_labels, dtype=object).replace("", None)
    texts = texts[~texts.duplicated(keep=False)].dropna()
    headings = {str(own): str(own) for own in frame.columns}
    headings |= {
        str(own): " ".join(text.split()) for own, text in texts.items() if kind(str(own)) not in _KEYS
    }
    labels = {}
    for own, levels in about.variable_value_labels.items():
        ranges = about.missing_ranges.get(own, ())
        levels = {
            code: NO_ANSWER if any(each["lo"] <= code <= each["hi"] for each in ranges) else str(text)
            for code, text in levels.items()
        }
        meant, codes = kind(headings[own]) or kind(own), frame[own].dropna()
        key = {f"{code:g}": text for code, text in levels.items() if not isinstance(code, str)}
        scale = labelled(key).kind not in ("", "ticks") or (list(key) == ["1"] and codes.isin([0, 1]).all())
        if key and (scale or meant in (*RATING_KINDS, "jar", "intensity")):
            labels[headings[own]] = key
        elif codes.isin(levels).mean() > 0.5:
            levels = distinct(levels) if meant in ("product", "food", "code", "consumer") else levels
            frame[own] = frame[own].map(lambda code, levels=levels: levels.get(code, code))
    for own, form in about.original_variable_types.items():
        if "DATE" in form and pd.api.types.is_numeric_dtype(frame[own]):
            dates = pd.to_datetime(frame[own].where(frame[own].between(0, 2.5e11)) - EPOCH_SECONDS, unit="s")
            frame[own] = dates.astype(object).where(dates.notna(), frame[own])
    variables = {heading: own for own, heading in headings.items() if heading != own}
    return frame.rename(columns=headings), Dictionary(variables, labels, headings.get(_weight(data, about)))


def _unpack(data: bytes, name: str, encoding: str | None) -> tuple[pd.DataFrame, Any]:
    import pyreadstat

    how: dict[str, Any] = {
        "encoding": encoding and encoding.replace("_", "-"),
        "disable_datetime_conversion": True,
    }
    try:
        about = pyreadstat.read_sav(io.BytesIO(data), metadataonly=True, user_missing=True, **how)[1]
        check_size(about.number_rows or 0, about.number_columns or 0, name)
        return pyreadstat.read_sav(io.BytesIO(data), **how)[0], about
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError):
        raise InputError(
            f"{name} is damaged, or is not written in "
            f"{f'the encoding {encoding}' if encoding else 'the encoding that it names'}"
            ". Choose another encoding, save it again from SPSS, or export it as xlsx."
        ) from None


def _weight(data: bytes, about: Any) -> str:
    """The variable of `WEIGHT BY`, which pyreadstat does not give. The header has its place, in slots of 8 bytes."""
    order = "<" if struct.unpack_from("<i", data, 64)[0] in (2, 3) else ">"
    wanted, slot = struct.unpack_from(f"{order}i", data, 76)[0], 1
    for own in about.column_names:
        if slot == wanted:
            return str(own)
        width = about.variable_storage_width[own]
        slot += math.ceil(
            (width + 4 * (width // 252) * (width > 256)) / 8
        )  # a long text is stored in segments
    return ""
