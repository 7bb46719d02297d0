"""The one callback that long work takes: it reports, and it cancels by raising `Cancelled`."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the share of the work done (0 to 1) and what is being done now."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


def silent(done: float, doing: str) -> None:
    """Report nothing and never cancel."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The callback for a step that fills `start` to `end` of the whole."""
    return lambda done, doing: progress(start + done * (end - start), doing)
