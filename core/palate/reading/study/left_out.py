"""Nothing vanishes unsaid: the columns and lines of a table that no answer or fact was taken from."""

from collections.abc import Iterator

import numpy as np

from palate.reading.corrections import Role
from palate.reading.roles.plan import Plan
from palate.reading.table.column import Column, letter
from palate.reading.table.table import line_ranges
from palate.reading.vocabulary import has
from palate.study.questionnaire import LeftOut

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


def unused_columns(plan: Plan) -> Iterator[LeftOut]:
    for column, role in plan.shown():
        if role in ("", Role.IGNORE, Role.PERSONAL):
            yield LeftOut(_name(plan, column), _reason(plan, column, role), "column", plan.notes.table)


def _name(plan: Plan, column: Column) -> str:
    """A heading over nothing may be a note, and one among people's ids may be a name."""
    people_across = plan.codes and not any(each.heading for each in plan.having(Role.CONSUMER, Role.EXPERT))
    note = not column.labels and len(column.heading.split()) > 2
    private = not column.kind and (people_across or note) and not plan.said(column)
    return f"Column {letter(int(column.origins[0]))}" if private else column.name


def _reason(plan: Plan, column: Column, role: str) -> str:
    if role == Role.PERSONAL:
        return "it may be personal"
    if plan.said(column):
        return "you left it out"
    if column.name in plan.reasons:
        return plan.reasons[column.name]
    if len(column.answers) < 2:
        return "it is the same on every line" if len(column.answers) else "it is empty"
    if not column.scored and has(r"comm?ent\w*|kommentar\w*|remar\w*|why|reasons?", column.heading):
        return "it holds comments"
    by_kind = (why for why, kinds in _BY_KIND.items() if column.kind in kinds)
    return next(
        by_kind, "it is not known what it measures" if column.scored else "its words are no known scale"
    )


def unused_lines(plan: Plan) -> Iterator[LeftOut]:
    """Those that were under the headings, but that no row of the plan comes from."""
    used = np.zeros(len(plan.table.lines), bool)
    for rows in [*plan.spent, *{id(column.rows): column.rows for column in plan.columns}.values()]:
        used[rows] = True
    if not used.all():
        lines = line_ranges(plan.table, np.flatnonzero(~used))
        yield LeftOut(lines, "there is no answer on them", "lines", plan.notes.table)
