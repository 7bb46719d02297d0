"""Difference tests: triangle, tetrad, duo-trio, 2-AFC and 3-AFC. One file may hold several comparisons."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from palate.kinds.kind import Kind, Outputs
from palate.reading.corrections import OF_ANY_TABLE
from palate.reading.difference import Answers, is_difference_test, questions_of, read_answers
from palate.reading.roles.plan import TablePlan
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


class DifferenceKind(Kind):
    name, title, page = "difference", "a difference test", "difference"
    takes = OF_ANY_TABLE | {"test"}

    def by_headings(self, plan: TablePlan) -> bool:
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
        from palate.insights.difference.report import one_or_several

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
        return one_or_several(counts) | rest

    def results(self, content: Comparisons) -> Outputs:
        from palate.insights.difference.report import in_words, summary

        tests = content.tests()
        lines = [str(in_words(test)) for test in tests]
        return Outputs(summary(tests) | {"warnings": content.warnings}, {}, lines, {"differences": tests})
