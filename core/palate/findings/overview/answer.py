"""One answer of the Overview."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from palate.findings import notebook
from palate.insights import grades

WINNER, WHO, WHY, WHAT = "Which product wins?", "Who likes what?", "Why?", "What should we make?"
BEATS = "Which of ours beats the control?"
DIFFER, ALIKE, TRUSTED = "How do the products differ?", "Which are alike?", "Can this panel be trusted?"
TOPICS = {WINNER: "winner", BEATS: "winner", WHO: "groups", WHY: "drivers", WHAT: "advice"}
TOPICS |= {DIFFER: "differences", ALIKE: "alike", TRUSTED: "panel"}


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

    question: str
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
        return TOPICS[self.question]

    @property
    def grade(self) -> str:
        """`shown`, `likely` or `unclear`, from the probability alone."""
        return grades.grade(self.probability)

    @property
    def badge(self) -> str:
        """Such as `Likely, 86%`. Empty where there is no answer."""
        percent = grades.percent(self.probability)
        return (
            (self.grade.capitalize() + ("" if percent is None else f", {percent}%"))
            * self.answered
            * self.graded
        )

    def summary(self) -> dict[str, Any]:
        """Give the answer as an entry of `answers` in `summary.json`."""
        return {
            "topic": self.topic,
            "sentence": self.sentence,
            "grade": self.grade,
            "chance": grades.percent(self.probability),
            "products": list(self.products),
        }

    def __repr__(self) -> str:
        return f"{self.question} {self.sentence}" + f" ({self.badge})" * bool(self.badge)

    def _repr_html_(self) -> str:
        return notebook.html("answer", self)
