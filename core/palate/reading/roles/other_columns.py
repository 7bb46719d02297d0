"""What the columns beside the keys hold: ratings, other answers, or facts about products and people."""

import numpy as np

from palate.arrays import Ints
from palate.errors import counted, listing
from palate.reading.corrections import Role
from palate.reading.roles.direction import is_ranking
from palate.reading.roles.personal import anonymous_answers
from palate.reading.roles.plan import Plan
from palate.reading.table.column import Column, combine, determines
from palate.reading.vocabulary import RATING_KINDS, attribute_of, fold

LEAST_PEAK = 0.2  # the correlation of liking with nearness to the middle answer
MOST_SCALE_WORDS = 11
_ORDER = (*RATING_KINDS[:3], "value", *RATING_KINDS[3:])
MOST_RIVALS = 5
MOST_ASSESSORS, FEWEST_ATTRIBUTES = 25, 5
_NOTHING = ("admin", "result", "summary", "code", "id", "consumer", "position", "attribute", "part")


def precedence(column: Column) -> int:
    """Lowest for the best default aspect."""
    return _ORDER.index(column.kind) if column.kind in _ORDER else len(_ORDER)


def guess_roles(plan: Plan) -> None:
    """Give a role to every column that has none yet."""
    plan.assign(
        Role.POSITION, *[c for c in plan.free("position") if c.scored and not plan.having(Role.POSITION)][:1]
    )
    if wanted := plan.corrections.aspect:
        plan.assign(
            Role.RATING, *[column for column in plan.free() if fold(column.name) == fold(wanted.strip())]
        )
    _pair_ideals(plan)
    _ask_about_profile(plan)
    people, products = plan.groups(Role.CONSUMER), plan.groups(Role.PRODUCT)
    chosen = bool(plan.having(Role.RATING))
    main = _main_rating(plan, people, products)
    set_aside = [c for c in plan.having(Role.IGNORE, Role.REPLICATE) if c.kind in ("session", "day")]
    batches = combine([products, *plan.having(Role.SESSION), *set_aside], plan.rows)
    for column in plan.free():
        plan.assign(
            _description_role(plan, column, people, products, batches) or _answer_role(plan, column, main),
            column,
        )
    if not chosen:
        _ask_about_main(plan, main)


def _ask_about_main(plan: Plan, main: Column) -> None:
    """Several ratings, and no clear overall one among them."""
    rivals = [column for column in plan.having(Role.RATING) if column is not main]
    only_score = main.kind == "score" and all(rival.kind != "score" for rival in rivals)
    if rivals and not only_score and main.kind not in ("overall", "liking", "rank", "value"):
        plan.notes.ask(
            f'No heading speaks of overall liking, so "{main.name}" was taken for the main rating.',
            *(plan.notes.remedy(f'Use "{other.name}"', aspect=other.name) for other in rivals[-MOST_RIVALS:]),
        )


def _pair_ideals(plan: Plan) -> None:
    """`Sweetness` beside `Ideal sweetness` is a perceived intensity, and neither is a liking."""
    scored = {column: attribute_of(column.name) for column in plan.free() if column.scored}
    for ideal, (attribute, asks_ideal) in scored.items():
        if asks_ideal and (own := [column for column, asks in scored.items() if asks == (attribute, False)]):
            plan.assign(Role.IDEAL, ideal)
            plan.assign(Role.INTENSITY, own[0])


def _ask_about_profile(plan: Plan) -> None:
    """A few people who score many attributes, none of them a liking, are a trained panel."""
    scored = [
        column for column in plan.free("", "intensity", "aspect") if column.scored and len(column.steps) > 2
    ]
    liking = plan.having(Role.RATING) or plan.free(
        "overall", "liking", "liking of", "intent", "score", "value"
    )
    people, unnamed = plan.groups(Role.CONSUMER).max() + 1, sum(column.kind != "aspect" for column in scored)
    if (
        not liking
        and people <= MOST_ASSESSORS
        and len(scored) >= FEWEST_ATTRIBUTES
        and 2 * unnamed > len(scored)
    ):
        plan.notes.require(
            f"{counted(people, 'person', 'people')} scored {len(scored):,} attributes, and no heading speaks of "
            "liking. Is this a trained panel's profile?",
            plan.notes.remedy("Yes, it is a profile", profile=True),
            confirm=("No, these are consumers' liking", "liking"),
        )


def _main_rating(plan: Plan, people: Ints, products: Ints) -> Column:
    """Overall liking, if there is one. It is what the other answers are compared with."""
    sittings = plan.groups(Role.CONSUMER, Role.SESSION)

    def order(column: Column) -> tuple[bool, bool, int, bool]:
        false_rank = column.kind == "rank" and not is_ranking(column.scores, sittings)
        worded = not column.scored and (
            len(column.labels) > MOST_SCALE_WORDS or precedence(column) > 1 or fixed(column)
        )
        return (
            worded or false_rank,
            fixed(column) and precedence(column) > 1,
            precedence(column),
            fixed(column),
        )

    def answered(*kinds: str) -> list[Column]:
        return [c for c in plan.free(*kinds) if len(c.answers) and not c.wording.jar]

    def fixed(column: Column) -> bool:
        return column.constant_within(people) or column.constant_within(products)

    given = plan.having(Role.RATING)
    best = min(given or answered(*_ORDER), key=order, default=None)
    if best and (given or not order(best)[0]):
        plan.assign(Role.RATING, best)
        return best
    unnamed = answered("", "intensity", "tally")
    varying = [column for column in unnamed if not fixed(column)] or unnamed
    scored = sorted(
        (c for c in varying if c.scored),
        key=lambda c: (c.wording.kind != "liking", len(c.steps) < 3, len(c.steps) == len(c)),
    )
    main = next(iter([*scored, *filter(None, [best]), *varying[::-1]]), None)
    if main is None or not main.kind:
        plan.refuse_empty("overall", "liking")
    if main is None:
        raise plan.no_ratings()
    plan.assign(Role.RATING, main)
    return main


def _description_role(plan: Plan, column: Column, people: Ints, products: Ints, batches: Ints) -> Role | None:
    """The role of a column that is no answer about a serving."""
    if column.kind == "personal" or (column.kind == "name" and not determines(products, column)):
        return Role.PERSONAL
    if not len(column.answers) or column.kind in _NOTHING or not (column.heading or column.scored):
        return Role.DEMOGRAPHIC if column.kind == "part" and column.constant_within(people) else Role.IGNORE
    if len(column.labels) == 1 and column.codes.all():
        return Role.CATA if column.kind == "cata" else Role.IGNORE
    if column.kind in ("jar", "cata") and not column.constant_within(people):
        return None
    typed = any(column.name == other.name for other in plan.table.columns)
    once = plan.layout == "consumer-rows" and typed and determines(people, column)
    monadic = people.max() + 1 == plan.rows and column.kind in ("", "food", "day") and not column.ticked
    if (
        column.constant_within(people)
        or once
        or (monadic and not column.scored and not column.constant_within(products))
    ):
        return Role.DEMOGRAPHIC
    if column.constant_within(products):
        alias = column.kind in ("product", "name", "food") and determines(column, products)
        return Role.IGNORE if alias else Role.DESCRIPTOR
    if column.kind == "demographic":
        return Role.DEMOGRAPHIC
    # Measurements of each session's batch. Few people share a batch, so scores could agree by luck.
    measured = column.kind not in _ORDER[:5] and column.scored and len(column) > 3 * (batches.max() + 1)
    return Role.DESCRIPTOR if measured and column.constant_within(batches) else None


def _answer_role(plan: Plan, column: Column, main: Column) -> Role:
    offer = plan.offer
    if column.kind == "cata" or (column.ticked and column.kind not in ("overall", "liking", "intent")):
        return Role.CATA
    if not column.scored:
        scale = column.kind in (*_ORDER, "jar") and len(column.labels) <= MOST_SCALE_WORDS
        if scale and anonymous_answers(column, plan.groups(Role.CONSUMER)):
            plan.notes.warn(
                f'"{column.name}" was left out, as its answers are not a known scale: '
                f"{listing(column.labels, 4)}.",
                offer("Give them numbers", column, Role.JAR if column.kind == "jar" else Role.RATING),
            )
        return Role.IGNORE
    if column.kind == "jar" or column.wording.jar:
        return Role.JAR
    if column.kind == "rank":
        return (
            Role.RATING
            if is_ranking(column.scores, plan.groups(Role.CONSUMER, Role.SESSION))
            else Role.IGNORE
        )
    liking = column.kind in ("overall", "liking", "liking of", "intent")
    if liking or column.wording.kind in ("liking", "reversed"):
        return Role.RATING
    if _peaks_in_the_middle(column, main):
        return Role.JAR
    if column.kind == "intensity":
        return Role.INTENSITY
    if column.kind in ("aspect", "score", "", "value") and _same_scale(column, main):
        return Role.RATING
    if column.kind not in ("product", "food", "session", "day", "replicate"):
        plan.notes.ask(
            f'"{column.name}" was left out, as it does not look like a rating of liking.',
            offer("It is a rating", column, Role.RATING),
            offer("It is a perceived intensity", column, Role.INTENSITY),
            offer("It describes the product", column, Role.DESCRIPTOR),
            offer("It is just-about-right", column, Role.JAR) if len(column.steps) <= 7 else None,
        )
    return Role.IGNORE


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
    return bool(peak > max(slope, LEAST_PEAK, 3.5 / np.sqrt(len(away))))
