"""Everything that a user can choose about an analysis."""

from dataclasses import dataclass, field

from palate.errors import InputError, listing
from palate.models.kernels import KERNELS
from palate.study.exclusions import Exclusions

METHODS = ("pooled", "tree")
OPTIMISERS = ("lbfgs", "algorithm1")
STAND_INS = ("auto", "identity", "raters")
MOST_GROUPS = 12


@dataclass(frozen=True)
class Settings:
    """Attributes:
    method: whose segments drive the results: the pooled model's or the cluster tree's.
    segments: ask for this many groups. Unless the verdict backs them, they are called working groups.
    kernel, degree, cost: of the ranking SVMs; `cost` is their C.
    fewest_judgments: people with fewer do not decide the tree's splits. Díez et al. use 31.
    threshold: a split is accepted when its confidence is above this.
    exact_split: use eq. 23 as printed, which is slower.
    by_expert: keep each expert's scores as descriptors of their own, as Luaces et al. do.
    stand_in: what describes products that have no descriptors to the SVMs and the map: their
        identity, or the heaviest raters' ratings. `auto` takes identity unless there are many.
    optimiser: of the map; `algorithm1` is the paper's, with its search.
    """

    method: str = "pooled"
    segments: int | None = None
    seed: int = 0
    kernel: str = "linear"
    degree: int = 2
    cost: float = 1.0
    fewest_judgments: int = 3
    threshold: float = 0.9
    exact_split: bool = False
    by_expert: bool = False
    stand_in: str = "auto"
    optimiser: str = "lbfgs"
    exclusions: Exclusions = field(default_factory=Exclusions)

    def __post_init__(self) -> None:
        for name, choices in {
            "method": METHODS,
            "kernel": KERNELS,
            "stand_in": STAND_INS,
            "optimiser": OPTIMISERS,
        }.items():
            if getattr(self, name) not in choices:
                raise InputError(
                    f'There is no {name} "{getattr(self, name)}". Choose from {listing(choices)}.'
                )
        for name, (low, high) in {
            "segments": (1, MOST_GROUPS),
            "seed": (0, 2**63),
            "degree": (1, 5),
            "cost": (0.0001, 10_000),
            "fewest_judgments": (1, 10**6),
            "threshold": (0.5, 1),
        }.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise InputError(f'The setting "{name}" is {value}. Give a value from {low:,} to {high:,}.')
