"""The work of the Curves page as it is kept: the curves as understood, and what was asked of them."""

import re
from dataclasses import dataclass

from palate.intervals.classifier import DEFAULTS, Settings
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
    settings: Settings = DEFAULTS
    classified: bool = False
    draws: int | None = None
    compared_with: Settings = DEFAULTS


def kept_file(curves: Curves, name: str) -> Source:
    """Write the curves' values, classes and ids. Curves are numbered where their ids could hold names."""
    table = curves.classes.rename("label").to_frame().join(curves.values)
    if not _are_codes(curves):
        table = table.set_axis([f"curve {number + 1}" for number in range(len(table))])
    return Source(name, table.to_csv(index_label="curve", lineterminator="\n").encode(errors="replace"))


def _are_codes(curves: Curves) -> bool:
    """Whether the ids differ only in numbers, in a letter or two, and in the names of their classes."""
    ids = list(map(str, curves.values.index))
    words = [set(_WORD.findall(each)) for each in ids]
    classes = set(_WORD.findall(" ".join(map(str, curves.classes.unique()))))
    return set.union(*words) <= set.intersection(*words) | classes and not any(map(holds_contact, ids))
