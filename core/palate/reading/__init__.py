"""People's files to a study.

A file becomes a grid of text (`files`), then a `table` with headings. Its layout is undone (`layouts`),
its columns get `roles`, and `study` joins the tables and keeps a note of every guess.
The names below load on first use, so that the command line can list the corrections without pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from palate.reading.corrections import Corrections
    from palate.reading.files.grid import Source
    from palate.reading.study.interpreter import Reading, interpret, read_products, read_study
    from palate.reading.study.queries import read_queries

__all__ = ["Corrections", "Reading", "Source", "interpret", "read_products", "read_queries", "read_study"]
_HOMES = {"Corrections": "corrections", "Source": "files.grid", "read_queries": "study.queries"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'palate.reading' has no attribute {name!r}")
    return getattr(import_module(f"palate.reading.{_HOMES.get(name, 'study.interpreter')}"), name)
