"""The search for a range, whichever way reach is counted: the products to choose from, the size, and the
probability that the choice is right."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from palate.arrays import Floats, Ints, Mask
from palate.errors import InputError, listing
from palate.insights.launch.posterior_markets import MODEL_WORTH, liking_of_best, share_with_interval
from palate.insights.liking import liking
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LOW

TOP_TWO_BOXES, FAVOURITES = "top-two-boxes", "favourites"
REACH = "Reach (%)"
FURTHER = 3
"""How many products beyond the range are shown, for what they would add."""
LEAST_REACH, LEAST_LIKING, USUAL_MOST = 5, 0.1, 3
"""To earn a place, a product adds this many points of reach, and this much mean liking, in units of a person's spread
of ratings, when everyone takes the one that suits them. Only more segments call for more than `USUAL_MOST`."""
NEARLY = 0.9
"""A range is right if it reaches this share of what the best of its size does."""
WELL_TASTED, CLEARLY = 30, 2
"""People, for the league's leader to be trusted over the model; and standard errors, for a rival to replace it."""
RESAMPLES, MOST_RIVALS, MOST_PRODUCTS = 400, 60, 20
STARTS = 5
BEAM = 300
"""Ranges kept at each size. The search is exhaustive for 10 products, and for pairs among 300."""


@dataclass(frozen=True, eq=False)
class Field:
    """Masks over the study's products: which are on sale, which of those may be advised, which are forced in."""

    ids: pd.Index
    on_sale: Mask
    allowed: Mask
    forced: list[int]

    @classmethod
    def of(cls, fitted: Fitted, size: int | None, include: Sequence[str], exclude: Sequence[str]) -> Self:
        """A competitor is on sale but never allowed. Raises `InputError` where no range is possible."""
        ids, rivals = fitted.study.products.index, fitted.study.roles.competitors
        if unknown := [product for product in (*include, *exclude) if product not in ids]:
            raise InputError(f"The study has no product {listing(unknown)}. Its products are {listing(ids)}.")
        if both := sorted(set(include) & set(exclude)):
            raise InputError(f"{listing(both)} cannot be forced both in and out.")
        if theirs := [product for product in include if product in rivals]:
            raise InputError(f"A competitor cannot be in your range. Do not include {listing(theirs)}.")
        on_sale = fitted.ratings.tasted | ids.isin(include)
        field = cls(
            ids, on_sale, on_sale & ~ids.isin([*exclude, *rivals]), np.flatnonzero(ids.isin(include)).tolist()
        )
        liking(fitted.study, fitted.aspect).require_linked(field.ids[on_sale])
        if not field.allowed.any():
            raise InputError("Every product is forced out, or is a competitor. Allow at least one.")
        if size is not None and not field.smallest <= size <= field.allowed.sum():
            raise InputError(
                f"A range of {size} is not possible here. Choose from {field.smallest} to {field.allowed.sum()} "
                "products."
            )
        return field

    @property
    def smallest(self) -> int:
        return max(len(self.forced), 1)

    @property
    def candidates(self) -> pd.Index:
        return self.ids[self.allowed]


@dataclass(frozen=True, eq=False)
class Reached:
    """`probability` is draws by people by `products`: that the product reaches the person."""

    products: pd.Index
    probability: Floats | Mask
    weights: Floats

    @property
    def weight(self) -> Floats:
        """Each person's survey weight, with a mean of 1."""
        return self.weights / self.weights.mean()

    def of(self, products: Iterable[str]) -> Floats:
        return self.probability[..., self.products.get_indexer(pd.Index(products))].astype(np.float32)

    def by(self, products: Iterable[str]) -> Floats:
        """Draws by people: that at least one of these does."""
        return 1 - np.prod(1 - self.of(products), axis=2, dtype=float)

    def percent(self, products: Iterable[str]) -> float:
        return 100 * float((self.by(products) * self.weight).mean())


@dataclass(frozen=True, eq=False)
class Range:
    """A chosen range and its figures, whichever way reach is counted.

    Attributes:
        people: the rows of the consumers that `reached` and `events` are of.
        events: draws by people: that the chosen range reaches the person.
        picked: Palate chose the size.
        ranges, steps: the products of each size that is shown, and their `REACH` with its interval.
        optimism, worth: as `share_with_interval` takes them.
        runner_up: the best other range of its size.
        modelled: the share of the ratings behind its reach that nobody gave.
    """

    fitted: Fitted
    field: Field
    reached: Reached
    people: Ints
    events: Floats
    size: int
    picked: bool
    ranges: tuple[tuple[str, ...], ...]
    steps: pd.DataFrame
    optimism: float = 0
    worth: int = MODEL_WORTH
    runner_up: tuple[str, ...] = ()
    modelled: float = 0

    @property
    def curve(self) -> dict[int, tuple[tuple[str, ...], float]]:
        """By size, the range's products and its stated reach in percent."""
        return {len(each): (each, share) for each, share in zip(self.ranges, self.steps[REACH], strict=True)}

    @property
    def products(self) -> tuple[str, ...]:
        return self.curve[self.size][0]

    @property
    def estimate(self) -> list[float]:
        """Its reach in percent, and the two ends of the 95% interval."""
        return self.steps[[REACH, LOW, HIGH]].iloc[self.ranges.index(self.products)].tolist()

    def by_group(self) -> pd.DataFrame:
        weight = self.fitted.weight[self.people]
        rows = [
            (
                name,
                len(own),
                *share_with_interval(self.events[:, own], weight[own], self.optimism, self.worth),
            )
            for name, own in self.fitted.among(self.people).items()
        ]
        return pd.DataFrame(rows, columns=["Group", "People", REACH, LOW, HIGH])

    def by_person(self) -> pd.DataFrame:
        table = (
            self.fitted.membership.iloc[self.people].reset_index().set_axis(["Consumer", "Segment"], axis=1)
        )
        table["Chance of being reached (%)"] = 100 * self.events.mean(axis=0)
        return table.sort_values("Chance of being reached (%)", kind="stable")


def most_picked(fitted: Fitted, field: Field) -> int:
    """The largest range that `picked_size` may give."""
    return min(max(USUAL_MOST, fitted.n_segments, field.smallest), len(field.candidates))


def picked_size(fitted: Fitted, field: Field, ranges: Iterable[tuple[Sequence[str], float]]) -> int:
    """Grow the range for as long as each further product earns its place.

    Noise alone adds reach: where all have one taste, a copy of the first product pleases some whom the first missed
    that day. So tastes must be shown to differ, and each product must also add liking under the pooled model.

    Args:
        ranges: the best range of each size from the smallest up, with its reach in percent.
    """
    if not fitted.evidence.tastes_differ:
        return field.smallest
    steps, taken = iter(ranges), partial(liking_of_best, fitted)
    held, reach = next(steps)
    for larger, wider in islice(steps, most_picked(fitted, field) - len(held)):
        without = max(taken(set(larger) - {name}) for name in larger if name not in field.ids[field.forced])
        if wider - reach < LEAST_REACH or taken(larger) - without < LEAST_LIKING:
            break
        held, reach = larger, wider
    return len(held)


def single_product(fitted: Fitted, field: Field, reached: Reached, widest: str) -> str:
    """The league's best candidate, unless `widest` reaches clearly more: a count is noisier than a mean."""
    estimate = liking(fitted.study, fitted.aspect)
    leader = estimate.best_of(field.candidates)
    if (
        field.forced
        or leader is None
        or estimate.people[leader] < min(WELL_TASTED, reached.probability.shape[1] / 2)
    ):
        return widest
    lead = (reached.by([widest]) - reached.by([leader])) * reached.weight
    error = np.sqrt(lead.mean(axis=0).var() / lead.shape[1] + lead.mean(axis=1).var())
    return widest if lead.mean() > CLEARLY * error else leader


def probability_right(
    fitted: Fitted, field: Field, reached: Reached, chosen: Sequence[str]
) -> tuple[float, str]:
    """The probability that a choice is right, and what that means.

    The league's best candidate, launched alone, is right if it is the best liked: the winner's own probability. Any
    other range is right if it reaches `NEARLY` what the best of its size does, which is counted over a Bayesian
    bootstrap of the people (Rubin, 1981) and over the draws.
    """
    estimate, candidates = liking(fitted.study, fitted.aspect), field.candidates
    if list(chosen) == [estimate.best_of(candidates)]:
        among = "" if len(candidates) == len(estimate.products) else " of those that could be advised"
        return float(estimate.probability_best(candidates)[chosen[0]]), f"it is the best liked{among}"
    strongest = candidates[np.argsort(-reached.weight @ reached.of(candidates).mean(axis=0), kind="stable")]
    pool = pd.Index(dict.fromkeys([*chosen, *strongest[:MOST_PRODUCTS]]))
    rivals = next(islice(contenders(reached.of(pool), [], reached.weight), len(chosen) - 1, None)).ranges[
        :MOST_RIVALS
    ]
    ranges, rng, right = np.array([range(len(chosen)), *rivals]), fitted.rng("advice"), []
    for draw in reached.of(pool):
        weights = rng.standard_exponential((RESAMPLES // len(reached.probability), len(draw)), np.float32)
        reach = (weights * reached.weight) @ (1 - np.prod(1 - draw[:, ranges], axis=2))
        right.append((reach[:, 0] > 0) & (reach[:, 0] >= NEARLY * reach.max(axis=1)))
    return float(
        np.mean(right)
    ), f"its reach is within {1 - NEARLY:.0%} of the best for a range of {len(chosen)}"


@dataclass(frozen=True, eq=False)
class RangeSearch:
    """`loved` is people by products, 0 or 1. Of products that would add as many, the one with more `liking` wins."""

    loved: sparse.csc_array
    liking: Floats
    weight: Floats

    def best(self, forced: list[int], allowed: Mask, size: int) -> list[int]:
        """Greedy from several first picks, then swaps: the best single product is often a compromise
        that belongs in no best pair."""
        if len(forced) == size:
            return forced
        ranges = []
        for first in self._ranked(forced, allowed)[:STARTS]:
            held = self.extended([*forced, first], allowed, size)
            for place in [*range(len(forced), size)] * 2:
                held[place] = self._ranked(held[:place] + held[place + 1 :], allowed)[0]
            ranges.append(held)
        return max(ranges, key=lambda held: self.weight @ (self.loved[:, held].sum(axis=1) > 0))

    def extended(self, held: list[int], allowed: Mask, size: int) -> list[int]:
        while len(held) < size:
            held = [*held, self._ranked(held, allowed)[0]]
        return held

    def _ranked(self, held: list[int], allowed: Mask) -> list[int]:
        """The products that can be added, first the one that would reach most new people."""
        gains = (self.weight * (self.loved[:, held].sum(axis=1) == 0)) @ self.loved
        order = np.lexsort((-self.liking, -gains))
        return order[allowed[order] & ~np.isin(order, held)].tolist()


@dataclass(frozen=True, eq=False)
class Contenders:
    """The best ranges of one size, best first. `reached` is people by ranges: the weighted chance of being reached."""

    ranges: list[tuple[int, ...]]
    reached: Floats


def contenders(probability: Floats, forced: list[int], weight: Floats) -> Iterator[Contenders]:
    """A beam search, size by size from the forced products up. `probability` is draws by people by products.

    Of ranges that reach as many, the one whose products please more people each comes first.
    """
    rows = probability.reshape(-1, probability.shape[2])
    ranges, missed = [tuple(forced)], np.prod(1 - rows[:, forced], axis=1, keepdims=True)
    alone, weights = (
        rows.mean(axis=0, dtype=float),
        np.tile(weight, len(probability)).astype(rows.dtype)[:, None],
    )
    while True:
        if ranges[0]:
            yield Contenders(
                ranges, (weights * (1 - missed)).reshape(*probability.shape[:2], -1).mean(axis=0)
            )
        if len(ranges[0]) == len(alone):
            return
        left = (weights * missed).sum(axis=0, dtype=float)[:, None] - (weights * missed).T @ rows
        often = np.array([alone[list(held)].sum() for held in ranges])[:, None] + alone
        grown: dict[tuple[int, ...], tuple[int, int]] = {}
        for place in np.lexsort((-often.ravel(), left.ravel())):
            parent, product = divmod(int(place), len(alone))
            if product not in ranges[parent]:
                grown.setdefault(tuple(sorted((*ranges[parent], product))), (parent, product))
            if len(grown) == BEAM:
                break
        parents, products = np.array(list(grown.values())).T
        ranges, missed = list(grown), missed[:, parents] * (1 - rows[:, products])
