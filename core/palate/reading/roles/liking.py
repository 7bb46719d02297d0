"""Whether a column is known to be liking. No other number may name a winner."""

import numpy as np
import pandas as pd

from palate.errors import counted
from palate.reading.corrections import Role
from palate.reading.roles.direction import NEARLY_ALL, RANKED_LAYOUTS, ranked_share, says_high_is_best
from palate.reading.roles.keys import counts_rows
from palate.reading.roles.plan import TablePlan
from palate.reading.table.column import Column
from palate.reading.vocabulary import fold, names_attribute, says_liking, says_low_is_best, says_overall
from palate.study.evident_scale import off_scale
from palate.study.questionnaire import ASPECTS, Evidence
from palate.study.roles import names_control

LIKING_KINDS = ("overall", "liking", "liking of", "intent")
ANSWER_KINDS = ("", "aspect", "intensity", "score", "value", "food", "tally", "rank", *LIKING_KINDS)
MANY_ATTRIBUTES, MOST_OFFERED = 5, 5
MOST_ASSESSORS = 40  # of a trained panel
LINE_SCALE = 65  # that the highest of many ratings on a scale of 0 to 100 would reach


def answer_columns(plan: TablePlan) -> list[Column]:
    """Once the plan has a row per serving: the columns of numbers or ticks that were answered about each one."""
    people, products = plan.groups(Role.CONSUMER), plan.groups(Role.PRODUCT)
    given = plan.having(Role.RATING, Role.CATA, Role.INTENSITY)
    return [
        column
        for column in plan.columns
        if column in given
        or (
            column not in plan.roles
            and column.kind in (*ANSWER_KINDS, "cata")
            and (column.scored or column.ticked or column.kind == "cata")
            and not (
                column.constant_within(people) or column.constant_within(products) or numbers_rows(column)
            )
        )
    ]


def numbers_rows(column: Column) -> bool:
    return len(column) > 12 and counts_rows(column)


def has_liking(plan: TablePlan) -> bool:
    """Whether any answer is known to be liking, or is headed as one."""
    headed = [
        column
        for column in plan.free("overall", "liking")
        if says_liking(column.heading) and not column.ticked
    ]
    return bool(headed) or any(
        evidence_of_liking(plan, each) != Evidence.ASSUMED for each in answer_columns(plan)
    )


def evidence_of_liking(plan: TablePlan, column: Column) -> Evidence:
    """How the main rating would be known to be liking; `ASSUMED` where nothing shows it."""
    given = plan.corrections
    about_liking = given.kind == "liking" or given.best or given.reverse or given.scores
    if (own := own_evidence(plan, column)) != Evidence.ASSUMED:
        return own
    if about_liking:
        return Evidence.USER
    caption = plan.table.caption
    if says_liking(caption) or says_low_is_best(caption) or says_high_is_best(caption):
        return Evidence.HEADING
    if _is_bare(plan, column) and _is_usual(column) and not _starts_at_control(plan, column):
        return Evidence.HEADING if column.heading else Evidence.LAYOUT
    return Evidence.ASSUMED


def own_evidence(plan: TablePlan, column: Column) -> Evidence:
    """How this very column is known to be a liking, whatever is said of the table as a whole."""
    named = (plan.corrections.aspect or "", *plan.corrections.best, *plan.corrections.reverse)
    if (plan.said(column) == Role.RATING and not plan.verbatim) or fold(column.name) in map(fold, named):
        return Evidence.USER
    if column.wording.topic in ("liking", "intent"):
        return Evidence.LABELS
    if (known := plan.recalled(column)) and known.measure in ASPECTS:
        return known.known_by
    if plan.said(column) == Role.RATING:
        return Evidence.USER
    if plan.layout in RANKED_LAYOUTS and not column.heading:
        return Evidence.LAYOUT
    stated = says_low_is_best(column.title) or says_high_is_best(column.title) or says_overall(column.title)
    if stated or (column.kind in LIKING_KINDS and not _is_one_of_many(plan, column)):
        return Evidence.LABELS if column.alias else Evidence.HEADING
    return Evidence.ASSUMED


def _is_one_of_many(plan: TablePlan, column: Column) -> bool:
    """`Pleasant` or `Satisfaction` is one more term, among many that are answered in the same way."""
    if says_liking(column.title) or column.kind in ("overall", "intent"):
        return False
    alike = [
        other
        for other in plan.columns
        if other.kind == ""
        and other.scored
        and other.ticked == column.ticked
        and abs(other.steps.max(initial=0) - column.steps.max(initial=0)) <= 1
    ]
    return len(alike) >= (2 if column.ticked else MANY_ATTRIBUTES)


def _is_bare(plan: TablePlan, column: Column) -> bool:
    """Whether it is a score or a rank of the products as wholes. Beside many attributes, it is one of them."""
    others = [each for each in answer_columns(plan) if each is not column and not each.ticked]
    if column.kind == "rank" and len(others) >= MANY_ATTRIBUTES - 2 and len(column.heading.split()) == 1:
        return False
    if not column.kind and not names_attribute(
        column.heading
    ):  # ranks under a mere code are asked about as ranks
        return ranked_share(column.scores, plan.groups(Role.CONSUMER, Role.SESSION)) >= NEARLY_ALL
    return column.kind == "value" or (
        column.kind in ("score", "rank") and not names_attribute(column.heading)
    )


def _is_usual(column: Column) -> bool:
    """Whether its numbers could be ranks, or lie on a scale that people are asked for liking on."""
    values = column.scores[np.isfinite(column.scores) & ~off_scale(column.scores)]
    if not len(values) or column.kind == "rank" or column.wording.scale:
        return True
    low, high = np.quantile(values, [0, 0.98], method="nearest")
    places = not (values % 1).any() and low >= 1 and len(np.unique(values)) == values.max() < len(values) / 2
    return bool(places or (values.max() <= 20 or high <= 15) or (values.max() >= LINE_SCALE and high <= 150))


def _starts_at_control(plan: TablePlan, column: Column) -> bool:
    """Whether a control scores least and near the foot of the scale, as a blind one does for its difference."""
    means = pd.Series(column.scores).groupby(plan.having(Role.PRODUCT)[0].text).mean().dropna()
    if len(means) < 2 or column.kind == "rank" or not names_control(str(means.idxmin())):
        return False
    low, high = column.steps[0], column.steps[-1]
    return bool(means.min() < min(low, 1) + (high - min(low, 1)) / 3)


def require_liking(plan: TablePlan, main: Column) -> None:
    """Ask what the main rating measures, unless it is known to be liking."""
    if evidence_of_liking(plan, main) != Evidence.ASSUMED:
        return
    notes, others = (
        plan.notes,
        [each for each in answer_columns(plan) if each is not main and not each.ticked],
    )
    people = counted(plan.groups(Role.CONSUMER).max() + 1, "person", "people")
    which = f'"{main.name}"' if main.heading else "the numbers in the table"
    text = (
        f"Nothing says that {which} {'is' if main.heading else 'are'} liking. What did the {people} answer?"
    )
    liked = [notes.remedy("How much they liked each product", kind="liking")]
    if others:
        text = (
            f"{people} scored {len(others) + 1:,} things, and no heading speaks of liking. What do the "
            "scores measure?"
        )
        overall = others[::-1]  # the overall question tends to come last
        liked = [
            notes.remedy(f'"{each.name}" is overall liking', aspect=each.name)
            for each in [*overall[: MOST_OFFERED - 1], main]
        ]
    controlled = any(map(names_control, plan.having(Role.PRODUCT)[0].labels)) and not others
    notes.require(
        text,
        *liked,
        notes.remedy("How strong an attribute is, as in a profile", kind="profile"),
        notes.remedy("How far each differs from a control", kind="difference-from-control")
        if controlled
        else None,
        notes.control("role") if others else None,
    )
