"""Undo a layout, so that the plan has a row per serving and a column per question."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from palate import limits
from palate.errors import counted
from palate.reading.corrections import Role
from palate.reading.files.workbook import check_size
from palate.reading.layouts.products_in_headings import Heading
from palate.reading.roles.cell_evidence import with_checked_kind
from palate.reading.roles.keys import context, find_design_factor
from palate.reading.roles.plan import TablePlan
from palate.reading.table.column import Column, combine, first_rows, free_name, occurrences, unique_names
from palate.reading.table.table import names_of
from palate.reading.vocabulary import RATING_KINDS, fold, kind, session_label

COMPLETE_DESIGN = 0.75  # with fewer cells filled, gaps are by design


def stack(plan: TablePlan, headings: Mapping[Column, Heading], role: Role | None) -> list[Column]:
    """Put the columns of each aspect under one another, and return those stacks.

    The headings' items become a column with the given role. Servings without any answer are left out.
    """
    seen = Counter[tuple[str, str, str]]()
    slots: dict[tuple[str, str, int], int] = {}
    places: dict[str, dict[int, Column]] = {}
    for column, (item, aspect, session) in headings.items():
        seen[item, fold(aspect), session] += 1
        slot = slots.setdefault((item, session, seen[item, fold(aspect), session]), len(slots))
        places.setdefault(fold(aspect), {})[slot] = column
    answered = np.zeros((plan.rows, len(slots)), bool)
    for columns in places.values():
        for slot, column in columns.items():
            answered[:, slot] |= column.filled if role else column.codes != 0
    check_size(int(answered.sum()), len(plan.columns) - len(headings) + len(places), plan.notes.source)
    if not answered.any():
        raise plan.notes.refusal("There are no ratings under the headings. Choose the file that holds them.")
    if role and not answered.all():
        _note_gaps(plan, next(iter(places.values())), answered)
    for columns in places.values():
        _require_one_key(plan, list(columns.values()))
    rows, slot_of = np.nonzero(answered)
    stacks = [_stacked(columns, rows, slot_of, headings) for columns in places.values()]
    plan.reshape(rows, without=list(headings))
    items, sessions, _ = zip(*slots, strict=True)
    again = Role.REPLICATE if plan.notes.table == "experts" else Role.SESSION
    if role and any(items):
        plan.derive(role, "Heading", items, slot_of, beside=stacks[0])
    if any(sessions):
        plan.derive(again, "Repeat", sessions, slot_of, "replicate", stacks[0])
    names = unique_names([column.name for column in stacks], plan.names)
    stacks = [replace(column, name=name) for column, name in zip(stacks, names, strict=True)]
    plan.add(*stacks)
    return stacks


def _require_one_key(plan: TablePlan, columns: list[Column]) -> None:
    """The columns of one question must give each code one meaning."""
    keyed = [column for column in columns if column.key and column.wording.kind]
    for column in keyed[1:]:
        ours, theirs = column.wording, keyed[0].wording
        if (ours.kind, ours.scale) != (theirs.kind, theirs.scale) or any(
            theirs.numbers.get(code, point) != point for code, point in ours.numbers.items()
        ):
            raise plan.notes.refusal(
                f"{names_of([keyed[0], column])} ask one question, but their labels code it differently. "
                "Recode one of them."
            )


def _stacked(
    columns: dict[int, Column], rows: np.ndarray, slots: np.ndarray, headings: Mapping[Column, Heading]
) -> Column:
    first = next(iter(columns.values()))
    order = np.argsort(slots, kind="stable")
    codes, origins = np.zeros((2, len(rows)), np.int32)
    origins[:] = first.origins[0]
    for slot, column in columns.items():
        cells = order[slice(*np.searchsorted(slots, [slot, slot + 1], sorter=order))]
        codes[cells], origins[cells] = column.codes[rows[cells]], column.origins[rows[cells]]
    aspect = headings[first].aspect
    name, holds = (aspect, kind(aspect)) if aspect else ("liking", "value")
    key = next((column.key for column in columns.values() if column.key), {})
    aliases = {kind(column.alias) for column in columns.values()}
    holds = aliases.pop() if holds in ("", "value") and len(aliases) == 1 and "" not in aliases else holds
    return Column(name, holds, codes, first.lexicon, first.rows[rows], origins, aspect, key=key)


def _note_gaps(plan: TablePlan, columns: dict[int, Column], answered: np.ndarray) -> None:
    rows, slots = np.nonzero(~answered) if answered.size < limits.ROWS else (np.zeros(0, int),) * 2
    gaps = counted(answered.size - int(answered.sum()), "gap")
    if not len(rows) or answered.mean() < COMPLETE_DESIGN:
        plan.notes.warn(f"There are {gaps}, which were read as products that someone did not taste.")
        return
    empty = _stacked(columns, rows, slots, dict.fromkeys(columns.values(), Heading("")))
    plan.notes.warn(f"Left out: {gaps}, on {plan.table.where(empty, np.arange(len(rows)))}.")


def stack_repeats(plan: TablePlan) -> None:
    """Scores in columns called `Rep 1`, `Rep 2` and so on."""
    columns = [column for column in plan.free("") if column.scored and session_label(column.heading)]
    if len(columns) > 1 and not any(column.scored for column in plan.free(*RATING_KINDS)):
        plan.assign(Role.RATING if plan.notes.table == "ratings" else Role.VALUE, *columns)
        stack(plan, {column: Heading("", "", column.heading) for column in columns}, None)


def find_attribute(plan: TablePlan) -> Column | None:
    """The column that says what each row's value is a score of."""
    named = [c for c in plan.free("attribute") if c.labels and (not c.scored or plan.free("value", "score"))]
    return min(plan.having(Role.ATTRIBUTE)[:1] or named, key=lambda column: column.scored, default=None)


def spread_attributes(plan: TablePlan) -> None:
    """Reshape a row per attribute to a column per attribute."""
    keys = plan.having(Role.CONSUMER, Role.EXPERT, Role.PRODUCT)
    attribute = find_attribute(plan) or find_design_factor(plan, [*keys, *context(plan)])
    free = plan.free("value", *RATING_KINDS, "intensity") + plan.free("")[::-1]
    scored = sorted((c for c in free if c is not attribute), key=lambda c: not c.scored)
    value = next(iter(plan.having(Role.VALUE) or plan.having(Role.RATING) or scored), None)
    if attribute is None or value is None:
        raise plan.notes.refusal(
            f"Among {names_of(plan.columns)} there is no column of {'values' if attribute else 'attributes'}. "
            "Say which column names the attribute and which holds the values, or choose another layout.",
            plan.notes.control("role", "COLUMN=value"),
        )
    plan.assign(Role.ATTRIBUTE, attribute)
    plan.assign(Role.VALUE, value)
    keys = [c for c in dict.fromkeys([*keys, *context(plan)]) if c.kind != "attribute" and c is not attribute]
    while factor := find_design_factor(plan, [*keys, attribute]):
        keys.append(factor)
    groups = combine([*keys, occurrences(combine([*keys, attribute], plan.rows))], plan.rows)
    firsts = first_rows(groups)
    check_size(len(firsts), len(attribute.labels), plan.notes.source)
    varying = [c for c in plan.free() if c.kind != "personal" and (c.codes != c.codes[firsts][groups]).any()]
    plan.assign(Role.IGNORE, *varying)
    plan.refuse(attribute, (attribute.codes == 0) & value.filled, f'"{attribute.name}" is empty')
    spellings: dict[str, list[int]] = {}
    for code in attribute.codes[np.sort(first_rows(attribute.codes))]:
        spellings.setdefault(fold(attribute.lexicon.texts[code]), []).append(code)
    spellings.pop("", None)
    plan.reshape(firsts, without=[attribute, value])
    titles = [attribute.lexicon.texts[codes[0]] for codes in spellings.values()]
    for name, codes in zip(unique_names(titles, plan.names), spellings.values(), strict=True):
        mine = np.flatnonzero(np.isin(attribute.codes, codes))
        source = firsts.copy()
        source[groups[mine]] = mine
        column = value.take(source)
        cells = np.where(np.isin(source, mine), column.codes, 0)
        plan.add(replace(column, name=name, kind=kind(name), heading=name, above="", codes=cells))


def transpose(plan: TablePlan, role: Role) -> None:
    """Reshape a column per product or person to a row for each. The first column names the attributes."""
    label = next(iter(plan.having(Role.ATTRIBUTE)), plan.columns[0])
    body = [c for c in plan.free() if c is not label and c.heading and c.kind != "summary"]
    body += plan.having(Role.VALUE)
    if not body:
        raise plan.notes.refusal("There are no columns beside the first. Choose another layout.")
    plan.assign(Role.ATTRIBUTE, label)
    plan.assign(Role.VALUE, *body)
    plan.assign(Role.IGNORE, *plan.free())
    check_size(len(body), plan.rows, plan.notes.source)
    cells, origins = np.array([c.codes for c in body]), np.array([c.origins[0] for c in body])
    names = unique_names([text or "Unnamed" for text in label.text], [c.name for c in plan.table.columns])
    turned = [
        with_checked_kind(
            Column(name, kind(name), codes, body[0].lexicon, np.full(len(body), row), origins, name)
        )
        for name, codes, row in zip(names, cells.T, label.rows, strict=True)
    ]
    headings = [column.heading for column in body]
    key = turned[0].holding(headings, np.arange(len(body)), free_name("Heading", names), role.value)
    plan.columns = []
    plan.add(key, *turned)
    plan.assign(role, key)
