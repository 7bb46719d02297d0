"""Which of our products beat the control?"""

from dataclasses import dataclass

import pandas as pd

from palate.insights.grades import UNCLEAR, grade
from palate.insights.league import league_words as words
from palate.insights.league.parity import Standing, default_margin
from palate.insights.league.parity_words import BETTER, EQUAL, VERDICT
from palate.insights.liking import liking
from palate.study.study import Study


@dataclass(frozen=True)
class Challenge:
    """`products` are those that beat the control, the best first, or else the control itself. `probability` is that
    all of them beat it or, of the control, that none of ours does, or none by the margin."""

    products: tuple[str, ...]
    probability: float
    finding: str
    points: tuple[str, ...] = ()


def against_control(study: Study, aspect: str | None = None, margin: float | None = None) -> Challenge | None:
    """Find which of ours beat the control. None without a tasted control and another to compare with it.

    Args:
        margin: the largest gap that counts as equal, as in `parity`.
    """
    estimate, control = liking(study, aspect), study.roles.control
    if control is None or control not in estimate.products or not estimate.testable:
        return None
    at = estimate.products.get_loc(control)
    judged = estimate.products[estimate.comparable[at] & ~estimate.thin].intersection(study.ours)
    ours = [product for product in estimate.order if product in judged and product != control]
    if not ours:
        return None
    margin = 0 if estimate.ranked else margin or default_margin(study, estimate.aspect)
    held, best = Standing.of(estimate, control, study.ours, margin), ours[0]
    verdicts, leaning = held.table[VERDICT][ours], [each for each in held.ahead if each in ours]
    draws = pd.DataFrame(estimate.draws, columns=estimate.products)
    gains = draws[ours].sub(draws[control], axis=0)
    if winners := list(verdicts.index[verdicts == BETTER]) or leaning[:1]:
        probability = float((gains[winners].min(axis=1) > 0).mean())
        others = [each for each in leaning if each not in winners]
        finding, *points = words.control_beaten(estimate, control, winners, probability, others)
        return Challenge(tuple(winners), probability, finding, tuple(points))
    unbeaten = float(estimate.probability_best([control, *ours])[control])
    if verdicts[best] == EQUAL and grade(unbeaten) == UNCLEAR:
        finding = words.control_matched(control, best, margin)
        return Challenge((control,), float((gains.max(axis=1) < margin).mean()), finding)
    ahead = bool(estimate.means[best] > estimate.means[control])
    finding, *points = words.control_holds(estimate, control, best, ahead, unbeaten)
    if ahead and grade(unbeaten) == UNCLEAR:
        return Challenge((best,), estimate.probability_above(best, control), finding, tuple(points))
    return Challenge((control,), unbeaten, finding, tuple(points))
