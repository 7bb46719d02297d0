"""The range of products that reaches most people. Someone is reached if it holds one of their own top tenth."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from palate.arrays import Mask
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
    single_product,
)
from palate.insights.launch.advice_words import Wording, by_luck, favourites_definition, still_on_sale
from palate.insights.launch.posterior_markets import Plausible, share_with_interval
from palate.insights.launch.range_search import RangeSearch
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LOW

WORTH_SAYING = 10
"""A difference in reach, in points."""


def top_count(products: int) -> int:
    return max(1, products // 10)


def best_range(
    fitted: Fitted, size: int | None = 2, include: Sequence[str] = (), exclude: Sequence[str] = ()
) -> Advice:
    """The range that holds a favourite of most people.

    It is chosen on half of the plausible markets and measured on the others, so that luck is not counted.

    Args:
        size: how many products; None lets Palate pick.
        include, exclude: products forced in and out. Competitors are always out.

    Returns:
        Its reach in percent of consumers.
    """
    field, plausible = Field.of(fitted, size, include, exclude), Plausible.of(fitted)
    ids, allowed, picked = field.ids, field.allowed, size is None
    search, measuring = _loves(plausible, field.on_sale)
    loved = Reached(ids, measuring)

    def best(count: int) -> list[str]:
        found = list(ids[search.best(field.forced, allowed, count)])
        return [single_product(fitted, field, loved, found[0])] if count == 1 else found

    if size is None:
        ranges = map(best, range(field.smallest, most_picked(fitted, field) + 1))
        size = picked_size(fitted, field, ((each, loved.percent(each)) for each in ranges))
    order = search.extended([], ids.isin(best(size)), size)
    order = search.extended(order, allowed, min(size + FURTHER, int(allowed.sum())))
    reached = np.logical_or.accumulate(measuring[..., order], axis=2)
    steps = pd.DataFrame(
        [share_with_interval(step) for step in reached.transpose(2, 0, 1)], columns=[REACH, LOW, HIGH]
    )
    steps.insert(0, "Product", ids[order])
    steps["Adds"], steps["In the range"] = np.diff(steps[REACH], prepend=0), np.arange(len(order)) < size
    final = reached[..., size - 1]
    groups = [
        (name, len(rows), *share_with_interval(final[:, rows])) for name, rows in plausible.groups().items()
    ]
    missed = fitted.membership.iloc[plausible.people].reset_index().set_axis(["Consumer", "Segment"], axis=1)
    reach, low, high = share_with_interval(final)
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
        pd.DataFrame(groups, columns=["Group", "People", REACH, LOW, HIGH]),
        missed.assign(**{"Chance of being reached (%)": 100 * final.mean(axis=0)}).sort_values(
            "Chance of being reached (%)"
        ),
        words.finding(low, high),
        tuple(words.points()),
        (
            *_without_rivals(plausible, field, size, reach),
            *words.cautions(),
            *by_luck(_random_reach(on_sale, size), size, low),
            *plausible.note(),
        ),
        favourites_definition(top_count(on_sale), on_sale),
    )


def _loves(plausible: Plausible, field: Mask) -> tuple[RangeSearch, Mask]:
    """Half of the plausible markets to search, and the other half as draws by people by products."""
    top, loved, liking = top_count(int(field.sum())), [], np.zeros(len(field))
    for utility in plausible.utilities():
        loved.append(field & (utility >= np.partition(utility[:, field], -top)[:, [-top]]))
        liking += utility.mean(axis=0)
    choosing = sparse.csc_array(np.concatenate(loved[::2]), dtype=np.float32)
    return RangeSearch(choosing, liking), np.array(loved[1::2])


def _without_rivals(plausible: Plausible, field: Field, size: int, reach: float) -> list[str]:
    """One of ours that is forced out may stay on sale, or may never be made. Says so where that matters."""
    left_out = field.on_sale & ~field.allowed & field.ids.isin(plausible.fitted.study.ours)
    if not left_out.any():
        return []
    search, measuring = _loves(plausible, field.on_sale & ~left_out)
    best = search.best(field.forced, field.allowed, size)
    other, low, high = share_with_interval(measuring[..., best].max(axis=2))
    if other < reach + WORTH_SAYING:
        return []
    return [still_on_sale(field.ids[left_out], field.ids[best], other, low, high)]


def _random_reach(products: int, size: int) -> float:
    """The percent whom a random range reaches, by the hypergeometric distribution."""
    return 100 * (1 - float(np.prod(np.maximum(1 - top_count(products) / (products - np.arange(size)), 0))))
