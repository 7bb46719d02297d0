"""What a report says, whatever form it takes, and how every form prints text and tables."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import pandas as pd

from palate.findings.finding import Finding

BRAND = "#8A2B52"
UNDATED = datetime(2000, 1, 1)
"""Stands for a file's date, so that one study always gives the same bytes."""
MOST_DECIMALS, SMALL_P = 4, 0.001
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Takeaway:
    """One answer of a report's summary. Where it has a `grade`, its `badge` gives that with its chance."""

    question: str
    sentence: str
    grade: str | None = None
    points: Sequence[str] = ()
    badge: str = ""
    gist: str | None = None


@dataclass(frozen=True, eq=False)
class Report:
    """What is handed over.

    Attributes:
        about: the data, settings, seed and version, by label. With `methods`, it ends every form.
        answers: what every form opens with, the recommendation first. `grades` says what their grades mean.
        working: gives the `appendix` and the `remarks`. Only the workbook has them, so no other form waits for them.
        objective, omitted: the user's own line, and the topics that she left out of the deck and the web page.
        told: the topics of the story, in its order. The other sections make up the appendix.
        names: the products as sentences call them, which a slide sets in bold.
    """

    title: str
    subtitle: str
    sections: Sequence[Finding]
    cautions: Sequence[str]
    about: dict[str, str]
    methods: str
    answers: Sequence[Takeaway] = ()
    grades: str = ""
    working: Callable[[], tuple[dict[str, pd.DataFrame], list[str]]] = lambda: ({}, [])
    objective: str = ""
    omitted: Sequence[str] = ()
    names: Sequence[str] = ()
    told: Sequence[str] | None = None

    def moving(self, story: Sequence[str], appendix: Sequence[str]) -> "Report":
        """With these topics moved into the story, ahead of its last, and those out of it."""
        told = [each.topic for each in self.sections] if self.told is None else list(self.told)
        more = [each.topic for each in self.sections if each.topic in story and each.topic not in told]
        return replace(self, told=[each for each in (*told[:-1], *more, *told[-1:]) if each not in appendix])

    @property
    def parts(self) -> tuple[list[Finding], list[Finding]]:
        """The findings of the story, and those of the appendix."""
        kept = [each for each in self.sections if each.topic not in self.omitted]
        told = [each.topic for each in kept] if self.told is None else list(self.told)
        story = sorted((each for each in kept if each.topic in told), key=lambda each: told.index(each.topic))
        return story, [each for each in kept if each.topic not in told]

    @property
    def appendix(self) -> dict[str, pd.DataFrame]:
        """Tables too long to read."""
        return self.working()[0]

    @property
    def remarks(self) -> list[str]:
        """On the import and the panel, for the analyst."""
        return self.working()[1]

    @property
    def in_brief(self) -> Sequence[Takeaway]:
        """The answers or, without any, the findings that are headlines."""
        return self.answers or [
            Takeaway(each.topic, each.finding, None, each.points) for each in self.sections if each.headline
        ]

    @property
    def recommendation(self) -> str:
        return self.in_brief[0].sentence if self.in_brief else self.title


def printable(text: object, most: int = 30_000) -> str:
    """Put text on one line, drop the characters that XML forbids, and cut it to `most` characters."""
    line = _UNPRINTABLE.sub(" ", str(text))
    return line if len(line) <= most else f"{line[: most - 1]}…"


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """A named index becomes the first column."""
    return table.reset_index(drop=not any(table.index.names), allow_duplicates=True)


def decimals(column: pd.Series) -> int:
    """The decimals that a reader needs: about three digits of the column's largest number."""
    known = column.dropna().astype(float)
    if (known % 1 == 0).all():
        return 0
    largest = known.abs().max()
    return 1 if largest >= 10 else min(max(2, 1 - math.floor(math.log10(largest))), MOST_DECIMALS)


def holds_p_values(column: pd.Series) -> bool:
    return "p-value" in str(column.name) and column.dtype.kind in "iuf"


def as_text(table: pd.DataFrame) -> list[list[str]]:
    """The rows as they are read: rounded, with Yes and No, and gaps left blank."""

    def cells(column: pd.Series) -> list[str]:
        if pd.api.types.is_bool_dtype(column):
            return ["Yes" if value else "No" for value in column]
        if holds_p_values(column):
            return ["" if pd.isna(p) else f"< {SMALL_P}" if p < SMALL_P else f"{p:.3f}" for p in column]
        form = f"z,.{decimals(column)}f" if pd.api.types.is_numeric_dtype(column) else ""
        return ["" if pd.isna(value) else printable(format(value, form)) for value in column]

    return [list(row) for row in zip(*(cells(column) for _, column in table.items()), strict=True)]
