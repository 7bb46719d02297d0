"""Rate all that apply: a profile in which a term that was not ticked counts as 0."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from palate.errors import counted
from palate.kinds.kind import StudyKind
from palate.kinds.profile import ProfileKind, scores_attributes
from palate.reading.methods.servings import titled
from palate.reading.roles.answers import FEWEST_RATED, seem_unticked
from palate.reading.roles.liking import answer_columns
from palate.reading.roles.plan import TablePlan
from palate.reading.study.joining import profile_of
from palate.reading.study.reading import Reading
from palate.reading.vocabulary import fold, has
from palate.study.questionnaire import Measure, Questionnaire
from palate.study.study import Study

if TYPE_CHECKING:
    from palate.findings.subject import Subject

UNTICKED = {"0": "Not ticked"}
STEPS = {
    word: step
    for step, words in enumerate(
        (
            "low slight faible bajo schwach",
            "medium moderate moyen medio mittel",
            "high strong fort alto stark",
        ),
        1,
    )
    for word in words.split()
}
_NAMES = "rata|rate all that apply"


class RataKind(ProfileKind):
    name, title = "rata", "a rate-all-that-apply test (RATA)"
    tables = ("profile", "attributes", "product_map")
    no_tastes = (
        "People rated the terms that apply and gave no liking, so there is no winner and there are no "
        "tastes to learn."
    )
    methods = f"A term that was not ticked counts as 0. {ProfileKind.methods}"

    demo = StudyKind.demo

    def by_answers(self, plan: TablePlan) -> bool:
        """Many terms on a scale of three or five points, with 0 or nothing for not ticked."""
        scored = [column for column in answer_columns(plan) if column.scored]
        if (
            len(worded := [c for c in plan.free() if c.labels and set(map(fold, c.labels)) <= set(STEPS)])
            >= FEWEST_RATED
        ):
            return not all(column.filled.all() for column in worded)
        if sum(has(_NAMES, column.title) and column.scored for column in plan.columns) > 1:
            return True
        if len(scored) < 2 or all(column.ticked for column in scored):
            return False
        if titled(plan, _NAMES):
            return True
        values = np.array([column.numbers for column in scored])
        sparse = np.isin(np.nan_to_num(values), range(6)).all() and (values == 0).mean() > 0.4
        short = np.nanmax(values) <= 3 or not scores_attributes(plan)
        return seem_unticked(values) or bool(sparse and short and len(scored) >= FEWEST_RATED)

    def read(self, reading: Reading) -> Study:
        cells = {
            fold(str(text))
            for grid in reading.books[reading.main]
            for text in pd.unique(grid.cells.to_numpy().ravel())
        }
        if len(words := {word: step for word, step in STEPS.items() if word in cells}) > 1:
            reading.corrections = reading.corrections.changed(
                word=words | dict(reading.corrections.tables["ratings"].word)
            )
        study = profile_of(reading, guessed=False, rata=True)
        marked = (
            replace(each, labels=UNTICKED) if each.measure == Measure.ATTRIBUTE else each
            for each in study.questionnaire
        )
        return replace(study, questionnaire=Questionnaire(tuple(marked)))

    def holds(self, study: Study, aspect: str) -> bool:
        return study.ratings.empty and any(each.labels == UNTICKED for each in study.questionnaire)

    def tested(self, study: Study, aspect: str) -> str:
        return (
            f"{counted(study.experts['expert'].nunique(), 'person', 'people')} rated which of "
            f"{counted(len(study.traits), 'term')} apply to {counted(len(study.tasted), 'product')}."
        )

    def figures(self, subject: "Subject") -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        from palate.findings.tables import plane_table
        from palate.insights.panel.sensory_map import sensory_map

        (own, tables), plane = super().figures(subject), sensory_map(subject.study)
        own |= {"explained": list(plane.shown) if plane else []}
        del tables["assessors"]  # untrained people get no sheets of feedback
        return own, tables | {"product_map": plane_table(plane.products if plane else None)}
