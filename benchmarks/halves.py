"""The answers from half of a public panel, held against the other people."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measures import Table
from benchmarks.panels import OTHERS, PANELS, read
from palate.analysis import Analysis, analyze
from palate.findings.grades import UNCLEAR
from palate.findings.subject import Subject
from palate.insights.drivers.graded import graded_drivers
from palate.insights.group_means import group_means
from palate.insights.launch.first_choices import first_of, shelf_ratings
from palate.insights.launch.reach.search import NEARLY, RESAMPLES
from palate.insights.launch.reach.top_boxes import box_probabilities
from palate.insights.liking import liking
from palate.insights.overview import who_likes_what
from palate.insights.tastes import certainty
from palate.insights.topline.subgroups import subgroups
from palate.study.rating_scale import top_box
from palate.study.ratings import normalised
from palate.study.study import Study

SEEDS = range(9000, 9008)
ONE_MARKET, DEMOGRAPHIC, GROUPS, DIFFER = (
    "One market",
    "A demographic",
    "Groups",
    "Tastes differ, with no groups",
)


def run(folder: Path | None) -> Iterator[Table]:
    if folder is None:
        yield [("Skipped",), ("Name the folder of the public panels with --panels.",)]
        return
    found = pd.DataFrame([row for name in (*PANELS, *OTHERS) for row in claims(read(folder / name))])
    yield [
        (
            "Claim from half a panel",
            "Graded likely or shown",
            "Borne out",
            "Expected",
            "Unclear",
            "Borne out",
            "Expected",
        ),
        *(_row(str(claim), rows) for claim, rows in found.groupby("claim")),
        _row("All (target: three in four of the graded)", found),
    ]


def _row(name: str, rows: pd.DataFrame) -> list[str]:
    cells = [name]
    for part in (rows[rows["graded"]], rows[~rows["graded"]]):
        expected = f"{part['expected'].sum():.1f}" if len(part) and part["expected"].notna().all() else ""
        cells += [str(len(part)), str(part["borne out"].sum()), expected]
    return cells


def claims(study: Study, seeds: range = SEEDS) -> Iterator[dict[str, object]]:
    whole = analyze(study)
    for seed in seeds:
        order = np.random.default_rng(seed).permutation(study.consumers.index)
        halves = [analyze(_among(study, order[start::2])) for start in (0, 1)]
        for half, other in (halves, halves[::-1]):
            answer = who_likes_what(Subject(half.study, half.aspect, half))
            if answer.probability is not None:
                claim, borne_out = _check(half.grouped, other, whole)
                yield {"claim": claim, "graded": answer.grade != UNCLEAR, "borne out": borne_out}
            yield from _about_products(half, other)


def _about_products(half: Analysis, other: Analysis) -> Iterator[dict[str, object]]:
    """A winner must lead among the others too, a driver keep its sign, and a range reach nearly their best."""
    winner, _, why, advice = half.answers
    led = liking(other.study).leader == winner.products[0]
    again = _leads_again(half, winner.products[0])
    yield {"claim": "The winner", "graded": winner.grade != UNCLEAR, "borne out": led, "expected": again}
    if why.probability is not None and len(leading := graded_drivers(half.grouped).leading()):
        link, theirs = leading.iloc[0], graded_drivers(other).ranked().set_index("descriptor")
        own = theirs.loc[link["descriptor"]]
        same = own["level"] == link["level"] if link["direction"] == "level" else own["r"] * link["r"] > 0
        yield {"claim": "The leading driver", "graded": why.grade != UNCLEAR, "borne out": bool(same)}
    # A range of the best liked product alone is the winner's claim again.
    if advice.products and advice.probability is not None and advice.products != winner.products:
        ids = half.study.products.index[half.ratings.tasted & other.ratings.tasted]
        here, there = (_reached(each, ids, advice.products) for each in (half, other))
        rng = np.random.default_rng(0)
        panels = [rng.multinomial(len(there), rng.dirichlet(np.ones(len(here)))) for _ in range(RESAMPLES)]
        yield {
            "claim": "A range of other products",
            "graded": advice.grade != UNCLEAR,
            "borne out": bool(_nearly_best(there.sum(axis=0))),
            "expected": float(_nearly_best(np.array(panels) @ here).mean()),
        }


def _leads_again(half: Analysis, product: str) -> float:
    """The posterior predictive probability that the product has the highest mean among as many other people."""
    estimate = liking(half.study)
    noise = np.random.default_rng(0).multivariate_normal(
        np.zeros(len(estimate.products)),
        estimate.adjusted.robust.matrix,
        len(estimate.draws),
        check_valid="ignore",
    )
    return float(np.mean(estimate.products[(estimate.draws + noise).argmax(axis=1)] == product))


def _reached(fitted: Analysis, ids: pd.Index, chosen: tuple[str, ...]) -> np.ndarray:
    """People by ranges: the chosen one, and then every range of its size."""
    rows, (boxes, _) = fitted.study.products.index.get_indexer(ids), top_box(fitted.study, fitted.aspect)
    ranges = np.array([ids.get_indexer(pd.Index(chosen)), *combinations(range(len(ids)), len(chosen))])
    if boxes:
        return 1 - np.prod(
            1 - box_probabilities(fitted, boxes.liked, rows).probability.mean(axis=0)[:, ranges], axis=2
        )
    return np.mean([first_of(each) for each in shelf_ratings(fitted, rows)[1]], axis=0)[:, ranges].sum(axis=2)


def _nearly_best(reach: np.ndarray) -> np.ndarray:
    return reach[..., 0] >= NEARLY * reach.max(axis=-1)


def _among(study: Study, people: np.ndarray) -> Study:
    return replace(
        study,
        ratings=study.ratings[study.ratings["consumer"].isin(people)],
        consumers=study.consumers[study.consumers.index.isin(people)],
    )


def _check(half: Analysis, other: Analysis, whole: Analysis) -> tuple[str, bool]:
    if not certainty.tastes_differ(half):
        return ONE_MARKET, not (certainty.tastes_differ(other) or certainty.tastes_differ(whole))
    if parted := certainty.demographic(half):
        gap = group_means(half.study, half.aspect, parted.levels).widest_gap()
        theirs = next(each for each in subgroups(other.study) if each.demographic == parted.demographic)
        means = group_means(other.study, other.aspect, theirs.levels).above_average
        known = gap is not None and set(gap.sets) <= set(means)
        return DEMOGRAPHIC, bool(
            gap and known and means[gap.sets[0]][gap.product] > means[gap.sets[1]][gap.product]
        )
    pooled = half.suite.pooled
    scores = (
        half.suite.segment_scores if half.n_segments > 1 else pooled.tastes @ pooled.products.coordinates.T
    )
    pattern = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False).Vh[0]
    return GROUPS if half.n_segments > 1 else DIFFER, _vary_along(other, pattern)


def _vary_along(other: Analysis, pattern: np.ndarray) -> bool:
    """Whether these people's residuals follow a pattern over the products more than they follow a random one."""
    ratings, z = other.ratings, normalised(other.ratings)[0]
    means = np.bincount(ratings.product, z) / np.maximum(np.bincount(ratings.product), 1)
    left, along = z - ratings.centred(means[ratings.product]), ratings.centred(pattern[ratings.product])
    explained = np.bincount(ratings.consumer, left * along) ** 2 / np.bincount(
        ratings.consumer, along**2
    ).clip(1e-12)
    return bool(explained.mean() > left @ left / (len(left) - len(ratings.sitting_sizes)))
