"""Which sheets of a workbook hold which table."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from palate.errors import InputError, listing
from palate.reading.corrections import TABLES, Corrections, Role
from palate.reading.files.grid import Grid, named_sheet
from palate.reading.notes import Notes
from palate.reading.roles.cell_evidence import NEARLY_ALL, checked_against_cells
from palate.reading.roles.keys import find_assessor
from palate.reading.roles.liking import MOST_ASSESSORS
from palate.reading.roles.other_columns import guess_roles, precedence
from palate.reading.roles.plan import TablePlan
from palate.reading.study.codebook import Codebook, is_codebook
from palate.reading.study.descriptions import CLEAR_OVERLAP, overlap
from palate.reading.study.ratings import unfold
from palate.reading.table.column import NEARLY_UNIQUE, RECURRING
from palate.reading.table.numbers import number
from palate.reading.table.table import read_table
from palate.reading.vocabulary import fold, has, kind, session_label, sheet_kind
from palate.study.questionnaire import Questionnaire

_MOST_TRIED = 30
CONSUMERS_OWN = "consumers' own"
"""A sheet of figures on each serving, such as how much was eaten. They follow from liking, and describe nothing."""
_CONSUMPTION = r"consum(ption|ed)|consommation|intake|eaten|drunk|amount|qty|quantity|nb|time|duration|grams?"


def start_plan(
    grids: list[Grid],
    corrections: Corrections,
    notes: Notes,
    codebook: Codebook | None = None,
    known: Questionnaire | None = None,
    verbatim: bool = False,
) -> TablePlan:
    """A fresh plan of the sheets. They are parsed once, however many readings are tried."""
    codebook, known, dictionary = codebook or Codebook(), known or Questionnaire(), grids[0].dictionary
    if known and not verbatim and notes.table == "ratings":
        corrections = _with_known_words(corrections, known)
    key = (
        *(grid.name for grid in grids),
        repr(replace(corrections.tables[notes.table], layout=None, role={})),
    )
    table, taken = grids[0].tables.get(key, (None, []))
    # A line that was left out of the ratings may be a row of another table.
    if table is None or any(note.table != notes.table for note in taken):
        start = len(notes.taken)
        table = checked_against_cells(read_table(grids, corrections, notes), notes)
        grids[0].tables[key] = table, notes.taken[start:]
    else:
        notes.taken += taken
    table = codebook.explaining(table, dictionary)
    own = {column.name.casefold() for column in table.columns}
    others = [(name, c.name) for c in table.columns for name in (c.alias, codebook.name(c.name)) if name]
    if names := {other.casefold(): name for other, name in others if other.casefold() not in own}:
        corrections = corrections.under(names)
    if dictionary.weight and not corrections.weight and notes.table in Role.DEMOGRAPHIC.tables:
        corrections = corrections.changed(weight=dictionary.weight)
    return TablePlan(table, corrections, notes, known, verbatim)


def _with_known_words(corrections: Corrections, known: Questionnaire) -> Corrections:
    """The words that a study was given numbers or gaps for hold for a later file too."""
    words = {text: point for each in known for text, point in each.points.items() if np.isnan(number(text))}
    gaps = [text for each in known for text in each.gaps if np.isnan(number(text))]
    options = corrections.tables["ratings"]
    return corrections.changed(word=words | dict(options.word), missing=[*options.missing, *gaps])


def usable(grids: list[Grid], corrections: Corrections, hidden: bool = False) -> list[Grid]:
    """Drop the sheets that the user left out, and hidden ones unless they are asked for."""
    skipped = set(map(fold, corrections.skip_sheet))
    return [
        g for g in grids if g.sheet is None or (fold(g.sheet) not in skipped and (hidden or not g.hidden))
    ]


def choose_sheets(
    table: str, grids: list[Grid], corrections: Corrections, known: Mapping[str, set[str]]
) -> list[Grid]:
    """The sheets of a file that was given as this table. `known` holds the rated ids, folded, by key."""
    if titles := corrections.tables[table].sheet:
        return [named_sheet(grids, title) for title in titles]
    if len(grids) == 1:
        return grids
    claimed = {fold(title) for other in TABLES for title in corrections.tables[other].sheet}
    free = [grid for grid in usable(grids, corrections, hidden=True) if fold(grid.sheet or "") not in claimed]
    groups = _groups(free)
    if not groups:
        raise InputError(f"Every sheet of {grids[0].file} is left out. Keep the one with the {table}.")
    if table == "ratings":
        likeness = {group[0]: _likeness_to_ratings(group) for group in groups[:_MOST_TRIED]}
        return max(groups[:_MOST_TRIED], key=lambda g: (likeness[g[0]][0], not g[0].hidden, likeness[g[0]]))
    return max(
        groups,
        key=lambda g: (_title(g) == table, _content(g, known) == table, not g[0].hidden, g[0].cells.size),
    )


def other_tables(
    grids: list[Grid], corrections: Corrections, known: Mapping[str, set[str]]
) -> dict[str, list[Grid]]:
    """Among the sheets that the ratings left, those that describe the same products or people."""
    found: dict[str, list[Grid]] = {}
    groups = sorted(
        _groups(usable(grids, corrections))[:_MOST_TRIED], key=lambda group: _title(group) not in TABLES[1:]
    )
    for group in groups:
        title, content = _title(group), _content(group, known)
        if content == CONSUMERS_OWN:
            continue
        if content == "cata" and title != "experts" and not _rates(group, known):
            found.setdefault(content, group)
        elif (
            title in TABLES[1:-1]
            and group[0].cells.shape[1] > 1
            and (title, content) != ("consumers", "experts")
        ):
            no_products = "products" not in found and not any(_title(g) == "products" for g in groups)
            trait_means = (title, content) == ("experts", "products") and no_products
            found.setdefault("products" if trait_means else title, group)
        elif content and not title and not _rates(group, known):
            found.setdefault(content, group)
    return found


def codebook_sheets(books: Mapping[str, list[Grid]], corrections: Corrections) -> list[Grid]:
    """The sheets that explain the others' codes: those of a codebook's own file, and any in the other workbooks."""
    grids = list({grid.name: grid for book in books.values() for grid in book}.values())
    if titles := corrections.tables["codebook"].sheet:
        return [named_sheet([*books.get("codebook", ()), *grids], title) for title in titles]
    found = [
        grid
        for grid in usable(grids, corrections)[:_MOST_TRIED]
        if len(grid.sheets) > 1 and _explains(grid, grids)
    ]
    given = books.get("codebook", [])
    return found + (given[:1] if not set(given) & set(found) else [])


def _explains(grid: Grid, grids: list[Grid]) -> bool:
    if (
        not (plan := _trial([grid]))
        or len(plan.columns) < 2
        or not (is_codebook(plan) or _title([grid]) == "codebook")
    ):
        return False
    elsewhere = {
        fold(text) for other in grids if other is not grid for text in other.cells.head(5).to_numpy().ravel()
    }
    return bool(elsewhere & set(map(fold, plan.columns[0].labels)))


def note_sheets(table: str, chosen: list[Grid], notes: Notes) -> None:
    titles = [grid.sheet or "" for grid in chosen]
    if chosen[0].hidden:
        notes.warn(f"This sheet is hidden. It was read as no visible sheet holds the {table}.")
    if len(titles) > 1:
        notes.warn(
            f"The sheets {listing(titles, 12)} were read as one table of {table}.",
            notes.remedy(f'Read only "{titles[0]}"', sheet=titles[:1]),
        )
    elif len(chosen[0].sheets) > 1:
        notes.guess(
            "This sheet was read." if table == "ratings" else f"This sheet was taken for the {table}."
        )


def note_unused(grids: list[Grid], chosen: list[Grid], known: Mapping[str, set[str]], notes: Notes) -> None:
    """A sheet that could be ratings is a question; any other is only mentioned."""
    eaten = [grid for grid in grids[:_MOST_TRIED] if _content([grid], known) == CONSUMERS_OWN]
    notes.leave(
        "sheet",
        [grid.sheet or "" for grid in eaten],
        "it records what the consumers did, not what they found",
    )
    rivals = [
        g
        for g in grids[:_MOST_TRIED]
        if g not in eaten and sheet_kind(g.sheet or "") != "summary" and _likeness_to_ratings([g])[0]
    ]
    for grid in rivals[:5]:
        notes.ask(
            f'The sheet "{grid.sheet}" was not read, though it could hold ratings too.',
            notes.remedy("Read it instead", sheet=[grid.sheet]),
            notes.remedy("Read both", sheet=[each.sheet for each in (*chosen, grid)]),
            notes.remedy("Leave it out", skip_sheet=[grid.sheet]),
        )
    if others := [grid.sheet for grid in grids if grid not in rivals[:5]]:
        notes.guess(f"Sheets that were not read: {listing(others, 12)}.")


def _title(group: list[Grid]) -> str:
    return sheet_kind(group[0].sheet or "") if len(group) == 1 else ""


def _trial(group: list[Grid]) -> TablePlan | None:
    try:
        name = group[0].name if len(group) == 1 else group[0].file
        return start_plan(group, Corrections(), Notes("ratings", name))
    except InputError:
        return None


def _groups(grids: list[Grid]) -> list[list[Grid]]:
    """Sheets with the same headings, or named as sessions, are parts of one table. A copy is not."""
    groups: dict[object, list[Grid]] = {}
    for grid in grids:
        title, plan = grid.sheet or "", _trial([grid])
        key: object = title
        if plan and session_label(title):
            key = "sessions"
        elif plan and sheet_kind(title) in ("", "ratings") and not _is_version(title):
            key = (
                frozenset(fold(c.heading) for c in plan.columns if c.heading and c.kind != "summary") or title
            )
        group = groups.setdefault((key, grid.hidden, grid.file), [])
        if any(grid.cells.equals(other.cells) for other in group):
            group = groups.setdefault(grid.name, [])
        group.append(grid)
    return list(groups.values())


def _is_version(title: str) -> bool:
    return has(r"copy|copie|copia|kopie|old|backup|clean\w*|corrected|final|draft|template|sorted", title)


def _likeness_to_ratings(group: list[Grid]) -> tuple[bool, bool, bool, bool, bool, int]:
    """How likely the sheets are to be the consumers' ratings."""
    title, plan, readable, liking = _title(group), _trial(group), False, False
    try:
        if plan:
            unfold(plan)
            guess_roles(plan)
            main = min(plan.having(Role.RATING), key=precedence)
            titled = kind(group[0].sheet or "") in ("overall", "liking")
            liking = titled or main.kind in ("overall", "liking", "rank")
            several = all(len(plan.having(key)[0].labels) > 1 for key in (Role.CONSUMER, Role.PRODUCT))
            several |= plan.layout == "monadic" and liking
            readable = several and (main.scored or liking)
    except InputError:
        pass
    may_rate = title not in ("experts", "products", "summary", "cata", "codebook")
    size = sum(grid.cells.size for grid in group)
    # A sheet about people may well name a favourite brand, or hold one question on liking.
    full = plan is not None and plan.layout not in ("preference", "monadic") and title != "consumers"
    return (
        readable and (liking or may_rate),
        may_rate,
        full or title == "ratings",
        liking,
        title == "ratings",
        size,
    )


def _content(group: list[Grid], known: Mapping[str, set[str]]) -> str:
    """The table that the sheets look like, by whose ids they hold."""
    if not (plan := _trial(group)) or len(plan.columns) < 2:
        return ""
    leading = [c for c in plan.columns[:5] if not c.scored or c.kind in ("product", "consumer", "id", "code")]
    products = [c for c in leading if c.kind != "consumer" and _among(c.labels, known["product"])]
    if products and len(products[0].labels) < RECURRING * plan.rows and (person := find_assessor(plan)):
        tasters = set(map(fold, person.labels))
        the_consumers, renumbered = (
            len(set(map(form, tasters)) & set(map(form, known["consumer"])))
            > NEARLY_ALL * max(len(tasters), len(known["consumer"]))
            for form in (str, lambda each: re.sub(r"^\D*0*", "", each))
        )
        the_consumers |= renumbered and len(tasters) > MOST_ASSESSORS
        figures = [
            c for c in plan.columns if c.scored and c not in (person, products[0]) and c.kind != "position"
        ]
        eaten = bool(figures) and all(has(_CONSUMPTION, column.heading) for column in figures)
        if the_consumers and (eaten or has(_CONSUMPTION, group[0].sheet or "")):
            return CONSUMERS_OWN
        ticks = [
            column.ticked for column in plan.columns if column.kind in ("", "aspect") and len(column.answers)
        ]
        return (
            "cata" if the_consumers or (tasters <= known["consumer"] and ticks and all(ticks)) else "experts"
        )
    if products or (_among([c.heading for c in plan.columns], known["product"]) and not find_assessor(plan)):
        return "products"
    people = [c for c in leading if len(c.labels) > NEARLY_UNIQUE * plan.rows]
    return "consumers" if any(_among(c.labels, known["consumer"]) for c in people) else ""


def _rates(group: list[Grid], known: Mapping[str, set[str]]) -> bool:
    """Whether the sheets hold more ratings, or their means, and so describe nothing."""
    if not (plan := _trial(group)):
        return False
    headings = [column.heading for column in plan.columns]
    crossed = _among(headings, known["consumer"]) or (
        _among(headings, known["product"]) and find_assessor(plan)
    )
    return bool(crossed or plan.free("summary") or any(c.scored for c in plan.free("overall", "liking")))


def _among(texts: list[str], known: set[str]) -> bool:
    return overlap(texts, known) > CLEAR_OVERLAP
