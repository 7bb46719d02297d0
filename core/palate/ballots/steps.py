"""The pages of one taster's ballot, and what counts as an answer to each. Phones, paper and typing-in share them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from palate.ballots.ballot import LINES, PHRASES, Ask, Ballot
from palate.planning.orders import williams
from palate.study.questionnaire import Measure

LONGEST_COMMENT = 1000
PLACING = ("rank", "sort")
"""The forms that give each sample a number, on one page."""
Answer = dict[str, list[str]]
"""By field, the values that were given."""


@dataclass(frozen=True)
class Field:
    """One thing to fill in.

    Attributes:
        name: on a form: `q` and the number of its `Ask`; for a rank, also the sample's position.
        control: `one` of the options, or one on a `line`; `many` of them; or `text`.
        options: by value, its label.
        is_place: it gives one of the samples a number. If it `is_rank`, no two may have the same.
    """

    name: str
    text: str
    control: str
    options: dict[str, str]
    is_place: bool = False
    is_rank: bool = False


@dataclass(frozen=True)
class Step:
    """One page. `codes` are those of its samples; a page about the person has none."""

    codes: Sequence[str]
    fields: list[Field]
    lead: str = ""

    def given(self, form: Mapping[str, Sequence[str]]) -> Answer:
        return {
            each.name: [value.strip() for value in form.get(each.name, ()) if value.strip()]
            for each in self.fields
        }

    def faults(self, answer: Answer, gaps: bool = False) -> dict[str, str]:
        """By field, the key in `PHRASES` of what is wrong. Only a paper ballot may have `gaps`."""
        found = {}
        ranks = [value for each in self.fields if each.is_rank for value in answer[each.name]]
        for each in self.fields:
            values = answer[each.name]
            if each.control == "text":
                right = len(values) <= 1 and len("".join(values).replace("\r\n", "\n")) <= LONGEST_COMMENT
            else:
                counted = (
                    each.control == "many" or len(values) == 1 or (gaps and not values and not each.is_rank)
                )
                right = counted and set(values) <= set(each.options)
            if not right:
                found[each.name] = "unanswered"
            elif each.is_rank and ranks.count(values[0]) > 1:
                found[each.name] = "ranks"
        return found


def steps_of(ballot: Ballot, seat: int, session: int, codes: Sequence[str]) -> list[Step]:
    """Questions about the person come last, so as not to colour the ratings, and in the first session alone."""
    asked, about = list[Field](), list[Field]()
    for number, ask in enumerate(ballot.asks):
        (about if ask.form == "about" else asked).extend(_fields(f"q{number}", ask, ballot, seat, codes))
    lead = next((ask.text for ask in ballot.asks if ask.form in PLACING), "")
    steps = [Step(codes, asked, lead)] if ballot.side_by_side else [Step([code], asked) for code in codes]
    return [*steps, Step([], about)] if about and session == 1 else steps


def _fields(name: str, ask: Ask, ballot: Ballot, seat: int, codes: Sequence[str]) -> list[Field]:
    points = {str(point): label for point, label in enumerate(ask.labels, 1)}
    sample = (PHRASES | ballot.phrases)["sample"]
    match ask.form:
        case "cata":
            # Each person keeps one order of the terms, and the orders are balanced over people.
            orders = williams(len(points))
            turned = {str(at + 1): ask.labels[at] for at in orders[(seat - 1) % len(orders)]}
            return [Field(name, ask.text, "many", turned)]
        case form if form in LINES:
            (question,) = ask.questions
            line = map(str, range(max(map(int, question.labels)) + 1))
            return [Field(name, ask.text, "line", {point: question.labels.get(point, "") for point in line})]
        case "rank" | "sort":
            places = dict.fromkeys(map(str, range(1, len(codes) + 1)), "")
            return [
                Field(f"{name}-{at}", f"{sample} {code}", "line", places, True, ask.form == "rank")
                for at, code in enumerate(codes)
            ]
        case "choice":
            # Its labels are the positions that can be chosen: a reference cannot.
            offered = [codes[int(position) - 1] for position in ask.labels]
            return [Field(name, ask.text, "one", {code: f"{sample} {code}" for code in offered})]
        case "comment":
            return [Field(name, ask.text, "text", {})]
    return [Field(name, ask.text, "one", points)]


def columns_of(ballot: Ballot, answer: Answer, sample: int = 0) -> dict[str, object]:
    """An answer under the columns of the questionnaire. `sample` is its place among those that were ranked."""
    row: dict[str, object] = {}
    for number, ask in enumerate(ballot.asks):
        if (values := answer.get(f"q{number}-{sample}" if ask.form in PLACING else f"q{number}")) is None:
            continue
        for term, question in enumerate(ask.questions, 1):
            if question.measure == Measure.CATA:
                row[question.column] = int(str(term) in values)
            elif values and question.measure == Measure.DEMOGRAPHIC:
                row[question.column] = question.labels[values[0]]
            elif values and question.measure == Measure.ACCEPTANCE:
                row[question.column] = "accept" if values[0] == "1" else "reject"
            elif values:
                row[question.column] = int(values[0]) if question.scale or ask.form in PLACING else values[0]
    return row
