"""Consumers' liking: a full panel, and the three small tests that are answered without a fit."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from palate.errors import counted
from palate.kinds.kind import EXCLUSIONS, LETTERS, Outputs, Questions, StudyKind
from palate.models.settings import SETTINGS
from palate.reading.roles.other_columns import guess_roles
from palate.reading.study.joining import with_other_tables
from palate.reading.study.other_readings import Gist, doubt, other_readings
from palate.reading.study.ratings import read_ratings, unfold
from palate.reading.study.reading import Reading
from palate.study.study import Study

if TYPE_CHECKING:
    from palate.findings.subject import Subject
    from palate.kinds.places import Place

WHOLE_READING = "reading"


class LikingKind(StudyKind):
    name, title = "liking", "consumers' liking"
    choices = (
        *EXCLUSIONS, *LETTERS, *SETTINGS, "as_published", "corrected", "factor", "designed", "benchmark", "margin",
        "must", "reach",
    )  # fmt: skip
    tables = (
        "segments", "groups", "solutions", "map", "deciles", "drivers", "effects", "league", "penalties", "lifts",
        "part_worths", "parity", "topline", "subgroups", "cata", "profile", "attributes", "terms", "quotations",
    )  # fmt: skip

    def read(self, reading: Reading) -> Study:
        plan = reading.plans["ratings"]
        unfold(plan)
        guess_roles(plan)
        rated = read_ratings(plan)
        if decisive := [
            n for n in reading.notes if n.blocking and any("kind" in each.options for each in n.remedies)
        ]:
            later = reading.notes.index(decisive[0]) + 1  # what the numbers measure comes before their scale
            reading.notes[later:] = [note for note in reading.notes[later:] if note.kind != "question"]
        # A doubtful reading is asked about, with the sound ones on offer. Its lesser questions wait for the answer.
        if not plan.verbatim and (why := doubt(plan, rated)) and WHOLE_READING not in plan.options.confirm:
            if others := other_readings(reading.grids["ratings"], plan, Gist.of(rated)):
                reading.notes[:] = [note for note in reading.notes if note.kind != "question"]
            ask = plan.notes.require if others else plan.notes.ask
            ask(f"{why} Is that reading right?", *others, confirm=("It was read rightly", WHOLE_READING))
        study = with_other_tables(reading, rated)
        if study.name == Study.name and study.aspects:  # the file's name said nothing
            words = f"{study.aspects[0].replace('_', ' ')} of {counted(len(study.tasted), 'product')}"
            return replace(study, name=words[0].upper() + words[1:])
        return study

    def holds(self, study: Study, aspect: str) -> bool:
        return bool(study.aspects)

    def questions(self) -> Questions:
        from palate.findings import finding
        from palate.insights import overview

        return {
            finding.WINNER: overview.winner,
            finding.WHO: overview.who_likes_what,
            finding.WHY: overview.why,
            finding.WHAT: overview.what_to_make,
        }

    def places(self) -> list["Place"]:
        from palate.kinds.places import PANEL_PLACES

        return PANEL_PLACES

    def tested(self, study: Study, aspect: str) -> str:
        counts, verb = study.counts(aspect), "compared" if study.ranked else "rated"
        return (
            f"{counted(counts['consumers'], 'consumer')} {verb} {counted(counts['products'], 'product')} "
            f"for {aspect}."
        )

    def results(self, content: "Subject") -> Outputs:
        from palate.insights.comments.report import comment_tables
        from palate.insights.launch.decision.report import decision
        from palate.insights.tastes.report import headline
        from palate.kinds import outputs

        study, aspect, fitted = content.study, content.aspect, content.fitted
        groups = fitted.grouped.membership if fitted else None
        tables = outputs.classical_tables(study, aspect, content.choices, groups)
        tables |= comment_tables(content)
        decided = [found.finding] if (found := decision(content)) else []
        if fitted:  # the analysis has the rest
            return Outputs({}, tables, [headline(fitted), *decided])
        summary = outputs.unfitted_summary(study, aspect) | {"decision": found and found.summary()}
        return Outputs(summary, outputs.unfitted_tables(study) | tables, decided)


@dataclass(frozen=True)
class SmallTestKind(LikingKind):
    """`test` is the value of an `insights.league.small_tests.SmallTest`, which the design of the ratings settles."""

    test: str
    no_tastes: str
    methods: str
    cards = False

    def holds(self, study: Study, aspect: str) -> bool:
        from palate.insights.league.small_tests import small_test

        return bool(study.aspects and (found := small_test(study, aspect)) and found.value == self.test)

    def questions(self) -> Questions:
        return dict(list(super().questions().items())[:1])

    def places(self) -> list["Place"]:
        from palate.kinds.places import SMALL_TEST_PLACES

        return SMALL_TEST_PLACES

    def results(self, content: "Subject") -> Outputs:
        from palate.insights.league.small_tests import result

        found, sentence = super().results(content), result(content).finding
        answers = [answer.summary() for answer in self.answers(content)]
        own = {
            "test": self.test,
            "finding": sentence,
            "answers": answers,
            "warnings": list(content.study.warnings),
        }
        return Outputs(found.summary | own, found.tables, [sentence, *found.lines])


SMALL_TESTS = (
    SmallTestKind(
        "paired_preference",
        "People only chose between two products, which is too little to learn their tastes from.",
        "Each person counts once. Those with a preference are tested against an even split by the exact two-sided "
        "binomial test. Intervals are Clopper and Pearson's, at 95%.",
    ),
    SmallTestKind(
        "one_product",
        "Only one product was tasted, so there are no preferences to learn tastes from.",
        "The mean has Student's interval, and the top-two-box share Wilson's, at 95%. A penalty compares the people "
        "who gave an answer with those who said just right; its test is corrected for the number of answers.",
    ),
    SmallTestKind(
        "monadic",
        "Each person tasted one product, so there are no preferences to learn tastes from.",
        "Products are compared between people, by a one-way analysis of variance and the letters' test. "
        "Intervals are 95%.",
    ),
)
