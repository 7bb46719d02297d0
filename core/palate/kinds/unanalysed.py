"""The kinds that Palate knows by sight and does not analyse. Read as liking, each would give a false winner."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from palate.kinds.kind import OF_STUDIES, Kind
from palate.kinds.profile import scores_attributes
from palate.reading.corrections import Role
from palate.reading.curves.columns import timed_columns
from palate.reading.roles.keys import find_assessor
from palate.reading.roles.liking import answer_columns
from palate.reading.roles.plan import TablePlan
from palate.reading.study.reading import Reading
from palate.reading.table.column import Column, combine
from palate.reading.vocabulary import has, says_liking, words

_AGE = (
    r"^(storage |shelf )?(days?|weeks?|months?|hours?|time|jours?|dias?|tage?)( (of|in) storage|"
    r" stored)?$|storage|shelf life"
)
_ACCEPTS = r"accept\w*|reject\w*|(would|will) .*(eat|consume|drink|buy)|consume|acepta\w*|rechaz\w*"
_AXIS = re.compile(r"\b(?:coord\w* )?([xy])(?: coord\w*| cm| mm)?\b")
_TASK = r"^(choice )?(task|set|scenario|card|screen|situation)( (id|no|number))?$|^(ques|qid|chid|obs id)$"
_ALTERNATIVE = r"^(alt|alternative|concept|option|profile)( (id|no|number))?$"


def _never(plan: TablePlan) -> bool:
    return False


@dataclass(frozen=True)
class Unanalysed(Kind):
    """`why` follows the sentence that names it. `instead` is another kind that it can be read as."""

    name: str
    title: str
    headings: Callable[[TablePlan], bool] = _never
    answers: Callable[[TablePlan], bool] = _never
    why: str = "Palate does not analyse that kind of study yet."
    instead: str = "liking"
    takes = OF_STUDIES

    def by_headings(self, plan: TablePlan) -> bool:
        return self.headings(plan)

    def by_answers(self, plan: TablePlan) -> bool:
        return self.answers(plan)

    def read(self, reading: Reading) -> NoReturn:
        notes = reading.plans["ratings"].notes
        reading.notes[:] = [note for note in reading.notes if note.kind != "question"]
        other = (
            notes.control("kind", self.instead)
            if self.instead == "liking"
            else notes.remedy(f"Read it as a {self.instead}", kind=self.instead)
        )
        raise notes.refusal(
            f"This {'is' if reading.corrections.kind else 'looks like'} {self.title}. {self.why}"
            + " If it does hold liking, say so."
            * (self.instead == "liking" and not reading.corrections.kind),
            None if reading.corrections.kind and self.instead == "liking" else other,
        )


def _rates_liking(plan: TablePlan) -> bool:
    return any(says_liking(c.title) and c.scored and not c.ticked for c in plan.columns)


def _shelf_life(plan: TablePlan) -> bool:
    """Yes or no at each of several ages: in a column of ages, or with the ages as headings."""
    ages = [c for c in plan.columns if has(_AGE, c.heading) and len(c.labels) > 2]
    verdicts = [
        c
        for c in plan.columns
        if _is_verdict(c) and (has(_ACCEPTS, c.heading) or has(_ACCEPTS, " ".join(c.labels)))
    ]
    across = [
        c
        for c in plan.columns
        if _is_verdict(c) and has(r"^(day|week|month|d|t) \d+$|^\d+ (days?|weeks?|months?|h)$", c.heading)
    ]
    return not _rates_liking(plan) and (
        bool(ages and verdicts) or (len(across) > 2 and not plan.free("attribute"))
    )


def _is_verdict(column: Column) -> bool:
    return column.ticked or (len(column.labels) == 2 and not column.scored)


def _napping(plan: TablePlan) -> bool:
    """Pairs of columns that differ only in an X and a Y, and little else."""
    stems: dict[str, set[str]] = {}
    for column in [c for c in plan.columns if c.scored]:
        if found := _AXIS.search(text := words(column.title)):
            stems.setdefault(text.replace(found[0], ""), set()).add(found[1])
    pairs, scored = (
        sum(axes == {"x", "y"} for axes in stems.values()),
        sum(c.scored and not c.kind for c in plan.columns),
    )
    return (
        not _rates_liking(plan)
        and pairs + bool(plan.free("product")) > 1
        and pairs > 0
        and 2 * pairs >= scored - 1
    )


def _sorting(plan: TablePlan) -> bool:
    """A column for each person, with the group that she put each product in; or a column of those groups."""
    if has(
        r"sorting|sorted groups|tri libre", f"{plan.notes.source} {plan.table.caption}"
    ) and not _rates_liking(plan):
        return True
    grouped = [
        c
        for c in plan.columns
        if not c.scored and not c.ticked and not c.wording.kind and 1 < len(c.labels) < len(c)
    ]
    if (
        len(grouped) >= max(8, 0.6 * len(plan.columns))
        and not find_assessor(plan)
        and plan.rows < 2 * len(grouped)
    ):
        return len({label for column in grouped for label in column.labels}) > 12 or any(
            has(r"^g \d+$", c.labels[0]) for c in grouped
        )
    piles = [
        c for c in plan.columns if has("^(group|pile|cluster|groupe|grupo)( (no|number|label))?$", c.heading)
    ]
    rest = [
        c
        for c in plan.columns
        if c.scored and c not in piles and c.kind not in ("consumer", "product", "id", "code")
    ]
    person = find_assessor(plan)
    return bool(
        piles and person and plan.free("product") and not rest and not piles[0].constant_within(person.codes)
    )


def _dominance(plan: TablePlan) -> bool | None:
    """Of attributes that are on or off over time: whether one at most is on at once. None for any other table."""
    attribute, times = next(iter(plan.free("attribute")), None), timed_columns(plan)
    if attribute and len(times) > 2 and all(column.ticked for column in times):
        evaluations = combine([c for c in plan.columns if c is not attribute and c not in times], plan.rows)
        return bool(
            max(np.bincount(evaluations, np.nan_to_num(column.numbers)).max() for column in times) <= 1
        )
    timed = any(
        has(r"^(time|start|onset|seconds?)( (s|sec|ms|time))?$", c.heading) and c.scored for c in plan.columns
    )
    named = attribute or any(has(r"dominan\w*", column.heading) for column in plan.columns)
    if (
        timed
        and named
        and not any(len(c.steps) > 2 for c in plan.free("value", "score", "intensity"))
        and not _rates_liking(plan)
    ):
        return not any(has("stop|end|offset", column.heading) for column in plan.columns)
    return None


def _maxdiff(plan: TablePlan) -> bool:
    """A best and a worst place for each task, without the design that says what stood there."""
    bests, worsts = (
        [
            c
            for c in plan.columns
            if c.scored and has(rf"^(q \d+ )?(\w+ )?({side}) \d+$|^(\w+ )?\d+ ({side})$", c.heading)
        ]
        for side in ("b|best|most", "w|worst|least")
    )
    if len(bests) < 2 or len(bests) != len(worsts) or plan.free("option"):
        return False
    return all(
        (best.numbers != worst.numbers).mean() > 0.95 for best, worst in zip(bests, worsts, strict=True)
    )


def _choice_tasks(plan: TablePlan) -> bool:
    headed = [
        any(has(pattern, column.heading) for column in plan.columns) for pattern in (_TASK, _ALTERNATIVE)
    ]
    chosen = any(
        column.ticked and has(r"choice|chosen|selected|response|choix", column.heading)
        for column in plan.columns
    )
    numbered = [
        c
        for c in plan.columns
        if has(_ALTERNATIVE, c.heading) and len(c.labels) <= 6 and not any(len(t) > 2 for t in c.labels)
    ]
    return all(headed) and chosen and bool(numbered) and not plan.free("product")


def _rata(plan: TablePlan) -> bool:
    """Many attributes on a scale of three or five points, with 0 for not ticked."""
    scored = [column for column in answer_columns(plan) if column.scored]
    if len(scored) < 4 or all(column.ticked for column in scored):
        return False
    values = np.nan_to_num([column.numbers for column in scored])
    sparse = values.max() <= 5 and not (values % 1).any() and (values == 0).mean() > 0.4
    return has("rata|rate all that apply", f"{plan.notes.source} {plan.table.caption}") or (
        sparse and not scores_attributes(plan)
    )


def _comments(plan: TablePlan) -> bool:
    people = plan.groups(Role.CONSUMER)
    texts = [
        c
        for c in plan.free("admin", "")
        if not c.scored and len(c.labels) > len(c) / 3 and not c.constant_within(people)
    ]
    return not answer_columns(plan) and any(
        np.mean([len(t.split()) for t in c.labels[:200]]) > 2 for c in texts
    )


UNANALYSED = (
    Unanalysed("tds", "temporal dominance of sensations (TDS)", lambda plan: _dominance(plan) is True),
    Unanalysed("tcata", "a temporal CATA test (TCATA)", lambda plan: _dominance(plan) is False),
    Unanalysed("shelf-life", "a shelf-life test", _shelf_life),
    Unanalysed("napping", "a napping, with each person's coordinates of the products", _napping),
    Unanalysed("sorting", "a free sorting", _sorting),
    Unanalysed(
        "maxdiff",
        "a MaxDiff whose answers are places in a design",
        _maxdiff,
        why="It needs that design: add columns with the products of each task, and name the best and the worst.",
    ),
    Unanalysed(
        "choice", "a set of choice tasks", _choice_tasks, why="Palate does not analyse choice-based conjoint."
    ),
    Unanalysed("rata", "a rate-all-that-apply test (RATA)", answers=_rata, instead="profile"),
    Unanalysed("comments", "open comments with no liking", answers=_comments),
)
