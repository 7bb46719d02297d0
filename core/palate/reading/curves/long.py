"""Curves from a table with a row per curve and time point."""

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.reading.corrections import Role
from palate.reading.curves.columns import CurveTable, ask, check_size, find, time_points
from palate.reading.notes import Control
from palate.reading.table.column import Column, combine
from palate.reading.table.table import names_of


def read_long(table: CurveTable) -> tuple[pd.DataFrame, pd.Series]:
    plan, time = table.plan, table.time
    if time is None:
        raise ask(plan, Role.TIME, plan.columns)
    plan.assign(Role.TIME, time)
    known = [column for column in table.identifying() if column is not table.label]
    numeric = [column for column in plan.free() if column.scored and column not in (table.label, *known)]
    if (value := find(plan, Role.VALUE) or (numeric[0] if len(numeric) == 1 else None)) is None:
        raise ask(plan, Role.VALUE, numeric)
    plan.assign(Role.VALUE, value)
    others = [column for column in plan.free() if column is not table.label]
    rows = pd.DataFrame({"time": _times(table, time), "value": table.numbers([value])[:, 0]})
    label, classes = table.classes(others, rows["time"])
    spare = [column for column in dict.fromkeys([label, *others]) if column and column not in known]
    ids = _identifiers(table, pd.factorize(rows["time"])[0], known, spare)
    plan.notes.guess(
        f'Read as one row per point, with the time in "{time.heading}", the value in "{value.heading}", and curves '
        f"told apart by {names_of(ids)}."
    )
    rows = rows.assign(curve=table.named_by(ids), label=classes).drop_duplicates()
    _refuse_clashes(table, rows)
    order = pd.Index(rows["curve"].unique())
    check_size(len(order), rows["time"].nunique(), plan.notes.source)
    values = rows.pivot(index="curve", columns="time", values="value").reindex(order)
    return values.rename_axis(columns=None), rows.groupby("curve")["label"].first().reindex(order)


def _times(table: CurveTable, column: Column) -> Floats:
    spelt = time_points({text: text for text in column.labels})
    worded = len(spelt) == len(column.labels) and not np.isfinite(column.numbers).any()
    times = spelt.reindex(column.text).to_numpy() if worded else table.numbers([column], missing=False)[:, 0]
    table.plan.refuse(column, np.isnan(times), "The time is missing", ". Fill it in, or remove the line.")
    return times


def _identifiers(
    table: CurveTable, times: np.ndarray, known: list[Column], spare: list[Column]
) -> list[Column]:
    """The known columns, and as many spare ones as it takes for a curve to have one value at a time."""
    plan = table.plan

    def points(columns: list[Column]) -> int:
        return int(combine([*columns, times], plan.rows).max())

    spare = [column for column in spare if len(column.labels) <= plan.rows / 2]
    ids = known or spare
    for column in [] if plan.having(Role.CURVE) else spare:
        if (
            points([*ids, column]) - points(ids) > 1
        ):  # a stray repeat is a typo to report, not a further curve
            ids = [*ids, column]
    if not ids:
        raise ask(plan, Role.CURVE, [])
    return sorted(ids, key=plan.columns.index)


def _refuse_clashes(table: CurveTable, rows: pd.DataFrame) -> None:
    notes, lines = table.plan.notes, table.plan.table.lines
    for row in rows.index[rows.duplicated(["curve", "time"])]:
        raise notes.refusal(
            f'On line {lines[row]}, the curve "{rows["curve"][row]}" already has a value at this time. '
            "Remove one of them, or add a column that tells the curves apart.",
            Control("Curve column", "--role COLUMN=curve"),
        )
    first = rows.groupby("curve")["label"].transform("first")
    for row in rows.index[rows["label"].notna() & (rows["label"] != first)]:
        raise notes.refusal(
            f'On line {lines[row]}, the curve "{rows["curve"][row]}" is labelled "{rows["label"][row]}", and '
            f'"{first[row]}" above. Give it one label.'
        )
