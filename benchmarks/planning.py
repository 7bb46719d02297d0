"""The balance of serving plans, and the stated chance of showing a driver against how often it is shown."""

from collections.abc import Iterator

import numpy as np

from benchmarks.measures import Table
from palate.analysis import analyze
from palate.insights.drivers.graded import grade_drivers
from palate.insights.next_panel.power import PEOPLE, PROBABILITY, PRODUCTS, driver_power
from palate.planning.servings import serving_plan
from palate.study.everyday import everyday

PLANS = [(60, 6, 6), (50, 5, 5), (84, 3, 7), (56, 4, 8), (100, 5, 13), (120, 9, 27)]
"""People, servings and products."""
SEEDS = range(5000, 5010)
PANELS, SIZES = 100, [(100, 10), (300, 10)]


def run() -> Iterator[Table]:
    balance: Table = [("Plan", "Widest gap in servings", "In positions", "In pairs", "In carry-over")]
    for people, each, products in PLANS:
        gaps = [np.ptp(serving_plan(products, people, each, seed=seed).balance, axis=1) for seed in SEEDS]
        balance.append([f"{people} × {each} of {products}", *map(str, np.max(gaps, axis=0))])
    yield balance

    stated = [driver_power(analyze(everyday(seed=seed).study), trials=25).table for seed in SEEDS]
    power: Table = [("People × products", "Stated chance: mean, least, most", "Shown in fresh panels")]
    for people, products in SIZES:
        said = np.array(
            [table.set_index([PEOPLE, PRODUCTS])[PROBABILITY][people, products] for table in stated]
        )
        shown = np.mean([_shown(people, products, SEEDS.stop + number) for number in range(PANELS)])
        figures = f"{said.mean():.0f}%, {said.min():.0f}%, {said.max():.0f}%"
        power.append([f"{people} × {products}", figures, f"{shown:.0%}"])
    yield power


def _shown(people: int, products: int, seed: int) -> bool:
    study = everyday(people, seed=seed, products=products).study
    return bool(grade_drivers(study).table.set_index("descriptor")["grade"]["sweet"] == "shown")
