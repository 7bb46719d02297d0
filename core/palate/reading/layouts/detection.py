"""Guess how the ratings are laid out, and undo that layout."""

import numpy as np

from palate.reading.corrections import LAYOUTS, Role
from palate.reading.layouts import preferences, products_in_cells
from palate.reading.layouts.matrix import assign_row_key, guess_orientation, row_labels, unfold_matrix
from palate.reading.layouts.products_in_headings import Heading, split_headings
from palate.reading.layouts.stacking import find_attribute, spread_attributes, stack_repeats
from palate.reading.roles import keys
from palate.reading.roles.keys import PRODUCT_KINDS, find_assessor
from palate.reading.roles.other_columns import precedence
from palate.reading.roles.plan import TablePlan
from palate.reading.table.column import NEARLY_UNIQUE, RECURRING, Column, distinct_share
from palate.reading.table.table import names_of
from palate.reading.vocabulary import RATING_KINDS, has, rating_words

ONLY_PRODUCT = "Test product"
MOST_CELLS = 12  # of a monadic test: the groups of people who each get one product
_CELL = "cell|leg|arm|variant|version|condition|concept|blend|cellule|celda|zelle|variante"
_LIKING = ("overall", "liking", "score", "liking of", "intent")


def unfold_ratings(plan: TablePlan) -> None:
    """Afterwards the plan has a row per serving, and knows its consumer and product."""
    only = plan.columns[0]
    if len(plan.columns) < 2 and not (only.kind in RATING_KINDS and only.recurs):
        raise plan.notes.refusal(
            "There is only one column. Ratings need a consumer, a product and a score; if they are there, "
            "say what separates them.",
            plan.notes.control("separator"),
            plan.notes.remedy("Spaces separate them", separator="space"),
        )
    plan.layout = plan.options.layout or _guess_layout(plan)
    if plan.layout != "long" and not plan.options.layout:
        plan.notes.guess(f"Layout: {LAYOUTS[plan.layout][0].lower()}{LAYOUTS[plan.layout][1:]}.")
    if plan.layout == "consumer-rows" and not plan.options.layout:
        preferences.offer_preference(plan)
    {
        "long": assign_keys,
        "attribute-rows": assign_keys,
        "consumer-rows": unfold_matrix,
        "product-rows": unfold_matrix,
        "servings": products_in_cells.unfold_servings,
        "best-worst": products_in_cells.unfold_best_worst,
        "choices": products_in_cells.unfold_choices,
        "preference": preferences.unfold_preference,
        "winner-loser": preferences.unfold_winners,
        "monadic": unfold_monadic,
    }[plan.layout](plan)
    listed = plan.layout.endswith("-rows") and find_attribute(plan)
    if listed or plan.layout == "attribute-rows" or plan.having(Role.ATTRIBUTE):
        spread_attributes(plan)
    plan.check_names()


def _guess_layout(plan: TablePlan) -> str:
    for layout, fits in (
        ("best-worst", products_in_cells.has_best_worst),
        ("choices", products_in_cells.has_choices),
        ("winner-loser", preferences.has_winners),
        ("preference", preferences.has_preference),
        ("servings", products_in_cells.has_servings),
    ):
        if fits(plan):
            return layout
    person, product = _long_keys(plan)
    if person and product and _is_long(plan, person, product):
        return "attribute-rows" if _has_attributes(plan) else "long"
    if is_monadic(plan):
        return "monadic"
    if person and (person.kind == "consumer" or person in plan.roles):
        return "consumer-rows"
    numbered = product and product.kind == "product" and len(plan.free("overall", "liking")) == 1
    named = product and (numbered or not product.scored) and plan.free(*RATING_KINDS)
    in_headings = split_headings([column for column in plan.free() if column.scored])
    if (
        product
        and named
        and not _names_items(product, in_headings)
        and distinct_share(product, *keys.context(plan)) < RECURRING
    ):
        return "long"  # and it lacks its consumers
    corner = product if product and (not product.scored or product is plan.columns[0]) else None
    return guess_orientation(plan, person or corner or row_labels(plan))


def _names_items(column: Column, headings: dict[Column, Heading]) -> bool:
    return bool(set(column.labels) & {heading.item for heading in headings.values()})


def _has_attributes(plan: TablePlan) -> bool:
    """A column of attributes has one column of values beside it."""
    return find_attribute(plan) is not None and len([c for c in plan.free(*RATING_KINDS) if c.scored]) < 2


def _long_keys(plan: TablePlan) -> tuple[Column | None, Column | None]:
    person = keys.find_assessor(plan)
    product = keys.find_product(plan, person)
    if person:
        return person, product or keys.find_other_key(plan, person)
    if product and (person := keys.find_other_key(plan, product)):
        return person, product
    unnamed = plan.free("", "id", "name", "personal", "part", "code")
    for key in [c for c in unnamed if not keys.counts_rows(c) and len(c.labels) > 1][:2]:
        partner = keys.find_other_key(plan, key)
        # In a matrix of few rows, some two of the many columns of scores tell the rows apart by luck.
        if partner and not (key.scored and len([c for c in plan.free("") if c.scored]) > 4):
            people, products = sorted(
                [key, partner], key=lambda c: (c.kind not in ("name", "personal"), -len(c.labels))
            )
            return people, products
    return None, product


def _is_long(plan: TablePlan, person: Column, product: Column) -> bool:
    if product in plan.roles:
        return True
    scores = [column for column in plan.free() if column.scored and column not in (person, product)]
    if distinct_share(person) > NEARLY_UNIQUE:
        ticks = product.kind == "product" and len(scores) > 1 and all(column.ticked for column in scores)
        return ticks or (any(column.kind in RATING_KINDS for column in scores) and not split_headings(scores))
    if product.kind == "product":
        return True
    if any(column.kind in (*RATING_KINDS, "value") for column in scores):
        return product.kind != "" or not split_headings(scores)
    unnamed = [c for c in scores if c.kind in ("", "option") and not c.constant_within(person.codes)]
    if len(unnamed) < 2:
        return True
    long = len(product.labels) >= len(unnamed) or product.kind == "food"
    taken, other, layout = ("column", "headings", "consumer-rows") if long else ("headings", "column", "long")
    plan.notes.ask(
        f'The products could be in "{product.name}" or in the headings {names_of(unnamed, 4)}. '
        f"They were taken from the {taken}.",
        plan.notes.remedy(f"They are in the {other}", layout=layout),
    )
    return long


def assign_keys(plan: TablePlan) -> None:
    person, product = _long_keys(plan)
    if product is None:
        raise plan.no_column(Role.PRODUCT)
    if person is None:
        raise plan.no_column(Role.CONSUMER, plan.notes.remedy("Each row is another person", layout="monadic"))
    guessed = product not in plan.roles
    if guessed and person not in plan.roles and {person.kind, product.kind} <= {"", "part", "id", "code"}:
        plan.notes.ask(
            f'The headings do not say which column is which. "{person.name}" was read as the consumer, '
            f'as it has more ids, and "{product.name}" as the product.',
            plan.notes.remedy("Swap them", role={person.name: "product", product.name: "consumer"}),
        )
    plan.assign(Role.CONSUMER, person)
    plan.assign(Role.PRODUCT, product)
    if guessed:
        keys.ask_about_rivals(plan, person, product)
    stack_repeats(plan)


def is_monadic(plan: TablePlan) -> bool:
    """Whether each row is another person, with one question on liking and not one for each product."""
    person = find_assessor(plan) or next(iter(plan.free("id", "personal", "name")), None)
    if distinct_share(person) <= NEARLY_UNIQUE if person else plan.free(*PRODUCT_KINDS, "attribute"):
        return False
    given = plan.having(Role.RATING)
    ratings = given or [column for column in plan.free(*_LIKING) if column.scored]
    if not ratings:
        return False
    sentence = rating_words(min(ratings, key=precedence).heading)
    unnamed = [c for c in plan.free("", "option") if c.scored and not c.ticked and not c.wording.jar]
    shorter = (
        max((column.steps.max(initial=0) for column in unnamed), default=0)
        <= 5
        < ratings[0].steps.max(initial=0)
    )
    matrix = len(unnamed) > 1 and not given and not plan.free("jar") and not shorter
    return sum(rating_words(column.heading) == sentence for column in ratings) == 1 and not matrix


def unfold_monadic(plan: TablePlan) -> None:
    plan.refuse_empty("product")
    cells = [c for c in plan.free() if 1 < len(c.labels) <= min(MOST_CELLS, len(c) / 2) and c.codes.all()]
    named = [*plan.having(Role.PRODUCT), *plan.free("product")]
    named += [
        c for c in cells if (c.kind == "code" or _is_text(c)) and c.kind in PRODUCT_KINDS and _is_served(c)
    ]
    named += [c for c in cells if has(f"^(test )?({_CELL})( (id|code|name|no|number))?$", c.heading)]
    if named:
        plan.assign(Role.PRODUCT, named[0])
        if not find_assessor(plan) and not plan.options.layout:
            plan.notes.warn("Each row was read as another person, who tasted one product.")
    else:
        plan.derive(Role.PRODUCT, "Product tasted", [ONLY_PRODUCT], np.zeros(plan.rows, int))
        rivals = [c for c in cells if c.kind in ("", "food", "part") or has("^gr[ou]+p+[eo]?$", c.heading)]
        rivals = [
            c for c in rivals if _is_text(c) or c.kind == "demographic" or c.steps.min(initial=999) >= 100
        ]
        tell = plan.notes.ask if rivals else plan.notes.warn
        tell(
            "No column names the product, so this was read as a test of one product.",
            *(
                plan.offer(f'"{column.name}" names the product', column, Role.PRODUCT)
                for column in rivals[:4]
            ),
        )
    assign_row_key(plan, Role.CONSUMER)


def _is_text(column: Column) -> bool:
    return not column.scored and not column.ticked


def _is_served(column: Column) -> bool:
    """`Brand`, beside a person's age, may as well be the one that they usually buy."""
    return not has("brand|marque|marca|marke", column.heading)
