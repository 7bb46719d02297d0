"""What is read off the g_cl map: Voronoi cells, the preference surface, arrows and ideal points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.insights.drivers.deciles import levels_of
from palate.insights.drivers.descriptor_families import families, numbers
from palate.models.fitted import Fitted
from palate.models.kernels import squared_distances
from palate.models.luaces import voronoi
from palate.stats.k_means import close_groups, nearest
from palate.stats.significance import HIGH, LOW, wilson

HOW_TO_READ = "People lie near the products that they like; only distances mean anything."
GRID = 60
SURFACE_PEOPLE = 1000
MOST_ARROWS = 6
LEAST_FIT = 0.5
"""A descriptor gets an arrow when its correlation with the plane is at least this."""


@dataclass(frozen=True, eq=False)
class Cells:
    """`table` has each level's seed (`x`, `y`) and its share of consumers; `polygons` follow its rows."""

    factor: str
    table: pd.DataFrame
    polygons: list[Floats]


def accuracy_sentence(fitted: Fitted) -> str:
    own, full = fitted.accuracy.models["map"], fitted.accuracy.models["pooled"]
    if np.isnan(own.margin):
        return "The panel is too small to test this map, so take it only as a picture of these ratings."
    if fitted.accuracy.held_out == "consumers":
        return (
            "People rated too few products to test their places on this map, so take it only as a picture of "
            "these ratings."
        )
    sentence = (
        f"This map orders {own.percent:.0f}% (± {own.margin:.{int(own.margin < 1)}f}) of unseen pairs wrongly"
    )
    if own.percent + own.margin >= 50:
        return f"{sentence}: no better than guessing, so read little into it."
    return f"{sentence}, against {full.percent:.0f}% for the full model and 50% for guessing."


def frame(fitted: Fitted) -> tuple[Floats, Floats]:
    """The lower and upper corner of a box around everyone and everything."""
    places = np.vstack([fitted.suite.embedding.consumers, fitted.suite.embedding.products])
    room = 0.08 * max(float(np.ptp(places, axis=0).max()), 1e-3)
    return places.min(axis=0) - room, places.max(axis=0) + room


def cells(fitted: Fitted, factor: str, cuts: Sequence[float] | None = None) -> Cells:
    """A consumer in a level's cell is nearer to its average product than to any other level's."""
    levels, embedding = levels_of(fitted.study, factor, cuts), fitted.suite.embedding
    places = pd.DataFrame(embedding.products, levels.index, ["x", "y"]).groupby(levels, observed=True)
    seeds, people = places.mean(), embedding.consumers[fitted.suite.usable]
    share = np.bincount(nearest(people, seeds.to_numpy()), minlength=len(seeds)) / len(people)
    low, high = wilson(share, np.full(len(share), len(people)))
    table = pd.DataFrame(
        {
            "Level": seeds.index.astype("str"),
            "Products": places.size().to_numpy(),
            "Consumers (%)": 100 * share,
        }
    )
    table = table.assign(
        **{LOW: 100 * low, HIGH: 100 * high}, x=seeds["x"].to_numpy(), y=seeds["y"].to_numpy()
    )
    return Cells(str(levels.name), table, voronoi.cells(seeds.to_numpy(), *frame(fitted)))


def surface(fitted: Fitted, beaten: float = 0.75) -> pd.DataFrame:
    """Over y (rows) and x (columns): the percent of consumers who would prefer a product there to
    that share of the study's products."""
    embedding, (low, high) = fitted.suite.embedding, frame(fitted)
    people = fitted.rng("surface").permutation(embedding.consumers[fitted.suite.usable])[:SURFACE_PEOPLE]
    bar = np.quantile(squared_distances(people, embedding.products), 1 - beaten, axis=1)
    xs, ys = np.linspace(low, high, GRID).T
    points = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    return pd.DataFrame(
        100 * (squared_distances(points, people) < bar).mean(axis=1).reshape(GRID, GRID), ys, xs
    )


def arrows(fitted: Fitted) -> pd.DataFrame:
    """For each family of descriptors, the way that it rises, as long as its correlation with the plane."""
    tasted = numbers(fitted)[fitted.ratings.tasted]
    leads = tasted[list(families(tasted, fitted.study))]
    standard = ((leads - leads.mean()) / leads.std(ddof=0)).to_numpy(float)
    places = fitted.suite.embedding.products[fitted.ratings.tasted]
    places = places - places.mean(axis=0)
    fit = (places @ np.linalg.lstsq(places, standard)[0]).std(axis=0)
    # A regression's gradient would swing towards the thinner axis.
    towards = standard.T @ places
    towards *= (fit / np.maximum(np.linalg.norm(towards, axis=1), 1e-12))[:, None]
    table = pd.DataFrame(towards, leads.columns, ["x", "y"]).assign(fit=fit)
    return table[table["fit"] >= LEAST_FIT].nlargest(MOST_ARROWS, "fit")


def ideal_points(fitted: Fitted) -> pd.DataFrame:
    """By segment: the place that its members like best on average, with 95% margins."""
    usable = fitted.suite.usable
    people = pd.DataFrame(fitted.suite.embedding.consumers[usable], columns=["x", "y"])
    grouped = people.groupby(fitted.membership.array[usable], observed=True)
    return grouped.mean().join(1.96 * grouped.sem().fillna(0).add_suffix("_margin"))


def neighbours(fitted: Fitted, kind: str, count: int) -> pd.Series:
    """Groups of `consumer`s or `product`s that lie close in the embedding (Luaces et al.), by id."""
    embedding, study = fitted.suite.embedding, fitted.study
    places, ids = (
        (embedding.consumers, study.consumers.index)
        if kind == "consumer"
        else (embedding.products, study.products.index)
    )
    labels, centres = close_groups(places, min(count, len(places)), fitted.rng("neighbours"))
    names = pd.Index([f"Neighbours {number + 1}" for number in range(len(centres))])
    return pd.Series(pd.Categorical.from_codes(labels, names, ordered=True), ids, name="neighbours")


def favourites(fitted: Fitted, consumers: Sequence[str]) -> pd.DataFrame:
    """Every product as these people rank it under the pooled model, beside the market's rank."""
    study, pooled = fitted.study, fitted.suite.pooled
    chosen = study.consumers.index.isin(consumers)
    liking = pd.Series(
        pooled.products.market + pooled.products.coordinates @ pooled.tastes[chosen].mean(axis=0)
    )
    table = pd.DataFrame(
        {
            "Product": study.products.index,
            "Their rank": liking.rank(ascending=False, method="min").astype(int),
            "Market's rank": pd.Series(fitted.suite.market).rank(ascending=False, method="min").astype(int),
        }
    )
    factors = study.description[study.factors[:4]].drop(columns=table.columns, errors="ignore")
    return table.join(factors, on="Product").sort_values("Their rank", kind="stable")
