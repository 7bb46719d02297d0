"""How each person arranged the products: in groups (free sorting), or on a sheet (napping)."""

import re

import numpy as np
import pandas as pd

from palate import limits
from palate.errors import listing
from palate.reading.comments.columns import COMMENTS
from palate.reading.corrections import Role
from palate.reading.layouts.products_in_headings import Heading
from palate.reading.layouts.stacking import stack
from palate.reading.methods.servings import across, down, rates_liking, titled, with_answers
from palate.reading.roles import answers
from palate.reading.roles.cell_evidence import MOST, mostly
from palate.reading.roles.keys import find_assessor, find_product
from palate.reading.roles.liking import ANSWER_KINDS
from palate.reading.roles.plan import TablePlan
from palate.reading.study.ratings import Rated
from palate.reading.table.anonymous import plain_codes
from palate.reading.table.column import Column, combine
from palate.reading.vocabulary import BETWEEN_TERMS, fold, has, person_label
from palate.study.questionnaire import Measure

FEWEST_SORTERS = 5
_AXIS = re.compile(
    r"(?<![a-z])(?:coord[a-z]*[ _.]*)?([xy])(?:[ _.]*(?:coord[a-z]*|axis|pos[a-z]*|\(?[cm]m\)?))?(?![a-z])",
    re.IGNORECASE,
)
_AXIS_NAMES = {"X": "abscisse|abscisa|horizontal", "Y": "ordonn[ée]e|ordenada|vertical"}
_NUMBERED_PILE = r"^(g|group|pile|groupe|grupo|gruppe) (\d+|[a-z])$"
_SORTING = "sorting|sorted groups|free sort|tri libre|sortierung"
_PILE = "^(sort(ing)? )?(group|pile|cluster|groupe|grupo|gruppe)( (no|nr|id|number|label|name))?$"
_LISTS = "samples?|products?|echantillons|produits|muestras|productos|proben|produkte"
_WORDS = r"words?|descri\w+|labels?|mots|palabras|begriffe|attributes"
_MERE_CODE = re.compile(r"(?:g|gr|grp|group|groupe|grupo|gruppe|pile)?[ _.]?(?:\d+|[a-z])", re.IGNORECASE)


def _coordinates(plan: TablePlan, paired: bool = True) -> dict[Column, Heading]:
    """The columns whose headings differ only in an X and a Y, or which the user marked as the two values."""
    if len(given := plan.having(Role.VALUE)) == 2:
        return {column: Heading("", axis) for column, axis in zip(given, "xy", strict=True)}
    found = {}
    for column in [c for c in plan.columns if c.scored and plan.roles.get(c) in (None, Role.VALUE)]:
        title = re.sub(r"(?<=[a-z])(?=[XY]$)", " ", f"{column.above} {column.heading}".strip())
        for letter, pattern in _AXIS_NAMES.items():
            title = re.sub(pattern, letter, title, flags=re.IGNORECASE)
        if axis := _AXIS.search(title):
            found[column] = Heading(
                f"{title[: axis.start()]}{title[axis.end() :]}".strip(" _.-"), axis[1].lower()
            )
    if not paired:
        return found
    pairs = set(found.values())
    return {
        column: each for column, each in found.items() if {Heading(each.item, axis) for axis in "xy"} <= pairs
    }


def is_napping(plan: TablePlan) -> bool:
    if not (headings := _coordinates(plan)) or plan.having(Role.VALUE) or rates_liking(plan):
        return False
    others = [c for c in plan.free(*ANSWER_KINDS) if c.scored and c not in headings]
    long = (find_assessor(plan) or plan.free("part")) and plan.free("product", "food", "code")
    return len(others) <= 1 and (len(headings) > 2 or bool(long) or titled(plan, "napping|projective"))


def read_napping(plan: TablePlan) -> Rated:
    if not (headings := _coordinates(plan)):
        raise plan.notes.refusal(
            'There are no coordinates. Add the columns "X" and "Y", or a pair such as "X1" and "Y1" for each person.',
            plan.notes.control("role", "COLUMN=value"),
        )
    if lone := [column.name for column in _coordinates(plan, paired=False) if column not in headings]:
        raise plan.notes.refusal(
            f"{listing(lone)} has no partner with the other coordinate. Add it, or leave that column out.",
            plan.notes.remedy("Leave it out", role=dict.fromkeys(lone, Role.IGNORE)),
        )
    if len(headings) > 2:
        columns = sorted(across(plan, headings), key=lambda column: column.heading)
    else:
        plan.assign(Role.VALUE, *(columns := sorted(headings, key=lambda column: headings[column].aspect)))
        _take_words(plan)
        down(plan)
    plan.assign(Role.VALUE, *columns)
    x, y = (answers.scores(plan, column) for column in columns)
    if (half := np.isnan(x) != np.isnan(y)).any():
        plan.notes.warn(
            f"Left out, as only one of the two coordinates is given: {plan.table.where(columns[0], half)}."
        )
    x, y = np.where(half, np.nan, [x, y])
    _check_sheets(plan)
    own = {
        plan.question(c, name, Measure.COORDINATE): v
        for c, name, v in zip(columns, "xy", (x, y), strict=True)
    }
    return with_answers(plan, own)


def _piles(plan: TablePlan) -> list[Column]:
    return plan.having(Role.VALUE) or [column for column in plan.free() if has(_PILE, column.heading)]


def _sorters(plan: TablePlan) -> list[Column]:
    """In a wide table: all but the column that names the rows."""
    named = plan.having(Role.CONSUMER, Role.PRODUCT) or plan.free("product")
    corner = named[0] if named else None
    free = [
        column
        for column in plan.free()[not named :]
        if column.labels and column is not corner and not has("groups", column.heading)
    ]
    return plan.having(Role.VALUE) or [
        column
        for column in free
        if column.kind not in ("demographic", "personal", "admin", "session", "replicate")
    ]


def is_sorting(plan: TablePlan) -> bool:
    if rates_liking(plan):
        return False
    if titled(plan, _SORTING):
        return True
    person = find_assessor(plan)
    if person and len(_lists_across(plan)) > 1:
        return True
    if (
        person
        and (piles := _piles(plan)[:1])
        and piles[0] not in plan.roles
        and (plan.free("product", "food", "code") or any(has(_LISTS, c.heading) for c in plan.free()))
    ):
        scores = [c for c in plan.free(*ANSWER_KINDS) if c.scored and c is not piles[0]]
        return not scores and not piles[0].constant_within(person.codes)
    columns, people_down = _sorters(plan), plan.columns[0].kind == "consumer"
    if people_down or plan.rows > limits.ARRANGED_PRODUCTS or len(columns) < FEWEST_SORTERS:
        texts = [text for column in columns[:20] for text in column.labels[:20]]
        return people_down and len(columns) > 2 and mostly(lambda text: has(_NUMBERED_PILE, text), texts)
    if not all(len(column.labels) < len(column) for column in columns[:: 1 + len(columns) // 3]):
        return False
    headings = [column.heading for column in columns]
    people = mostly(person_label, headings, MOST)
    if plan.notes.table == "products" and not people:  # design factors have levels such as A, B or 1, 2
        return False
    people |= len(plain_codes(headings)) == len(headings)
    worded = [c for c in columns if not c.scored and not c.ticked and not c.wording.kind]
    coded = mostly(_MERE_CODE.fullmatch, [text for column in worded for text in column.labels])
    if len(worded) >= MOST * len(columns):
        return (people or coded) and (
            coded or len({text for column in worded for text in column.labels}) > 12
        )
    varied = len({len(column.steps) for column in columns}) > 1
    return varied and _numbered_as_groups(columns) and sum(map(_in_turn, columns)) >= 0.8 * len(columns)


def _numbered_as_groups(columns: list[Column]) -> bool:
    """Whether nearly everyone used each number from 1 to their highest, and some twice."""
    whole = [
        np.array_equal(c.steps, np.arange(1, len(c.steps) + 1)) and 1 < len(c.steps) < len(c) for c in columns
    ]
    return bool(np.mean(whole) >= 0.9)


def _in_turn(column: Column) -> bool:
    return bool((np.diff(pd.unique(column.numbers[np.isfinite(column.numbers)])) > 0).all())


def may_be_sorting(plan: TablePlan) -> bool:
    wide = [column for column in plan.table.columns[1:] if column.scored]
    return (
        len(wide) >= max(FEWEST_SORTERS, len(plan.table.lines) / 2)
        and not rates_liking(plan)
        and _numbered_as_groups(wide)
    )


def _lists_across(plan: TablePlan) -> list[Column]:
    """A column for each group, whose cells list its products."""
    headed = [column for column in plan.free() if has(_NUMBERED_PILE, column.heading)]
    return headed if any(BETWEEN_TERMS.search(text) for column in headed for text in column.labels) else []


def _one_product_a_row(plan: TablePlan, column: Column) -> None:
    """Where its cells are lists, and not names with a comma: there are then fewer parts than lists."""
    lists = {text: list(filter(None, BETWEEN_TERMS.split(text))) for text in ("", *column.labels)}
    if len(names := sorted({name for each in lists.values() for name in each})) >= len(column.labels):
        return
    served = [(row, names.index(name)) for row, text in enumerate(column.text) for name in lists[text]]
    rows, index = np.transpose(served)
    plan.roles[column] = Role.OPTION
    plan.reshape(rows, without=[column])
    plan.derive(Role.PRODUCT, "Product", names, index)


def read_sorting(plan: TablePlan) -> Rated:
    person = find_assessor(plan)
    if person and (lists := _lists_across(plan)):
        plan.assign(Role.OPTION, *lists)
        _one_product_a_row(
            plan, *stack(plan, {column: Heading(column.heading, "Samples") for column in lists}, Role.VALUE)
        )
    elif person and (listed := [c for c in plan.free("product", "") if has(_LISTS, c.heading)]):
        _one_product_a_row(plan, listed[0])
    if {fold(text) for text in plan.columns[0].labels} == {
        fold(column.heading) for column in plan.columns[1:]
    }:
        raise plan.notes.refusal(
            "This is a table of products by products. Palate needs each person's own groups."
        )
    person = find_assessor(plan)
    if person and (
        plan.free("product") or plan.having(Role.PRODUCT) or (person.recurs and find_product(plan, person))
    ):
        piles = (
            _piles(plan)[:1]
            or [column for column in plan.free("", "value", "result", "cata") if column.labels][:1]
        )
        if not piles:
            raise plan.notes.refusal(
                'No column holds the groups. Add one called "Group".',
                plan.notes.control("role", "COLUMN=value"),
            )
        plan.assign(Role.VALUE, pile := piles[0])
        _take_words(plan)
        down(plan)
    elif columns := _sorters(plan):
        (pile,) = across(plan, {column: Heading(column.name, "Group") for column in columns})
        plan.assign(Role.VALUE, pile)
    else:
        raise plan.notes.refusal(
            "There are no groups. Add a column for each person, with the group of each product."
        )
    _check_sheets(plan)
    labels = pd.Series(pile.text).map({text: fold(text) for text in pile.labels}).where(pile.filled)
    sheets = plan.groups(Role.CONSUMER, Role.SESSION)
    groups = pd.Series(combine([sheets, pd.factorize(labels)[0] + 1], plan.rows)).where(pile.filled)
    words = ["" if _MERE_CODE.fullmatch(text) else text for text in pile.labels]
    if any(words) and not plan.having(Role.COMMENT):
        index = pd.Index(pile.labels).get_indexer(pd.Index(pile.text)) + 1
        plan.derive(Role.COMMENT, "Words", ["", *words], index, beside=pile)
        plan.columns.remove(pile)  # or its words would pass for answers that are safe to save
    return with_answers(
        plan,
        {plan.question(pile, "group", Measure.GROUP): groups.groupby(sheets).rank(method="dense").to_numpy()},
    )


def _take_words(plan: TablePlan) -> None:
    """The words that describe a group or a place are a part of the method, unlike a comment."""
    words = [
        c for c in plan.free() if has(_WORDS, c.heading) and not has(COMMENTS, c.heading) and not c.scored
    ]
    plan.assign(Role.COMMENT, *(column for column in words if column.labels and column.kind != "product"))


def _check_sheets(plan: TablePlan) -> None:
    products, sheets = (
        int(plan.groups(*roles).max()) + 1 for roles in ([Role.PRODUCT], [Role.CONSUMER, Role.SESSION])
    )
    limits.check(products, limits.ARRANGED_PRODUCTS, "products", plan.notes.source)
    limits.check(
        sheets * products**2, limits.ARRANGED_PAIRS, "pairs of products, over all people", plan.notes.source
    )
    twice = pd.Series(plan.groups(Role.CONSUMER, Role.SESSION, Role.PRODUCT)).duplicated().to_numpy()
    plan.refuse(
        plan.having(Role.VALUE)[0],
        twice,
        "Someone has the same product twice",
        ". Remove one, or add a column for the replicate.",
    )
