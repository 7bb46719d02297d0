"""Undo a layout, so that the plan has a row per serving and a column per question."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from palate import limits
from palate.errors import counted
from palate.reading.files.workbook import check_size
from palate.reading.layouts.products_in_headings import Heading
from palate.reading.roles.keys import context, find_divider
from palate.reading.roles.plan import Plan
from palate.reading.table.column import Column, combine, first_rows, free_name, occurrences, unique_names
from palate.reading.table.table import names_of
from palate.reading.vocabulary import RATING_KINDS, fold, kind, session_label


def stack(plan: Plan, headings: Mapping[Column, Heading], role: str | None) -> list[Column]:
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
    rows, slot_of = np.nonzero(answered)
    stacks = [_stacked(columns, rows, slot_of, headings) for columns in places.values()]
    plan.reshape(rows, without=list(headings))
    taken = [column.name for column in plan.table.columns]
    for index, (title, key) in enumerate([("Heading", role), ("Repeat", "session")]):
        labels = [str(slot[index]) for slot in slots]
        if key and any(labels):
            made = stacks[0].holding(
                labels, slot_of, free_name(title, taken), kind="replicate" if index else key
            )
            plan.add(made)
            plan.give("replicate" if index and plan.notes.table == "experts" else key, made)
    names = unique_names([column.name for column in stacks], [column.name for column in plan.columns])
    stacks = [replace(column, name=name) for column, name in zip(stacks, names, strict=True)]
    plan.add(*stacks)
    return stacks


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
    return Column(
        aspect or "liking",
        kind(aspect) if aspect else "value",
        codes,
        first.lexicon,
        first.rows[rows],
        origins,
        aspect,
    )


def _note_gaps(plan: Plan, columns: dict[int, Column], answered: np.ndarray) -> None:
    rows, slots = np.nonzero(~answered) if answered.size < limits.ROWS else (np.zeros(0, int),) * 2
    gaps = counted(answered.size - int(answered.sum()), "gap")
    if not len(rows) or answered.mean() < 0.75:
        plan.notes.warn(f"There are {gaps}, which were read as products that someone did not taste.")
        return
    empty = _stacked(columns, rows, slots, dict.fromkeys(columns.values(), Heading("")))
    plan.notes.warn(f"Left out: {gaps}, on {plan.table.where(empty, np.arange(len(rows)))}.")


def stack_repeats(plan: Plan) -> None:
    """Scores in columns called `Rep 1`, `Rep 2` and so on."""
    columns = [column for column in plan.free("") if column.scored and session_label(column.heading)]
    if len(columns) > 1 and not any(column.scored for column in plan.free(*RATING_KINDS)):
        plan.give("rating" if plan.notes.table == "ratings" else "value", *columns)
        stack(plan, {column: Heading("", "", column.heading) for column in columns}, None)


def find_attribute(plan: Plan) -> Column | None:
    """The column that says what each row's value is a score of."""
    named = [
        column
        for column in plan.free("attribute")
        if column.labels and (not column.scored or plan.free("value", "score"))
    ]
    return next(iter(plan.having("attribute")), None) or min(
        named, key=lambda column: column.scored, default=None
    )


def spread_attributes(plan: Plan) -> None:
    """From a row per attribute to a column per attribute."""
    keys = plan.having("consumer", "expert", "product")
    attribute = find_attribute(plan) or find_divider(plan, [*keys, *context(plan)])
    scored = [
        column
        for column in plan.free("value", *RATING_KINDS, "intensity") + plan.free("")[::-1]
        if column is not attribute
    ]
    value = next(
        iter(plan.having("value") or plan.having("rating") or sorted(scored, key=lambda c: not c.scored)),
        None,
    )
    if attribute is None or value is None:
        raise plan.notes.refusal(
            f"Among {names_of(plan.columns)} there is no column of {'values' if attribute else 'attributes'}. "
            "Give one the role attribute and one the role value (--role COLUMN=value), or choose another "
            "layout."
        )
    plan.give("attribute", attribute)
    plan.give("value", value)
    keys = [
        column
        for column in dict.fromkeys([*keys, *context(plan)])
        if column.kind != "attribute" and column is not attribute
    ]
    while divider := find_divider(plan, [*keys, attribute]):
        keys.append(divider)
    groups = combine([*keys, occurrences(combine([*keys, attribute], plan.rows))], plan.rows)
    firsts = first_rows(groups)
    check_size(len(firsts), len(attribute.labels), plan.notes.source)
    plan.give(
        "ignore",
        *(c for c in plan.free() if c.kind != "personal" and (c.codes != c.codes[firsts][groups]).any()),
    )
    if not attribute.codes[value.filled].all():
        lacking = (attribute.codes == 0) & value.filled
        raise plan.notes.refusal(
            f'"{attribute.name}" is empty on {plan.table.where(attribute, lacking)}. Fill it in.',
            *plan.table.skipping(attribute, lacking, plan.notes),
        )
    spellings: dict[str, list[int]] = {}
    for code in attribute.codes[np.sort(first_rows(attribute.codes))]:
        spellings.setdefault(fold(attribute.lexicon.texts[code]), []).append(code)
    spellings.pop("", None)
    plan.reshape(firsts, without=[attribute, value])
    titles = [attribute.lexicon.texts[codes[0]] for codes in spellings.values()]
    for name, codes in zip(
        unique_names(titles, [c.name for c in plan.columns]), spellings.values(), strict=True
    ):
        mine = np.flatnonzero(np.isin(attribute.codes, codes))
        source = firsts.copy()
        source[groups[mine]] = mine
        column = value.take(source)
        cells = np.where(np.isin(source, mine), column.codes, 0)
        plan.add(replace(column, name=name, kind=kind(name), heading=name, above="", codes=cells))


def transpose(plan: Plan, role: str) -> None:
    """From a column per product or person to a row for each. The first column names the attributes."""
    label = next(iter(plan.having("attribute")), plan.columns[0])
    body = [
        column
        for column in plan.free()
        if column is not label and column.heading and column.kind != "summary"
    ]
    body += plan.having("value")
    if not body:
        raise plan.notes.refusal("There are no columns beside the first. Choose another layout.")
    plan.give("attribute", label)
    plan.give("value", *body)
    plan.give("ignore", *plan.free())
    check_size(len(body), plan.rows, plan.notes.source)
    cells, origins = (
        np.array([column.codes for column in body]),
        np.array([column.origins[0] for column in body]),
    )
    names = unique_names(
        [text or "Unnamed" for text in label.text], [column.name for column in plan.table.columns]
    )
    turned = [
        Column(
            name,
            kind(name),
            cells[:, row],
            body[0].lexicon,
            np.full(len(body), label.rows[row]),
            origins,
            name,
        )
        for row, name in enumerate(names)
    ]
    key = turned[0].holding(
        [column.heading for column in body],
        np.arange(len(body)),
        free_name("Heading", names),
        kind=role,
    )
    plan.columns = []
    plan.add(key, *turned)
    plan.give(role, key)
