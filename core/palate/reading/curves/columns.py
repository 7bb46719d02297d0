"""The role that each column plays in a table of curves."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from palate import limits
from palate.arrays import Floats
from palate.errors import listing
from palate.reading.corrections import Role
from palate.reading.notes import Control, Refusal
from palate.reading.roles.keys import find_assessor
from palate.reading.roles.plan import TablePlan
from palate.reading.table.anonymous import holds_contact, like_names
from palate.reading.table.column import Column
from palate.reading.table.numbers import GAP_MARKS, number
from palate.reading.table.table import names_of
from palate.reading.vocabulary import curve_heading, has, says_liking

RECURRING_LABELS = 0.25  # the share of curves whose class another has too
MOST_TRIALS = 10
FEWEST_POINTS = 6  # that show a table to hold curves
_UNLABELLED = (GAP_MARKS | {"unknown"}) - {"none"}  # "None" may well be a class, such as no sweetener
_NUMBERED = re.compile(r"(\D*?)((?<![^\s(])-)?(\d+(?::\d\d)*(?:[.,]\d+)?(?:[eE][+-]?\d\d?)?)(\D*)")
_TIMED = re.compile(r"(t|time|sec)[ _.]?\d.*|[\d.,]+ ?(s|sec|ms|min|nm)|\d+:\d\d.*", re.IGNORECASE)


class TrainingSet(Protocol):
    """The curves that others will be classified by."""

    @property
    def classes(self) -> pd.Series: ...

    @property
    def label_heading(self) -> str | None: ...


def timed_columns(plan: TablePlan) -> list[Column]:
    """Those whose headings can only be times, such as `time_0s` or `0:05`. A few from `T0` may be treatments."""
    timed = [column for column in plan.columns if _TIMED.fullmatch(column.heading)]
    trials = all(re.fullmatch(r"[tT][1-9]\d*", column.heading) for column in timed)
    trials |= len(timed) <= MOST_TRIALS and [c.heading for c in timed] == [
        f"T{at}" for at in range(len(timed))
    ]
    return [] if trials else timed


def holds_curves(plan: TablePlan) -> bool:
    """Whether there are many time points, in the headings or down a column, and no liking."""
    roles = [curve_heading(column.heading) for column in plan.columns]
    if any(says_liking(column.heading) for column in plan.columns):
        return False
    numbered = len(time_points({column: column.heading for column in plan.columns})) >= FEWEST_POINTS
    times = [
        c for c in plan.columns if curve_heading(c.heading) == "time" and c.kind != "position" and c.recurs
    ]
    long = any(len(column.steps) >= FEWEST_POINTS for column in times) and "value" in roles
    return (
        long
        or len(timed_columns(plan)) >= FEWEST_POINTS
        or (numbered and "label" in roles and not find_assessor(plan))
    )


_NAMES_THINGS = "curves?|records?|series|courbes?|curvas?|kurven?|products?|samples?|attributes?|batch|lot"


@dataclass(frozen=True)
class CurveTable:
    """A plan of curves. `training` is given where these are test or new curves."""

    plan: TablePlan
    training: TrainingSet | None
    time: Column | None
    label: Column | None

    @classmethod
    def of(cls, plan: TablePlan, training: TrainingSet | None) -> Self:
        plan.options.check("curves")
        plan.check_names(but=Role.LABEL if training else None)  # new curves need no label
        if len(plan.columns) < 3:
            raise plan.notes.refusal(
                'It holds no curves. Give a header ("label", then the times) and a row per curve.'
            )
        if not plan.table.header_line:
            raise plan.notes.refusal(
                'It seems to have no header. Add a first row: "label", then the time points.'
            )
        return cls(plan, training, find(plan, Role.TIME), find(plan, Role.LABEL))

    @cached_property
    def points(self) -> pd.Series:
        """The time of each column whose heading is one."""
        return time_points({c: c.heading for c in self.plan.free() if c not in (self.time, self.label)})

    @property
    def is_long(self) -> bool:
        guess = self.time is not None and (self.label is None or len(self.points) < 3)
        return {"long": True, "wide": False}.get(self.plan.options.layout or "", guess)

    def identifying(self) -> list[Column]:
        """The columns that the user or their headings say tell curves apart."""
        named = [c for c in self.plan.free() if curve_heading(c.heading) in ("curve", "product", "design")]
        return self.plan.having(Role.CURVE) or named

    def impersonal(self) -> frozenset[str]:
        """The names under headings that speak of curves or products, unless they read as people's."""
        columns = [c for c in self.plan.having(Role.CURVE) if has(_NAMES_THINGS, c.heading)]
        columns = [
            c for c in columns if curve_heading(c.heading) == "product" or not like_names(c.labels, c.heading)
        ]
        names = {part for column in columns for text in column.labels for part in text.split(" / ")}
        return frozenset(name for name in names if not holds_contact(name))

    def numbers(self, columns: list[Column], missing: bool = True) -> Floats:
        """Rows by columns. Any text is refused, with its place."""
        plan = self.plan
        for column in columns:
            if (unread := column.filled & np.isnan(column.numbers)).any():
                row = int(unread.argmax())
                cell = (
                    f'On line {plan.table.lines[row]}, column "{column.heading}": "{column.text[row][:40]}"'
                )
                if column.lexicon.doubtful[column.codes[row]]:
                    raise plan.notes.refusal(
                        f"{cell} may be a decimal or thousands.", plan.notes.control("decimal")
                    )
                raise plan.notes.refusal(
                    f"{cell} is not a number. Correct it, or call it a gap.", plan.notes.control("missing")
                )
        values = np.column_stack([column.numbers for column in columns])
        return np.where(
            np.isin(values, list(map(number, plan.options.missing if missing else ()))), np.nan, values
        )

    def classes(self, others: list[Column], times: ArrayLike = 0) -> tuple[Column | None, pd.Series]:
        """The label column and its classes. Unless it is named, it is the one that groups training curves.

        Test or new curves need no label, so there it must be the training curves' own: a Day groups them too.
        """

        def groups(column: Column) -> bool:
            entries = pd.DataFrame({"text": column.codes, "time": np.broadcast_to(times, len(column))})
            return bool(entries[column.codes != 0].duplicated().mean() >= RECURRING_LABELS)

        free = [
            c
            for c in others
            if c not in self.plan.roles and curve_heading(c.heading) not in ("curve", "design")
        ]
        recurring = _labelled_as(self.training, free) if self.training else list(filter(groups, free))
        if self.label is None and len(recurring) > 1:
            raise ask(self.plan, Role.LABEL, recurring)
        if (label := self.label or next(iter(recurring), None)) is None:
            return None, pd.Series(None, range(self.plan.rows), dtype="str")
        if self.label is None:
            self.plan.notes.guess(f'The column "{label.heading}" was taken as the label.')
        self.plan.assign(Role.LABEL, label)
        texts = pd.Series(label.text, dtype="str").str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
        blank = texts.str.casefold().isin(_UNLABELLED - ({"-", "--"} if texts.eq("+").any() else set()))
        if marks := sorted(set(texts[blank]) - {""}):
            self.plan.notes.warn(f"Curves marked {listing(marks)} count as unlabelled.")
        return label, texts.mask(blank)

    def named_by(self, ids: list[Column]) -> pd.Series:
        """Each row's curve. Any column that still has no role is left out."""
        self.plan.assign(Role.CURVE, *ids)
        if unused := self.plan.free():
            self.plan.leave("it is no part of the curves", *unused)
            self.plan.notes.warn(f"These columns were not used: {names_of(unused)}.")
        names = [" / ".join(row) for row in zip(*(column.text for column in ids), strict=True)]
        return pd.Series(names or "", range(self.plan.rows), dtype="str")


def check_size(curves: int, points: int, source: str) -> None:
    limits.check(curves, limits.CURVES, "curves", source)
    limits.check(curves * points, limits.CURVE_POINTS, "curve points", source)


def find(plan: TablePlan, role: Role) -> Column | None:
    """The column that the user named, or else the one whose heading says that it has the role."""
    found = plan.having(role) or [column for column in plan.free() if curve_heading(column.heading) == role]
    if len(found) > 1:
        raise ask(plan, role, found)
    return found[0] if found else None


def ask(plan: TablePlan, role: Role, columns: list[Column]) -> Refusal:
    return plan.notes.refusal(
        f"It is not clear which column holds the {role}{f' among {names_of(columns)}' if columns else ''}. Name it, "
        'or give one row per curve: "label", then one column per time point.',
        Control(f"{role.capitalize()} column", f"--role COLUMN={role}"),
    )


def _labelled_as(training: TrainingSet, columns: list[Column]) -> list[Column]:
    """Those under the same heading, or else those that mostly name its classes. Numbers could be anything."""
    heading, classes = training.label_heading, set(training.classes.dropna().str.casefold())
    if same := [c for c in columns if heading is not None and c.heading.casefold() == heading.casefold()]:
        return same

    def names_classes(column: Column) -> bool:
        given = [text for text in map(str.casefold, column.text) if text not in _UNLABELLED]
        return bool(given) and 2 * sum(text in classes for text in given) >= len(given)

    return [column for column in columns if not column.scored and names_classes(column)]


def time_points(headings: dict[Column, str] | dict[str, str]) -> pd.Series:
    """The times in the commonest kind of numbered heading, such as 5, t5, 0.5 s or 0:05, under the same keys."""
    found = {key: match for key, text in headings.items() if (match := _NUMBERED.fullmatch(text))}
    kinds = {key: (match[1] + "#" + match[4]).casefold().replace(" ", "") for key, match in found.items()}
    usual = [kind for kind, _ in Counter(kinds.values()).most_common(1)]
    times = {
        key: (-1 if match[2] else 1) * _clock(match[3]) for key, match in found.items() if kinds[key] in usual
    }
    return pd.Series(list(times.values()), pd.Index(list(times), dtype=object), float)


def _clock(text: str) -> float:
    return sum(float(part) * 60**place for place, part in enumerate(text.replace(",", ".").split(":")[::-1]))
