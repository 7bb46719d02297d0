"""The interval kernel against dtaidistance's DTW and pyts's SAX, in processor time on one thread."""

from collections.abc import Iterator

import numpy as np
from dtaidistance import dtw
from pyts.approximation import SymbolicAggregateApproximation
from pyts.classification import KNeighborsClassifier
from pyts.datasets import load_coffee, load_gunpoint
from sklearn.pipeline import make_pipeline

from benchmarks.measures import TARGETS, Row, Table, seconds
from palate.arrays import Floats, Ints
from palate.intervals.classifier import CurveClassifier, Method
from palate.intervals.curves import make_curves
from palate.intervals.experiments import run_experiments

TRAIN, TEST, POINTS, CLASSES = 224, 140, 96, 7


def run() -> Iterator[Table]:
    yield [TARGETS, *_accuracy(), *_speed(1), *_speed(10), _whole_table()]


def _accuracy() -> list[Row]:
    rows: list[Row] = []
    for name, load, target in (("GunPoint", load_gunpoint, 94), ("Coffee", load_coffee, 82)):
        train, test, classes, truth = load(return_X_y=True)
        efi, warped, euclidean = (
            np.mean(CurveClassifier(Method(method)).fit(train, classes).predict(test) == truth)
            for method in ("efi", "dtw", "euclidean")
        )
        result = f"{efi:.1%} (DTW {warped:.1%}, Euclidean {euclidean:.1%})"
        rows.append((f"Accuracy on {name}: EFI, 3 labels, 1 neighbour", result, f"at least {target}%"))
    return rows


def _speed(scale: int) -> list[Row]:
    train, test, classes, _ = _simulate(scale)
    sax = make_pipeline(SymbolicAggregateApproximation(n_bins=3, alphabet="ordinal"), KNeighborsClassifier(1))
    ours = seconds(lambda: CurveClassifier().fit(train, classes).predict(test), 9)
    symbolic = seconds(lambda: sax.fit(train, classes).predict(test), 9)
    # DTW costs the same for every test curve, and all of the large set would take minutes.
    share = test[: TEST // scale]
    warping = seconds(lambda: _library_dtw(train, classes, share), 1) * len(test) / len(share)
    size, timed = (
        f"{len(train):,} by {len(test):,} curves",
        (f", from {len(share)} test curves" if scale > 1 else ""),
    )
    return [
        (
            f"Fit and predict, {size}, against dtaidistance's DTW in C",
            f"{warping / ours:,.0f} times as fast ({ours * 1e3:.1f} ms against {warping:.1f} s{timed})",
            "at least 100 times",
        ),
        (
            f"Fit and predict, {size}, against pyts's SAX with nearest neighbours",
            f"{symbolic / ours:.1f} times as fast ({ours * 1e3:.1f} ms against {symbolic * 1e3:.1f} ms)",
            "no slower",
        ),
    ]


def _whole_table() -> Row:
    train, test, classes, truth = _simulate(1)
    time = seconds(lambda: run_experiments(make_curves(train, classes), make_curves(test, truth)), 1)
    return (
        f"Both curve experiments, 200 draws, {TRAIN} by {TEST} curves",
        f"{time:.0f} s",
        "runs from the page",
    )


def _library_dtw(train: Floats, classes: Ints, test: Floats) -> Ints:
    block = ((0, len(test)), (len(test), len(test) + len(train)))
    distances = dtw.distance_matrix_fast(np.vstack([test, train]), block=block, compact=True, parallel=False)
    return classes[np.reshape(distances, (len(test), -1)).argmin(axis=1)]


def _simulate(scale: int) -> tuple[Floats, Floats, Ints, Ints]:
    """Random walks around one typical walk per class."""
    rng, split = np.random.default_rng(0), TRAIN * scale
    classes = np.arange((TRAIN + TEST) * scale) % CLASSES
    steps = rng.normal(size=(CLASSES, POINTS))[classes] + rng.normal(0, 0.6, (len(classes), POINTS))
    curves = steps.cumsum(axis=1)
    return curves[:split], curves[split:], classes[:split], classes[split:]
