"""A simulated development project, with the truth kept: nine trial biscuits that cross protein and fibre, a
competitor, a prototype that was profiled but not tasted, a trained panel, and two regions that differ over crunch."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints
from palate.study.build import build_study
from palate.study.everyday import on_nine_points
from palate.study.simulator import Market

COMPETITOR, PROTOTYPE = "Market leader", "New recipe"
CELLS = [("Low", "Low")] * 3 + [("Low", "High")] * 2 + [("High", "Low")] * 3 + [("High", "High")] * 2
"""The protein and fibre of the competitor, and then of the nine trials."""
ATTRIBUTES = {
    "Buttery": (1.0, 0, 0, 0),
    "Sweet": (0.9, 0, 0, 0),
    "Fatty odour": (0.9, 0, 0, 0),
    "Dry": (-0.9, 0, 0, 0),
    "Crunchy": (0, 1.0, 0, 0),
    "Hard": (0, 0.9, 0, 0),
    "Roasted": (0, 0, 0.8, 0),
    "Dark colour": (0, 0, 0.9, 0),
    "Even colour": (0, 0, 0, 1.0),
    "Grainy": (0, 0, 0, 0),
    "Salty": (0, 0, 0, 0),
    "Sour": (0, 0, 0, 0),
}
"""Each attribute's loading on richness, crunch, roast and evenness. People weigh only the first two."""
ALIKE = ("Salty", "Sour")
"""The products do not differ on these at all."""
RICHNESS, PERSONAL, UNEXPLAINED, NOISE = 0.8, 0.2, 0.2, 1.1
REGIONS, EXPERTS, REPLICATES, POPULATION = ("North", "South"), 10, 2, 4000


@dataclass(frozen=True, eq=False)
class Project(Market):
    """A `Market` whose segments are the `REGIONS`.

    Attributes:
        mean_liking: by product, the prototype included: the mean rating of the whole population, on the 1-9 scale.
    """

    mean_liking: pd.Series


def biscuit_project(
    seed: int = 0, consumers: int = 110, *, fibre: float = -0.9, interaction: float = 0, regions: float = 0.8
) -> Project:
    """Simulate a project. Trials that share a cell of the design still differ in richness, crunch and roast.

    Protein makes a biscuit crunchier and more even in colour, and does nothing to the market's liking.

    Args:
        fibre: the change in richness from low fibre to high; a unit of richness is worth 0.8 rating points.
        interaction: how much greater that change is at high protein than at low.
        regions: how far apart the regions' weights on crunch are, in rating points.
    """
    rng = np.random.default_rng([seed, len(CELLS)])
    names = [COMPETITOR, PROTOTYPE, *(f"T{number}" for number in range(1, len(CELLS)))]
    cells = np.array([CELLS[0], ("High", "Low"), *rng.permutation(CELLS[1:])])
    protein, fibrous = ((cells == "High") - 0.5).T
    latent = rng.normal(size=(len(names), 4)) * [0.7, 0.7, 1, 0.3]
    latent[:, 0] += fibre * fibrous + interaction * protein * fibrous
    latent[:, [1, 3]] += np.outer(protein, [0.8, 1.8])
    latent[0, 0] = 2 + 0.3 * rng.normal()
    effects = UNEXPLAINED * rng.normal(size=len(names)) - 0.6

    def tastes_of(region: Ints) -> Floats:
        personal = PERSONAL * rng.normal(size=(len(region), 4)) * [1, 1, 0, 0]
        return personal + np.outer(region - 0.5, [0, regions, 0, 0]) + [RICHNESS, 0, 0, 0]

    everyone = on_nine_points(tastes_of(np.arange(POPULATION) % 2) @ latent.T + effects, NOISE, rng)
    region = rng.permutation(consumers) % 2
    tastes, tasted = tastes_of(region), np.array(names) != PROTOTYPE
    people = pd.DataFrame(
        {
            "consumer": [f"C{number + 1:03}" for number in range(consumers)],
            "Region": np.array(REGIONS)[region],
            "Gender": rng.choice(["Female", "Male"], consumers),
        }
    )
    ratings = pd.DataFrame(
        {
            "consumer": people["consumer"].repeat(tasted.sum()).to_numpy(),
            "product": np.tile(np.array(names)[tasted], consumers),
            "liking": on_nine_points((tastes @ latent.T + effects)[:, tasted], NOISE, rng).ravel(),
        }
    )
    kinds = ["Competitor", "Prototype", *["Trial"] * (len(names) - 2)]
    study = build_study(
        ratings,
        pd.DataFrame({"product": names, "Protein": cells[:, 0], "Fibre": cells[:, 1], "Type": kinds}),
        _experts(names, latent, rng),
        people,
        name="Simulated biscuit project",
        simulated=True,
        scales={"liking": (1, 9)},
    )
    return Project(study, region, tastes, latent, effects, pd.Series(everyone.mean(axis=0), names))


def _experts(names: list[str], latent: Floats, rng: np.random.Generator) -> pd.DataFrame:
    own = rng.normal(size=(len(names), len(ATTRIBUTES))) * [
        0 if name in ALIKE else 0.25 if any(loadings) else 0.9 for name, loadings in ATTRIBUTES.items()
    ]
    profiles = 5 + latent @ np.array(list(ATTRIBUTES.values())).T + own
    expert, replicate, product = (each.ravel() for each in np.indices((EXPERTS, REPLICATES, len(names))))
    views = profiles + rng.normal(0, 0.6, (EXPERTS, 1, len(ATTRIBUTES)))
    views += rng.normal(0, 0.4, views.shape)
    scores = views[expert, product] + rng.normal(0, 0.8, (len(expert), len(ATTRIBUTES)))
    return pd.DataFrame(np.clip(scores, 0, 10).round(1), columns=list(ATTRIBUTES)).assign(
        expert=[f"E{each + 1}" for each in expert], replicate=replicate + 1, product=np.array(names)[product]
    )
