"""Write the simulated designs that `record.R` reads: `python -m tests.reference.make_designs`."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from tests.net.methods import Method

FOLDER = Path(__file__).with_name("designs")
PRODUCTS = np.array(list("ABCDEF"))
EVERYTHING = np.arange(len(PRODUCTS))


def consumer_test(seed, served, people=45, weighted=False, gaps=0.0):
    """`served` gives a person's sessions, each a list of products. The South likes A and B more."""
    rng, rows = np.random.default_rng(seed), []
    means = rng.normal(5.5, 0.6, len(PRODUCTS))
    for person in range(people):
        south = rng.random() < 0.4
        liked = means + rng.normal(0, 0.8) + rng.normal(0, 0.6, len(means)) + 0.8 * south * (EVERYTHING < 2)
        weight = round((1.8 if south else 0.6) * rng.lognormal(0, 0.3), 2) if weighted else 1
        for session, products in enumerate(served(person, rng), 1):
            for product in [each for each in products if rng.random() >= gaps]:
                felt = liked[product] + rng.normal()
                ticks = [
                    int(rng.random() < 1 / (1 + np.exp(-slope * (felt - 5.5))))
                    for slope in (1.2, -0.8, 0.3, 0)
                ]
                who = f"C{person:03}", "South" if south else "North", weight
                rows.append((*who, session, PRODUCTS[product], int(np.clip(round(felt), 1, 9)), *ticks))
    terms = ["fresh", "dry", "nutty", "salty"]
    return pd.DataFrame(
        rows, columns=["consumer", "region", "weight", "session", "product", "liking", *terms]
    )


def profile(seed, served):
    rng, rows = np.random.default_rng(seed), []
    means = 5 + rng.normal(size=(len(PRODUCTS), 4)) * [1.2, 0.7, 0.4, 0.1]
    for expert in range(10):
        felt = means + rng.normal(0, 0.7, 4) + rng.normal(0, 0.4, means.shape)
        for session, products in enumerate(served(expert, rng), 1):
            rows += [
                (
                    f"E{expert:02}",
                    session,
                    PRODUCTS[product],
                    *(felt[product] + 0.5 * session + rng.normal(0, 0.8, 4)).round(1),
                )
                for product in products
            ]
    return pd.DataFrame(rows, columns=["expert", "session", "product", "sweet", "sour", "firm", "bitter"])


def complete(*_):
    return [EVERYTHING]


def some(_, rng):
    return [rng.permutation(EVERYTHING)[: rng.integers(3, 5)]]


def one(_, rng):
    return [[rng.integers(len(PRODUCTS))]]


def balanced(person, _):
    return [list(combinations(EVERYTHING, 4))[person % 15]]


DESIGNS = {
    "complete": consumer_test(1, complete),
    "gaps": consumer_test(2, complete, gaps=0.1),
    "balanced_blocks": consumer_test(3, balanced),
    "unbalanced_blocks": consumer_test(4, some, 60),
    "replicates": consumer_test(5, lambda *_: [EVERYTHING] * 2, 30),
    "monadic": consumer_test(6, one, 200),
    "weighted_complete": consumer_test(7, complete, 60, weighted=True),
    "weighted_blocks": consumer_test(8, some, 90, weighted=True),
    "weighted_monadic": consumer_test(9, one, 240, weighted=True),
    "profile_balanced": profile(10, lambda *_: [EVERYTHING] * 2).drop(columns="session"),
    "profile_one_twice": profile(11, lambda *_: [[0, *EVERYTHING]]).drop(columns="session"),
    "profile_lost_replicates": profile(
        12, lambda _, rng: [[*EVERYTHING, *EVERYTHING[rng.random(6) < 0.7]]]
    ).drop(columns="session"),
    "profile_blocks": profile(13, some).drop(columns="session"),
    "shelf_life": Method("shelf-life").table().query("Product == 'Birch'"),
    "shelf_life_weighted": Method("shelf-life", "weighted").table().query("Product == 'Birch'"),
    "control": Method("difference-from-control", "gaps", people=20).table().replace("Alder", "Control"),
    **{
        kind.replace("-", "_"): Method(kind, people=12).table()
        for kind in ("rata", "comments", "sorting", "napping", "tds", "tcata", "time-intensity")
    },
    "profile_sessions": profile(14, lambda *_: [[0, 1, 2], [0, 3, 4, 5]]),
}

if __name__ == "__main__":
    for name, table in DESIGNS.items():
        table.to_csv(FOLDER / f"{name}.csv", index=False, lineterminator="\n")
