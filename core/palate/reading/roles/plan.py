"""How a table is being understood: its layout, and the role of each column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from palate.arrays import Ints, Mask
from palate.errors import listing
from palate.reading.corrections import NONE, Corrections, Role, TableCorrections
from palate.reading.notes import Notes, Offer, Refusal, Remedy
from palate.reading.table.column import Column, Texts, combine, free_name
from palate.reading.table.table import Table, line_ranges, names_of
from palate.reading.vocabulary import fold, weight_heading
from palate.study.questionnaire import ANSWERS, Evidence, Measure, Question, Questionnaire

MOST_SKIPPED = 30  # lines that one remedy offers to leave out
BODY = (25, 400)  # a person's own weight, in kilograms or pounds


@dataclass(eq=False)
class TablePlan:
    """The user's roles are given first; the guesses fill in the rest.

    Attributes:
        columns: the table's columns, which are replaced as its layout is undone.
        roles: of these columns and of those that they replaced.
        known: what the columns are already known to mean, from the study that the table belongs to.
        verbatim: the table is that study's own, so its answers are already as a study holds them.
        reasons: by name, why a column is left out.
        spent: rows of the table that are accounted for, though no row of the plan comes from them.
        codes: the study's id for each person's id that may be personal; empty for one who is not in the study.
        reworded: what stands in the study for each rare answer that may be personal.
    """

    table: Table
    corrections: Corrections
    notes: Notes
    known: Questionnaire = field(default_factory=Questionnaire)
    verbatim: bool = False
    layout: str = ""
    unfolded: bool = False
    columns: list[Column] = field(default_factory=list)
    roles: dict[Column, Role] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    spent: list[Ints] = field(default_factory=list)
    codes: dict[str, str] = field(default_factory=dict)
    reworded: dict[str, str] = field(default_factory=dict)
    _waiting: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._waiting = dict(self.options.role)
        self.add(*self.table.columns)
        if self.notes.table in Role.DEMOGRAPHIC.tables:
            weights = [column for column in self.columns if holds_weights(column, self.corrections.weight)]
            self.assign(Role.DEMOGRAPHIC, *weights)

    @property
    def options(self) -> TableCorrections:
        return self.corrections.tables[self.notes.table]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def rows(self) -> int:
        return len(self.columns[0])

    def afresh(self) -> "TablePlan":
        """The same table before any guess, for a trial whose notes are not kept."""
        return TablePlan(self.table, self.corrections, replace(self.notes, taken=[]))

    def add(self, *columns: Column) -> None:
        """New columns take the roles that the user gave to their names."""
        self.columns += columns
        for name in list(self._waiting):
            alike = [column for column in columns if fold(column.name) == fold(name)]
            if alike:
                self.roles[min(alike, key=lambda column: column.name != name)] = Role(self._waiting.pop(name))

    def check_names(self, but: Role | None = None) -> None:
        """Once every column exists, a role that found none is a typo."""
        if set(self._waiting.values()) - {but}:
            names = names_of(self.table.columns, 20)
            raise self.notes.refusal(f"There is no column {listing(self._waiting)}. Choose from {names}.")

    def assign(self, role: Role, *columns: Column | None) -> None:
        for column in columns:
            if column is not None:
                self.roles.setdefault(column, role)

    def leave(self, why: str, *columns: Column) -> None:
        """Leave these columns out. `why` is a clause, as `LeftOut` has it."""
        self.assign(Role.IGNORE, *columns)
        self.reasons |= dict.fromkeys([column.name for column in columns], why)

    def leave_rows(self, why: str, rows: Mask) -> None:
        """Say that these rows of the plan are left out."""
        if rows.any():
            self.spent.append(own := self.columns[0].rows[rows])
            self.notes.leave("lines", [line_ranges(self.table, own)], why)

    def exchange(self, column: Column, other: Column) -> None:
        """Put another column in this one's place and role."""
        self.columns[self.columns.index(column)], self.roles[other] = other, self.roles[column]

    def said(self, column: Column) -> str | None:
        """The role that the user gave to the column."""
        return next(
            (role for name, role in self.options.role.items() if fold(name) == fold(column.name)), None
        )

    def recalled(self, column: Column) -> Question | None:
        """What is `known` of this answer. A table's only rating is the study's main one, whatever its heading."""
        if not self.known:
            return None
        answers = self.known.measuring(*ANSWERS)
        for spelt in (str, fold):
            for each in answers:
                if spelt(column.name) in map(
                    spelt, [each.column] if self.verbatim else [each.typed, each.column]
                ):
                    return each
        return answers[0] if answers and self.having(Role.RATING) == [column] else None

    def question(self, column: Column, name: str, measure: Measure, **known: Any) -> Question:
        """The questionnaire's entry for a column that the study calls `name`, with the usual evidence."""
        evidence = (
            Evidence.HEADING if column.kind else Evidence.ASSUMED if column.heading else Evidence.LAYOUT
        )
        evidence = Evidence.LABELS if column.wording.kind or (column.alias and column.kind) else evidence
        entry: dict[str, Any] = {
            "known_by": Evidence.USER if self.said(column) else evidence,
            "heading": "" if column.name == name else column.name,
            "labels": column.wording.labels,
            "text": asked.text if (asked := self.recalled(column)) else "",
        }
        return Question(name, measure, **entry | known)

    def facts(self) -> Iterator[Question]:
        """The questionnaire's entries for its ids, and for what it says of products and people."""
        for role in (Role.CONSUMER, Role.EXPERT, Role.PRODUCT, Role.SESSION, Role.POSITION):
            for column in [each for each in self.having(role) if each.heading][:1]:
                yield self.question(column, role.value, Measure(role), labels={})
        text = Measure.DEMOGRAPHIC if self.notes.table == "consumers" else Measure.DESCRIPTOR
        for role, measures in (
            (Role.TRAIT, [Measure.ATTRIBUTE]),
            (Role.DESCRIPTOR, [Measure.DESCRIPTOR]),
            (Role.DEMOGRAPHIC, [Measure.DEMOGRAPHIC, Measure.WEIGHT]),
            (Role.CATEGORY, [text]),
        ):
            for column in self.having(role):
                labels = {code: label for code, label in column.key.items() if label in column.labels}
                yield from (
                    self.question(column, column.name, measure, labels=labels) for measure in measures
                )

    def derive(
        self, role: Role, title: str, texts: Texts, index: Ints, kind: str = "", beside: Column | None = None
    ) -> None:
        """Add a column that the layout implies, whose cells are `texts[index]`."""
        name = free_name(title, [column.name for column in self.table.columns])
        self.add(column := (beside or self.columns[0]).holding(texts, index, name, kind or role.value))
        self.assign(role, column)

    def having(self, *roles: Role) -> list[Column]:
        return [column for column in self.columns if self.roles.get(column) in roles]

    def free(self, *kinds: str) -> list[Column]:
        """The columns without a role: all of them, or those of these kinds, in the order of the kinds."""
        free = [column for column in self.columns if column not in self.roles]
        return [column for kind in kinds for column in free if column.kind == kind] if kinds else free

    def groups(self, *roles: Role) -> Ints:
        """The rows, numbered by what they hold in the columns of these roles."""
        return combine(self.having(*roles), self.rows)

    def reshape(self, index: Ints | Mask, without: Sequence[Column] = ()) -> None:
        """Keep these rows of every column but some."""
        gone = set(without)
        taken = {column: column.take(index) for column in self.columns if column not in gone}
        self.roles |= {new: self.roles[old] for old, new in taken.items() if old in self.roles}
        self.columns = list(taken.values())

    def skipping(self, column: Column, cells: Mask) -> Remedy | None:
        """The remedy of leaving those lines out, where a line number is enough to name them."""
        lines = np.unique(self.table.lines[column.rows[cells]]).tolist()
        remedy = self.notes.remedy("Leave them out" if len(lines) > 1 else "Leave it out", skip_line=lines)
        return remedy if len(self.table.titles) == 1 and len(lines) <= MOST_SKIPPED else None

    def refuse(self, column: Column, cells: Mask, fault: str, remedy: str = ". Fill it in.") -> None:
        """Refuse the table if there are such cells, and say where they are."""
        if cells.any():
            text = f"{fault} on {self.table.where(column, cells)}{remedy}"
            raise self.notes.refusal(text, self.skipping(column, cells))

    def refuse_empty(self, *kinds: str) -> None:
        """Refuse the table if the column that should be of one of these kinds holds nothing."""
        columns = self.free(*kinds)
        columns = [column for column in columns if fold(column.heading) in kinds] or columns
        if columns and not any(column.labels for column in columns):
            raise self.notes.refusal(f'The column "{columns[0].name}" is empty. Fill it in.')

    def no_column(self, role: Role, *offers: Offer) -> Refusal:
        self.refuse_empty(role)
        return self.notes.refusal(
            f"No column names the {role}. The columns are {names_of(self.table.columns, 12)}. "
            f'Add a column "{role}", or say which it is.',
            *offers,
            self.notes.control("role", f"COLUMN={role}"),
        )

    def no_ratings(self) -> Refusal:
        return self.notes.refusal(
            f"There are no ratings in the columns {names_of(self.table.columns, 12)}. "
            'Add a column "liking", or say which column holds them.',
            self.notes.control("role", "COLUMN=rating"),
        )

    def offer(self, label: str, column: Column, role: Role) -> Remedy:
        return self.notes.remedy(label, role={column.name: role})

    def shown(self) -> list[tuple[Column, str]]:
        """Each column that the user can give a role, with the one that it has; empty if none yet."""
        roles = {column.name: role for column, role in reversed(self.roles.items())}
        roles |= {column.name: self.roles[column] for column in self.columns if column in self.roles}
        columns = {column.name: column for column in self.table.columns}
        for column in self.columns:
            if column.heading:
                columns.setdefault(column.name, column)
        return [(column, roles.get(name, "")) for name, column in columns.items()]


def _certainty(column: Column) -> str:
    """`sure`; `maybe` under a heading that could as well be a body's or a portion's weight; else empty."""
    said = {weight_heading(column.name), weight_heading(column.alias)}
    if not said - {""} or not len(known := column.steps) or not column.scored:
        return ""
    about_one = 0.8 < np.nanmean(column.numbers) < 1.25 and (not column.whole or len(known) == 1)
    return "sure" if "sure" in said or about_one else "maybe"


def holds_weights(column: Column, wanted: str | None) -> bool:
    """Whether it is set aside before the layout is guessed, so that it is never taken for a product or an answer."""
    named = wanted is not None and fold(column.name) == fold(wanted)
    unlike_scores = bool(len(column.steps) and np.median(column.steps) > 100)
    return named or _certainty(column) == "sure" or (_certainty(column) == "maybe" and unlike_scores)


def chosen_weights(columns: list[Column], wanted: str | None, notes: Notes) -> str | None:
    """The name of the weights, among the columns that describe people. Where that is in doubt, it is asked."""
    if wanted:
        named = [column.name for column in columns if fold(column.name) == fold(wanted)]
        return next(iter(named), None if fold(wanted) == NONE else wanted)
    sure = [column.name for column in columns if _certainty(column) == "sure"]
    large = [
        column.name
        for column in columns
        if _certainty(column) == "maybe" and not BODY[0] <= np.nanmedian(column.numbers) <= BODY[1]
    ]
    names = list(dict.fromkeys([*sure, *large]))
    if names and (len(names) > 1 or large):
        notes.require(
            f"{listing(names)} could hold survey weights, which would change every mean. Should the "
            "people be weighted?",
            *(notes.remedy(f'Weight by "{name}"', weight=name) for name in names),
            notes.remedy("Do not weight them", weight=NONE),
        )
    return next(iter(sure), None)
