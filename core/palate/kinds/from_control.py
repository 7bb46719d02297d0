"""Quality control: how far each sample is from a labelled control, beside a blind one."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from palate.errors import counted, listing
from palate.kinds.kind import EXCLUSIONS, OF_LIKING, OF_STUDIES, Questions, StudyKind
from palate.reading.corrections import Role
from palate.reading.roles.liking import answer_columns
from palate.reading.roles.other_columns import describe_servings
from palate.reading.roles.plan import TablePlan
from palate.reading.study.joining import with_other_tables
from palate.reading.study.ratings import read_ratings, unfold
from palate.reading.study.reading import Reading
from palate.reading.table.column import Column
from palate.reading.vocabulary import fold, has, says_liking
from palate.study.questionnaire import Measure, Questionnaire
from palate.study.roles import names_control
from palate.study.study import Study

if TYPE_CHECKING:
    from palate.findings.subject import Subject
    from palate.kinds.places import Place

_FROM_CONTROL = (
    r"dfc|dod|(diff?|difference|different|deviation|distance|ecart|diferencia|abweichung|"
    r"unterschied) ?(from|to|vs|versus|"
    r"with|au|avec|de|del|con|vom|zum|zur|von)( the| le| el| der)? (control|ctrl|reference|ref|standard|"
    r"temoin|referenz|"
    r"kontrolle|testigo|referencia)|(degree|size|amount) of difference"
)
_DIFFERENCE = "^(overall )?(diff|difference|differenz|diferencia)( score| rating)?$"


class FromControlKind(StudyKind):
    name, title = "difference-from-control", "a difference-from-control test"
    takes = (OF_STUDIES - OF_LIKING - {"ideal", "competitor"}) | {"aspect"}
    tables, choices = ("control",), (*EXCLUSIONS, "tolerance")
    no_tastes = "People scored how far each sample is from a control, so there is no winner and no liking."
    methods = (
        "Assessors are blocks in a two-way analysis of variance. Dunnett's test sets each sample against the blind "
        "control: one-sided, unless the scale has negative points. Each date is a test of its own."
    )

    def by_headings(self, plan: TablePlan) -> bool:
        if any(says_liking(column.title) and column.scored and not column.ticked for column in plan.columns):
            return False
        controlled = any(any(map(names_control, column.labels[:50])) for column in plan.columns[:6])
        scored = [column.title for column in plan.columns if column.scored and len(column.steps) > 2]
        texts = (plan.notes.source, plan.table.caption, *scored)
        return (controlled and any(has(_DIFFERENCE, each) for each in scored)) or any(
            has(_FROM_CONTROL, text) for text in texts
        )

    def read(self, reading: Reading) -> Study:
        plan = reading.plans["ratings"]
        if not plan.having(Role.OTHER, Role.RATING):
            plan.assign(Role.RATING, *self._evident_scores(plan))  # by which the layouts know them
        unfold(plan)
        score = self._score(plan)
        plan.leave(
            "it is not the score of difference", *(each for each in answer_columns(plan) if each is not score)
        )
        # The layouts know scores as ratings, which would be read as liking is, with a best end and 0 as a likely gap.
        plan.roles.update(
            dict.fromkeys(plan.having(Role.RATING, Role.INTENSITY), Role.IGNORE) | {score: Role.OTHER}
        )
        describe_servings(plan)
        plan.assign(Role.IGNORE, *plan.free())
        rated = read_ratings(plan)
        asked = Questionnaire(
            tuple(replace(each, measure=Measure.DIFFERENCE) for each in rated.questionnaire)
        )
        study = with_other_tables(reading, replace(rated, questionnaire=asked))
        control, served = plan.corrections.control or study.roles.control, list(study.tasted)
        if control is None and not plan.verbatim:
            raise plan.notes.refusal(
                f"None of {listing(served)} is known to be the blind control, and scores mean nothing without "
                "one: people report differences between equal samples too. Say which it is or, if none was served, "
                "repeat the test.",
                *(
                    plan.notes.remedy(f'"{each}" is the blind control', control=each, kind=self.name)
                    for each in served[:12]
                ),
            )
        if len(served) < 2:
            raise plan.notes.refusal(
                f"Only {listing(served)} was scored. The test needs a blind control and a sample."
            )
        return study

    def _evident_scores(self, plan: TablePlan) -> list[Column]:
        """The one column that is headed as such, or a column for each sample.

        The layouts would take a column far above the rest for no score, and here it is the lot that fails.
        """
        scored = [each for each in plan.free() if each.scored]
        if headed := [each for each in scored if has(_FROM_CONTROL, each.title)]:
            return [] if headed[1:] else headed
        plain = [
            each
            for each in scored
            if each.kind in ("", "food", "option") and each.steps.max(initial=0) <= 100
        ]
        return plain if any(names_control(each.heading) for each in plain) else []

    def _score(self, plan: TablePlan) -> Column:
        given, wanted = plan.having(Role.OTHER, Role.RATING, Role.INTENSITY), plan.corrections.aspect
        headed = [
            each for each in plan.free() if each.scored and has(f"{_FROM_CONTROL}|{_DIFFERENCE}", each.title)
        ]
        columns = list(dict.fromkeys([*given, *headed, *answer_columns(plan)]))
        overall = [each for each in columns if has("overall|global|gesamt", each.title)]
        chosen = (
            [each for each in columns if fold(each.name) == fold(wanted)]
            if wanted
            else given or overall or headed or columns
        )
        if len(chosen) != 1:
            raise plan.notes.refusal(
                "Which column holds the score of difference? One is analysed at a time."
                if columns
                else "No column holds scores that vary. Add one with each sample's difference from the control, or "
                "give its words numbers.",
                None if columns else plan.notes.control("word"),
                *(
                    plan.notes.remedy(f'"{each.name}"', aspect=each.name, kind=self.name)
                    for each in columns[:12]
                ),
            )
        return chosen[0]

    def holds(self, study: Study, aspect: str) -> bool:
        return bool(study.descriptive and study.questionnaire.measuring(Measure.DIFFERENCE))

    def questions(self) -> Questions:
        from palate.insights.from_control import report

        return {report.FROM_CONTROL: report.which_differ, report.WITHIN: report.which_pass}

    def places(self) -> list["Place"]:
        from palate.insights.from_control import report
        from palate.kinds.places import WHO, Part, Place

        limit = "The largest difference from the blind control that you would accept."
        return [
            WHO,
            Place(report.samples, "overview", "Samples", Part.SUMMARY, tolerance=limit),
            Place(
                report.control_chart,
                "overview",
                "Control chart",
                Part.SUMMARY,
                applies=report.is_dated,
                tolerance=limit,
            ),
        ]

    def tested(self, study: Study, aspect: str) -> str:
        people, others = study.ratings["consumer"].nunique(), study.tasted.difference([study.roles.control])
        return (
            f"{counted(people, 'person', 'people')} scored how far {counted(len(others), 'sample')} and a blind "
            "control are from the control."
        )

    def demo(self) -> Study:
        from palate.study.demos import weekly_lots

        return weekly_lots()

    def figures(self, subject: "Subject") -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        from palate.insights.from_control.report import control_table

        own = {"control": subject.study.roles.control, "tolerance": subject.choices.tolerance}
        return own, {"control": control_table(subject)}
