"""Everything that a user can choose about an analysis. Flags, widgets and reports all follow from these fields.

It imports no numerical library, so that `palate --help` stays quick.
"""

from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any

from palate.errors import InputError, listing

if TYPE_CHECKING:
    from palate.study.exclusions import Exclusions

MOST_GROUPS = 12
KERNELS = {"linear": "Linear", "polynomial": "Polynomial", "rbf": "Radial (RBF)", "interval": "Interval"}
AS_PUBLISHED: dict[str, Any] = {
    "kernel": "polynomial",
    "degree": 2,
    "fewest_judgments": 31,
    "method": "tree",
    "optimiser": "algorithm1",
}
"""The papers' way: the beef study of Díez et al. (section 5.2), and the map as Luaces et al. train it."""
PUBLISHED_HELP = (
    "The papers' way: rankers with a kernel of degree 2, from people with over 30 judgments; segments from the cluster "
    "tree; deciles from each cluster's own ranker; and the map by Algorithm 1."
)


@dataclass(frozen=True)
class Setting:
    """How one setting is offered: a choice among named values, a number within a span, or else a switch."""

    default: Any
    label: str
    help: str
    choices: dict[str, str] | None = None
    span: tuple[float, float] | None = None
    grouping: bool = False
    """It only picks the groups to report, and does not change what the models predict."""


def _setting(*about: Any, **more: Any) -> Any:
    return field(default=about[0], metadata={"about": Setting(*about, **more)})


def _nothing_left_out() -> "Exclusions":
    from palate.study.exclusions import Exclusions

    return Exclusions()


@dataclass(frozen=True)
class Settings:
    """The choices behind an analysis. `SETTINGS` describes each but the exclusions."""

    method: str = _setting(
        "pooled",
        "Segments from",
        "The pooled model learns everyone's taste together, and predicts better. The cluster tree of Díez et "
        "al. trains each person alone, then splits the panel in two, again and again.",
        {"pooled": "The pooled model", "tree": "The cluster tree"},
        grouping=True,
    )
    segments: int | None = _setting(
        None,
        "Groups asked for",
        "Groups that the verdict does not back are called working groups, wherever they appear.",
        span=(1, MOST_GROUPS),
        grouping=True,
    )
    seed: int = _setting(
        0,
        "Seed",
        "The same data and seed give the same results. A finding that changes with the seed is weak.",
        span=(0, 2**63),
    )
    kernel: str = _setting(
        "linear",
        "Kernel",
        "The shapes that a person's ranker can take. Linear has only more or less; the others allow a best middle.",
        KERNELS,
    )
    degree: int = _setting(2, "Polynomial degree", "Of the polynomial kernel.", span=(1, 5))
    cost: float = _setting(
        1.0,
        "Cost of an error",
        "The rankers' C. A higher cost follows each person's ratings more closely, noise included.",
        span=(0.0001, 10_000),
    )
    fewest_judgments: int = _setting(
        3,
        "Fewest judgments",
        "People with fewer are placed in the tree afterwards. Díez et al. ask for 31.",
        span=(1, 10**6),
    )
    threshold: float = _setting(
        0.9,
        "Confidence for a split",
        "How well a split must recur in other parts of the panel.",
        span=(0.5, 1),
    )
    exact_split: bool = _setting(
        False, "Exact split", "Dubnov's iteration as printed. It is slower, and nearly always agrees."
    )
    by_expert: bool = _setting(
        False, "Experts kept apart", "As Luaces et al. do. Otherwise a trait is the experts' average."
    )
    stand_in: str = _setting(
        "auto",
        "Stand-in for descriptors",
        "What the rankers and the map know products by, where there are no descriptors.",
        {"auto": "Whichever suits", "identity": "Their identity", "raters": "The heaviest raters' ratings"},
    )
    optimiser: str = _setting(
        "pooled",
        "Map optimiser",
        "The default maps the pooled model's tastes, and predicts best. The others fit the judgments themselves.",
        {
            "pooled": "Default (from the pooled model)",
            "lbfgs": "From the judgments (L-BFGS)",
            "algorithm1": "The paper's Algorithm 1",
        },
    )
    exclusions: "Exclusions" = field(default_factory=_nothing_left_out)

    @property
    def is_as_published(self) -> bool:
        return all(getattr(self, name) == value for name, value in AS_PUBLISHED.items())

    def as_published(self, wanted: bool = True) -> "Settings":
        """The same in the papers' way or, if that is not `wanted`, in Palate's. Each finds its own number of groups."""
        changes = AS_PUBLISHED if wanted else {name: SETTINGS[name].default for name in AS_PUBLISHED}
        return replace(self, segments=None, **changes)

    def __post_init__(self) -> None:
        for name, about in SETTINGS.items():
            value = getattr(self, name)
            if about.choices and value not in about.choices:
                raise InputError(f'There is no {name} "{value}". Choose from {listing(about.choices)}.')
            if about.span and value is not None and not about.span[0] <= value <= about.span[1]:
                low, high = about.span
                raise InputError(f'The setting "{name}" is {value}. Give a value from {low:,} to {high:,}.')


SETTINGS: dict[str, Setting] = {
    each.name: each.metadata["about"] for each in fields(Settings) if each.metadata
}
