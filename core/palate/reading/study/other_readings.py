"""Whole readings weighed against each other, where the first one fails or is doubtful."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice, permutations
from typing import Any

from palate.errors import InputError, counted
from palate.reading.corrections import LAYOUTS, TABLE_LAYOUTS, Corrections, Role
from palate.reading.files.grid import Grid
from palate.reading.notes import Notes, Remedy
from palate.reading.roles.other_columns import guess_roles, precedence
from palate.reading.roles.plan import TablePlan
from palate.reading.study.ratings import Rated, read_ratings, unfold
from palate.reading.study.sheets import start_plan
from palate.reading.table.column import Column
from palate.reading.vocabulary import RATING_KINDS, SESSION_KINDS

MOST_CELLS, MOST_TRIED, MOST_OFFERED = 20_000, 36, 3
"""A larger sheet is tried on its first lines."""
MOST_KEYS, FEWEST_PEOPLE, LONGEST_SCALE = 4, 5, 150
_NO_KEYS = ("personal", "position", *SESSION_KINDS)


@dataclass(frozen=True)
class Gist:
    """What a reading gives. Two readings with the same gist are the same to the user."""

    people: int
    products: int
    ratings: int
    mean: float

    @classmethod
    def of(cls, rated: Rated) -> "Gist":
        rows = rated.ratings.dropna(subset=rated.ratings.columns[3])
        mean = round(float(rows.iloc[:, 3].mean()), 6)
        return cls(rows["consumer"].nunique(), rows["product"].nunique(), len(rows), mean)

    def __str__(self) -> str:
        people = counted(self.people, "person", "people")
        return f"{people} × {counted(self.products, 'product')}, mean {self.mean:,.1f}"


@dataclass(frozen=True, eq=False)
class Other:
    """A sound reading, with the corrections that make it. `merit` is higher for a likelier one."""

    remedy: Remedy
    gist: Gist
    merit: tuple[float, ...]
    by_scores: bool
    """Its products are a column that looks like scores, so it is offered only where nothing else is."""


def doubt(plan: TablePlan, rated: Rated) -> str | None:
    """Why a reading that went through may be wrong as a whole."""
    gist = Gist.of(rated)
    if abs(gist.mean) > LONGEST_SCALE and not any(each.stated_scale for each in rated.questionnaire):
        return f"The ratings' mean is {gist.mean:,.0f}, outside any usual scale."
    unused = [
        column
        for column, role in plan.shown()
        if column.kind in ("overall", "liking")
        and column.scored
        and role in (Role.DEMOGRAPHIC, Role.DESCRIPTOR)
    ]
    unnamed = not plan.having(Role.RATING)[0].heading
    if unused and unnamed and not plan.options.layout and unused[0].name not in plan.options.role:
        return f'The table was read as a matrix ({gist}), but "{unused[0].name}" looks like the rating.'
    return None


def other_readings(grids: list[Grid], plan: TablePlan, first: Gist | None = None) -> list[Remedy]:
    """The likeliest sound readings by other layouts and roles, each labelled with what it gives."""
    lines = max(MOST_CELLS // sum(grid.cells.shape[1] for grid in grids), 30)
    cut = any(len(grid.cells) > lines for grid in grids)
    grids = [replace(grid, cells=grid.cells.head(lines)) for grid in grids] if cut else grids
    tried = (_tried(grids, plan.corrections, *each) for each in islice(_candidates(plan), MOST_TRIED))
    distinct: dict[Gist | None, Other | None] = {first: None}
    sound = sorted(filter(None, tried), key=lambda other: other.merit, reverse=True)
    for other in [other for other in sound if not other.by_scores] or sound:
        distinct.setdefault(other.gist, other)
    return [
        replace(other.remedy, label=f"{other.remedy.label}: {other.gist}{' in its first lines' * cut}")
        for other in islice(filter(None, distinct.values()), MOST_OFFERED)
    ]


def odd_column(grids: list[Grid], plan: TablePlan, refusal: str) -> Column | None:
    """A column of words that the refusal names, and without which the table is read with no question."""
    for column in plan.table.columns:
        named = f'"{column.name}" holds' in refusal and column.name not in plan.options.role
        if named and not column.scored and column.kind not in (*RATING_KINDS, "best", "worst"):
            other = _tried(grids, plan.corrections, "", {"role": {column.name: Role.IGNORE}})
            return column if other and other.merit[:2] == (True, 0) else None
    return None


def _candidates(plan: TablePlan) -> Iterator[tuple[str, dict[str, Any]]]:
    columns = [
        c for c in plan.table.columns if c.name not in plan.options.role and c.kind not in RATING_KINDS
    ]
    keys = [c for c in columns if c.recurs and c.whole and c.filled.mean() > 0.9 and c.kind not in _NO_KEYS][
        :MOST_KEYS
    ]
    if not plan.options.layout:
        yield from (
            (LAYOUTS[name], {"layout": name}) for name in TABLE_LAYOUTS["ratings"] if name != "monadic"
        )
    for person, product in permutations(keys, 2):
        roles = {person.name: Role.CONSUMER, product.name: Role.PRODUCT}
        yield f'"{person.name}" tasted "{product.name}"', {"layout": "long", "role": roles}
    for product in keys:
        roles = {product.name: Role.PRODUCT}
        yield f'Each row is a person, who tasted "{product.name}"', {"layout": "monadic", "role": roles}
    for column in [column for column in columns if not column.scored][-MOST_KEYS:]:
        yield f'Without "{column.name}"', {"role": {column.name: Role.IGNORE}}


def _tried(
    grids: list[Grid], corrections: Corrections, label: str, options: Mapping[str, Any]
) -> Other | None:
    notes = Notes("ratings", grids[0].name, confirmed=corrections.tables["ratings"].confirm)
    try:
        plan = start_plan(grids, corrections.plus(**options), notes)
        unfold(plan)
        guess_roles(plan)
        rated = read_ratings(plan)
    except InputError:
        return None
    gist, scores = Gist.of(rated), rated.ratings.iloc[:, 3]
    repeats = rated.ratings.duplicated(["consumer", "session", "product"]).mean()
    usual = scores.abs().max() <= LONGEST_SCALE and scores.nunique() > 1 and repeats < 0.1
    if (
        not usual
        or gist.people < FEWEST_PEOPLE
        or not 1 < gist.products <= gist.ratings / 3
        or doubt(plan, rated)
    ):
        return None
    main = min(plan.having(Role.RATING), key=precedence)
    questions = sum(1 + note.blocking for note in notes.taken if note.kind == "question")
    by_scores = any(column.scored and len(column.steps) > 4 for column in plan.having(Role.PRODUCT))
    merit = (main.kind in ("overall", "liking"), -questions, gist.people >= gist.products)
    return Other(Remedy(label, options), gist, (*merit, gist.ratings / gist.people), by_scores)
