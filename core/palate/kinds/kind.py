"""What every kind of study says about itself."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from palate.errors import listing
from palate.reading.corrections import OF_ANY_TABLE, OPTIONS
from palate.reading.methods.servings import own_table
from palate.reading.roles.plan import TablePlan
from palate.reading.study.joining import with_other_tables
from palate.reading.study.ratings import Rated
from palate.reading.study.reading import Reading
from palate.study.questionnaire import Measure, Questionnaire
from palate.study.study import Study

if TYPE_CHECKING:
    from palate.findings.finding import Answer
    from palate.findings.subject import Subject
    from palate.kinds.places import Place

OF_LIKING = frozenset(("aspect", "scores", "best", "reverse", "no_preference"))
OF_STUDIES = frozenset(option.name for _, option in OPTIONS.values()) - {"test", "trim_zeros"}
EXCLUSIONS, LETTERS = ("without", "only"), ("letters", "confidence")
Questions = dict[str, Callable[["Subject"], "Answer"]]


@dataclass(frozen=True)
class Outputs:
    """What `palate analyze` writes and prints.

    Attributes:
        summary: `summary.json`.
        tables: by the name of their file.
        work: the fields of the saved `Work`, for a kind that is not kept as a project.
    """

    summary: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    lines: list[str]
    work: dict[str, Any] = field(default_factory=dict)


class Kind:
    """A kind of study.

    Attributes:
        name: as `--kind` and the output files give it.
        title: a phrase, such as `a trained panel's profile`.
        page: where its answers are shown.
        takes: the corrections that apply to it. Any other is refused.
        choices: the same for the choices and the flags of `palate analyze`.
        main: the table that holds its answers.
        tables: the names of those that `results` gives.
    """

    name: str
    title: str
    page = "overview"
    takes = OF_ANY_TABLE
    choices: tuple[str, ...] = ()
    main = "ratings"
    tables: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        """Its title in a list."""
        return (words := self.title.removeprefix("a "))[0].upper() + words[1:]

    def by_headings(self, plan: TablePlan) -> bool:
        """Whether the table as it stands, before any layout is undone, is of this kind."""
        return False

    def by_answers(self, plan: TablePlan) -> bool:
        """Whether it is, once it has a row per serving and none of its answers is known to be liking."""
        return False

    def may_be(self, plan: TablePlan) -> bool:
        """Whether a table that was read as liking could as well be of this kind, so that it is worth a question."""
        return False

    def read(self, reading: Reading) -> Any:
        """What the files hold. Raises `InputError`, and leaves its questions among the reading's notes."""
        raise NotImplementedError

    def inspect(self, content: Any, aspect: str | None) -> dict[str, Any]:
        """What `palate inspect --json` prints, with the `questionnaire` and `left_out` as they are held."""
        raise NotImplementedError

    def results(self, content: Any) -> Outputs:
        """Of a `StudyKind`, `content` is a `Subject`. Of any other, it is what `read` gave."""
        raise NotImplementedError


class StudyKind(Kind):
    """A kind whose files make a `Study`, which is kept as a project and has pages and reports.

    Attributes:
        no_tastes: why the pages that rest on people's tastes do not apply; None where they do, and it needs a fit.
        methods: how a report says that it was analysed, where there is no fit.
        cards: the Overview and a report open with its answers, and not with its first finding.
    """

    takes = OF_STUDIES
    choices: tuple[str, ...] = EXCLUSIONS
    no_tastes: str | None = None
    methods = ""
    cards = True

    @property
    def needs_fit(self) -> bool:
        return self.no_tastes is None

    def holds(self, study: Study, aspect: str) -> bool:
        """Whether a study, however it was made, is of this kind."""
        raise NotImplementedError

    def questions(self) -> Questions:
        """Those of its Overview."""
        raise NotImplementedError

    def places(self) -> list["Place"]:
        """Its findings, in the order of its pages and reports."""
        raise NotImplementedError

    def tested(self, study: Study, aspect: str) -> str:
        """A sentence on who answered what."""
        raise NotImplementedError

    def demo(self) -> Study:
        """A simulated study, for the start page: by default, its table of `study.method_demos` as it is read."""
        from palate.kinds.reader import read_study
        from palate.study.method_demos import TABLES

        name, table = TABLES[self.name]
        return replace(read_study(table(), kind=self.name), name=name, simulated=True)

    def figures(self, subject: "Subject") -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        """Its own part of `summary.json`, and its `tables`."""
        raise NotImplementedError

    def results(self, content: "Subject") -> Outputs:
        study, answers, (own, tables) = content.study, self.answers(content), self.figures(content)
        said = {"answers": [answer.summary() for answer in answers], "warnings": list(study.warnings)}
        lines = [
            line for answer in answers for line in (str(answer), *(f"- {each}" for each in answer.points))
        ]
        return Outputs(study.counts() | said | own, tables, lines)

    def inspect(self, content: Study, aspect: str | None) -> dict[str, Any]:
        entries: Questionnaire = content.questionnaire
        return content.summary(aspect) | {"questionnaire": entries, "left_out": content.left_out}

    def answers(self, subject: "Subject") -> list["Answer"]:
        """Without a fit, a kind that needs one gives only those that do not."""
        from palate.findings.finding import Lacking

        found = []
        for ask in self.questions().values():
            try:
                found.append(subject.memo(ask, subject))
            except Lacking:
                continue
        return found


class OwnLayouts(StudyKind):
    """A kind that undoes its own layouts, and is known by a column of its `measure`.

    Attributes:
        fewest_products: that it can answer anything about.
        describes: beside a liking study, it describes the products, and has `descriptors`.
    """

    takes = OF_STUDIES - OF_LIKING - {"ideal", "competitor", "control"}
    measure: Measure
    fewest_products = 1
    describes = True

    def take(self, plan: TablePlan) -> Rated:
        """The table in the clean form."""
        raise NotImplementedError

    def descriptors(self, study: Study) -> pd.DataFrame:
        """By product, under names that say whose words they are."""
        raise NotImplementedError

    def rated(self, plan: TablePlan) -> Rated:
        rated = own_table(plan) if plan.verbatim else self.take(plan)
        people, products = (rated.ratings[key].unique() for key in ("consumer", "product"))
        if len(people) < 2:
            raise plan.notes.refusal(
                f"Only one person answered, and {self.title} needs several: one person's view cannot be told from "
                "chance. Add the others, or say which column names them.",
                plan.notes.control("role", "COLUMN=consumer"),
            )
        if len(products) < self.fewest_products:
            raise plan.notes.refusal(
                f"The only products are {listing(products)}, and {self.title} needs {self.fewest_products} or more. "
                "Add the others, or say which column names them.",
                plan.notes.control("role", "COLUMN=product"),
            )
        return rated

    def read(self, reading: Reading) -> Study:
        return with_other_tables(reading, self.rated(reading.plans["ratings"]))

    def holds(self, study: Study, aspect: str) -> bool:
        return bool(study.descriptive and study.questionnaire.measuring(self.measure))
