"""What the columns beside the keys hold: ratings, other answers, or facts about products and people."""

import numpy as np

from palate.arrays import Ints
from palate.errors import listing
from palate.reading.roles.cell_evidence import full_names
from palate.reading.roles.direction import is_ranking
from palate.reading.roles.plan import Plan
from palate.reading.table.column import Column, combine, determines
from palate.reading.table.table import names_of
from palate.reading.vocabulary import RATING_KINDS, fold

_ORDER = (*RATING_KINDS[:3], "value", *RATING_KINDS[3:])
_NOTHING = ("admin", "result", "summary", "code", "id", "consumer", "position", "attribute", "part")


def precedence(column: Column) -> int:
    """Lowest for the best default aspect."""
    return _ORDER.index(column.kind) if column.kind in _ORDER else len(_ORDER)


def guess_roles(plan: Plan) -> None:
    """Give a role to every column that has none yet."""
    plan.give("position", *[c for c in plan.free("position") if c.scored and not plan.having("position")][:1])
    if wanted := plan.corrections.aspect:
        plan.give("rating", *[column for column in plan.free() if fold(column.name) == fold(wanted.strip())])
    people, products = plan.groups("consumer"), plan.groups("product")
    main = _main_rating(plan, people, products)
    batches = combine([products, *plan.having("session"), *_set_aside_sessions(plan)], plan.rows)
    for column in plan.free():
        plan.give(_fact(plan, column, people, products, batches) or _answer(plan, column, main), column)


def _set_aside_sessions(plan: Plan) -> list[Column]:
    return [column for column in plan.having("ignore", "replicate") if column.kind in ("session", "day")]


def _main_rating(plan: Plan, people: Ints, products: Ints) -> Column:
    """Overall liking, if there is one. It is what the other answers are compared with."""
    sittings = plan.groups("consumer", "session")

    def order(column: Column) -> tuple[bool, bool, int, bool]:
        fixed = column.constant_within(people) or column.constant_within(products)
        false_rank = column.kind == "rank" and not is_ranking(column.scores, sittings)
        worded = not column.scored and (len(column.labels) > 11 or precedence(column) > 1 or fixed)
        return worded or false_rank, fixed and precedence(column) > 1, precedence(column), fixed

    named = [
        column for column in plan.free(*_ORDER) if len(column.answers) and "jar" not in column.wording[0]
    ]
    given = plan.having("rating")
    best = min(given or named, key=order, default=None)
    if best and (given or not order(best)[0]):
        plan.give("rating", best)
        return best
    unnamed = [c for c in plan.free("", "intensity", "tally") if len(c.answers) and "jar" not in c.wording[0]]
    varying = [
        c for c in unnamed if not (c.constant_within(people) or c.constant_within(products))
    ] or unnamed
    scored = sorted(
        (c for c in varying if c.scored),
        key=lambda c: (c.wording[0] != "liking", len(c.steps) < 3, len(c.steps) == len(c)),
    )
    main = next(iter([*scored, *filter(None, [best]), *varying[::-1]]), None)
    if main is None:
        raise plan.notes.refusal(
            f"There are no ratings in the columns {names_of(plan.table.columns, 12)}. "
            'Add a column "liking", or say which column holds them (--rating-column).'
        )
    plan.give("rating", main)
    if len(scored) > 1 and not plan.corrections.aspect:
        plan.notes.ask(
            f'No heading speaks of liking, so "{main.name}" was taken for the main rating.',
            *(plan.notes.remedy(f'Use "{other.name}"', aspect=other.name) for other in scored[1:4]),
        )
    return main


def _fact(plan: Plan, column: Column, people: Ints, products: Ints, batches: Ints) -> str | None:
    """The role of a column that is no answer about a serving."""
    if column.kind == "personal" or (column.kind == "name" and not determines(products, column)):
        return "personal"
    if not len(column.answers) or column.kind in _NOTHING or not (column.heading or column.scored):
        return "demographic" if column.kind == "part" and column.constant_within(people) else "ignore"
    if len(column.labels) == 1 and column.codes.all():
        return "cata" if column.kind == "cata" else "ignore"
    if column.kind in ("jar", "cata") and not column.constant_within(people):
        return None
    once = plan.layout == "consumer-rows" and column.name in _typed(plan) and determines(people, column)
    if column.constant_within(people) or once:
        return _about_people(column, int(people.max()) + 1)
    if column.constant_within(products):
        alias = column.kind in ("product", "name", "food") and determines(column, products)
        return "ignore" if alias else "descriptor"
    if column.kind == "demographic":
        return "demographic"
    # Measurements of each session's batch. Few people share a batch, so scores could agree by luck.
    if (
        column.kind not in _ORDER[:5]
        and column.scored
        and len(column) > 3 * (batches.max() + 1)
        and column.constant_within(batches)
    ):
        return "descriptor"
    return None


def _typed(plan: Plan) -> set[str]:
    return {column.name for column in plan.table.columns}


def _about_people(column: Column, people: int) -> str:
    if column.scored or column.kind == "demographic":
        return "demographic"
    if len(column.labels) > 0.7 * people and full_names(column.labels):
        return "personal"
    # A text that differs for nearly everyone is a name, an id or a comment.
    return "ignore" if len(column.labels) > max(7, 0.7 * people) else "demographic"


def _answer(plan: Plan, column: Column, main: Column) -> str:
    offer = plan.offer
    if column.kind == "cata" or (column.ticked and column.kind not in ("overall", "liking", "intent")):
        return "cata"
    if not column.scored:
        if column.kind in (*_ORDER, "jar") and len(column.labels) < 12:
            plan.notes.warn(
                f'"{column.name}" was left out, as its answers are not a known scale: '
                f"{listing(column.labels, 4)}.",
                offer("Give them numbers", column, "jar" if column.kind == "jar" else "rating"),
            )
        return "ignore"
    if column.kind == "jar" or "jar" in column.wording[0]:
        return "jar"
    if column.kind == "rank":
        return "rating" if is_ranking(column.scores, plan.groups("consumer", "session")) else "ignore"
    if column.kind in ("overall", "liking", "liking of", "intent") or column.wording[0] in (
        "liking",
        "reversed",
    ):
        return "rating"
    if _peaks_in_the_middle(column, main):
        return "jar"
    if column.kind in ("aspect", "score", "", "value") and _same_scale(column, main):
        return "rating"
    if column.kind not in ("product", "food", "session", "day", "replicate"):
        choices = [
            offer("It is a rating", column, "rating"),
            offer("It describes the product", column, "descriptor"),
        ]
        choices += [offer("It is just-about-right", column, "jar")] * (len(column.steps) <= 7)
        plan.notes.ask(
            f'"{column.name}" was left out, as it does not look like a rating of liking.', *choices
        )
    return "ignore"


def _same_scale(column: Column, main: Column) -> bool:
    if not len(main.steps) or not len(column.steps):
        return True
    (low, high), (least, most) = (
        np.nanquantile(c.scores, [0.02, 0.98], method="nearest") for c in (main, column)
    )
    span = max(high - low, 4)
    short = len(column) >= 30 and most <= 5 and high >= 7
    return bool(not short and least >= low - span and most <= high + span)


def _peaks_in_the_middle(column: Column, main: Column) -> bool:
    """Just-about-right answers have three or five steps, and liking is highest at the middle one."""
    steps = set(column.steps.tolist())
    middle = 0 if min(steps, default=0) < 0 else 2 if steps <= {1, 2, 3} else 3
    both = ~np.isnan(column.scores + main.scores)
    if not steps <= set(range(middle - 2, middle + 3)) or len(steps) < 3 or both.sum() < 8:
        return False
    away, liking = column.scores[both] - middle, main.scores[both]
    if not (liking.std() and np.abs(away).std()):
        return False
    peak, slope = -np.corrcoef(np.abs(away), liking)[0, 1], abs(np.corrcoef(away, liking)[0, 1])
    if np.nanquantile(main.scores, 0.9) > 6:  # the scale alone sets it apart from the ratings
        heaped = (away == 0).mean() > 0.4
        return bool(peak > max(slope, 2 / np.sqrt(len(away))) or (heaped and slope < max(0.3, peak)))
    return bool(peak > max(slope, 0.2, 3.5 / np.sqrt(len(away))))
