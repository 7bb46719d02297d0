"""What tasters are asked: a questionnaire, and the words around it."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Self

from palate import limits
from palate.errors import InputError, listing
from palate.reading.table.worded_scales import worded
from palate.study.questionnaire import ASPECTS, Evidence, Measure, Question, Questionnaire

MOST_QUESTIONS, MOST_CHOICES, LONGEST_TEXT, LONGEST_PAUSE = 200, 60, 4000, 1800
LINES = {"intensity": 10, "difference": 10, "rata": 3}
"""The forms that are a line from 0, with its highest point."""
RESERVED = ("consumer", "expert", "session", "position", "product", "code")
NOTICE = (
    "Taking part is voluntary, and you may stop at any time. Your answers are kept without your name.\n"
    "If you have a food allergy or intolerance, ask the staff before you taste anything."
)
PHRASES = {
    "start": "I agree. Start",
    "seat_field": "Seat number, if you were given one",
    "seat_again": "Your seat number from last time",
    "seat": "Seat",
    "sample": "Sample",
    "samples": "Taste the samples from left to right",
    "about": "About you",
    "next": "Next",
    "unanswered": "Please answer this question.",
    "ranks": "Please give each sample a different place.",
    "pause": "Please rinse with water and wait. The next sample follows by itself.",
    "thanks": "Thank you. Your answers are saved.",
    "come_back": "Please note your seat number for the next session.",
    "next_taster": "Next taster",
    "full": "This test is full. Thank you for coming.",
    "closed": "This test is closed.",
    "no_seat": "There is no such seat. Please check the number.",
    "taken": "That seat is taken. Please ask the staff.",
    "freed": "This ballot is no longer in use. Please ask the staff.",
    "unsaved": "That was not saved. Please tell the staff, and then try again.",
}
"""Every word on a phone that is not in a question."""


@dataclass(frozen=True)
class Form:
    """A sort of question, as it starts out. `{}` stands for its name."""

    title: str
    measure: Measure
    column: str
    text: str
    labels: str = ""


FORMS = {
    "liking": Form(
        "Liking",
        Measure.LIKING,
        "{}",
        "How much do you like this sample?",
        "Dislike extremely, Dislike very much, Dislike moderately, Dislike slightly, Neither like nor dislike, "
        "Like slightly, Like moderately, Like very much, Like extremely",
    ),
    "intent": Form(
        "Purchase intent",
        Measure.INTENT,
        "purchase intent",
        "Would you buy it?",
        "Definitely would not buy, Probably would not buy, Might or might not buy, Probably would buy, "
        "Definitely would buy",
    ),
    "jar": Form(
        "Just about right",
        Measure.JAR,
        "JAR {}",
        "{}",
        "Much too little, Too little, Just about right, Too much, Much too much",
    ),
    "cata": Form(
        "Check all that apply",
        Measure.CATA,
        "CATA {}",
        "Which of these words describe it? Tick all that apply.",
    ),
    "intensity": Form("Line scale", Measure.INTENSITY, "intensity {}", "{}", "None, Very strong"),
    "difference": Form(
        "Difference from control",
        Measure.DIFFERENCE,
        "difference from control",
        "How different is this sample from the labelled control?",
        "No difference, Extremely different",
    ),
    "rata": Form("Rate if it applies (RATA)", Measure.INTENSITY, "RATA {}", "{}", "Does not apply, Strong"),
    "accept": Form(
        "Accept or reject", Measure.ACCEPTANCE, "accept", "Would you normally consume this?", "Yes, No"
    ),
    "comment": Form("Comment", Measure.COMMENT, "comment", "Any comment? Please give no names."),
    "about": Form("About the person", Measure.DEMOGRAPHIC, "{}", "{}"),
    "rank": Form(
        "Ranking", Measure.LIKING, "rank", "Put the samples in order. Give 1 to the one that you like most."
    ),
    "sort": Form(
        "Free sorting",
        Measure.GROUP,
        "group",
        "Put the samples that are alike into groups. Give those the same number.",
    ),
    "choice": Form("Difference test", Measure.CORRECT, "answer", ""),
}
NAMED = ("liking", "jar", "intensity", "rata", "about")
AT_ONCE = ("rank", "sort", "choice")
"""The forms for which a taster has all the samples side by side."""
KINDS = {
    "choice": "difference", "difference": "difference-from-control", "accept": "shelf-life", "sort": "sorting",
    "liking": "liking", "intent": "liking", "rank": "liking", "cata": "cata", "intensity": "profile", "rata": "rata",
    "comment": "comments",
}  # fmt: skip
"""The first of these forms that a ballot has says what kind of study it is."""


@dataclass(frozen=True)
class Ask:
    """One question as it is typed. A list of terms to tick becomes a column for each.

    Attributes:
        form: a key of `FORMS`.
        name: what the results call it, or the attribute that it is about.
        labels: of a scale's points, from the lowest; of a line's two ends; or the terms or answers to choose from.
    """

    form: str
    name: str = ""
    text: str = ""
    labels: tuple[str, ...] = ()

    @classmethod
    def usual(cls, form: str, name: str = "", text: str = "", labels: Sequence[str] = ()) -> Self:
        start = FORMS[form]
        name = name or "liking" * (form == "liking")
        return cls(form, name, text or start.text.format(name), tuple(labels) or _listed(start.labels))

    @classmethod
    def parse(cls, typed: str) -> Self:
        """From the value of `--ask`."""
        form, _, rest = (part.strip() for part in typed.partition(":"))
        match form := form.lower():
            case "liking" | "intent" | "comment" | "rank" | "difference" | "accept" | "sort":
                return cls.usual(form, text=rest)
            case "jar" | "intensity" | "rata":
                return cls.usual(form, rest)
            case "cata":
                return cls.usual(form, labels=_listed(rest))
            case "about":
                text, _, choices = rest.partition("=")
                return cls.usual(form, text.strip(), labels=_listed(choices))
        raise InputError(f'"{typed}" is not a question. `palate plan --help` lists them.')

    @cached_property
    def questions(self) -> list[Question]:
        start, name = FORMS[self.form], " ".join(self.name.split())
        if fault := self._fault():
            raise InputError(f'The question "{self.text.strip() or name or start.title}" {fault}.')
        asked = Question(start.column.format(name), start.measure, text=self.text.strip())
        points = {str(point): label for point, label in enumerate(self.labels, 1)}
        scaled = replace(asked, scale=(1.0, float(len(points))), scale_by=Evidence.USER, labels=points)
        match self.form:
            case "liking" | "intent":
                return [replace(scaled, best="high", best_by=Evidence.USER)]
            case "jar":
                return [replace(scaled, centre=(len(points) + 1) / 2)]
            case line if line in LINES:
                ends = dict(zip(("0", str(LINES[line])), self.labels, strict=True))
                return [replace(scaled, scale=(0.0, float(LINES[line])), labels=ends)]
            case "cata":
                return [
                    replace(asked, column=start.column.format(term), labels={"1": term})
                    for term in self.labels
                ]
            case "rank":
                return [replace(asked, ranks=True, best="low", best_by=Evidence.USER)]
        return [replace(asked, labels=points)]

    def _fault(self) -> str | None:
        count, form = len(self.labels), self.form
        known = (
            worded(list(self.labels), False).numbers if count and form in ("liking", "intent", "jar") else {}
        )
        points = [known[label] for label in self.labels if label in known]
        faults = {
            "needs a name, or the attribute that it is about": form in NAMED and not self.name.strip(),
            "needs its wording": not self.text.strip(),
            "needs from 3 to 11 points": form in ("liking", "intent") and not 3 <= count <= 11,
            "needs 3, 5, 7 or 9 points, with just right in the middle": form == "jar"
            and count not in (3, 5, 7, 9),
            "needs a label for each of the line's two ends": form in LINES and count != 2,
            "needs two answers: the one that accepts, and then the one that rejects": form == "accept"
            and count != 2,
            f"needs from 2 to {MOST_CHOICES} answers to choose from": form in ("cata", "about")
            and not 2 <= count <= MOST_CHOICES,
            "has its points out of order: list them from the worst, or from too little": points
            != sorted(points),
            "has an answer twice": len({label.casefold() for label in self.labels}) < count,
        }
        return next((fault for fault, found in faults.items() if found), None)


def _listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))


@dataclass(frozen=True)
class Ballot:
    """One test, as its tasters meet it.

    Attributes:
        pause: in seconds, between samples.
        language: a tag such as `de`, for screen readers.
        phrases: in place of those of `PHRASES`.
        test, pair: the name of a difference test, and its two products. Where it asks which is stronger, the second is
            expected to be.
        must: the action standard, as it was set before the tasting.
    """

    asks: tuple[Ask, ...] = (Ask.usual("liking"),)
    title: str = "Tasting"
    notice: str = NOTICE
    pause: int = 0
    language: str = "en"
    phrases: dict[str, str] = field(default_factory=dict, hash=False)
    test: str | None = None
    pair: tuple[str, ...] = ()
    must: tuple[str, ...] = ()

    @cached_property
    def questionnaire(self) -> Questionnaire:
        return Questionnaire(tuple(question for ask in self.asks for question in ask.questions))

    @property
    def side_by_side(self) -> bool:
        return any(ask.form in AT_ONCE for ask in self.asks)

    @property
    def is_profile(self) -> bool:
        return {ask.form for ask in self.asks} - {"comment", "about"} in ({"intensity"}, {"rata"})

    @property
    def kind(self) -> str:
        """Of the study that its answers make."""
        forms = {ask.form for ask in self.asks}
        return next((kind for form, kind in KINDS.items() if form in forms), "")

    def checked(self) -> Self:
        """Raises `InputError` unless it can be served, and its answers analysed."""
        forms, columns = [ask.form for ask in self.asks], [each.column for each in self.questionnaire]
        limits.check(len(columns), MOST_QUESTIONS, "questions and terms", "The ballot")
        texts = [self.title, self.notice, *self.phrases.values(), *columns]
        texts += [text for ask in self.asks for text in (ask.text, *ask.labels)]
        limits.check(max(map(len, texts)), LONGEST_TEXT, "characters in one text", "The ballot")
        names = sorted([*columns, *RESERVED], key=str.casefold)
        twice = [own[0] for _, same in groupby(names, str.casefold) if len(own := list(same)) > 1]
        liked = self.questionnaire.measuring(*ASPECTS)
        several = sum(form not in ("comment", "about") for form in forms) > 1
        faults = {
            f"The name {listing(twice)} is taken. Give each question a name of its own.": twice,
            "Ask at least one question about the samples.": not (self.kind or "jar" in forms),
            "Without liking, ask for line scales or for RATA, and not both.": self.kind == "profile"
            and not self.is_profile,
            "Beside accepting or rejecting, ask only for liking, line scales or a comment.": "accept" in forms
            and {"jar", "cata", "rata"} & set(forms),
            "Just-about-right questions need a question on liking beside them.": "jar" in forms and not liked,
            "Samples that are ranked or compared can have no other question, but for a comment and those about the "
            "person.": self.side_by_side and several,
            "A difference from control can have no other question about the sample, but for a comment.": "difference"
            in forms
            and several,
            "Only a difference test asks which sample differs.": ("choice" in forms) != bool(self.test),
            f"A pause is from 0 to {LONGEST_PAUSE:,} seconds.": not 0 <= self.pause <= LONGEST_PAUSE,
            "The test needs a title.": not self.title.strip(),
            f'"{self.language}" is not a language\'s tag. Give one such as en or pt-BR.': not re.fullmatch(
                r"[A-Za-z]{2,3}(-\w{2,8})*", self.language
            ),
            f"No phone shows {listing(set(self.phrases) - set(PHRASES))}.": set(self.phrases) - set(PHRASES),
        }
        if fault := next((fault for fault, found in faults.items() if found), None):
            raise InputError(fault)
        return self

    def to_json(self) -> str:
        return json.dumps(asdict(self) | {"phrases": PHRASES | self.phrases}, indent=2, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            held = json.loads(text)
            asks = tuple(Ask(**each | {"labels": tuple(each["labels"])}) for each in held["asks"])
            return cls(
                **held | {"asks": asks} | {key: tuple(held.get(key, ())) for key in ("pair", "must")}
            ).checked()
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise InputError(
                f"The ballot cannot be read ({error}). Correct it, or plan the test again."
            ) from error


def parse_asks(typed: Iterable[str]) -> tuple[Ask, ...]:
    """The first question on liking is called `liking`, and any other by its wording."""
    terms = (
        [f"rata:{term}" for term in _listed(each[5:]) or [""]] if each.lower().startswith("rata:") else [each]
        for each in typed
    )
    asks = [Ask.parse(each) for own in terms for each in own] or [Ask.usual("liking")]
    later = [at for at, ask in enumerate(asks) if ask.form == "liking"][1:]
    return tuple(replace(ask, name=ask.text) if at in later else ask for at, ask in enumerate(asks))
