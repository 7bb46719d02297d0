"""Answers that were counted up, such as `New, 39` and `Current, 21`, as a row for each person."""

import numpy as np

from palate import limits
from palate.reading.corrections import Role
from palate.reading.roles.keys import find_assessor
from palate.reading.roles.plan import Plan
from palate.reading.table.column import Column, distinct_share
from palate.reading.vocabulary import has

_COUNT = (
    "^(counts?|tally|votes|wins|effectifs?|stimmen|votos|(preferred|chosen) by|(number|no|n) preferring)$"
)
_MAYBE_COUNT = (
    "^(n|total|freq|frequency|times|people|consumers|respondents|responses|nombre|anzahl|frecuencia|"
    "(number|no|n) of .*)$"
)
_SHARE = r"percent\w*|pct|share|proportion|pourcentage|prozent|porcentaje"
MOST_ANSWERS = 3  # two products, and no preference


def count_column(plan: Plan) -> Column | None:
    """The column that says how many people gave each answer."""
    first, *others = plan.columns
    numeric = [c for c in others if c not in plan.roles and c.scored and c.whole and (c.steps >= 0).all()]
    if not numeric or find_assessor(plan) or first.kind == "id":
        return None
    # "Frequency" may be how often someone eats the food, unless no answer has two rows.
    once = distinct_share(first, *(column for column in others if not column.scored)) == 1
    counts = (c for c in numeric if has(_COUNT, c.heading) or (once and has(_MAYBE_COUNT, c.heading)))
    return next(counts, None)


def is_tally(plan: Plan) -> bool:
    """Whether the table holds nothing but a few answers, their counts and perhaps their shares."""
    if plan.rows > MOST_ANSWERS or not (counts := count_column(plan)):
        return False
    return all(c is counts or "%" in c.heading or has(_SHARE, c.heading) for c in plan.columns[1:])


def repeat_counted(plan: Plan) -> None:
    if not (counts := count_column(plan)):
        return
    times = np.nan_to_num(counts.numbers)
    limits.check(int(times.sum()), limits.CONSUMERS, "consumers", plan.notes.source)
    if not times.any():
        raise plan.notes.refusal(f'"{counts.name}" counts nobody. Fill it in.')
    plan.notes.warn(
        f'"{counts.name}" was read as the number of people who gave each answer.',
        plan.offer("It is not", counts, Role.IGNORE),
    )
    plan.assign(Role.COUNT, counts)
    plan.reshape(np.repeat(np.arange(plan.rows), times.astype(int)))
    plan.derive(Role.CONSUMER, "Person", [str(row + 1) for row in range(plan.rows)], np.arange(plan.rows))
