"""The winner, the range and their grades against the truth, on simulated markets."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.markets import BEEF, DESIGNS
from benchmarks.measures import Table, true_reach
from palate.analysis import analyze
from palate.findings.grades import GRADES, grade
from palate.insights.launch.reach.report import Advice, by_favourites, turf
from palate.insights.launch.reach.search import NEARLY
from palate.insights.liking import liking
from palate.study.everyday import NOISE, everyday, on_nine_points
from palate.study.simulator import simulate

MARKETS = {BEEF: 30, "400 × 6 of 40": 10, "100 × all 12": 10, "250 × all 24": 10}
EVERYDAY = {(100, 10): 80, (100, 5): 40, (400, 10): 20}
"""By the people and how many of the 10 products each tastes, the number of markets."""
WINNERS, PICKED = 600, 40
FIRST_SEED = 5000
POPULATION = 20_000
HEADINGS = (
    "People × products",
    "Markets",
    "Share of the best reach: mean, least",
    "Stated less true reach: mean, furthest",
    "Interval's width: mean, widest",
    "Interval holds the truth",
)
Scores = tuple[float, float, float, bool]


def run() -> Iterator[Table]:
    yield [
        ("Top two boxes: " + HEADINGS[0].lower(), *HEADINGS[1:]),
        *(
            row(f"{people} × {tasted} of 10", count, top_boxes_trial, people, tasted)
            for (people, tasted), count in EVERYDAY.items()
        ),
        ("Target, at 100 × 10", "", "95%", "", "22 points", "90%"),
    ]
    yield [
        ("Favourites: " + HEADINGS[0].lower(), *HEADINGS[1:]),
        *(row(design, count, trial, design) for design, count in MARKETS.items()),
        ("Target", "", "at least 85%", "within 12 points", "", ""),
    ]
    yield from decisions()


def decisions() -> Iterator[Table]:
    """How often each grade is right, and how many products Palate picks, in everyday markets."""
    winners = [winner_trial(FIRST_SEED + number) for number in range(WINNERS)]
    picks = Parallel(n_jobs=-1)(delayed(picked_trial)(FIRST_SEED + number) for number in range(PICKED))
    claims = {"The winner": winners, "The range": [pick[2:] for pick in picks]}
    yield [
        ("Claims: number, stated chance, right", *GRADES),
        *((name, *(graded(made, each) for each in GRADES)) for name, made in claims.items()),
    ]
    yield [
        ("Markets by the size picked", "1", "2", "3"),
        *(
            (name, *(str(sum(pick[:2] == (segments, size) for pick in picks)) for size in (1, 2, 3)))
            for segments, name in enumerate(("No segments", "Two segments"), 1)
        ),
    ]


def graded(claims: list[tuple[float, bool]], wanted: str) -> str:
    own = np.array([claim for claim in claims if grade(claim[0]) == wanted])
    return f"{len(own)}, {own[:, 0].mean():.0%}, {own[:, 1].mean():.0%}" if len(own) else "none"


def winner_trial(seed: int) -> tuple[float, bool]:
    segments = 1 + seed % 2
    estimate = liking(everyday(100, segments, seed).study)
    best = estimate.products[everyday(POPULATION // 10, segments, seed).utilities().mean(axis=0).argmax()]
    return estimate.probability_best()[estimate.leader], estimate.leader == best


def picked_trial(seed: int) -> tuple[int, int, float, bool]:
    """The market's segments, the size that was picked, the advice's probability, and whether its claim is true."""
    segments, rng = 1 + seed % 2, np.random.default_rng(seed)
    study, utilities = everyday(100, segments, seed).study, everyday(POPULATION, segments, seed).utilities()
    advice, liked = turf(analyze(study), None), on_nine_points(utilities, NOISE, rng) >= 8
    chosen = list(study.products.index.get_indexer(pd.Index(advice.products)))
    if advice.products == (liking(study).leader,):
        right = chosen == [utilities.mean(axis=0).argmax()]
    else:
        best = max(liked[:, each].any(axis=1).mean() for each in combinations(range(10), len(chosen)))
        right = liked[:, chosen].any(axis=1).mean() >= NEARLY * best
    return segments, len(chosen), advice.probability, bool(right)


def row(name: str, count: int, attempt: Callable[..., Scores], *design: object) -> list[str]:
    trials = Parallel(n_jobs=-1)(delayed(attempt)(*design, FIRST_SEED + number) for number in range(count))
    share, gap, width, covered = np.array(trials).T
    return [
        name,
        str(count),
        f"{share.mean():.0%}, {share.min():.0%}",
        f"{gap.mean():+.1f}, {max(gap, key=abs):+.1f} points",
        f"{width.mean():.0f}, {width.max():.0f} points",
        f"{covered.sum():.0f} of {count}",
    ]


def trial(design: str, seed: int) -> Scores:
    market = simulate(seed=seed, **DESIGNS[design])
    advice = by_favourites(analyze(market.study))
    return scores(advice, *true_reach(market, advice.products))


def top_boxes_trial(people: int, tasted: int, seed: int) -> Scores:
    """Every other market has two segments. The truth is counted on a large population of the same market."""
    segments, rng = 1 + seed % 2, np.random.default_rng(seed)
    study = everyday(people, segments, seed).study
    served = study.ratings.sample(frac=1, random_state=rng).groupby("consumer").head(tasted)
    advice = turf(analyze(replace(study, ratings=served.sort_index().reset_index(drop=True))))
    missed = 1.0 * (on_nine_points(everyday(POPULATION, segments, seed).utilities(), NOISE, rng) < 8)
    reach = 100 * (1 - missed.T @ missed / POPULATION)
    first, second = np.flatnonzero(study.products.index.isin(advice.products))
    return scores(advice, reach[first, second], reach.max())


def scores(advice: Advice, true: float, best: float) -> Scores:
    low, high = advice.interval
    return true / best, advice.reach - true, high - low, low <= true <= high
