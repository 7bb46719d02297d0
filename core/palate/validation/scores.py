"""How many judgments a model gets wrong, and how many no single order could get right."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtrit

from palate.arrays import Floats, Ints, Mask
from palate.study.ratings import Judgments, Ratings

Scorer = Callable[[Ints, Ints], Floats]
"""Consumers and the products beside them, to liking."""
Trainer = Callable[[Ratings], dict[str, Scorer]]


@dataclass(frozen=True, eq=False)
class PairErrors:
    """Wrong and scored pairs by consumer. A tie in the scores counts as half wrong, as a guess would."""

    wrong: Floats
    pairs: Floats

    @classmethod
    def none(cls, consumers: int) -> Self:
        return cls(np.zeros(consumers), np.zeros(consumers))

    @classmethod
    def of(cls, ratings: Ratings, scores: Floats, judgments: Judgments | None = None) -> Self:
        """The errors of a score for each row of `ratings`. A model abstains from a row by scoring it NaN."""
        judgments = ratings.judgments if judgments is None else judgments
        judgments = judgments.where(~np.isnan(scores[judgments.better]))
        margin = np.round(scores[judgments.better] - scores[judgments.worse], 12)
        who, consumers = ratings.consumer[judgments.better], ratings.shape[0]
        return cls(
            np.bincount(who, (1 - np.sign(margin)) / 2, consumers).astype(float),
            np.bincount(who, minlength=consumers).astype(float),
        )

    def __add__(self, other: "PairErrors") -> "PairErrors":
        return PairErrors(self.wrong + other.wrong, self.pairs + other.pairs)

    def __sub__(self, other: "PairErrors") -> "PairErrors":
        """The excess over another model's errors on the same pairs."""
        return PairErrors(self.wrong - other.wrong, self.pairs)

    def among(self, consumers: Ints) -> "PairErrors":
        return PairErrors(self.wrong[consumers], self.pairs[consumers])

    @property
    def percent(self) -> float:
        """The percent of pairs in the wrong order; NaN where no pair was scored."""
        return float(100 * self.wrong.sum() / self.pairs.sum()) if self.pairs.any() else np.nan

    @property
    def margin(self) -> float:
        """Half the 95% interval of `percent`. People are independent; one person's pairs are not."""
        people = np.count_nonzero(self.pairs)
        if people < 2:
            return np.nan
        residuals = 100 * self.wrong - self.percent * self.pairs
        error = np.sqrt((residuals**2).sum() * people / (people - 1)) / self.pairs.sum()
        return float(stdtrit(people - 1, 0.975) * error)


def disagreement(better: Ints, worse: Ints) -> tuple[float, float]:
    """The percent of judgments against the majority order of their product pair, and the percent whose
    pair was judged only once. Those cannot disagree, so many of them make the first figure look small."""
    if not len(better):
        return np.nan, np.nan
    key = np.minimum(better, worse) * (max(better.max(), worse.max()) + 1) + np.maximum(better, worse)
    _, pair, times = np.unique(key, return_inverse=True, return_counts=True)
    ahead = np.bincount(pair, better < worse)
    return float(100 * np.minimum(ahead, times - ahead).sum() / len(key)), float(
        100 * (times == 1).sum() / len(key)
    )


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
