"""What a finding and an answer of the Overview say, whatever form they take. All text here is plain; each form
escapes it in its own way."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from palate.findings.grades import grade, percent

if TYPE_CHECKING:  # a finding in words alone needs none of these, and they are slow to load
    import pandas as pd
    import plotly.graph_objects as go

    from palate.charts.shapes import Bars, Scatter


class Asked(str):
    """A question of the Overview. Its `topic` names it in `summary.json`."""

    topic: str

    @classmethod
    def on(cls, topic: str, words: str) -> Asked:
        question = cls(words)
        question.topic = topic
        return question


WINNER, BEATS = (
    Asked.on("winner", "Which product wins?"),
    Asked.on("winner", "Which of ours beats the control?"),
)
WHO, WHY = Asked.on("groups", "Who likes what?"), Asked.on("drivers", "Why?")
WHAT = Asked.on("advice", "What should we make?")
DIFFER, ALIKE = Asked.on("differences", "How do the products differ?"), Asked.on("alike", "Which are alike?")
TRUSTED = Asked.on("panel", "Can this panel be trusted?")
MOST_ROWS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Finding:
    """One answer: a tab of a page, a slide, or a part of the web report.

    Attributes:
        finding: the answer, in one sentence.
        points: sentences that support it. `notes` say how to read it, and `cautions` what could mislead.
        figure, sketch: its picture as a live chart, and as one that PowerPoint can edit. A sketch alone is both,
            and its caption leads the notes.
        tables: by name. A slide without a sketch shows the first.
        headline: it also stands in a report's summary.
        details: tables too long to read. A page folds them away, and of reports only the workbook has them.
        telling: False where it tells no more than chance, or another finding, does. Of reports, only the workbook
            then has it.
        aside: it is true, but no part of the story: a report has it in its appendix.
    """

    topic: str
    finding: str
    points: Sequence[str] = ()
    notes: Sequence[str] = ()
    figure: Callable[[], go.Figure] | None = None
    sketch: Bars | Scatter | None = None
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    headline: bool = False
    cautions: Sequence[str] = ()
    details: dict[str, pd.DataFrame] = field(default_factory=dict)
    telling: bool = True
    aside: bool = False

    def __post_init__(self) -> None:
        if self.sketch and not self.figure:
            from palate.charts.drawing import drawn

            object.__setattr__(self, "figure", partial(drawn, self.sketch))
            object.__setattr__(self, "notes", non_empty(self.sketch.caption, *self.notes))

    def __repr__(self) -> str:
        return "\n- ".join([f"{self.topic}: {self.finding}", *self.cautions, *self.points])

    def _repr_html_(self) -> str:
        return notebook_html("finding", self, MOST_ROWS)

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display({"text/plain": repr(self), "text/html": self._repr_html_()}, raw=True)
        if self.figure:
            display(self.figure())


class Lacking(Exception):
    """A finding needs something that the study lacks. The message says what, and `page` is where it is given."""

    def __init__(self, message: str, page: str | None = None) -> None:
        super().__init__(message)
        self.page = page


def needs(present: object, otherwise: str, page: str | None = None) -> None:
    if not present:
        raise Lacking(otherwise, page)


def non_empty(*sentences: str | None) -> list[str]:
    """Keep the sentences that are neither None nor empty."""
    return [sentence for sentence in sentences if sentence]


@dataclass(frozen=True, repr=False)
class Answer:
    """One question of the Overview, with its answer.

    Attributes:
        page: where to read on, or to give what is lacking.
        points: a line for each group, or what supports the sentence.
        probability: that the sentence is right; None where it cannot be known.
        products: those that it puts forward, the foremost first.
        answered: False where the sentence only says what the study lacks.
        graded: False where it describes the data, and claims nothing that has a probability.
        gist: what a card shows in place of the first point, where that alone would mislead.
    """

    question: Asked
    sentence: str
    page: str
    points: Sequence[str] = ()
    probability: float | None = None
    products: tuple[str, ...] = ()
    answered: bool = True
    graded: bool = True
    gist: str | None = None

    def __post_init__(self) -> None:
        if self.probability is not None and math.isnan(self.probability):
            object.__setattr__(self, "probability", None)

    @property
    def topic(self) -> str:
        return self.question.topic

    @property
    def grade(self) -> str:
        """`shown`, `likely` or `unclear`, from the probability alone."""
        return grade(self.probability)

    @property
    def badge(self) -> str:
        """Such as `Likely, 86%`. Empty where there is no answer."""
        stated = percent(self.probability)
        return (
            (self.grade.capitalize() + ("" if stated is None else f", {stated}%"))
            * self.answered
            * self.graded
        )

    def summary(self) -> dict[str, Any]:
        """Give the answer as an entry of `answers` in `summary.json`."""
        return {
            "topic": self.topic,
            "sentence": self.sentence,
            "grade": self.grade,
            "chance": percent(self.probability),
            "products": list(self.products),
        }

    def __repr__(self) -> str:
        return f"{self.question} {self.sentence}" + f" ({self.badge})" * bool(self.badge)

    def _repr_html_(self) -> str:
        return notebook_html("answer", self)


def notebook_html(macro: str, *arguments: object) -> str:
    """One macro of `notebook.html`. Every text is escaped."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    loader = PackageLoader("palate.findings", ".")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    return str(getattr(environment.get_template("notebook.html").module, macro)(*arguments))
