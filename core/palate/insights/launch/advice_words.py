"""The sentences of advice on a range."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.arrays import Mask
from palate.errors import counted
from palate.insights.launch.advice import FAVOURITES, LEAST_REACH, TOP_TWO_BOXES, Field, Reached, most_picked
from palate.insights.launch.box_probabilities import BoxProbabilities
from palate.insights.launch.what_if import adjustable, extrapolations
from palate.insights.league.league_words import gap, unlinked
from palate.insights.liking import liking
from palate.insights.phrasing import named, of_a_sample
from palate.models.fitted import Fitted
from palate.study.rating_scale import Boxes

MEASURES = {TOP_TWO_BOXES: "top two boxes", FAVOURITES: "favourites"}
FURTHER_PRODUCT = {1: "a second", 2: "a third", 3: "a fourth"}


@dataclass(frozen=True, eq=False)
class Wording:
    """One range, to be put into words.

    Attributes:
        measure: how reach is counted, in words.
        picked: Palate chose the size.
        curve: by size, the range's products and its stated reach in percent.
    """

    fitted: Fitted
    field: Field
    reached: Reached
    measure: str
    size: int
    picked: bool
    curve: Mapping[int, tuple[Sequence[str], float]]

    @property
    def products(self) -> Sequence[str]:
        return self.curve[self.size][0]

    def finding(self, low: float, high: float) -> str:
        names, one = named(self.products, 6), self.size == 1
        reach = f"about {self.curve[self.size][1]:.0f}% of consumers ({low:.0f}% to {high:.0f}%) by {self.measure}"
        if not self.picked:
            return f"{named(self.products, 6, opening=True)} would reach {reach}."
        if one and self.products[0] == self.fitted.study.roles.control:
            return f"Keep the control: {names} reaches {reach}."
        if one:
            enough = self._next_adds is not None and self._next_adds < LEAST_REACH
            return f"{'One product is enough' if enough else 'Launch one product'}: {names} reaches {reach}."
        return f"Launch {names}: together they reach {reach}."

    def points(self) -> list[str]:
        return list(filter(None, [self._winner_left_out(), self._competitor(), self._size()]))

    def cautions(self) -> list[str]:
        fitted, ids, notes = self.fitted, self.field.ids, []
        if len(left_out := ids[~self.field.on_sale].intersection(fitted.study.ours)):
            notes.append(
                f"Products that nobody tasted count only if forced in. That leaves out {named(left_out)}."
            )
        if untasted := [name for name in self.products if name not in ids[fitted.ratings.tasted]]:
            notes.append(f"Nobody tasted {named(untasted)}, so this advice rests on attributes alone.")
            if fitted.training.preparation.columns:
                reasons = extrapolations(fitted, adjustable(fitted).loc[untasted])
                notes += [
                    f"{named(str(name), opening=True)} is an extrapolation: {why}."
                    for name, why in reasons.items()
                    if why
                ]
        return [*notes, *filter(None, [unlinked(liking(fitted.study, fitted.aspect))])]

    @property
    def _next_adds(self) -> float | None:
        return (
            self.curve[self.size + 1][1] - self.curve[self.size][1] if self.size + 1 in self.curve else None
        )

    def _size(self) -> str | None:
        """Why no more products or, where the user chose the size, that fewer may do."""
        differ = self.fitted.evidence.tastes_differ
        if not self.picked:
            products, reach = next(
                step for step in self.curve.values() if step[1] > self.curve[self.size][1] - LEAST_REACH
            )
            if len(products) < self.size:
                return f"{named(products, opening=True)} alone would do about as well, with {reach:.0f}%."
            noise = "Tastes were not shown to differ, so one product may be enough: noise alone adds reach."
            return noise if self.size > 1 and not differ else None
        if (adds := self._next_adds) is None:
            return None
        further = f"{FURTHER_PRODUCT.get(self.size, 'a further').capitalize()} product would add"
        if adds < LEAST_REACH:
            return f"{further} only {counted(int(adds), 'point')}." if adds >= 1 else f"{further} nothing."
        if self.size == most_picked(self.fitted, self.field) and differ:
            return f"{further} {adds:.0f} points."
        reason = "few people would like it clearly better" if differ else "tastes were not shown to differ"
        return f"{further} {adds:.0f} points, but {reason}: noise in the ratings alone adds reach."

    def _winner_left_out(self) -> str | None:
        """Of ours. What the user forced out needs no reason."""
        estimate, products = liking(self.fitted.study, self.fitted.aspect), self.products
        winner = estimate.best_of(self.field.candidates)
        free = [name for name in products if name not in self.field.ids[self.field.forced]]
        if winner is None or winner in products or not free:
            return None
        swapped = {out: self.reached.percent([winner, *(set(products) - {out})]) for out in free}
        out = max(swapped, key=swapped.__getitem__)
        loss = round(self.reached.percent(products) - swapped[out])
        whose = "" if winner == estimate.leader else " of those that could be advised"
        opening = f"{named(winner, opening=True)} has the best mean{whose}"
        if loss < 1:
            return f"{opening}, and would do about as well in place of {named(out)}."
        if estimate.people[winner] < estimate.ratings.shape[0] / 10:
            reason = f"only {counted(int(estimate.people[winner]), 'consumer')} tasted it"
        elif self.size == 1:
            reason = f"{named(out)} has more keen fans"
        elif self.reached.percent([winner]) > self.reached.percent([out]):
            reason = "the rest of the range already reaches many of its fans"
        else:
            reason = "it has fewer keen fans"
        return f"{opening}, but {reason}: in place of {named(out)} it would lose {counted(loss, 'point')} of reach."

    def _competitor(self) -> str | None:
        estimate = liking(self.fitted.study, self.fitted.aspect)
        rival, ours = estimate.best_of(self.fitted.study.roles.competitors), estimate.best_of(self.products)
        if rival is None:
            return None
        reach = f"reaches {self.reached.percent([rival]):.0f}%"
        sentence = f"The best competitor, {named(rival)}, {reach}"
        if rival == estimate.leader:
            sentence = f"{named(rival, opening=True)} is left out as a competitor. It {reach}"
        if ours is None or not estimate.comparable.all():
            return f"{sentence}."
        side = "ahead of" if estimate.means[rival] > estimate.means[ours] else "behind"
        return f"{sentence}, and its mean is {gap(estimate, rival, ours)} {side} {named(ours)}."


def favourites_definition(top: int, products: int) -> str:
    if top == 1:
        return (
            "A person is reached if the range holds their first choice, as on the shelf. Intervals are 95%."
        )
    return (
        f"A person is reached if the range holds one of their own top {top} of the {products:,} products. The 95% "
        "intervals allow for doubt about each person's taste, and for the panel being a sample."
    )


def by_luck(share: float, size: int, low: float) -> list[str]:
    """A caution where a random range's `share` lies above the `low` end of the interval."""
    picks = counted(size, "product")
    caution = f"This is not clearly better than {picks} picked at random, which would reach {share:.0f}%."
    return [caution] if low <= share < 100 else []


def still_on_sale(left_out: pd.Index, best: pd.Index, reach: float, low: float, high: float) -> str:
    return (
        f"This is with {named(left_out)} still on sale, to take the people who love "
        f"{'it' if len(left_out) == 1 else 'them'} most. Otherwise {named(best)} would reach about "
        f"{reach:.0f}% by favourites ({low:.0f}% to {high:.0f}%)."
    )


def turf_points(liked: Reached, chosen: Sequence[str], runner_up: Sequence[str], reach: float) -> list[str]:
    plain, points = liked.percent(chosen), []
    if runner_up:
        lead = round(plain - liked.percent(runner_up))
        standing = f"is {counted(lead, 'point')} behind" if lead > 0 else "does as well"
        if lead < 0:
            standing = f"counts {counted(-lead, 'point')} more, which could be chance, and has a lower mean"
        points.append(f"The next best choice, {named(runner_up)}, {standing}.")
    if plain - reach >= 1:
        points.append(
            f"The plain count in this panel is {plain:.0f}%, but a winner tends to do worse next time."
        )
    return points


def turf_cautions(fitted: Fitted, boxes: BoxProbabilities, chosen: Mask) -> list[str]:
    notes, everyone = [], len(np.unique(fitted.ratings.consumer))
    if (modelled := 1 - boxes.tasted[:, chosen].mean()) >= 0.005:
        notes.append(
            f"Not everyone tasted these products, so {modelled:.0%} of the ratings behind this reach are "
            "the model's estimates. The interval allows for that."
        )
    return notes + of_a_sample(len(boxes.people), everyone)


def turf_definition(scale: Boxes, weighted: bool) -> str:
    return (
        f"A person is reached if they rate at least one product of the range {scale.top}, the {scale.name}. "
        "The best of many ranges owes some of its count to luck, which is measured by resampling the panel "
        f"and taken off. Intervals are 95%.{' People are weighted.' if weighted else ''}"
    )
