"""Classify curves, beside the baselines, and lay out everything that people see of the result."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np
import pandas as pd

from palate.arrays import Floats, Mask
from palate.errors import InputError
from palate.intervals.baselines import warping_stride
from palate.intervals.cautions import data_notes, prediction_cautions, prediction_notes
from palate.intervals.classifier import BASELINES, DEFAULTS, NAMES, CurveClassifier, Settings
from palate.intervals.curves import Curves, training_and_test
from palate.intervals.hit_rates import GUESS, accuracy_table, finding
from palate.intervals.splits import folds
from palate.progress import Progress, part, silent
from palate.stats.interval_kernel import PAD, spell

FOLDS = 10
MATRIX_CURVES = 200


@dataclass(frozen=True)
class Classification:
    settings: Settings
    curves: Curves
    """All curves, the training set first. Every table below uses their names."""
    roles: pd.Series
    """Whether each curve is `training`, `test` or `unlabelled`."""
    bands: pd.DataFrame
    """By letter: `low` and `high`. Empty for a baseline, as `words` is."""
    words: pd.Series
    similarity: pd.DataFrame
    """Between training curves in class order, at most `MATRIX_CURVES` of them; see `measure`."""
    accuracy: pd.DataFrame
    """By method, the chosen one first: `accuracy`, `low`, `high`, `right`, `curves`, `against_chosen`."""
    cross_validated: bool
    """Whether there were no labelled test curves, so that training curves were held out in turn."""
    confusion: pd.DataFrame
    """Counts of the true class (rows) by the predicted one."""
    predictions: pd.DataFrame
    """By curve that did not train: `class`, `predicted`, its percent of `votes`, what each baseline
    predicts, and the `caution`, if there is one."""
    neighbours: pd.DataFrame
    """For the same curves: `curve`, `rank`, `neighbour`, its `class`, and the `measure`."""
    finding: str
    notes: tuple[str, ...]

    @property
    def measure(self) -> str:
        return _measure(self.settings)

    @property
    def cuts(self) -> list[float]:
        return self.bands["low"].iloc[1:].tolist()

    @property
    def unlabelled(self) -> pd.DataFrame:
        return self.predictions[self.predictions["class"].isna()].drop(columns="class")


def classify_curves(
    train: Curves,
    test: Curves | None = None,
    settings: Settings = DEFAULTS,
    seed: int = 0,
    progress: Progress = silent,
) -> Classification:
    """Classify curves by their nearest neighbours under the interval kernel (González et al.).

    Args:
        train: its labelled curves are learned from.
        test: its labelled curves are scored. Unlabelled ones of either set are classified.

    Returns:
        The predictions, and the accuracy in percent with its 95% interval.
    """
    return classify_split(*training_and_test(train, test), settings, seed, progress)


def classify_split(
    curves: Curves, training: Mask, testing: Mask, settings: Settings, seed: int, progress: Progress
) -> Classification:
    """`classify_curves` on one set of curves, with masks of those that train and those that test."""
    if settings.neighbours > training.sum():
        raise InputError(f"There are only {training.sum()} training curves. Ask for fewer neighbours.")
    x, y, rng = curves.values.to_numpy(), curves.classes.fillna("").to_numpy(str), np.random.default_rng(seed)
    cross_validated = not testing.any()
    tested = training if cross_validated else testing
    rounds = [(training, ~training)]
    if cross_validated:
        fold = np.full(len(y), -1)
        fold[training] = folds(y[training], FOLDS, rng)
        rounds += [(training & (fold != held), fold == held) for held in range(fold.max() + 1)]
    stride = warping_stride(x, sum(fit.sum() * asked.sum() for fit, asked in rounds))
    answers, nearest = _answers(curves, rounds, settings, stride, part(progress, 0, 0.9))
    answers["caution"] = prediction_cautions(answers, x, training)

    named = {"predicted": settings.name} | {m: NAMES[m] for m in BASELINES if m in answers} | {"guess": GUESS}
    accuracy = accuracy_table(answers.loc[tested, list(named)].eq(y[tested], axis=0).rename(columns=named))
    model = CurveClassifier(settings).fit(x[training], y[training])
    notes = [
        *curves.notes,
        *data_notes(curves, training, tested, settings.neighbours),
        *prediction_notes(answers),
    ]
    if stride > 1 and settings.method != "dtw":
        notes.append(f"To save time, the DTW baseline saw one point in {stride}. Choose DTW to use them all.")
    if settings.name != NAMES[settings.method] and len(model.edges_) <= settings.labels:
        notes.append(
            f"The values allow only {len(model.edges_) - 1} of the {settings.labels} bands asked for."
        )
    return Classification(
        settings,
        curves,
        pd.Series(
            np.select([training, testing], ["training", "test"], "unlabelled"), answers.index, name="role"
        ),
        *_bands_and_words(curves.values, model.edges_),
        _similarity(model, curves.classes[training], rng, part(progress, 0.9, 1)),
        accuracy,
        cross_validated,
        _confusion(answers[tested], np.unique(y[training | testing])),
        answers[~training].drop(columns=["guess", "tied"]),
        nearest,
        finding(accuracy, cross_validated),
        tuple(notes),
    )


def _measure(settings: Settings) -> str:
    return "distance" if settings.method in BASELINES else "similarity"


def _answers(
    curves: Curves, rounds: list[tuple[Mask, Mask]], settings: Settings, stride: int, progress: Progress
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What each method predicts, where each round fits on some curves and asks about others; and the
    neighbours of the first round. Training curves that no round asks about have no answers."""
    x, y = curves.values.to_numpy(), curves.classes.fillna("").to_numpy(str)
    parts: list[pd.DataFrame] = []
    nearest: list[pd.DataFrame] = []
    ends = np.cumsum([0, *(asked.sum() for _, asked in rounds)]) / sum(asked.sum() for _, asked in rounds)
    for (fit, asked), start, end in zip(rounds, ends, ends[1:], strict=False):
        progress(start, "Classifying curves")
        step, model = part(progress, start, end), CurveClassifier(settings).fit(x[fit], y[fit])
        closeness = model.closeness(x[asked], step)
        chosen = model.vote(x[asked], closeness)
        columns = {"predicted": model.classes_[chosen.winners], "votes": 100 * chosen.shares}
        for method in (method for method in BASELINES if method != settings.method):
            seen = x[:, :: stride if method == "dtw" else 1]
            baseline = CurveClassifier(replace(settings, method=method)).fit(seen[fit], y[fit])
            columns[method] = baseline.predict(seen[asked], step if method == "dtw" else silent)
        guess = y[fit][
            np.bincount(model.codes_)[model.codes_].argmax()
        ]  # of equally large classes, the first in the file
        parts.append(pd.DataFrame(columns, curves.classes.index[asked]).assign(guess=guess, tied=chosen.tied))
        if not nearest:
            nearest.append(_neighbours(closeness, parts[0].index, curves.classes[fit], settings))
    return curves.classes.to_frame().join(pd.concat(parts)), nearest[0]


def _neighbours(closeness: Floats, names: pd.Index, classes: pd.Series, settings: Settings) -> pd.DataFrame:
    order = np.argsort(-closeness, axis=1, kind="stable")[:, : max(5, settings.neighbours)]
    rows, ranks = np.indices(order.shape).reshape(2, -1)
    return pd.DataFrame(
        {
            "curve": names[rows],
            "rank": ranks + 1,
            "neighbour": classes.index[order.ravel()],
            "class": classes.array[order.ravel()],
            _measure(settings): np.abs(closeness[rows, order.ravel()]),
        }
    )


def _bands_and_words(values: pd.DataFrame, edges: Floats) -> tuple[pd.DataFrame, pd.Series]:
    # CAIM makes a band per class or more, which can outrun the alphabet.
    letters = np.array(
        [chr(ord("A") + i if i < 26 else ord("Ā") + i - 26) for i in range(len(edges) - 1)], str
    )
    bands = pd.DataFrame({"low": edges[:-1], "high": edges[1:]}, pd.Index(letters, name="letter"))
    spelt = values if len(edges) else values.iloc[:0]
    words = ["".join(letters[word[word != PAD]]) for word in spell(spelt.to_numpy(), edges)]
    return bands, pd.Series(words, spelt.index, dtype="str", name="word")


def _similarity(
    model: CurveClassifier, classes: pd.Series, rng: np.random.Generator, progress: Progress
) -> pd.DataFrame:
    sample = np.flatnonzero(folds(model.codes_, ceil(len(classes) / MATRIX_CURVES), rng) == 0)
    rows = sample[np.argsort(model.codes_[sample], kind="stable")]
    if model.settings.method in BASELINES:  # nothing is learnt, so the other curves need no comparing
        few = CurveClassifier(model.settings).fit(model.curves_[rows], model.codes_[rows])
        matrix = np.abs(few.closeness(few.curves_, progress))
    else:
        matrix = model.closeness(model.curves_[rows])[:, rows]
    return pd.DataFrame(matrix, classes.index[rows], classes.index[rows])


def _confusion(answers: pd.DataFrame, classes: np.ndarray) -> pd.DataFrame:
    counts = pd.crosstab(answers["class"], answers["predicted"])
    return counts.reindex(index=classes, columns=classes, fill_value=0)
