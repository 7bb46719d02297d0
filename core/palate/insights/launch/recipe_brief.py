"""What a user asks of the best recipe."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Brief:
    """The descriptors that she can change; none stands for those that the study suggests."""

    vary: tuple[str, ...] = ()
