"""What consumers say of products beside liking: CATA terms and intensities, and those of their ideal product."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from palate.arrays import Floats, Mask
from palate.errors import counted, listing
from palate.reading.comments.columns import take_comments
from palate.reading.corrections import NONE, Role
from palate.reading.layouts.products_in_headings import split_headings
from palate.reading.layouts.stacking import stack
from palate.reading.roles import answers
from palate.reading.roles.off_scale import among_traits, without_strays
from palate.reading.roles.other_columns import perceived_for
from palate.reading.roles.plan import TablePlan
from palate.reading.roles.scales import own_scales
from palate.reading.study.descriptions import SOME_OVERLAP, find_key, overlap, state_roles
from palate.reading.study.ids import read_ids
from palate.reading.table.column import Column, unique_names
from palate.reading.vocabulary import fold, is_ideal
from palate.study.evident_scale import usual_ends
from palate.study.questionnaire import ANSWERS, Evidence, Measure, Question, Questionnaire
from palate.study.study import KEYS

UNANSWERED = "unanswered"


@dataclass(frozen=True, eq=False)
class Words:
    """The answers that are neither a liking nor just-about-right: a row for each row of a plan."""

    table: pd.DataFrame
    questionnaire: Questionnaire

    @property
    def coded(self) -> Floats:
        """The answers, with a number for each text. A time is no answer."""
        answers = self.table.drop(columns=list(self.questionnaire.columns(Measure.TIME, Measure.AGE)))
        texts = {
            name: answers[name].rank(method="dense") for name in self.questionnaire.columns(Measure.COMMENT)
        }
        return answers.assign(**texts).to_numpy(float)

    def renamed(self, taken: Sequence[str]) -> "Words":
        """Rename the columns, so that none has a name in `taken`."""
        names = dict(zip(self.table.columns, unique_names(self.table.columns, taken), strict=True))
        return Words(self.table.rename(columns=names), self.questionnaire.renamed(names, *ANSWERS))


def take_words(plan: TablePlan, given: Mapping[Question, Floats]) -> Words:
    """Read those columns. Rows of the product "Ideal" leave the plan, and become columns beside each person's own."""
    found: list[tuple[Question, Any]] = [*given.items()]
    found += [
        (plan.question(column, term, Measure.CATA, heading=""), ticks)
        for column in plan.having(Role.CATA)
        for term, ticks in answers.terms(plan, column).items()
    ]
    scores = {column: answers.scores(plan, column) for column in plan.having(Role.INTENSITY, Role.IDEAL)}
    if not plan.having(Role.TIME):
        scores |= answers.unticked_as_zero(plan, {c: scores[c] for c in plan.having(Role.INTENSITY)})
    if scores:
        scores = without_strays(plan, among_traits(scores, {c: _scale(plan, c)[0] for c in scores}))
    for column in plan.having(Role.OTHER):
        values, scale = answers.scores(plan, column), _scale(plan, column)[0]
        scores |= (
            without_strays(plan, among_traits({column: values}, {column: scale}))
            if _is_boxed(column)
            else {column: values}
        )
    found += [(_question(plan, c, c.name), scores[c]) for c in plan.having(Role.INTENSITY, Role.OTHER)]
    found += take_comments(plan)
    names = unique_names([question.column for question, _ in found])
    questions = [replace(question, column=name) for (question, _), name in zip(found, names, strict=True)]
    table = pd.DataFrame(
        {name: values for name, (_, values) in zip(names, found, strict=True)}, range(plan.rows)
    )
    perceived = {
        each.column: each.column for each in questions if each.measure in (Measure.CATA, Measure.INTENSITY)
    }
    for column in plan.having(Role.IDEAL):
        known = plan.recalled(column)
        if own := perceived.get(known.ideal_of or "" if known else "") or perceived_for(
            column.name, perceived
        ):
            questions.append(replace(_question(plan, column, column.name), ideal_of=own))
            table[column.name] = scores[column]
        else:
            plan.notes.warn(
                f'"{column.name}" was left out, as no perceived intensity has the same attribute.'
            )
            plan.notes.leave("column", [column.name], "no perceived intensity has the same attribute")
    if perceived and (imagined := _imagined(plan)).any():
        people = plan.groups(Role.CONSUMER)
        ideals = {
            name: f"{name} (ideal)" for name in perceived if name not in {each.ideal_of for each in questions}
        }
        theirs = table[list(ideals)][imagined].groupby(people[imagined]).first().reindex(people)
        questions += [
            Question(ideal, Measure.IDEAL, Evidence.LAYOUT, ideal_of=own) for own, ideal in ideals.items()
        ]
        table = pd.concat([table, theirs.rename(columns=ideals).set_axis(table.index)], axis=1)[~imagined]
        plan.spent.append(plan.columns[0].rows[imagined])
        plan.reshape(~imagined)
    return Words(table.reset_index(drop=True), Questionnaire(tuple(questions)))


def _scale(plan: TablePlan, column: Column) -> tuple[tuple[float, float] | None, Evidence]:
    return next((each for each in own_scales(plan, column) if each[0]), (None, Evidence.ASSUMED))


def _is_boxed(column: Column) -> bool:
    """Whether it is a scale of boxes, on which a code for no answer stands out. An amount may be of any size."""
    return column.whole and 0 < len(column.steps) <= 13 and bool(np.nanmedian(column.scores) <= 10)


def _question(plan: TablePlan, column: Column, name: str) -> Question:
    scale, by = _scale(plan, column)
    return plan.question(
        column, name, Measure(plan.roles[column]), scale=scale, scale_by=by, **answers.coding(plan, column)
    )


def _imagined(plan: TablePlan) -> Mask:
    """The rows that describe a person's ideal. A tasted product may be called Ideal too, and is liked as others are."""
    product, said, notes = plan.having(Role.PRODUCT)[0], plan.corrections.ideal, plan.notes
    named = [label for label in product.labels if (fold(label) == fold(said) if said else is_ideal(label))]
    rows = np.isin(product.text, named)
    if not rows.any() or rows.all() or (plan.verbatim and not said):
        return np.zeros(plan.rows, bool)
    ratings: Floats = next(
        (c.scores for c in plan.having(Role.RATING) if np.isfinite(c.scores[rows]).any()), np.empty(0)
    )
    if len(ratings) and not said:
        low, high = usual_ends(ratings)
        own = ratings[rows & np.isfinite(ratings)]
        tasted = max((own >= high - (high - low) / 7).mean(), (own <= low + (high - low) / 7).mean()) < 0.8
        notes.ask(
            f'"{named[0]}" has ratings, and was read as '
            f"{'a tasted product' if tasted else 'what each person imagines'}.",
            notes.remedy("It is a tasted product", ideal=NONE),
            notes.remedy("It is each person's ideal", ideal=named[0]),
            confirm=False,
        )
        if tasted:
            return np.zeros(plan.rows, bool)
    notes.guess(f'"{named[0]}" is each person\'s ideal, and not a product.')
    notes.leave(
        "product", named if len(ratings) else [], "it is each person's ideal, whose liking is not used"
    )
    return rows


def read_cata(plan: TablePlan, known: Mapping[str, list[str]], private: bool) -> tuple[Words, pd.DataFrame]:
    """Read a table of its own. `known` holds the rated ids by key.

    Returns:
        Its words, and the `consumer` and `product` of each row as this table has them.
    """
    people, products = (set(map(fold, known[key])) for key in ("consumer", "product"))
    plan.assign(Role.CONSUMER, *find_key(plan, Role.CONSUMER, people))
    key = find_key(plan, Role.PRODUCT, products)
    keyed = bool(key) and (key[0].kind == "product" or overlap(key[0].labels, products) > SOME_OVERLAP)
    plan.layout = plan.options.layout or ("long" if keyed else "consumer-rows")
    if plan.layout == "long":
        plan.assign(Role.PRODUCT, *key)
    elif headings := split_headings(plan.free(), [*known["product"], "Ideal", "ideal"]):
        plan.assign(Role.CATA, *headings)
        stack(plan, headings, Role.PRODUCT)
    for role in (Role.CONSUMER, Role.PRODUCT):
        if not plan.having(role):
            raise plan.no_column(role)
    plan.check_names()
    for column in plan.free():
        worded = column.kind in ("", "aspect", "intensity", "cata") and len(column.answers)
        ticked = column.ticked or column.kind == "cata" or set(column.steps) == {1, 2}
        role = Role.CATA if ticked else Role.INTENSITY if column.scored else Role.IGNORE
        plan.assign(role if worded else Role.IGNORE, column)
    state_roles(plan)
    if not plan.having(Role.CATA, Role.INTENSITY):
        raise plan.notes.refusal(
            "There are no columns of ticks. Add one for each term, with 1 where it was ticked."
        )
    words = take_words(plan, {})
    consumer = read_ids(plan, Role.CONSUMER, plan.groups(Role.PRODUCT), private)
    return words, pd.DataFrame(
        {"consumer": consumer, "product": read_ids(plan, Role.PRODUCT, plan.groups(Role.CONSUMER))}
    )


def beside(ratings: pd.DataFrame, words: Words, ids: pd.DataFrame, plan: TablePlan) -> Words:
    """The words in the rows of the ratings. Someone's second answer on a product goes with their second rating."""
    mine, theirs = (
        pd.MultiIndex.from_frame(each[KEYS[::2]].assign(turn=each.groupby(KEYS[::2]).cumcount()))
        for each in (ratings, ids)
    )
    if lost := int((unrated := ~theirs.isin(mine)).sum()):
        plan.notes.warn(
            f"Left out, as they have no rating: {counted(lost, 'row')}, of {listing(ids['product'][unrated].unique())}."
        )
        plan.leave_rows("they have no rating", unrated)
    table = words.table.set_axis(theirs).reindex(mine).set_axis(ratings.index)
    terms, absent = list(words.questionnaire.columns(Measure.CATA)), ~mine.isin(theirs)
    if (
        absent.any()
        and terms
        and UNANSWERED not in plan.options.confirm
        and lists_only_ticks(words.table[terms], absent)
    ):
        table.loc[absent, terms] = 0.0
        plan.notes.warn(
            f"Every row has a tick, so the {counted(int(absent.sum()), 'serving')} without a row count as having none.",
            plan.notes.remedy("They were not asked", confirm=[UNANSWERED]),
        )
    return replace(words, table=table).renamed(list(ratings.columns))


def lists_only_ticks(ticks: pd.DataFrame, absent: Mask) -> bool:
    """Whether no row is without a tick, though about as many would be by chance as there are servings `absent`."""
    shares = ticks.sum() / (len(ticks) + absent.sum())
    expected = len(absent) * (1 - shares).prod()
    return bool((ticks.sum(axis=1) > 0).all() and expected >= 1 and absent.sum() <= 4 * expected + 4)


def as_descriptors(ratings: pd.DataFrame, cata: Sequence[str], intensities: Sequence[str]) -> pd.DataFrame:
    """Each product's CATA shares and mean intensities, under names that say whose words they are."""
    means = ratings.groupby("product")[[*cata, *intensities]].mean()
    means[list(cata)] *= 100
    names = {term: f"{term} (% of consumers)" for term in cata} | {
        own: f"{own} (consumers)" for own in intensities
    }
    return means.rename(columns=names).round(4)
