"""What is read off the g_cl map: Voronoi cells, the preference surface, arrows and ideal points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax

from palate.arrays import Floats, Ints
from palate.insights.drivers.families import families, numbers
from palate.insights.launch.first_choices import (
    among_the_best,
    counted_shares,
    on_the_shelf,
    predicted_shares,
)
from palate.insights.liking import liking
from palate.memo import once
from palate.models.fitted import Fitted
from palate.models.held_out_error import THREE_AXES
from palate.models.kernels import squared_distances
from palate.models.luaces import voronoi
from palate.models.luaces.embedding import Embedding
from palate.models.luaces.unfolding import SOLID
from palate.models.suite import pooled_map
from palate.stats.k_means import close_groups
from palate.stats.significance import HIGH, LOW, wilson
from palate.study.bands import levels_of
from palate.validation.scores import PairErrors

GRID = 60
SURFACE_REACH = 1.5
"""In bandwidths. Further than this from every tasted product, the surface is left blank."""
MOST_ARROWS = 6
LEAST_FIT = 0.5
"""A descriptor gets an arrow when its correlation with the plane is at least this."""
MOST_PRODUCT_CELLS = 16
"""More products than this are parted by a factor, where there is one."""
MOST_LEVELS = 8
SHORT_LEVEL = 4
LEAST_GAIN = 1.0
"""A third axis is offered when it gets this many more pairs in 100 right, beyond doubt."""
SHARE, COUNTED, PREDICTED = "Consumers (%)", "Rated it highest (%)", "Predicted first choice (%)"
OVERALL = "better liked overall"


@dataclass(frozen=True, eq=False)
class Cells:
    """`table` has each level's seed (`x`, `y`) and shares of consumers; `polygons` follow its rows.

    `COUNTED`, with its interval, and `PREDICTED` are shares of first choices. `SHARE` is of those who lie in the cell.
    It is no share of choices, as the map draws people of whom it knows little towards the crowd.
    """

    factor: str
    table: pd.DataFrame
    polygons: list[Floats]
    by_product: bool = False
    handicaps: Floats | None = None

    @property
    def is_counted(self) -> bool:
        """Whether there is nothing to predict, as where everyone tasted everything."""
        return self.table[COUNTED].equals(self.table[PREDICTED])

    @property
    def seeds(self) -> Floats:
        return self.table[["x", "y"]].to_numpy()

    def holding(self, places: Floats) -> Ints:
        return voronoi.holding(places, self.seeds, self.handicaps)

    def name(self, row: int) -> str:
        """A level that is a number or a code says little without its factor."""
        level = self.table["Level"][row]
        is_word = level[:1].isalpha() and len(level) > SHORT_LEVEL
        return level if self.by_product or is_word else f"{self.factor} {level}"


def percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.5 else f"{share:.0f}%"


def is_a_guess(fitted: Fitted) -> bool:
    """Whether the map was tested, and did not clearly beat guessing."""
    own = fitted.accuracy.models["map"]
    return own.percent + own.margin >= 50


def third_axis_gain(fitted: Fitted) -> PairErrors:
    """What a third axis gains on the same hidden pairs. It has no pairs where a third axis was not tried."""
    models = fitted.accuracy.models
    solid = models.get(THREE_AXES)
    return models["map"] - solid if solid and solid.pairs.any() else PairErrors.none(0)


def third_axis_pays(fitted: Fitted) -> bool:
    gain = third_axis_gain(fitted)
    return gain.percent >= LEAST_GAIN and gain.percent > gain.margin


def three_axes(fitted: Fitted) -> Embedding:
    """The pooled model's map with a third axis."""
    return pooled_map(fitted.suite.pooled, fitted.suite.usable, SOLID)


def frame(fitted: Fitted, margin: float = 0.08) -> tuple[Floats, Floats]:
    """The lower and upper corner of a box around everyone and everything, with that share of it to spare."""
    places = np.vstack([fitted.suite.embedding.consumers, fitted.suite.embedding.products])
    room = margin * max(float(np.ptp(places, axis=0).max()), 1e-3)
    return places.min(axis=0) - room, places.max(axis=0) + room


def level_cells(fitted: Fitted, factor: str, cuts: Sequence[float] | None = None) -> Cells:
    """The `cells` that are shown: the paper's plain ones on its own map, and else those that allow for scatter."""
    return cells(fitted, factor, cuts, fitted.settings.optimiser != "algorithm1")


def cells(fitted: Fitted, factor: str, cuts: Sequence[float] | None = None, scatter: bool = False) -> Cells:
    """A consumer in a level's cell is nearer to its average product than to any other level's (Luaces et al.).

    That flatters a level whose products lie all around people, and none among them. With `scatter`, each level is
    handicapped by its products' variance, so that its cell holds those who like its products best on average.

    Args:
        factor: a column of the products. A number is cut into bands, at `cuts` if they are given.

    Returns:
        Each level's place on the map, and its counted and predicted share of people, in percent.
    """
    levels = levels_of(fitted.study, factor, cuts)
    return _cells(fitted, str(levels.name), levels, scatter)


def product_cells(fitted: Fitted) -> Cells:
    """A consumer in a tasted product's cell is nearer to it than to any other."""
    ids = fitted.study.products.index
    levels = pd.Series(pd.Categorical(ids.where(fitted.ratings.tasted), ids), ids)
    return _cells(fitted, "product", levels, False, by_product=True)


def _cells(fitted: Fitted, factor: str, levels: pd.Series, scatter: bool, by_product: bool = False) -> Cells:
    suite = fitted.suite
    places = pd.DataFrame(suite.embedding.products, levels.index).groupby(levels, observed=True)
    seeds, people, sizes = places.mean().to_numpy(), suite.embedding.consumers[suite.usable], places.size()
    weight = fitted.weight[suite.usable]
    handicaps = places.var(ddof=0).sum(axis=1).to_numpy() if scatter else None
    share = np.bincount(voronoi.holding(people, seeds, handicaps), weight, len(seeds)) / weight.sum()
    level = levels.cat.remove_unused_categories().cat.codes.to_numpy(int)
    counted, voters = counted_shares(fitted, level)
    low, high = wilson(counted, np.full(len(counted), voters))
    table = pd.DataFrame({"Level": sizes.index.astype("str"), "Products": sizes.to_numpy()})
    estimate = liking(fitted.study, fitted.aspect)
    if estimate.people.min() == estimate.base or not estimate.comparable.all():
        predicted = counted
    else:
        predicted = on_the_shelf(fitted) if by_product else predicted_shares(fitted, level)
    shares = [counted, low, high, predicted, share]
    table[[COUNTED, LOW, HIGH, PREDICTED, SHARE]] = 100 * np.column_stack(shares)
    table[["x", "y"]] = seeds
    return Cells(factor, table, voronoi.cells(seeds, *frame(fitted), handicaps), by_product, handicaps)


def telling_factor(fitted: Fitted) -> str | None:
    """What to draw cells for at first: None for the products themselves, where they are few. Otherwise, the factor
    that best accounts for the products' places or, failing that, the descriptor."""
    study, places = fitted.study, fitted.suite.embedding.products
    if fitted.ratings.tasted.sum() <= MOST_PRODUCT_CELLS:
        return None

    def unexplained(name: str) -> float:
        levels = levels_of(study, name)
        means = pd.DataFrame(places, levels.index).groupby(levels, observed=True).transform("mean")
        return float(np.sum((places - means.to_numpy()) ** 2)) / max(len(places) - levels.nunique(), 1)

    counts = study.description.nunique()
    factors = [name for name in study.factors if 1 < counts[name] <= MOST_LEVELS]
    numeric = [name for name in study.descriptors if name not in study.factors and counts[name] > 1]
    return min(factors or numeric, key=unexplained, default=None)


@once
def first_cells(fitted: Fitted) -> Cells:
    factor = telling_factor(fitted)
    return product_cells(fitted) if factor is None else level_cells(fitted, factor)


def surface(
    fitted: Fitted, beaten: float = 0.75, within: tuple[Floats, Floats] | None = None
) -> pd.DataFrame:
    """Over y (rows) and x (columns): the percent of consumers who would rate a product there above that share of
    the tasted ones. It covers the `frame`, or the box `within`.

    It is a kernel average of the tasted products' own shares, and NaN far from them all. Distances alone would promise
    everyone for the empty middle, where no product was seen to please.
    """
    places, (low, high) = fitted.suite.embedding.products[fitted.ratings.tasted], within or frame(fitted)
    apart = np.sqrt(np.sort(squared_distances(places, places), axis=1)[:, 1])
    bandwidth = max(0.6 * np.median(apart), 0.05 * np.ptp(places, axis=0).max(), 1e-6)
    xs, ys = np.linspace(low, high, GRID).T
    squares = squared_distances(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2), places) / bandwidth**2
    shares = 100 * softmax(-squares / 2, axis=1) @ among_the_best(fitted, beaten)
    return pd.DataFrame(
        np.where(squares.min(axis=1) < SURFACE_REACH**2, shares, np.nan).reshape(GRID, GRID), ys, xs
    )


def arrows(fitted: Fitted) -> pd.DataFrame:
    """For each family of descriptors, the way that it rises, as long as its correlation with the plane."""
    tasted = numbers(fitted)[fitted.ratings.tasted]
    leads = tasted[list(families(tasted, fitted.study))]
    return _rises(fitted, leads).nlargest(MOST_ARROWS, "fit")


def directions(fitted: Fitted) -> pd.DataFrame:
    """The `arrows`, and the way that the whole market's liking rises, each by what it means."""
    overall = pd.DataFrame({OVERALL: (fitted.suite.market + fitted.tilt())[fitted.ratings.tasted]})
    described = arrows(fitted).rename(lambda name: name if ": " in name else f"more {name}")
    return pd.concat([_rises(fitted, overall), described])


def _rises(fitted: Fitted, tasted: pd.DataFrame) -> pd.DataFrame:
    """Regress each column on the plane, and keep the directions of those that fit it."""
    standard = ((tasted - tasted.mean()) / tasted.std(ddof=0)).fillna(0).to_numpy(float)
    places = fitted.suite.embedding.products[fitted.ratings.tasted]
    places = places - places.mean(axis=0)
    fit = (places @ np.linalg.lstsq(places, standard)[0]).std(axis=0)
    # A regression's gradient would swing towards the thinner axis.
    towards = standard.T @ places
    towards *= (fit / np.maximum(np.linalg.norm(towards, axis=1), 1e-12))[:, None]
    table = pd.DataFrame(towards, tasted.columns, ["x", "y"]).assign(fit=fit)
    return table[table["fit"] >= LEAST_FIT]


def group_places(fitted: Fitted) -> pd.DataFrame:
    """By group: the middle of its people (`x`, `y`), and its `share` of all consumers, in percent."""
    usable = fitted.suite.usable
    people = pd.DataFrame(fitted.suite.embedding.consumers[usable], columns=["x", "y"])
    places = people.groupby(fitted.membership.array[usable], observed=True).median()
    return places.assign(share=100 * fitted.shares)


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
    """The products in these people's order, beside the market's: by mean liking or, for one person, as predicted."""
    study, pooled = fitted.study, fitted.suite.pooled
    chosen = study.consumers.index.isin(consumers)
    ranks = {product: rank for rank, product in enumerate(liking(study, fitted.aspect).order, 1)}
    theirs = pd.Series(
        pooled.products.market + pooled.products.coordinates @ pooled.tastes[chosen].mean(axis=0)
    )
    if chosen.sum() > 1:
        order = liking(study, fitted.aspect, chosen).order
        theirs = pd.Series(-np.arange(len(order)), study.products.index.get_indexer(order)).reindex(
            theirs.index
        )
    table = pd.DataFrame(
        {
            "Product": study.products.index,
            "Their rank": theirs.rank(ascending=False, method="min").astype("Int64"),
            "Market's rank": study.products.index.map(ranks).astype("Int64"),
        }
    )
    factors = study.description[study.factors[:4]].drop(columns=table.columns, errors="ignore")
    return table.join(factors, on="Product").sort_values("Their rank", kind="stable")
