"""The pooled model against the product means on public panels, which are not part of the repository."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measures import TARGETS, Table
from palate.arrays import Floats, Mask
from palate.models.compared_models import BASELINE, DEFAULT, compared_models
from palate.models.fitted import training_for
from palate.models.settings import Settings
from palate.reading import read_study
from palate.study.ratings import Ratings
from palate.study.study import Study
from palate.validation.held_out import fold_errors

PANELS = ("coffee_cotter", "cocktail", "apples_sh", "berries", "biscuits_sensmap", "wine")
MODELS = (BASELINE, "Personal SVMs", DEFAULT)
HIDDEN, DRAWS = 0.3, 20


def run(folder: Path | None) -> Iterator[Table]:
    if folder is None:
        yield [("Skipped",), ("Name the folder of the public panels with --panels.",)]
        return
    found = {
        name: np.mean([errors(read(folder / name), seed) for seed in range(DRAWS)], axis=0) for name in PANELS
    }
    gains = [own[0] - own[-1] for own in found.values()]
    yield [
        ("Unseen pairs wrong (%)", *MODELS, "Gain over the means"),
        *([name, *(f"{each:.1f}" for each in (*own, own[0] - own[-1]))] for name, own in found.items()),
    ]
    yield [
        TARGETS,
        ("Mean gain", f"{np.mean(gains):.1f} points", "at least 1; aim for 2"),
        ("Least gain", f"{min(gains):.1f} points", "at least -1"),
    ]


def read(panel: Path) -> Study:
    others = {
        name: path
        for name in ("products", "experts", "consumers")
        if (path := panel / f"{name}.csv").exists()
    }
    return read_study(
        panel / "ratings.csv", others.get("products"), others.get("experts"), others.get("consumers")
    )


def errors(study: Study, seed: int) -> Floats:
    """For each of `MODELS`, on one draw."""
    training = training_for(study, study.aspect(), Settings(seed=seed))
    held = _hidden(training.ratings, np.random.default_rng(seed))
    found = fold_errors(
        training.ratings,
        held,
        lambda seen: {name: compared_models()[name](training.on(seen)) for name in MODELS},
    )
    return np.array([found[name].percent for name in MODELS])


def _hidden(ratings: Ratings, rng: np.random.Generator) -> Mask:
    """`HIDDEN` of each sitting, and at least a pair."""
    place = (
        np.argsort(np.lexsort((rng.random(len(ratings)), ratings.sitting)))
        - ratings.sitting_starts[ratings.sitting]
    )
    return place < np.maximum(2, np.round(HIDDEN * ratings.sitting_sizes))[ratings.sitting]
