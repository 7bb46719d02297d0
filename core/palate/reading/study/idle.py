"""No correction is ignored: one that has nothing to correct is named."""

from collections.abc import Collection, Iterator

from palate.errors import listing
from palate.reading.corrections import NONE, OPTIONS, Corrections, Role, flag
from palate.reading.roles.plan import TablePlan
from palate.reading.study.reading import Reading
from palate.reading.vocabulary import fold

_OF_PAIRS = {"map_product": "product", "map_consumer": "consumer", "pairs": ""}


def idle_corrections(
    reading: Reading, given: Corrections, takes: Collection[str], title: str
) -> Iterator[str]:
    """A sentence on each.

    A mark, word or id that this file happens not to hold is none: a weekly script may name those of any week.

    Args:
        takes, title: the corrections that apply to this kind of study, and what it is called.
    """
    for name, value in given.options().items():
        table, option = OPTIONS[name]
        if option.name not in takes:
            why = f"this is {title}"
        elif table:
            own = "experts" if table == "ratings" and "ratings" not in reading.plans else table
            why = _of_table(reading, own, option.name, value)
        else:
            why = _of_study(reading, name, value)
        if why:
            yield f"{flag(name)} does not apply, as {why}. Correct it, or leave it out."


def _of_table(reading: Reading, table: str, name: str, value: object) -> str:
    if table not in reading.plans:
        return f"no table of {table} was read"
    grid = reading.grids[table][0]
    if (name == "separator" and not grid.separator) or (name == "encoding" and grid.sheet is not None):
        return f"{grid.file} is not a text file"
    if name == "off_scale" and isinstance(value, dict):
        return _absent(value, _columns(reading.plans[table]), "column")
    if name == "missing" and isinstance(value, list):
        coded = [mark.rpartition("=") for mark in value]
        columns = [
            column for column, _, code in coded if column and code.lstrip("-").replace(".", "").isdigit()
        ]
        return _absent(columns, _columns(reading.plans[table]), "column")
    return ""


def _of_study(reading: Reading, name: str, value: str | Collection[str]) -> str:
    columns = [column for plan in reading.plans.values() for column in _columns(plan)]
    cells = [
        label
        for plan in reading.plans.values()
        for c in (*plan.table.columns, *plan.columns)
        if c.recurs or not c.scored
        for label in c.labels
    ]
    if name in _OF_PAIRS and not any(
        _OF_PAIRS[name] in ("", match.key) for match in reading.matches.values()
    ):
        return f"there is no second table of {_OF_PAIRS[name] or 'id'}s to pair"
    if name == "skip_sheet":
        return _absent(value, [title for book in reading.books.values() for title in book[0].sheets], "sheet")
    if name == "label" and (study := reading.draft):
        known = [
            text for each in study.questionnaire for text in (each.typed, *each.labels, *each.labels.values())
        ]
        return _absent(
            value,
            [*columns, *cells, *known, *reading.codebook.stated.values()],
            "question, attribute or product",
        )
    if name == "rename_level":
        return _absent(
            [key.rpartition(":")[0] for key in value], [*columns, *reading.codebook.names.values()], "column"
        )
    if name == "experts_kind" and "experts" not in reading.plans:
        return "no table of experts was read"
    if name in ("term", "language") and not any(plan.having(Role.COMMENT) for plan in reading.plans.values()):
        return "no comments are analysed"
    if name == "ideal" and isinstance(value, str):
        return _absent([value], [*cells, NONE], "product")
    if name == "no_preference" and reading.plans["ratings"].layout not in ("preference", "winner-loser"):
        return "the answers are no preferences between products"
    return ""


def _columns(plan: TablePlan) -> list[str]:
    return [
        name
        for column in (*plan.table.columns, *plan.columns)
        for name in (column.name, column.alias)
        if name
    ]


def _absent(names: Collection[str], known: Collection[str], noun: str) -> str:
    there = set(map(fold, known))
    missing = [name for name in names if fold(name) not in there]
    return f"there is no {noun} {listing(missing)}" if missing else ""
