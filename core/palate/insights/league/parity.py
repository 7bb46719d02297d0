"""Each product against a benchmark: better, equal within a margin, worse, or cannot tell."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from palate.errors import InputError, listing
from palate.insights.league.plain_means import PEOPLE
from palate.insights.liking import POWER, liking
from palate.insights.phrasing import named
from palate.stats.significance import HIGH, LEVEL, LOW
from palate.stats.significance import margin as half_width
from palate.study.rating_scale import scale_changes, top_box
from palate.study.roles import OURS
from palate.study.scale_use import normalised
from palate.study.study import Study

GAP, VERDICT, NO_WORSE = "Difference", "Verdict", "At least as good, within the margin"
BETTER, EQUAL, WORSE, UNSURE = "Better", "Equal within the margin", "Worse", "Cannot tell"
IN_BRIEF = {BETTER: "better", EQUAL: "equal", WORSE: "worse", UNSURE: "cannot tell"}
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
    role = study.roles.of(benchmark)
    title = f"the {role} " if role != OURS else "the leader " if benchmark == estimate.leader else ""
    # Two one-sided tests of products that are truly alike have this power at this many standard errors.
    errors = special.ndtri(1 - LEVEL) + special.ndtri((1 + POWER) / 2)
    growth = float(errors * np.median(error) / margin) ** 2
    return Parity(
        names[at],
        margin,
        table,
        _finding(table, title + named(benchmark), margin),
        _points(table, growth, study.rated(aspect)["consumer"].nunique()),
        _cautions(study, aspect, names[fit.block != fit.block[at]]),
        (
            "Differences are those of the league table, and better and worse follow its letters. "
            f"Equal means that a gap of {margin:g} points is ruled out both ways, by "
            "two one-sided tests at 5% for each product.",
        ),
    )


def _finding(table: pd.DataFrame, benchmark: str, margin: float) -> str:
    phrases = {BETTER: "better", EQUAL: f"equal within {margin:g} points", WORSE: "worse"}
    clauses = [
        f"{named(names) if len(names) < 3 else f'{len(names):,} products'} "
        f"{'is' if len(names) == 1 else 'are'} {phrase}"
        for verdict, phrase in phrases.items()
        if len(names := table.index[table[VERDICT] == verdict])
    ]
    if not clauses:
        return f"Against {benchmark}, no product is shown to be better, worse, or equal within {margin:g} points."
    unsure = table.index[table[VERDICT] == UNSURE]
    rest = f"{len(unsure):,} others" if len(unsure) > 2 else named(unsure)
    return f"Against {benchmark}: {', '.join(clauses)}{f'; not settled for {rest}' if rest else ''}."


def _points(table: pd.DataFrame, growth: float, people: int) -> tuple[str, ...]:
    unsure, points = table[table[VERDICT] == UNSURE], []
    for way, products in (
        ("ahead", unsure.index[unsure[LOW] > 0]),
        ("behind", unsure.index[unsure[HIGH] < 0]),
    ):
        if len(products):
            points.append(
                f"Probably {way}: {named(products)}. Such a gap is significant by itself, but not once every pair of "
                "products is allowed for."
            )
    if unsure[NO_WORSE].any():
        points.append(f"At least as good, within the margin: {named(unsure.index[unsure[NO_WORSE]])}.")
    if len(unsure) and growth > 1:
        points.append(
            f"To show that two like products are equal within this margin, four times in five, would take "
            f"about {10 * np.ceil(growth * people / 10):,.0f} consumers; this panel had {people:,}."
        )
    return tuple(points)


def _cautions(study: Study, aspect: str, unmet: pd.Index) -> tuple[str, ...]:
    cautions = {
        f"The benchmark never shared a sitting with {named(unmet, 3)}, so those differences may reflect "
        "the day or the people.": len(unmet),
        "The scale changes between sittings, so points here are those of an average scale.": scale_changes(
            study.rated(aspect), aspect
        ),
    }
    return tuple(caution for caution, applies in cautions.items() if applies)
