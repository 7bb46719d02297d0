"""Each product against a benchmark: better, equal within a margin, worse, or cannot tell."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from palate.arrays import Floats
from palate.errors import InputError, listing
from palate.insights.grades import LIKELY, SHOWN, grade
from palate.insights.league import parity_words as words
from palate.insights.league.parity_words import BETTER, EQUAL, GAP, NO_WORSE, UNSURE, VERDICT, WORSE
from palate.insights.league.plain_means import PEOPLE
from palate.insights.liking import POWER, Liking, liking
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


@dataclass(frozen=True, eq=False)
class Standing:
    """The one verdict on each product against a benchmark, for the Overview and the table alike.

    Attributes:
        table: as in `Parity`.
        errors: of the differences.
        ahead, behind: the products that probably are so, though their verdict is not settled.
    """

    table: pd.DataFrame
    errors: Floats
    ahead: list[str]
    behind: list[str]

    @classmethod
    def of(cls, estimate: Liking, benchmark: str, ours: pd.Index, margin: float = 0) -> "Standing":
        """Better and worse are significant differences, or follow from a winner that is shown."""
        fit, names = estimate.adjusted, estimate.products
        at, own = names.tolist().index(benchmark), np.diag(fit.robust.matrix)
        gap = (estimate.means - estimate.means[benchmark]).to_numpy()
        error = np.sqrt(np.maximum(own + own[at] - 2 * fit.robust.matrix[at], 1e-18))
        # Shrinking pulls a thinly tasted product toward the rest, which is no evidence that it equals them.
        unshrunk, half = fit.means - fit.means[at], half_width(error, fit.robust.df)
        doubt = error * special.stdtrit(fit.robust.df or np.nan, 1 - LEVEL)
        differs, leaning = estimate.apart[at].copy(), np.abs(gap) > half
        judged = names[estimate.comparable[at] & ~estimate.thin & (names != benchmark)]
        for pool in (judged, judged.intersection(ours)):
            if (best := estimate.best_of(pool)) is not None:
                claim = grade(estimate.probability_above(best, benchmark))
                differs |= (names == best) & (claim == SHOWN)
                leaning |= (names == best) & (claim == LIKELY)
                differs |= names.isin(pool) & (
                    grade(estimate.probability_best([benchmark, *pool])[benchmark]) == SHOWN
                )
        verdict = np.select(
            [~names.isin(judged), abs(unshrunk) + doubt < margin, differs & (gap > 0), differs],
            [UNSURE, EQUAL, BETTER, WORSE],
            UNSURE,
        )
        columns = {GAP: gap, LOW: gap - half, HIGH: gap + half, PEOPLE: estimate.people, VERDICT: verdict}
        table = pd.DataFrame(columns | {NO_WORSE: unshrunk - doubt > -margin}).loc[
            estimate.order.drop(benchmark)
        ]
        unsettled = table[GAP][table.index.isin(names[leaning & (verdict == UNSURE)].intersection(judged))]
        return cls(
            table,
            np.delete(error, at),
            list(unsettled.index[unsettled > 0]),
            list(unsettled.index[unsettled < 0]),
        )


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
    """Hold each product against a benchmark. Each gets the verdict of its `Standing`.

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
    benchmark = benchmark or benchmark_by_role(study, aspect) or estimate.leader
    held = Standing.of(estimate, benchmark, study.ours, margin)
    table, at, block = held.table, names.tolist().index(benchmark), estimate.adjusted.block
    # Two one-sided tests of products that are truly alike have this power at this many standard errors.
    errors = special.ndtri(1 - LEVEL) + special.ndtri((1 + POWER) / 2)
    growth = float(errors * np.median(held.errors) / margin) ** 2
    return Parity(
        names[at],
        margin,
        table,
        words.finding(table, benchmark, study.roles.of(benchmark), benchmark == estimate.leader, margin),
        words.points(table, held.ahead, held.behind, growth, estimate.base),
        words.cautions(study, aspect, names[block != block[at]]),
        (words.NOTE.format(margin=margin),),
    )
