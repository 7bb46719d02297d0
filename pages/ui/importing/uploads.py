"""The uploads and their corrections. They live in the workspace, so a refresh loses nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from palate.reading.corrections import OPTIONS, Corrections, option_name
from palate.reading.files.grid import Source
from palate.reading.study.interpreter import Reading, interpret
from ui.state import fitting
from ui.state.workspace import current

KEY = "import"


@dataclass(eq=False)
class Import:
    """`revision` is part of each control's key, so that after any change they all show the new reading."""

    sources: dict[str, Source] = field(default_factory=dict)
    corrections: Corrections = field(default_factory=Corrections)
    reading: Reading | None = None
    revision: int = 0

    def set_file(self, table: str, source: Source | None) -> None:
        """Corrections belong to the file that they were made for, and go with it."""
        self.sources.pop(table, None)
        if source:
            self.sources[table] = source
        paired = (
            ("pairs", "map_consumer") if table == "consumers" else ("pairs", "map_product", "explain_only")
        )
        stale = [
            name for name, (owner, _) in OPTIONS.items() if table in (owner, "ratings") or name in paired
        ]
        self._read(self.corrections.changed(**dict.fromkeys(stale)))

    def change(self, options: Mapping[str, Any]) -> None:
        self._read(self.corrections.changed(**options))

    def add(self, options: Mapping[str, Any]) -> None:
        self._read(self.corrections.plus(**options))

    def set_role(self, table: str, column: str, role: str | None) -> None:
        """None goes back to the guess."""
        roles = {**self.corrections.tables[table].role, column: role}
        self.change({option_name(table, "role"): {name: given for name, given in roles.items() if given}})

    def clear(self) -> None:
        self.sources.clear()
        self._read(Corrections())

    def _read(self, corrections: Corrections) -> None:
        """A refusal leaves the open study as it is."""
        self.corrections, self.revision = corrections, self.revision + 1
        self.reading = interpret(self.sources, corrections) if self.sources else None
        if self.reading and self.reading.study:
            fitting.use_study(self.reading.study)


def current_import() -> Import:
    work: Import = current().kept.setdefault(KEY, Import())
    return work
