"""The range of products that reaches most people. Someone is reached if it holds one of their own top tenth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from palate.arrays import Floats, Mask
from palate.errors import InputError, listing
from palate.insights.cautions import across_blocks
from palate.insights.phrasing import counted
from palate.insights.plausible import Plausible, share_with_interval
from palate.insights.significance import HIGH, LOW
from palate.models.fitted import Fitted

STARTS = 5
FURTHER = 3
"""How many products beyond the range are shown, for what they would add."""
REACH = "Reach (%)"


@dataclass(frozen=True, eq=False)
class Advice:
    """Attributes:
    reach, interval: in percent of consumers; the interval is 95%.
    steps: the range product by product, then the next best additions, with what each adds.
    groups: the range's reach in the market and each segment.
    missed: each consumer's chance of being reached, least first.
    """

    products: tuple[str, ...]
    reach: float
    interval: tuple[float, float]
    steps: pd.DataFrame
    groups: pd.DataFrame
    missed: pd.DataFrame
    finding: str
    notes: tuple[str, ...]


def top_count(products: int) -> int:
    return max(1, products // 10)


def reach_note(products: int) -> str:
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
    forced, allowed = _choices(ids, size, include, exclude)
    plausible, top = Plausible.of(fitted), top_count(len(ids))
    loved = np.array([utility >= np.partition(utility, -top)[:, [-top]] for utility in plausible.utilities()])
    choosing, measuring = sparse.csc_array(loved[::2].reshape(-1, len(ids)), dtype=np.float32), loved[1::2]
    chosen = _search(choosing, forced, allowed, size)
    order = _extended(choosing, [], np.isin(np.arange(len(ids)), chosen), size)
    order = _extended(choosing, order, allowed, min(size + FURTHER, int(allowed.sum())))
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
        f"{high:.0f}%).",
        (*_cautions(fitted, order[:size], low), *plausible.note()),
    )


def _choices(
    ids: pd.Index, size: int, include: Sequence[str], exclude: Sequence[str]
) -> tuple[list[int], Mask]:
    if unknown := [product for product in (*include, *exclude) if product not in ids]:
        raise InputError(f"The study has no product {listing(unknown)}. Its products are {listing(ids)}.")
    if both := sorted(set(include) & set(exclude)):
        raise InputError(f"{listing(both)} cannot be forced both in and out.")
    forced, allowed = np.flatnonzero(ids.isin(include)).tolist(), ~ids.isin(exclude)
    if not allowed.any():
        raise InputError("Every product is forced out. Allow at least one.")
    if not max(len(forced), 1) <= size <= allowed.sum():
        raise InputError(
            f"A range of {size} is not possible here. Choose from {max(len(forced), 1)} to {allowed.sum()} "
            "products."
        )
    return forced, allowed


def _gains(loved: sparse.csc_array, held: list[int], allowed: Mask) -> Floats:
    """How many more each product would reach; -1 for one that cannot be added."""
    gains = np.where(allowed, (loved[:, held].sum(axis=1) == 0).astype(np.float32) @ loved, -1)
    gains[held] = -1
    return gains


def _extended(loved: sparse.csc_array, held: list[int], allowed: Mask, size: int) -> list[int]:
    while len(held) < size:
        held = [*held, int(_gains(loved, held, allowed).argmax())]
    return held


def _search(loved: sparse.csc_array, forced: list[int], allowed: Mask, size: int) -> list[int]:
    """Greedy from several first picks, then swaps: the best single product is often a compromise
    that belongs in no best pair."""
    if len(forced) == size:
        return forced
    gains, ranges = _gains(loved, forced, allowed), []
    for first in np.argsort(-gains, kind="stable")[: min(STARTS, int((gains >= 0).sum()))]:
        held = _extended(loved, [*forced, int(first)], allowed, size)
        for place in [*range(len(forced), size)] * 2:
            held[place] = int(_gains(loved, held[:place] + held[place + 1 :], allowed).argmax())
        ranges.append(held)
    return max(ranges, key=lambda held: np.count_nonzero(loved[:, held].sum(axis=1)))


def _cautions(fitted: Fitted, chosen: list[int], low: float) -> list[str]:
    ids, notes = fitted.study.products.index, []
    if untasted := [ids[product] for product in chosen if not fitted.ratings.tasted[product]]:
        notes.append(f"Nobody tasted {listing(untasted)}; its place here rests on descriptors alone.")
    by_luck = 100 * (
        1 - np.prod(np.maximum(1 - top_count(len(ids)) / (len(ids) - np.arange(len(chosen))), 0))
    )
    if low <= by_luck < 100:
        notes.append(
            f"This is not clearly better than {counted(len(chosen), 'product')} picked at random, which would "
            f"reach {by_luck:.0f}%."
        )
    if top_count(len(ids)) == 1 and not fitted.evidence.tastes_differ:
        notes.append("Personal tastes were not shown to differ, so what a further product adds is uncertain.")
    return notes + list(filter(None, [across_blocks(fitted)]))
