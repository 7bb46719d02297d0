"""Curves from a table with a row per curve and a column per time point."""

import pandas as pd

from palate.reading.corrections import Role
from palate.reading.curves.columns import FEWEST_POINTS, CurveTable, ask, check_size
from palate.reading.table.table import names_of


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
