"""The paper's two experiments: method by labels by neighbours, and the sweep of λ.

Both see training curves only. The test curves are scored once the winner is fixed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints, Mask
from palate.errors import InputError, listing
from palate.intervals.classification import Classification, classify_split
from palate.intervals.classifier import (
    DEFAULTS,
    NAMES,
    CurveClassifier,
    Method,
    dtw_distances,
    euclidean_distances,
    vote,
    warping_stride,
)
from palate.intervals.curves import Curves, held_third, training_and_test
from palate.progress import Progress, part, silent
from palate.stats.cuts import METHODS, SUPERVISED

LABELS = range(2, 10)
NEIGHBOURS = (1, 3, 5)
LAMBDAS = tuple(tenths / 10 for tenths in range(1, 10))


@dataclass(frozen=True)
class Experiments:
    table: pd.DataFrame
    """`method`, `labels`, `neighbours`, and the `mean` and `deviation` of the percent right over the
    draws. `labels` is the usual number for a method that chooses it, and missing for a baseline."""
    sweep: pd.DataFrame
    """Each method at its best row, by `lambda`: the `mean` and `deviation`, and the `test` accuracy."""
    winner: Method
    """The kernel's best settings over the draws. Its mean flatters it, having been picked as the highest."""
    result: Classification
    """The winner on the test curves, beside the baselines: the figure to report."""
    draws: int

    @property
    def paper_table(self) -> pd.DataFrame:
        """`table` with the neighbours across, as in the paper."""
        wide = self.table.set_index(["method", "labels", "neighbours"]).unstack(sort=False)
        wide = wide[
            [(figure, k) for k in self.table["neighbours"].unique() for figure in ("mean", "deviation")]
        ]
        return wide.set_axis([f"{pair[0]}, {pair[1]}-NN" for pair in wide.columns], axis=1).reset_index()


def run_experiments(
    train: Curves,
    test: Curves | None = None,
    draws: int = 200,
    methods: Sequence[str] = METHODS,
    base: Method = DEFAULTS,
    seed: int = 0,
    progress: Progress = silent,
) -> Experiments:
    """Run the two experiments of González et al. Each draw holds out a third; `base` gives λ and the scaling.

    Without labelled test curves, a third of the training curves is set aside first to serve as them.
    """
    if draws < 2 or not methods or not set(methods) <= set(METHODS):
        raise InputError(f"The experiments need 2 draws or more, and methods among {listing(METHODS)}.")
    curves, training, testing = training_and_test(train, test)
    x, rng = curves.values.to_numpy(), np.random.default_rng(seed)
    y, notes = pd.factorize(curves.classes, sort=True)[0], []
    if not testing.any():
        testing[training] = held_third(y[training], rng)
        training &= ~testing
        notes.append(f"{testing.sum()} labelled curves were set aside at random, to test the winner on.")
    held = [held_third(y[training], rng) for _ in range(draws)]
    if not held[0].any():
        raise InputError(f"{train.source} has too few curves per class to compare settings. Add curves.")
    trial = _Draws(x[training], y[training], held)
    stride = warping_stride(x, training.sum() ** 2)
    if stride > 1:
        notes.append(f"To save time, DTW saw one point in {stride} in the table of draws.")

    grid = [
        replace(base, method=method, labels=labels)
        for method in methods
        for labels in ([base.labels] if method in SUPERVISED else LABELS)
    ]
    rows, scores = _first_experiment(trial, grid, part(progress, 0, 0.5))
    rows += _baselines(trial, stride, part(progress, 0.5, 0.6))
    finalists = [_best({s: score for s, score in scores.items() if s.method == m}) for m in methods]
    swept = _second_experiment(trial, finalists, part(progress, 0.6, 0.9))
    winner = _best(swept)

    sweep = []
    for settings, percents in swept.items():
        progress(0.9, "Scoring the test curves")
        predicted = CurveClassifier(settings).fit(x[training], y[training]).predict(x[testing])
        on_test = 100 * np.mean(predicted == y[testing])
        sweep.append((settings.name, settings.neighbours, settings.lam, *_summary(percents), on_test))
    result = classify_split(curves, training, testing, winner, seed, part(progress, 0.9, 1))
    return Experiments(
        pd.DataFrame(rows, columns=["method", "labels", "neighbours", "mean", "deviation"]).astype(
            {"labels": "Int64"}
        ),
        pd.DataFrame(sweep, columns=["method", "neighbours", "lambda", "mean", "deviation", "test"]),
        winner,
        replace(result, notes=(*result.notes, *notes)),
        draws,
    )


_Row = tuple[str, int | None, int, float, float]


@dataclass(frozen=True)
class _Draws:
    """The training curves, and those that each draw holds out. All settings meet the same draws."""

    curves: Floats
    classes: Ints
    held: list[Mask]

    @property
    def neighbours(self) -> list[int]:
        return [k for k in NEIGHBOURS if k <= np.count_nonzero(~self.held[0])]

    @cached_property
    def distances(self) -> Floats:
        return euclidean_distances(self.curves, self.curves)

    def fit(self, settings: Method, held: Mask) -> CurveClassifier:
        return CurveClassifier(settings).fit(self.curves[~held], self.classes[~held])

    def percent(self, closeness: Floats, held: Mask, neighbours: int) -> float:
        asked = np.flatnonzero(held)
        chosen = vote(
            closeness, self.classes[~held], neighbours, lambda rows: self.distances[asked[rows]][:, ~held]
        )
        return 100 * float(np.mean(chosen.winners == self.classes[held]))


def _first_experiment(
    trial: _Draws, grid: list[Method], progress: Progress
) -> tuple[list[_Row], dict[Method, Floats]]:
    rows: list[_Row] = []
    scores = {}
    for place, settings in enumerate(grid):
        percents, bands = [], []
        for draw, held in enumerate(trial.held):
            progress((place + draw / len(trial.held)) / len(grid), f"Trying {settings.name}")
            model = trial.fit(settings, held)
            closeness = model.closeness(trial.curves[held])
            percents.append([trial.percent(closeness, held, k) for k in trial.neighbours])
            bands.append(len(model.edges_) - 1)
        labels = int(np.bincount(bands).argmax()) if settings.method in SUPERVISED else settings.labels
        for k, column in zip(trial.neighbours, np.transpose(percents), strict=True):
            rows.append((NAMES[settings.method], labels, k, *_summary(column)))
            scores[replace(settings, neighbours=k)] = column
    return rows, scores


def _baselines(trial: _Draws, stride: int, progress: Progress) -> list[_Row]:
    """The baselines learn nothing, so one matrix of distances serves every draw."""
    thinned = trial.curves[:, ::stride]
    distances = {
        "dtw": dtw_distances(thinned, thinned, progress),
        "euclidean": trial.distances,
    }
    rows: list[_Row] = []
    for method, k in product(distances, trial.neighbours):
        progress(1, f"Trying {NAMES[method]}")
        percents = [trial.percent(-distances[method][held][:, ~held], held, k) for held in trial.held]
        rows.append((NAMES[method], None, k, *_summary(np.array(percents))))
    return rows


def _second_experiment(trial: _Draws, finalists: list[Method], progress: Progress) -> dict[Method, Floats]:
    percents: dict[Method, list[float]] = {}
    for step, (finalist, held) in enumerate(product(finalists, trial.held)):
        progress(step / (len(finalists) * len(trial.held)), f"Varying λ for {finalist.name}")
        model = trial.fit(finalist, held)
        for lam in sorted({*LAMBDAS, finalist.lam}):
            model.settings = replace(finalist, lam=lam)  # cuts and words do not depend on λ
            percent = trial.percent(model.closeness(trial.curves[held]), held, finalist.neighbours)
            percents.setdefault(model.settings, []).append(percent)
    return {settings: np.array(values) for settings, values in percents.items()}


def _best(scores: dict[Method, Floats]) -> Method:
    """Among equals: the fewest labels, the fewest neighbours, and the λ nearest to the default."""
    return min(
        scores, key=lambda s: (-round(scores[s].mean(), 9), s.labels, s.neighbours, abs(s.lam - DEFAULTS.lam))
    )


def _summary(percents: Floats) -> tuple[float, float]:
    return float(percents.mean()), float(percents.std(ddof=1))
