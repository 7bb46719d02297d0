"""The work of the Curves page as it is kept: the curves as understood, and what was asked of them."""

from dataclasses import dataclass

from palate.intervals.classifier import DEFAULTS, Settings
from palate.intervals.curves import Curves
from palate.reading.curves.files import CurveOptions
from palate.reading.files.grid import Source, read_grid
from palate.reading.roles.cell_evidence import full_names
from palate.reading.vocabulary import kind

AS_KEPT = CurveOptions("wide", "label", ("curve",), decimal=".", encoding="utf_8", separator="comma")
"""How to read a file that `kept_file` wrote."""
HEADING_ROWS = 10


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


def kept_file(curves: Curves, source: Source, options: CurveOptions) -> Source:
    """Only the values, classes and ids. Curves are numbered where their ids could hold people's names."""
    table = curves.classes.rename("label").to_frame().join(curves.values)
    if options != AS_KEPT and _names_people(source, options):
        table = table.set_axis([f"curve {number + 1}" for number in range(len(table))])
    return Source(
        source.name, table.to_csv(index_label="curve", lineterminator="\n").encode(errors="replace")
    )


def _names_people(source: Source, options: CurveOptions) -> bool:
    cells = read_grid(source, options.sheet, options.encoding, options.separator).cells
    for _, column in cells.items():
        words = [text for text in column.unique() if text[:1].isalpha()]
        headed = any(kind(text) in ("personal", "name") for text in words[:HEADING_ROWS])
        if headed or any("@" in text for text in words) or (len(words) > 1 and full_names(words[1:])):
            return True
    return False
