"""Regression of a group's liking on descriptors, with errors that allow for few products and for few people.

Liking is regressed product by product, since a descriptor has only as many values as there are products:
a thousand consumers of six chocolates are still six points. People's own slopes then add their variance.
"""

from dataclasses import dataclass

import numpy as np

from palate.arrays import Floats, Mask
from palate.stats.significance import two_sided
from palate.study.blocks import blocks
from palate.study.ratings import Ratings
from palate.study.scale_use import normalised

HALF_WEIGHT = 10
"""A product rated this many times counts half as much as one rated without end."""


@dataclass(frozen=True, eq=False)
class Line:
    slopes: Floats
    covariance: Floats
    freedom: int

    def scores(self) -> Floats:
        """Student's t for each term."""
        return self.slopes / np.sqrt(np.maximum(np.diag(self.covariance), 1e-18))

    def chances(self) -> Floats:
        return two_sided(self.scores(), self.freedom)


def comparable_liking(ratings: Ratings) -> Floats:
    """Ratings without each person's use of the scale, in the points of a typical person."""
    z, spread = normalised(ratings)
    return z * np.median(spread)


class Response:
    """The liking of some of the consumers."""

    def __init__(self, ratings: Ratings, liking: Floats, members: Mask) -> None:
        keep = members[ratings.consumer] & (ratings.sitting_sizes[ratings.sitting] > 1)
        self.ratings, self.liking = ratings.where(keep), liking[keep]
        self.times = np.bincount(self.ratings.product, minlength=ratings.shape[1])
        self.weights = self.times / (self.times + HALF_WEIGHT)
        self.means = self._by_product(self.liking)
        self.freedom = int(np.count_nonzero(self.times) - blocks(self.ratings).max() - 1) if keep.any() else 0

    def _by_product(self, values: Floats) -> Floats:
        return np.bincount(self.ratings.product, values, len(self.times)) / np.maximum(self.times, 1)

    def design(self, terms: Floats) -> Floats:
        """Products by terms: how each product stood against the others in the sittings that it was served in."""
        return self._served(terms)[1]

    def _served(self, terms: Floats) -> tuple[Floats, Floats]:
        served = self.ratings.centred(terms[self.ratings.product])
        return served, np.column_stack([self._by_product(column) for column in served.T])

    def fit(self, terms: Floats, within_people: bool = False) -> Line | None:
        """`terms` is products by terms. None where the design cannot tell them apart and leave an error.

        `within_people` asks about these very products, so that only the luck of who was asked counts.
        """
        ratings, freedom = self.ratings, self.freedom - terms.shape[1]
        if freedom < (0 if within_people else 1):
            return None
        served, design = self._served(terms)
        gram = design.T * self.weights @ design
        if np.linalg.eigvalsh(gram)[0] < 1e-6 * self.weights.sum():
            return None
        inverse = np.linalg.inv(gram)
        influence = design * self.weights[:, None] @ inverse
        slopes = self.means @ influence
        each = (influence / np.maximum(self.times, 1)[:, None])[ratings.product] * (
            self.liking - served @ slopes
        )[:, None]
        people = np.add.reduceat(each, np.flatnonzero(np.diff(ratings.consumer, prepend=-1)))
        if len(people) < 2:
            return None
        if within_people:
            return Line(slopes, people.T @ people * len(people) / (len(people) - 1), len(people) - 1)
        between_products = inverse * (self.weights @ (self.means - design @ slopes) ** 2) / freedom
        values, vectors = np.linalg.eigh(people.T @ people - each.T @ each)
        covariance = between_products + vectors * np.maximum(values, 0) @ vectors.T
        return Line(slopes, covariance, min(freedom, len(people) - 1))

    def contrast(self, members: Mask) -> "Response":
        """How much more these people like each product than the others do. What all agree on cancels out."""
        inside = members[self.ratings.consumer]
        side = (inside - inside.mean()) / max(inside.var(), 1e-9)
        return Response(self.ratings, side * self.personal(), np.ones_like(members))

    def personal(self) -> Floats:
        """The liking that the products' means leave unexplained."""
        return self.liking - self.ratings.centred(self.means[self.ratings.product])
