"""A difference test: can people tell two products apart, and are they similar enough?"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from scipy import special

from palate import limits
from palate.errors import InputError, listing
from palate.stats.discrimination import PROTOCOLS, Protocol, at_least, at_most, inverse, overdispersion
from palate.stats.significance import LEVEL, exact_interval

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class DifferenceTest:
    """The counts of one test.

    Attributes:
        test: one of `PROTOCOLS`.
        people: who gave the answers, where that is known.
        dispersion: the `overdispersion` of repeated answers. It widens the intervals and the test of similarity.
        limit: the largest percent of people who truly tell the products apart that still counts as similar.
        name: of the comparison, where a file holds several.
        repeats: the usual number of answers by one person, where people gave unequal numbers.
    """

    test: str
    correct: int
    of: int
    people: int | None = None
    dispersion: float = 1.0
    limit: float | None = None
    simulated: bool = False
    name: str = ""
    repeats: float | None = None

    def __post_init__(self) -> None:
        if self.test not in PROTOCOLS:
            raise InputError(f"Say which test this was: {listing(PROTOCOLS, 9)}.")
        if self.of < 1 or self.correct < 0 or min(self.dispersion, self.repeats or 1) < 1:
            raise InputError("A test needs at least one answer, and no count below 0.")
        if self.correct > self.of:
            raise InputError(
                f"There cannot be {self.correct:,} right answers from {self.of:,}. Check the two counts."
            )
        limits.check(self.of, limits.ROWS, "answers", "The test")
        if self.limit is not None and not 0 < self.limit < 100:
            raise InputError("The limit is a percent of people, between 0 and 100, such as 30.")

    @classmethod
    def from_answers(cls, test: str, answers: "pd.DataFrame", limit: float | None = None) -> Self:
        """Count a test from a row per answer, with `correct` as 1 or 0, and the `taster` where known."""
        if "taster" not in answers:
            return cls(test, int(answers["correct"].sum()), len(answers), limit=limit)
        correct, tries = answers.groupby("taster")["correct"].agg(["sum", "size"]).to_numpy().T
        counts = int(correct.sum()), len(answers), len(tries)
        repeats = float(tries @ tries / tries.sum()) if np.ptp(tries) else None
        return cls(test, *counts, overdispersion(correct, tries), limit, repeats=repeats)

    @property
    def protocol(self) -> Protocol:
        return PROTOCOLS[self.test]

    @property
    def p_value(self) -> float:
        """Exact and one-sided, against guessing. Guesses are independent even where one person makes several."""
        return at_least(self.correct, self.of, self.protocol.guess)

    @property
    def below_guessing(self) -> bool:
        """Whether there are clearly fewer right answers than guessing gives, as there are with a wrong key."""
        return at_most(self.correct, self.of, self.protocol.guess) < LEVEL / 2

    @property
    def level(self) -> float:
        """The risk at each end of what is stated. A limit is tested on one side, and its bounds are one-sided too."""
        return LEVEL / 2 if self.limit is None else LEVEL

    def share_bounds(self, level: float = LEVEL / 2) -> tuple[float, float]:
        """Of the share of right answers: Clopper and Pearson's, or higher where `_p_under` cannot rule that out."""
        low, high = exact_interval(self.correct / self.dispersion, self.of / self.dispersion, 2 * level)
        if (self.people or self.of) < self.of and self._p_under(0) > level > self._p_under(1):
            most = inverse(lambda share: -self._p_under(share), -level, 1)
            high = max(high, self.protocol.share_correct(most))
        return low, high

    @property
    def d_prime(self) -> float:
        return self.protocol.d_prime(self.correct / self.of)

    @property
    def d_prime_interval(self) -> tuple[float, float]:
        """95%, and two-sided."""
        low, high = map(self.protocol.d_prime, self.share_bounds())
        return low, high

    @property
    def distinguishers(self) -> tuple[float, float, float]:
        """The percent of people who truly tell the products apart, and its bounds at `level`."""
        shares, guess = (
            np.array([self.correct / self.of, *self.share_bounds(self.level)]),
            self.protocol.guess,
        )
        value, low, high = (100 * np.maximum(shares - guess, 0) / (1 - guess)).tolist()
        return value, low, high

    @property
    def p_similar(self) -> float | None:
        """Exact and one-sided, against the `limit`; None without one, and 1 where the key is in doubt."""
        if self.limit is None:
            return None
        return 1.0 if self.below_guessing else self._p_under(self.limit / 100)

    def _p_under(self, distinguishers: float) -> float:
        """The p-value against this share of people telling the products apart.

        Repeats add no people: a few who all guess may simply have missed those who could tell. So the test also
        takes each person either to tell every time or to guess, and the weaker test stands.
        """
        share = self.protocol.share_correct(distinguishers)
        p_value = at_most(self.correct / self.dispersion, self.of / self.dispersion, share)
        people = max(round(self.of / self.repeats), 1) if self.repeats else self.people or self.of
        if people == self.of:
            return p_value
        telling = np.arange(int(people * self.correct / self.of + 1e-9) + 1)
        sure, chances = (
            telling * self.of / people,
            np.diff(special.bdtr(telling, people, distinguishers), prepend=0),
        )
        guessed = [at_most(max(self.correct - each, 0), self.of - each, self.protocol.guess) for each in sure]
        return max(p_value, float(chances @ guessed))


def demo() -> DifferenceTest:
    """A simulated triangle test: 36 people answer twice, on products that lie a d′ of 1 apart."""
    import pandas as pd

    right = np.random.default_rng(0).random(72) < PROTOCOLS["triangle"].correct(1)
    test = DifferenceTest.from_answers(
        "triangle", pd.DataFrame({"taster": np.arange(72) // 2, "correct": right}), 30
    )
    return replace(test, simulated=True)
