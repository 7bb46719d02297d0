"""The uploads and their corrections. They live in the workspace, so a refresh loses nothing."""

from dataclasses import dataclass, field

from palate.errors import InputError
from palate.reading.grid import Source
from palate.reading.interpreter import read_study
from ui import fitting
from ui.workspace import current

KEY = "import"


@dataclass(eq=False)
class Import:
    sources: dict[str, Source] = field(default_factory=dict)
    error: str | None = None
    revision: int = 0

    def set_file(self, table: str, source: Source | None) -> None:
        self.revision += 1
        self.sources.pop(table, None)
        if source:
            self.sources[table] = source
        self.error = None
        if "ratings" in self.sources:
            try:
                fitting.use_study(read_study(**self.sources))
            except InputError as error:
                self.error = str(error)

    def clear(self) -> None:
        self.sources, self.error = {}, None
        self.revision += 1


def current_import() -> Import:
    work: Import = current().kept.setdefault(KEY, Import())
    return work
