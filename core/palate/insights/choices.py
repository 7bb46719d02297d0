"""What a user has chosen about the advice. Unlike a setting, a choice needs no refit."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Choices:
    """The `size` of the range, the products forced in and out of it, and the report's `title`."""

    size: int = 2
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    title: str = ""
