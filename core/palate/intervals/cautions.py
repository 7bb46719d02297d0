"""What in a set of curves could make a classification mislead."""

from typing import Any

import numpy as np
import pandas as pd

from palate.arrays import Floats, Mask
from palate.errors import listing
from palate.intervals.baselines import euclidean_distances
from palate.intervals.classifier import BASELINES
from palate.intervals.curves import Curves

_UNUSUAL, _TIED = "unlike any training curve", "equally near to several classes"
_UNANIMOUS = 99.9  # percent of the votes
_FAR = 1.5  # times the widest gap between a training curve and its nearest other one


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
