"""What the benchmarks share with each other, and with the tests that hold the same targets on fewer markets."""

from collections.abc import Callable, Sequence
from time import process_time
from typing import TypeVar

import numpy as np
from sklearn.svm import LinearSVC

from palate.analysis import Analysis
from palate.arrays import Floats
from palate.insights.launch.reach.favourites import top_count
from palate.study.ratings import Ratings
from palate.study.simulator import NOISE, Market
from palate.validation.scores import PairErrors, Scorer

T = TypeVar("T")
Row = Sequence[str]
Table = list[Row]
"""The headings, then the rows."""
TARGETS = ("Measure", "Result", "Target")


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[T, float]:
    """The first result, and the best processor time of the repeats, which leaves out what is done only once."""
    results, times = [], []
    for _ in range(repeats):
        start = process_time()
        results.append(work())
        times.append(process_time() - start)
    return results[0], min(times)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    return timed(work, repeats)[1]


def new_session_error(market: Market, scorer: Scorer) -> float:
    """The percent of pairs wrong in five further sessions of seven, rated as the simulator rates."""
    rng, shape = np.random.default_rng(1), (len(market.tastes), len(market.latent))
    who, session, _ = (each.ravel() for each in np.indices((shape[0], 5, 7)))
    what = rng.integers(shape[1], size=len(who))
    felt = market.utility(who, what) + rng.normal(0, NOISE, len(who))
    ratings = Ratings.collect(who, session, what, np.clip(5.8 + 1.2 * felt, 1, 10).round(), shape)
    return PairErrors.of(ratings, scorer(ratings.consumer, ratings.product)).percent


def true_reach(market: Market, products: Sequence[str]) -> tuple[float, float]:
    """Of these products, and of the best pair, in percent. A first choice is that of a tasting, with its noise."""
    utilities = market.utilities()
    if top_count(utilities.shape[1]) == 1:
        utilities = np.random.default_rng(0).normal(np.tile(utilities, (200, 1)), NOISE)
    unloved = utilities < np.sort(utilities)[:, [-top_count(utilities.shape[1])]]
    chosen = market.study.products.index.isin(products)
    missed_by_pair = unloved.T.astype(float) @ unloved / len(unloved)
    return 100 * (1 - unloved[:, chosen].all(axis=1).mean()), 100 * (1 - missed_by_pair.min())


def differences(ratings: Ratings, features: Floats) -> list[Floats]:
    """By consumer, the better product less the worse."""
    judgments = ratings.judgments
    pairs = features[ratings.product[judgments.better]] - features[ratings.product[judgments.worse]]
    return np.split(pairs, np.cumsum(ratings.judgment_counts)[:-1])


def library_rankers(ratings: Ratings, features: Floats, cost: float = 1.0, **options: float) -> Floats:
    """A loop over scikit-learn. Each pair goes in both ways round, at half the cost."""
    svm = LinearSVC(
        C=cost / 2, loss="hinge", fit_intercept=False, random_state=0, **{"max_iter": 10_000} | options
    )
    return np.array(
        [
            (
                svm.fit(np.vstack([pairs, -pairs]), np.repeat([1, -1], len(pairs))).coef_[0]
                if len(pairs)
                else np.zeros(features.shape[1])
            )
            for pairs in differences(ratings, features)
        ]
    )


def objectives(ratings: Ratings, features: Floats, weights: Floats, cost: float = 1.0) -> Floats:
    """Each consumer's ½‖w‖² + C Σ hinge."""
    return np.array(
        [
            own @ own / 2 + cost * np.maximum(1 - pairs @ own, 0).sum()
            for pairs, own in zip(differences(ratings, features), weights, strict=True)
        ]
    )


def model_errors(market: Market, analysis: Analysis) -> dict[str, float]:
    """On new sessions, for the true utilities and the pooled model."""
    scorers = {
        "truth": market.utility,
        "pooled": analysis.suite.pooled.score,
    }
    return {name: new_session_error(market, scorer) for name, scorer in scorers.items()}
