"""The g_cl map fitted to a table of utilities, which are far less noisy than the judgments behind them.

Least squares between each person's centred utilities and -a‖c - p‖². The strength a is the person's own and is not
drawn: it does not change their order of the products. Given the products, everyone's c and a have a closed form, so
L-BFGS moves only the products. The table comes as two thin factors and is never multiplied out.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy  # which loads its slower parts on first use
from scipy import linalg

from palate.arrays import Floats, Mask
from palate.convergence import unsettled
from palate.models.luaces.embedding import Embedding, oriented

PLANE, SOLID = 2, 3
PLACE_PENALTY = 0.01
"""On people's and products' distances from the middle alike. Without it, one of the two shrinks to a dot."""
STRAIGHT_PENALTY = 0.06
"""The same on a straight map, where people who share a taste would else stand far off from all the products."""
FOLD_GAIN = 0.04
"""A map may fold when it then holds this much more of the utilities' variance."""
STRENGTH_PENALTY = 0.03
LEAST_STRENGTH = 0.5
"""Strengths are held near 1 and above this, as a person of no strength would lie infinitely far away."""
DESCRIPTOR_RIDGE = 0.05
"""As a share of the descriptors' mean variance along their principal axes."""
START_SPREAD = 0.4
SEARCH = {"maxiter": 300, "ftol": 1e-4}


@dataclass(frozen=True, eq=False)
class Unfolding:
    """The problem of mapping the table `weights @ values.T`, whose rows are centred and whose mean square is 1 or 0.

    Attributes:
        straight: the products' places must be a linear function of their `values`.
    """

    weights: Floats
    values: Floats
    straight: bool = False

    @classmethod
    def of(cls, weights: Floats, values: Floats) -> "Unfolding":
        values = values - values.mean(axis=0)
        square = np.vdot(weights.T @ weights, values.T @ values) / (len(weights) * len(values))
        return cls(weights, values / np.sqrt(square) if square > 1e-20 else 0 * values)

    @property
    def penalty(self) -> float:
        return STRAIGHT_PENALTY if self.straight else PLACE_PENALTY

    @cached_property
    def span(self) -> Floats:
        return linalg.orth(self.values)

    def start(self, size: int, centred: bool) -> Floats:
        """Products along the table's leading directions or, if `centred`, those in which people differ."""
        people = (self.weights - centred * self.weights.mean(axis=0)) @ (self.values.T @ self.span)
        directions = self.span @ np.linalg.eigh(people.T @ people)[1][:, : -size - 1 : -1]
        padded = np.pad(directions, ((0, 0), (0, size - directions.shape[1])))
        return START_SPREAD * np.sqrt(len(padded)) * padded

    def people(self, products: Floats) -> Floats:
        """Everyone's best place beside these products."""
        people = self._best_people(_terms(products))[0]
        return people[:, :-1] / people[:, -1:]

    def misfit(self, products: Floats) -> float:
        """The share of the table's variance that a map with these products misses."""
        return self._best_people(_terms(products))[1]

    def _best_people(self, terms: Floats) -> tuple[Floats, float]:
        """Rows (ac, a) by ridge regression with a floor under a, and their mean squared error."""
        pull, gram = self.weights @ (self.values.T @ terms / len(terms)), terms.T @ terms / len(terms)
        inverse = np.linalg.inv(gram[:-1, :-1] + self.penalty * np.eye(len(gram) - 1))
        drag = inverse @ gram[-1, :-1]
        stiffness = STRENGTH_PENALTY + gram[-1, -1] - gram[-1, :-1] @ drag
        free = (STRENGTH_PENALTY + pull[:, -1] - pull[:, :-1] @ drag) / stiffness
        strength = np.maximum(free, LEAST_STRENGTH)[:, None]
        people = np.hstack([pull[:, :-1] @ inverse - strength * drag, strength])
        return people, 1 + float(np.vdot(people, people @ gram - 2 * pull)) / len(people)

    def stress(self, flat: Floats) -> tuple[float, Floats]:
        """The misfit of these places for the products with its penalties, and its gradient."""
        count, many = len(self.values), len(self.weights)
        products = flat.reshape(count, -1)
        products = products - products.sum(axis=0) / count
        terms = _terms(products)
        people, misfit = self._best_people(terms)
        moments, off_strength = people.T @ people / many, people[:, -1] - 1
        distances = moments[:-1, :-1].trace() + np.vdot(products, products) / count
        value = misfit + self.penalty * distances + STRENGTH_PENALTY * (off_strength @ off_strength) / many
        # The people are at their optimum, so their response to a moved product adds nothing to the gradient.
        slope = terms @ moments - self.values @ (self.weights.T @ people / many)
        gradient = (4 * slope[:, :-1] + (2 * self.penalty - 4 * slope[:, -1:]) * products) / count
        if self.straight:
            gradient = self.span @ (self.span.T @ gradient)
        return float(value), (gradient - gradient.sum(axis=0) / count).ravel()

    def products(self, size: int) -> Floats:
        """The best places found. The shared taste may take one of the axes, or leave them to how people differ and
        show as nearness to the middle; only a free plane is so short of room that both must be tried."""
        if not self.values.any():
            return np.zeros((len(self.values), size))
        starts = [
            self.start(size, False),
            *([self.start(size, True)] * (size == PLANE and not self.straight)),
        ]
        searches = [
            scipy.optimize.minimize(self.stress, start.ravel(), method="L-BFGS-B", jac=True, options=SEARCH)
            for start in starts
        ]
        best = min(searches, key=lambda found: found.fun)
        if best.nit >= SEARCH["maxiter"]:
            unsettled("the map")
        return best.x.reshape(-1, size)


def _terms(products: Floats) -> Floats:
    """(2p, -‖p‖²), centred: what (ac, a) weighs to give -a‖c - p‖², up to a constant for the person."""
    terms = np.hstack([2 * products, -np.vecdot(products, products)[:, None]])
    return terms - terms.sum(axis=0) / len(terms)


def _solved(free: Unfolding, size: int) -> tuple[Unfolding, Floats]:
    """Many products, left free, fold: the disliked ones go to both sides of the people, and alike ones may part.
    That lets a plane hold more of how tastes differ, but is harder to read, so it must earn its place."""
    if len(free.values) <= free.values.shape[1] + 1:
        return free, free.products(size)
    straight = replace(free, straight=True)
    places = straight.products(size)
    if (misfit := straight.misfit(places)) > FOLD_GAIN:
        folded = free.products(size)
        if free.misfit(folded) < misfit - FOLD_GAIN:
            return free, folded
    return straight, places


def _projection(x: Floats, places: Floats) -> Floats:
    """The ridge regression of centred places on descriptors; its last row is the constant."""
    left, spreads, right = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    ridge = DESCRIPTOR_RIDGE * np.sum(spreads**2) / max(len(spreads), 1) or 1.0
    slopes = right.T * (spreads / (spreads**2 + ridge)) @ (left.T @ places)
    return np.vstack([slopes, -x.mean(axis=0) @ slopes])


def unfolded(
    weights: Floats, values: Floats, x: Floats, usable: Mask, tasted: Mask, size: int = PLANE
) -> Embedding:
    """The map of the utilities `weights @ values.T`, in its fixed pose.

    The `usable` people and the `tasted` products shape it. Other products are placed by their descriptors `x`.
    """
    problem, places = _solved(Unfolding.of(weights[usable], values[tasted]), size)
    projection = _projection(x[tasted], places)
    products = x @ projection[:-1] + projection[-1]
    products[tasted] = places
    people = replace(problem, weights=weights).people(places)
    return oriented(Embedding("closeness", people, products, projection), np.flatnonzero(usable))
