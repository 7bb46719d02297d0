"""Free sorting and napping: people arrange the products by how alike they are."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from palate.errors import counted
from palate.kinds.kind import OwnLayouts, Questions
from palate.reading.methods.arrangements import (
    is_napping,
    is_sorting,
    may_be_sorting,
    read_napping,
    read_sorting,
)
from palate.study.questionnaire import Measure
from palate.study.study import Study

if TYPE_CHECKING:
    from palate.findings.subject import Subject
    from palate.kinds.places import Place

_TESTS = (
    "Its ellipses come from resampling the people and making the map anew. A pair goes together if "
    "people set it closer "
    "than their other pairs, with Holm's correction for the number of pairs."
)


class ArrangementKind(OwnLayouts):
    """`did` has a place for the products."""

    did: str
    fewest_products = 3
    tables = ("product_map", "pairs", "agreement", "terms", "quotations")
    no_tastes = "People arranged the products by likeness and gave no liking, so there is no winner."

    def descriptors(self, study: Study) -> pd.DataFrame:
        from palate.insights.arrangements.report import descriptors

        return descriptors(study, self.name)

    def questions(self) -> Questions:
        from palate.insights.arrangements import report
        from palate.insights.cata.report import MARKS
        from palate.insights.comments.report import which_words_mark

        return {
            report.TOGETHER: report.which_go_together,
            MARKS: which_words_mark,
            report.UNLIKE: report.who_is_unlike,
        }

    def places(self) -> list["Place"]:
        from palate.insights.arrangements import report
        from palate.kinds.places import WHO, Part, Place, of_comments

        words, typical = of_comments("overview")[:2]
        return [
            WHO,
            Place(report.arrangement_map, "overview", "Map", Part.SUMMARY),
            Place(report.pairs, "overview", "Pairs", Part.BODY),
            replace(words, tab="Words"),
            typical,
            Place(report.people, "panel", "Agreement", Part.BODY),
        ]

    def tested(self, study: Study, aspect: str) -> str:
        counts = study.counts()
        return (
            f"{counted(counts['consumers'], 'person', 'people')} "
            f"{self.did.format(counted(counts['products'], 'product'))}."
        )

    def figures(self, subject: "Subject") -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        from palate.findings.tables import plane_table
        from palate.insights.arrangements.report import pairs_table
        from palate.insights.arrangements.statistics import arrangements
        from palate.insights.comments.report import comment_tables

        found = arrangements(subject.study)
        agreement = found.agreement if found else pd.Series(dtype=float)
        own = {
            "explained": found.shown if found else [],
            "eigenvalues": found.eigenvalues[:2].tolist() if found else [],
            "consensus_p": found and found.consensus,
        }
        return own, comment_tables(subject) | {
            "product_map": plane_table(found.places if found else None),
            "pairs": pairs_table(found),
            "agreement": agreement.rename_axis("consumer").reset_index(name="r"),
        }


class SortingKind(ArrangementKind):
    name, title, measure, did = "sorting", "a free sorting", Measure.GROUP, "sorted {} into groups"
    methods = f"The map is a multiple correspondence analysis, with a column for each person. {_TESTS}"
    by_headings, may_be, take = (
        staticmethod(is_sorting),
        staticmethod(may_be_sorting),
        staticmethod(read_sorting),
    )


class NappingKind(ArrangementKind):
    name, title, measure, did = "napping", "a napping", Measure.COORDINATE, "laid out {} on a sheet"
    methods = f"The map is a multiple factor analysis of each person's coordinates, centred and not scaled. {_TESTS}"
    by_headings, take = staticmethod(is_napping), staticmethod(read_napping)
