"""Palate: market segments, preference maps and launch advice from sensory panels.

The names below load on first use, so that `palate --help` does not wait for NumPy.
"""

from importlib import import_module
from typing import Any

__version__ = "0.4.0"

_HOMES = {
    "InputError": "errors",
    "Study": "study.study",
    "build_study": "study.build",
    "Exclusions": "study.exclusions",
    "simulate": "study.simulator",
    "read_study": "kinds.reader",
    "Settings": "analysis",
    "Analysis": "analysis",
    "analyze": "analysis",
    "answer": "kinds.answered",
    "Project": "storage",
    "load": "storage",
    "save": "storage",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'palate' has no attribute {name!r}")
    return getattr(import_module(f"palate.{_HOMES[name]}"), name)
