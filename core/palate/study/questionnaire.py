"""What each column of a study means, and how Palate knows; and what the files held that the study does not."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from textwrap import shorten
from typing import Self

from palate.errors import listing


class Measure(StrEnum):
    """What a column measures. Only `LIKING` and `INTENT` can name a winner.

    An answer, which is a column of `Study.ratings`, also has its caption and the role under which it is read.
    """

    LIKING = "liking", "Liking", "rating"
    INTENT = "intent", "Purchase intent", "rating"
    JAR = "jar", "JAR", "jar"
    CATA = "cata", "CATA term", "cata"
    INTENSITY = "intensity", "Intensity", "intensity"
    IDEAL = "ideal", "Ideal", "ideal"
    OTHER = "other", "Something else", "other"
    COMMENT = "comment", "Their own words", "comment"
    DIFFERENCE = "difference", "Difference from a control", "other"
    AGE = "age", "The product's age", "time"
    ACCEPTANCE = "acceptance", "Accepted or rejected", "value"
    GROUP = "group", "The group that it was sorted into", "value"
    COORDINATE = "coordinate", "Its place on the sheet", "value"
    TIME = "time", "Time", "time"
    DOMINANT = "dominant", "Dominant at that time", "value"
    PRESENT = "present", "Ticked at that time", "value"
    CORRECT = "correct"
    LABEL = "label"
    POSITION = "position"
    ATTRIBUTE = "attribute"
    DESCRIPTOR = "descriptor"
    DEMOGRAPHIC = "demographic"
    WEIGHT = "weight"
    CONSUMER = "consumer"
    EXPERT = "expert"
    PRODUCT = "product"
    SESSION = "session"

    caption: str
    role: str

    def __new__(cls, name: str, caption: str = "", role: str = "") -> Self:
        measure = str.__new__(cls, name)
        measure._value_, measure.caption, measure.role = name, caption, role
        return measure


ASPECTS = (Measure.LIKING, Measure.INTENT)
ANSWERS = tuple(each for each in Measure if each.caption)


class Evidence(StrEnum):
    """How Palate knows something, the strongest first. `STUDY` is for a later file, read as its study's first was."""

    USER = "user"
    LABELS = "labels"
    HEADING = "heading"
    STUDY = "study"
    LAYOUT = "layout"
    ASSUMED = "assumed"


STATED = (Evidence.USER, Evidence.LABELS, Evidence.HEADING)


@dataclass(frozen=True)
class Question:
    """One column. The study holds its answers with the most liked highest, and with just right at 0.

    Attributes:
        column: its name in the study. `heading` is its name in the file, where that differs.
        known_by, scale_by, best_by: the evidence for its measure, its scale and its direction.
        scale: the lowest and highest point.
        best: the end that is liked most in the file, `high` or `low`; None where that does not apply or is not known.
        ranks: only the order of a person's answers means anything.
        labels: by code as typed, what it stands for. Of comments, what each term is counted as; empty if dropped.
        points: by answer as typed, its number, where that is not the answer itself.
        gaps: the answers that stand for none.
        centre: the point that is just right.
        ideal_of: the CATA term or intensity of which it holds each person's ideal.
        text: as tasters read it, where Palate asked it.
        language: of comments, such as `en`.
    """

    column: str
    measure: Measure
    known_by: Evidence = Evidence.USER
    heading: str = ""
    scale: tuple[float, ...] | None = None
    scale_by: Evidence = Evidence.ASSUMED
    best: str | None = None
    best_by: Evidence = Evidence.ASSUMED
    ranks: bool = False
    labels: dict[str, str] = field(default_factory=dict, hash=False)
    points: dict[str, float] = field(default_factory=dict, hash=False)
    gaps: tuple[str, ...] = ()
    centre: float = 0.0
    ideal_of: str | None = None
    text: str = ""
    language: str = ""

    @property
    def typed(self) -> str:
        """Its name in the file, by which corrections know it."""
        return self.heading or self.column

    @property
    def stated_scale(self) -> tuple[float, ...] | None:
        """The scale, unless it was only judged from the answers or taken over from another file."""
        return self.scale if self.scale_by in STATED else None

    @property
    def direction_is_assumed(self) -> bool:
        return self.best is not None and self.best_by == Evidence.ASSUMED

    @property
    def wording(self) -> "Wording":
        return RANKS if self.ranks else RATINGS

    def called(self, name: str) -> "Question":
        return replace(self, column=name, heading="" if self.typed == name else self.typed)

    def summary(self) -> dict[str, object]:
        """An entry of `questionnaire` in `palate inspect --json`. `known_by` is the strongest evidence on it."""
        evidence = [
            self.known_by,
            *([self.best_by] if self.best else []),
            *([self.scale_by] if self.scale else []),
        ]
        return {
            "column": self.typed
            if self.measure == self.column and self.measure not in ANSWERS
            else self.column,
            "heading": self.typed,
            "measure": self.measure,
            "scale": self.scale and list(self.scale),
            "best": self.best,
            "known_by": min(evidence, key=list(Evidence).index),
            "scale_known_by": self.scale and self.scale_by,
            "best_known_by": self.best and self.best_by,
            "ranks": self.ranks,
            "labels": self.labels,
            "gaps": list(self.gaps),
        }


@dataclass(frozen=True)
class Wording:
    """What a sentence calls the figures of a scale."""

    unit: str
    noun: str
    mean: str
    has_mean: str
    does: str
    done: str


RATINGS = Wording("point", "liking", "mean", "scores", "rates", "rated")
RANKS = Wording("place", "rank", "mean rank", "has a mean rank of", "ranks", "ranked")


@dataclass(frozen=True)
class Questionnaire:
    """The questions of a study. The first of the `ASPECTS` is the main one."""

    questions: tuple[Question, ...] = ()

    def __iter__(self) -> Iterator[Question]:
        return iter(self.questions)

    def __len__(self) -> int:
        return len(self.questions)

    def measuring(self, *measures: Measure) -> list[Question]:
        return [each for each in self if each.measure in measures]

    def columns(self, *measures: Measure) -> tuple[str, ...]:
        return tuple(each.column for each in self.measuring(*measures))

    def answer(self, column: str) -> Question:
        """The question behind one of the answers in `Study.ratings`."""
        return next(each for each in self.measuring(*ANSWERS) if each.column == column)

    def plus(self, others: Iterable[Question]) -> "Questionnaire":
        """With those of the others that are new. An answer and an attribute may share a name."""
        known = {_identity(each): each for each in self}
        for each in others:
            known.setdefault(_identity(each), each)
        return Questionnaire(tuple(known.values()))

    def renamed(self, names: Mapping[str, str], *measures: Measure) -> "Questionnaire":
        """With new names for the columns of these measures."""
        return Questionnaire(
            tuple(
                replace(
                    each.called(names.get(each.column, each.column)),
                    ideal_of=each.ideal_of and names.get(each.ideal_of, each.ideal_of),
                )
                if each.measure in measures
                else each
                for each in self
            )
        )

    def without_winner(self) -> "Questionnaire":
        """For a study that is about something else. Its likings keep their `best`, by which `liked` knows them."""
        return Questionnaire(
            tuple(replace(each, measure=Measure.OTHER) if each.measure in ASPECTS else each for each in self)
        )

    @property
    def liked(self) -> tuple[str, ...]:
        """The answers on which higher is known to be liked more."""
        return tuple(each.column for each in self if each.best)

    def inherited(self) -> "Questionnaire":
        """As evidence on a later file, whose own labels and headings count for more."""

        def passed_on(evidence: Evidence) -> Evidence:
            return evidence if evidence == Evidence.ASSUMED else Evidence.STUDY

        return Questionnaire(
            tuple(
                replace(
                    each,
                    known_by=Evidence.STUDY,
                    scale_by=passed_on(each.scale_by),
                    best_by=passed_on(each.best_by),
                )
                for each in self
            )
        )


def in_brief(left_out: Sequence["LeftOut"], most: int = 12) -> list[str]:
    """A sentence for each sort of thing that was left out, without the reasons."""
    sentences = []
    for part in ("sheet", "column", "product"):
        if names := list(dict.fromkeys(each.what for each in left_out if each.part == part)):
            sentences.append(f"The {part}{'s' * (len(names) > 1)} {listing(names, most)}.")
    for table in dict.fromkeys(each.table for each in left_out if each.part == "lines"):
        lines = "; ".join(each.what for each in left_out if (each.part, each.table) == ("lines", table))
        sentences.append(f"Of the {table}, {shorten(lines, 80, placeholder=' and more')}.")
    return sentences


def _identity(question: Question) -> tuple[str, str]:
    return question.column, "answer" if question.measure in ANSWERS else question.measure


@dataclass(frozen=True)
class LeftOut:
    """Something in the files that the study does not use.

    Attributes:
        what: the name of a sheet, column or product, or the numbers of lines.
        why: a clause without a capital or a full stop.
        part: `sheet`, `column`, `product` or `lines`.
        table: the one that it belongs to, such as `ratings`.
    """

    what: str
    why: str
    part: str = "column"
    table: str = "ratings"
