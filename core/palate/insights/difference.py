"""A difference test: can people tell two products apart, and are they similar enough?"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from palate import limits
from palate.errors import InputError, listing
from palate.stats.discrimination import PROTOCOLS, Protocol, at_least, at_most, overdispersion
from palate.stats.significance import exact_interval


@dataclass(frozen=True)
class DifferenceTest:
    """The counts of one test.

    Attributes:
        test: one of `PROTOCOLS`.
        people: who gave the answers, where that is known.
        dispersion: the `overdispersion` of repeated answers. It widens the intervals and the test of similarity.
        limit: the largest percent of people who truly tell the products apart that still counts as similar.
        name: of the comparison, where a file holds several.
    """

    test: str
    correct: int
    of: int
    people: int | None = None
    dispersion: float = 1.0
    limit: float | None = None
    simulated: bool = False
    name: str = ""

    def __post_init__(self) -> None:
        if self.test not in PROTOCOLS:
            raise InputError(f"Say which test this was: {listing(PROTOCOLS, 9)}.")
        if self.of < 1 or self.correct < 0 or self.dispersion < 1:
            raise InputError("A test needs at least one answer, and no count below 0.")
        if self.correct > self.of:
            raise InputError(
                f"There cannot be {self.correct:,} right answers from {self.of:,}. Check the two counts."
            )
        limits.check(self.of, limits.ROWS, "answers", "The test")
        if self.limit is not None and not 0 < self.limit < 100:
            raise InputError("The limit is a percent of people, between 0 and 100, such as 30.")

    @classmethod
    def from_answers(cls, test: str, answers: pd.DataFrame, limit: float | None = None) -> Self:
        """Count a test from a row per answer, with `correct` as 1 or 0, and the `taster` where known."""
        if "taster" not in answers:
            return cls(test, int(answers["correct"].sum()), len(answers), limit=limit)
        correct, tries = answers.groupby("taster")["correct"].agg(["sum", "size"]).to_numpy().T
        return cls(test, int(correct.sum()), len(answers), len(tries), overdispersion(correct, tries), limit)

    @property
    def protocol(self) -> Protocol:
        return PROTOCOLS[self.test]

    @property
    def p_value(self) -> float:
        """Exact and one-sided, against guessing. Guesses are independent even where one person makes several."""
        return at_least(self.correct, self.of, self.protocol.guess)

    @property
    def share_interval(self) -> tuple[float, float]:
        """Clopper and Pearson's 95% interval of the share of right answers."""
        return exact_interval(self.correct / self.dispersion, self.of / self.dispersion)

    @property
    def d_prime(self) -> float:
        return self.protocol.d_prime(self.correct / self.of)

    @property
    def d_prime_interval(self) -> tuple[float, float]:
        low, high = map(self.protocol.d_prime, self.share_interval)
        return low, high

    @property
    def distinguishers(self) -> tuple[float, float, float]:
        """The percent of people who truly tell the products apart, and its 95% interval."""
        shares, guess = np.array([self.correct / self.of, *self.share_interval]), self.protocol.guess
        value, low, high = (100 * np.maximum(shares - guess, 0) / (1 - guess)).tolist()
        return value, low, high

    @property
    def p_similar(self) -> float | None:
        """Exact and one-sided, against the `limit`; None without one."""
        if self.limit is None:
            return None
        at_limit = self.protocol.share_correct(self.limit / 100)
        return at_most(self.correct / self.dispersion, self.of / self.dispersion, at_limit)


def demo() -> DifferenceTest:
    """A simulated triangle test: 36 people answer twice, on products that lie a d′ of 1 apart."""
    right = np.random.default_rng(0).random(72) < PROTOCOLS["triangle"].correct(1)
    test = DifferenceTest.from_answers(
        "triangle", pd.DataFrame({"taster": np.arange(72) // 2, "correct": right}), 30
    )
    return replace(test, simulated=True)
