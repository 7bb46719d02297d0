"""One reading of some files: the sheets and tables as far as they were understood, and every note on the way."""

import codecs
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from palate.errors import InputError, listing
from palate.reading.comments.columns import COMMENTS
from palate.reading.corrections import TABLES, Corrections, Role
from palate.reading.curves.columns import TrainingSet
from palate.reading.files.grid import Grid, Input, Source, load, read_grids
from palate.reading.notes import Note, Notes
from palate.reading.roles.personal import without_personal
from palate.reading.roles.plan import TablePlan
from palate.reading.study import sheets
from palate.reading.study.codebook import Codebook, read_codebook
from palate.reading.study.matching import Match
from palate.reading.table.column import Column, letter
from palate.reading.table.table import line_ranges
from palate.reading.vocabulary import fold, has
from palate.study.questionnaire import ANSWERS, LeftOut, Question, Questionnaire
from palate.study.study import Study

_BY_KIND = {
    "it records the running of the test": (
        "admin",
        "session",
        "day",
        "replicate",
        "position",
        "part",
        "rank",
    ),
    "it is a second name or code": ("code", "id", "consumer", "product", "name", "food"),
    "it sums up other columns": ("summary", "tally"),
    "it is the result of an earlier analysis": ("result",),
}


@dataclass(eq=False)
class Reading:
    """How far the files could be read.

    Attributes:
        known: the questionnaire that they are read under. `own` are the tables that are that study's own.
        training: for test or new curves, those that they will be classified by.
        kind: the name of the kind of study, once it is known.
        content: what the kind made of them, whatever questions are open: a study, difference tests or curves.
        books: by source, its sheets, less those of a codebook.
        grids, plans, homes: by table, the sheets that were read, how they were understood, and their source.
        matches: by table, how its ids were paired with those of the ratings.
        describe: reads a further table that is a study of its own, such as a sorting, and gives the products'
            descriptors; None for any other table. `kinds` has, by table, what those were.
        idle: a sentence on each correction that had nothing to correct.
    """

    sources: Mapping[str, Input]
    corrections: Corrections
    known: Questionnaire = field(default_factory=Questionnaire)
    own: Collection[str] = ()
    notes: list[Note] = field(default_factory=list)
    training: TrainingSet | None = None
    kind: str = ""
    content: Any = None
    refusal: Note | None = None
    books: dict[str, list[Grid]] = field(default_factory=dict)
    grids: dict[str, list[Grid]] = field(default_factory=dict)
    plans: dict[str, TablePlan] = field(default_factory=dict)
    homes: dict[str, str] = field(default_factory=dict)
    matches: dict[str, Match] = field(default_factory=dict)
    codebook: Codebook = field(default_factory=Codebook)
    idle: list[str] = field(default_factory=list)
    describe: Callable[["Reading", TablePlan], pd.DataFrame | None] = lambda reading, plan: None
    kinds: dict[str, str] = field(default_factory=dict)

    @property
    def settled(self) -> bool:
        """Whether there is neither a refusal nor a blocking question."""
        return self.content is not None and not any(note.blocking for note in self.notes)

    @property
    def draft(self) -> Study | None:
        """The study as it is read so far. It is for previews, never for results."""
        return self.content if isinstance(self.content, Study) else None

    @property
    def study(self) -> Study | None:
        return self.draft if self.settled else None

    @property
    def questions(self) -> list[Note]:
        """What the user can settle with one choice, blocking questions first. A refusal with a remedy is one."""
        refused = [self.refusal] if self.refusal and self.refusal.remedies else []
        asked = [note for note in self.notes if note.kind == "question"]
        return sorted([*refused, *asked], key=lambda note: not note.blocking)

    @property
    def warnings(self) -> list[str]:
        """The warnings and open questions, with the flags that answer them."""
        return [str(note) for note in self.notes if note.kind in ("warning", "question")]

    def result(self, strict: bool = True) -> Any:
        """The `content`. Raises `InputError` unless it is settled or, if `strict`, where a correction was idle."""
        if not self.settled:
            stops = [self.refusal] if self.refusal else [note for note in self.notes if note.blocking]
            raise InputError("\n".join(map(str, stops)))
        if strict and self.idle:
            raise InputError("\n".join(self.idle))
        return self.content

    def require(self, strict: bool = False) -> Study:
        """The `result`, which must be a study."""
        if not isinstance(study := self.result(strict), Study):
            raise InputError(
                f'{self.books[self.main][0].file} holds no ratings: its kind is "{self.kind}". Use '
                f"`palate {self.kind}` "
                f"or the {self.kind.capitalize()} page."
            )
        return study

    @property
    def main(self) -> str:
        """The source that says what kind of study this is."""
        return "ratings" if "ratings" in self.sources else "experts"

    @property
    def name(self) -> str:
        """The main file's. One that is called `ratings` goes by its folder's name."""
        if isinstance(source := self.sources[self.main], pd.DataFrame):
            return "Study"
        path = PurePath(source.name if isinstance(source, Source) else source)
        return (path.parent.name.strip(".") if path.stem.casefold() == "ratings" else path.stem) or "Study"

    def open(self) -> None:
        """Unpack every file, and take the labels from any sheet that is a codebook."""
        if self.main not in self.sources:
            raise InputError(
                "There are no ratings yet. Add the file of consumers' ratings, or a trained panel's scores."
            )
        opened: dict[object, list[Grid]] = {}  # one workbook may be given for several tables
        for table, source in self.sources.items():
            options, general = self.corrections.tables[table], self.corrections.tables["ratings"]
            own = general if table == self.main else options
            how = options.encoding or own.encoding, options.separator or own.separator
            key = (source if isinstance(source, str | PathLike | Source) else id(source), how)
            if key not in opened:
                opened[key] = read_grids(source if isinstance(source, pd.DataFrame) else load(source), *how)
            self.books[table] = opened[key]
        found = Codebook()
        for number, grid in enumerate(sheets.codebook_sheets(self.books, self.corrections)):
            found = found.plus(
                read_codebook(self.start("codebook", [grid], f"codebook {number + 1}" * bool(number)))
            )
        used = [grid for grids in self.grids.values() for grid in grids]
        self.books = {
            table: [grid for grid in book if grid not in used] or book for table, book in self.books.items()
        }
        self.codebook = (
            (Codebook() if self.own else Codebook.of(self.known)).plus(found).with_typed(self.corrections)
        )

    def start(self, table: str, grids: list[Grid], key: str = "") -> TablePlan:
        """Begin to read these sheets as a table. A second table of one sort has a `key` of its own."""
        key, options = key or table, self.corrections.tables[table]
        self.grids[key] = grids
        self.homes[key] = next(own for own in (table, *self.books) if grids[0] in self.books.get(own, ()))
        notes = Notes(table, grids[0].name if len(grids) == 1 else grids[0].file, self.notes, options.confirm)
        if not options.sheet:
            sheets.note_sheets(table, grids, notes)
        _note_file(grids[0], options.encoding, notes)
        plan = sheets.start_plan(grids, self.corrections, notes, self.codebook, self.known, table in self.own)
        self.plans[key], self.corrections = plan, plan.corrections
        return plan

    def restart(self, table: str) -> None:
        """Forget what was made of a table, as it turned out to be of another sort."""
        for each in (self.grids, self.plans, self.homes):
            each.pop(table, None)
        self.notes[:] = [note for note in self.notes if note.table != table]

    def spare(self, *sources: str) -> list[Grid]:
        """The sheets that have not been read: of these sources, or of all."""
        used = {grid.name for grids in self.grids.values() for grid in grids}
        books = [book for table, book in self.books.items() if table in (sources or TABLES)]
        return list({grid.name: grid for book in books for grid in book if grid.name not in used}.values())

    def finish(self) -> tuple[LeftOut, ...]:
        """Clear the notes of anything personal, and list all that was left out."""
        self.notes[:] = without_personal(self.notes, self.plans.values())
        said = [each for note in self.notes for each in note.left_out]
        named = {each.what for each in said if each.part == "sheet"}
        skipped = set(map(fold, self.corrections.skip_sheet))
        for grid in self.spare():
            if grid.sheet is not None and grid.sheet not in named:
                why = "it is hidden" if grid.hidden else "it was not taken for any table"
                said.append(
                    LeftOut(grid.sheet, "you left it out" if fold(grid.sheet) in skipped else why, "sheet")
                )
        plans = self.plans.values()
        return tuple(
            dict.fromkeys(
                [*said, *(each for plan in plans for each in (*unused_columns(plan), *unused_lines(plan)))]
            )
        )

    def described(self) -> Iterator[Question]:
        """The questionnaire's entries for the ids and facts of every table. A study's own tables keep theirs."""
        yield from (each for each in self.known if self.own and each.measure not in ANSWERS)
        for plan in self.plans.values():
            if plan.notes.table != "codebook":
                yield from plan.facts()


def _note_file(grid: Grid, encoding: str | None, notes: Notes) -> None:
    """No library is sure of an old encoding from so little text, so the names are shown as they were read."""
    if grid.unformatted:
        notes.require(
            "The workbook's number formats cannot be read, so an id that shows as 007 would become 7, and 5% would "
            "become 0.05. Save it again as xlsx or CSV, unless it has no such ids.",
            confirm=("It has none", "unformatted"),
        )
    if grid.encoding and not encoding and codecs.lookup(grid.encoding).name.startswith("cp"):
        texts = [text for text in pd.unique(grid.cells.head(200).to_numpy().ravel()) if not text.isascii()]
        tell = notes.guess if codecs.lookup(grid.encoding).name == "cp1252" else notes.warn
        tell(
            f"The file is not in Unicode, and was read as {grid.encoding}. Check the accents in "
            f"{listing(texts, 4) or 'its names'}.",
            notes.control("encoding"),
        )


def unused_columns(plan: TablePlan) -> Iterator[LeftOut]:
    for column, role in plan.shown():
        if role in ("", Role.IGNORE, Role.PERSONAL):
            yield LeftOut(_name(plan, column), _reason(plan, column, role), "column", plan.notes.table)


def _name(plan: TablePlan, column: Column) -> str:
    """A heading over nothing may be a note, and one among people's ids may be a name."""
    people_across = plan.codes and not any(each.heading for each in plan.having(Role.CONSUMER, Role.EXPERT))
    note = not column.labels and len(column.heading.split()) > 2
    private = not column.kind and (people_across or note) and not plan.said(column)
    return f"Column {letter(int(column.origins[0]))}" if private else column.name


def _reason(plan: TablePlan, column: Column, role: str) -> str:
    if role == Role.PERSONAL:
        return "it may be personal"
    if plan.said(column):
        return "you left it out"
    if column.name in plan.reasons:
        return plan.reasons[column.name]
    if len(column.answers) < 2:
        return "it is the same on every line" if len(column.answers) else "it is empty"
    if not column.scored and has(COMMENTS, column.heading):
        return "it holds comments"
    by_kind = (why for why, kinds in _BY_KIND.items() if column.kind in kinds)
    return next(
        by_kind, "it is not known what it measures" if column.scored else "its words are no known scale"
    )


def unused_lines(plan: TablePlan) -> Iterator[LeftOut]:
    """Those that were under the headings, but that no row of the plan comes from."""
    used = np.zeros(len(plan.table.lines), bool)
    for rows in [*plan.spent, *{id(column.rows): column.rows for column in plan.columns}.values()]:
        used[rows] = True
    if not used.all():
        lines = line_ranges(plan.table, np.flatnonzero(~used))
        yield LeftOut(lines, "there is no answer on them", "lines", plan.notes.table)
