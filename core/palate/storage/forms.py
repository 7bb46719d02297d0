"""How each form was read last time, so that a lab's weekly export needs its corrections only once."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from palate.errors import InputError
from palate.kinds.reader import interpret
from palate.reading.corrections import Corrections
from palate.reading.files.grid import Source
from palate.reading.vocabulary import RATING_KINDS, SESSION_KINDS, fold, words
from palate.storage.library import Library

FORMS, MOST_FORMS = "forms.json", 200
OF_THE_FORM = (
    *("sheet", "header_line", "layout", "role", "confirm", "word", "encoding", "separator", "decimal"),
    *("aspect", "kind", "scale", "no_preference", "label", "rename_level", "weight", "term"),
)
"""These follow from how a form is built. Lines, ids and stray values belong to one file, and are not kept."""
OF_DIRECTION = ("best", "reverse", "scores")
"""These are kept too, but only to be asked about: a wrong direction would make the worst product win."""
_PLAIN = (
    *RATING_KINDS,
    *SESSION_KINDS,
    "consumer",
    "product",
    "food",
    "id",
    "code",
    "position",
    "value",
    "demographic",
)
FEWEST_HEADINGS = 8  # that identify a form, where each is one that any lab might use


def form_of(source: Source) -> str | None:
    """A digest of a file's headings as they are first read; None where they are too plain to identify a form."""
    plans = interpret({"ratings": source}).plans
    if (plan := plans.get("ratings") or plans.get("experts")) is None:
        return None
    columns = [column for column in plan.table.columns if column.heading]
    own = [c for c in columns if c.kind not in _PLAIN or len(words(c.heading).split()) > 3]
    if (
        not any(len(column.heading) > 1 and not column.heading.isdigit() for column in own)
        and len(columns) < FEWEST_HEADINGS
    ):
        return None
    headings = [fold(f"{column.above} {column.heading}") for column in plan.table.columns]
    return hashlib.sha256(json.dumps(headings).encode()).hexdigest()


@dataclass(frozen=True)
class Forms:
    """One shelf's corrections, by form. They are a convenience, so a file that cannot be used counts as empty."""

    library: Library
    shelf: str

    def recalled(self, form: str) -> dict[str, Any]:
        with suppress(InputError, TypeError):
            return Corrections.of(**self._all().get(form, {})).options()
        return {}

    def for_file(self, form: str, source: Source) -> tuple[dict[str, Any], dict[str, Any]]:
        """The corrections that hold for another file of the form, and the direction that the last one was given.

        Those that would stop its reading are passed over, as last week's sheet would.
        """
        options = self.recalled(form)
        direction = {name: options.pop(name) for name in OF_DIRECTION if name in options}
        for kept in (
            options,
            {name: value for name, value in options.items() if name not in ("sheet", "header_line")},
        ):
            if not kept or not interpret({"ratings": source}, Corrections.of(**kept)).refusal:
                return kept, direction
        return {} if not interpret({"ratings": source}).refusal else options, direction

    def keep(self, form: str, corrections: Corrections) -> None:
        """No corrections at all forget the form."""
        own = {
            name: value
            for name, value in corrections.options().items()
            if name in (*OF_THE_FORM, *OF_DIRECTION)
        }
        known = self._all()
        if own != known.pop(form, {}):
            latest = [*known.items(), *([(form, own)] if own else [])][-MOST_FORMS:]
            with suppress(OSError):
                self.library.write(self.shelf, FORMS, json.dumps(dict(latest)).encode())

    def _all(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads((self.library.folder / self.shelf / FORMS).read_bytes()))
        return {}
