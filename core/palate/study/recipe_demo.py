"""A simulated drink, made to a 3 x 3 x 3 design, whose best recipe is known."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.study.build import build_study
from palate.study.everyday import NOISE, on_nine_points
from palate.study.study import Study

LEVELS = {"sugar (g/L)": (60, 90, 120), "citric acid (g/L)": (1, 2.5, 4), "mango purée (%)": (8, 16, 24)}
LOW, MIDDLE, HIGH = np.array(list(LEVELS.values()), float).T
SLOPES = 0.2
"""The spread of people's own liking for more of each ingredient."""


@dataclass(frozen=True)
class Drink:
    """The market's true liking, which falls away from one best recipe.

    Attributes:
        peak: that recipe, from -1 for each ingredient's lowest level to 1 for its highest.
        falls: the liking that is lost one level away from it, by ingredient.
        balance: how far more sugar calls for more acid.
    """

    peak: tuple[float, ...] = (0.45, -0.45, 0.5)
    falls: tuple[float, ...] = (1.0, 0.9, 0.7)
    balance: float = 0.25

    def liking(self, recipes: Floats) -> Floats:
        """The true liking of rows of sugar, acid and purée in their own units; 0 at the peak."""
        away = (recipes - MIDDLE) / (HIGH - MIDDLE) - self.peak
        return self.balance * away[..., 0] * away[..., 1] - away**2 @ np.array(self.falls)

    def taste(
        self, servings: pd.DataFrame, recipes: pd.DataFrame, seed: int = 0, misfit: Floats | float = 0
    ) -> Floats:
        """Simulated ratings from 1 to 9 for a serving plan, with `recipes` indexed by product.

        `misfit` is, by product, the liking that its recipe does not explain.
        """
        rng, values = np.random.default_rng([seed, len(recipes)]), recipes[list(LEVELS)].to_numpy(float)
        shared = self.liking(values) + misfit
        person, people = pd.factorize(servings["consumer"])
        own = SLOPES * rng.normal(size=(len(people), len(LEVELS))) @ ((values - MIDDLE) / (HIGH - MIDDLE)).T
        ratings = on_nine_points(shared - shared.mean() + own, NOISE, rng)
        return ratings[person, recipes.index.get_indexer(pd.Index(servings["product"]))]


def factorial_recipes() -> pd.DataFrame:
    """The 27 recipes, indexed by product."""
    rows = list(product(*LEVELS.values()))
    ids = pd.Index([f"D{number + 1:02}" for number in range(len(rows))], name="product")
    return pd.DataFrame(rows, ids, list(LEVELS), dtype=float)


def recipe_study(
    seed: int = 0,
    drink: Drink | None = None,
    consumers: int = 120,
    tastings: int = 9,
    misfit: Floats | float = 0,
) -> Study:
    """Simulate a tasting of the 27 recipes of a 3³ factorial, in incomplete blocks with equal replication.

    Args:
        seed: of the serving plan and the ratings.
        drink: the true response surface; by default `Drink()`.
        consumers: how many people taste.
        tastings: how many recipes each of them rates.
        misfit: by recipe, the lack of fit: liking that the surface does not explain.
    """
    rng, recipes = np.random.default_rng(seed), factorial_recipes()
    sittings = len(recipes) // tastings
    rounds = [rng.permutation(len(recipes))[: sittings * tastings] for _ in range(-(-consumers // sittings))]
    servings = pd.DataFrame(
        {
            "consumer": np.repeat([f"C{number + 1:03}" for number in range(consumers)], tastings),
            "product": recipes.index[np.concatenate(rounds)[: consumers * tastings]],
            "position": np.tile(np.arange(tastings) + 1, consumers),
        }
    )
    servings["liking"] = (drink or Drink()).taste(servings, recipes, seed, misfit)
    return build_study(servings, recipes.reset_index(), name="Simulated mango drink", simulated=True)
