"""Files of curves: wide (a row per curve) or long (a row per curve and time point)."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.errors import InputError, listing
from palate.intervals.curves import Curves, check_size, make_curves
from palate.reading.grid import Grid, Input, read_grid
from palate.reading.numbers import GAP_MARKS, read_numbers

_NAMES = {
    "label": "label|labels|class|classe|clase|klasse|[eé]tiquette|etiqueta|category|cat[eé]gorie|categor[ií]a|kategorie",
    "curve": "(curve|record|series|courbe|curva|kurve|sample)( ?(id|name|no))?|id|name",
    "time": "t|time( ?point)?|seconds?|secs?|minutes?|temps|tiempo|zeit|wave ?(length|number)|position|step",
    "value": "y|value|intensity|force|absorbance|reading|valeur|intensit[eé]|valor|intensidad|wert|intensität",
    "design": "(assessor|panell?ist|judge|subject|expert|consumer|product|attribute|session|rep|replicate)( ?id)?",
    "summary": "(grand )?(mean|average|total|sum|median|sd|st ?dev|moyenne|media|promedio|mittelwert|summe):?",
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


def read_curves(source: Input, options: CurveOptions | None = None) -> Curves:
    """Read curves and their labels. Whatever was guessed or left out is said in the notes."""
    options = options or CurveOptions()
    grid = read_grid(source, options.sheet, options.encoding, options.separator)
    table = _table(grid, options)
    time, label = table.find("time", options.time), table.find("label", options.label)
    points = _time_points(table.headings.drop([c for c in (time, label) if c is not None]))
    long = time is not None and (label is None or len(points) < 3)
    if {"long": True, "wide": False}.get(options.layout or "", long):
        values, classes = _long(table, time, label)
    else:
        values, classes = _wide(table, points, label)
    if len(grid.sheets) > 1 and options.sheet is None:
        table.notes.append(f"The workbook has the sheets {listing(grid.sheets)}, and only this one was read")
    curves = make_curves(values, classes, grid.name)
    return replace(curves, notes=(*(f"{grid.name}: {note}." for note in table.notes), *curves.notes))


@dataclass
class _Table:
    """The rows under the header, by line number and column number."""

    name: str
    headings: pd.Series
    cells: pd.DataFrame
    options: CurveOptions
    notes: list[str] = field(default_factory=list)

    def named(self, role: str) -> list[int]:
        return list(self.headings.index[_is_named(self.headings, role)])

    def find(self, role: str, given: str | None) -> int | None:
        """The column that the user named, or else the one whose heading says that it has the role."""
        found = (
            list(self.headings.index[self.headings.str.casefold() == given.casefold()])
            if given
            else self.named(role)
        )
        if len(found) > 1 or (given and not found):
            raise self.ask(role, found or list(self.headings.index))
        return found[0] if found else None

    def ask(self, role: str, columns: list[int]) -> InputError:
        among = f" among {listing(self.headings[columns])}" if columns else ""
        return InputError(
            f"{self.name}: it is not clear which column holds the {role}{among}. Name it (--{role}-column), "
            'or give one row per curve: "label", then one column per time point.'
        )

    def is_numeric(self, column: int) -> bool:
        read = read_numbers(self.cells[column].iloc[:200], ".")
        return bool(np.isfinite(read.values).sum() > read.text.sum())

    def numbers(self, columns: list[int], missing: Sequence[str]) -> Floats:
        read = read_numbers(self.cells[columns], self.options.decimal, missing)
        for row, column in np.argwhere(read.text)[:1]:
            doubt = "may be a decimal or thousands. Give the decimal mark (--decimal)"
            fault = (
                doubt
                if read.doubtful[row, column]
                else "is not a number. Correct it, or call it a gap (--missing)"
            )
            raise InputError(
                f'{self.name}, line {self.cells.index[row]}, column "{self.headings[columns[column]]}": '
                f'"{self.cells[columns[column]].iloc[row][:40]}" {fault}.'
            )
        return read.values

    def labels(self, label: int | None, others: list[int]) -> tuple[int | None, pd.Series]:
        """The label column and its classes. Unless it is named, it is the one whose entries recur."""
        taken = self.named("curve") + self.given_curves()
        recurring = [
            c for c in others if c not in taken and self.cells[c][self.cells[c] != ""].duplicated().any()
        ]
        if label is None and len(recurring) > 1:
            raise self.ask("label", recurring)
        if label is None and recurring:
            label = recurring[0]
            self.notes.append(f'The column "{self.headings[label]}" was taken as the label')
        if label is None:
            return None, pd.Series(None, self.cells.index, dtype="str")
        texts = self.cells[label].astype("str").str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
        blank = texts.str.casefold().isin(_UNLABELLED)
        if marks := sorted(set(texts[blank]) - {""}):
            self.notes.append(f"Curves marked {listing(marks)} count as unlabelled")
        return label, texts.mask(blank)

    def given_curves(self) -> list[int]:
        return [column for name in self.options.curve if (column := self.find("curve", name)) is not None]

    def joined(self, columns: list[int]) -> pd.Series:
        return pd.Series([" / ".join(row) for row in self.cells[columns].to_numpy()], self.cells.index)

    def leave_out(self, columns: list[int]) -> None:
        if columns:
            self.notes.append(f"These columns were not used: {listing(self.headings[columns])}")


def _is_named(texts: pd.Series, role: str) -> pd.Series:
    """A unit in brackets, or after an underscore, does not change a name."""
    bare = texts.astype("str").str.casefold().str.replace(r"\s*[(\[].*|_(s|ms|sec|min|nm)$", "", regex=True)
    return bare.str.replace("_", " ").str.fullmatch(f"(?:{_NAMES[role]})")


def _table(grid: Grid, options: CurveOptions) -> _Table:
    """Find the header under any titles, and drop repeated headers and closing summary rows."""
    cells = grid.cells
    filled = (cells != "").sum(axis=1)
    full = filled.index[filled >= max(3, 0.7 * filled.median())]
    if len(full) < 2:
        raise InputError(
            f'{grid.name} holds no curves. It needs a header ("label", then the time points) and a row per curve.'
        )
    named = (
        line
        for line in full[:20]
        if any(_is_named(cells.loc[line], role).any() for role in ("label", "time"))
    )
    header = next(named, full[0])
    headings, body = cells.loc[header], cells[cells.index > header]
    body = body[(body != headings).any(axis=1) & (filled[body.index] > 1)]
    notes = [f"The header was found on line {header}"] if header != cells.index[0] else []
    first = body.iloc[:, :3].astype("str")
    summary = first.apply(lambda texts: _is_named(texts, "summary") & ~texts.duplicated(keep=False))
    closing = summary.any(axis=1)[::-1].cummin()[::-1].astype(bool)
    if dropped := sorted({*body.index[closing], *filled.index[(filled == 1) & (filled.index > header)]}):
        notes.append(f"These lines hold a summary or no values, and were left out: {listing(dropped)}")
    body = body[~closing]
    if body.empty:
        raise InputError(f"{grid.name} has no curves under its header on line {header}. Add a row per curve.")
    used = (headings != "") | (body != "").any()
    return _Table(grid.name, headings[used], body.loc[:, used], options, notes)


def _time_points(headings: pd.Series) -> pd.Series:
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


def _wide(table: _Table, points: pd.Series, label: int | None) -> tuple[pd.DataFrame, pd.Series]:
    points = _checked_points(table, points, label)
    check_size(len(table.cells), len(points), table.name)
    others = [column for column in table.headings.index if column not in points.index and column != label]
    for column in (c for c in others if c > points.index.min() and not table.headings[c]):
        line = table.cells.index[table.cells[column] != ""][0]
        raise InputError(
            f"{table.name}, line {line}: column {column + 1} has a value and no heading. Give it one."
        )
    label, classes = table.labels(label, others)
    others = [column for column in others if column != label]
    ids = table.given_curves() or [c for c in others if c in table.named("curve") + table.named("design")]
    ids = ids or [c for c in others if c < points.index.min() and table.cells[c].is_unique][:1]
    table.leave_out([column for column in others if column not in ids])
    lines = "line " + table.cells.index.astype("str")
    names = pd.Index(table.joined(ids)) if ids else lines
    names = names.where(~names.duplicated(keep=False) & (names != ""), (names + " " + lines).str.strip())
    values = table.numbers(list(points.index), table.options.missing)
    return pd.DataFrame(values, names, points.to_numpy()), classes


def _checked_points(table: _Table, points: pd.Series, label: int | None) -> pd.Series:
    """The time of each column of values, in order; or its heading, where headings are not numbered."""
    described = [label, *table.named("curve"), *table.named("design"), *table.given_curves()]
    numeric = [
        c
        for c in table.headings.index
        if c not in [*described, *points.index] and table.headings[c] and table.is_numeric(c)
    ]
    if len(points) < max(2, len(numeric)):
        columns = sorted([*numeric, *points.index])
        # A few numeric columns under plain names are as likely to be a long table.
        if len(columns) < (2 if table.options.layout == "wide" else 6):
            raise table.ask("time", columns)
        table.notes.append(
            f"These columns were taken as time points, in order: {listing(table.headings[columns])}"
        )
        points = table.headings[columns]
    steady = points.is_unique and (points.is_monotonic_increasing or points.is_monotonic_decreasing)
    first = table.headings.index[0]
    if label is None and (
        table.cells[first].eq(table.headings[first]).any() or (points.dtype == float and not steady)
    ):
        raise InputError(
            f'{table.name} seems to have no header. Add a first row: "label", then the time points.'
        )
    if not points.is_unique:
        twice = listing(table.headings[points.index[points.duplicated(keep=False)]])
        raise InputError(
            f"{table.name} has the same time point in several columns: {twice}. Keep one of each."
        )
    if not steady and points.dtype == float:
        table.notes.append("The columns were put in order of time")
        return points.sort_values()
    return points


def _long(table: _Table, time: int | None, label: int | None) -> tuple[pd.DataFrame, pd.Series]:
    if time is None:
        raise table.ask("time", list(table.headings.index))
    value = table.find("value", table.options.value)
    known = table.given_curves() or [c for c in table.named("curve") + table.named("design") if c != label]
    others = [c for c in table.headings.index if c not in (time, label, value, *known)]
    if value is None:
        numeric = [column for column in others if table.is_numeric(column)]
        if len(numeric) != 1:
            raise table.ask("value", numeric)
        value = numeric[0]
    others = [column for column in others if column != value]
    label, classes = table.labels(label, sorted(others + known))
    rows = pd.DataFrame(
        {"time": _times(table, time), "value": table.numbers([value], table.options.missing)[:, 0]},
        table.cells.index,
    )
    ids = _identifiers(
        table, rows["time"], known, [c for c in [label, *others] if c is not None and c not in known]
    )
    rows = rows.assign(curve=table.joined(ids), label=classes).drop_duplicates()
    table.notes.append(
        f'Read as one row per point, with the time in "{table.headings[time]}", the value in '
        f'"{table.headings[value]}", and curves told apart by {listing(table.headings[ids])}'
    )
    table.leave_out([column for column in others if column not in (*ids, label)])
    _refuse_clashes(rows, table.name)
    order = pd.Index(rows["curve"].unique())
    check_size(len(order), rows["time"].nunique(), table.name)
    values = rows.pivot(index="curve", columns="time", values="value").reindex(order)
    return values.rename_axis(columns=None), rows.groupby("curve")["label"].first().reindex(order)


def _times(table: _Table, column: int) -> Floats:
    texts = table.cells[column]
    distinct = pd.Series(texts.unique(), texts.unique())
    spelt = _time_points(distinct)
    if len(spelt) == len(distinct) and not table.is_numeric(column):
        return spelt[texts].to_numpy()
    times = table.numbers([column], ())[:, 0]
    for line in texts.index[np.isnan(times)]:
        raise InputError(f"{table.name}, line {line}: the time is missing. Fill it in, or remove the line.")
    return times


def _identifiers(table: _Table, times: pd.Series, known: list[int], spare: list[int]) -> list[int]:
    """The known columns, and as many spare ones as it takes for a curve to have one value at a time."""

    def repeats(columns: list[int]) -> int:
        return int(table.cells[columns].assign(time=times).duplicated().sum())

    spare = [c for c in dict.fromkeys(spare) if table.cells[c].nunique() <= len(times) / 2]
    ids = known or spare
    for column in [] if table.options.curve else spare:
        # A stray repeat is a slip to report, not a sign of further curves.
        if repeats(ids) - repeats([*dict.fromkeys([*ids, column])]) > 1:
            ids = [*ids, column]
    if not ids:
        raise table.ask("curve", [])
    return sorted(set(ids))


def _refuse_clashes(rows: pd.DataFrame, name: str) -> None:
    for line in rows.index[rows.duplicated(["curve", "time"])]:
        raise InputError(
            f'{name}, line {line}: the curve "{rows.at[line, "curve"]}" already has a value at this time. '
            "Remove one of them, or add a column that tells the curves apart (--curve-column)."
        )
    first = rows.groupby("curve")["label"].transform("first")
    for line in rows.index[rows["label"].notna() & (rows["label"] != first)]:
        raise InputError(
            f'{name}, line {line}: the curve "{rows.at[line, "curve"]}" is labelled "{rows.at[line, "label"]}" '
            f'here and "{first[line]}" above. Give it one label.'
        )
