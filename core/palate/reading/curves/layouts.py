"""Curves from a table with a row per curve and time point, or with a column per time point."""

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.reading.corrections import Role
from palate.reading.curves.columns import FEWEST_POINTS, CurveTable, ask, check_size, find, time_points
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


def read_wide(table: CurveTable) -> tuple[pd.DataFrame, pd.Series]:
    plan, points = table.plan, _checked_points(table)
    check_size(plan.rows, len(points), plan.notes.source)
    first = min(column.origins[0] for column in points.index)
    plan.assign(Role.VALUE, *points.index)
    for column in [c for c in plan.free() if c.origins[0] > first and not c.heading]:
        plan.refuse(column, column.codes != 0, f"{column.name} has a value and no heading,", ". Give it one.")
    classes = table.classes(plan.free())[1]
    leading = [c for c in plan.free() if c.origins[0] < first and len(c.labels) == plan.rows and c.whole]
    names = pd.Index(table.named_by(table.identifying() or leading[:1]))
    lines = "line " + pd.Index(plan.table.lines).astype("str")
    names = names.where(~names.duplicated(keep=False) & (names != ""), (names + " " + lines).str.strip())
    return pd.DataFrame(table.numbers(list(points.index)), names, points.to_numpy()), classes


def _checked_points(table: CurveTable) -> pd.Series:
    """The time of each column of values, in order; or its heading, where headings are not numbered."""
    plan, points = table.plan, table.points
    taken = {table.label, *table.identifying(), *points.index}
    numeric = [c for c in plan.free() if c not in taken and c.heading and c.scored and c.kind != "summary"]
    if len(points) < max(2, len(numeric)):
        columns = sorted([*numeric, *points.index], key=lambda column: column.origins[0])
        # A few numeric columns under plain names are as likely to be a long table.
        if len(columns) < (2 if plan.options.layout == "wide" else FEWEST_POINTS):
            raise ask(plan, Role.TIME, columns)
        points = pd.Series([column.heading for column in columns], pd.Index(columns, dtype=object))
        plan.notes.guess(f"These columns were taken as time points, in order: {names_of(columns)}.")
    steady = points.is_unique and (points.is_monotonic_increasing or points.is_monotonic_decreasing)
    corner = plan.columns[0]
    heading_is_a_class = corner not in set(points.index) and corner.heading in corner.labels
    if table.label is None and (heading_is_a_class or (points.dtype == float and not steady)):
        raise plan.notes.refusal(
            'It seems to have no header. Add a first row: "label", then the time points.'
        )
    if not points.is_unique:
        twice = names_of(list(points.index[points.duplicated(keep=False)]))
        raise plan.notes.refusal(f"It has the same time point in several columns: {twice}. Keep one of each.")
    if not steady and points.dtype == float:
        plan.notes.guess("The columns were put in order of time.")
        return points.sort_values()
    return points
