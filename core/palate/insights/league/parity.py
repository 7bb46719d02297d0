"""Each product against a benchmark or the control: better, equal within a margin, worse, or cannot tell.

Equivalence is by two one-sided tests (Schuirmann 1987)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from palate.arrays import Floats
from palate.charts.shapes import Bars, Series, figures, first_rows
from palate.charts.style import ACCENT
from palate.errors import InputError, listing
from palate.findings.finding import Finding, Lacking, non_empty
from palate.findings.grades import LIKELY, SHOWN, UNCLEAR, grade
from palate.findings.phrasing import named
from palate.findings.subject import Subject
from palate.findings.tables import INTERVAL, selected
from palate.insights.league.report import AVERAGE_SCALE, amount, gap, product_labels
from palate.insights.league.statistics import PEOPLE
from palate.insights.liking import POWER, Liking, liking
from palate.memo import once
from palate.stats.significance import HIGH, LEVEL, LOW
from palate.stats.significance import margin as half_width
from palate.study.rating_scale import scale_changes, top_box
from palate.study.ratings import normalised
from palate.study.roles import OURS
from palate.study.study import Study

MARGIN_OF_SCALE = 1 / 16
"""Half a point on the nine-point scale."""
MARGIN_OF_SPREAD = 0.3
"""About the same, as a share of the spread of one person's ratings."""
GAP, VERDICT, NO_WORSE = "Difference", "Verdict", "At least as good, within the margin"
BETTER, EQUAL, WORSE, UNSURE = "Better", "Equal within the margin", "Worse", "Cannot tell"
IN_BRIEF = {BETTER: "better", EQUAL: "equal", WORSE: "worse", UNSURE: "cannot tell"}
NOTE = (
    "Differences are those of the league table. Better and worse allow for the number of products. Equal "
    "means that a gap of "
    "{margin:g} points is ruled out both ways, by two one-sided tests at 5% for each product."
)
AGAINST = "Against the benchmark"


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
    return list(study.products.index[study.coded(aspect).tasted])


def benchmark_by_role(study: Study, aspect: str | None = None) -> str | None:
    """The control or else the best liked competitor, if anyone tasted one."""
    estimate = liking(study, aspect)
    return estimate.best_of(filter(None, [study.roles.control])) or estimate.best_of(study.roles.competitors)


@once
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
        _sentence(table, benchmark, study.roles.of(benchmark), benchmark == estimate.leader, margin),
        _points(table, held.ahead, held.behind, growth, estimate.base, margin),
        _cautions(study, aspect, names[block != block[at]]),
        (NOTE.format(margin=margin),),
    )


def _sentence(table: pd.DataFrame, benchmark: str, role: str, leads: bool, margin: float) -> str:
    title = f"the {role} " if role != OURS else "the leader " if leads else ""
    benchmark = title + named(benchmark)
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


def _points(
    table: pd.DataFrame, ahead: list[str], behind: list[str], growth: float, people: int, margin: float
) -> tuple[str, ...]:
    """`growth` is how many times larger the panel must be to show that like products are equal."""
    unsure, points = table[table[VERDICT] == UNSURE], []
    for way, products in (("ahead", ahead), ("behind", behind)):
        if products:
            points.append(f"Probably {way}, though that is not settled: {named(products)}.")
    if len(near := table.index[(table[VERDICT] == WORSE) & (table[GAP] > -margin)]):
        points.append(f"Behind, but perhaps by less than the margin: {named(near)}.")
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
        AVERAGE_SCALE: scale_changes(study.rated(aspect), aspect),
    }
    return tuple(caution for caution, applies in cautions.items() if applies)


def parity_bars(parity: Parity) -> Bars:
    table, part = first_rows(parity.table)
    return Bars(
        [
            f"{label}: {IN_BRIEF[verdict]}"
            for label, verdict in zip(product_labels(table), table[VERDICT], strict=True)
        ],
        [Series(GAP, ACCENT, figures(table, GAP), (table[VERDICT] != UNSURE).tolist())],
        f"Difference from {parity.benchmark} (rating points)",
        f"{part}Pale bars are not shown to be better, worse, or equal within {parity.margin:g} points.",
        band=parity.margin,
    )


def parity_of(subject: Subject, benchmark: str | None = None) -> Parity:
    """Test parity against the chosen benchmark, else the control or best competitor, else the leader."""
    study, aspect = subject.study, subject.aspect
    if reason := why_no_parity(study, aspect):
        raise Lacking(reason)
    benchmark = benchmark or next(iter(benchmarks(subject)), None)
    return subject.memo(parity, study, aspect, benchmark, subject.choices.margin)


def benchmarks(subject: Subject) -> list[str]:
    """The chosen one, else the control or best competitor. Without one, a report has the league table alone."""
    tasted, chosen = tasted_products(subject.study, subject.aspect), subject.choices.benchmark
    return (
        [chosen]
        if chosen is not None and chosen in tasted
        else non_empty(benchmark_by_role(subject.study, subject.aspect))
    )


def against_benchmark(subject: Subject, benchmark: str | None = None) -> Finding:
    found = parity_of(subject, benchmark)
    return Finding(
        AGAINST,
        found.finding,
        found.points,
        found.notes,
        sketch=parity_bars(found),
        tables={AGAINST: found.table},
        cautions=found.cautions,
    )


def parity_table(found: Parity | None) -> pd.DataFrame:
    table = pd.DataFrame()
    if found:
        verdicts = found.table[VERDICT].map(IN_BRIEF)
        table = found.table.assign(
            verdict=verdicts, benchmark=found.benchmark, margin=found.margin
        ).reset_index()
    same = {name: name for name in ("verdict", "benchmark", "margin")}
    return selected(table, {"Product": "product", GAP: "difference"} | INTERVAL | same)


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
        finding, *points = _control_beaten(estimate, control, winners, probability, others)
        return Challenge(tuple(winners), probability, finding, tuple(points))
    unbeaten = float(estimate.probability_best([control, *ours])[control])
    if verdicts[best] == EQUAL and grade(unbeaten) == UNCLEAR:
        finding = _control_matched(control, best, margin)
        return Challenge((control,), float((gains.max(axis=1) < margin).mean()), finding)
    ahead = bool(estimate.means[best] > estimate.means[control])
    finding, *points = _control_holds(estimate, control, best, ahead, unbeaten)
    if ahead and grade(unbeaten) == UNCLEAR:
        return Challenge((best,), estimate.probability_above(best, control), finding, tuple(points))
    return Challenge((control,), unbeaten, finding, tuple(points))


def _control_holds(
    estimate: Liking, control: str, best: str, ahead: bool, probability: float
) -> tuple[str, ...]:
    """The finding and its points, where `best` is the best of ours and `probability` that none beats the control."""
    distance = f"{named(best)}, is {gap(estimate, best, control)} {'ahead' if ahead else 'behind'}"
    if grade(probability) != UNCLEAR:
        opening = "None" if grade(probability) == SHOWN else "Probably none"
        return (f"{opening} of ours beats the control, {named(control)}: the closest, {distance}.",)
    return (
        f"None of ours clearly beats the control, {named(control)}: the best, {distance}.",
        f"A lead of up to {amount(estimate, estimate.detectable)} could have been missed.",
    )


def _control_matched(control: str, best: str, margin: float) -> str:
    return (
        f"None of ours beats the control, {named(control)}, by enough to matter: the best, {named(best)}, is equal to "
        f"it within {margin:g} points."
    )


def _control_beaten(
    estimate: Liking, control: str, winners: list[str], probability: float, leaning: list[str]
) -> tuple[str, ...]:
    """The finding and its points. `leaning` are probably ahead of the control too."""
    surely = "" if grade(probability) == SHOWN else "probably "
    lead = gap(estimate, winners[0], control)
    beat, by = ("beats", lead) if len(winners) == 1 else ("beat", f"up to {lead}")
    lines = [f"{named(winners, 3, opening=True)} {surely}{beat} the control, {named(control)}, by {by}."]
    if leaning:
        lines.append(f"Probably ahead of it too, though that is not settled: {named(leaning)}.")
    return tuple(lines)
