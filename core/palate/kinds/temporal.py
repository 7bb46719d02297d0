"""What is felt over time: the dominant attribute (TDS), all that apply (TCATA), or an intensity."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from palate.errors import counted
from palate.kinds.kind import EXCLUSIONS, LETTERS, OwnLayouts, Questions
from palate.reading.methods.temporal import measure_of, read_temporal
from palate.reading.roles.plan import TablePlan
from palate.reading.study.ratings import Rated
from palate.study.questionnaire import Measure
from palate.study.study import Study

if TYPE_CHECKING:
    from palate.findings.subject import Subject
    from palate.kinds.places import Place

_PAIRS = (
    "Two products are compared within people. Swapping each person's two answers at random gives the largest "
    "difference that chance would show over all attributes and times, and over all pairs for the answers."
)


@dataclass(frozen=True)
class TemporalKind(OwnLayouts):
    """`method` is its name in a descriptor."""

    name: str
    title: str
    measure: Measure
    method: str
    methods: str
    tables: tuple[str, ...] = ("temporal", "differences", "features")
    choices: tuple[str, ...] = EXCLUSIONS
    no_tastes = "People recorded what they felt over time and gave no liking, so there is no winner."

    def by_headings(self, plan: TablePlan) -> bool:
        return measure_of(plan) == self.measure

    def take(self, plan: TablePlan) -> Rated:
        return read_temporal(plan, self.measure)

    def holds(self, study: Study, aspect: str) -> bool:
        return super().holds(study, aspect) and bool(study.questionnaire.measuring(Measure.TIME))

    def descriptors(self, study: Study) -> pd.DataFrame:
        from palate.insights.temporal.report import descriptors

        return descriptors(study, self.method)

    def questions(self) -> Questions:
        from palate.insights.temporal import report

        return {
            report.PEAKS: report.how_features_differ,
            report.WHEN_THEY_DIFFER: report.how_curves_differ,
            report.WHEN: report.what_and_when,
        }

    def places(self) -> list["Place"]:
        from palate.insights.temporal import report
        from palate.kinds.places import WHO, Part, Place

        ticks = self.measure != Measure.INTENSITY
        return [
            WHO,
            Place(report.band_plot, "overview", "Bands", Part.SUMMARY, applies=report.of_ticks),
            Place(
                report.curves_of,
                "overview",
                "Curves",
                Part.BODY,
                report.reported,
                pick=("Product" if ticks else "Attribute", report.charted),
                curves=None if ticks else report.labelled_curves,
            ),
            Place(
                report.difference_of,
                "overview",
                "Difference",
                Part.SUMMARY,
                report.clearest_pair,
                pick=("Products", report.pairs),
            ),
            Place(report.peaks, "overview", "Peaks and areas", Part.BODY),
        ]

    def tested(self, study: Study, aspect: str) -> str:
        counts, time = study.counts(), study.ratings[study.questionnaire.columns(Measure.TIME)[0]]
        return (
            f"{counted(counts['consumers'], 'person', 'people')} followed "
            f"{counted(len(study.questionnaire.measuring(self.measure)), 'attribute')} in "
            f"{counted(counts['products'], 'product')}, over {time.max():g} seconds."
        )

    def figures(self, subject: "Subject") -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        from palate.insights.temporal import report

        writers = (
            report.temporal_table,
            report.differences_table,
            report.features_table,
            report.labelled_curves,
        )
        tables = {name: write(subject.study) for name, write in zip(self.tables, writers, strict=False)}
        return {"attributes": len(subject.study.questionnaire.measuring(self.measure))}, tables


TEMPORAL = (
    TemporalKind(
        "tds",
        "temporal dominance of sensations (TDS)",
        Measure.DOMINANT,
        "TDS",
        "A curve is the share of evaluations in which an attribute is dominant. Chance is 1 over the number of "
        f"attributes, and the line of significance is 1.645 standard errors above it. {_PAIRS}",
    ),
    TemporalKind(
        "tcata",
        "a temporal CATA test (TCATA)",
        Measure.PRESENT,
        "TCATA",
        "A curve is the share of evaluations in which an attribute is ticked. Chance spreads the ticks of each moment "
        f"evenly over the attributes, and the line of significance is 1.645 standard errors above it. {_PAIRS}",
    ),
    TemporalKind(
        "time-intensity",
        "a time-intensity test",
        Measure.INTENSITY,
        "time-intensity",
        "The peak, the time to it and the area are read from each curve, and analysed as a profile's attributes are. "
        + _PAIRS,
        (*TemporalKind.tables, "curves"),
        (*EXCLUSIONS, *LETTERS, "corrected"),
    ),
)
