"""Train on all but a fold, score the fold, and add up."""

from collections.abc import Callable, Iterable

from palate.arrays import Floats, Ints, Mask
from palate.study.ratings import Ratings
from palate.validation.scores import PairErrors

Scorer = Callable[[Ints, Ints], Floats]
"""Consumers and the products beside them, to liking."""
Trainer = Callable[[Ratings], dict[str, Scorer]]


def fold_errors(ratings: Ratings, held: Mask, train: Trainer) -> dict[str, PairErrors]:
    """Count each model's errors on the `held` ratings. Empty where they leave nothing to learn from or to score."""
    seen, unseen = ratings.where(~held), ratings.where(held)
    if not (len(seen.judgments) and len(unseen.judgments)):
        return {}
    return {
        name: PairErrors.of(unseen, scorer(unseen.consumer, unseen.product))
        for name, scorer in train(seen).items()
    }


def summed(folds: Iterable[dict[str, PairErrors]]) -> dict[str, PairErrors]:
    total: dict[str, PairErrors] = {}
    for fold in folds:
        total |= {name: total[name] + errors if name in total else errors for name, errors in fold.items()}
    return total
