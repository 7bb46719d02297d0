"""What the reader tells its user: guesses, warnings, questions and refusals, each with its remedies."""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from palate.errors import InputError, listing
from palate.reading.corrections import CONTROLS, OPTIONS, arguments, flag, flags, option_name
from palate.study.questionnaire import LeftOut

Weight = Literal["guess", "warning", "question", "refusal", "left out"]


@dataclass(frozen=True)
class Remedy:
    """A button on the Data page, and flags on the command line: `corrections.plus(**options)`."""

    label: str
    options: Mapping[str, Any]


@dataclass(frozen=True)
class Control:
    """A correction whose value only the user knows: the label of its control, and how its flag is typed."""

    label: str
    usage: str


Offer = Remedy | Control | None


@dataclass(frozen=True)
class Note:
    """A guess is routine; a warning is worth a look; a question had a second plausible answer.

    Attributes:
        blocking: the question has no safe default, so there is no study until it is answered.
        confirmation: the answer that the reading is right as it stands.
        left_out: what the study goes without for this reason. A note that holds nothing else has no text.
    """

    kind: Weight
    source: str
    text: str
    remedies: tuple[Remedy, ...] = ()
    table: str = "ratings"
    unread: tuple[str, ...] = ()
    """Texts that the user could give numbers to."""
    controls: tuple[Control, ...] = ()
    blocking: bool = False
    confirmation: Remedy | None = None
    left_out: tuple[LeftOut, ...] = ()

    @property
    def choices(self) -> tuple[Remedy, ...]:
        """Every answer that takes one click."""
        return (*self.remedies, *filter(None, [self.confirmation]))

    def as_question(self) -> dict[str, Any]:
        """An entry of `questions` in `palate inspect --json`."""
        choices = [{"label": choice.label, "flags": arguments(choice.options)} for choice in self.choices]
        return {"text": self.sentence, "choices": choices, "blocking": self.blocking, "table": self.table}

    @property
    def sentence(self) -> str:
        """The note's place and text, without its remedies."""
        return f"{self.source}: {self.text}" if self.source else self.text

    @property
    def on_page(self) -> str:
        """The note as a page words it: with the controls to use, and never a flag."""
        labels = listing(control.label for control in self.controls)
        return f"{self.sentence} Use {labels} on this page." if labels else self.sentence

    def __str__(self) -> str:
        """For the command line. The flags stand last and in brackets, so that a report can drop them."""
        offers = [
            (remedy.label, flags(remedy.options))
            for remedy in (self.choices if self.blocking else self.remedies)
        ]
        offers += [(control.label, control.usage) for control in self.controls]
        sentence = "; ".join(
            f"{label.replace('(', '[').replace(')', ']')}: {usage}" for label, usage in offers
        )
        return f"{self.sentence} ({sentence})" if offers else self.sentence


class Refusal(InputError):
    """An `InputError` whose remedies can be offered as buttons."""

    def __init__(self, note: Note) -> None:
        super().__init__(note)
        self.note = note


@dataclass
class Notes:
    """Collects the notes on one table. `confirmed` holds the keys of the questions that the user has settled."""

    table: str
    source: str
    taken: list[Note] = field(default_factory=list)
    confirmed: Sequence[str] = ()

    def remedy(self, label: str, **options: Any) -> Remedy:
        """Options that exist for each table are given this table's name."""
        return Remedy(
            label,
            {option_name(self.table, name) if OPTIONS[name][0] else name: v for name, v in options.items()},
        )

    def control(self, name: str, value: str = "") -> Control:
        table, option = OPTIONS[name]
        usage = (
            f"{flag(option_name(self.table, name) if table else name)} {value or option.metadata['metavar']}"
        )
        return Control(CONTROLS[name], usage)

    def guess(self, text: str, *remedies: Offer) -> None:
        self.taken.append(self._note("guess", text, remedies))

    def leave(self, part: str, names: Iterable[str], why: str) -> None:
        """Record what the study goes without, in the terms of `LeftOut`."""
        if gone := tuple(LeftOut(name, why, part, self.table) for name in names):
            self.taken.append(Note("left out", self.source, "", table=self.table, left_out=gone))

    def warn(self, text: str, *remedies: Offer) -> None:
        self.taken.append(self._note("warning", text, remedies))

    def ask(
        self, text: str, *remedies: Offer, confirm: tuple[str, str] | Literal[False] | None = None
    ) -> None:
        """A question whose likeliest answer was taken, so that the study is made all the same.

        Args:
            confirm: the label and key of the answer that the reading is right. The default key is a checksum
                of the text without its numbers, so it holds for another export of the same form. False where
                one of the remedies says as much.
        """
        checksum = f"{zlib.crc32(re.sub(r'[0-9,]+', '', text).encode()):08x}"
        usual = None if confirm is False else ("That is right", checksum)
        self._question(self._note("question", text, remedies), confirm or usual)

    def require(self, text: str, *remedies: Offer, confirm: tuple[str, str] | None = None) -> None:
        """A question with no safe default. Reading goes on, to find any others, but gives only a draft."""
        self._question(replace(self._note("question", text, remedies), blocking=True), confirm)

    def _question(self, note: Note, confirm: tuple[str, str] | None) -> None:
        if confirm is None:
            self.taken.append(note)
        elif confirm[1] not in self.confirmed:
            self.taken.append(replace(note, confirmation=self.remedy(confirm[0], confirm=[confirm[1]])))

    def refusal(self, text: str, *remedies: Offer, unread: tuple[str, ...] = ()) -> Refusal:
        return Refusal(replace(self._note("refusal", text, remedies), unread=unread, blocking=True))

    def _note(self, kind: Weight, text: str, remedies: tuple[Offer, ...]) -> Note:
        buttons = tuple(offer for offer in remedies if isinstance(offer, Remedy))
        controls = tuple(offer for offer in remedies if isinstance(offer, Control))
        return Note(kind, self.source, text, buttons, self.table, controls=controls)
