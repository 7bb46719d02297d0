"""Folds. Each is a mask of the rows held out; both ends of every scored pair lie inside it.

Pairs from one sitting share ratings, so a split of *pairs* shows the model half of each answer.
`pair_folds` does that all the same, for the papers' protocols.
"""

import numpy as np

from palate.arrays import Ints, Mask
from palate.study.ratings import Ratings

FOLDS = 3
FEWEST_TO_SPLIT = 4
"""A sitting must give two ratings to train on and two to score."""
ENOUGH_HIDDEN = 9000
"""So many hidden ratings fix a pair error to about a point."""


def random_folds(count: int, folds: int, rng: np.random.Generator) -> Ints:
    """A fold for each of `count` things, evenly and at random."""
    return rng.permutation(count) % folds


def enough(folds: list[Mask]) -> list[Mask]:
    """The first folds, until they have hidden `ENOUGH_HIDDEN` ratings: all of them, but in a very large panel."""
    before = np.cumsum([0, *map(np.count_nonzero, folds)])
    return [held for held, hidden in zip(folds, before, strict=False) if hidden < ENOUGH_HIDDEN]


def can_hold_out_ratings(ratings: Ratings) -> bool:
    """Whether most people rated enough for some of their ratings to be scored from the rest."""
    return bool(np.median(_usable_by_consumer(ratings)[ratings.consumer]) >= FEWEST_TO_SPLIT)


def rating_folds(ratings: Ratings, rng: np.random.Generator, folds: int = FOLDS) -> list[Mask]:
    """Unseen ratings of known people: whole sessions where they have several, else a part of their one."""
    usable = ratings.sitting_sizes > 1
    owner = np.where(usable, ratings.sitting_consumers, ratings.shape[0])
    turn = _place_within(owner, rng) + rng.integers(folds, size=ratings.shape[0] + 1)[owner]
    several = (np.bincount(owner)[owner] > 1)[ratings.sitting]
    size = ratings.sitting_sizes[ratings.sitting]
    parts = np.clip(size // 2, 1, folds)
    fold = np.where(several, 0, _place_within(ratings.sitting, rng) % parts) + turn[ratings.sitting]
    scored = usable[ratings.sitting] & (several | (size >= FEWEST_TO_SPLIT))
    return [scored & (fold % folds == index) for index in range(folds)]


def consumer_folds(ratings: Ratings, rng: np.random.Generator, folds: int = FOLDS) -> list[Mask]:
    """People of whom nothing was seen."""
    fold = random_folds(ratings.shape[0], folds, rng)[ratings.consumer]
    return [fold == index for index in range(folds)]


def product_folds(ratings: Ratings, rng: np.random.Generator, folds: int = FOLDS) -> list[Mask]:
    """Products that nobody was seen to taste."""
    tasted, product = np.unique(ratings.product, return_inverse=True)
    fold = random_folds(len(tasted), int(np.clip(len(tasted) // 2, 1, folds)), rng)[product]
    return [fold == index for index in range(folds)]


def pair_folds(ratings: Ratings, rng: np.random.Generator, folds: int, inverse: bool = False) -> list[Mask]:
    """The papers' protocols: masks of *judgments*. The inverse one trains on a fold and tests on the rest."""
    fold = random_folds(len(ratings.judgments), folds, rng)
    return [(fold == index) != inverse for index in range(folds)]


def _usable_by_consumer(ratings: Ratings) -> Ints:
    usable = ratings.sitting_sizes[ratings.sitting] > 1
    return np.bincount(ratings.consumer[usable], minlength=ratings.shape[0])


def _place_within(group: Ints, rng: np.random.Generator) -> Ints:
    """A random numbering, from 0, of the members of each group."""
    order = np.lexsort((rng.random(len(group)), group))
    place = np.empty(len(group), int)
    place[order] = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    return place
