"""What a user has chosen about the advice. Unlike a setting, a choice needs no refit."""

from dataclasses import dataclass, field

from palate.insights.launch.recipe_brief import Brief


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
