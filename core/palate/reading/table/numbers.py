"""Text to numbers, with either decimal mark and the usual marks for a gap."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

_GAPS = (
    "|na|n/a|n.a.|n.a|<na>|nan|null|none|missing|no answer|not answered|skipped|not tasted|no data|"
    "nd|n.d.|n/d|nr|nsp|n/c|ns/nc|k.a.|k.a|manquant|-|--|---|–|—|?|??|.|..|*|/|"
    "#n/a|#na|#nv|#n/d|#div/0!|#value!|#null!|#ref!"
)
GAP_MARKS = frozenset(f"{_GAPS}|not observed|not scored|not assessed|not evaluated".split("|"))
_LOOK_ALIKES = str.maketrans("−－．，０１２３４５６７８９", "--.,0123456789")
_PLAIN = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]{1,2})?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([ ,.'’])[0-9]{3}(\1[0-9]{3})*((?!\1)[.,][0-9]+)?")
_DOUBTFUL = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,])[0-9]{3}")


@dataclass(frozen=True, eq=False)
class Numbers:
    """Cells read as numbers. The arrays have the shape of the cells.

    Attributes:
        values: NaN for a gap and for text.
        gaps: empty cells, and marks such as `NA`.
        doubtful: cells such as `1,234`, where the other cells do not say whether the mark is decimal.
            They are NaN in `values`: ask the user.
        decimal: the decimal mark, given or guessed.
        assumed: a cell such as `1.234` whose point was taken as decimal with no other cell to show it; or empty.
    """

    values: np.ndarray
    gaps: np.ndarray
    doubtful: np.ndarray
    decimal: str
    assumed: str = ""

    @property
    def text(self) -> np.ndarray:
        """The cells that are neither a number nor a gap, doubtful ones included."""
        return np.isnan(self.values) & ~self.gaps


def read_numbers(cells: ArrayLike, decimal: str | None = None, missing: Iterable[str] = ()) -> Numbers:
    """Read an array or table of text, each distinct text once. `missing` holds more marks for a gap."""
    cells = np.asarray(cells, dtype=object)
    flat, texts = pd.factorize(cells.ravel())
    codes = flat.reshape(cells.shape)
    extra = {mark.strip().casefold() for mark in missing}
    parsed = [_parse(text) for text in texts]
    shown = {mark for _, mark, doubt in parsed if mark and not doubt}
    in_doubt = {mark for _, mark, doubt in parsed if doubt}
    settled = decimal is not None or _settles(shown, in_doubt)
    unshown = settled and decimal is None and not shown
    assumed = next((text for text, (_, _, doubt) in zip(texts, parsed, strict=True) if doubt and unshown), "")
    decimal = decimal or ("," if shown == {","} else ".")
    values = np.array(
        [round(x * 1000) if doubt and mark != decimal else x for x, mark, doubt in parsed], float
    )
    doubtful = np.array([doubt and not settled for _, _, doubt in parsed], bool)
    marks = GAP_MARKS | extra
    gaps = np.array([text.casefold() in marks for text in texts], bool)
    gaps |= np.isin(values, [number(mark) for mark in extra])
    values[gaps | doubtful] = np.nan
    return Numbers(values[codes], gaps[codes], (doubtful & ~gaps)[codes], decimal, assumed)


def number(text: str) -> float:
    """One text as a number; NaN if it is none."""
    return _parse(text.strip())[0]


def _settles(shown: set[str], in_doubt: set[str]) -> bool:
    """Whether the decimal marks that other cells show leave one reading of `1,234` and `1.234`."""
    if "." in in_doubt and "," in shown:
        return False
    return "," not in in_doubt or len(shown) == 1


def _parse(text: str) -> tuple[float, str, bool]:
    """The number, its decimal mark if it has one, and whether that mark might group thousands instead."""
    text = text.removeprefix("'").translate(_LOOK_ALIKES).strip("%€$£ ")
    if doubt := _DOUBTFUL.fullmatch(text):
        return float(text.replace(",", ".")), doubt[1], True
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    if len(text) > 60 or not _PLAIN.fullmatch(text):
        return np.nan, "", False
    return float(text.replace(",", ".")), "," if "," in text else "." if "." in text else "", False
