"""What consumers say of products beside liking: CATA terms and intensities, and those of their ideal product."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from palate.errors import counted, listing
from palate.reading.corrections import Role
from palate.reading.layouts.products_in_headings import split_headings
from palate.reading.layouts.stacking import stack
from palate.reading.roles import answers
from palate.reading.roles.off_scale import among_traits, without_strays
from palate.reading.roles.plan import Plan
from palate.reading.roles.scales import stated_in
from palate.reading.study.descriptions import SOME_OVERLAP, find_key, overlap, state_roles
from palate.reading.study.ids import read_ids
from palate.reading.table.column import unique_names
from palate.reading.vocabulary import attribute_of, fold, is_ideal
from palate.study.study import KEYS


@dataclass(frozen=True, eq=False)
class Words:
    """A row for each row of a plan. `Study` describes the other fields, which name columns of `table`."""

    table: pd.DataFrame
    cata: tuple[str, ...]
    intensities: tuple[str, ...]
    ideals: dict[str, str]

    def renamed(self, taken: Sequence[str]) -> "Words":
        """Rename the columns, so that none has a name in `taken`."""
        names = dict(zip(self.table.columns, unique_names(self.table.columns, taken), strict=True))
        return Words(
            self.table.rename(columns=names),
            tuple(names[each] for each in self.cata),
            tuple(names[each] for each in self.intensities),
            {names[own]: names[ideal] for own, ideal in self.ideals.items()},
        )


def take_words(plan: Plan) -> Words:
    """Read those columns. Rows of the product "Ideal" leave the plan, and become columns beside each person's own."""
    terms = [term for column in plan.having(Role.CATA) for term in answers.terms(plan, column).items()]
    scores = {column: answers.scores(plan, column) for column in plan.having(Role.INTENSITY, Role.IDEAL)}
    if scores:
        scores = without_strays(
            plan, among_traits(scores, {column: stated_in(column.heading) for column in scores})
        )
    rated = [(column.name, scores[column]) for column in plan.having(Role.INTENSITY)]
    names = unique_names([name for name, _ in (*terms, *rated)])
    table = pd.DataFrame(
        dict(zip(names, [values for _, values in (*terms, *rated)], strict=True)), range(plan.rows)
    )
    ideals = {}
    for column in plan.having(Role.IDEAL):
        if own := [name for name in names if attribute_of(name)[0] == attribute_of(column.name)[0]]:
            ideals[own[0]], table[column.name] = column.name, scores[column]
        else:
            plan.notes.warn(
                f'"{column.name}" was left out, as no perceived intensity has the same attribute.'
            )
    product = plan.having(Role.PRODUCT)[0]
    imagined = np.isin(product.text, [label for label in product.labels if is_ideal(label)])
    if names and imagined.any() and not imagined.all():
        people, others = plan.groups(Role.CONSUMER), [name for name in names if name not in ideals]
        theirs = table[others][imagined].groupby(people[imagined]).first().reindex(people)
        ideals |= {name: f"{name} (ideal)" for name in others}
        table = pd.concat([table, theirs.rename(columns=ideals).set_axis(table.index)], axis=1)[~imagined]
        plan.notes.guess(f'"{product.text[imagined][0]}" is each person\'s ideal, and not a product.')
        plan.reshape(~imagined)
    return Words(table.reset_index(drop=True), tuple(names[: len(terms)]), tuple(names[len(terms) :]), ideals)


def read_cata(plan: Plan, known: Mapping[str, list[str]], private: bool) -> tuple[Words, pd.DataFrame]:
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
    words = take_words(plan)
    consumer = read_ids(plan, Role.CONSUMER, plan.groups(Role.PRODUCT), private)
    return words, pd.DataFrame(
        {"consumer": consumer, "product": read_ids(plan, Role.PRODUCT, plan.groups(Role.CONSUMER))}
    )


def beside(ratings: pd.DataFrame, words: Words, ids: pd.DataFrame, plan: Plan) -> Words:
    """The words in the rows of the ratings. Someone's second answer on a product goes with their second rating."""
    mine, theirs = (
        pd.MultiIndex.from_frame(each[KEYS[::2]].assign(turn=each.groupby(KEYS[::2]).cumcount()))
        for each in (ratings, ids)
    )
    if lost := int((unrated := ~theirs.isin(mine)).sum()):
        plan.notes.warn(
            f"Left out, as they have no rating: {counted(lost, 'row')}, of {listing(ids['product'][unrated].unique())}."
        )
    table = words.table.set_axis(theirs).reindex(mine).set_axis(ratings.index)
    return replace(words, table=table).renamed(list(ratings.columns))


def as_descriptors(ratings: pd.DataFrame, cata: Sequence[str], intensities: Sequence[str]) -> pd.DataFrame:
    """Each product's CATA shares and mean intensities, under names that say whose words they are."""
    means = ratings.groupby("product")[[*cata, *intensities]].mean()
    means[list(cata)] *= 100
    names = {term: f"{term} (% of consumers)" for term in cata} | {
        own: f"{own} (consumers)" for own in intensities
    }
    return means.rename(columns=names).round(4)
