"""Shares of first choice, for a shelf, the map and What if; and an untasted product's place on the map.

A person's first choice is the product that she rates highest. What she did not taste is drawn from the posterior: the
market's means are the one estimate's, and the pooled model gives only how far she departs from them.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
from scipy import sparse

from palate.arrays import Floats, Ints
from palate.insights.launch.posterior_markets import DRAWS, Plausible, percent_with_interval
from palate.insights.launch.prediction import Prediction
from palate.insights.launch.untasted import Forecaster
from palate.insights.liking import on_several_scales
from palate.models.fitted import Fitted
from palate.stats.anova import distinct
from palate.stats.significance import kish, ratio
from palate.study.ratings import normalised, typical_spread

TASTINGS = DRAWS // 2
"""The first half of the plausible markets, in which a person's liking for single products counts as hers."""


def departures(plausible: Plausible, x: Floats | None = None, like: Ints | None = None) -> Iterator[Floats]:
    """For each draw, people by products: each one's rating less the market's mean, in rating points.

    It holds the noise of a tasting, as expected tastes alone would give the leader nearly everyone. That noise is
    measured on the ratings as given: the model's own also holds the error in each sitting's spread.
    """
    fitted, rng = plausible.fitted, plausible.fitted.rng("tastings")
    unit = typical_spread(fitted.ratings)
    own = replace(fitted.ratings, value=_on_one_scale(fitted)).of_consumers(plausible.people)
    for utility in islice(plausible.utilities(x, like), TASTINGS):
        residuals = own.centred(own.value - unit * utility[own.consumer, own.product])
        noise = np.sqrt(residuals @ residuals / (len(own) - len(own.sitting_sizes)))
        yield rng.normal(unit * (utility - np.average(utility, 0, plausible.weight)), noise)


def _on_one_scale(fitted: Fitted) -> Floats:
    """The values of the ratings, with each sitting's spread taken out where that is all that they share."""
    study, ratings = fitted.study, fitted.ratings
    if study.ranked or on_several_scales(study, fitted.aspect):
        return normalised(ratings)[0] * typical_spread(ratings)
    return ratings.value


def tastings(plausible: Plausible, untasted: Sequence[str] = ()) -> Iterator[Floats]:
    """For each draw, people by the study's products: their ratings. An untasted one is predicted only if named."""
    fitted, forecaster = plausible.fitted, Forecaster.of(plausible.fitted.study, plausible.fitted.aspect)
    estimate, ids = forecaster.liking, fitted.study.products.index
    means = pd.DataFrame(
        np.nan_to_num(estimate.draws - estimate.draws.mean(axis=0)) + estimate.means.to_numpy(),
        columns=estimate.products,
    )
    for name in untasted:
        means[name] = forecaster.of_study(name).draws
    means = means.reindex(columns=ids)
    drawn = fitted.rng("shelf").permutation(means.fillna(estimate.means.mean()).to_numpy())[:TASTINGS]
    drawn += means.mean().fillna(estimate.means.mean()).to_numpy() - drawn.mean(axis=0)
    return (market + own for market, own in zip(drawn, departures(plausible), strict=True))


def given_ratings(fitted: Fitted, products: Ints, people: Ints | slice = slice(None)) -> Floats:
    """These people by these products: each one's mean rating, on one scale; NaN where she gave none."""
    ratings, values = fitted.ratings, _on_one_scale(fitted)
    total, count = (
        sparse.csc_array((each, (ratings.consumer, ratings.product)), ratings.shape)[:, products][
            people
        ].toarray()
        for each in (values, np.ones(len(values)))
    )
    return ratio(total, count).round(10)


def shelf_ratings(fitted: Fitted, products: Ints) -> tuple[Ints, Iterable[Floats]]:
    """Some people and, for each draw, their ratings of these products. A rating that was given stands.

    Where everyone tasted them all, there is one draw, and the model has no part.
    """
    ratings = fitted.ratings
    people, served = np.unique(ratings.consumer), np.isin(ratings.product, products)
    if served.any() and distinct(ratings.consumer[served], ratings.product[served]) == len(people) * len(
        set(products)
    ):
        return people, [given_ratings(fitted, products, people)]
    plausible, tasted = Plausible.of(fitted), fitted.ratings.tasted
    untasted = list(fitted.study.products.index[products[~tasted[products]]])
    own = given_ratings(fitted, np.arange(len(tasted)), plausible.people)
    low, high = (-np.inf, np.inf) if fitted.study.ranked else (np.nanmin(own), np.nanmax(own))

    def completed(drawn: Floats) -> Floats:
        level = np.nanmean(own - drawn, axis=1, keepdims=True)
        return np.where(
            np.isnan(own[:, products]), np.clip(drawn[:, products] + level, low, high), own[:, products]
        )

    return plausible.people, map(completed, tastings(plausible, untasted))


def first_of(ratings: Floats) -> Floats:
    """1 for the highest along the last axis, which ties share, and 0 for the others. A gap never wins."""
    best = ratings == np.fmax.reduce(ratings, axis=-1, keepdims=True)
    return best / np.maximum(best.sum(axis=-1, keepdims=True), 1)


def _modelled_share(wins: Floats, weight: Floats) -> tuple[float, float, float]:
    """The percent who choose a product that nobody tasted, from tastings by people, with its 95% interval.

    Each tasting has fresh noise, so the spread between them holds the sampling of people already. The share is
    never taken as surer than a plain count of those people.
    """
    by_draw, people = np.average(wins, 1, weight), kish(weight)
    share, spread = float(np.clip(by_draw.mean(), 0, 1)), float(by_draw.var())
    return percent_with_interval(
        share, min(people, share * (1 - share) / spread) if spread > 1e-18 else people
    )


def shares_against_rivals(
    plausible: Plausible,
    products: pd.DataFrame,
    like: Sequence[str | None],
    predictions: Sequence[Prediction],
    rivals: Sequence[str],
) -> dict[str, list[tuple[float, float, float]]]:
    """By group and product, the percent who would pick it over all the `rivals`, with a 95% interval.

    The market's lead over each rival is that of the `predictions`.

    Args:
        like: by product, the one of the study's that it is a form of, if any.
    """
    fitted = plausible.fitted
    forecaster, ids = Forecaster.of(fitted.study, fitted.aspect), fitted.study.products.index
    untasted = {
        name: forecaster.of_study(name).draws for name in rivals if name not in forecaster.liking.products
    }
    leads = np.array(
        [
            [each.draws - (untasted[name] if name in untasted else each.tasted[name]) for name in rivals]
            for each in predictions
        ]
    )
    drawn = fitted.rng("shelf").permutation(leads.shape[-1])
    against, wins = ids.get_indexer(pd.Index(rivals)), []
    for draw, own in zip(
        drawn, departures(plausible, _features(fitted, products), _rows(fitted, like)), strict=False
    ):
        old, new = np.split(own, [len(ids)], axis=1)
        lead = new[:, :, None] - old[:, None, against] + np.nan_to_num(leads[..., draw])
        wins.append((1 + np.sign(lead.min(axis=2).round(4))) / 2)
    won = np.array(wins)
    return {
        group: [
            (share[0], 0, 100) if each.blind else share
            for at, each in enumerate(predictions)
            for share in [_modelled_share(won[:, members, at], plausible.weight[members])]
        ]
        for group, members in fitted.among(plausible.people).items()
    }


def map_places(fitted: Fitted, products: pd.DataFrame, like: Sequence[str | None]) -> pd.DataFrame:
    """Place untasted products on the map. A form of a tasted one moves from that product's own place."""
    embedding, x, rows = fitted.suite.embedding, _features(fitted, products), _rows(fitted, like)
    moved = embedding.products[rows] + (x - fitted.suite.pooled.x[rows]) @ embedding.projection[:-1]
    places = np.where(rows[:, None] >= 0, moved, x @ embedding.projection[:-1] + embedding.projection[-1])
    return pd.DataFrame(places, products.index, ["x", "y"])


def _rows(fitted: Fitted, products: Sequence[str | None]) -> Ints:
    return fitted.study.products.index.get_indexer(pd.Index(products, dtype=object))


def _features(fitted: Fitted, products: pd.DataFrame) -> Floats:
    """As the pooled model takes them. Where it has a column for each expert, all move with their attribute's mean."""
    used = fitted.training.descriptors
    table = products.reindex(columns=used.columns)
    for trait in products.columns.difference(used.columns).intersection(fitted.study.traits):
        experts = [name for name in used.columns if name.startswith(f"{trait} (")]
        shift = products[trait] - fitted.study.description[trait].mean()
        table[experts] = used[experts].mean().to_numpy() + shift.to_numpy(float)[:, None]
    return fitted.training.prepared(table)


def counted_shares(fitted: Fitted, level: Ints) -> tuple[Floats, float]:
    """By level, the share of people who rated its products highest on average, with ties split; and their effective
    number.

    Args:
        level: of each of the study's products, from 0; -1 for those that do not count.
    """
    people = np.unique(fitted.ratings.consumer[level[fitted.ratings.product] >= 0])
    given = given_ratings(fitted, np.arange(len(level)))[people]
    return np.average(_best_level(given, level), 0, fitted.weight[people]), kish(fitted.weight[people])


def predicted_shares(fitted: Fitted, level: Ints) -> Floats:
    """The same shares if people tasted the same products again."""
    plausible = Plausible.of(fitted)
    gaps = 0 * given_ratings(fitted, np.arange(len(level)))[plausible.people]
    wins = np.mean([_best_level(each + gaps, level) for each in tastings(plausible)], axis=0)
    return np.average(wins, 0, plausible.weight)


def on_the_shelf(fitted: Fitted) -> Floats:
    """By tasted product, its share of first choice on a shelf of them all."""
    people, drawn = shelf_ratings(fitted, np.flatnonzero(fitted.ratings.tasted))
    return np.mean([np.average(first_of(each), 0, fitted.weight[people]) for each in drawn], axis=0)


def _best_level(ratings: Floats, level: Ints) -> Floats:
    """People by levels, from people by products with gaps."""
    members = sparse.csc_array(level[:, None] == np.arange(level.max() + 1), dtype=float)
    return first_of(ratio(np.nan_to_num(ratings) @ members, np.isfinite(ratings) @ members).round(10))


def among_the_best(fitted: Fitted, beaten: float) -> Floats:
    """By tasted product, the share of people who would rate it above that share of the tasted products."""
    plausible = Plausible.of(fitted)
    drawn = (ratings[:, fitted.ratings.tasted] for ratings in tastings(plausible))
    above = (each > np.quantile(each, beaten, axis=1, keepdims=True) for each in drawn)
    return np.mean([np.average(each, 0, plausible.weight) for each in above], axis=0)
