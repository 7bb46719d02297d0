"""One answer of the Overview."""

from collections.abc import Sequence
from dataclasses import dataclass

WINNER, WHO, WHY, WHAT = "Which product wins?", "Who likes what?", "Why?", "What should we make?"


@dataclass(frozen=True)
class Answer:
    """One question of the Overview.

    Attributes:
        trust: `shown`, `likely` or `unclear`; None where the study lacks what the question needs.
        page: where to read on, or to give what is lacking.
        points: a line for each group, or what supports the sentence.
        probability: that the sentence is right; None where it cannot be known.
        products: those that it puts forward, the foremost first.
    """

    question: str
    sentence: str
    trust: str | None
    page: str
    points: Sequence[str] = ()
    probability: float | None = None
    products: tuple[str, ...] = ()


def _grade(shown: object, likely: object) -> str:
    return "shown" if shown else "likely" if likely else "unclear"
