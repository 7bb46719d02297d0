"""Which sheets of a workbook hold which table."""

from collections.abc import Mapping

from palate.errors import InputError, listing
from palate.reading.corrections import TABLES, Corrections, Role
from palate.reading.files.grid import Grid, named_sheet
from palate.reading.notes import Notes
from palate.reading.roles.cell_evidence import checked_against_cells
from palate.reading.roles.keys import find_assessor
from palate.reading.roles.other_columns import precedence
from palate.reading.roles.plan import Plan
from palate.reading.study.descriptions import CLEAR_OVERLAP, overlap
from palate.reading.study.ratings import plan_ratings
from palate.reading.table.column import NEARLY_UNIQUE, RECURRING
from palate.reading.table.table import read_table
from palate.reading.vocabulary import fold, has, kind, session_label, sheet_kind

_SAMPLED_ROWS = 3000
_MOST_TRIED = 30


def start_plan(grids: list[Grid], corrections: Corrections, notes: Notes) -> Plan:
    return Plan(checked_against_cells(read_table(grids, corrections, notes), notes), corrections, notes)


def usable(grids: list[Grid], corrections: Corrections) -> list[Grid]:
    """Without the sheets that the user left out."""
    skipped = set(map(fold, corrections.skip_sheet))
    return [grid for grid in grids if grid.sheet is None or fold(grid.sheet) not in skipped]


def choose_sheets(
    table: str, grids: list[Grid], corrections: Corrections, known: Mapping[str, set[str]]
) -> list[Grid]:
    """The sheets of a file that was given as this table. `known` holds the rated ids, folded, by key."""
    if titles := corrections.tables[table].sheet:
        return [named_sheet(grids, title) for title in titles]
    if len(grids) == 1:
        return grids
    claimed = {fold(title) for other in TABLES for title in corrections.tables[other].sheet}
    groups = _groups([grid for grid in usable(grids, corrections) if fold(grid.sheet or "") not in claimed])
    if not groups:
        raise InputError(f"Every sheet of {grids[0].file} is left out. Keep the one with the {table}.")
    if table == "ratings":
        return max(groups[:_MOST_TRIED], key=_likeness_to_ratings)
    return max(
        groups,
        key=lambda group: (_title(group) == table, _content(group, known) == table, group[0].cells.size),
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
        if (
            title in TABLES[1:]
            and group[0].cells.shape[1] > 1
            and (title, content) != ("consumers", "experts")
        ):
            no_products = "products" not in found and not any(_title(g) == "products" for g in groups)
            trait_means = (title, content) == ("experts", "products") and no_products
            found.setdefault("products" if trait_means else title, group)
        elif content and not title and not _rates(group, known):
            found.setdefault(content, group)
    return found


def note_sheets(table: str, chosen: list[Grid], notes: Notes) -> None:
    titles = [grid.sheet or "" for grid in chosen]
    if len(titles) > 1:
        notes.warn(
            f"The sheets {listing(titles, 12)} were read as one table of {table}.",
            notes.remedy(f'Read only "{titles[0]}"', sheet=titles[:1]),
        )
    elif len(chosen[0].sheets) > 1:
        notes.guess(f"This sheet was taken for the {table}.")


def note_unused(grids: list[Grid], chosen: list[Grid], notes: Notes) -> None:
    """A sheet that could be ratings is a question; any other is only mentioned."""
    rivals = [
        g
        for g in grids[:_MOST_TRIED]
        if sheet_kind(g.sheet or "") != "summary" and _likeness_to_ratings([g])[0]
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


def _trial(group: list[Grid], table: str) -> Plan | None:
    sample = [Grid(grid.name, grid.cells.iloc[:_SAMPLED_ROWS], grid.sheet) for grid in group]
    try:
        return start_plan(sample, Corrections(), Notes(table, ""))
    except InputError:
        return None


def _groups(grids: list[Grid]) -> list[list[Grid]]:
    """Sheets with the same headings, or named as sessions, are parts of one table. A copy is not."""
    groups: dict[object, list[Grid]] = {}
    for grid in grids:
        title, plan = grid.sheet or "", _trial([grid], "ratings")
        key: object = title
        if plan and session_label(title):
            key = "sessions"
        elif plan and sheet_kind(title) in ("", "ratings") and not _is_version(title):
            key = (
                frozenset(fold(c.heading) for c in plan.columns if c.heading and c.kind != "summary") or title
            )
        group = groups.setdefault(key, [])
        if any(grid.cells.equals(other.cells) for other in group):
            group = groups.setdefault(title, [])
        group.append(grid)
    return list(groups.values())


def _is_version(title: str) -> bool:
    return has(r"copy|copie|copia|kopie|old|backup|clean\w*|corrected|final|draft|template|sorted", title)


def _likeness_to_ratings(group: list[Grid]) -> tuple[bool, bool, bool, bool, int]:
    """How likely the sheets are to be the consumers' ratings."""
    title, plan, readable, liking = _title(group), _trial(group, "ratings"), False, False
    try:
        if plan:
            plan_ratings(plan)
            main = min(plan.having(Role.RATING), key=precedence)
            titled = kind(group[0].sheet or "") in ("overall", "liking")
            liking = titled or main.kind in ("overall", "liking", "rank")
            several = all(len(plan.having(key)[0].labels) > 1 for key in (Role.CONSUMER, Role.PRODUCT))
            readable = several and (main.scored or liking)
    except InputError:
        pass
    may_rate = title not in ("experts", "products", "summary")
    size = sum(grid.cells.size for grid in group)
    return readable and (liking or may_rate), may_rate, liking, title == "ratings", size


def _content(group: list[Grid], known: Mapping[str, set[str]]) -> str:
    """The table that the sheets look like, by whose ids they hold."""
    if not (plan := _trial(group, "products")) or len(plan.columns) < 2:
        return ""
    leading = [c for c in plan.columns[:5] if not c.scored or c.kind in ("product", "consumer", "id", "code")]
    products = [c for c in leading if c.kind != "consumer" and _among(c.labels, known["product"])]
    if products and len(products[0].labels) < RECURRING * plan.rows and find_assessor(plan):
        return "experts"
    if products or (_among([c.heading for c in plan.columns], known["product"]) and not find_assessor(plan)):
        return "products"
    people = [c for c in leading if len(c.labels) > NEARLY_UNIQUE * plan.rows]
    return "consumers" if any(_among(c.labels, known["consumer"]) for c in people) else ""


def _rates(group: list[Grid], known: Mapping[str, set[str]]) -> bool:
    """Whether the sheets hold more ratings, or their means, and so describe nothing."""
    if not (plan := _trial(group, "products")):
        return False
    headings = [column.heading for column in plan.columns]
    crossed = _among(headings, known["consumer"]) or (
        _among(headings, known["product"]) and find_assessor(plan)
    )
    return bool(crossed or plan.free("overall", "liking", "summary"))


def _among(texts: list[str], known: set[str]) -> bool:
    return overlap(texts, known) > CLEAR_OVERLAP
