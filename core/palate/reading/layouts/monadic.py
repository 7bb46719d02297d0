"""Tests in which each person tastes one product."""

import numpy as np

from palate.reading.corrections import Role
from palate.reading.layouts.matrix import assign_row_key
from palate.reading.roles.keys import PRODUCT_KINDS, find_assessor
from palate.reading.roles.other_columns import precedence
from palate.reading.roles.plan import Plan
from palate.reading.table.column import NEARLY_UNIQUE, Column, distinct_share
from palate.reading.vocabulary import has, rating_words

ONLY_PRODUCT = "Test product"
MOST_CELLS = 12  # of a monadic test: the groups of people who each get one product
_CELL = "cell|leg|arm|variant|version|condition|concept|blend|cellule|celda|zelle|variante"
_LIKING = ("overall", "liking", "score", "liking of", "intent")


def is_monadic(plan: Plan) -> bool:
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


def unfold_monadic(plan: Plan) -> None:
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
