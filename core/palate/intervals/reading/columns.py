"""The table in a file of curves: its header, and the role that each column plays."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from palate.arrays import Floats
from palate.errors import InputError, listing
from palate.intervals.curves import Curves
from palate.reading.files.grid import Grid
from palate.reading.notes import Control, Note, Refusal
from palate.reading.table.column import Lexicon
from palate.reading.table.headings import SEARCHED_COLUMNS, SEARCHED_ROWS, header_row
from palate.reading.table.numbers import GAP_MARKS, read_numbers

RECURRING_LABELS = 0.25  # the share of curves whose class another has too
FEWEST_CELLS = 3  # a label and two time points
_NAMES = {
    "label": "labels?|classe?|clase|klasse|[eé]tiquette|etiqueta|category|[ck]at[eé]gorie|categor[ií]a",
    "curve": "(curve|record|series|courbe|curva|kurve)( ?(id|name|no))?|id|name",
    "time": "t|time( ?point)?|seconds?|secs?|minutes?|temps|tiempo|zeit|wave ?(length|number)|position|step",
    "value": "y|value|intensity|force|absorbance|reading|valeur|valor|wert|intensit(é|e|ät)|intensidad",
    "product": "(product|sample)( ?(id|name|no))?",
    "design": "(assessor|panell?ist|judge|subject|expert|consumer|attribute|session|rep(licate)?)( ?id)?",
    "summary": "(grand )?(mean|average|total|sum(me)?|median?|sd|st ?dev|moyenne|promedio|mittelwert):?",
}
_UNLABELLED = (GAP_MARKS | {"unknown"}) - {"none"}  # "None" may well be a class, such as no sweetener
_NUMBERED = re.compile(r"(\D*?)((?<![^\s(])-)?(\d+(?::\d\d)*(?:[.,]\d+)?(?:[eE][+-]?\d\d?)?)(\D*)")


@dataclass(frozen=True)
class CurveOptions:
    """Corrections to what `read_curves` would guess. `label`, `curve`, `time` and `value` name columns."""

    layout: str | None = None
    label: str | None = None
    curve: Sequence[str] = ()
    time: str | None = None
    value: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    missing: Sequence[str] = ()
    encoding: str | None = None
    separator: str | None = None
    label_optional: bool = False
    """Whether the file may lack the column `label`, as one of unlabelled curves does."""
    trim_zeros: bool = False
    """Whether the zeros that end a curve are padding."""


@dataclass
class CurveTable:
    """The rows under the header, by line number and column number.

    Attributes:
        training: the curves that these will be classified by, if they are not training curves themselves.
        label_heading: set once `labels` has found the column.
    """

    name: str
    headings: pd.Series
    cells: pd.DataFrame
    options: CurveOptions
    notes: list[str] = field(default_factory=list)
    training: Curves | None = None
    label_heading: str | None = None

    def named(self, *roles: str) -> list[int]:
        return [column for role in roles for column in self.headings.index[_is_named(self.headings, role)]]

    def identifying(self) -> list[int]:
        """The columns whose headings say that they tell curves apart."""
        return sorted(self.named("curve", "product", "design"))

    def find(self, role: str, given: str | None) -> int | None:
        """The column that the user named, or else the one whose heading says that it has the role."""
        found = self.named(role)
        if given:
            found = list(self.headings.index[self.headings.str.casefold() == given.casefold()])
        if given and not found:
            if role == "label" and self.options.label_optional:
                return self.find(role, None)
            raise InputError(
                f'{self.name} has no column "{given}". Choose from {listing(self.headings, 12)}.'
            )
        if len(found) > 1:
            raise self.ask(role, found)
        return found[0] if found else None

    def ask(self, role: str, columns: list[int]) -> InputError:
        among = f" among {listing(self.headings[columns])}" if columns else ""
        return refusal(
            f"{self.name}: it is not clear which column holds the {role}{among}. Name it, "
            'or give one row per curve: "label", then one column per time point.',
            Control(f"{role.capitalize()} column", f"--{role}-column NAME"),
        )

    def is_numeric(self, column: int) -> bool:
        read = read_numbers(self.cells[column].iloc[:200], ".")
        return bool(np.isfinite(read.values).sum() > read.text.sum())

    def numbers(self, columns: list[int], missing: Sequence[str]) -> Floats:
        read = read_numbers(self.cells[columns], self.options.decimal, missing)
        for row, column in np.argwhere(read.text)[:1]:
            heading, text = self.headings[columns[column]], self.cells[columns[column]].iloc[row][:40]
            cell = f'{self.name}, line {self.cells.index[row]}, column "{heading}": "{text}"'
            if read.doubtful[row, column]:
                raise refusal(
                    f"{cell} may be a decimal or thousands.", Control("Decimal mark", "--decimal MARK")
                )
            gap = Control("Marks for a gap", "--missing TEXT")
            raise refusal(f"{cell} is not a number. Correct it, or call it a gap.", gap)
        return read.values

    def labels(
        self, label: int | None, others: list[int], times: ArrayLike = 0
    ) -> tuple[int | None, pd.Series]:
        """The label column and its classes. Unless it is named, it is the one that groups training curves.

        Test or new curves need no label, so there it must be the training curves' own: a Day groups them too.
        """

        def groups(column: int) -> bool:
            entries = self.cells[[column]].assign(time=np.broadcast_to(times, len(self.cells)))
            return bool(entries[entries[column] != ""].duplicated().mean() >= RECURRING_LABELS)

        taken = self.named("curve", "design") + self.given_curves()
        free = [column for column in others if column not in taken]
        recurring = self._labelled_as(self.training, free) if self.training else list(filter(groups, free))
        if label is None and len(recurring) > 1:
            raise self.ask("label", recurring)
        if label is None and recurring:
            label = recurring[0]
            self.notes.append(f'The column "{self.headings[label]}" was taken as the label')
        if label is None:
            return None, pd.Series(None, self.cells.index, dtype="str")
        self.label_heading = self.headings[label]
        texts = self.cells[label].astype("str").str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
        signs = {"-", "--"} if texts.eq("+").any() else set()
        blank = texts.str.casefold().isin(_UNLABELLED - signs)
        if marks := sorted(set(texts[blank]) - {""}):
            self.notes.append(f"Curves marked {listing(marks)} count as unlabelled")
        return label, texts.mask(blank)

    def _labelled_as(self, training: Curves, columns: list[int]) -> list[int]:
        """Those under the same heading, or else those that mostly name its classes. Numbers could be anything."""
        heading = training.label_heading
        if same := [
            c for c in columns if heading is not None and self.headings[c].casefold() == heading.casefold()
        ]:
            return same

        def names_classes(column: int) -> bool:
            texts = self.cells[column].astype("str").str.casefold()
            given = texts[~texts.isin(_UNLABELLED)]
            return bool(given.isin(training.classes.str.casefold()).mean() >= 0.5)

        return [column for column in columns if not self.is_numeric(column) and names_classes(column)]

    def given_curves(self) -> list[int]:
        return [column for name in self.options.curve if (column := self.find("curve", name)) is not None]

    def joined(self, columns: list[int]) -> pd.Series:
        return pd.Series([" / ".join(row) for row in self.cells[columns].to_numpy()], self.cells.index)

    def leave_out(self, columns: list[int]) -> None:
        if columns:
            names = [self.headings[column] or f"column {column + 1}" for column in columns]
            self.notes.append(f"These columns were not used: {listing(names)}")


def refusal(text: str, control: Control) -> Refusal:
    return Refusal(Note("refusal", "", text, controls=(control,)))


def _is_named(texts: pd.Series, role: str) -> pd.Series:
    """A unit in brackets, or after an underscore, does not change a name."""
    bare = texts.astype("str").str.casefold().str.replace(r"\s*[(\[].*|_(s|ms|sec|min|nm)$", "", regex=True)
    return bare.str.replace("_", " ").str.fullmatch(f"(?:{_NAMES[role]})")


def _names_label_or_time(texts: np.ndarray) -> bool:
    row = pd.Series(texts[texts != ""])
    return len(row) >= FEWEST_CELLS and bool((_is_named(row, "label") | _is_named(row, "time")).any())


def find_table(grid: Grid, options: CurveOptions) -> CurveTable:
    """Find the header under any titles, and drop repeated headers and closing summary rows."""
    cells = grid.cells
    filled = (cells != "").sum(axis=1)
    if filled.max() < FEWEST_CELLS or len(filled) < 2:
        raise InputError(
            f'{grid.name} holds no curves. Give a header ("label", then the times) and a row per curve.'
        )
    top = cells.iloc[: 2 * SEARCHED_ROWS, :SEARCHED_COLUMNS].to_numpy()
    codes, texts = pd.factorize(np.append("", top))
    header = cells.index[header_row(codes[1:].reshape(top.shape), Lexicon.of(texts), _names_label_or_time)]
    headings, body = cells.loc[header], cells[cells.index > header]
    body = body[(body != headings).any(axis=1) & (filled[body.index] > 1)]
    notes = [f"The header was found on line {header}"] if header != cells.index[0] else []
    if len(body) > 1 and not re.search(r"\d", "".join(body.iloc[0])):
        notes.append(f"Line {body.index[0]} holds units or other text, and was left out")
        body = body.iloc[1:]
    first = body.iloc[:, :3].astype("str")
    summary = first.apply(lambda texts: _is_named(texts, "summary") & ~texts.duplicated(keep=False))
    closing = summary.any(axis=1)[::-1].cummin()[::-1].astype(bool)
    if dropped := sorted({*body.index[closing], *filled.index[(filled == 1) & (filled.index > header)]}):
        notes.append(f"These lines hold a summary or no values, and were left out: {listing(dropped)}")
    body = body[~closing]
    if body.empty:
        raise InputError(f"{grid.name} has no curves under its header on line {header}. Add a row per curve.")
    used = (headings != "") | (body != "").any()
    return CurveTable(grid.name, headings[used], body.loc[:, used], options, notes)


def time_points(headings: pd.Series) -> pd.Series:
    """The times in the commonest kind of numbered heading, such as 5, t5, 0.5 s or 0:05, by column."""
    found = {column: match for column, text in headings.items() if (match := _NUMBERED.fullmatch(text))}
    kinds = {
        column: (match[1] + "#" + match[4]).casefold().replace(" ", "") for column, match in found.items()
    }
    usual = [kind for kind, _ in Counter(kinds.values()).most_common(1)]
    times = {c: (-1 if match[2] else 1) * _clock(match[3]) for c, match in found.items() if kinds[c] in usual}
    return pd.Series(times, dtype=float)


def _clock(text: str) -> float:
    return sum(float(part) * 60**place for place, part in enumerate(text.replace(",", ".").split(":")[::-1]))
