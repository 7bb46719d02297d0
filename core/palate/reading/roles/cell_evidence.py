"""What a column's cells say about it, where its heading says nothing or misleads."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from palate.reading.notes import Notes
from palate.reading.table.column import Column
from palate.reading.table.table import Table, names_of
from palate.reading.vocabulary import (
    BETWEEN_TERMS,
    RATING_KINDS,
    SESSION_KINDS,
    has,
    kind,
    person_label,
    product_label,
    session_label,
)

SOME, MOST, NEARLY_ALL = 0.3, 0.6, 0.8  # shares of a column's cells
_EMAIL = re.compile(r"[^\s@]@[^\s@]+\.[^\W\d_]{2}")
_KEYS = ("consumer", "product", "food", "attribute", "name", *SESSION_KINDS)
_SAMPLED = 200


def mostly(test: Callable[[str], object], texts: Sequence[str], share: float = NEARLY_ALL) -> bool:
    sample = texts[:: 1 + len(texts) // _SAMPLED]
    return bool(sample) and sum(bool(test(text)) for text in sample) >= share * len(sample)


def checked_against_cells(table: Table, notes: Notes) -> Table:
    """The table, with each column's kind checked against its cells, and merged cells filled in."""
    columns = [with_checked_kind(column) for column in table.columns]
    merged = [column for column in columns[:6] if _is_merged(column, columns[:12])]
    if merged:
        notes.guess(f"Empty cells under {names_of(merged)} were read as repeating the cell above.")
    return replace(table, columns=[_filled_down(c) if c in merged else c for c in columns])


def with_checked_kind(column: Column) -> Column:
    return column if (found := _kind(column)) == column.kind else replace(column, kind=found)


def _kind(column: Column) -> str:
    labels = column.labels
    if np.isfinite(column.lexicon.values[column.answers]).all():
        # In French, "Aspect" is the appearance.
        return "aspect" if column.heading.casefold() == "aspect" else column.kind
    if mostly(_EMAIL.search, labels, SOME):
        return "personal"
    if column.kind == "position" and has("pos", column.heading) and not column.scored:
        return "best"  # as in tricot's `taste_pos`
    if not column.kind and _are_lists(labels):
        return "cata"
    if column.kind not in ("", "part") or len(labels) < 2:
        return column.kind
    for name, test in (("consumer", person_label), ("product", product_label), ("day", session_label)):
        if mostly(test, labels, 1):
            return name
    asks = len(labels) < 100 and mostly(lambda text: kind(text) in (*RATING_KINDS, "jar"), labels, MOST)
    liking = (
        asks and not column.wording.numbers and any(kind(text) in ("overall", "liking") for text in labels)
    )
    return "attribute" if liking else column.kind


def listed_terms(labels: list[str]) -> list[list[str]]:
    return [BETWEEN_TERMS.split(text) for text in labels[:_SAMPLED]]


def _are_lists(labels: list[str]) -> bool:
    """Whether the texts are many combinations of a few terms, as a question with tick boxes exports them."""
    lists = listed_terms(labels)
    terms = {term for each in lists for term in each}
    first, later = ({term for each in lists for term in each[part]} for part in (slice(1), slice(1, None)))
    varied = len({len(each) for each in lists}) > 2 and len(first & later) > 1
    return varied and len(terms) < MOST * len(lists) and not any(map(str.isdecimal, terms))


def _is_merged(column: Column, columns: list[Column]) -> bool:
    """A key that is written once over the rows of another key, as in a pivot table."""
    if column.kind not in _KEYS or not column.codes[0] or (column.codes == 0).mean() < SOME:
        return False
    runs = np.cumsum(column.codes != 0)
    inner = [other for other in columns if other.kind != column.kind and other.codes.all()]
    return any(
        (other.kind in _KEYS or not other.scored)
        and len(other.labels) < MOST * len(other)
        and not other.constant_within(runs)
        for other in inner
    )


def _filled_down(column: Column) -> Column:
    last = np.maximum.accumulate(np.where(column.codes != 0, np.arange(len(column)), 0))
    return replace(column, codes=column.codes[last])
