"""Tables of products and of consumers, and such facts where they stand beside other data."""

from collections.abc import Collection
from itertools import permutations

import numpy as np
import pandas as pd

from palate import limits
from palate.errors import listing
from palate.reading.corrections import Role
from palate.reading.layouts.stacking import find_attribute, spread_attributes, transpose
from palate.reading.roles import answers
from palate.reading.roles.keys import PRODUCT_KINDS, counts_rows
from palate.reading.roles.personal import screen_columns
from palate.reading.roles.plan import TablePlan
from palate.reading.study.ids import joined, read_ids
from palate.reading.table.column import RECURRING, Column, distinct_share, unique_names
from palate.reading.table.table import names_of
from palate.reading.vocabulary import fold, has

SOME_OVERLAP, CLEAR_OVERLAP = 0.3, 0.5  # the share of two lists of ids that is in both
_KEY_KINDS = {
    "product": (*PRODUCT_KINDS, "name", "id"),
    "consumer": ("consumer", "id", "code", "name", "personal"),
}


def state_roles(plan: TablePlan) -> None:
    """Drop what may be personal, and say what each column was taken for, unless its heading says just that."""
    answers.decode_facts(plan)
    screen_columns(plan)
    by_role: dict[str, list[str]] = {}
    stacked = plan.layout not in ("long", "attribute-rows") and plan.notes.table != "products"
    current = set(plan.names)
    for column, role in plan.shown():
        hidden = stacked and role in (Role.RATING, Role.TRAIT, Role.VALUE) and column.name not in current
        if (
            role not in ("", column.name, Role.PERSONAL)
            and column.name not in plan.options.role
            and not hidden
        ):
            by_role.setdefault(role, []).append(column.name)
    sentences = [f"{Role(role).caption}: {listing(names, 12)}." for role, names in by_role.items()]
    usual = {"products": Role.DESCRIPTOR, "consumers": Role.DEMOGRAPHIC}.get(plan.notes.table)
    if set(by_role) - {Role.RATING, Role.TRAIT, usual}:
        plan.notes.guess(" ".join(sentences))


def overlap(texts: Collection[str], known: set[str]) -> float:
    """The share of the texts, or of the known ids if they are fewer, that are among both. `known` is folded."""
    return len(known & set(map(fold, texts))) / max(min(len(known), len(texts)), 2)


def find_key(plan: TablePlan, role: Role, known: set[str]) -> list[Column]:
    """The column, or two, with the ids that the ratings use; or else the one whose heading says so."""
    if given := plan.having(role):
        return given
    kinds = _KEY_KINDS[role]
    free = plan.free()
    named = [c for c in plan.free(*kinds) if c.labels and (c.kind != "food" or not c.scored)]
    if plan.notes.table == "experts":
        named = [column for column in named if column.kind != "id"]
    # Measurements and scores can coincide with ids such as 1, 2, 3.
    others = [c for c in free[:30] if not c.scored or (c is free[0] and not named)]
    others = [c for c in others if c.kind not in ("consumer", "replicate", "session")]
    fits = {
        column: overlap(column.labels, known) * min(1, len(column.labels) / max(len(known), 1))
        for column in (*named, *others)
    }
    best = max(fits, key=lambda column: round(fits[column], 1), default=None)
    if best and fits[best] > SOME_OVERLAP:
        return [best]
    parts = [column for column in free[:8] if 1 < len(column.labels) <= len(known)]
    for pair in permutations(parts if role == Role.PRODUCT else [], 2):
        if overlap(list(joined(list(pair))[1]), known) > CLEAR_OVERLAP:
            return list(pair)
    named.sort(key=lambda c: (len(c.labels) < 2, c.kind not in kinds[:2], distinct_share(c) < 0.9, c.scored))
    return named[:1] or [c for c in free[:2] if not c.scored][:1] or [c for c in free[:1] if c.whole]


def orient(plan: TablePlan, role: Role, known: set[str], upright: str) -> None:
    """Settle the layout, and give the ids their role."""
    key = find_key(plan, role, known)
    down = overlap(list(joined(key)[1]), known) if key else 0
    across = overlap([column.heading for column in plan.columns[1:]], known)
    named = bool(key) and key[0].kind in _KEY_KINDS[role][:2]
    turned = not plan.having(role) and (
        across > max(down, SOME_OVERLAP) or (plan.columns[0].kind == "attribute" and not named and not down)
    )
    if not turned and not down:
        plan.refuse_empty(role)
    listed = find_attribute(plan) and key and distinct_share(*key) < RECURRING
    plan.layout = plan.options.layout or ("transposed" if turned else "attribute-rows" if listed else upright)
    if plan.layout == "transposed":
        plan.notes.guess(f"The {role}s are in the headings, with a row for each attribute.")
        transpose(plan, role)
    elif not key:
        raise plan.no_column(role)
    else:
        plan.assign(role, *key)
        plan.columns.sort(key=lambda column: key.index(column) if column in key else len(key))


def read_descriptions(
    plan: TablePlan, role: Role, known: set[str], private: bool = False
) -> tuple[pd.DataFrame, np.ndarray]:
    """A table of products or consumers, indexed by its own ids; and the id of each of the plan's rows."""
    orient(plan, role, known, f"{role}-rows")
    if plan.layout == "attribute-rows":
        spread_attributes(plan)
    plan.check_names()
    for column in plan.free():
        plan.assign(_role(plan, column, role), column)
    state_roles(plan)
    columns = plan.having(Role.DESCRIPTOR, Role.DEMOGRAPHIC, Role.CATEGORY)
    limits.check(len(columns), limits.DESCRIPTORS, "descriptors", plan.notes.source)
    sentence = np.any([column.codes != 0 for column in (*plan.having(role), *columns)], axis=0)
    if not sentence.any():
        raise plan.notes.refusal(f"There are no {role}s under the headings. Choose the file that holds them.")
    if not sentence.all():
        plan.reshape(sentence)
    ids = read_ids(plan, role, np.zeros(plan.rows, int), private)
    return by_id(plan, ids, plan.having(Role.DESCRIPTOR, Role.DEMOGRAPHIC, Role.CATEGORY)), ids


def _role(plan: TablePlan, column: Column, key: Role) -> Role:
    unique = len(column.labels) == len(column) > 2
    if column.kind == "personal" or (key == "consumer" and column.kind == "name"):
        return Role.PERSONAL
    unnamed = not column.heading and column.kind != "part" and (counts_rows(column) or plan.table.header_line)
    comments = column.kind == "admin" and not column.scored and len(column.labels) > len(column) / 2
    if not len(column.answers) or unnamed or comments or column.kind in ("consumer", "id", "code"):
        return Role.IGNORE
    if key == "consumer":
        return Role.DEMOGRAPHIC
    second_name = column.kind in ("product", "name") and has("name|nom|nombre|id|code", column.heading)
    if column.kind in ("replicate", "summary") or (second_name and unique):
        return Role.IGNORE
    if column.kind in ("overall", "liking") and column.scored:
        plan.notes.ask(
            f'"{column.name}" was left out: liking that describes the products would only predict itself.',
            plan.offer("Keep it as an attribute", column, Role.DESCRIPTOR),
        )
        plan.leave("liking would only predict itself", column)
        return Role.IGNORE
    return Role.DESCRIPTOR


def by_id(plan: TablePlan, ids: np.ndarray, columns: list[Column]) -> pd.DataFrame:
    """A row for each id. Where its rows disagree, measurements are averaged and anything else is the first."""
    groups, distinct = pd.factorize(ids)
    table, differing = {}, dict[Column, np.ndarray]()
    for name, column in zip(
        unique_names([c.name for c in columns], ["product", "consumer"]), columns, strict=True
    ):
        values = pd.Series(answers.facts(plan, column))
        grouped = values.groupby(groups)
        first = grouped.first()
        differs = (values.notna() & (values != first.to_numpy()[groups])).to_numpy()
        averaged = differs.any() and values.dtype == float and plan.roles[column] == Role.DESCRIPTOR
        table[name] = (grouped.mean() if averaged else first).to_numpy()
        if differs.any():
            differing[column] = differs
    if differing:
        column, differs = next(iter(differing.items()))
        plan.notes.warn(
            f"{names_of(list(differing), 5)} can differ between rows of the same id, as on "
            f"{plan.table.where(column, differs)}. Measurements of a product were averaged; otherwise the "
            "first was kept."
        )
    return pd.DataFrame(table, index=pd.Index(distinct, dtype="str"))
