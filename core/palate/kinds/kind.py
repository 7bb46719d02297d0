"""What every kind of study says about itself."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from palate.reading.corrections import OF_ANY_TABLE, OPTIONS
from palate.reading.roles.plan import TablePlan
from palate.reading.study.reading import Reading
from palate.study.questionnaire import Questionnaire
from palate.study.study import Study

if TYPE_CHECKING:
    from palate.findings.finding import Answer
    from palate.findings.subject import Subject
    from palate.kinds.places import Place

OF_LIKING = frozenset(("aspect", "scores", "best", "reverse", "no_preference"))
OF_STUDIES = frozenset(option.name for _, option in OPTIONS.values()) - {"test", "trim_zeros"}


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
        choices: those that apply to it and to no other kind.
        tables: the names of those that `results` gives.
    """

    name: str
    title: str
    page = "overview"
    takes = OF_ANY_TABLE
    choices: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()

    def by_headings(self, plan: TablePlan) -> bool:
        """Whether the table as it stands, before any layout is undone, is of this kind."""
        return False

    def by_answers(self, plan: TablePlan) -> bool:
        """Whether it is, once it has a row per serving and none of its answers is known to be liking."""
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
    no_tastes: str | None = None
    methods = ""
    cards = True

    @property
    def needs_fit(self) -> bool:
        return self.no_tastes is None

    def holds(self, study: Study, aspect: str) -> bool:
        """Whether a study, however it was made, is of this kind."""
        raise NotImplementedError

    def questions(self) -> dict[str, Callable[["Subject"], "Answer"]]:
        """Those of its Overview."""
        raise NotImplementedError

    def places(self) -> list["Place"]:
        """Its findings, in the order of its pages and reports."""
        raise NotImplementedError

    def tested(self, study: Study, aspect: str) -> str:
        """A sentence on who answered what."""
        raise NotImplementedError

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
