"""Decisions on simulated projects of everyday size: nine trials and a control, whose true means are known."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.measures import TARGETS, Table
from palate.arrays import Floats
from palate.findings.subject import Subject
from palate.insights.launch.decision.report import Decision, decision
from palate.insights.launch.decision.standard import LAUNCH, REFORMULATE, TEST_AGAIN
from palate.study.build import build_study
from palate.study.everyday import NOISE, on_nine_points

PEOPLE, CROWD, TRIALS, PROJECTS, MARGIN = 100, 20_000, 9, 400, 0.5
STANDARDS = ("beat:0", "match:0", "mean:6.3", "top-two:30")


def run() -> Iterator[Table]:
    rows: Table = [(f"Of {PROJECTS} projects", "Launch", "Wrongly", "Reformulate", "Wrongly", "Test again")]
    for must in STANDARDS:
        found = pd.DataFrame([trial(must, seed) for seed in range(PROJECTS)], columns=["action", "passes"])
        launched, stopped = (found["passes"][found["action"] == each] for each in (LAUNCH, REFORMULATE))
        counts = (
            len(launched),
            (~launched).sum(),
            len(stopped),
            stopped.sum(),
            (found["action"] == TEST_AGAIN).sum(),
        )
        rows.append((f"`{must}`", *map(str, counts)))
    yield rows
    yield [
        TARGETS,
        *(
            (
                f"One that passes `{must}` by half a point is launched",
                f"{power(must, range(PROJECTS)):.0%}",
                "80%",
            )
            for must in STANDARDS[:2]
        ),
    ]


def decide(effects: Floats, must: str, rng: np.random.Generator) -> tuple[Decision, Floats]:
    """The decision from a panel; and the ratings of the crowd that it was drawn from. Product 0 is the control."""
    tastes = 0.3 * rng.normal(size=(CROWD, 4)) @ rng.normal(size=(4, len(effects)))
    crowd = on_nine_points(effects + tastes, NOISE, rng)
    consumer, product = np.indices((PEOPLE, len(effects))).reshape(2, -1)
    ratings = pd.DataFrame({"consumer": consumer, "product": product, "liking": crowd[:PEOPLE].ravel()})
    found = decision(Subject.of(build_study(ratings, scales={"liking": (1, 9)}), must=must, margin=MARGIN))
    assert found is not None
    return found, crowd


def trial(must: str, seed: int) -> tuple[str, bool]:
    """The action, and whether the product that it is about truly passes."""
    rng = np.random.default_rng(seed)
    effects = np.r_[0.4, rng.normal(rng.uniform(-0.8, 0.2), rng.uniform(0.1, 0.5), TRIALS)]
    found, crowd = decide(effects, must, rng)
    own, kind = crowd[:, int(found.products[0])], must.partition(":")[0]
    slack = {
        "beat": own.mean() - crowd[:, 0].mean(),
        "match": own.mean() - crowd[:, 0].mean() + MARGIN,
        "mean": own.mean() - 6.3,
        "top-two": (own >= 8).mean() - 0.3,
    }
    return found.action, bool(slack[kind] > 0)


def power(must: str, seeds: range) -> float:
    """Trial 1 passes by half a point, and the others fail by up to a point."""
    line, launched = -MARGIN * must.startswith("match"), []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        found = decide(np.r_[0, line + 0.5, line - rng.random(TRIALS - 1)], must, rng)[0]
        launched.append(found.action == LAUNCH and "1" in found.products)
    return float(np.mean(launched))
