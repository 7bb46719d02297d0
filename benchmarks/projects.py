"""Fresh simulated biscuit projects, which have no true interaction and a prototype whose liking is known."""

from collections.abc import Iterator

import numpy as np

from benchmarks.biscuit_project import PROTOTYPE, biscuit_project
from benchmarks.measures import Table
from palate.findings.grades import UNCLEAR, grade
from palate.insights.drivers.factors import factor_model
from palate.insights.launch.untasted import Forecaster

SEEDS = range(7000, 7200)


def run() -> Iterator[Table]:
    graded, significant, covered, width = np.mean([_trial(seed) for seed in SEEDS], axis=0)
    yield [
        (f"Of {len(SEEDS)} projects", "Result", "Target"),
        ("A false interaction is graded likely or shown", f"{graded:.1%}", "at most 5%"),
        ("Its p-value is under 0.05", f"{significant:.1%}", ""),
        ("The prototype's interval covers its true mean", f"{covered:.1%}", "at least 90%"),
        ("The interval's mean width", f"{width:.2f} points", "under 3"),
    ]


def _trial(seed: int) -> tuple[float, ...]:
    project = biscuit_project(seed)
    model = factor_model(project.study, "liking")
    assert model is not None
    (effect,), (probability,) = model.interactions.values(), model.interaction_probabilities.values()
    low, high = Forecaster.of(project.study).of_study(PROTOTYPE).interval
    return (
        grade(probability) != UNCLEAR,
        effect.test.p < 0.05,
        low <= project.mean_liking[PROTOTYPE] <= high,
        high - low,
    )
