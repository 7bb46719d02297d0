"""Which families of descriptors go with liking, with the risk of a false finding shared out among the searches.

A measured family is tested across products, against the best that any family does when the products are shuffled.
A designed factor was set by the experimenter, and is tested within people.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
from scipy.special import chdtrc, stdtrit

from palate.arrays import Floats, Mask
from palate.insights.drivers.regression import Response
from palate.stats.significance import holm

SHUFFLES = 2000
MOST_STEPS, MOST_FAMILIES = 4, 60
AFTER_A_DESIGN = 4
"""Designed factors use up most of the risk, and leave this many times less for measured families."""
TO_SPARE = 10
INSIDE = 0.1
"""A best level counts only with this share of the products on each side of it."""


class Grade(IntEnum):
    unclear, likely, shown = range(3)


@dataclass(frozen=True)
class Risk:
    """The p-values below which a finding is shown, and likely."""

    shown: float
    likely: float

    def grade(self, chance: float) -> Grade:
        return Grade(int(chance < self.shown) + int(chance < self.likely))


LINE, BEND, CONTRAST = Risk(0.03, 0.10), Risk(0.005, 0.02), Risk(0.01, 0.04)
"""Of a panel's 5% and 20%: for the market's straight lines, its best levels, and what sets groups apart."""


@dataclass(frozen=True)
class Link:
    """A family that the search found. `dividing` where it sets groups apart, and `bent` where the middle is best."""

    family: int
    grade: Grade
    dividing: bool = False
    bent: bool = False


@dataclass(frozen=True, eq=False)
class Terms:
    """The families as columns over the products, standardised over the `tasted` ones.

    Attributes:
        values: each family's first component, but a `designed` factor stands for itself.
        components: the first components of them all, where those differ.
    """

    values: Floats
    designed: Mask
    tasted: Mask
    components: Floats | None = None

    @property
    def wholes(self) -> Floats:
        return self.values if self.components is None else self.components

    def of(self, family: int, held: Sequence[int] = (), bent: Sequence[int] = ()) -> Floats:
        """The family, then the squares of those `bent`, then those `held` fixed. Against a measured family each
        is held whole: one member would leave some of its effect for a bystander to claim."""
        others = self.values if self.designed[family] else self.wholes
        return np.c_[self.values[:, family], self.values[:, list(bent)] ** 2, others[:, list(held)]]

    def peak(self, family: int, rise: float, bend: float) -> float | None:
        """Where a parabola is highest, if that is well inside the tasted range."""
        low, high = np.quantile(self.values[self.tasted, family], [INSIDE, 1 - INSIDE])
        return -rise / (2 * bend) if bend < -1e-9 and low < -rise / (2 * bend) < high else None


def links(market: Response, groups: Sequence[Mask], terms: Terms, rng: np.random.Generator) -> list[Link]:
    """Everything found among the `MOST_FAMILIES` largest, the surest first.

    `groups` are the members of each, where people really differ.
    """
    designed = np.flatnonzero(terms.designed).tolist()
    measured = np.flatnonzero(~terms.designed)[:MOST_FAMILIES].tolist()
    alone = [market.fit(terms.of(family), within_people=True) for family in designed]
    chances = holm(np.array([line.chances()[0] if line else np.nan for line in alone]))
    found = [Link(family, LINE.grade(chance)) for family, chance in zip(designed, chances, strict=True)]
    found = [link if _stands_out(market, terms, link.family) else _at_most_likely(link) for link in found]
    held = [link.family for link in found if link.grade]
    found += [
        Link(*each)
        for each in _forward(market, terms, measured, held, LINE, AFTER_A_DESIGN if designed else 1, rng)
    ]
    found += _bends(market, terms, [link.family for link in found if link.grade])
    if groups:
        chances = holm(np.array([_divides(market, terms.of(family)) for family in designed]))
        found += [Link(family, CONTRAST.grade(p), True) for family, p in zip(designed, chances, strict=True)]
        held = [link.family for link in found if link.grade and link.dividing]
        contrasts = groups[:1] if len(groups) == 2 else groups
        for members in contrasts:
            steps = _forward(market.contrast(members), terms, measured, held, CONTRAST, len(contrasts), rng)
            found += [Link(*each, dividing=True) for each in steps]
    return sorted((link for link in found if link.grade), key=lambda link: -link.grade)


def _stands_out(market: Response, terms: Terms, family: int) -> bool:
    """Within people, any split of products that differ is real. Where a design has products to spare, a factor that
    is shown must also stand out from what the design leaves unexplained."""
    others = [other for other in np.flatnonzero(terms.designed).tolist() if other != family]
    curved = [each for each in (family, *others) if len(np.unique(terms.values[terms.tasted, each])) > 2]
    line = market.fit(terms.of(family, others, curved))
    return line is None or line.freedom < TO_SPARE or line.chances()[0] < LINE.shown


def _at_most_likely(link: Link) -> Link:
    return replace(link, grade=min(link.grade, Grade.likely))


def _forward(
    response: Response,
    terms: Terms,
    families: list[int],
    held: list[int],
    risk: Risk,
    searches: int,
    rng: np.random.Generator,
) -> Iterator[tuple[int, Grade]]:
    """The best family, then the best with that one held fixed, and so on. Each is no surer than the one before."""
    grade, held = Grade.shown, list(held)
    rows = response.times > 0
    root = np.sqrt(response.weights[rows])
    design = response.design(terms.wholes)[rows] * root[:, None]
    for step in range(MOST_STEPS):
        left = [family for family in families if family not in held]
        if not left:
            return
        known = np.linalg.qr(np.c_[root, design[:, held]])[0]
        candidates, liking = (
            _beyond(design[:, left], known),
            _beyond((response.means[rows] * root)[:, None], known),
        )
        best = left[int(np.abs(liking.T @ candidates).argmax())]
        if (line := response.fit(terms.of(best, held))) is None:
            return
        # As a correlation, the link is as strong as its p-value allows, which also counts the luck of who was asked.
        freedom = response.freedom - len(held) - 1
        score = -stdtrit(freedom, max(line.chances()[0] / 2, 1e-30))
        shuffled = _beyond(rng.permuted(np.repeat(liking, SHUFFLES, axis=1), axis=0), known)
        rivals = (
            np.abs(shuffled.T @ candidates).max(axis=1) >= score / np.hypot(score, np.sqrt(freedom)) - 1e-9
        )
        chance = (rivals.sum() + 1) / (SHUFFLES + 1) * searches * (2 if step else 1)
        if not (grade := min(grade, risk.grade(chance))):
            return
        yield best, grade
        held.append(best)


def _beyond(columns: Floats, known: Floats) -> Floats:
    """What the orthonormal `known` leave of each column, at unit length."""
    left = columns - known @ (known.T @ columns)
    return left / np.maximum(np.linalg.norm(left, axis=0), 1e-6)


def _bends(market: Response, terms: Terms, held: list[int]) -> list[Link]:
    chances = np.full(terms.values.shape[1], np.nan)
    for family, designed in enumerate(terms.designed[:MOST_FAMILIES]):
        others = [other for other in held if other != family]
        if line := market.fit(terms.of(family, others, [family]), within_people=designed):
            peaked = terms.peak(family, *line.slopes[:2]) is not None
            chances[family] = line.chances()[1] if peaked else 1
    return [Link(family, BEND.grade(chance), bent=True) for family, chance in enumerate(holm(chances))]


def _divides(market: Response, term: Floats) -> float:
    """The p-value that people's slopes on a term vary more than their ratings do in the average direction.
    Groups play no part: they were cut from these ratings, and would differ by that alone."""
    ratings, personal = market.ratings, market.personal()
    served = ratings.centred(term[ratings.product, 0])
    reach = np.bincount(ratings.consumer, served**2)
    squares = np.bincount(ratings.consumer, served * personal)[reach > 1e-9] ** 2 / reach[reach > 1e-9]
    noise = personal @ personal / (len(ratings) - len(ratings.sitting_sizes))
    return float(chdtrc(len(squares), squares.sum() / max(noise, 1e-9)))
