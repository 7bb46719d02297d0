"""The range of products that reaches most people. Someone is reached if it holds one of their own top tenth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from palate.arrays import Floats, Ints, Mask
from palate.insights.launch.first_choices import TASTINGS, first_of, shelf_ratings
from palate.insights.launch.posterior_markets import (
    MODEL_WORTH,
    MOST_PEOPLE,
    TASTING_WORTH,
    Plausible,
    expected_liking,
    share_with_interval,
)
from palate.insights.launch.reach.search import (
    FURTHER,
    REACH,
    Field,
    Range,
    RangeSearch,
    Reached,
    most_picked,
    picked_size,
    single_product,
)
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LOW


def top_count(products: int) -> int:
    return max(1, products // 10)


def favourites_range(fitted: Fitted, field: Field, size: int | None) -> Range:
    """Among few products a favourite is a first choice, and its share is the shelf's. Among many, the range is chosen
    on half of the posterior draws and measured on the others, so that its reach has no optimism."""
    ids, allowed, picked = field.ids, field.allowed, size is None
    loves = _Loves.of(fitted, field.on_sale)
    search, weight = loves.search, fitted.weight[loves.people]
    loved = Reached(ids, loves.drawn, weight)

    def best(count: int) -> list[str]:
        found = list(ids[search.best(field.forced, allowed, count)])
        return [single_product(fitted, field, loved, found[0])] if count == 1 else found

    if size is None:
        tried = map(best, range(field.smallest, most_picked(fitted, field) + 1))
        size = picked_size(fitted, field, ((each, loved.percent(each)) for each in tried))
    order = search.extended([], ids.isin(best(size)), size)
    order = search.extended(order, allowed, min(size + FURTHER, int(allowed.sum())))
    reached = np.minimum(np.cumsum(loves.measured[..., order], axis=2), 1)
    steps = pd.DataFrame(
        [share_with_interval(step, weight, worth=loves.worth) for step in reached.transpose(2, 0, 1)],
        columns=[REACH, LOW, HIGH],
    )
    steps.insert(0, "Product", ids[order])
    steps["Adds"], steps["In the range"] = np.diff(steps[REACH], prepend=0), np.arange(len(order)) < size
    ranges = tuple(tuple(ids[order[: count + 1]]) for count in range(len(order)))
    events = reached[..., size - 1]
    return Range(fitted, field, loved, loves.people, events, size, picked, ranges, steps, worth=loves.worth)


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
        tastes, places = expected_liking(fitted)
        top, liked = top_count(int(on_sale.sum())), places @ tastes.mean(axis=0)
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


def without(found: Range, gone: Mask) -> tuple[pd.Index, tuple[float, float, float]]:
    """The best range of the same size if these products were not on sale, and its reach with the interval."""
    fitted, field = found.fitted, found.field
    loves = _Loves.of(fitted, field.on_sale & ~gone)
    best = loves.search.best(field.forced, field.allowed, found.size)
    reached = np.minimum(loves.measured[..., best].sum(axis=2), 1)
    return field.ids[best], share_with_interval(reached, fitted.weight[loves.people], worth=loves.worth)


def random_reach(products: int, size: int) -> float:
    """The percent whom a random range reaches, by the hypergeometric distribution."""
    return 100 * (1 - float(np.prod(np.maximum(1 - top_count(products) / (products - np.arange(size)), 0))))
