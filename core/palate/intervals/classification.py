"""Classify curves, beside the baselines, and lay out everything that people see of the result."""

from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from palate.arrays import Floats, Mask
from palate.errors import InputError, listing
from palate.intervals.classifier import (
    BASELINES,
    DEFAULTS,
    NAMES,
    CurveClassifier,
    Method,
    euclidean_distances,
    warping_stride,
)
from palate.intervals.curves import Curves, folds, training_and_test
from palate.progress import Progress, part, silent
from palate.stats.interval_kernel import PAD, spell

FOLDS = 10
MATRIX_CURVES = 200
GUESS = "Always the largest class"
_LEVEL = 0.05
_UNUSUAL, _TIED = "unlike any training curve", "equally near to several classes"
_UNANIMOUS = 99.9  # percent of the votes
_FAR = 1.5  # times the widest gap between a training curve and its nearest other one


@dataclass(frozen=True)
class Classification:
    settings: Method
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
    settings: Method = DEFAULTS,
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
    curves: Curves, training: Mask, testing: Mask, settings: Method, seed: int, progress: Progress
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


def _measure(settings: Method) -> str:
    return "distance" if settings.method in BASELINES else "similarity"


def _answers(
    curves: Curves, rounds: list[tuple[Mask, Mask]], settings: Method, stride: int, progress: Progress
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


def _neighbours(closeness: Floats, names: pd.Index, classes: pd.Series, settings: Method) -> pd.DataFrame:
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


def accuracy_table(right: pd.DataFrame) -> pd.DataFrame:
    """Each method's percent of curves right, with Clopper and Pearson's interval. `right` is curves by methods.

    `against_chosen` compares a method with the first one on the same curves, by McNemar's exact test.
    """
    chosen = right.iloc[:, 0]
    rows: list[tuple[object, ...]] = []
    for _, hits in right.items():
        low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci()
        wins, losses = int((hits & ~chosen).sum()), int((chosen & ~hits).sum())
        clear = wins != losses and binomtest(wins, wins + losses).pvalue < _LEVEL
        verdict = ("better" if wins > losses else "worse") if clear else "no clear difference"
        rows.append(
            (100 * hits.mean(), 100 * low, 100 * high, hits.sum(), len(hits), verdict if rows else "")
        )
    columns = ["accuracy", "low", "high", "right", "curves", "against_chosen"]
    return pd.DataFrame(rows, index=right.columns.rename("method"), columns=columns)


def finding(table: pd.DataFrame, cross_validated: bool) -> str:
    """The headline of an accuracy table. It holds none of the user's text."""
    chosen, others = table.iloc[0], table["against_chosen"].iloc[1:]
    which = "curves, each held out in turn," if cross_validated else "test curves"
    sentence = (
        f"{table.index[0]} put {chosen['right']} of {chosen['curves']} {which} in the right class: "
        f"{chosen['accuracy']:.0f}% (95% interval {chosen['low']:.0f}% to {chosen['high']:.0f}%)."
    )
    if others[GUESS] != "worse":
        sentence += " That is not clearly better than always naming the largest class, so do not rely on it."
    better = others.index[others == "better"].difference([GUESS])
    return sentence + (f" {' and '.join(better)} did clearly better." if len(better) else "")


def data_notes(curves: Curves, training: Mask, tested: Mask, neighbours: int) -> list[str]:
    """`tested` marks the curves that were scored: training curves, under cross-validation."""
    sizes, names = curves.classes[training].value_counts(), curves.classes.dropna().drop_duplicates()
    prints = pd.util.hash_pandas_object(curves.values, index=False)
    copied = prints.isin(prints[training]) & ~training
    copied[training] = prints[training].duplicated(keep=False)
    remarks: dict[str, Any] = {
        "These classes have one training curve, too few to learn or check them well": sizes.index[sizes == 1],
        f"These classes have too few training curves for a majority of {neighbours} neighbours": sizes.index[
            (sizes > 1) & (2 * sizes <= neighbours)
        ],
        "No training curve has these classes, so their test curves count as wrong": names[
            ~names.isin(sizes.index)
        ],
        "These classes differ only in capitals, and were kept apart": names[
            names.str.casefold().duplicated(keep=False)
        ],
        "The accuracy may flatter, as these have an exact copy among the training curves": prints.index[
            copied & tested
        ],
    }
    notes = [f"{remark}: {listing(items)}." for remark, items in remarks.items() if len(items)]
    lengths = curves.values.count(axis=1)
    if lengths.min() < lengths.max():
        notes.append(
            f"The curves have {lengths.min()} to {lengths.max()} points. The kernel slides the shorter of "
            "two along the longer and favours similar lengths; Euclidean uses the points that both have."
        )
    return notes


def prediction_cautions(answers: pd.DataFrame, curves: Floats, training: Mask) -> np.ndarray:
    """The gravest reason to doubt each curve's predicted class, or an empty text."""
    far = np.zeros(len(curves), dtype=bool)
    far[~training] = _unusual(curves[~training], curves[training])
    baselines = answers[[method for method in BASELINES if method in answers]]
    reasons = {
        _UNUSUAL: far,
        _TIED: answers["tied"].eq(True),
        "neighbours disagree": answers["votes"] < _UNANIMOUS,
        "a baseline disagrees": baselines.ne(answers["predicted"], axis=0).any(axis=1),
    }
    return np.select([np.asarray(flags, dtype=bool) for flags in reasons.values()], list(reasons), "")


def prediction_notes(answers: pd.DataFrame) -> list[str]:
    remedies = {
        _UNUSUAL: "They may be of a new class, or in another unit",
        _TIED: "Euclidean distance chose among those classes; more labels or another method may settle it better",
    }
    found = {caution: answers.index[answers["caution"] == caution] for caution in remedies}
    return [f"Curves {why}: {listing(ids)}. {remedies[why]}." for why, ids in found.items() if len(ids)]


def _unusual(curves: Floats, training: Floats) -> Mask:
    """Whether each curve lies far from all training curves.

    Words cannot show this: however far a value lies beyond the edges, it takes the outermost letter.
    """
    among = euclidean_distances(training, training)
    np.fill_diagonal(among, np.inf)
    reach = max(_FAR * among.min(axis=1).max(), 0.01 * np.nanstd(training))
    return euclidean_distances(curves, training).min(axis=1) > reach
