"""Individuals: what each likes, how well that is known, and how far they disagree."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.insights.launch.posterior_markets import Plausible
from palate.insights.tastes.people_words import POOLED, SEEN, UNSEEN, disagreement_finding
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LOW, ratio
from palate.validation.scores import PairErrors, disagreement

CHUNK = 2000
LIKING, OWN = "Liking", "Own ranker's score"
RATING, RANK = "Their rating", "Their rank"


@dataclass(frozen=True, eq=False)
class Disagreement:
    """In percent. `tastes`: how often two people would order two products differently, rating noise aside.
    `judgments` and `judged_once` are those of `validation.scores.disagreement`."""

    tastes: float
    judgments: float
    judged_once: float
    finding: str


def people_table(fitted: Fitted) -> pd.DataFrame:
    suite, ratings, pooled = fitted.suite, fitted.ratings, fitted.suite.pooled
    own = PairErrors.of(ratings, suite.score("personal", ratings.consumer, ratings.product))
    favourite = np.concatenate(
        [
            (suite.market + tastes @ pooled.products.coordinates.T).argmax(axis=1)
            for tastes in np.split(
                pooled.tastes * suite.usable[:, None], range(CHUNK, len(pooled.tastes), CHUNK)
            )
        ]
    )
    errors = {
        SEEN: own,
        UNSEEN: fitted.accuracy.models["personal"],
        POOLED: fitted.accuracy.models["pooled"],
    }
    return pd.DataFrame(
        {
            "Consumer": fitted.study.consumers.index,
            "Segment": fitted.membership.array,
            "Ratings": np.bincount(ratings.consumer, minlength=ratings.shape[0]),
            "Judgments": ratings.judgment_counts,
            "Likely favourite": fitted.study.products.index[favourite],
            **{name: 100 * ratio(each.wrong, each.pairs) for name, each in errors.items()},
            "Too few judgments": ~suite.eligible,
        }
    )


def ranking(fitted: Fitted, consumer: str) -> pd.DataFrame:
    """One person's products, best first: pooled liking with its interval, own SVM's score and rank, and ratings."""
    study, suite = fitted.study, fitted.suite
    person, products = study.consumers.index.get_indexer(pd.Index([consumer])), np.arange(len(study.products))
    tastes = suite.pooled.taste_draws(fitted.ratings, person, 400, fitted.rng("person"))
    spread = np.concatenate(list(Plausible(fitted, person, tastes).utilities())).std(axis=0)
    liking, own = (
        suite.score(model, person.repeat(len(products)), products) for model in ("pooled", "personal")
    )
    table = pd.DataFrame(
        {
            "Product": study.products.index,
            LIKING: liking,
            LOW: liking - 1.96 * spread,
            HIGH: liking + 1.96 * spread,
        }
    )
    table[OWN] = own / max(float(own[fitted.ratings.tasted].std()), 1e-9)
    table[OWN] -= table[OWN][fitted.ratings.tasted].mean()
    table["Rank by own ranker"] = pd.Series(own).rank(ascending=False, method="min").astype(int)
    table[RANK if study.ranked else RATING] = (
        as_given(fitted, int(person[0])).reindex(study.products.index).to_numpy()
    )
    return table.sort_values(LIKING, ascending=False, kind="stable").reset_index(drop=True)


def as_given(fitted: Fitted, person: int) -> pd.Series:
    """By product, one person's mean rating or, for ranks, her mean place with 1 as the first."""
    ratings = fitted.ratings.where(fitted.ratings.consumer == person)
    values = pd.Series(ratings.value)
    values = values.groupby(ratings.sitting).rank(ascending=False) if fitted.study.ranked else values
    return values.groupby(fitted.study.products.index[ratings.product]).mean()


def how_far_apart(fitted: Fitted) -> Disagreement:
    ratings, plausible, rng = fitted.ratings, Plausible.of(fitted), fitted.rng("disagreement")
    against, once = disagreement(
        ratings.product[ratings.judgments.better], ratings.product[ratings.judgments.worse]
    )
    placed, tasted = fitted.suite.pooled.products, np.flatnonzero(ratings.tasted)
    first = rng.integers(len(tasted), size=400)
    first, second = tasted[first], tasted[(first + rng.integers(1, len(tasted), len(first))) % len(tasted)]
    gaps = (
        placed.market[first]
        - placed.market[second]
        + plausible.tastes[:10] @ (placed.coordinates[first] - placed.coordinates[second]).T
    )
    ahead = (gaps > 0).mean(axis=(0, 1))
    tastes = float(100 * np.mean(2 * ahead * (1 - ahead)))
    return Disagreement(tastes, against, once, disagreement_finding(fitted, tastes))
