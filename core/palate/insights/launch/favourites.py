"""The range of products that reaches most people. Someone is reached if it holds one of their own top tenth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from palate.arrays import Floats, Ints, Mask
from palate.insights.launch.advice import (
    FAVOURITES,
    FURTHER,
    REACH,
    Advice,
    Field,
    Reached,
    most_picked,
    picked_size,
    probability_right,
    reach_by_group,
    reach_by_person,
    single_product,
)
from palate.insights.launch.advice_words import Wording, by_luck, favourites_definition, still_on_sale
from palate.insights.launch.posterior_markets import (
    MODEL_WORTH,
    MOST_PEOPLE,
    TASTING_WORTH,
    Plausible,
    expected_liking,
    share_with_interval,
)
from palate.insights.launch.range_search import RangeSearch
from palate.insights.launch.shares import TASTINGS, first_of, shelf_ratings
from palate.insights.phrasing import of_a_sample
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LOW

WORTH_SAYING = 10
"""A difference in reach, in points."""


def top_count(products: int) -> int:
    return max(1, products // 10)


def by_favourites(
    fitted: Fitted, size: int | None = 2, include: Sequence[str] = (), exclude: Sequence[str] = ()
) -> Advice:
    """The range that holds a favourite of most people.

    Among few products a favourite is a first choice, and its share is the shelf's. Among many, the range is chosen on
    half of the plausible markets and measured on the others, so that luck is not counted.

    Args:
        size: how many products; None lets Palate pick.
        include, exclude: products forced in and out. Competitors are always out.

    Returns:
        Its reach in percent of consumers.
    """
    field = Field.of(fitted, size, include, exclude)
    ids, allowed, picked = field.ids, field.allowed, size is None
    loves = _Loves.of(fitted, field.on_sale)
    search, weight = loves.search, fitted.weight[loves.people]
    loved = Reached(ids, loves.drawn, weight)

    def best(count: int) -> list[str]:
        found = list(ids[search.best(field.forced, allowed, count)])
        return [single_product(fitted, field, loved, found[0])] if count == 1 else found

    if size is None:
        ranges = map(best, range(field.smallest, most_picked(fitted, field) + 1))
        size = picked_size(fitted, field, ((each, loved.percent(each)) for each in ranges))
    order = search.extended([], ids.isin(best(size)), size)
    order = search.extended(order, allowed, min(size + FURTHER, int(allowed.sum())))
    reached = np.minimum(np.cumsum(loves.measured[..., order], axis=2), 1)
    steps = pd.DataFrame(
        [share_with_interval(step, weight, worth=loves.worth) for step in reached.transpose(2, 0, 1)],
        columns=[REACH, LOW, HIGH],
    )
    steps.insert(0, "Product", ids[order])
    steps["Adds"], steps["In the range"] = np.diff(steps[REACH], prepend=0), np.arange(len(order)) < size
    final = reached[..., size - 1]
    reach, low, high = share_with_interval(final, weight, worth=loves.worth)
    products = tuple(ids[order[:size]])
    curve = {count: (list(ids[order[:count]]), share) for count, share in enumerate(steps[REACH], 1)}
    on_sale = int(field.on_sale.sum())
    words = Wording(fitted, field, loved, FAVOURITES, size, picked, curve)
    return Advice(
        products,
        FAVOURITES,
        reach,
        (low, high),
        *probability_right(fitted, field, loved, products),
        steps,
        reach_by_group(fitted, loves.people, final, worth=loves.worth),
        reach_by_person(fitted, loves.people, final),
        words.finding(low, high),
        tuple(words.points()),
        (
            *_without_rivals(fitted, field, size, reach),
            *words.cautions(),
            *by_luck(_random_reach(on_sale, size), size, low),
            *of_a_sample(len(loves.people), int(fitted.suite.usable.sum())),
        ),
        favourites_definition(top_count(on_sale), on_sale),
    )


@dataclass(frozen=True, eq=False)
class _Loves:
    """Whose favourite each product is, as draws by `people` by the study's products.

    Attributes:
        measured: what reach is stated from. A tie for first choice is split.
        drawn: the same, but that tied products take turns.
        worth: the model's, for the intervals.
    """

    people: Ints
    search: RangeSearch
    measured: Floats | Mask
    drawn: Mask
    worth: int

    @classmethod
    def of(cls, fitted: Fitted, on_sale: Mask) -> "_Loves":
        top, liked = top_count(int(on_sale.sum())), expected_liking(fitted).mean(axis=0)
        measured: Floats | Mask
        if top == 1:
            people, ratings = shelf_ratings(fitted, np.flatnonzero(on_sale))
            wins = np.array([first_of(each) for each in ratings])
            measured = wins @ (np.flatnonzero(on_sale)[:, None] == np.arange(len(on_sale)))
            turns = TASTINGS if len(people) <= MOST_PEOPLE else 2
            turn = (np.arange(turns)[:, None] + np.arange(len(people)) + 0.5) % turns / turns
            choosing = drawn = np.diff(np.cumsum(measured, axis=2) > turn[..., None], axis=2, prepend=False)
        else:
            plausible = Plausible.of(fitted)
            loved = np.array(
                [
                    on_sale & (each >= np.partition(each[:, on_sale], -top)[:, [-top]])
                    for each in plausible.utilities()
                ]
            )
            people, choosing, drawn = plausible.people, loved[::2], loved[1::2]
            measured = drawn
        rows = sparse.csc_array(np.concatenate(choosing), dtype=np.float32)
        return cls(
            people,
            RangeSearch(rows, liked, np.tile(fitted.weight[people], len(choosing))),
            measured,
            drawn,
            TASTING_WORTH if top == 1 else MODEL_WORTH,
        )


def _without_rivals(fitted: Fitted, field: Field, size: int, reach: float) -> list[str]:
    """One of ours that is forced out may stay on sale, or may never be made. Says so where that matters."""
    left_out = field.on_sale & ~field.allowed & field.ids.isin(fitted.study.ours)
    if not left_out.any():
        return []
    loves = _Loves.of(fitted, field.on_sale & ~left_out)
    best = loves.search.best(field.forced, field.allowed, size)
    reached = np.minimum(loves.measured[..., best].sum(axis=2), 1)
    other, low, high = share_with_interval(reached, fitted.weight[loves.people], worth=loves.worth)
    if other < reach + WORTH_SAYING:
        return []
    return [still_on_sale(field.ids[left_out], field.ids[best], other, low, high)]


def _random_reach(products: int, size: int) -> float:
    """The percent whom a random range reaches, by the hypergeometric distribution."""
    return 100 * (1 - float(np.prod(np.maximum(1 - top_count(products) / (products - np.arange(size)), 0))))
