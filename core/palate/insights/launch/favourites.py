"""The range of products that reaches most people. Someone is reached if it holds one of their own top tenth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from palate.arrays import Mask
from palate.errors import InputError, counted, listing
from palate.insights.cautions import across_blocks
from palate.insights.launch.posterior_markets import Plausible, share_with_interval
from palate.insights.launch.range_search import RangeSearch
from palate.insights.launch.what_if import adjustable, extrapolations
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LOW

FURTHER = 3
"""How many products beyond the range are shown, for what they would add."""
REACH = "Reach (%)"
ONE_MAY_DO = ", but tastes were not shown to differ, so one product may be enough"
NEGLIGIBLE, WORTH_SAYING = 2, 10
"""Differences in reach, in points."""


@dataclass(frozen=True, eq=False)
class Advice:
    """A range of products, and whom it reaches.

    Attributes:
        reach, interval: in percent of consumers; the interval is 95%.
        steps: the range product by product, then the next best additions, with what each adds.
        groups: the range's reach in the market and each segment.
        missed: each consumer's chance of being reached, least first.
        definition: what being reached means here.
    """

    products: tuple[str, ...]
    reach: float
    interval: tuple[float, float]
    steps: pd.DataFrame
    groups: pd.DataFrame
    missed: pd.DataFrame
    finding: str
    notes: tuple[str, ...]
    definition: str


def top_count(products: int) -> int:
    return max(1, products // 10)


def _definition(products: int) -> str:
    top = top_count(products)
    loved = (
        "their favourite product" if top == 1 else f"one of their own top {top} of the {products:,} products"
    )
    return (
        f"A person is reached if the range holds {loved}. The 95% intervals allow for doubt about each "
        "person's taste, and for the panel being a sample."
    )


def best_range(
    fitted: Fitted, size: int = 2, include: Sequence[str] = (), exclude: Sequence[str] = ()
) -> Advice:
    """The range is chosen on half of the plausible markets and measured on the others, so luck is not counted."""
    ids = fitted.study.products.index
    field = fitted.ratings.tasted | ids.isin(include)
    forced, allowed = forced_and_allowed(ids, field, size, include, exclude)
    plausible = Plausible.of(fitted)
    search, measuring = _loves(plausible, field)
    chosen = search.best(forced, allowed, size)
    order = search.extended([], np.isin(np.arange(len(ids)), chosen), size)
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
    rivals = _without_rivals(plausible, forced, allowed, size, reach) if (field & ~allowed).any() else []
    against = f" with {listing(ids[field & ~allowed], 3)} on sale too" if rivals else ""
    return Advice(
        products,
        reach,
        (low, high),
        steps,
        pd.DataFrame(groups, columns=["Group", "People", REACH, LOW, HIGH]),
        missed.assign(**{"Chance of being reached (%)": 100 * final.mean(axis=0)}).sort_values(
            "Chance of being reached (%)"
        ),
        f"{listing(products)} would reach about {reach:.0f}% of consumers (between {low:.0f}% and "
        f"{high:.0f}%){against}{_fewer_would_do(fitted, steps[:size])}.",
        (*rivals, *_cautions(fitted, field, order[:size], low), *plausible.note()),
        _definition(int(field.sum())),
    )


def forced_and_allowed(
    ids: pd.Index, field: Mask, size: int, include: Sequence[str], exclude: Sequence[str]
) -> tuple[list[int], Mask]:
    if unknown := [product for product in (*include, *exclude) if product not in ids]:
        raise InputError(f"The study has no product {listing(unknown)}. Its products are {listing(ids)}.")
    if both := sorted(set(include) & set(exclude)):
        raise InputError(f"{listing(both)} cannot be forced both in and out.")
    forced, allowed = np.flatnonzero(ids.isin(include)).tolist(), field & ~ids.isin(exclude)
    if not allowed.any():
        raise InputError("Every product is forced out. Allow at least one.")
    if not max(len(forced), 1) <= size <= allowed.sum():
        raise InputError(
            f"A range of {size} is not possible here. Choose from {max(len(forced), 1)} to {allowed.sum()} "
            "products."
        )
    return forced, allowed


def _loves(plausible: Plausible, field: Mask) -> tuple[RangeSearch, Mask]:
    """Half of the plausible markets to search, and the other half as draws by people by products."""
    top, loved, liking = top_count(int(field.sum())), [], np.zeros(len(field))
    for utility in plausible.utilities():
        loved.append(field & (utility >= np.partition(utility[:, field], -top)[:, [-top]]))
        liking += utility.mean(axis=0)
    choosing = sparse.csc_array(np.concatenate(loved[::2]), dtype=np.float32)
    return RangeSearch(choosing, liking), np.array(loved[1::2])


def _fewer_would_do(fitted: Fitted, steps: pd.DataFrame) -> str:
    """A clause for the finding, from the steps of the range alone."""
    enough = int((steps[REACH] < steps[REACH].iloc[-1] - NEGLIGIBLE).sum()) + 1
    if enough < len(steps):
        return f", but {listing(steps['Product'][:enough])} alone would do about as well"
    if len(steps) > 1 and not fitted.evidence.tastes_differ:
        return ONE_MAY_DO
    return ""


def _without_rivals(
    plausible: Plausible, forced: list[int], allowed: Mask, size: int, reach: float
) -> list[str]:
    """A product that is forced out may be a competitor's or may never be made. Says so where that matters."""
    search, measuring = _loves(plausible, allowed)
    best = search.best(forced, allowed, size)
    other, low, high = share_with_interval(measuring[..., best].max(axis=2))
    if other < reach + WORTH_SAYING:
        return []
    return [
        "The products left out still count as rivals on sale, and take the people who love them most. If they "
        f"will not be on sale, {listing(plausible.fitted.study.products.index[best])} would reach about "
        f"{other:.0f}% (between {low:.0f}% and {high:.0f}%)."
    ]


def untasted_cautions(fitted: Fitted, field: Mask, chosen: list[int]) -> list[str]:
    ids, notes = fitted.study.products.index, []
    if not field.all():
        notes.append(
            f"Products that nobody tasted count only if they are forced in. That leaves out {listing(ids[~field])}."
        )
    if untasted := [ids[product] for product in chosen if not fitted.ratings.tasted[product]]:
        notes.append(f"Nobody tasted {listing(untasted)}, so this advice rests on descriptors alone.")
        if fitted.training.preparation.columns:
            reasons = extrapolations(fitted, adjustable(fitted).loc[untasted])
            notes += [f'"{name}" is an extrapolation: {why}.' for name, why in reasons.items() if why]
    return notes


def _cautions(fitted: Fitted, field: Mask, chosen: list[int], low: float) -> list[str]:
    notes, count = untasted_cautions(fitted, field, chosen), int(field.sum())
    by_luck = 100 * (1 - np.prod(np.maximum(1 - top_count(count) / (count - np.arange(len(chosen))), 0)))
    if low <= by_luck < 100:
        notes.append(
            f"This is not clearly better than {counted(len(chosen), 'product')} picked at random, which would "
            f"reach {by_luck:.0f}%."
        )
    return notes + list(filter(None, [across_blocks(fitted)]))
