"""Launch, reformulate or test again; how each product stands; what to change; and the next steps."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from palate.charts.labels import clipped
from palate.charts.shapes import Bars, Series, first_rows
from palate.charts.style import ACCENT
from palate.errors import InputError, counted
from palate.findings.choices import TOP_TWO
from palate.findings.finding import Finding, Lacking, needs, non_empty
from palate.findings.grades import FAIL, PASS, UNSETTLED, VERBS, percent
from palate.findings.phrasing import amount, capitalised, in_words, named
from palate.findings.subject import Subject
from palate.insights.launch.decision.changes import Change, changes
from palate.insights.launch.decision.standard import (
    LAUNCH,
    REFORMULATE,
    Standard,
    standard_of,
)
from palate.insights.launch.reach.report import advised_range, constraints
from palate.insights.liking import liking
from palate.memo import once
from palate.stats.significance import margin

CHANCE, GAIN = "Chance of meeting it (%)", "Could gain (points)"
MOST_CHANGES, MOST_NAMED = 6, 3
NO_STANDARD = "There is no action standard. Set one, or mark a control or a competitor on the Overview."
RULE = (
    "A product passes with a chance of 80% or more, and fails with 20% or less. The chances allow for the luck of "
    "picking the best of several."
)
ASSUMED = "No standard was stated, so this is the usual one."
DISTANCE = "Above or below the standard"
NO_CAUSE = "Each gain assumes that the link is a cause. They overlap, and do not add up."


@dataclass(frozen=True, eq=False)
class Decision:
    """What to do.

    Attributes:
        action: `launch`, `reformulate` or `test_again`.
        products: the range to launch, the product to start from, or those to test again.
        probability: that the `finding` is right; None for a further test, which claims nothing.
    """

    action: str
    products: tuple[str, ...]
    finding: str
    points: list[str]
    probability: float | None
    standard: Standard

    def summary(self) -> dict[str, Any]:
        """`decision`, in `summary.json`."""
        standard = self.standard
        each = [
            {"product": name, "verdict": verdict.lower(), "chance": percent(standard.probability[str(name)])}
            for name, verdict in standard.verdicts.items()
        ]
        return {
            "action": self.action,
            "products": list(self.products),
            "chance": percent(standard.probability.max()),
            "sentence": self.finding,
            "standard": [str(each.requirement) for each in standard.hurdles],
            "people": None if self.action in (LAUNCH, REFORMULATE) else standard.people_needed,
            "each": each,
        }


@once
def decision(subject: Subject) -> Decision | None:
    """None where there is no standard."""
    if (standard := standard_of(subject)) is None:
        return None
    decide = {LAUNCH: _launch, REFORMULATE: _reformulate}.get(standard.action, _test_again)
    return decide(subject, standard)


def decision_summary(subject: Subject) -> dict[str, Any] | None:
    return found.summary() if (found := decision(subject)) else None


def _launch(subject: Subject, standard: Standard) -> Decision:
    """What was forced into the range is advised only if it passes too."""
    products: tuple[str, ...] = (standard.best,)
    passing, points = standard.those(PASS), []
    if subject.fitted and len(passing) > 1:
        try:
            advice = advised_range(subject)
        except InputError as error:
            points = [str(error)]
        else:
            if set(advice.products) <= set(passing):
                products, who = (
                    advice.products,
                    "Together they reach" if advice.products[1:] else "It reaches",
                )
                points = [
                    f"{who} about {advice.reach:.0f}% of consumers by {advice.measure.replace('-', ' ')}."
                ]
    others, chance = (
        [name for name in passing if name not in products],
        float(standard.probability[list(products)].min()),
    )
    sentence = f"Launch {named(products, 6)}: {'each' if products[1:] else 'it'} can be expected to {standard.words}."
    points += non_empty(f"Also passing: {named(others)}." if others else None)
    return Decision(LAUNCH, products, sentence, [*points, *_constraints(subject)], chance, standard)


def _reformulate(subject: Subject, standard: Standard) -> Decision:
    best, found = standard.best, [each for each in changes_of(subject, standard) if not np.isnan(each.gain)]
    sentence = f"Reformulate: none of ours can be expected to {standard.words}."
    points = non_empty(_standing(subject, standard))
    if found:
        wishes = in_words([each.words for each in found[:MOST_NAMED]])
        points.append(
            f"Give it {wishes}: {'the first' if found[1:] else 'that'} could gain {_points(subject, found[0].gain)}."
        )
    points += _constraints(subject)
    return Decision(REFORMULATE, (best,), sentence, points, 1 - float(standard.probability.max()), standard)


def _test_again(subject: Subject, standard: Standard) -> Decision:
    people, products = (
        standard.people_needed,
        tuple(name for name in standard.retest if name not in standard.benchmarks),
    )
    if people is None:
        sentence = f"Test again: these ratings cannot show whether any of ours would {standard.words}."
        return Decision(standard.action, products, sentence, _constraints(subject), None, standard)
    sentence = (
        f"Test again, with {people:,} people: {named(standard.best)} has a {percent(standard.probability.iloc[0])}% "
        f"chance to {standard.words}."
    )
    points = non_empty(_standing(subject, standard), *_constraints(subject))
    return Decision(standard.action, products, sentence, points, None, standard)


def _constraints(subject: Subject) -> list[str]:
    return constraints(subject) if subject.fitted else []


def _points(subject: Subject, size: float) -> str:
    return amount(size, liking(subject.study, subject.aspect).wording.unit)


def _standing(subject: Subject, standard: Standard) -> str | None:
    hurdle, best, title = standard.hardest, standard.best, "The best placed of ours"
    if np.isnan(standard.probability[best]):
        return None
    means, other = hurdle.estimate.means, hurdle.requirement.product
    if other is None:
        unit, digits = ("%", 0) if hurdle.requirement.kind == TOP_TWO else ("", 2)
        return f"{title}, {named(best)}, has {means[best]:.{digits}f}{unit} against the {hurdle.line:g}{unit} needed."
    gap = means[best] - means[other]
    return f"{title}, {named(best)}, is {_points(subject, gap)} {'ahead of' if gap > 0 else 'behind'} {named(other)}."


def _required(subject: Subject) -> Decision:
    if (found := decision(subject)) is None:
        raise Lacking(NO_STANDARD)
    return found


def against_standard(subject: Subject) -> Finding:
    standard = _required(subject).standard
    table = pd.DataFrame(
        {"Verdict": standard.verdicts, CHANCE: standard.probability.map(percent).astype(float)}
    )
    for hurdle in standard.hurdles:
        wanted, estimate = hurdle.requirement, hurdle.estimate
        measure = "Top boxes (%)" if wanted.kind == TOP_TWO else f"Mean {estimate.wording.noun}"
        table[", ".join(non_empty(measure, wanted.subgroup))] = estimate.as_shown(estimate.means)
    counts = [
        f"{named(names) if len(names) < MOST_NAMED else f'{len(names):,} products'} {VERBS[verdict][len(names) > 1]}"
        for verdict in (PASS, UNSETTLED, FAIL)
        if (names := standard.those(verdict))
    ]
    return Finding(
        "The standard",
        f"A product must {standard.words}: {in_words(counts)}.",
        non_empty(_standing(subject, standard), None if standard.stated else ASSUMED),
        [RULE],
        sketch=_distances(standard, table),
        tables={"The standard": table.rename_axis("Product")},
    )


def _distances(standard: Standard, table: pd.DataFrame) -> Bars:
    """How far each product lies from the line of the hardest hurdle."""
    hurdle, (shown, part) = standard.hardest, first_rows(table)
    gap = (hurdle.estimate.means - hurdle.line).reindex(shown.index).to_numpy()
    half_width = margin(hurdle.errors.reindex(shown.index).to_numpy(), hurdle.df)
    names = [
        f"{clipped(str(name))}: {verdict.lower()}" + ("" if np.isnan(chance) else f", {chance:.0f}%")
        for name, verdict, chance in shown[["Verdict", CHANCE]].itertuples()
    ]
    series = Series(
        DISTANCE, ACCENT, np.c_[gap, gap - half_width, gap + half_width], list(shown["Verdict"] == PASS)
    )
    unit = "percentage point" if hurdle.requirement.kind == TOP_TWO else hurdle.estimate.wording.unit
    which = f" The bars are for the hardest part: to {hurdle.words}." * (len(standard.hurdles) > 1)
    key = f"{part}The percent is the chance of meeting the standard, and a pass needs 80%.{which}"
    return Bars(names, [series], f"{DISTANCE} ({unit}s)", key)


def changes_of(subject: Subject, standard: Standard) -> list[Change]:
    """Of the best product, toward the one that it must match or else the best liked, if that is liked more."""
    estimate, best = liking(subject.study, subject.aspect), standard.best
    model = standard.hardest.requirement.product or estimate.leader
    return changes(
        subject.study, subject.aspect, best, model if estimate.means[model] > estimate.means[best] else None
    )


def what_to_change(subject: Subject) -> Finding:
    standard = _required(subject).standard
    needs(standard.action != LAUNCH, "A product meets the standard as it is.")
    needs(
        found := changes_of(subject, standard),
        "Nothing here shows what to change. That takes clear drivers, just-about-right questions or CATA terms.",
    )
    clear = [each for each in found if not np.isnan(each.gain)]
    table = pd.DataFrame(
        [
            (
                capitalised(each.words),
                capitalised("; ".join(each.evidence)),
                ", ".join(each.sources),
                each.gain,
            )
            for each in found
        ],
        columns=["Change", "How far", "Shown by", GAIN],
    )
    disputed = [each.attribute for each in found if np.isnan(each.gain)]
    rest = found[MOST_CHANGES:]
    return Finding(
        "What to change",
        f"Give {named(standard.best)} {in_words([each.words for each in clear[:MOST_NAMED]])}."
        if clear
        else f"The evidence on what to change in {named(standard.best)} points both ways.",
        non_empty(
            _standing(subject, standard),
            f"The evidence points both ways on {in_words(disputed)}." if disputed and clear else None,
        ),
        [
            " ".join(
                non_empty(
                    NO_CAUSE, f"The workbook has {counted(len(rest), 'smaller change')}." if rest else None
                )
            )
        ],
        tables={"What to change": table.head(MOST_CHANGES)},
        details={"All changes": table} if rest else {},
    )


def _before_a_standard(subject: Subject) -> Finding:
    try:
        products = named(advised_range(subject).products, 6)
    except InputError as error:
        raise Lacking(str(error)) from error
    steps = [
        "Why: This test orders our products, but has no standard by which to say that any is good enough.",
        "Agree: A mean or a top-two-box share to reach, or a product on the market to match or beat.",
        f"Test: If the standard is a product, serve it beside {products}.",
    ]
    return Finding("Next steps", f"Agree an action standard before launching {products}.", steps)


def next_steps(subject: Subject) -> Finding:
    if (found := decision(subject)) is None:
        return _before_a_standard(subject)
    standard, best = found.standard, named(found.standard.best)
    if found.action == LAUNCH:
        sentence = f"Take {named(found.products, 6)} forward."
        steps = [
            "Confirm: Make it at full scale, and check that it still tastes as this sample did.",
            "Price and pack: This was a test of taste alone, and says nothing of sales.",
        ]
    elif found.action == REFORMULATE:
        wishes = [each.words for each in changes_of(subject, standard) if not np.isnan(each.gain)][
            :MOST_NAMED
        ]
        sentence = f"Make new prototypes from {best}, and test them against the same standard."
        steps = [
            f"Make: One for each change ({in_words(wishes)}), and one with them all."
            if wishes[1:]
            else f"Make: One with {wishes[0]}."
            if wishes
            else "Find out why: Add just-about-right questions, or a trained panel's profile.",
            f"Test: Serve them with {named([standard.best, *standard.benchmarks])}.",
        ]
    else:
        people = (
            f" with {standard.people_needed:,} people"
            if standard.people_needed
            else ", with more people on each product"
        )
        sentence = f"Run a further test of {counted(len(standard.retest), 'product')}{people}."
        steps = [
            f"Serve: {named(standard.retest, 6, opening=True)}, each to everyone.",
            f"Expect: A verdict on {best} four times in five, unless it lies right on the line.",
        ]
    return Finding("Next steps", sentence, [*steps, f"The standard: To {standard.words}."])
