"""Difference tests: triangle, tetrad, duo-trio, 2-AFC and 3-AFC. One file may hold several comparisons."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from palate.kinds.kind import Kind, Results
from palate.reading.corrections import OF_ANY_TABLE
from palate.reading.difference import Answers, is_difference_test, questions_of, read_answers
from palate.reading.roles.plan import Plan
from palate.reading.study.reading import Reading
from palate.study.questionnaire import LeftOut, Questionnaire

if TYPE_CHECKING:
    from palate.insights.difference.statistics import DifferenceTest


@dataclass(frozen=True, eq=False)
class Comparisons:
    """What a file of difference tests holds."""

    answers: list[Answers]
    questionnaire: Questionnaire
    left_out: tuple[LeftOut, ...]
    warnings: list[str]

    def tests(self, limit: float | None = None) -> tuple["DifferenceTest", ...]:
        from palate.insights.difference.statistics import DifferenceTest

        return tuple(
            replace(DifferenceTest.from_answers(each.test, each.table, limit), name=each.name)
            for each in self.answers
        )


class Difference(Kind):
    name, title, page = "difference", "a difference test", "difference"
    takes = OF_ANY_TABLE | {"test"}

    def by_headings(self, plan: Plan) -> bool:
        return not plan.options.layout and is_difference_test(plan)

    def read(self, reading: Reading) -> Comparisons:
        answers = read_answers(plan := reading.plans["ratings"])
        for grid in [grid for grid in reading.spare() if not grid.hidden and not plan.options.sheet][:5]:
            if grid.sheet not in reading.corrections.skip_sheet:
                plan.notes.warn(
                    f'The sheet "{grid.sheet}" was not read.',
                    plan.notes.remedy("Read it instead", sheet=[grid.sheet]),
                )
        return Comparisons(
            answers, Questionnaire(tuple(questions_of(plan))), reading.finish(), reading.warnings
        )

    def inspect(self, content: Comparisons, aspect: str | None) -> dict[str, Any]:
        counts = [
            {
                "name": each.name,
                "test": each.test,
                "correct": int(each.table["correct"].sum()),
                "of": len(each.table),
            }
            for each in content.answers
        ]
        rest = {name: getattr(content, name) for name in ("questionnaire", "left_out", "warnings")}
        return _one_or_several(counts) | rest

    def results(self, content: Comparisons) -> Results:
        found = results_of(content.tests())
        return replace(found, summary=found.summary | {"warnings": content.warnings})


def results_of(tests: tuple["DifferenceTest", ...]) -> Results:
    from palate.insights.difference.report import difference

    entries, findings = [], list(map(difference, tests))
    for test, found in zip(tests, findings, strict=True):
        d_prime, *interval = (
            None if math.isinf(each) else each for each in (test.d_prime, *test.d_prime_interval)
        )
        entries.append(
            {name: getattr(test, name) for name in ("name", "test", "correct", "of", "people", "p_similar")}
            | {"p": test.p_value, "d_prime": d_prime, "d_prime_interval": interval}
            | {"finding": found.finding, "points": found.points}
        )
    return Results(_one_or_several(entries), {}, list(map(str, findings)), {"differences": tests})


def _one_or_several(entries: list[dict[str, Any]]) -> dict[str, Any]:
    """Several comparisons are never pooled, so they have no figures of their own beside `tests`."""
    return (entries[0] if len(entries) == 1 else {}) | {"tests": entries}
