"""Who answered on what, in a table whose answers are already known: long, or with people or products across."""

from collections.abc import Mapping

import numpy as np

from palate.arrays import Floats
from palate.reading.corrections import Role
from palate.reading.layouts.detection import ONLY_PRODUCT, assign_keys
from palate.reading.layouts.matrix import assign_row_key, row_labels
from palate.reading.layouts.products_in_headings import Heading
from palate.reading.layouts.stacking import stack
from palate.reading.roles.cell_evidence import MOST, mostly
from palate.reading.roles.keys import PRODUCT_KINDS, find_assessor, find_other_key, find_product
from palate.reading.roles.other_columns import describe_servings
from palate.reading.roles.plan import TablePlan
from palate.reading.study.ratings import Rated, read_ratings
from palate.reading.table.anonymous import plain_codes
from palate.reading.table.column import Column, determines
from palate.reading.vocabulary import SESSION_KINDS, has, person_label, product_label, says_liking
from palate.study.questionnaire import Question


def titled(plan: TablePlan, pattern: str) -> bool:
    """Whether the name of the file or the sheet, or a title over the table, has one of these words."""
    return has(pattern, plan.notes.source.replace("\\", "/").rpartition("/")[2]) or has(
        pattern, plan.table.caption
    )


def rates_liking(plan: TablePlan) -> bool:
    return any(says_liking(c.title) and c.scored and not c.ticked and len(c.steps) > 2 for c in plan.columns)


def people_in_headings(plan: TablePlan) -> bool:
    """Whether no column names the people, and most headings number them, as `Judge 3` or `P003` do."""
    headings = [column.heading for column in plan.free() if not column.kind or column.kind == "consumer"]
    numbered = [text for text in plain_codes(headings) if not text.isdecimal()]
    return not find_assessor(plan) and len(numbered) >= max(3, MOST * len(headings))


def down(plan: TablePlan, one_product: bool = False) -> None:
    """Find the keys of a long table.

    Args:
        one_product: the method makes sense with a single product, which the table then need not name.
    """
    plan.layout = plan.layout or "long"
    for column in plan.having(Role.EXPERT):
        plan.roles[column] = Role.CONSUMER
    sheets_as_key(plan)
    if one_product:
        maybe_one_product(plan)
    if not (plan.having(Role.CONSUMER) and plan.having(Role.PRODUCT)):
        assign_keys(plan)
    _sessions(plan)


def sheets_as_key(plan: TablePlan) -> None:
    """A sheet for each person, or for each product: whichever the table itself does not name."""
    product = plan.having(Role.PRODUCT) or plan.free(*PRODUCT_KINDS)
    for column in plan.free("part")[:1]:
        if not find_assessor(plan) and (product or not people_in_headings(plan)):
            plan.assign(Role.CONSUMER, column)
        elif not product:
            plan.assign(Role.PRODUCT, column)


def maybe_one_product(plan: TablePlan) -> None:
    plan.refuse_empty("product")
    person = find_assessor(plan)
    other = person and find_other_key(plan, person)
    if not find_product(plan, person) and (not other or other.kind == "admin"):
        plan.derive(Role.PRODUCT, "Product tasted", [ONLY_PRODUCT], np.zeros(plan.rows, int))
        plan.notes.guess("No column names the product, so this was read as a test of one product.")


def across(plan: TablePlan, headings: Mapping[Column, Heading], role: Role | None = None) -> list[Column]:
    """Stack a column for each person or product. `role` says which they are, where that is known."""
    plan.assign(Role.VALUE, *headings)
    role = role or _in_headings(plan, list(dict.fromkeys(each.item for each in headings.values())))
    plan.layout = "consumer-rows" if role == Role.PRODUCT else "product-rows"
    if not plan.having(rows := Role.CONSUMER if role == Role.PRODUCT else Role.PRODUCT):
        assign_row_key(plan, rows)
    stacks = stack(plan, headings, role)
    _sessions(plan)
    return stacks


def _in_headings(plan: TablePlan, items: list[str]) -> Role:
    if plan.options.layout in ("consumer-rows", "product-rows"):
        return Role.PRODUCT if plan.options.layout == "consumer-rows" else Role.CONSUMER
    if find_assessor(plan) or mostly(product_label, items, MOST):
        return Role.PRODUCT
    if find_product(plan, None) or mostly(person_label, items, MOST):
        return Role.CONSUMER
    if (labels := row_labels(plan)) is None:
        return Role.PRODUCT
    people_down = plan.rows >= 2 * len(items) or labels.kind == "personal"
    rows, columns = ("people", "products") if people_down else ("products", "people")
    (
        plan.notes.guess
        if all(map(str.isdecimal, items)) and not (people_down or labels.scored)
        else plan.notes.ask
    )(
        f"Its {plan.rows:,} rows were read as {rows}, and its headings as {len(items):,} {columns}.",
        plan.notes.remedy(
            f"The rows are {columns}", layout="product-rows" if people_down else "consumer-rows"
        ),
    )
    return Role.PRODUCT if people_down else Role.CONSUMER


def _sessions(plan: TablePlan) -> None:
    """A replicate is a session too, as each is a sheet or an evaluation of its own."""
    people = plan.groups(Role.CONSUMER)
    plan.assign(Role.SESSION, *(c for c in plan.free(*SESSION_KINDS) if not determines(people, c)))
    plan.roles.update(dict.fromkeys(plan.having(Role.REPLICATE), Role.SESSION))


def with_answers(plan: TablePlan, answers: Mapping[Question, Floats]) -> Rated:
    """The clean form. Of the other columns it keeps what describes the people or the products."""
    plan.check_names()
    describe_servings(plan)
    plan.assign(Role.IGNORE, *plan.free())
    return read_ratings(plan, answers)


def own_table(plan: TablePlan) -> Rated:
    """A study's own table, whose questionnaire says what each column holds."""
    plan.layout = "long"
    known = {plan.recalled(column): column for column in plan.having(Role.TIME, Role.VALUE)}
    return with_answers(plan, {question: column.numbers for question, column in known.items() if question})
