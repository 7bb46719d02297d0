"""The one estimate of how much each product is liked. Every finding about products is a view of it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri, softmax

from palate.arrays import Floats, Ints, Mask
from palate.errors import InputError
from palate.insights.adjusted_means import Adjusted, adjusted_means
from palate.memo import once
from palate.stats import cluster_robust
from palate.stats.letters import Letters
from palate.stats.ranks import RankTest, rank_test
from palate.stats.significance import HIGH, LEVEL, LOW, letters, margin, pair_threshold, ratio, told_apart
from palate.study.questionnaire import RANKS, RATINGS, Wording
from palate.study.rating_scale import scale_changes
from palate.study.ratings import Ratings
from palate.study.study import NO_WEIGHT, Study

DRAWS, MANY_PRODUCTS = 4000, 400
FEWEST_PEOPLE, SPARSE = 5, 20
"""Of one product: too few to rank it, and too few to trust the ANOVA's error."""
NO_DIFFERENCE = 0.2
"""The prior probability that the products hardly differ at all."""
SPREADS = np.r_[
    np.full(round(100 * NO_DIFFERENCE), 0.01),
    0.3 * np.tan(np.pi / 2 * np.linspace(0, 1, 2 * round(100 * (1 - NO_DIFFERENCE)) + 1)[1::2]),
]
"""How far products may truly differ, in units of the ratings' spread: equally likely points of the prior, which is
otherwise half-Cauchy."""
POWER = 0.8
UNLINKED = (
    "Some of these products were never ranked together, and ranks cannot compare them. Leave out all but one block on "
    "the Panel page, or have some people rank products of both."
)
DAY_EFFECT = 0.12
"""How far the level of one sitting may be from that of another, in the same units: about 0.2 points of nine."""


@dataclass(frozen=True, eq=False)
class Liking:
    """The mean liking of the tasted products, in rating points. Arrays follow the order of `products`.

    `adjusted` holds the least-squares means and their covariance, which regressions and tests of factors start
    from. `means` is what is shown and ranked. `draws` answers every question that begins "what is the chance".

    Attributes:
        ratings: those that it rests on.
        weight: by consumer, the survey weight.
        scale: the ends within which a figure is kept: as stated, or else the lowest and highest rating.
        ranked: the ratings are ranks, which average the same in every block. They count from the bottom, so that
            higher is liked more; `as_shown` turns them back.
    """

    aspect: str
    products: pd.Index
    ratings: Ratings
    weight: Floats
    adjusted: Adjusted
    scale: tuple[float, float]
    ranked: bool
    letters: Letters

    @cached_property
    def _plain(self) -> cluster_robust.Means:
        ratings = self.ratings
        return cluster_robust.means(
            self._product, ratings.consumer, ratings.value, self.weight[ratings.consumer]
        )

    @cached_property
    def _product(self) -> Ints:
        """By rating, its place in `products`."""
        return (np.cumsum(self.ratings.tasted) - 1)[self.ratings.product]

    @cached_property
    def plain(self) -> pd.Series:
        """The plain mean of each product's ratings."""
        return pd.Series(self._plain.mean, self.products)

    @cached_property
    def people(self) -> pd.Series:
        """How many people rated each product."""
        size = len(self.products)
        return pd.Series(
            np.bincount(pd.unique(self.ratings.consumer * size + self._product) % size), self.products
        )

    @cached_property
    def base(self) -> int:
        """How many people rated any."""
        return len(pd.unique(self.ratings.consumer))

    @cached_property
    def means(self) -> pd.Series:
        """The adjusted means. One that is less well known than the best known is shrunk toward the average.

        They keep the order of the posterior means. They are the plain means where everyone tasted everything, and
        are not shrunk where every product has `SPARSE` people or more: there the plain figure is the one to check.
        """
        if self.people.min() >= SPARSE:
            return pd.Series(np.clip(self.adjusted.means, *self.scale), self.products)
        weights, centres, kept = self._prior
        centre, share = weights @ centres, weights @ kept
        means = np.clip(self.adjusted.means, *self.scale)
        return pd.Series(centre + share / share.max() * (means - centre), self.products)

    @cached_property
    def _unbounded(self) -> Floats:
        """The adjusted means. One may lie beyond the scale, as does a product that won nearly all its pairs. Only where
        it rests on few people is that taken for noise."""
        means = self.adjusted.means
        return np.where(self.people.to_numpy() >= SPARSE, means, np.clip(means, *self.scale))

    @cached_property
    def interval(self) -> pd.DataFrame:
        """`LOW` and `HIGH`, the 95% interval of each of `means`, within the scale. Of a plain mean it is Student's,
        counting people; an adjusted mean's joins its robust error and `level_error`."""
        robust = self.adjusted.robust
        if self.is_plain:
            half_width = margin(self._plain.error, self._plain.people - 1)
        else:
            half_width = margin(np.sqrt(np.diag(robust.matrix).clip(0) + self.level_error**2), robust.df)
        return pd.DataFrame({LOW: self.means - half_width, HIGH: self.means + half_width}).clip(*self.scale)

    @cached_property
    def thin(self) -> pd.Series:
        """Whether each product was rated by too few people to be ranked among the others."""
        return self.people < min(FEWEST_PEOPLE, self.people.max() / 2)

    @cached_property
    def ranking(self) -> Ints:
        """Positions in `products`, best liked first, and after them any that are `thin`."""
        return np.lexsort(
            (-self._unbounded.round(10), -self.means.to_numpy().round(10), self.thin.to_numpy())
        )

    @cached_property
    def order(self) -> pd.Index:
        """The products in that order."""
        return self.products[self.ranking]

    @property
    def leader(self) -> str:
        return str(self.order[0])

    def best_of(self, products: Iterable[str]) -> str | None:
        """The best liked of these; None if nobody tasted any of them."""
        return next(iter(self.order[self.order.isin(list(products))]), None)

    @property
    def is_plain(self) -> bool:
        """Whether `means` are the plain means, as far as they are printed."""
        return bool((self.means - self.plain).abs().max() < 0.005)

    @property
    def testable(self) -> bool:
        """Whether enough people rated for any interval or probability."""
        return self.adjusted.robust.df > 0

    @cached_property
    def comparable(self) -> Mask:
        """Products by products. Ranks say nothing about products that never met."""
        return (self.adjusted.block[:, None] == self.adjusted.block) | (not self.ranked)

    @property
    def leaders(self) -> list[str]:
        """The `leader` or, where some products cannot be compared, the best of each set that can."""
        block = pd.Series(self.adjusted.block * self.ranked, self.products)[self.order]
        return list(block.drop_duplicates().index)

    def require_linked(self, products: Iterable[str]) -> None:
        """Refuse work that would compare products which cannot be."""
        rows = self.products.isin(list(products))
        if not self.comparable[np.ix_(rows, rows)].all():
            raise InputError(UNLINKED)

    @cached_property
    def lettering(self) -> pd.Series | None:
        """The letters of `apart`, in `order`. Products that cannot be compared share none."""
        by_block = np.argsort(self.adjusted.block[self.ranking] * self.ranked, kind="stable")
        rows = self.ranking[by_block]
        marks = letters((self.apart | ~self.comparable)[np.ix_(rows, rows)]) if self.testable else None
        return pd.Series([marks[at] for at in by_block.argsort()], self.order) if marks else None

    @cached_property
    def apart(self) -> Mask:
        """Products by products: significantly different, by the test of `letters` on the ANOVA's error.

        Where each product had a few tasters of its own, one error for all would let those who use the whole scale
        part products by themselves, so the robust error must agree. Ranks get Nemenyi's test, once Friedman's has
        found a difference.
        """
        if self.ranked:
            return self.rank_test.apart & (self.rank_test.p < LEVEL)
        fit, sparse = self.adjusted, self.people.median() < min(SPARSE, self.base / 2)
        errors = [fit.pooled, fit.robust] if sparse and self._within_people else [fit.pooled]
        return np.logical_and.reduce(
            [self.comparable, *(told_apart(fit.means, e.matrix, e.df, self.letters) for e in errors)]
        )

    @cached_property
    def rank_test(self) -> RankTest:
        """Friedman's test, or the form of it that the design needs, on ranks within sittings.

        Someone who met a product several times counts once, by their overall order.
        """
        ratings = self.ratings
        rows = pd.DataFrame({"block": ratings.consumer, "product": ratings.product, "value": ratings.value})
        if self.repeated:
            rows["value"] = ratings.centred(rows["value"].groupby(ratings.sitting).rank().to_numpy())
            rows = rows.groupby(["block", "product"], as_index=False).mean().round(10)
        else:
            rows["block"] = ratings.sitting
        block, product = (pd.factorize(rows[key], sort=True)[0] for key in ("block", "product"))
        person = rows["block"] if self.repeated else ratings.consumer
        return rank_test(block, product, rows["value"].to_numpy(), self.weight[person])

    @property
    def repeated(self) -> bool:
        """Whether anyone rated a product in more than one sitting."""
        return bool(self.people.sum() < len(self.ratings))

    @cached_property
    def detectable(self) -> float:
        """The gap that the letters' test would find four times in five, for a typical pair; NaN unless `testable`."""
        pooled, size = self.adjusted.pooled, len(self.products)
        if not self.testable or size < 2:
            return np.nan
        own = np.diag(pooled.matrix)
        variance = np.median((own[:, None] + own - 2 * pooled.matrix)[np.triu_indices(size, 1)])
        return float(
            (pair_threshold(self.letters, size, pooled.df) + ndtri(POWER)) * np.sqrt(max(variance, 0))
        )

    @property
    def wording(self) -> Wording:
        return RANKS if self.ranked else RATINGS

    @property
    def pairwise_test(self) -> str:
        """The name of the test behind `apart`."""
        return "Nemenyi's test at 95%" if self.ranked else str(self.letters)

    def as_shown(self, values: pd.Series) -> pd.Series:
        """Means as the user knows them: ratings as they are, and ranks with 1 as the best."""
        return self.scale[1] + 1 - values if self.ranked else values

    @cached_property
    def spread(self) -> float:
        """The standard deviation of the ratings: within sittings, unless each person tasted one product."""
        ratings = self.ratings
        values = ratings.centred(ratings.value) if self._within_people else ratings.value
        return float(np.sqrt(np.cov(values, aweights=self.weight[ratings.consumer], ddof=0)))

    @cached_property
    def level_error(self) -> float:
        """The standard error of the panel's general level, which the covariances and `draws` leave out."""
        people, person = np.unique(self.ratings.consumer, return_inverse=True)
        levels = np.bincount(person, self.ratings.value) / np.bincount(person)
        return float(cluster_robust.means(0 * people, people, levels, self.weight[people]).error[0])

    @cached_property
    def draws(self) -> Floats:
        """Draws by products, from the posterior of the true means: all NaN unless `testable`.

        The highest of many means owes some of its lead to luck, so each draw shrinks them toward each other, by a
        spread of true means that is itself drawn. The seed is fixed, so that every view reports the same
        probability.
        """
        size, robust = len(self.products), self.adjusted.robust
        if not self.testable:
            return np.full((DRAWS, size), np.nan)
        rng, (weights, centres, kept) = np.random.default_rng(0), self._prior
        half = rng.normal(size=(DRAWS // 2, size)) @ _root(robust.matrix + self._day_covariance).T
        half *= np.sqrt(robust.df / rng.chisquare(robust.df, (DRAWS // 2, 1)))
        drawn = np.searchsorted(np.cumsum(weights), (np.arange(DRAWS // 2) + 0.5) / (DRAWS // 2))
        middle = centres[drawn, None] + kept[drawn] * (self._unbounded - centres[drawn, None])
        noise = np.sqrt(kept[drawn]) * half
        return np.concatenate([middle + noise, middle - noise])

    def probability_best(self, among: Iterable[str] | None = None) -> pd.Series:
        """By product, the probability that it is the best liked of those `among`; by default, of all.

        NaN where they cannot all be compared.
        """
        rows = np.flatnonzero(self.products.isin(list(self.products if among is None else among)))
        if not self.testable or not self.comparable[np.ix_(rows, rows)].all():
            return pd.Series(np.nan, self.products[rows])
        draws = self.draws[:, rows].round(10)
        best = draws == draws.max(axis=1, keepdims=True)
        return pd.Series((best / best.sum(axis=1, keepdims=True)).mean(axis=0), self.products[rows])

    def probability_above(self, product: str, other: str) -> float:
        """The posterior probability that `product` is liked more than `other`."""
        return float(self.probability_best([product, other])[product])

    @property
    def _within_people(self) -> bool:
        return bool(self.ratings.sitting_sizes.max() > 1)

    @cached_property
    def _day_covariance(self) -> Floats:
        """Blocks that no sitting links may differ by the day, which no number of people averages away."""
        block = self.adjusted.block
        unlinked = block.any() and self._within_people
        return (block[:, None] == block) * (unlinked * DAY_EFFECT * self.spread) ** 2

    @cached_property
    def _prior(self) -> tuple[Floats, Floats, Floats]:
        """For each of `SPREADS`: its posterior weight, the products' common mean, and how much of each product's
        distance from that is kept."""
        means, size = self.adjusted.means, len(self.products)
        noise = np.diag(self.adjusted.pooled.matrix) * ratio(size, size - 1)  # they are about their own mean
        if not self.testable or not (noise > 1e-18 * np.abs(means).max() ** 2).all():
            return np.ones(1), np.array([means.mean()]), np.ones((1, size))
        real = (SPREADS[:, None] * self.spread) ** 2
        precision = 1 / (real + noise)
        centres = precision @ means / precision.sum(axis=1)
        misfit = (precision * (means - centres[:, None]) ** 2).sum(axis=1)
        fit = np.log(precision).sum(axis=1) - np.log(precision.sum(axis=1)) - misfit
        return softmax(fit / 2), centres, real * precision


def _root(covariance: Floats) -> Floats:
    """R with R Rᵀ equal to a singular covariance. For many products, Cholesky's with a slight ridge is far quicker."""
    if len(covariance) > MANY_PRODUCTS and (ridge := 1e-9 * covariance.max()):
        return np.linalg.cholesky(covariance + ridge * np.eye(len(covariance)))
    variances, axes = np.linalg.eigh(covariance)
    return axes * np.sqrt(np.maximum(variances, 0))


def liking(study: Study, aspect: str | None = None, among: Mask | None = None) -> Liking:
    """Estimate the products' mean liking on one aspect.

    Args:
        among: by row of `study.consumers`, the people of a group; by default everyone.
    """
    return mean_answers(study, study.liking_aspect(aspect), among)


def mean_answers(study: Study, question: str, among: Mask | None = None) -> Liking:
    """The same estimate for any answer on a scale, such as an intensity."""
    return study.memo(_estimate, study, question) if among is None else _estimate(study, question, among)


def _estimate(study: Study, question: str, among: Mask | None = None) -> Liking:
    everyone, weight = study.answers_to(question), study.weight.to_numpy()
    ranked = study.ranked and question in study.aspects
    low, high = study.scales.get(question) or (
        everyone.value.min(initial=np.inf),
        everyone.value.max(initial=-np.inf),
    )
    if ranked and len(everyone):
        low, high = 1, everyone.sitting_sizes.max()
        places = pd.Series(everyone.value).groupby(everyone.sitting).rank(ascending=False)
        everyone = replace(everyone, value=high + 1 - places.to_numpy())
    ratings = everyone if among is None else everyone.where(among[everyone.consumer])
    if not len(ratings):
        raise InputError(f'Nobody who is left in the study rated "{question}". Choose another aspect.')
    if not (counting := weight[ratings.consumer] > NO_WEIGHT).all():
        kept = ratings.where(counting)
        ratings = kept if np.array_equal(kept.tasted, ratings.tasted) else ratings
    rescale = question in study.aspects and not ranked and on_several_scales(study, question)
    return Liking(
        question,
        study.products.index[ratings.tasted].rename("Product"),
        ratings,
        weight,
        adjusted_means(ratings, weight, rescale),
        (float(low), float(high)),
        ranked,
        study.letters,
    )


@once
def on_several_scales(study: Study, aspect: str) -> bool:
    return scale_changes(study.rated(aspect), aspect)
