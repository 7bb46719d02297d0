"""What the reader tells its user: guesses, warnings, questions and refusals, each with its remedies."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from palate.errors import InputError, listing
from palate.reading.corrections import CONTROLS, OPTIONS, flag, flags, option_name

Kind = Literal["guess", "warning", "question", "refusal"]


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
    """A guess is routine; a warning is worth a look; a question had a second plausible answer."""

    kind: Kind
    source: str
    text: str
    remedies: tuple[Remedy, ...] = ()
    table: str = "ratings"
    unread: tuple[str, ...] = ()
    """Texts that the user could give numbers to."""
    controls: tuple[Control, ...] = ()

    @property
    def sentence(self) -> str:
        """Without the remedies."""
        return f"{self.source}: {self.text}" if self.source else self.text

    @property
    def on_page(self) -> str:
        """With the controls to use, and never a flag."""
        labels = listing(control.label for control in self.controls)
        return f"{self.sentence} Use {labels} on this page." if labels else self.sentence

    def __str__(self) -> str:
        """For the command line. The flags stand last and in brackets, so that a report can drop them."""
        offers = [(remedy.label, flags(remedy.options)) for remedy in self.remedies]
        offers += [(control.label, control.usage) for control in self.controls]
        said = "; ".join(f"{label.replace('(', '[').replace(')', ']')}: {usage}" for label, usage in offers)
        return f"{self.sentence} ({said})" if offers else self.sentence


class Refusal(InputError):
    """An `InputError` whose remedies can be offered as buttons."""

    def __init__(self, note: Note) -> None:
        super().__init__(note)
        self.note = note


@dataclass
class Notes:
    """Collects the notes on one table."""

    table: str
    source: str
    taken: list[Note] = field(default_factory=list)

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

    def warn(self, text: str, *remedies: Offer) -> None:
        self.taken.append(self._note("warning", text, remedies))

    def ask(self, text: str, *remedies: Offer) -> None:
        self.taken.append(self._note("question", text, remedies))

    def refusal(self, text: str, *remedies: Offer, unread: tuple[str, ...] = ()) -> Refusal:
        return Refusal(replace(self._note("refusal", text, remedies), unread=unread))

    def _note(self, kind: Kind, text: str, remedies: tuple[Offer, ...]) -> Note:
        buttons = tuple(offer for offer in remedies if isinstance(offer, Remedy))
        controls = tuple(offer for offer in remedies if isinstance(offer, Control))
        return Note(kind, self.source, text, buttons, self.table, controls=controls)
