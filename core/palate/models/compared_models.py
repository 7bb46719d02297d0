"""The models that the comparison sets against each other, by name."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from palate.arrays import Floats, Mask
from palate.models.held_out_error import product_means
from palate.models.luaces.embedding import Embedding
from palate.models.pooled.model import PooledModel, pooled_model
from palate.models.suite import pooled_map
from palate.models.training import Training
from palate.study.ratings import Judgments
from palate.validation.scores import Scorer

BASELINE = "Product means"
DEFAULT = "Pooled model"
MAP = "Map of the pooled model"
SIZES = (2, 10, 100)
PAPER_MODELS = {
    f"{name}, {'with' if identifiers else 'no'} ids": (utility, size, identifiers)
    for identifiers in (False, True)
    for name, utility, size in [
        ("Tensor SVM", "tensor", 0),
        *((f"g_cl k={size}", "closeness", size) for size in SIZES),
        *((f"g_in k={size}", "inner", size) for size in SIZES),
    ]
}
"""Each model of Luaces et al.: its utility, its number of axes, and whether it has identifiers."""


def compared_models() -> dict[str, Callable[[Training], Scorer]]:
    """Given one `Training`, `DEFAULT` and `MAP` share a fit."""
    pooled = cache(_pooled)
    return {
        BASELINE: lambda training: _for_everyone(product_means(training.ratings)),
        "One market ranker": lambda training: _for_everyone(_market(training)),
        "Personal SVMs": _personal,
        "Personal SVMs, interval kernel": lambda training: _personal(
            replace(training, settings=replace(training.settings, kernel="interval"))
        ),
        "Cluster rankers": _clusters,
        DEFAULT: lambda training: pooled(training).score,
        MAP: lambda training: pooled_map(pooled(training), training.ratings.judgment_counts > 0).score,
    } | {name: partial(_embedded, name) for name in PAPER_MODELS}


def _for_everyone(scores: Floats) -> Scorer:
    return lambda _, product: scores[product]


def _market(training: Training) -> Floats:
    return training.merged_scores(np.arange(training.ratings.shape[0]))


def _or_market(training: Training, scorer: Scorer) -> Scorer:
    """People with no judgments get the one market ranker."""
    known: Mask = training.ratings.judgment_counts > 0
    market = _market(training)
    return lambda consumer, product: np.where(known[consumer], scorer(consumer, product), market[product])


def _personal(training: Training) -> Scorer:
    return _or_market(training, lambda who, what: np.vecdot(training.weights[who], training.features[what]))


def _clusters(training: Training) -> Scorer:
    tree = training.splitter().grow(training.settings.threshold)
    labels, scores = (
        tree.labels(),
        np.array([training.merged_scores(leaf.members) for leaf in tree.clusters()]),
    )
    return _or_market(training, lambda who, what: scores[labels[who], what])


def _pooled(training: Training) -> PooledModel:
    segments = training.weighed[1]
    return pooled_model(training.estimate, training.ratings, segments, training.demographics)


def paper_model(training: Training, name: str, judgments: Judgments | None = None) -> Embedding:
    """One of `PAPER_MODELS` by the chosen optimiser, on all judgments or on some."""
    return training.embed(*PAPER_MODELS[name], judgments)


def _embedded(name: str, training: Training) -> Scorer:
    return paper_model(training, name).score
