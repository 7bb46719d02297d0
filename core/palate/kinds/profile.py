"""A trained panel's profile, with no consumers."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from palate.errors import counted
from palate.kinds.kind import EXCLUSIONS, LETTERS, OF_LIKING, OF_STUDIES, Questions, StudyKind
from palate.reading.corrections import Role
from palate.reading.roles.liking import MANY_ATTRIBUTES, MOST_ASSESSORS, answer_columns
from palate.reading.roles.plan import TablePlan
from palate.reading.study.joining import profile_of
from palate.reading.study.reading import Reading
from palate.reading.vocabulary import has
from palate.study.study import Study

if TYPE_CHECKING:
    from palate.findings.subject import Subject
    from palate.kinds.places import Place

_CONSUMERS = r"consumers?|respondents?|customers?|consommateur|consumidor|verbraucher|konsument"


def scores_attributes(plan: TablePlan) -> bool:
    """Whether a few people, who are not called consumers, scored many attributes."""
    scored = [column for column in answer_columns(plan) if not column.ticked and column.kind != "rank"]
    unnamed = sum(column.kind != "aspect" for column in scored)
    trained = not any(has(_CONSUMERS, column.heading) for column in plan.having(Role.CONSUMER))
    few = plan.groups(Role.CONSUMER).max() < MOST_ASSESSORS
    return bool(trained and few and len(scored) >= MANY_ATTRIBUTES - 1 and 2 * unnamed > len(scored))


class ProfileKind(StudyKind):
    name, title = "profile", "a trained panel's profile"
    takes = OF_STUDIES - OF_LIKING - {"weight", "ideal", "duplicates", "repeated_ids", "map_consumer"}
    choices = (*EXCLUSIONS, *LETTERS, "corrected")
    main = "experts"
    tables: tuple[str, ...] = ("profile", "attributes", "assessors")
    no_tastes = "This study is a trained panel's profile. Add consumers' ratings to learn their tastes."
    methods = (
        "Each attribute has a mixed analysis of variance, with products fixed and assessors random: the product effect "
        "and the letters are tested against the product by assessor interaction. The PCA is of the "
        "standardised product "
        "means, and its ellipses show how far another panel of assessors might move each product."
    )

    def by_answers(self, plan: TablePlan) -> bool:
        return scores_attributes(plan)

    def read(self, reading: Reading) -> Study:
        return profile_of(reading, guessed="ratings" in reading.plans)

    def holds(self, study: Study, aspect: str) -> bool:
        return study.ratings.empty

    def questions(self) -> Questions:
        from palate.findings import finding
        from palate.insights import overview

        return {
            finding.DIFFER: overview.how_they_differ,
            finding.ALIKE: overview.which_are_alike,
            finding.TRUSTED: overview.can_it_be_trusted,
        }

    def places(self) -> list["Place"]:
        from palate.kinds.places import PROFILE_PLACES

        return PROFILE_PLACES

    def tested(self, study: Study, aspect: str) -> str:
        assessors, products = (
            counted(study.experts["expert"].nunique(), "assessor"),
            counted(len(study.tasted), "product"),
        )
        return f"{assessors} scored {products} on {counted(len(study.traits), 'attribute')}."

    def demo(self) -> Study:
        from palate.study.demos import yoghurt_profile

        return yoghurt_profile()

    def figures(self, subject: "Subject") -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        from palate.insights.panel.report import expert_check
        from palate.insights.sensory.report import attributes, profile_tables

        study, check = subject.study, expert_check(subject)
        own = {
            "experts": len(check.experts),
            "attributes": len(check.traits),
            "warnings": [*study.warnings, *attributes(subject).cautions],
        }
        return own, profile_tables(study, subject.choices.corrected) | {
            "assessors": check.experts.reset_index()
        }
