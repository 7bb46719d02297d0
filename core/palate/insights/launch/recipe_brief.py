"""What a user asks of the best recipe."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limit:
    """The least and the most of one descriptor. None leaves that end at what was tasted."""

    name: str
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Cost:
    """The price of one unit of an ingredient."""

    name: str
    price: float


@dataclass(frozen=True)
class Brief:
    """What can change, within which limits, and for whom.

    Attributes:
        vary: the descriptors that can change; none stands for those that the study suggests.
        mixture: they are shares of one total. A total that is the same in every product is kept anyway.
        costs, ceiling: the ingredients' prices, and the most that a recipe may cost.
        group: whose liking counts; by default everyone's.
        start: the product that changes are counted from; by default the best tasted one.
    """

    vary: tuple[str, ...] = ()
    mixture: bool = False
    limits: tuple[Limit, ...] = ()
    costs: tuple[Cost, ...] = ()
    ceiling: float | None = None
    group: str | None = None
    start: str | None = None
