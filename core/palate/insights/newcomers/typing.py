"""Typing new people into frozen groups, and the short test that does it with three or four products."""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from palate.arrays import Floats, Ints, Mask
from palate.errors import InputError, counted, listing
from palate.insights.group_means import means_of
from palate.insights.liking import liking
from palate.insights.newcomers.changes import product_changes
from palate.memo import once
from palate.models.fitted import Fitted
from palate.models.pooled.cuts import PROBIT, RatedTastes, described_by
from palate.models.pooled.estimate import among_tasted
from palate.models.pooled.mixture import Mixture
from palate.models.pooled.shared_taste import Panel
from palate.models.pooled.working_groups import mean_tastes
from palate.reading.study.conflicts import own_name
from palate.reading.vocabulary import fold
from palate.stats.k_means import nearest
from palate.study.rating_scale import other_scale
from palate.study.ratings import Ratings, normalised, typical_spread
from palate.study.study import Study
from palate.validation.splits import FOLDS, random_folds

USUAL_SPREAD_WORTH = 8
"""A newcomer's own spread of ratings is pulled toward the usual one, as if by this many degrees of freedom."""
SHORTEST, LONGEST, WORTH_A_FOURTH = 3, 4, 0.02
MOST_CANDIDATES, SIMULATED, FEWEST_COMPLETE = 16, 2000, 30
ONE_MARKET = "This analysis has no groups to type people into. Ask for some on the Segments page."


@dataclass(frozen=True, eq=False)
class Rule:
    """Scores that are linear in standardised ratings. A person's group has the highest.

    Attributes:
        weights: products by groups. They sum to 0, so a person's general level does not count.
        sharpness: groups by groups: the log odds in one unit of the lead of a person's own group over another.
    """

    weights: Floats
    offsets: Floats
    sharpness: Floats

    def probability(self, z: Floats) -> Floats:
        """People by groups."""
        scores = z @ self.weights + self.offsets
        return softmax(
            (scores - scores.max(axis=1, keepdims=True)) * self.sharpness[scores.argmax(axis=1)], axis=1
        )


@dataclass(frozen=True, eq=False)
class Frozen:
    """The groups as a rule for any set of products.

    Attributes:
        tastes: the prior of a newcomer's taste. Real segments are its parts, and she gets their posterior.
        centres: of working groups, of which she joins the nearest to her expected taste, as the panel did.
        noise: the variance of a rating about her taste.
        spread: the rating points in one unit of liking, for a typical person.
    """

    fitted: Fitted
    tastes: Mixture
    centres: Floats | None
    noise: float
    spread: float

    @staticmethod
    @once
    def of(fitted: Fitted) -> "Frozen":
        pooled, ratings, suite = fitted.suite.pooled, fitted.ratings, fitted.suite
        mixture, spread = pooled.mixture, typical_spread(ratings)
        if fitted.settings.method == "pooled" and len(mixture.shares) == fitted.n_segments:
            return Frozen(fitted, mixture, None, pooled.noise, spread)
        basis, labels = pooled.space.basis, suite.labels[suite.usable]
        panel = Panel(among_tasted(ratings), normalised(ratings)[0], basis)
        residuals = panel.residuals(suite.market[ratings.tasted]).among(suite.usable)
        tastes = RatedTastes.of(residuals, described_by(basis, pooled.space.kernels.x))
        centres, axes = mean_tastes(tastes.means, labels, labels >= 0), tastes.axes(fitted.n_segments - 1)
        # Working groups were cut on the leading axes alone, and the tree's clusters on none: take what fits these.
        centres = max(
            (centres @ axes @ axes.T, centres), key=lambda each: np.sum(nearest(tastes.means, each) == labels)
        )
        return Frozen(fitted, Mixture.single(tastes.spread.covariance), centres, tastes.spread.noise, spread)

    def rule(self, products: Ints, sittings: Ints | None = None) -> Rule:
        """Make the typing rule for ratings of these products, each about the level of its own sitting."""
        pooled, within = self.fitted.suite.pooled, self.tastes.within
        sittings = np.zeros(len(products), int) if sittings is None else sittings
        centring = np.eye(len(products)) - (sittings[:, None] == sittings) / np.bincount(sittings)[sittings]
        x, market = (
            centring @ pooled.products.coordinates[products],
            centring @ pooled.products.market[products],
        )
        covariance = x @ within @ x.T + self.noise * np.eye(len(products))
        if self.centres is None:
            means = market[:, None] + x @ self.tastes.centres.T
            weights = np.linalg.solve(covariance, means)
            offsets = np.log(self.tastes.shares) - np.sum(weights * means, axis=0) / 2
            return Rule(weights, offsets, np.ones((len(offsets),) * 2))
        gain = np.linalg.solve(covariance, x @ within)
        weights, normals = gain @ self.centres.T, self.centres[:, None] - self.centres
        errors = np.sqrt(np.maximum(np.vecdot(normals @ (within - gain.T @ x @ within), normals), 1e-24))
        return Rule(
            weights,
            -market @ weights - np.vecdot(self.centres, self.centres) / 2,
            PROBIT / errors * (errors > 1e-12),
        )

    def probability(self, ratings: Ratings, spread: float | None = None) -> Floats:
        """People by groups; NaN for someone who compared no two products. Those served alike share one rule."""
        squares = np.bincount(ratings.sitting, ratings.centred(ratings.value) ** 2).astype(float)
        own = standardising(squares, ratings.sitting_sizes, spread or self.spread)
        order = np.lexsort((ratings.product, ratings.sitting))
        order = order[ratings.sitting_sizes[ratings.sitting[order]] > 1]
        z, served = (ratings.centred(ratings.value) / own[ratings.sitting])[order], dict[bytes, list[Ints]]()
        product, sitting, person = ratings.product[order], ratings.sitting[order], ratings.consumer[order]
        for rows in (
            np.split(np.arange(len(order)), np.flatnonzero(np.diff(person)) + 1) if len(order) else ()
        ):
            served.setdefault(np.r_[product[rows], sitting[rows] - sitting[rows[0]]].tobytes(), []).append(
                rows
            )
        probability = np.full((ratings.shape[0], self.fitted.n_segments), np.nan)
        for alike in map(np.array, served.values()):
            rule = self.rule(product[alike[0]], sitting[alike[0]] - sitting[alike[0, 0]])
            probability[person[alike[:, 0]]] = rule.probability(z[alike])
        return probability


def standardising(squares: Floats, sizes: Ints | int, usual: float) -> Floats:
    """The spread to divide a sitting's ratings by, from their sum of squares about their mean."""
    return np.sqrt((squares + USUAL_SPREAD_WORTH * usual**2) / (sizes - 1 + USUAL_SPREAD_WORTH))


@dataclass(frozen=True, eq=False)
class Newcomers:
    """Another study's ratings, numbered by this one's products.

    Attributes:
        left_out: by product, those that moved, unless nobody could be typed without them.
        changes, moved: as `product_changes` gives them; empty on another scale.
        other_scale: says so, where they are on one. Their own usual spread is then used.
    """

    ratings: Ratings
    left_out: Mask
    changes: pd.DataFrame
    moved: list[str]
    other_scale: str | None
    warnings: list[str]

    @classmethod
    def of(cls, fitted: Fitted, study: Study) -> Self:
        if study.descriptive:
            raise InputError("There are no consumers' ratings to type people by.")
        aspect = own_name(study, fitted.aspect)
        ids = fitted.study.products.index
        tasted, rated = ids[fitted.ratings.tasted], study.rated(aspect)["product"].unique()
        known = {fold(name): name for name in tasted}
        names = {own: own if own in tasted else known[fold(own)] for own in rated if fold(own) in known}
        if not names:
            raise InputError(
                f"The study knows none of {listing(rated)}. Its products are {listing(tasted, 20)}."
            )
        coded, row = study.coded(aspect), ids.get_indexer(study.products.index.map(names))
        kept = coded.where(row[coded.product] >= 0)
        ratings = Ratings.collect(
            kept.consumer, kept.sitting, row[kept.product], kept.value, (coded.shape[0], len(ids))
        )
        mismatch = other_scale(fitted.study, fitted.aspect, study, aspect)
        warnings = _mismatches([own for own in rated if own not in names], aspect, fitted.aspect, mismatch)
        estimates = liking(fitted.study, fitted.aspect), liking(study, aspect)
        groups = means_of(fitted).means if fitted.n_segments > 1 else None
        changes, moved = (pd.DataFrame(), []) if mismatch else product_changes(*estimates, names, groups)
        return cls(
            ratings, ids.isin(moved) & (len(names) - len(moved) > 1), changes, moved, mismatch, warnings
        )

    @property
    def steady(self) -> Ratings:
        """The ratings without the products that moved, which would otherwise move people between groups."""
        return self.ratings.where(~self.left_out[self.ratings.product])

    @property
    def spread(self) -> float | None:
        return typical_spread(self.ratings) if self.other_scale else None


@dataclass(frozen=True, eq=False)
class Assigned:
    """`table` has each person's `consumer`, `group` and `probability`."""

    table: pd.DataFrame
    warnings: list[str]


def assign(fitted: Fitted, study: Study) -> Assigned:
    """Type the people of another study into the groups of `fitted`, without any product that has `moved`."""
    new = Newcomers.of(fitted, study)
    probability = Frozen.of(fitted).probability(new.steady, new.spread)
    idle = study.consumers.index[np.isnan(probability[:, 0])]
    warnings = [*new.warnings, *_warnings(new, idle, fitted.n_segments)]
    probability = np.ones_like(probability) if fitted.n_segments == 1 else probability
    group = pd.Series(np.array(fitted.names)[probability.argmax(axis=1)], dtype="str").mask(
        np.isnan(probability[:, 0])
    )
    table = pd.DataFrame(
        {"consumer": study.consumers.index, "group": group, "probability": probability.max(axis=1)}
    )
    return Assigned(table, warnings)


@dataclass(frozen=True, eq=False)
class ShortTest:
    """The few products that tell the groups apart best.

    Attributes:
        agreement: the share of people whom it types as the full test does, when they had no part in choosing it.
        guess: the same for putting everyone in the largest group.
        simulated: too few people tasted all the candidates, so the agreement is of people drawn from the model.
    """

    products: tuple[str, ...]
    rule: Rule
    spread: float
    agreement: float
    people: int
    guess: float
    simulated: bool


@once
def short_test(fitted: Fitted) -> ShortTest | None:
    """Add products greedily, from the best pair, by their agreement with the full typing.

    Returns:
        None for one market, or with no more products than a short test has.
    """
    tasted = np.flatnonzero(fitted.ratings.tasted)
    if fitted.n_segments == 1 or len(tasted) <= SHORTEST:
        return None
    frozen, scores = Frozen.of(fitted), fitted.suite.segment_scores[:, tasted]
    parting = (scores - scores.mean(axis=1, keepdims=True)).std(axis=0)
    candidates = np.sort(tasted[np.argsort(-parting, kind="stable")[:MOST_CANDIDATES]])
    values, labels, simulated = _tasters(frozen, candidates)
    known: dict[tuple[int, ...], Floats] = {}

    def right(chosen: tuple[int, ...]) -> Floats:
        """By person, 1 where it agrees; its probability for their group settles ties."""
        if chosen not in known:
            own = values[:, chosen] - values[:, chosen].mean(axis=1, keepdims=True)
            z = own / standardising(np.sum(own**2, axis=1), len(chosen), frozen.spread)[:, None]
            probability = frozen.rule(candidates[list(chosen)]).probability(z)
            known[chosen] = (probability.argmax(axis=1) == labels) + 0.01 * probability[
                np.arange(len(z)), labels
            ]
        return known[chosen]

    def best(people: np.ndarray) -> tuple[int, ...]:
        options: list[tuple[int, ...]] = list(combinations(range(len(candidates)), 2))
        held: tuple[int, ...] = ()
        while len(held) < min(LONGEST, len(candidates), len(tasted) - 1):
            longer = max(options, key=lambda each: right(each)[people].mean())
            if len(held) >= SHORTEST and (right(longer) - right(held))[people].mean() < WORTH_A_FOURTH:
                break
            held = longer
            options = [tuple(sorted((*held, more))) for more in range(len(candidates)) if more not in held]
        return held

    fold = random_folds(len(labels), FOLDS, fitted.rng("short test"))
    agreement = np.concatenate([right(best(fold != each))[fold == each] >= 1 for each in range(FOLDS)]).mean()
    chosen = candidates[list(best(fold >= 0))]
    products, guess = tuple(fitted.study.products.index[chosen]), np.bincount(labels).max() / len(labels)
    return ShortTest(
        products, frozen.rule(chosen), frozen.spread, float(agreement), len(labels), guess, simulated
    )


def _tasters(frozen: Frozen, products: Ints) -> tuple[Floats, Ints, bool]:
    """People by products, their groups, and whether they are simulated."""
    fitted, ratings, pooled = frozen.fitted, frozen.fitted.ratings, frozen.fitted.suite.pooled
    rows = pd.DataFrame({"person": ratings.consumer, "product": ratings.product, "value": ratings.value})
    table = rows[rows["product"].isin(products)].pivot_table("value", "person", "product").dropna()
    if len(table) >= min(FEWEST_COMPLETE, fitted.suite.usable.sum()):
        return table.to_numpy(), fitted.suite.labels[table.index], False
    rng = fitted.rng("typing")
    people = np.sort(rng.permutation(np.flatnonzero(fitted.suite.usable))[:SIMULATED])
    tastes = (
        pooled.posterior(ratings, people).draws(draws := SIMULATED // len(people), rng)
        + pooled.prior_means[people]
    )
    liked = fitted.suite.market[products] + np.concatenate(tastes) @ pooled.products.coordinates[products].T
    noise = np.sqrt(pooled.noise + pooled.products.unexplained[products])
    return frozen.spread * rng.normal(liked, noise), np.tile(fitted.suite.labels[people], draws), True


def _mismatches(unknown: list[str], aspect: str, expected: str, other_scale: str | None) -> list[str]:
    """How the newcomers' products, aspect and scale differ from the study's."""
    warnings = []
    if unknown:
        warnings.append(f"Left out, as the study's panel did not taste them: {listing(unknown)}.")
    if fold(aspect) != fold(expected):
        warnings.append(f'"{aspect}" was taken for the study\'s "{expected}".')
    if other_scale:
        warnings.append(
            f"{other_scale} People are typed by their own scale, and mean liking is not compared."
        )
    return warnings


def _warnings(new: Newcomers, idle: pd.Index, groups: int) -> list[str]:
    """`idle` are the people who compared no two of the study's products."""
    warnings = []
    if new.moved:
        moved = f"{listing(new.moved, len(new.moved))}, whose liking has changed since the study"
        warnings.append(
            f"People were typed without {moved}."
            if new.left_out.any()
            else f"People had to be typed with {moved}, so their groups are in doubt."
        )
    if groups == 1:
        warnings.append(ONE_MARKET)
    elif len(idle):
        warnings.append(
            f"{counted(len(idle), 'person', 'people')} rated fewer than two of the study's products, which is too "
            f"few for a group: {listing(idle)}."
        )
    return warnings
