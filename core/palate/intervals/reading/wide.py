"""Curves from a table with a row per curve and a column per time point."""

import pandas as pd

from palate.errors import InputError, listing
from palate.intervals.curves import check_size
from palate.intervals.reading.columns import CurveTable


def read_wide(table: CurveTable, points: pd.Series, label: int | None) -> tuple[pd.DataFrame, pd.Series]:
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
    ids = table.given_curves() or [c for c in others if c in table.identifying()]
    leading = [c for c in others if c < points.index.min() and table.cells[c].is_unique]
    ids = ids or [c for c in leading if not table.cells[c].str.fullmatch(r"-?\d*[.,]\d+").any()][:1]
    table.leave_out([column for column in others if column not in ids])
    lines = "line " + table.cells.index.astype("str")
    names = pd.Index(table.joined(ids)) if ids else lines
    names = names.where(~names.duplicated(keep=False) & (names != ""), (names + " " + lines).str.strip())
    values = table.numbers(list(points.index), table.options.missing)
    return pd.DataFrame(values, names, points.to_numpy()), classes


def _checked_points(table: CurveTable, points: pd.Series, label: int | None) -> pd.Series:
    """The time of each column of values, in order; or its heading, where headings are not numbered."""
    taken = {label, *table.identifying(), *table.given_curves(), *points.index}
    numeric = [
        c for c in table.headings.index if c not in taken and table.headings[c] and table.is_numeric(c)
    ]
    if len(points) < max(2, len(numeric)):
        columns = sorted([*numeric, *points.index])
        # A few numeric columns under plain names are as likely to be a long table.
        if len(columns) < (2 if table.options.layout == "wide" else 6):
            raise table.ask("time", columns)
        points = table.headings[columns]
        table.notes.append(f"These columns were taken as time points, in order: {listing(points)}")
    steady = points.is_unique and (points.is_monotonic_increasing or points.is_monotonic_decreasing)
    first = table.headings.index[0]
    heading_is_a_class = first not in points.index and table.cells[first].eq(table.headings[first]).any()
    if label is None and (heading_is_a_class or (points.dtype == float and not steady)):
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
