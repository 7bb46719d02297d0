"""Which of our products beat the control?"""

from dataclasses import dataclass

import pandas as pd

from palate.insights.grades import SHOWN, UNCLEAR, grade
from palate.insights.league.league_words import amount, gap
from palate.insights.liking import Liking, liking
from palate.insights.phrasing import named
from palate.study.study import Study


@dataclass(frozen=True)
class Challenge:
    """`products` are those that beat the control, the best first, or else the control itself. `probability` is that
    all of them beat it or, of the control, that none of ours does."""

    products: tuple[str, ...]
    probability: float
    finding: str
    points: tuple[str, ...] = ()


def against_control(study: Study, aspect: str | None = None) -> Challenge | None:
    """Find which of ours beat the control. None without a tasted control and another to compare with it."""
    estimate, control = liking(study, aspect), study.roles.control
    if control is None or control not in estimate.products or not estimate.testable:
        return None
    at = estimate.products.get_loc(control)
    judged = estimate.products[estimate.comparable[at] & ~estimate.thin].intersection(study.ours)
    ours = [product for product in estimate.order if product in judged and product != control]
    if not ours:
        return None
    above = {product: estimate.probability_above(product, control) for product in ours}
    ahead = [product for product in ours if estimate.means[product] > estimate.means[control]]
    clear = [product for product in ahead if product in estimate.products[estimate.apart[at]]]
    likely = [product for product in ahead if grade(above[product]) != UNCLEAR and product not in clear]
    if winners := clear or likely[:1]:
        return _beaten(
            estimate, control, winners, bool(clear), [each for each in likely if each not in winners]
        )
    best, unbeaten = ours[0], float(estimate.probability_best([control, *ours])[control])
    distance = f"{gap(estimate, best, control)} {'ahead' if ahead else 'behind'}"
    if grade(unbeaten) != UNCLEAR:
        opening = "None" if grade(unbeaten) == SHOWN else "Probably none"
        sentence = f"{opening} of ours beats the control, {named(control)}: the closest, {named(best)}, is {distance}."
        return Challenge((control,), unbeaten, sentence)
    sentence = (
        f"None of ours clearly beats the control, {named(control)}: the best, {named(best)}, is {distance}."
    )
    missed = (f"A lead of up to {amount(estimate, estimate.detectable)} could have been missed.",)
    return Challenge((best if ahead else control,), above[best] if ahead else unbeaten, sentence, missed)


def _beaten(
    estimate: Liking, control: str, winners: list[str], significant: bool, likely: list[str]
) -> Challenge:
    draws = estimate.draws[:, estimate.products.get_indexer(pd.Index([control, *winners]))]
    probability = float((draws[:, 1:].min(axis=1) > draws[:, 0]).mean())
    surely = "" if significant and grade(probability) == SHOWN else "probably "
    lead = gap(estimate, winners[0], control)
    beat, by = ("beats", lead) if len(winners) == 1 else ("beat", f"up to {lead}")
    points = [] if significant else ["The gap is not significant once the number of products is allowed for."]
    if likely:
        points.append(f"{named(likely, opening=True)} may beat it too, though not significantly.")
    return Challenge(
        tuple(winners),
        probability,
        f"{named(winners, 3, opening=True)} {surely}{beat} the control, {named(control)}, by {by}.",
        tuple(points),
    )
