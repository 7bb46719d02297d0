"""Groups, drivers and the verdict on simulated panels of everyday size: 100 people who each taste 10 products."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from benchmarks.markets import ward
from benchmarks.measures import TARGETS, Table
from palate.analysis import Analysis, analyze
from palate.insights.drivers.graded import MARKET
from palate.study.everyday import TRAITS, everyday
from palate.study.simulator import Market

KINDS: dict[str, dict[str, Any]] = {
    "Two segments": {"segments": 2},
    "Continuum": {},
    "One market": {"spread": 0},
    "Pure noise": {"shared": 0, "spread": 0, "unexplained": 0},
}
PANELS, FIRST_SEED = 60, 5000
SLIGHT = 0.1
"""A group's mean weight on a trait must be beyond this for the trait to be its driver."""


def run() -> Iterator[Table]:
    return tables(range(FIRST_SEED, FIRST_SEED + PANELS))


def tables(seeds: range, jobs: int = -1) -> Iterator[Table]:
    found = pd.DataFrame(Parallel(jobs)(delayed(trial)(kind, seed) for kind in KINDS for seed in seeds))
    verdicts = ("segments", "continuum", "one_market", "inconclusive")
    yield [
        (f"Of {len(seeds)} panels", "Segments", "Continuum", "One market", "Inconclusive", "Given groups"),
        *(
            (
                str(kind),
                *(str((rows["verdict"] == each).sum()) for each in verdicts),
                str(rows["grouped"].sum()),
            )
            for kind, rows in found.groupby("kind", sort=False)
        ),
    ]
    two, noise = (found[found["kind"] == kind] for kind in ("Two segments", "Pure noise"))
    tasting, whole = (
        found[found["kind"] != "Pure noise"],
        found[found["kind"].isin(["Continuum", "One market"])],
    )
    totals = tasting.sum(numeric_only=True)
    spoke = noise["grouped"] | (noise["verdict"] != "inconclusive")
    yield [
        TARGETS,
        ("The shared driver is graded likely or shown", f"{tasting['named'].mean():.0%}", "90%"),
        ("The trait that parts two segments is graded so for both", f"{two['divider'].mean():.0%}", ""),
        *(
            (
                f"Families graded {words} that are true",
                f"{totals[f'true {key}'] / totals[key]:.0%}",
                target,
            )
            for key, words, target in (
                ("market", "likely or shown for the market", "80%"),
                ("any", "likely or shown for the market or a group", "80%"),
                ("likely", "only likely", ""),
            )
        ),
        (
            "Default groups against two true segments (adjusted Rand index)",
            f"{two['ari'].mean():.2f}",
            f"above Ward told K ({two['ward'].mean():.2f}); k-means told K gets {two['k-means'].mean():.2f}",
        ),
        (
            "Segments claimed where there are none",
            f"{(whole['verdict'] == 'segments').mean():.1%}",
            "at most 5%",
        ),
        ("Pure noise given groups, or any verdict but inconclusive", f"{spoke.mean():.1%}", "at most 5%"),
    ]


def trial(kind: str, seed: int) -> dict[str, Any]:
    market = everyday(seed=seed, **KINDS[kind])
    analysis = analyze(market.study)
    ratings, grouped = analysis.ratings, analysis.grouped
    centred = ratings.centred(ratings.value)[np.lexsort((ratings.product, ratings.consumer))].reshape(
        ratings.shape
    )
    partings = {
        "ari": grouped.suite.labels,
        "ward": ward(ratings, 2),
        "k-means": KMeans(2, n_init=10, random_state=0).fit_predict(centred),
    }
    return {
        "kind": kind,
        "verdict": analysis.verdict,
        "grouped": grouped.n_segments > 1,
        "groups": grouped.n_segments,
        **{name: adjusted_rand_score(market.segment, labels) for name, labels in partings.items()},
        **_drivers(market, analysis),
    }


def _drivers(market: Market, analysis: Analysis) -> dict[str, Any]:
    """A graded family is true if the group does weigh one of its members' traits, and that way."""
    table, grouped = analysis.drivers, analysis.grouped
    weights = {MARKET: market.tastes.mean(axis=0)} | {
        name: market.tastes[grouped.suite.labels == number].mean(axis=0)
        for number, name in enumerate(grouped.names)
    }
    trait = {name: number for number, names in enumerate(TRAITS.values()) for name in names}
    rows = table[table["grade"] != "unclear"].assign(trait=lambda rows: rows["descriptor"].map(trait))
    way = rows["direction"].map({"more": 1, "less": -1, "middle": 0}).astype(float)
    rows["true"] = (
        way * [weights[group][each] for group, each in rows[["group", "trait"]].to_numpy()] > SLIGHT
    )
    families = rows.groupby(["group", "family", "grade"], as_index=False)["true"].any()
    counted: dict[str, Any] = {
        "market": families[families["group"] == MARKET],
        "any": families,
        "likely": families[families["grade"] == "likely"],
    }
    true = rows[rows["true"]]
    return {
        "named": ((true["group"] == MARKET) & (true["trait"] == 0)).any(),
        "divider": true["group"][(true["group"] != MARKET) & (true["trait"] == 1)].nunique() > 1,
        **{key: len(each) for key, each in counted.items()},
        **{f"true {key}": each["true"].sum() for key, each in counted.items()},
    }
