"""The verdict, the segments and the errors on simulated markets, beside the cluster tree and Ward's method."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score

from benchmarks.measures import TARGETS, Table, model_errors
from palate.analysis import analyze
from palate.arrays import Ints
from palate.study.ratings import Ratings
from palate.study.simulator import simulate

BEEF = "171 × 14 of 303 (beef size)"
DESIGNS: dict[str, dict[str, int]] = {
    BEEF: {},
    "60 × 14 of 303": {"consumers": 60},
    "400 × 6 of 40": {"consumers": 400, "products": 40, "sessions": 1, "per_session": 6},
    "100 × all 12": {"consumers": 100, "products": 12, "sessions": 1, "per_session": 12},
    "250 × all 24": {"consumers": 250, "products": 24, "sessions": 1, "per_session": 24},
}
KINDS: dict[str, dict[str, Any]] = {
    "One market": {"segments": 1},
    "Continuum": {"segments": 1},
    "2 strong segments": {"segments": 2},
    "2 weak segments": {"segments": 2, "distance": 0.6, "spread": 0.2},
    "3 segments": {"segments": 3},
    "4 segments": {"segments": 4},
}
FIRST_SEED = 1000


def run() -> Iterator[Table]:
    cases = [
        (design, kind) for design in DESIGNS for kind in KINDS for _ in range(10 if design == BEEF else 3)
    ]
    found = pd.DataFrame(
        Parallel(n_jobs=-1)(delayed(trial)(*case, FIRST_SEED + number) for number, case in enumerate(cases))
    )
    beef = found[found["design"] == BEEF]
    yield _by(beef, "kind", "At beef size")
    yield _by(found[found["design"] != BEEF], "design", "People × products")
    none, split = found[found["segments"] == 1], beef[beef["segments"] > 1]
    harsher = (beef["reported"] - beef["pooled"]).mean()
    strong, single = beef[beef["kind"] == "2 strong segments"], beef[beef["kind"] == "One market"]
    yield [
        TARGETS,
        (
            f"Segments claimed in the {len(none)} of {len(found)} markets that have none",
            f"{none['claimed'].mean():.1%}",
            "at most 5%",
        ),
        ("Beef size: verdict and number of segments right", f"{beef['right'].mean():.0%}", "at least 90%"),
        (
            "Beef size: mean adjusted Rand index where there are segments",
            f"{split['ari'].mean():.2f}",
            "at least 0.82",
        ),
        (
            "Beef size: error on new sessions, above the true utilities'",
            f"{(beef['pooled'] - beef['truth']).mean():.1f} points",
            "at most 4",
        ),
        ("Beef size: reported error, above the real one", f"{harsher:+.1f} points", "-1 to +4"),
        (
            "The tree's adjusted Rand index on 2 strong segments",
            f"{strong['tree ari'].mean():.2f}",
            "at least 0.8",
        ),
        ("The tree leaves one market whole", f"{(~single['tree claimed']).sum()} of {len(single)}", "all"),
    ]


def trial(design: str, kind: str, seed: int) -> dict[str, Any]:
    spread: dict[str, Any] = {"spread": 0.4 + 0.1 * (seed % 4)} if kind == "Continuum" else {}
    market = simulate(seed=seed, **DESIGNS[design] | KINDS[kind] | spread)
    analysis, count = analyze(market.study), KINDS[kind]["segments"]
    deserved = {"One market": "one_market", "Continuum": "continuum"}.get(kind, "segments")
    tree = analysis.suite.tree
    return model_errors(market, analysis) | {
        "design": design,
        "kind": kind,
        "segments": count,
        "right": (analysis.verdict, analysis.n_segments) == (deserved, count),
        "inconclusive": analysis.verdict == "inconclusive",
        "claimed": analysis.verdict == "segments",
        "ari": adjusted_rand_score(market.segment, analysis.suite.labels),
        "tree claimed": tree.accepted,
        "tree ari": adjusted_rand_score(market.segment, tree.labels()),
        "ward ari": adjusted_rand_score(market.segment, ward(analysis.ratings, count)),
        "reported": analysis.pair_error["pooled"],
    }


def ward(ratings: Ratings, count: int) -> Ints:
    """Of centred ratings with gaps as 0. It has no verdict of its own, so it is told the true number."""
    table = np.zeros(ratings.shape)
    table[ratings.consumer, ratings.product] = ratings.centred(ratings.value)
    return hierarchy.fcluster(hierarchy.linkage(table, "ward"), count, "maxclust")


def _by(found: pd.DataFrame, column: str, title: str) -> Table:
    table: Table = [
        (
            title,
            "Markets",
            "Right",
            "Inconclusive",
            "False claims",
            "Tree's false claims",
            "ARI",
            "Tree's ARI",
            "Ward's ARI",
        )
    ]
    for name, rows in found.groupby(column, sort=False):
        none, split = rows[rows["segments"] == 1], rows[rows["segments"] > 1]
        table.append(
            [
                *map(str, (name, len(rows), rows["right"].sum(), rows["inconclusive"].sum())),
                *(
                    f"{none[key].sum()} of {len(none)}" if len(none) else ""
                    for key in ("claimed", "tree claimed")
                ),
                *(
                    f"{split[key].mean():.2f}" if len(split) else ""
                    for key in ("ari", "tree ari", "ward ari")
                ),
            ]
        )
    return table
