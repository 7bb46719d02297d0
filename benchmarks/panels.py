"""Pair errors and false drivers on public panels, which are not part of the repository."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.measures import TARGETS, Table
from palate.analysis import analyze
from palate.arrays import Floats, Mask
from palate.kinds.reader import read_study
from palate.models.compared_models import BASELINE, DEFAULT, compared_models
from palate.models.fitted import Setup
from palate.models.settings import Settings
from palate.study.ratings import Ratings
from palate.study.study import EXPERT_KEYS, Study
from palate.validation.scores import fold_errors

PANELS = ("coffee_cotter", "cocktail", "apples_sh", "berries", "biscuits_sensmap", "wine")
OTHERS = ("chocolates", "ham", "ham_berget")
FRESH = range(7000, 7030)
MODELS = (BASELINE, "Personal SVMs", DEFAULT)
HIDDEN, DRAWS = 0.3, 20


def run(folder: Path | None) -> Iterator[Table]:
    if folder is None:
        yield [("Skipped",), ("Name the folder of the public panels with --panels.",)]
        return
    found = {
        name: np.mean([errors(read(folder / name), seed) for seed in range(DRAWS)], axis=0) for name in PANELS
    }
    gains = [own[0] - own[-1] for own in found.values()]
    yield [
        ("Unseen pairs wrong (%)", *MODELS, "Gain over the means"),
        *([name, *(f"{each:.1f}" for each in (*own, own[0] - own[-1]))] for name, own in found.items()),
    ]
    yield [
        TARGETS,
        ("Mean gain", f"{np.mean(gains):.1f} points", "at least 1; aim for 2"),
        ("Least gain", f"{min(gains):.1f} points", "at least -1"),
    ]
    studies = {name: read(folder / name) for name in (*PANELS, *OTHERS)}
    yield from cut_down(studies)
    yield from shuffled(studies)


def cut_down(studies: dict[str, Study], seeds: range = FRESH) -> Iterator[Table]:
    """With six products, personal tastes are hard to learn, and the model must fall back on the market's."""
    gains = {
        name: np.mean([[_gain(each, seed) for each in _six_products(study, seed)] for seed in seeds], axis=0)
        for name, study in studies.items()
    }
    table = np.array(list(gains.values()))
    rows = gains | {"Mean (target: 1)": table.mean(axis=0), "Least (target: -1)": table.min(axis=0)}
    yield [
        ("Gain over the means with 6 products", "With descriptors", "Without"),
        *([name, *(f"{each:.1f}" for each in own)] for name, own in rows.items()),
    ]


def _gain(study: Study, seed: int) -> float:
    means, pooled = errors(study, seed, (BASELINE, DEFAULT))
    return float(means - pooled)


def _six_products(study: Study, seed: int) -> tuple[Study, Study]:
    """With and without descriptors. They come from one person's tasting, so that most of them met."""
    rng, rated = np.random.default_rng(seed), study.rated(study.aspect())
    person = rng.choice(rated["consumer"].unique())
    theirs = rated[rated["consumer"] == person].sort_values("session")["product"].unique()
    six = rng.permutation(
        theirs[: max(6, (rated["consumer"] == person).sum() // rated["session"].nunique())]
    )[:6]
    ratings = study.ratings[study.ratings["product"].isin(six)]
    cut = replace(study, ratings=ratings, products=study.products[study.products.index.isin(six)])
    return cut, replace(cut, products=cut.products[[]], experts=cut.experts[:0][EXPERT_KEYS])


def shuffled(studies: dict[str, Study], seeds: range = FRESH) -> Iterator[Table]:
    """Each product gets another's descriptors, so every graded driver is false."""
    shares = {
        name: np.mean([_false_drivers(study, seed) for seed in seeds], axis=0)
        for name, study in studies.items()
        if study.description.select_dtypes("number").shape[1]
    }
    rows = shares | {"All (targets: 5% and 20%)": np.mean(list(shares.values()), axis=0)}
    yield [
        ("Descriptors shuffled", "Any shown", "Any likely or shown"),
        *([name, *(f"{each:.0%}" for each in own)] for name, own in rows.items()),
    ]


def _false_drivers(study: Study, seed: int) -> tuple[bool, bool]:
    ids = study.products.index
    described = study.description.iloc[np.random.default_rng(seed).permutation(len(ids))].set_axis(ids)
    mixed = replace(study, products=described, experts=study.experts[:0][EXPERT_KEYS])
    grades = analyze(mixed, seed=seed).drivers["grade"]
    return bool((grades == "shown").any()), bool((grades != "unclear").any())


def read(panel: Path) -> Study:
    others = {
        name: path
        for name in ("products", "experts", "consumers")
        if (path := panel / f"{name}.csv").exists()
    }
    return read_study(
        panel / "ratings.csv", others.get("products"), others.get("experts"), others.get("consumers")
    )


def errors(study: Study, seed: int, models: Sequence[str] = MODELS) -> Floats:
    """For each model, on one draw."""
    training = Setup(study, study.aspect(), Settings(seed=seed)).training
    held = _hidden(training.ratings, np.random.default_rng(seed))
    found = fold_errors(
        training.ratings,
        held,
        lambda seen: {name: compared_models()[name](training.on(seen)) for name in models},
    )
    return np.array([found[name].percent for name in models])


def _hidden(ratings: Ratings, rng: np.random.Generator) -> Mask:
    """`HIDDEN` of each sitting, and at least a pair."""
    place = (
        np.argsort(np.lexsort((rng.random(len(ratings)), ratings.sitting)))
        - ratings.sitting_starts[ratings.sitting]
    )
    return place < np.maximum(2, np.round(HIDDEN * ratings.sitting_sizes))[ratings.sitting]
