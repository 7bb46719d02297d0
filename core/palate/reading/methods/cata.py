"""CATA as a survey form saves it: a column for each product, which lists the ticked terms."""

from collections.abc import Iterable
from itertools import takewhile

import numpy as np

from palate.errors import counted
from palate.reading.corrections import Role
from palate.reading.layouts.matrix import assign_row_key
from palate.reading.roles.cell_evidence import listed_terms
from palate.reading.roles.liking import ANSWER_KINDS
from palate.reading.roles.plan import TablePlan
from palate.reading.table.column import Column

MOST_UNTICKED = 0.2
"""With a larger share of empty cells, those are products that someone was not served."""


def lists_across(plan: TablePlan) -> list[Column]:
    """The most columns that list the same terms, whatever a product's name makes of their headings."""
    seeds = [column for column in plan.free("cata") if not column.ticked and not column.scored]
    scores = any(column.scored for column in plan.free(*ANSWER_KINDS))
    if not seeds or scores or plan.unfolded or plan.options.layout or plan.free("product"):
        return []
    terms = {
        column: {term for each in listed_terms(column.labels) for term in each}
        for column in plan.free()
        if not column.ticked and not column.scored
    }
    alike = (
        [column for column, own in terms.items() if 2 * len(own & terms[seed]) > max(len(own), 2)]
        for seed in seeds
    )
    return lists if len(lists := max(alike, key=len)) > 1 else []


def _shared(headings: Iterable[list[str]]) -> int:
    """How many words they all begin with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*headings, strict=False))))


def unfold_lists(plan: TablePlan, lists: list[Column]) -> None:
    """The products are what differs between the headings."""
    headings = [column.heading.strip(" ?.:").split() for column in lists]
    start, end = _shared(headings), _shared(each[::-1] for each in headings)
    names = [
        " ".join(each[start : len(each) - end]) or c.name for each, c in zip(headings, lists, strict=True)
    ]
    texts, filled = (
        np.concatenate([getattr(column, part) for column in lists]) for part in ("text", "filled")
    )
    unticked = 1 - filled.mean() <= MOST_UNTICKED
    if not filled.all():
        meaning = "servings with no tick" if unticked else "products that were not served"
        plan.notes.warn(f"The {counted(int((~filled).sum()), 'empty cell')} were read as {meaning}.")
    product, rows = np.divmod(cells := np.flatnonzero(filled | unticked), plan.rows)
    plan.assign(Role.VALUE, *lists)
    assign_row_key(plan, Role.CONSUMER)
    plan.reshape(rows, without=lists)
    plan.derive(Role.PRODUCT, "Heading", names, product)
    plan.derive(Role.CATA, "Terms", np.where(filled, texts, ""), cells)
    plan.layout = "consumer-rows"
