"""Solvers that run out of steps say so here, and an analysis passes that on to its reader."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_noted: ContextVar[set[str] | None] = ContextVar("unsettled", default=None)


def unsettled(what: str) -> None:
    """`what`, such as "the map", stopped at its limit of steps. With nobody watching, it is a warning."""
    if (noted := _noted.get()) is None:
        warnings.warn(f"The fit of {what} stopped before it had settled.", RuntimeWarning, stacklevel=2)
    else:
        noted.add(what)


@contextmanager
def watching() -> Iterator[set[str]]:
    """Gathers what did not settle, on this thread."""
    noted: set[str] = set()
    token = _noted.set(noted)
    try:
        yield noted
    finally:
        _noted.reset(token)
