"""A study that needs no fit, answered for a notebook."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from palate.errors import InputError
from palate.findings.finding import Answer, Finding, notebook_html
from palate.findings.subject import Subject
from palate.kinds.findings import answers, finding_on, kind_in, places_of
from palate.kinds.kind import Outputs
from palate.kinds.outputs import check_choices
from palate.study.study import Study


@dataclass(frozen=True, repr=False)
class Answered:
    """What the Overview shows, and what `palate analyze` writes."""

    subject: Subject

    @property
    def answers(self) -> list[Answer]:
        """Each with its `sentence` and `grade`."""
        return answers(self.subject)

    @property
    def topics(self) -> list[str]:
        """What `finding` can be asked for. They are the names of the dashboard's tabs."""
        return [place.tab for place in places_of(self.subject)]

    def finding(self, topic: str, of: str | None = None) -> Finding:
        """One finding, with its `tables` and `figure()`. `of` is what a page lets you pick, such as a product."""
        return finding_on(self.subject, topic, of)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """By the name of their file."""
        return self._outputs.tables

    def summary(self) -> dict[str, Any]:
        """What `summary.json` holds."""
        return {"kind": kind_in(self.subject).name} | self._outputs.summary

    @cached_property
    def _outputs(self) -> Outputs:
        return kind_in(self.subject).results(self.subject)

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.answers))

    def _repr_html_(self) -> str:
        return notebook_html("analysis", self.subject.study.name, self.answers)


def answer(study: Study, **choices: Any) -> Answered:
    """Answer a study that has no tastes to learn, such as a shelf-life test, a sorting or a profile.

    Args:
        **choices: fields of `Choices`, such as `tolerance=1`; and `control`, as `Study.stating` takes it.

    Returns:
        Its answers, findings and tables.

    Raises:
        InputError: for a full panel of liking, which `analyze` answers.
    """
    if kind_in(subject := Subject.of(study, **choices)).needs_fit:
        raise InputError("This is a full panel of liking. Use `palate.analyze(study)`.")
    check_choices(subject)
    return Answered(subject)
