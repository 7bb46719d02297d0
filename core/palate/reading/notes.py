"""What the reader tells its user: guesses, warnings, questions and refusals, each with its remedies."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from palate.errors import InputError
from palate.reading.corrections import OPTIONS, flag, flags, option_name

Kind = Literal["guess", "warning", "question", "refusal"]


@dataclass(frozen=True)
class Remedy:
    """A button on the Data page, and flags on the command line: `corrections.plus(**options)`."""

    label: str
    options: Mapping[str, Any]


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

    @property
    def sentence(self) -> str:
        """Without the remedies."""
        return f"{self.source}: {self.text}" if self.source else self.text

    def __str__(self) -> str:
        offers = [f"{remedy.label}: {flags(remedy.options)}" for remedy in self.remedies]
        return f"{self.sentence} ({'; '.join(offers)})" if offers else self.sentence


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

    def flag(self, name: str) -> str:
        return flag(option_name(self.table, name))

    def guess(self, text: str, *remedies: Remedy | None) -> None:
        self.taken.append(self._note("guess", text, remedies))

    def warn(self, text: str, *remedies: Remedy | None) -> None:
        self.taken.append(self._note("warning", text, remedies))

    def ask(self, text: str, *remedies: Remedy | None) -> None:
        self.taken.append(self._note("question", text, remedies))

    def refusal(self, text: str, *remedies: Remedy | None, unread: tuple[str, ...] = ()) -> Refusal:
        return Refusal(replace(self._note("refusal", text, remedies), unread=unread))

    def _note(self, kind: Kind, text: str, remedies: tuple[Remedy | None, ...]) -> Note:
        return Note(kind, self.source, text, tuple(filter(None, remedies)), self.table)
