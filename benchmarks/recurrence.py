"""Do two groups recur? They are found in each half of a public panel, and the halves' contrasts are correlated."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.cluster import KMeans

from benchmarks.markets import ward
from benchmarks.measures import Table
from benchmarks.panels import OTHERS, PANELS, read
from palate.analysis import analyze
from palate.arrays import Floats, Ints
from palate.models.fitted import Setup
from palate.models.settings import Settings
from palate.models.suite import group_probability
from palate.models.training import Training
from palate.study.ratings import Ratings
from palate.study.study import EXPERT_KEYS, Study

SEEDS = range(9000, 9020)
METHODS = ("Palate", "Palate, no descriptors", "Ward", "k-means")


def run(folder: Path | None) -> Iterator[Table]:
    if folder is None:
        yield [("Skipped",), ("Name the folder of the public panels with --panels.",)]
        return
    studies = {name: read(folder / name) for name in (*PANELS, *OTHERS)}
    found = {
        name: np.mean(Parallel(-1)(delayed(recurrence)(study, seed) for seed in SEEDS), axis=0)
        for name, study in studies.items()
    }
    rows = found | {"Mean (target: 0.80)": np.mean(list(found.values()), axis=0)}
    yield [
        ("Correlation; and without the market's direction", *METHODS),
        *([name, *(f"{plain:.2f}; {beyond:.2f}" for plain, beyond in own)] for name, own in rows.items()),
    ]
    yield [
        ("Verdict, and groups", "With descriptors", "Without"),
        *([name, _outcome(study), _outcome(undescribed(study))] for name, study in studies.items()),
    ]


def undescribed(study: Study) -> Study:
    return replace(study, products=study.products[[]], experts=study.experts[:0][EXPERT_KEYS])


def _outcome(study: Study) -> str:
    analysis = analyze(study)
    return f"{analysis.verdict.replace('_', ' ')}, {analysis.grouped.n_segments}"


def recurrence(study: Study, seed: int) -> Floats:
    """`METHODS` by the size of the correlation: as it is, and with the market's own direction taken out."""
    whole = Setup(study, study.aspect(), Settings()).training
    people = np.random.default_rng(seed).permutation(whole.ratings.shape[0])
    halves = [whole.of_consumers(np.sort(half)) for half in np.array_split(people, 2)]
    market = _liking(whole.ratings).mean().fillna(0).to_numpy()
    market = (market - market.mean()) / np.linalg.norm(market - market.mean())
    contrasts = np.array([[_contrast(half.ratings, labels) for labels in _partings(half)] for half in halves])
    beyond = contrasts - np.vecdot(contrasts, market)[..., None] * market
    return np.array(
        [
            [abs(np.corrcoef(each[:, row])[0, 1]) for each in (contrasts, beyond)]
            for row in range(len(METHODS))
        ]
    )


def _partings(half: Training) -> list[Ints]:
    """What `analyze(..., segments=2)` gives, with and without descriptors; then Ward's method and k-means."""
    ours = [
        group_probability(each, each.weighed[1], 2).argmax(axis=1) for each in (half, half.unaided or half)
    ]
    centred = _liking(half.ratings).fillna(0)
    return [*ours, ward(half.ratings, 2), KMeans(2, n_init=10, random_state=0).fit_predict(centred)]


def _liking(ratings: Ratings) -> pd.DataFrame:
    """People by products: ratings less the mean of their sitting."""
    table = (
        pd.Series(ratings.centred(ratings.value))
        .groupby([ratings.consumer, ratings.product])
        .mean()
        .unstack()
    )
    return table.reindex(index=range(ratings.shape[0]), columns=range(ratings.shape[1]))


def _contrast(ratings: Ratings, labels: Ints) -> Floats:
    means = _liking(ratings).groupby(labels == labels[0]).mean()
    return (means.iloc[0] - means.iloc[-1]).fillna(0).to_numpy()
