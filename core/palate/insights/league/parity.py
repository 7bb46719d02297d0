"""Each product against a benchmark: better, equal within a margin, worse, or cannot tell."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from palate.errors import InputError, listing
from palate.insights.league import parity_words as words
from palate.insights.league.parity_words import BETTER, EQUAL, GAP, NO_WORSE, UNSURE, VERDICT, WORSE
from palate.insights.league.plain_means import PEOPLE
from palate.insights.liking import POWER, liking
from palate.stats.significance import HIGH, LEVEL, LOW
from palate.stats.significance import margin as half_width
from palate.study.rating_scale import scale_changes, top_box
from palate.study.scale_use import normalised
from palate.study.study import Study

MARGIN_OF_SCALE = 1 / 16
"""Half a point on the nine-point scale."""
MARGIN_OF_SPREAD = 0.3
"""About the same, as a share of the spread of one person's ratings."""


@dataclass(frozen=True, eq=False)
class Parity:
    """`table` has the other products, best first: their difference from the benchmark, and its verdict."""

    benchmark: str
    margin: float
    table: pd.DataFrame
    finding: str
    points: tuple[str, ...]
    cautions: tuple[str, ...]
    notes: tuple[str, ...]


def tasted_products(study: Study, aspect: str | None = None) -> list[str]:
    return list(study.products.index[study.products.index.isin(study.rated(aspect)["product"])])


def benchmark_by_role(study: Study, aspect: str | None = None) -> str | None:
    """The control or else the best liked competitor, if anyone tasted one."""
    estimate = liking(study, aspect)
    return estimate.best_of(filter(None, [study.roles.control])) or estimate.best_of(study.roles.competitors)


def why_no_parity(study: Study, aspect: str | None = None) -> str | None:
    if study.ranked:
        return "Parity needs ratings on a scale: ranks do not say how large a difference is."
    return "Parity needs two products or more." if len(tasted_products(study, aspect)) < 2 else None


def default_margin(study: Study, aspect: str) -> float:
    """A sixteenth of the scale, to one digit."""
    rated, boxes = study.rated(aspect), top_box(study, aspect)[0]
    if scale_changes(rated, aspect):
        margin = MARGIN_OF_SPREAD * normalised(study.coded(aspect))[1].mean()
    else:
        # Where the scale is unknown, a slip such as 77 for 7 must not widen it.
        seen = (boxes.low, boxes.high) if boxes else rated[aspect].quantile([0.01, 0.99])
        low, high = study.scales.get(aspect) or seen
        margin = MARGIN_OF_SCALE * (high - low)
    return float(f"{margin:.1g}") or MARGIN_OF_SCALE


def parity(
    study: Study, aspect: str | None = None, benchmark: str | None = None, margin: float | None = None
) -> Parity:
    """Hold each product against a benchmark. Better and worse are the league's significant differences.

    Args:
        benchmark: by default the control, else the best liked competitor, else the leader.
        margin: the largest gap that counts as equal, in rating points; by default a sixteenth of the scale.

    Returns:
        Differences of the league's means, in rating points, with 95% intervals.
    """
    aspect, names = study.aspect(aspect), pd.Index(tasted_products(study, aspect), name="Product")
    if reason := why_no_parity(study, aspect):
        raise InputError(reason)
    if benchmark is not None and benchmark not in names:
        raise InputError(
            f'Nobody rated a product "{benchmark}". Choose the benchmark from {listing(names, 20)}.'
        )
    if margin is not None and not 0 < margin < np.inf:
        raise InputError(f"A margin of {margin:g} is not possible. Give rating points above 0, such as 0.5.")
    margin = margin or default_margin(study, aspect)
    estimate = liking(study, aspect)
    fit, benchmark = estimate.adjusted, benchmark or benchmark_by_role(study, aspect) or estimate.leader
    at = names.tolist().index(benchmark)
    others, own = np.arange(len(names)) != at, np.diag(fit.robust.matrix)
    gap = (estimate.means - estimate.means[benchmark]).to_numpy()[others]
    error = np.sqrt(np.maximum(own + own[at] - 2 * fit.robust.matrix[at], 1e-18))[others]
    # Shrinking pulls a thinly tasted product toward the rest, which is no evidence that it equals them.
    unshrunk, differs = (fit.means - fit.means[at])[others], estimate.apart[at, others]
    doubt, half = (
        error * special.stdtrit(fit.robust.df or np.nan, 1 - LEVEL),
        half_width(error, fit.robust.df),
    )
    verdict = np.select(
        [estimate.thin[others], abs(unshrunk) + doubt < margin, differs & (gap > 0), differs],
        [UNSURE, EQUAL, BETTER, WORSE],
        UNSURE,
    )
    columns = {GAP: gap, LOW: gap - half, HIGH: gap + half, PEOPLE: estimate.people[others], VERDICT: verdict}
    table = pd.DataFrame(columns | {NO_WORSE: unshrunk - doubt > -margin}).loc[estimate.order.drop(benchmark)]
    # Two one-sided tests of products that are truly alike have this power at this many standard errors.
    errors = special.ndtri(1 - LEVEL) + special.ndtri((1 + POWER) / 2)
    growth = float(errors * np.median(error) / margin) ** 2
    return Parity(
        names[at],
        margin,
        table,
        words.finding(table, benchmark, study.roles.of(benchmark), benchmark == estimate.leader, margin),
        words.points(table, growth, study.rated(aspect)["consumer"].nunique()),
        words.cautions(study, aspect, names[fit.block != fit.block[at]]),
        (words.NOTE.format(margin=margin),),
    )
