"""Curves from a table with a row per curve and time point."""

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.errors import InputError, listing
from palate.intervals.curves import check_size
from palate.intervals.reading.columns import CurveTable, refusal, time_points
from palate.reading.notes import Control


def read_long(table: CurveTable, time: int | None, label: int | None) -> tuple[pd.DataFrame, pd.Series]:
    if time is None:
        raise table.ask("time", list(table.headings.index))
    value = table.find("value", table.options.value)
    known = table.given_curves() or [c for c in table.identifying() if c != label]
    others = [c for c in table.headings.index if c not in (time, label, value, *known)]
    if value is None:
        numeric = [column for column in others if table.is_numeric(column)]
        if len(numeric) != 1:
            raise table.ask("value", numeric)
        value = numeric[0]
    others = [column for column in others if column != value]
    rows = pd.DataFrame({"time": _times(table, time)}, table.cells.index)
    rows["value"] = table.numbers([value], table.options.missing)[:, 0]
    label, classes = table.labels(label, sorted(others + known), rows["time"])
    spare = [c for c in [label, *others] if c is not None and c not in known]
    ids = _identifiers(table, rows["time"], known, spare)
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


def _times(table: CurveTable, column: int) -> Floats:
    texts = table.cells[column]
    distinct = pd.Series(texts.unique(), texts.unique())
    spelt = time_points(distinct)
    if len(spelt) == len(distinct) and not table.is_numeric(column):
        return spelt[texts].to_numpy()
    times = table.numbers([column], ())[:, 0]
    for line in texts.index[np.isnan(times)]:
        raise InputError(f"{table.name}, line {line}: the time is missing. Fill it in, or remove the line.")
    return times


def _identifiers(table: CurveTable, times: pd.Series, known: list[int], spare: list[int]) -> list[int]:
    """The known columns, and as many spare ones as it takes for a curve to have one value at a time."""

    def repeats(columns: list[int]) -> int:
        return int(table.cells[columns].assign(time=times).duplicated().sum())

    spare = [c for c in dict.fromkeys(spare) if table.cells[c].nunique() <= len(times) / 2]
    ids = known or spare
    for column in [] if table.options.curve else spare:
        # A stray repeat is a typo to report, not a sign of further curves.
        if repeats(ids) - repeats([*dict.fromkeys([*ids, column])]) > 1:
            ids = [*ids, column]
    if not ids:
        raise table.ask("curve", [])
    return sorted(set(ids))


def _refuse_clashes(rows: pd.DataFrame, name: str) -> None:
    for line in rows.index[rows.duplicated(["curve", "time"])]:
        raise refusal(
            f'{name}, line {line}: the curve "{rows["curve"][line]}" already has a value at this time. '
            "Remove one of them, or add a column that tells the curves apart.",
            Control("Curve column", "--curve-column NAME"),
        )
    first = rows.groupby("curve")["label"].transform("first")
    for line in rows.index[rows["label"].notna() & (rows["label"] != first)]:
        raise InputError(
            f'{name}, line {line}: the curve "{rows["curve"][line]}" is labelled '
            f'"{rows["label"][line]}" here and "{first[line]}" above. Give it one label.'
        )
