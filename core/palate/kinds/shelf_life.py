"""Shelf life: samples of several ages, accepted or rejected, or scored."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from palate.errors import counted
from palate.kinds.kind import EXCLUSIONS, OF_LIKING, OwnLayouts, Questions
from palate.reading.methods.shelf_life import is_shelf_life, may_be_shelf_life, read_shelf_life
from palate.study.questionnaire import Measure
from palate.study.study import Study

if TYPE_CHECKING:
    from palate.findings.subject import Subject
    from palate.kinds.places import Place


class ShelfLifeKind(OwnLayouts):
    name, title, measure, describes = "shelf-life", "a shelf-life test", Measure.AGE, False
    takes = OwnLayouts.takes | (OF_LIKING - {"no_preference"})
    tables, choices = ("shelf_life", "change"), (*EXCLUSIONS, "tolerance")
    no_tastes = "People judged samples of several ages, so there is a shelf life and no winner."
    methods = (
        "Each person's age of rejection is known within an interval, and a Weibull distribution is fitted to those "
        "(Hough and others, 2003). Whoever rejects the fresh sample is left out. A score's trend is a line within "
        "people, or its means where it clearly bends, with errors clustered by person. Intervals are 95%, and no age "
        "beyond the oldest sample is given."
    )
    by_headings, may_be = staticmethod(is_shelf_life), staticmethod(may_be_shelf_life)
    take = staticmethod(read_shelf_life)

    def questions(self) -> Questions:
        from palate.insights.shelf_life import report

        return {
            report.KEEPS: report.how_long,
            report.LONGEST: report.which_longest,
            report.CHANGES: report.when_changed,
        }

    def places(self) -> list["Place"]:
        from palate.insights.shelf_life import report
        from palate.kinds.places import WHO, Part, Place

        return [
            WHO,
            Place(
                report.rejection_curves, "overview", "Rejection", Part.SUMMARY, applies=report.has_verdicts
            ),
            Place(
                report.change_with_age,
                "overview",
                "Change with age",
                Part.SUMMARY,
                report.leading_score,
                report.has_scores,
                pick=("Score", report.scores_by_clarity),
                tolerance="The largest change from the youngest sample that you would accept.",
            ),
        ]

    def tested(self, study: Study, aspect: str) -> str:
        counts, ages = study.counts(), study.ratings[unit := study.questionnaire.columns(Measure.AGE)[0]]
        return (
            f"{counted(counts['consumers'], 'person', 'people')} judged {counted(counts['products'], 'product')} at "
            f"{counted(ages.nunique(), 'age')}, from {ages.min():g} to {ages.max():g} {unit}."
        )

    def figures(self, subject: "Subject") -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        from palate.insights.shelf_life import report, statistics

        study = subject.study
        fits = {name: each.fit for name, each in statistics.rejections(study).items() if each.fit}
        own = {
            "unit": statistics.unit_of(study),
            "tolerance": subject.choices.tolerance,
            "weibull": {name: {"location": fit.location, "scale": fit.scale} for name, fit in fits.items()},
        }
        return own, {"shelf_life": report.shelf_life_table(study), "change": report.change_table(subject)}
