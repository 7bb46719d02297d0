"""Answers at each age of a product: in a column of ages, in the headings, or in the samples' names."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from palate.arrays import Floats
from palate.errors import listing
from palate.reading.corrections import Role
from palate.reading.layouts.matrix import assign_row_key
from palate.reading.layouts.products_in_headings import Heading
from palate.reading.layouts.stacking import find_attribute, spread_attributes, stack
from palate.reading.methods.servings import (
    across,
    down,
    maybe_one_product,
    people_in_headings,
    rates_liking,
    titled,
    with_answers,
)
from palate.reading.roles.keys import PRODUCT_KINDS, find_assessor, find_design_factor
from palate.reading.roles.liking import ANSWER_KINDS, own_evidence
from palate.reading.roles.plan import TablePlan
from palate.reading.study.ratings import Rated
from palate.reading.table.column import Column, determines
from palate.reading.table.numbers import number
from palate.reading.table.worded_scales import TICKS
from palate.reading.vocabulary import SESSION_KINDS, fold, has, says_liking, unaccented
from palate.study.questionnaire import Evidence, Measure, Question

UNITS = {
    "hours": "hours?|hrs?|h|heures?|horas?|stunden?",
    "days": "days?|d|j|jours?|dias?|tage?",
    "weeks": "weeks?|wks?|w|semaines?|semanas?|wochen?",
    "months": "months?|m|mo|mths?|mois|mes|meses|monate?",
    "years": "years?|yrs?|ans?|anos?|jahre?",
    "": "t|time",
}
NO_UNIT = "units of age"
_UNIT, _NUMBER = "|".join(UNITS.values()), r"-?\d+(?:[.,]\d+)?"
_AGED = re.compile(
    rf"(?<![a-z])({_UNIT})[ _.+]*({_NUMBER})(?!\d)|(?<![a-z\d])({_NUMBER})[ _]*({_UNIT})(?![a-z])",
    re.IGNORECASE,
)
_FRESH = "^(fresh|frais|fraiche|fresc[oa]|frisch|initial)$"
_SHELF_LIFE = "shelf ?life|duree de vie|vida util|haltbarkeit"
_STORED = rf"{_SHELF_LIFE}|stor(age|ed)|stockage|conservation|almacenamiento|lager\w*"
_ELAPSED = rf"^(age|time|temps|tiempo|zeit)( point| in)?( ({_UNIT}))?$|^({_UNIT})( old)?$"
_YES, _NO = (
    r"accept\w*|acepta\w*|akzept\w*|ok|pass",
    r"reject\w*|rejet\w*|rechaz\w*|ab(ge)?lehn\w*|unaccept\w*|fail|spoil\w*",
)
_CONDITION = (
    r"temp(erat\w+)?|conditions?|packag\w+|pack|emballage|envase|verpackung|atmosphere|humidity|batch|lot"
)
_LETTERED = ({"a": 1.0, "r": 0.0}, {"in": 1.0, "out": 0.0})
_WOULD = r"consommer\w*|(would|will) .*(eat|consume|drink|buy)|consume|consumiria"
LEAST_RISE = 0.15
"""Of the share who accept, from the younger half of the ages to the older, that puts the answers' meaning in doubt."""


class Aged(NamedTuple):
    """A text such as `Recipe A, day 7`, taken apart."""

    rest: str
    age: float
    unit: str


def aged(text: str) -> Aged | None:
    if np.isfinite(value := 0 if has(_FRESH, text) else number(text)):
        return Aged("", value, "")
    if not (found := _AGED.search(plain := unaccented(text))):
        return None
    text = text if len(text) == len(plain) else plain
    rest = f"{text[: found.start()]} {text[found.end() :]}".strip(" _-,.:()[]")
    return Aged(rest, number(found[2] or found[3]), _unit(found[1] or found[4]))


def _unit(text: str) -> str:
    return next((name for name, pattern in UNITS.items() if has(pattern, text)), "")


def _ages_down(plan: TablePlan) -> Column | None:
    if given := plan.having(Role.TIME):
        return given[0]
    person = find_assessor(plan)

    def holds_ages(column: Column) -> bool:
        labels = column.labels[:100]
        if column is person or column.ticked or not labels or has(_CONDITION, column.heading):
            return False
        if column.kind == "demographic" and not has(_STORED, column.heading) and person:
            return has(_ELAPSED, column.heading) and not determines(person, column)
        if has(f"{_STORED}|{_ELAPSED}", column.heading):
            return 2 * sum(aged(text) is not None for text in labels) > len(labels)
        return (
            not column.scored and all(found := list(map(aged, labels))) and any(a and a.unit for a in found)
        )

    columns = [c for c in plan.columns[:60] if plan.roles.get(c) in (None, Role.PRODUCT) and holds_ages(c)]
    return min(columns, key=lambda c: (not has(_STORED, c.heading), len(c.labels) < 2), default=None)


def _ages_across(plan: TablePlan) -> dict[Column, Aged]:
    found = {column: aged(f"{column.above} {column.heading}".strip()) for column in plan.free()[:400]}
    ages = {column: each for column, each in found.items() if each}
    return ages if len({each.age for each in ages.values()}) > 1 else {}


def _says_verdict(column: Column) -> bool:
    lettered = len(column.labels) == 2 and set(map(fold, column.labels)) in map(set, _LETTERED)
    return lettered or has(f"{_YES}|{_NO}|{_WOULD}", f"{column.title} {' '.join(column.labels[:4])}")


def _is_binary(column: Column) -> bool:
    worded = not column.scored and 0 < len(column.answers) < 9
    coded = set(column.steps) == {1, 2} and not column.wording.jar
    return (
        column.ticked or coded or (worded and 2 * np.isfinite(_verdicts(column)).sum() > column.filled.sum())
    )


def is_shelf_life(plan: TablePlan) -> bool:
    """Verdicts at several ages, or any answers where the file says what it is."""
    ages, headed = _ages_down(plan), _ages_across(plan)
    dated = len(headed) > 2 and any(each.unit or each.age == 0 for each in headed.values())
    if not (ages or dated) or titled(plan, _SHELF_LIFE):
        return bool(ages or dated)
    binary = [column for column in plan.free() if column is not ages and _is_binary(column)]
    if ages is None:
        return set(headed) <= set(binary) and not find_attribute(plan)
    if people_in_headings(plan):
        return len(binary) > 2 and len(ages.labels) > 2
    unnamed = not [column for column in plan.free(*PRODUCT_KINDS) if column is not ages]
    if rates_liking(plan) or len(binary) > 2:
        stated = has(_STORED, ages.heading) or _starts_fresh(ages)
        return stated and (
            (unnamed and ages.kind != "product") or any(_says_verdict(column) for column in binary)
        )
    return len(ages.labels) > 2 and (any(map(_says_verdict, binary)) or (unnamed and _starts_fresh(ages)))


def may_be_shelf_life(plan: TablePlan) -> bool:
    if ages := _ages_down(plan):
        return len(ages.labels) > 2 and (has(_STORED, ages.heading) or _starts_fresh(ages))
    headed = _ages_across(plan).values()
    return sum(bool(each.unit) for each in headed) > 2 and min(each.age for each in headed) == 0


def _starts_fresh(ages: Column) -> bool:
    return any((found := aged(text)) and found.age == 0 for text in ages.labels[:100])


def read_shelf_life(plan: TablePlan) -> Rated:
    ages = _unfold(plan)
    people, times = plan.groups(Role.CONSUMER), _ages(plan, ages)
    answers = [
        column
        for column in plan.columns
        if plan.roles.get(column) == Role.VALUE
        or (column not in plan.roles and (column.kind in ANSWER_KINDS or _says_verdict(column)))
    ]
    binary = [c for c in answers if _is_binary(c) and (_says_verdict(c) or not c.constant_within(people))]
    verdicts = [c for c in binary if c in plan.roles] or list(filter(_says_verdict, binary)) or binary
    if len(verdicts) > 1:
        raise plan.notes.refusal(
            "Which column says whether each sample was accepted?",
            *(plan.offer(f'"{column.name}"', column, Role.VALUE) for column in verdicts[:12]),
        )
    own = dict([times])
    for column in verdicts:
        plan.assign(Role.VALUE, column)
        own |= _accepted(plan, column, times[1])
    samples = plan.groups(Role.PRODUCT, Role.TIME)
    for column in [c for c in answers if c.scored and c not in binary]:
        if column.constant_within(samples) and np.ptp(column.steps):
            plan.leave("it is the same for everyone who had a sample", column)
        elif not column.constant_within(people):
            liked = own_evidence(plan, column) != Evidence.ASSUMED
            plan.roles[column] = Role.RATING if liked else Role.OTHER
    if not (verdicts or plan.having(Role.RATING, Role.OTHER, Role.INTENSITY)):
        raise plan.notes.refusal(
            'There are no answers. Add a column "Accept" with yes or no, or a column of scores.',
            plan.notes.control("word"),
        )
    rated = with_answers(plan, own)
    return replace(rated, questionnaire=rated.questionnaire.without_winner())


def _unfold(plan: TablePlan) -> Column:
    """Give the plan a row for each person, product and age, and return the column of ages."""
    ages, headed = _ages_down(plan), _ages_across(plan)
    if ages is None and not headed:
        raise plan.notes.refusal(
            'No column holds the samples\' ages. Add one such as "Day", with 0 for the fresh product.',
            plan.notes.control("role", "COLUMN=time"),
        )
    if ages is None or (len(headed) > 2 and ages not in plan.roles and not ages.recurs):
        plan.assign(Role.VALUE, *headed)
        assign_row_key(plan, Role.CONSUMER)
        stack(plan, {column: _heading(column, each) for column, each in headed.items()}, Role.TIME)
        plan.layout, ages = "consumer-rows", plan.having(Role.TIME)[0]
    plan.roles[ages] = Role.TIME
    for column in plan.free(*PRODUCT_KINDS, *SESSION_KINDS, "id"):
        if determines(column, ages) and len(column.labels) > 1 and column is not find_assessor(plan):
            plan.leave("it stands for the sample's age", column)
    stems = [found.rest if (found := aged(text)) else "" for text in ages.labels]
    if len(set(stems) - {""}) > 1 and not plan.free("product"):
        index = {text: at for at, text in enumerate(ages.labels, 1)}
        plan.derive(
            Role.PRODUCT, "Product", ["", *stems], np.array([index.get(text, 0) for text in ages.text])
        )
    if conditions := [c for c in plan.free() if has(_CONDITION, c.heading) and c.recurs and c.filled.all()]:
        plan.assign(
            Role.PRODUCT,
            *([] if plan.having(Role.PRODUCT) else plan.free("product", "food")[:1]),
            *conditions,
        )
    people = [column for column in plan.free() if column.scored or _is_binary(column)]
    if not find_assessor(plan) and len(people) > 2 and plan.rows < 10 * len(people):
        plan.assign(Role.VALUE, *people)
        maybe_one_product(plan)
        across(plan, {column: Heading(column.name, "Answer") for column in people}, Role.CONSUMER)
    else:
        down(plan, one_product=True)
    keys = plan.having(Role.CONSUMER, Role.PRODUCT, Role.SESSION, Role.TIME)
    if not find_attribute(plan) and (factor := find_design_factor(plan, keys)):
        plan.assign(Role.PRODUCT, factor)
        plan.notes.ask(
            f'"{factor.name}" tells samples of one age apart, so it was read as part of the product.',
            plan.offer("It is a replicate", factor, Role.SESSION),
        )
    if find_attribute(plan):
        spread_attributes(plan)
    return plan.having(Role.TIME)[0]


def _heading(column: Column, found: Aged) -> Heading:
    """What is left of a heading beside its age is the question, or else the product."""
    asks = has(f"{_YES}|{_NO}|{_WOULD}", found.rest) or says_liking(found.rest) or column.kind == "aspect"
    return Heading(
        f"{'' if asks else found.rest} {found.unit or 't'} {found.age:g}", found.rest if asks else "Answer"
    )


def _ages(plan: TablePlan, column: Column) -> tuple[Question, Floats]:
    found = {text: each for text in column.labels if (each := aged(text))}
    ages = np.array([found[text].age if text in found else np.nan for text in column.text])
    plan.refuse(
        column, np.isnan(ages), "The age is missing or no number", ". Give it as a number, such as 14."
    )
    plan.refuse(column, ages < 0, "The age is below 0", ". Count it from the fresh product, which is 0.")
    if len(units := {each.unit for each in found.values() if each.age} - {""}) > 1:
        raise plan.notes.refusal(f"The ages are in {listing(sorted(units))}. Give them all in one unit.")
    if len(set(ages)) < 2:
        raise plan.notes.refusal(
            f"Every sample has the age {ages[0]:g}. A shelf life needs samples of several ages."
        )
    unit = min(units, default=_unit(column.heading)) or NO_UNIT
    return plan.question(column, unit, Measure.AGE), ages


def _verdicts(column: Column) -> Floats:
    """1 for yes or accept, 0 for no or reject."""
    two_is_no = set(column.steps) == {1, 2}

    lettered = next((each for each in _LETTERED if set(map(fold, column.labels)) <= set(each)), {})

    def meaning(text: str) -> float:
        if lettered:
            return lettered[fold(text)]
        if np.isfinite(value := number(text)):
            return {1.0: 1.0, 2.0 * two_is_no: 0.0}.get(float(value), np.nan)
        if has(f"{_NO}|^(not|non?|nicht) ", text):
            return 0
        return 1 if has(_YES, text) else TICKS.get(text.casefold(), np.nan)

    meanings = np.full(len(column.lexicon.texts), np.nan)
    for code in column.answers:
        text, value = column.lexicon.texts[code], column.lexicon.values[code]
        meanings[code] = meaning(column.key.get(text) or (f"{value:g}" if np.isfinite(value) else text))
    return meanings[column.codes]


def _accepted(plan: TablePlan, column: Column, ages: Floats) -> dict[Question, Floats]:
    """`best` is `high` where yes or 1 means that a sample is accepted."""
    values, given = _verdicts(column), {fold(name): end for name, end in plan.corrections.best.items()}
    unread = column.filled & np.isnan(values)
    plan.refuse(
        column, unread, f"{listing(set(column.text[unread]), 3)} is neither yes nor no", ". Correct it."
    )
    worded = has(f"{_YES}|{_NO}", " ".join([*column.labels, *column.key.values()]))
    said = None if plan.having(Role.RATING) or rates_liking(plan) else given.get("")
    turned = (
        said == "low" if said else has(_NO, column.heading) and not worded and not has(_YES, column.heading)
    )
    values = 1 - values if turned else values
    older, known = ages > np.median(np.unique(ages)), np.isfinite(values)
    if not (said or worded) and (older & known).any() and (~older & known).any():
        rise = values[older & known].mean() - values[~older & known].mean()
        meant = (
            f'A yes or a 1 in "{column.name}" was read as {"rejecting" if turned else "accepting"} the sample'
        )
        ends = [
            plan.notes.remedy(f"It means {verb}", best=end)
            for verb, end in (("accept", "high"), ("reject", "low"))
        ]
        if rise > LEAST_RISE:
            plan.notes.require(
                f"{meant}, but then more people accept the older samples. What does it mean?", *ends
            )
        elif not _says_verdict(column):
            plan.notes.warn(f"{meant}.", ends[1])
    return {plan.question(column, "accepted", Measure.ACCEPTANCE): values}
