"""Which columns say who tasted, what, and in which session."""

import numpy as np

from palate.reading.corrections import Role
from palate.reading.notes import Remedy
from palate.reading.roles.plan import TablePlan
from palate.reading.table.column import (
    NEARLY_UNIQUE,
    RECURRING,
    Column,
    combine,
    determines,
    distinct_share,
    first_rows,
)
from palate.reading.table.table import names_of
from palate.reading.vocabulary import RATING_KINDS, SESSION_KINDS, fold, has

MOSTLY_FILLED = 0.9
FEW_ALONE, MOST_ALONE = 0.1, 0.5  # the share of ratings that a session column would leave with no other
FEW_REPEATS = 0.8  # with more distinct keys per row, repeats are duplicates and no design
NEARLY_ALL = 0.97
PRODUCT_KINDS = ("product", "food", "code")
_UNNAMED = ("", "food", "code", "id", "name", "part", "option", "personal", "result", "admin")


def context(plan: TablePlan) -> list[Column]:
    """The columns that may bring one person and one product together more than once."""
    named = [column for column in plan.free(*SESSION_KINDS, "attribute") if distinct_share(column) <= 0.5]
    return [*plan.having(Role.SESSION, Role.REPLICATE, Role.ATTRIBUTE, Role.TIME), *named]


def counts_rows(column: Column) -> bool:
    """A running number, such as pandas and R write."""
    return len(column) > 2 and bool((np.diff(column.numbers) == 1).all())


def find_assessor(plan: TablePlan) -> Column | None:
    if given := plan.having(Role.CONSUMER, Role.EXPERT):
        return given[0]
    candidates = plan.free("consumer") + [c for c in plan.free("id") if distinct_share(c) < RECURRING]
    # A survey tool numbers each response, and one person may give several.
    if plan.free("product") and (recurring := [c for c in candidates if c.recurs]):
        candidates = recurring
    elif plan.free("product") and candidates and all(has("response", c.heading) for c in candidates):
        candidates = [c for c in plan.free("personal", "name") if c.recurs] or candidates

    def order(c: Column) -> tuple[bool, bool, bool, int]:
        return c.kind != "consumer", (c.codes != 0).mean() < 0.95, has("response", c.heading), -len(c.labels)

    return min(candidates, key=order, default=None)


def find_product(plan: TablePlan, person: Column | None) -> Column | None:
    """The column whose heading names the product. Names come before numbers and codes."""
    if given := plan.having(Role.PRODUCT):
        return given[0]
    candidates = [column for column in plan.free(*PRODUCT_KINDS) if column.labels]
    if person is None:
        return min(candidates, key=lambda c: (len(c.labels) < 2, c.scored), default=None)
    around = [person, *context(plan)]
    if distinct_share(*around) > NEARLY_UNIQUE:
        candidates = [column for column in candidates if column.kind == "product" or not column.scored]
        candidates = [c for c in candidates if distinct_share(person) < NEARLY_UNIQUE or c.kind == "product"]
    shares = {column: distinct_share(column, *around) for column in candidates}
    candidates = [c for c in candidates if c.kind == "product" or not c.constant_within(person.codes)]
    return min(
        candidates,
        key=lambda c: (
            len(c.labels) in (1, len(c)),
            shares[c] < 0.75 * max(shares.values()),
            c.scored,
            PRODUCT_KINDS.index(c.kind),
            not has("name|nom|nombre", c.heading),
            not has("product|produit|producto|produkt", c.heading),
        ),
        default=None,
    )


def find_other_key(plan: TablePlan, key: Column) -> Column | None:
    """Under an unknown heading, the other key of a long table: it tells apart the rows that share `key`."""
    around = [key, *context(plan)]
    if distinct_share(*around) > RECURRING and (
        distinct_share(key) > RECURRING or not plan.free(*RATING_KINDS)
    ):
        return None
    named_rating = bool(plan.free(*RATING_KINDS))
    shares = {}
    for column in plan.free(*_UNNAMED)[:40]:
        whole = not column.scored or column.whole
        if column is not key and whole and column.recurs and (column.codes != 0).mean() > MOSTLY_FILLED:
            share = distinct_share(column, *around)
            # Scores also differ from row to row, but not without fail.
            enough = 0.3 if not column.scored else 0.9 if named_rating else 0.99
            if share >= enough and not column.constant_within(key.codes):
                shares[column] = round(share, 1)
    return min(
        shares,
        key=lambda c: (c.kind == "admin", -shares[c], c.kind == "personal", c.scored, plan.columns.index(c)),
        default=None,
    )


def ask_about_rivals(plan: TablePlan, person: Column, product: Column) -> None:
    """A second column that could be the product, and sorts the rows differently."""
    for rival in plan.free("product", "food"):
        differs = not determines(product, rival) and 1 < len(rival.labels) < len(rival)
        if differs and distinct_share(person, rival) >= distinct_share(person, product):
            swap = {rival.name: Role.PRODUCT, product.name: Role.IGNORE}
            plan.notes.ask(
                f'"{product.name}" was read as the product, but "{rival.name}" could be too, and they disagree.',
                plan.notes.remedy(f'Use "{rival.name}"', role=swap),
            )
            plan.assign(Role.IGNORE, rival)


def find_sessions(plan: TablePlan) -> None:
    """Ratings are compared within a session, so a column that leaves one product in each is no session."""
    people, given = plan.groups(Role.CONSUMER), bool(plan.having(Role.SESSION))
    for column in plan.free(*SESSION_KINDS):
        chosen = plan.having(Role.SESSION)
        sittings = plan.groups(Role.CONSUMER, Role.SESSION)
        split = combine([sittings, column], plan.rows)
        alone = (np.bincount(split) == 1).sum() / plan.rows
        if column.kind == "replicate" and (chosen or alone > FEW_ALONE):
            plan.assign(Role.REPLICATE, column)
        elif given or not column.labels or (chosen and split.max() == sittings.max()):
            plan.assign(Role.IGNORE, column)
        elif column.kind == "day" and split.max() == people.max():
            continue  # each person came once, so the day only describes them
        elif alone <= MOST_ALONE or people.max() == split.max():
            plan.assign(Role.SESSION, column)
        elif fold(column.heading) == "session":  # the clean form's own word is obeyed
            plan.assign(Role.SESSION, column)
            plan.notes.ask(
                f'"{column.name}" was read as the session, which leaves most ratings with none to be compared with.',
                plan.offer("Compare across sessions", column, Role.REPLICATE),
            )
        else:
            plan.assign(Role.REPLICATE, column)
            plan.notes.ask(
                f'"{column.name}" was not read as the session, since that would leave most ratings with none '
                "to be compared with.",
                plan.offer("It is the session", column, Role.SESSION),
            )


def find_design_factor(plan: TablePlan, keys: list[Column]) -> Column | None:
    """Where most combinations of the keys come more than once, the column that tells those rows apart."""
    share = distinct_share(*keys)
    if share > FEW_REPEATS:
        return None
    groups = combine(keys, plan.rows)
    most = np.bincount(groups).max()
    kinds = ("product", "food", "part", "", "demographic", "option", "intensity", "admin", "result", "code")
    fitting = {}
    for column in plan.free(*kinds)[:60]:
        if 1 < len(column.labels) <= (len(column) / 2 if column.kind in ("product", "food") else 2 * most):
            finer = distinct_share(*keys, column)
            # A design factor parts every repeat, or as many as its levels allow; an answer does so by luck.
            best = min(1, share * len(column.labels))
            worded = column.wording.kind.endswith(("liking", "jar"))
            if column.codes.all() and finer >= NEARLY_ALL * best and not worded:
                fitting[column] = finer
    return max(fitting, key=lambda column: (not column.scored, round(fitting[column], 1)), default=None)


def separate_repeats(plan: TablePlan) -> None:
    """Two columns may make up the product, and a panel may number its people afresh at each site."""
    given = {role for role in plan.options.role.values() if role in (Role.PRODUCT, Role.CONSUMER)}
    experts = plan.notes.table == "experts"
    person, again = (Role.EXPERT, Role.REPLICATE) if experts else (Role.CONSUMER, Role.SESSION)
    while column := find_design_factor(plan, plan.having(person, Role.PRODUCT, Role.SESSION, Role.REPLICATE)):
        product, name = plan.having(Role.PRODUCT), f'"{column.name}"'
        counts = (
            np.array_equal(column.steps, np.arange(1, len(column.labels) + 1)) and column.kind != "product"
        )
        repeats = counts or column.kind in ("part", "admin", "code")
        role = person if column.kind == "demographic" else again if repeats else Role.PRODUCT
        role = again if role in given else role
        plan.assign(role, column)
        if role == Role.PRODUCT and all(determines(column, other) for other in product if other.heading):
            for coarse in [other for other in product if other.heading]:
                plan.roles[coarse] = Role.DESCRIPTOR
            if all(other.heading for other in product):
                continue
        meanings = {
            Role.PRODUCT: "part of the product",
            again: f"the {again}",
            person: f"part of the {person}'s id",
        }
        text = f"People rated the same {names_of(product)} more than once, and {name} tells those rows apart"
        offers = {
            other: _joining(plan, f"It is {meaning}", column, other) for other, meaning in meanings.items()
        }
        if role == Role.SESSION:  # it may as well be a second panel, numbered from 1 again
            plan.notes.require(f"{text}. What is it?", offers.pop(role), *offers.values())
        else:
            del offers[role]
            plan.notes.ask(f"{text}, so it was read as {meanings[role]}.", *offers.values())


def _joining(plan: TablePlan, label: str, column: Column, role: Role) -> Remedy:
    """A role that the user gives ends the guessing of it, so the columns that have it already are named too."""
    fellows = [other for other in plan.having(role) if other.heading and other is not column]
    roles = dict.fromkeys([each.name for each in (*fellows, column)], role)
    return plan.notes.remedy(label, role=roles, **({} if plan.layout == "long" else {"layout": plan.layout}))


def other_ids(plan: TablePlan, role: Role, ids: np.ndarray) -> dict[str, str]:
    """Second codes for the same products or people, which another table may use in place of the first."""
    kinds = (*PRODUCT_KINDS, "name", "id") if role == Role.PRODUCT else ("consumer", "id")
    groups, found = plan.groups(role), dict[str, str]()
    for column in plan.columns:
        if column.kind in kinds and plan.roles.get(column) != role and determines(column, groups):
            rows = first_rows(column.codes)
            found = dict(zip(column.text[rows], ids[rows], strict=True)) | found
    return found
