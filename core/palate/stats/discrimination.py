"""Thurstonian models of difference tests (Ennis 1993; Ennis, Ennis, Yip and O'Mahony 1998)."""

from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass
from math import inf, sqrt

import numpy as np
from scipy import special
from scipy.special import ndtr

_Z, _WEIGHTS = np.polynomial.hermite_e.hermegauss(80)
_WEIGHTS = _WEIGHTS / _WEIGHTS.sum()
LARGEST_D_PRIME = 30


@dataclass(frozen=True)
class Protocol:
    """One kind of test.

    Attributes:
        correct: its psychometric function: the probability of a right answer, given d′.
        orders: every serving order of the products A and B, each with the place of the right answer.
        task: what a taster is asked.
    """

    title: str
    guess: float
    correct: Callable[[float], float]
    orders: dict[str, int]
    task: str

    def d_prime(self, share: float) -> float:
        """Invert the psychometric function: 0 at guessing or below, and infinite where everyone is right."""
        if share <= self.guess + 1e-9 or share >= 1:
            return inf if share >= 1 else 0.0
        return inverse(self.correct, share, LARGEST_D_PRIME)

    def share_correct(self, distinguishers: float) -> float:
        """The share of right answers, where this share truly tell the products apart and the rest guess."""
        return self.guess + distinguishers * (1 - self.guess)


def inverse(rising: Callable[[float], float], value: float, most: float, steps: int = 2**44) -> float:
    """Where a rising function on [0, most] reaches a value, by bisection. SciPy's solvers are slow to load."""
    return most / steps * bisect(range(steps), value, key=lambda step: rising(most / steps * step))


def _triangle(d: float) -> float:
    return float(1 - special.ncfdtr(1, 1, 2 * d**2 / 3, 3))


def _tetrad(d: float) -> float:
    return float(1 - 2 * _WEIGHTS @ (2 * ndtr(_Z) * ndtr(_Z - d) - ndtr(_Z - d) ** 2))


def _duo_trio(d: float) -> float:
    first, second = ndtr(d / sqrt(2)), ndtr(d / sqrt(6))
    return float(1 - first - second + 2 * first * second)


PROTOCOLS = {
    "triangle": Protocol(
        "Triangle",
        1 / 3,
        _triangle,
        {"AAB": 2, "ABA": 1, "BAA": 0, "BBA": 2, "BAB": 1, "ABB": 0},
        "Which sample is the odd one?",
    ),
    "tetrad": Protocol(
        "Tetrad",
        1 / 3,
        _tetrad,
        {"AABB": 1, "ABAB": 2, "ABBA": 3, "BBAA": 1, "BABA": 2, "BAAB": 3},
        "Sort the samples into two like pairs. Which goes with the first?",
    ),
    "duo-trio": Protocol(
        "Duo-trio",
        1 / 2,
        _duo_trio,
        {"AAB": 1, "ABA": 2, "BBA": 1, "BAB": 2},
        "The first sample is the reference. Which other is the same?",
    ),
    "2-afc": Protocol(
        "2-AFC",
        1 / 2,
        lambda d: float(ndtr(d / sqrt(2))),
        {"AB": 1, "BA": 0},
        "Which sample is stronger? B is the one expected to be.",
    ),
    "3-afc": Protocol(
        "3-AFC",
        1 / 3,
        lambda d: float(_WEIGHTS @ ndtr(_Z + d) ** 2),
        {"AAB": 2, "ABA": 1, "BAA": 0},
        "Which sample is strongest? B is the one expected to be.",
    ),
}


def at_least(correct: float, tries: float, share: float) -> float:
    """The binomial probability of this many right answers or more. The counts need not be whole."""
    return float(special.betainc(correct, tries - correct + 1, share)) if correct > 0 else 1.0


def at_most(correct: float, tries: float, share: float) -> float:
    return at_least(tries - correct, tries, 1 - share)


def overdispersion(correct: np.ndarray, tries: np.ndarray) -> float:
    """How many times the binomial variance the total has, where people answer repeatedly and differ in skill.

    It is the cluster-robust variance over the binomial one, kept from 1 to the usual number of tries (Brockhoff and
    Schlich 1998).
    """
    share, most = correct.sum() / tries.sum(), float(tries @ tries / tries.sum())
    if len(tries) < 2 or not 0 < share < 1:
        return most
    variance = np.sum((correct - share * tries) ** 2) * len(tries) / (len(tries) - 1)
    return float(np.clip(variance / (tries.sum() * share * (1 - share)), 1, most))
