"""The kinds that Palate knows by sight and does not analyse. Read as liking, each would give a false winner."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

from palate.kinds.kind import OF_STUDIES, Kind
from palate.reading.roles.plan import TablePlan
from palate.reading.study.reading import Reading
from palate.reading.vocabulary import has

_TASK = r"^(choice )?(task|set|scenario|card|screen|situation)( (id|no|number))?$|^(ques|qid|chid|obs id)$"
_ALTERNATIVE = r"^(alt|alternative|concept|option|profile)( (id|no|number))?$"


@dataclass(frozen=True)
class Unanalysed(Kind):
    """`why` follows the sentence that names it."""

    name: str
    title: str
    headings: Callable[[TablePlan], bool]
    why: str
    takes = OF_STUDIES

    def by_headings(self, plan: TablePlan) -> bool:
        return self.headings(plan)

    def read(self, reading: Reading) -> NoReturn:
        notes = reading.plans["ratings"].notes
        reading.notes[:] = [note for note in reading.notes if note.kind != "question"]
        if reading.corrections.kind:
            raise notes.refusal(f"This is {self.title}. {self.why}")
        raise notes.refusal(
            f"This looks like {self.title}. {self.why} If it does hold liking, say so.",
            notes.control("kind", "liking"),
        )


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


UNANALYSED = (
    Unanalysed(
        "maxdiff",
        "a MaxDiff whose answers are places in a design",
        _maxdiff,
        why="It needs that design: add columns with the products of each task, and name the best and the worst.",
    ),
    Unanalysed(
        "choice", "a set of choice tasks", _choice_tasks, why="Palate does not analyse choice-based conjoint."
    ),
)
