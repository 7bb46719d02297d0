"""Small made-up panels, and the public ones, for the tests of statistics and their charts."""

from functools import cache

import numpy as np
import pandas as pd

import palate

AWKWARD = "<b>**x**</b> $a$ %{y}"
PANELS = [
    "apples_sh",
    "beans",
    "berries",
    "biscuits_sensmap",
    "chocolates",
    "cocktail",
    "coffee_cotter",
    "ham",
    "ham_berget",
    "wine",
]


def public(folder, name):
    paths = [
        folder / "panels" / name / f"{table}.csv" for table in ("ratings", "products", "experts", "consumers")
    ]
    return palate.build_study(
        *(pd.read_csv(path) if path.exists() else None for path in paths), ranked=name == "beans"
    )


def long(values, names=("consumer", "product"), column="liking"):
    """A row per cell of an array, with its indices as ids. NaN cells are left out."""
    ids = dict(zip(names, np.indices(np.shape(values)).reshape(len(names), -1), strict=True))
    return pd.DataFrame(ids | {column: np.ravel(values)}).dropna()


def study_of(values, names=("consumer", "product"), **options):
    return palate.build_study(long(values, names), **options)


def expert_scores(values):
    """From an array of experts x products x replicates x traits."""
    table = long(values[..., 0], ("expert", "product", "replicate"), "trait0")
    return table.assign(**{f"trait{trait}": values[..., trait].ravel() for trait in range(values.shape[-1])})


def segments_of(study, codes):
    names = [f"Segment {code + 1}" for code in range(max(codes) + 1)]
    return pd.Series(pd.Categorical.from_codes(codes, names, ordered=True), study.consumers.index)


def degenerate_studies():
    """Studies at the edges of what can be analysed, each with every kind of answer."""
    rng = np.random.default_rng(0)

    def make(shape, experts=None, levels=2, constant=False, alone=False, **options):
        ratings = long(np.full(shape, 5) if constant else rng.integers(1, 10, shape))
        ratings["session"] = ratings["product"] if alone else 1
        ratings["position"] = rng.integers(1, shape[1] + 1, len(ratings))
        ratings["sweet"], ratings[AWKWARD] = (
            rng.integers(-1, 2, len(ratings)),
            rng.integers(0, 2, len(ratings)),
        )
        ratings["unasked"] = np.nan
        people = pd.DataFrame(
            {"consumer": range(shape[0]), "age": rng.uniform(18, 80, shape[0]), "blank": np.nan}
        )
        people[AWKWARD] = [f"{AWKWARD}{person % levels}" for person in range(shape[0])]
        tables = [ratings]
        if experts:
            scores = np.full(experts, 3.0) if constant else rng.normal(5, 1, experts)
            tables.append(expert_scores(scores).rename(columns={"trait0": AWKWARD}))
            tables[1]["expert"] = AWKWARD + tables[1]["expert"].astype(str)
        for table in tables:
            table["product"] = AWKWARD + table["product"].astype(str)
        scores = tables[1] if experts else None
        return palate.build_study(
            ratings, None, scores, people, jar=["sweet", "unasked"], cata=[AWKWARD], **options
        )

    return {
        "two products": make((20, 2), (3, 2, 2, 3)),
        "one product": make((20, 1), (3, 1, 2, 2)),
        "one consumer": make((1, 5), (1, 5, 2, 3)),
        "three consumers": make((3, 4), (2, 4, 1, 1)),
        "one rating": make((1, 1), (1, 1, 1, 1)),
        "one rating a session": make((12, 3), alone=True),
        "all the same": make((10, 4), (4, 4, 2, 3), levels=1, constant=True),
        "ranks": make((15, 3), (4, 3, 1, 30), ranked=True),
        "200 levels": make((400, 3), levels=200),
    }


def as_often_as_stated(count, trials, rate=0.05):
    """Whether this many false findings is within what the stated rate gives 99 times in 100."""
    return count <= trials * rate + 2.33 * np.sqrt(trials * rate * (1 - rate))


HOSTILE = [
    "=1+1",
    "<img src=x onerror=alert(1)>",
    "http://example.org",
    "{=A1}",
    "@SUM(A1)",
    "<r>a</r>",
    "a\x07b",
    AWKWARD,
]
HARD_STUDIES = ["two products", "one consumer", "three consumers", "ranks", "200 levels", "odd descriptors"]
"""Those that hold a preference, and so can be analysed."""


@cache
def hard_analysis(name):
    """With working groups where there are enough people, as those reach most of the code."""
    study = _odd_descriptors() if name == "odd descriptors" else degenerate_studies()[name]
    return palate.analyze(study, segments=2 if len(study.consumers) >= 20 else None)


def _odd_descriptors():
    """More descriptors than tasted products, factors of 1 and 200 levels, gaps, and a session with one rating."""
    rng = np.random.default_rng(0)
    ratings = long(rng.integers(1, 10, (24, 5))).assign(session=1)
    ratings.loc[0, "session"] = 2
    products = pd.DataFrame(rng.normal(size=(200, 9))).add_prefix(AWKWARD).mask(rng.random((200, 9)) < 0.1)
    products = products.assign(
        product=range(200), same="x", constant=1.0, lot=[f"={lot}" for lot in range(200)]
    )
    return palate.build_study(ratings, products)
