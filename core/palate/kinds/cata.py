"""Ticked terms or emotions with no liking beside them. They describe the products, and name no winner."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from palate.errors import counted
from palate.kinds.kind import EXCLUSIONS, LETTERS, OF_LIKING, OF_STUDIES, Questions, StudyKind
from palate.reading.corrections import Role
from palate.reading.methods.cata import lists_across, unfold_lists
from palate.reading.roles.liking import answer_columns
from palate.reading.roles.other_columns import describe_servings
from palate.reading.roles.plan import TablePlan
from palate.reading.study.joining import with_other_tables
from palate.reading.study.ratings import read_ratings, unfold
from palate.reading.study.reading import Reading
from palate.reading.table.column import Column
from palate.study.study import Study

if TYPE_CHECKING:
    from palate.findings.subject import Subject
    from palate.kinds.places import Place


def _holds_terms(column: Column) -> bool:
    return column.ticked or column.kind == "cata" or set(column.steps) == {1, 2}


class CataKind(StudyKind):
    name, title = "cata", "a check-all-that-apply test (CATA)"
    takes = OF_STUDIES - OF_LIKING
    choices = (*EXCLUSIONS, *LETTERS)
    tables = ("cata", "product_map")
    no_tastes = (
        "People ticked terms and gave no liking, so there is no winner and there are no tastes to learn."
    )
    methods = (
        "Each term is tested by Cochran's Q, with Holm's correction for the number of terms, and pairs of products by "
        "McNemar's exact test. The map is a correspondence analysis of the products' shares."
    )

    def by_headings(self, plan: TablePlan) -> bool:
        return bool(lists_across(plan))

    def by_answers(self, plan: TablePlan) -> bool:
        answers = answer_columns(plan)
        several = len(answers) > 1 or any(column.kind == "cata" for column in answers)
        return several and all(map(_holds_terms, answers))

    def read(self, reading: Reading) -> Study:
        if lists := lists_across(plan := reading.plans["ratings"]):
            unfold_lists(plan, lists)
        else:
            unfold(plan)
        answers = answer_columns(plan)
        plan.assign(Role.CATA, *filter(_holds_terms, answers))
        describe_servings(plan)
        plan.assign(Role.CATA, *(column for column in plan.free() if column.ticked))
        plan.assign(Role.IGNORE, *plan.free())
        if not plan.having(Role.CATA) or plan.having(Role.RATING):
            raise plan.notes.refusal(
                "A CATA test has a column of ticks for each term, with 1 where it was ticked, and no liking. Add them, "
                "or choose another kind of study."
            )
        return with_other_tables(reading, read_ratings(plan))

    def holds(self, study: Study, aspect: str) -> bool:
        return not study.aspects and bool(study.cata)

    def questions(self) -> Questions:
        from palate.findings import finding
        from palate.insights import overview
        from palate.insights.cata import report

        return {finding.DIFFER: overview.how_terms_differ, report.MARKS: report.what_marks_each}

    def places(self) -> list["Place"]:
        from palate.kinds.places import CATA_PLACES

        return CATA_PLACES

    def tested(self, study: Study, aspect: str) -> str:
        counts = study.counts()
        return (
            f"{counted(counts['consumers'], 'person', 'people')} described "
            f"{counted(counts['products'], 'product')} with "
            f"{counted(len(study.cata), 'term')}."
        )

    def figures(self, subject: "Subject") -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        from palate.insights.cata.report import cata_table, product_map

        plane, explained = product_map(study := subject.study)
        return {"terms": len(study.cata), "explained": explained}, {
            "cata": cata_table(study),
            "product_map": plane,
        }
