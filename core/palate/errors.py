"""The error that users see, and how messages list and count things."""

from collections.abc import Iterable


class InputError(ValueError):
    """Input that Palate cannot use. The message names the cause and the remedy, in plain text."""


def listing(items: Iterable[object], most: int = 6) -> str:
    """Quote items for a message: `"a", "b" and 12 more`."""
    quoted = [f'"{item}"' for item in items]
    if len(quoted) > most:
        quoted[most:] = [f"{len(quoted) - most} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 product`, `1,200 products`."""
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"
