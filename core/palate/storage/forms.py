"""How each form was read last time, so that a lab's weekly export needs its corrections only once."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from palate.errors import InputError
from palate.reading.corrections import Corrections
from palate.reading.files.grid import Source
from palate.reading.study.interpreter import interpret
from palate.reading.vocabulary import fold
from palate.storage.library import Library

FORMS, MOST_FORMS = "forms.json", 200
OF_THE_FORM = (
    *("sheet", "header_line", "layout", "role", "confirm", "word", "encoding", "separator", "decimal"),
    *("aspect", "scores", "scale", "no_preference", "best", "reverse", "label", "rename_level", "weight"),
)
"""These follow from how a form is built. Lines, ids and stray values belong to one file, and are not kept."""


def form_of(source: Source) -> str | None:
    """A digest of a file's headings as they are first read; None where it has none."""
    if (plan := interpret({"ratings": source}).plans.get("ratings")) is None:
        return None
    headings = [fold(f"{column.above} {column.heading}") for column in plan.table.columns]
    return hashlib.sha256(json.dumps(headings).encode()).hexdigest() if any(headings) else None


@dataclass(frozen=True)
class Forms:
    """One shelf's corrections, by form. They are a convenience, so a file that cannot be used counts as empty."""

    library: Library
    shelf: str

    def recalled(self, form: str) -> dict[str, Any]:
        with suppress(InputError, TypeError):
            return Corrections.of(**self._all().get(form, {})).options()
        return {}

    def keep(self, form: str, corrections: Corrections) -> None:
        """No corrections at all forget the form."""
        own = {name: value for name, value in corrections.options().items() if name in OF_THE_FORM}
        known = self._all()
        if own != known.pop(form, {}):
            latest = [*known.items(), *([(form, own)] if own else [])][-MOST_FORMS:]
            with suppress(OSError):
                self.library.write(self.shelf, FORMS, json.dumps(dict(latest)).encode())

    def _all(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads((self.library.folder / self.shelf / FORMS).read_bytes()))
        return {}
