"""What the columns beside the keys hold: ratings, other answers, or facts about products and people."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from palate.arrays import Ints
from palate.errors import listing
from palate.reading.corrections import Role
from palate.reading.notes import Remedy
from palate.reading.roles.direction import is_ranking
from palate.reading.roles.just_about_right import ask_for_order, has_own_words
from palate.reading.roles.liking import (
    LIKING_KINDS,
    evidence_of_liking,
    numbers_rows,
    own_evidence,
    require_liking,
)
from palate.reading.roles.personal import anonymous_answers
from palate.reading.roles.plan import TablePlan
from palate.reading.table.column import Column, combine, determines
from palate.reading.table.table import names_of
from palate.reading.vocabulary import RATING_KINDS, attribute_of, fold, says_liking
from palate.study.questionnaire import Evidence

LEAST_PEAK = 0.2  # the correlation of liking with nearness to the middle answer
MOST_SCALE_WORDS = 11
_ORDER = (*RATING_KINDS[:3], "value", *RATING_KINDS[3:])
MOST_RIVALS = 5
FEWEST_LETTERS = 3  # of an attribute's name, where its ideal's heading cuts it short
T = TypeVar("T")
_NOTHING = ("admin", "result", "summary", "code", "id", "consumer", "position", "attribute", "part")


def precedence(column: Column) -> int:
    """Lowest for the best default aspect."""
    return _ORDER.index(column.kind) if column.kind in _ORDER else len(_ORDER)


def guess_roles(plan: TablePlan) -> None:
    """Give a role to every column that has none yet, in a study of liking."""
    if wanted := plan.corrections.aspect:
        plan.assign(
            Role.RATING, *[column for column in plan.free() if fold(column.name) == fold(wanted.strip())]
        )
    _take_known(plan)
    _pair_ideals(plan)
    chosen = bool(plan.having(Role.RATING))
    main = _main_rating(plan, plan.groups(Role.CONSUMER), plan.groups(Role.PRODUCT))
    require_liking(plan, main)
    describe_servings(plan)
    for column in plan.free():
        if role := _answer_role(plan, column, main):
            plan.assign(role, column)
    if worded := [column for column in plan.free() if not column.scored]:
        ask_for_order(plan, worded)
    _place_unknown(plan, main)
    if not chosen and evidence_of_liking(plan, main) != Evidence.ASSUMED:
        _ask_about_main(plan, main)


def describe_servings(plan: TablePlan) -> None:
    """Give their roles to the columns that are no answers: the serving order, and facts about people and products."""
    plan.assign(
        Role.POSITION, *[c for c in plan.free("position") if c.scored and not plan.having(Role.POSITION)][:1]
    )
    people, products = plan.groups(Role.CONSUMER), plan.groups(Role.PRODUCT)
    set_aside = [c for c in plan.having(Role.IGNORE, Role.REPLICATE) if c.kind in ("session", "day")]
    batches = combine([products, *plan.having(Role.SESSION), *set_aside], plan.rows)
    for column in plan.free():
        if numbers_rows(column):
            plan.leave("it only numbers the rows", column)
        elif role := _description_role(plan, column, people, products, batches):
            plan.assign(role, column)


def _take_known(plan: TablePlan) -> None:
    """An answer that the study already has measures what it does there."""
    for column in plan.free():
        if (known := plan.recalled(column)) and (column.scored or column.ticked):
            plan.assign(Role(known.measure.role), column)


def _place_unknown(plan: TablePlan, main: Column) -> None:
    """The numbers that no heading or label explains. They are taken for likings only within a battery of them."""
    short = [column for column in plan.free() if _could_be_jar(column, main)]
    plan.assign(Role.JAR, *(short if plan.having(Role.JAR) else []))
    # A file that heads several columns as likings would have done so with all of them.
    marked = sum(says_liking(column.title) for column in plan.having(Role.RATING)) > 1
    alike = [c for c in plan.free() if _same_scale(c, main) and not attribute_of(c.name)[1]]
    named = [column for column in alike if column.kind in ("aspect", "score", "value")]
    if not marked:
        battery = named and not any(_falls(column, main) for column in alike)
        plan.assign(Role.RATING, *(alike if battery else named))
    if not (others := plan.free()):
        return

    def offer(label: str, role: Role, columns: list[Column]) -> Remedy | None:
        which = "They are" if columns == others else f"{names_of(columns, 2)}:"
        return (
            plan.notes.remedy(f"{which} {label}", role={c.name: role for c in columns}) if columns else None
        )

    offers = [
        offer("likings", Role.RATING, [column for column in others if column in alike]),
        offer("perceived intensities", Role.INTENSITY, others),
        offer("just-about-right", Role.JAR, [column for column in others if len(column.steps) <= 7]),
        offer("to be left out", Role.IGNORE, others),
    ]
    text = (
        f"Nothing says what {names_of(others, 4)} {'measures' if len(others) == 1 else 'measure'}. Such answers "
        "stand in the topline, and have no part in any winner, driver or advice."
    )
    plan.assign(Role.OTHER, *others)
    if set(others) <= set(alike):
        plan.notes.warn(text, *offers)
    elif evidence_of_liking(plan, main) != Evidence.ASSUMED:
        plan.notes.ask(text, *offers, confirm=("That is right", "other-answers"))


def _falls(column: Column, main: Column) -> bool:
    both = ~np.isnan(column.scores + main.scores)
    own, liking = column.scores[both], main.scores[both]
    return bool(
        len(own) > 2 and own.std() and liking.std() and np.corrcoef(own, liking)[0, 1] < -2 / len(own) ** 0.5
    )


def _could_be_jar(column: Column, main: Column) -> bool:
    """On five points with most answers in the middle three, beside a liking on a longer scale."""
    middling = np.isin(column.scores, (2, 3, 4)).sum() > 0.7 * np.isfinite(column.scores).sum()
    return bool(set(column.steps.tolist()) <= {1, 2, 3, 4, 5} and main.steps.max(initial=0) > 6 and middling)


def _ask_about_main(plan: TablePlan, main: Column) -> None:
    """Several ratings, and no clear overall one among them."""
    rivals = [column for column in plan.having(Role.RATING) if column is not main]
    only_score = main.kind == "score" and all(rival.kind != "score" for rival in rivals)
    if rivals and not only_score and main.kind not in ("overall", "liking", "rank", "value"):
        plan.notes.ask(
            f'No heading speaks of overall liking, so "{main.name}" was taken for the main rating.',
            *(plan.notes.remedy(f'Use "{other.name}"', aspect=other.name) for other in rivals[-MOST_RIVALS:]),
        )


def _pair_ideals(plan: TablePlan) -> None:
    """`Sweetness` beside `Ideal sweetness` is a perceived intensity, and neither is a liking."""
    scored = {column: attribute_of(column.name) for column in plan.free() if column.scored}
    perceived = {column: name for column, (name, ideal) in scored.items() if not ideal}
    for ideal in [column for column in scored if column not in perceived]:
        if own := perceived_for(ideal.name, {column.name: column for column in perceived}):
            plan.assign(Role.IDEAL, ideal)
            plan.assign(Role.INTENSITY, own)


def perceived_for(ideal: str, perceived: Mapping[str, T]) -> T | None:
    """Of the perceived intensities, by heading, the one whose ideal this heading asks for, as `id_bitt` does."""
    wanted = attribute_of(ideal)[0]
    names = {attribute_of(heading)[0]: each for heading, each in reversed(list(perceived.items()))}
    longer = [
        each for name, each in names.items() if len(wanted) >= FEWEST_LETTERS and name.startswith(wanted)
    ]
    return names.get(wanted) or (longer[0] if len(longer) == 1 else None)


def _main_rating(plan: TablePlan, people: Ints, products: Ints) -> Column:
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
        return [c for c in plan.free(*kinds) if len(c.answers) and not c.wording.jar and not numbers_rows(c)]

    def fixed(column: Column) -> bool:
        return column.constant_within(people) or column.constant_within(products)

    given = plan.having(Role.RATING)
    labelled = [column for column in answered("") if column.wording.topic == "liking"]
    best = min(given or answered(*_ORDER), key=order, default=None)
    if labelled and not given and (best is None or best.kind not in LIKING_KINDS):
        best = labelled[0]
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


def _description_role(
    plan: TablePlan, column: Column, people: Ints, products: Ints, batches: Ints
) -> Role | None:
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


def _answer_role(plan: TablePlan, column: Column, main: Column) -> Role | None:
    """None where neither its heading, its labels nor its numbers say."""
    liking = own_evidence(plan, column) != Evidence.ASSUMED
    if column.kind == "cata" or (column.ticked and not (liking and column.kind != "liking of")):
        return Role.CATA
    if has_own_words(column):
        return None
    if not column.scored:
        scale = column.kind in (*_ORDER, "jar") and len(column.labels) <= MOST_SCALE_WORDS
        if scale and anonymous_answers(column, plan.groups(Role.CONSUMER)):
            plan.notes.warn(
                f'"{column.name}" was left out, as its answers are not a known scale: '
                f"{listing(column.labels, 4)}.",
                plan.offer("Give them numbers", column, Role.JAR if column.kind == "jar" else Role.RATING),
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
    if liking:
        return Role.RATING
    if _peaks_in_the_middle(column, main):
        return Role.JAR
    if column.kind == "intensity":
        return Role.INTENSITY
    categories = column.wording.labels and not column.wording.kind and not column.kind
    return (
        Role.IGNORE
        if categories or column.kind in ("product", "food", "session", "day", "replicate")
        else None
    )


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
