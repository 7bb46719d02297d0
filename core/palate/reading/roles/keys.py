"""Which columns say who tasted, what, and in which session."""

import numpy as np

from palate.reading.roles.plan import Plan
from palate.reading.table.column import Column, combine, determines, distinct_share, first_rows
from palate.reading.table.table import names_of
from palate.reading.vocabulary import RATING_KINDS, SESSION_KINDS, has

PRODUCT_KINDS = ("product", "food", "code")
_UNNAMED = ("", "food", "code", "id", "name", "part", "option", "personal", "result", "admin")


def context(plan: Plan) -> list[Column]:
    """The columns that may bring one person and one product together more than once."""
    named = [column for column in plan.free(*SESSION_KINDS, "attribute") if distinct_share([column]) <= 0.5]
    return [*plan.having("session", "replicate", "attribute"), *named]


def counts_rows(column: Column) -> bool:
    """A running number, such as pandas and R write."""
    return len(column) > 2 and bool((np.diff(column.numbers) == 1).all())


def find_person(plan: Plan) -> Column | None:
    if given := plan.having("consumer", "expert"):
        return given[0]
    candidates = plan.free("consumer") + [
        column for column in plan.free("id") if distinct_share([column]) < 0.75
    ]
    if plan.free("product") and (repeating := [c for c in candidates if 1 < len(c.labels) < 0.75 * len(c)]):
        candidates = repeating  # a survey tool numbers each response, and one person may give several
    elif plan.free("product") and candidates and all(has("response", c.heading) for c in candidates):
        candidates = [
            c for c in plan.free("personal", "name") if 1 < len(c.labels) < 0.75 * len(c)
        ] or candidates
    return min(
        candidates,
        key=lambda c: (
            c.kind != "consumer",
            c.codes.astype(bool).mean() < 0.95,
            has("response", c.heading),
            -len(c.labels),
        ),
        default=None,
    )


def find_product(plan: Plan, person: Column | None) -> Column | None:
    """The column whose heading names the product. Names come before numbers and codes."""
    if given := plan.having("product"):
        return given[0]
    candidates = [column for column in plan.free(*PRODUCT_KINDS) if column.labels]
    if person is None:
        return min(candidates, key=lambda c: (len(c.labels) < 2, c.scored), default=None)
    around = [person, *context(plan)]
    if distinct_share(around) > 0.9:
        candidates = [column for column in candidates if column.kind == "product" or not column.scored]
        candidates = [c for c in candidates if distinct_share([person]) < 0.9 or c.kind == "product"]
    shares = {column: distinct_share([column, *around]) for column in candidates}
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


def find_partner(plan: Plan, key: Column) -> Column | None:
    """Under an unknown heading, the other key of a long table: it tells apart the rows that share `key`."""
    around = [key, *context(plan)]
    if distinct_share(around) > 0.75 and (distinct_share([key]) > 0.75 or not plan.free(*RATING_KINDS)):
        return None
    named_rating = bool(plan.free(*RATING_KINDS))
    shares = {}
    for column in plan.free(*_UNNAMED)[:40]:
        whole = not column.scored or bool((column.steps % 1 == 0).all())
        if (
            column is not key
            and whole
            and 1 < len(column.labels) < 0.75 * len(column)
            and column.codes.astype(bool).mean() > 0.9
        ):
            share = distinct_share([column, *around])
            # Scores also differ from row to row, but not without fail.
            enough = 0.3 if not column.scored else 0.9 if named_rating else 0.99
            if share >= enough and not column.constant_within(key.codes):
                shares[column] = round(share, 1)
    return min(
        shares,
        key=lambda c: (c.kind == "admin", -shares[c], c.kind == "personal", c.scored, plan.columns.index(c)),
        default=None,
    )


def ask_about_rivals(plan: Plan, person: Column, product: Column) -> None:
    """A second column that could be the product, and sorts the rows differently."""
    for rival in plan.free("product", "food"):
        differs = not determines(product, rival) and 1 < len(rival.labels) < len(rival)
        if differs and distinct_share([person, rival]) >= distinct_share([person, product]):
            plan.notes.ask(
                f'"{product.name}" was read as the product, but "{rival.name}" could be too, and they '
                "disagree.",
                plan.notes.remedy(
                    f'Use "{rival.name}"', role={rival.name: "product", product.name: "ignore"}
                ),
            )
            plan.give("ignore", rival)


def find_sessions(plan: Plan) -> None:
    """Ratings are compared within a session, so a column that leaves one product in each is no session."""
    people, given = plan.groups("consumer"), bool(plan.having("session"))
    for column in plan.free(*SESSION_KINDS):
        chosen = plan.having("session")
        sittings = plan.groups("consumer", "session")
        split = combine([sittings, column], plan.rows)
        alone = (np.bincount(split) == 1).sum() / plan.rows
        if column.kind == "replicate" and (chosen or alone > 0.1):
            plan.give("replicate", column)
        elif given or not column.labels or (chosen and split.max() == sittings.max()):
            plan.give("ignore", column)
        elif column.kind == "day" and split.max() == people.max():
            continue  # each person came once, so the day only describes them
        elif alone > 0.5 and people.max() < split.max() and column.heading != "session":
            plan.give("replicate", column)
            plan.notes.ask(
                f'"{column.name}" was not read as the session, since that would leave most ratings with none '
                "to be compared with.",
                plan.offer("It is the session", column, "session"),
            )
        else:
            plan.give("session", column)


def find_divider(plan: Plan, keys: list[Column]) -> Column | None:
    """Where most combinations of the keys come more than once, the column that tells those rows apart."""
    share = distinct_share(keys)
    if share > 0.8:
        return None
    groups = combine(keys, plan.rows)
    most = np.bincount(groups).max()
    kinds = ("product", "food", "part", "", "demographic", "option", "intensity", "admin", "result", "code")
    fitting = {}
    for column in plan.free(*kinds)[:60]:
        if 1 < len(column.labels) <= (len(column) / 2 if column.kind in ("product", "food") else 2 * most):
            finer = distinct_share([*keys, column])
            # A design factor parts every repeat, or as many as its levels allow; an answer does so by luck.
            best = min(1, share * len(column.labels))
            if (
                column.codes.all()
                and finer >= 0.97 * best
                and not column.wording[0].endswith(("liking", "jar"))
            ):
                fitting[column] = finer
    return max(fitting, key=lambda column: (not column.scored, round(fitting[column], 1)), default=None)


def part_repeats(plan: Plan) -> None:
    """Two columns may make up the product, and a panel may number its people afresh at each site."""
    given = {role for role in plan.options.role.values() if role in ("product", "consumer")}
    person = "expert" if plan.notes.table == "experts" else "consumer"
    again = "replicate" if plan.notes.table == "experts" else "session"
    while column := find_divider(plan, plan.having(person, "product", "session", "replicate")):
        product, name = plan.having("product"), f'"{column.name}"'
        counted = (
            np.array_equal(column.steps, np.arange(1, len(column.labels) + 1)) and column.kind != "product"
        )
        role = (
            person
            if column.kind == "demographic"
            else again
            if counted or column.kind in ("part", "admin", "code")
            else "product"
        )
        role = again if role in given else role
        plan.give(role, column)
        if role == "product" and all(determines(column, other) for other in product if other.heading):
            for coarse in [other for other in product if other.heading]:
                plan.roles[coarse] = "descriptor"
            if all(other.heading for other in product):
                continue
        meanings = {
            "product": "part of the product",
            again: f"the {again}",
            person: f"part of the {person}'s id",
        }
        plan.notes.ask(
            f"People rated the same {names_of(product)} more than once, and {name} tells those rows apart, "
            f"so it was read as {meanings.pop(role)}.",
            *(plan.offer(f"It is {meaning}", column, other) for other, meaning in meanings.items()),
        )


def other_ids(plan: Plan, role: str, ids: np.ndarray) -> dict[str, str]:
    """Second codes for the same products or people, which another table may use in place of the first."""
    kinds = (*PRODUCT_KINDS, "name", "id") if role == "product" else ("consumer", "id")
    groups, found = plan.groups(role), dict[str, str]()
    for column in plan.columns:
        if column.kind in kinds and plan.roles.get(column) != role and determines(column, groups):
            rows = first_rows(column.codes)
            found = dict(zip(column.text[rows], ids[rows], strict=True)) | found
    return found
