"""Progress and warnings, which go to stderr so that stdout holds only results."""

import io
import sys
from collections.abc import Iterable

from palate.progress import Progress


def tolerate_any_text() -> None:
    """Redirected output on Windows is cp1252. A letter that it lacks is written as its escape, such as \\u03b1."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def reporter() -> Progress:
    """A line for each tenth of the work."""
    sentence = -1

    def report(done: float, doing: str) -> None:
        nonlocal sentence
        if int(10 * done) > sentence:
            sentence = int(10 * done)
            print(f"{done:4.0%} {doing}", file=sys.stderr)

    return report


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)
