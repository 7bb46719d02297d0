"""Shares of first choice, for a shelf, the map and What if; and an untasted product's place on the map.

In each posterior draw a person tastes every product and picks the one that she likes most. The market's means are
the one estimate's, and the pooled model gives only how far she departs from them.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints
from palate.insights.launch.posterior_markets import DRAWS, Plausible, share_with_interval
from palate.insights.launch.prediction import Prediction
from palate.insights.launch.untasted import Forecaster
from palate.models.fitted import Fitted
from palate.study.scale_use import typical_spread

TASTINGS = DRAWS // 2
"""The first half of the plausible markets, in which a person's liking for single products counts as hers."""


def departures(plausible: Plausible, x: Floats | None = None, like: Ints | None = None) -> Iterator[Floats]:
    """For each draw, people by products: each one's rating less the market's mean, in rating points.

    It holds the noise of a tasting, as expected tastes alone would give the leader nearly everyone.
    """
    fitted = plausible.fitted
    rng, noise, unit = (
        fitted.rng("tastings"),
        np.sqrt(fitted.suite.pooled.noise),
        typical_spread(fitted.ratings),
    )
    for utility in islice(plausible.utilities(x, like), TASTINGS):
        yield unit * rng.normal(utility - utility.mean(axis=0), noise)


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


def first_choice_share(wins: Floats) -> tuple[float, float, float]:
    """The percent who choose a product, from tastings by people, with its exact 95% interval.

    Each tasting has fresh noise, so the spread between them holds the sampling of people already. The share is
    never taken as surer than a plain count of those people.
    """
    share, people = float(wins.mean()), wins.shape[1]
    spread = float(wins.mean(axis=1).var())
    return share_with_interval(wins, min(people, share * (1 - share) / spread) if spread else people)


def first_choices(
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
            for share in [first_choice_share(won[:, members, at])]
        ]
        for group, members in plausible.groups().items()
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
