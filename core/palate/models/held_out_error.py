"""How well an analysis predicts ratings that it has not seen."""

from dataclasses import dataclass, replace

import numpy as np

from palate.arrays import Floats, Ints
from palate.models.luaces.unfolding import SOLID
from palate.models.suite import MODELS, Suite, pooled_map, retrain
from palate.models.training import Training
from palate.progress import Progress, silent
from palate.study.ratings import Ratings
from palate.validation.scores import PairErrors, Scorer, fold_errors, summed
from palate.validation.splits import can_hold_out_ratings, consumer_folds, enough, rating_folds

THREE_AXES = "map with three axes"
MOST_SCORED = 3000
"""A larger panel is validated on a sample of this many people."""


@dataclass(frozen=True, eq=False)
class Accuracy:
    """The errors on held-out data.

    Attributes:
        held_out: `ratings`, or `consumers` where people rated too few products for that.
        models: by each of `MODELS`, `means` for the plain product means, and `THREE_AXES` where it was tried.
        nodes: of each node's ranker on its own members, in the order of the tree's `walk()`.
        taste_axes: how many of the leading axes of taste predict; None where that was not measured.
        working_gain: the hidden pairs that working groups, asked for or not, get right, over the market's taste.
    """

    held_out: str
    models: dict[str, PairErrors]
    nodes: tuple[PairErrors, ...]
    taste_axes: int | None = None
    working_gain: PairErrors | None = None

    @property
    def of_groups(self) -> float:
        """The percent wrong by each person's group: the market's, less the `working_gain` where there is one."""
        if (gain := self.working_gain) and gain.pairs.any():
            return self.models["market"].percent - gain.percent
        return self.models["segment"].percent


def product_means(ratings: Ratings) -> Floats:
    """The baseline: each product's mean lead over the others in its sittings; 0 where it is untasted."""
    products = ratings.shape[1]
    times = np.bincount(ratings.product, minlength=products)
    return np.bincount(ratings.product, ratings.centred(ratings.value), products) / np.maximum(times, 1)


def sampled(training: Training, most: int) -> tuple[Training, Ints]:
    """The training of at most so many people, and who they are."""
    rated = np.unique(training.ratings.consumer)
    order = training.rng("sample").permutation(rated)
    people = np.sort(order[:most])
    return training.of_consumers(people), people


def accuracy(training: Training, suite: Suite, segments: int, progress: Progress = silent) -> Accuracy:
    """Train every model again without each fold, memberships and all, and score that fold."""
    some, people = sampled(training, MOST_SCORED)
    tree = suite.tree.among(people)

    def scorers(seen: Ratings) -> dict[str, Scorer]:
        again, means = (
            retrain(replace(some.on(seen), penalties=training.penalties), segments, tree),
            product_means(seen),
        )
        by_node = {str(number): scorer for number, scorer in enumerate(again.node_scorers())}
        others: dict[str, Scorer] = {"means": lambda _, product: means[product]}
        if by_rating and training.settings.optimiser == "pooled":
            solid = replace(again, embedding=pooled_map(again.pooled, again.usable, SOLID))
            others[THREE_AXES] = solid.scorers()["map"]
        return again.scorers() | by_node | others

    by_rating = can_hold_out_ratings(some.ratings)
    folds = enough((rating_folds if by_rating else consumer_folds)(some.ratings, training.rng("folds")))
    results: list[dict[str, PairErrors]] = []
    for held in folds:
        progress(len(results) / len(folds), "Testing the models on ratings that they have not seen")
        results.append(fold_errors(some.ratings, held, scorers))
    total = summed(results)

    def by_consumer(name: str) -> PairErrors:
        errors = PairErrors.none(len(suite.usable))
        if name in total:
            errors.wrong[people], errors.pairs[people] = total[name].wrong, total[name].pairs
        return errors

    return Accuracy(
        "ratings" if by_rating else "consumers",
        {name: by_consumer(name) for name in (*MODELS, "means", THREE_AXES)},
        tuple(by_consumer(str(number)) for number in range(len(suite.node_scores))),
    )
