"""The best recipe against the truth, on simulated drinks made to a 3 x 3 x 3 design with 120 people x 9."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.measures import Table
from palate.insights.launch.recipe.report import best_recipe
from palate.study.everyday import NOISE, on_nine_points
from palate.study.recipe_demo import HIGH, LOW, Drink, factorial_recipes, recipe_study

RUNS = 100
FIRST_SEED = 5000
"""The method was developed on seeds below 1000."""
SURFACES = {
    "Steep, peak between the levels": ((0.5, 1.0), (0.3, 0.7), 0.0),
    "Steep, peak anywhere": ((0.5, 1.0), (0.0, 1.2), 0.0),
    "Gentle, peak between the levels": ((0.2, 0.5), (0.3, 0.7), 0.0),
    "Steep, with product effects of 0.25": ((0.5, 1.0), (0.3, 0.7), 0.25),
    "Flat": ((0.0, 0.0), (0.0, 0.0), 0.0),
    "Flat, with product effects of 0.25": ((0.0, 0.0), (0.0, 0.0), 0.25),
}
"""The range of each ingredient's fall and of the peak's distance from the middle, and the misfit."""
GRID = np.array(list(product(*np.linspace(LOW, HIGH, 41).T)))


def run() -> Iterator[Table]:
    table: Table = [
        (
            "Surface",
            "Possible gain",
            "Share won: over the best tasted, the average",
            "Stated less true gain",
            "Interval holds the truth",
            "Gain promised",
            "Called flat",
        )
    ]
    for name, (falls, peaks, misfit) in SURFACES.items():
        trials = np.array(
            [trial(seed, falls, peaks, misfit) for seed in range(FIRST_SEED, FIRST_SEED + RUNS)]
        )
        possible, won, lead, excess, covered, promised, flat = trials.mean(axis=0)
        shares = (
            f"{won / possible:.0%}, {(won + lead) / (possible + lead):.0%}" if falls[1] and not misfit else ""
        )
        truth = [f"{excess:+.2f}", f"{covered:.0%}"]
        table.append(
            [name, f"{possible:.2f}" if shares else "", shares, *truth, f"{promised:.1%}", f"{flat:.0%}"]
        )
    yield table


def trial(seed: int, falls: tuple[float, float], peaks: tuple[float, float], misfit: float) -> list[float]:
    rng = np.random.default_rng([seed, 1])
    fall = rng.uniform(*falls, 3)
    peak = rng.uniform(*peaks, 3) * rng.choice([-1, 1], 3)
    drink = Drink(tuple(peak), tuple(fall), rng.uniform(-0.5, 0.5) * fall.min())
    recipes = factorial_recipes()
    effects = pd.Series(misfit * rng.normal(size=len(recipes)), recipes.index)
    recipe = best_recipe(recipe_study(seed, drink, misfit=effects.to_numpy()))
    own = effects[recipe.twin] if recipe.twin else misfit * rng.normal()
    tasted = drink.liking(recipes.to_numpy()) + effects.to_numpy()
    # The ends of the scale flatten ratings, so the truth is put in the points that a vast panel would give.
    spread = np.linspace(tasted.min(), 0, 20) - tasted.mean()
    rated = on_nine_points(np.tile(spread, (5000, 1)), NOISE, rng).mean(axis=0)
    scale = np.polyfit(spread, rated, 1)[0] if fall.any() else 1
    possible = scale * (drink.liking(GRID).max() - tasted.max())
    won = scale * (float(drink.liking(recipe.values.to_numpy())) + own - tasted.max())
    lead = scale * (tasted.max() - tasted.mean())
    gained = won + scale * (tasted.max() - tasted[recipes.index.get_loc(recipe.best.over)])
    covered = recipe.best.low - 1e-9 <= gained <= recipe.best.high + 1e-9
    return [possible, won, lead, recipe.gain - gained, covered, recipe.promised, recipe.flat]
