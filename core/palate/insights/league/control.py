"""Which of our products beat the control?"""

from dataclasses import dataclass

import pandas as pd

from palate.insights.grades import UNCLEAR, grade
from palate.insights.league import league_words as words
from palate.insights.liking import liking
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
        draws = estimate.draws[:, estimate.products.get_indexer(pd.Index([control, *winners]))]
        probability = float((draws[:, 1:].min(axis=1) > draws[:, 0]).mean())
        others = [each for each in likely if each not in winners]
        finding, *points = words.control_beaten(estimate, control, winners, probability, bool(clear), others)
        return Challenge(tuple(winners), probability, finding, tuple(points))
    best, unbeaten = ours[0], float(estimate.probability_best([control, *ours])[control])
    finding, *points = words.control_holds(estimate, control, best, bool(ahead), unbeaten)
    product, probability = (
        (best, above[best]) if ahead and grade(unbeaten) == UNCLEAR else (control, unbeaten)
    )
    return Challenge((product,), probability, finding, tuple(points))
