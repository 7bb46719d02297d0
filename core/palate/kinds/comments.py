"""Open comments by themselves. Beside a liking they are also a part of that study."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from palate.errors import counted
from palate.kinds.kind import OF_LIKING, OwnLayouts, Questions
from palate.reading.comments.terms import term_shares, terms_of
from palate.reading.methods.comments import holds_only_comments, read_comments
from palate.study.questionnaire import Measure
from palate.study.study import Study

if TYPE_CHECKING:
    from palate.findings.subject import Subject
    from palate.kinds.places import Place


class CommentsKind(OwnLayouts):
    name, title, measure = "comments", "a set of open comments", Measure.COMMENT
    takes = OwnLayouts.takes | (OF_LIKING - {"no_preference"})
    tables = ("terms", "quotations", "product_map")
    no_tastes = "This study is of people's own words, so there is no winner and there are no tastes to learn."
    methods = (
        "Words are reduced to their dictionary form, and a negation or a 'too' stays with its word. A term counts once "
        "for each person and product. Each is tested by Cochran's Q, with Holm's correction for the "
        "number of terms. The "
        "map is a correspondence analysis, with ellipses from resampling the people."
    )
    by_headings, take = staticmethod(holds_only_comments), staticmethod(read_comments)

    def holds(self, study: Study, aspect: str) -> bool:
        return super().holds(study, aspect) and not (study.cata and not study.questionnaire.liked)

    def descriptors(self, study: Study) -> pd.DataFrame:
        return term_shares(study, " (% of describers)")

    def questions(self) -> Questions:
        from palate.findings.finding import DIFFER
        from palate.insights.cata.report import MARKS
        from palate.insights.comments import report

        return {
            DIFFER: report.how_words_differ,
            MARKS: report.which_words_mark,
            report.WITH_LIKING: report.which_go_with_liking,
        }

    def places(self) -> list["Place"]:
        from palate.kinds.places import WHO, of_comments

        return [WHO, *of_comments("overview")]

    def tested(self, study: Study, aspect: str) -> str:
        rows = terms_of(study).ticked.ratings
        return (
            f"{counted(rows['consumer'].nunique(), 'person', 'people')} wrote {counted(len(rows), 'comment')} on "
            f"{counted(rows['product'].nunique(), 'product')}."
        )

    def figures(self, subject: "Subject") -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        from palate.insights.cata.report import product_map
        from palate.insights.comments.report import comment_tables

        plane, explained = product_map(ticked := terms_of(subject.study).ticked)
        return {"terms": len(ticked.cata), "explained": explained}, comment_tables(subject) | {
            "product_map": plane
        }
