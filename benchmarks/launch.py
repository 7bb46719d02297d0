"""The recommended pair of products against the truth, on simulated markets with two strong segments."""

from collections.abc import Iterator

import numpy as np
from joblib import Parallel, delayed

from benchmarks.markets import BEEF, DESIGNS
from benchmarks.measures import Table, true_reach
from palate.analysis import analyze
from palate.insights.launch.favourites import best_range
from palate.study.simulator import simulate

MARKETS = {BEEF: 30, "400 × 6 of 40": 10, "100 × all 12": 10, "250 × all 24": 10}
FIRST_SEED = 2000


def run() -> Iterator[Table]:
    table: Table = [
        (
            "People × products",
            "Markets",
            "Share of the best reach: mean, least",
            "Stated less true reach: mean, furthest",
            "Interval holds the truth",
        )
    ]
    for design, count in MARKETS.items():
        trials = Parallel(n_jobs=-1)(delayed(trial)(design, FIRST_SEED + number) for number in range(count))
        share, gap, covered = np.array(trials).T
        table.append(
            [
                design,
                str(count),
                f"{share.mean():.0%}, {share.min():.0%}",
                f"{gap.mean():+.1f}, {max(gap, key=abs):+.1f} points",
                f"{covered.sum():.0f} of {count}",
            ]
        )
    yield [*table, ("Target", "", "at least 85%", "within 12 points", "")]


def trial(design: str, seed: int) -> tuple[float, float, bool]:
    market = simulate(seed=seed, **DESIGNS[design])
    advice = best_range(analyze(market.study))
    true, best = true_reach(market, advice.products)
    return true / best, advice.reach - true, advice.interval[0] <= true <= advice.interval[1]
