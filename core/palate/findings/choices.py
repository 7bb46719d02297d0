"""What a user has chosen about the advice. Unlike a setting, a choice needs no refit."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Cost:
    """The price of one unit of an ingredient."""

    name: str
    price: float


@dataclass(frozen=True)
class Limit:
    """The least and the most of one descriptor. None leaves that end at what was tasted."""

    name: str
    low: float | None = None
    high: float | None = None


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


@dataclass(frozen=True)
class Choices:
    """The choices behind the advice and the report.

    Attributes:
        size, include, exclude: of the range, and the products forced in and out of it. Without a size, Palate picks.
        reach: `favourites` or `top-two-boxes`; by default the second, where the scale allows.
        benchmark, margin: the product that the others are held against, and the gap that counts as equal.
        corrected: the sensory profile allows for the number of attributes.
        shelf: the products of the shelf simulator; by default the tasted ones.
        objective, omitted: the user's own line for a report, and the topics that its deck leaves out.
    """

    size: int | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    title: str = ""
    reach: str | None = None
    benchmark: str | None = None
    margin: float | None = None
    brief: Brief = field(default_factory=Brief)
    corrected: bool = True
    shelf: tuple[str, ...] = ()
    objective: str = ""
    omitted: tuple[str, ...] = ()


@dataclass(frozen=True)
class Trial:
    """The what-if: a product to start from, and the values that its descriptors were moved to.

    None stands for the page's own suggestion.
    """

    base: str | None = None
    moving: tuple[str, ...] | None = None
    numbers: dict[str, float] = field(default_factory=dict, hash=False)
    levels: dict[str, str] = field(default_factory=dict, hash=False)
    together: bool = True
    rivals: tuple[str, ...] | None = None
