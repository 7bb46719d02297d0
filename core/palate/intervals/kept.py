"""The work of the Curves page as it is kept: the curves as understood, and what was asked of them."""

import re
from dataclasses import dataclass

import pandas as pd

from palate.intervals.classifier import DEFAULTS, Method
from palate.intervals.curves import Curves
from palate.reading.corrections import Corrections
from palate.reading.files.grid import Source
from palate.reading.table.anonymous import holds_contact

AS_KEPT = Corrections.of(
    layout="wide",
    role={"label": "label", "curve": "curve"},
    header_line=1,
    decimal=".",
    encoding="utf_8",
    separator="comma",
)
"""How to read a file that `kept_file` wrote."""
_WORD = re.compile(r"[^\W\d_]{3,}|[^\W\x00-\x7f]+")


@dataclass(frozen=True)
class KeptCurves:
    """The results follow from these, and are worked out again on opening.

    Attributes:
        draws: of the comparison of all settings, where one was made, and `compared_with` its settings.
    """

    train: Source | None = None
    test: Source | None = None
    demo: bool = False
    settings: Method = DEFAULTS
    classified: bool = False
    draws: int | None = None
    compared_with: Method = DEFAULTS


def kept_file(curves: Curves, name: str) -> Source:
    """Write the curves' values, classes and ids. A part of an id that could name a person gives way to a number."""
    table = curves.classes.rename("label").to_frame().join(curves.values)
    parts = pd.DataFrame([str(each).split(" / ") for each in table.index]).fillna("")
    for at, own in parts.items():
        private = ~own.isin([*curves.impersonal, ""])
        if private.any() and not _are_codes(list(own[private]), curves):
            numbers = pd.Series(pd.factorize(own)[0] + 1).astype(str)
            parts[at] = own.mask(private, ("curve " if parts.shape[1] == 1 else "no. ") + numbers)
    table = table.set_axis([" / ".join(filter(None, row)) for row in parts.to_numpy()])
    return Source(name, table.to_csv(index_label="curve", lineterminator="\n").encode(errors="replace"))


def _are_codes(ids: list[str], curves: Curves) -> bool:
    """Whether the ids differ only in numbers, in a letter or two, and in the names of their classes."""
    words = [set(_WORD.findall(each)) for each in ids]
    classes = set(_WORD.findall(" ".join(map(str, curves.classes.unique()))))
    shared = set.intersection(*words) if len(set(ids)) > 1 else set()
    return set.union(*words) <= shared | classes and not any(map(holds_contact, ids))
