"""Products that nobody has tasted: a changed one, or uploaded candidates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate import limits
from palate.arrays import Ints
from palate.errors import InputError, listing
from palate.insights.launch.posterior_markets import Plausible, share_with_interval
from palate.insights.launch.recipe import Recipe
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LOW

RIDGE = 0.05
"""Of a descriptor's variance: keeps the descriptors' covariance invertible when products are few."""
MOST_CANDIDATES = 500
NEAR, FAR = 0.01, 0.5
"""How far outside a descriptor's tasted range, as a share of it, is an extrapolation; and is anyone's guess."""
SHARE = "First choice (%)"


@dataclass(frozen=True, eq=False)
class Outlook:
    """How untasted products would fare.

    Attributes:
        table: by product and group, its rank among the tasted products (1 is best) and its share of
            first choices against the rivals, each with a 95% interval.
        places: by product, `x` and `y` on the map.
        extrapolation: by product, why it is unlike anything tasted; empty where it is not.
    """

    table: pd.DataFrame
    places: pd.DataFrame
    extrapolation: pd.Series
    finding: str
    notes: tuple[str, ...]


def adjustable(fitted: Fitted) -> pd.DataFrame:
    """The descriptors that the models use, for every product."""
    if not (used := list(dict.fromkeys(fitted.training.preparation.columns))):
        raise InputError(
            "A product that nobody tasted can be judged only by its descriptors, and this study has none. Add "
            "a products or experts table."
        )
    return fitted.training.descriptors[used]


def changed(
    fitted: Fitted, base: str, changes: Mapping[str, float | str], together: bool = True
) -> pd.DataFrame:
    """One row: `base` with these descriptors. `together` moves other numbers as they usually move with them."""
    table = adjustable(fitted)
    if unknown := [name for name in changes if name not in table] or (
        [base] if base not in table.index else []
    ):
        raise InputError(f"The study has no product or descriptor {listing(unknown)}.")
    row, numbers = table.loc[[base]].copy(), table[fitted.ratings.tasted].select_dtypes("number")
    if together and (moved := [name for name in changes if name in numbers]):
        start, spread = row[numbers.columns].iloc[0].fillna(numbers.mean()), numbers.std(ddof=0)
        standard = ((numbers - numbers.mean()) / spread).fillna(0)
        correlation = standard.T @ standard[moved] / len(standard)
        steps = np.array([(float(changes[name]) - start[name]) / spread[name] for name in moved])
        follow = correlation.to_numpy() @ np.linalg.solve(
            correlation.loc[moved] + RIDGE * np.eye(len(moved)), steps
        )
        row[numbers.columns] = [
            (start + follow * spread)
            .clip(np.fmin(numbers.min(), start), np.fmax(numbers.max(), start))
            .to_numpy()
        ]
    for name, value in changes.items():
        row[name] = value
    return row


def what_if(plausible: Plausible, base: str, variant: pd.DataFrame, rivals: Sequence[str]) -> Outlook:
    """The product as it is, beside the `variant` that `changed` gives."""
    fitted = plausible.fitted
    both = pd.concat([adjustable(fitted).loc[[base]], variant]).set_axis(["As it is", "What-if"])
    like = np.repeat(fitted.study.products.index.get_indexer(pd.Index([base])), 2)
    table, places, extrapolation = _outlook(plausible, both, like, rivals)
    now, then = (table[table["Product"] == name].iloc[0] for name in both.index)
    finding = (
        f'The changed "{base}" would rank about {then["Rank"]:.0f} of {_field(fitted, base)} in the '
        f"whole market (between {then['Best rank']:.0f} and {then['Worst rank']:.0f}), against "
        f"{now['Rank']:.0f} as it is."
    )
    return Outlook(table, places, extrapolation, finding, tuple(plausible.note()))


def recipe_outlook(plausible: Plausible, recipe: Recipe) -> Outlook | None:
    """The best recipe as a change to the nearest tasted product, against the best one.

    None where the models use other descriptors than the recipe does.
    """
    fitted = plausible.fitted
    if not set(recipe.values.index) <= set(fitted.training.preparation.columns):
        return None
    base = str(recipe.variables.table.index[recipe.surface.nearest(recipe.point)[0]])
    variant = changed(fitted, base, {str(name): value for name, value in recipe.values.items()})
    return what_if(plausible, base, variant, [recipe.best.over])


def _field(fitted: Fitted, base: str) -> int:
    """The tasted products, and `base` whether tasted or not."""
    return int((fitted.ratings.tasted | (fitted.study.products.index == base)).sum())


def rank_candidates(plausible: Plausible, candidates: pd.DataFrame, rivals: Sequence[str]) -> Outlook:
    """`candidates` is indexed by product. A descriptor that it lacks is taken as average, with a note."""
    known = adjustable(plausible.fitted)
    limits.check(len(candidates), MOST_CANDIDATES, "products", "The table of candidates")
    spelling = {name.casefold(): name for name in known.columns}
    candidates = candidates.rename(
        columns=lambda name: name if name in known else spelling.get(name.casefold(), name)
    )
    given = candidates.loc[:, ~candidates.columns.duplicated()].reindex(columns=known.columns)
    if given.isna().all(axis=None):
        raise InputError(
            "The candidates have none of the study's descriptors. Name their columns as in the study: "
            f"{listing(known.columns)}."
        )
    numeric = known.select_dtypes("number").columns
    if text := list(given[numeric].select_dtypes(exclude="number").columns):
        raise InputError(f"In the candidates, {listing(text)} must hold numbers, but holds text.")
    table, places, extrapolation = _outlook(plausible, given, np.full(len(given), -1), rivals)
    market = table[table["Group"] == table["Group"].iloc[0]].sort_values("Rank", kind="stable")
    far = _beyond(plausible.fitted, given, FAR).any(axis=1)
    finding = _best_candidate(market, int(plausible.fitted.ratings.tasted.sum()))
    notes = []
    if len(gaps := given.columns[given.isna().any()]):
        notes.append(
            f"Gaps in {listing(gaps)} take the tasted products' average, which intervals do not allow for."
        )
    if far.any():
        notes.append(
            f"The ratings say nothing about {listing(given.index[far])}, far outside what was tasted, which the "
            "map leaves off. Check the values."
        )
    order = far[market["Product"]].sort_values(kind="stable").index.rename("Product")
    table = table.set_index("Product").loc[order].reset_index()
    return Outlook(table, places[~far], extrapolation, finding, (*notes, *plausible.note()))


def _best_candidate(market: pd.DataFrame, tasted: int) -> str:
    """From the whole market's rows, best first. An extrapolation leads only where all are."""
    best = market.sort_values("Extrapolation", kind="stable").iloc[0]
    finding = (
        f'"{best["Product"]}" looks the best candidate: beside the {tasted} tasted products it would rank about '
        f"{best['Rank']:.0f} (between {best['Best rank']:.0f} and {best['Worst rank']:.0f})."
    )
    if best["Extrapolation"]:
        return f"{finding} It is an extrapolation."
    if len(higher := market.loc[market["Rank"] < best["Rank"], "Product"]):
        return f"{finding} Only by extrapolation would {listing(higher, 3)} do better."
    return finding


def _outlook(
    plausible: Plausible, products: pd.DataFrame, like: Ints, rivals: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    fitted, groups = plausible.fitted, plausible.groups()
    ids, x = fitted.study.products.index, fitted.training.prepared(products)
    if not rivals or not set(rivals) <= set(ids):
        raise InputError("Choose at least one of the study's products as a rival.")
    against = ids.get_indexer(pd.Index(rivals))
    others = (np.arange(len(ids)) != like[:, None]) & fitted.ratings.tasted
    ranks, wins = [], []
    for utility in plausible.utilities(x, like):
        old, new = np.split(utility, [len(ids)], axis=1)
        lead = np.round(new - old[:, against].max(axis=1, keepdims=True), 4)
        wins.append((1 + np.sign(lead)) / 2)
        ranks.append(
            [
                1 + ((old[rows].mean(axis=0) > new[rows].mean(axis=0)[:, None]) & others).sum(axis=1)
                for rows in groups.values()
            ]
        )
    won, extrapolation = np.array(wins), extrapolations(fitted, products)
    rank = np.quantile(ranks, [0.5, 0.025, 0.975], axis=0, method="nearest")
    rows = [
        (name, group, *rank[:, order, number], *share_with_interval(won[:, members, number]))
        for number, name in enumerate(products.index)
        for order, (group, members) in enumerate(groups.items())
    ]
    table = pd.DataFrame(
        rows, columns=["Product", "Group", "Rank", "Best rank", "Worst rank", SHARE, LOW, HIGH]
    )
    table["Extrapolation"] = (extrapolation != "").to_numpy().repeat(len(groups))
    far = _beyond(fitted, products, FAR).any(axis=1).to_numpy().repeat(len(groups))
    table.loc[far, ["Best rank", LOW, HIGH]] = 1, 0, 100
    table.loc[far, "Worst rank"] = 1 + others.sum(axis=1).repeat(len(groups))[far]
    embedding = fitted.suite.embedding
    moved = embedding.products[like] + (x - fitted.suite.pooled.x[like]) @ embedding.projection[:-1]
    places = np.where(like[:, None] >= 0, moved, x @ embedding.projection[:-1] + embedding.projection[-1])
    return table, pd.DataFrame(places, products.index, ["x", "y"]), extrapolation


def extrapolations(fitted: Fitted, products: pd.DataFrame) -> pd.Series:
    """Outside the tasted range on some descriptor, or further out than any tasted product is from the rest."""
    outside, x = _beyond(fitted, products, NEAR), fitted.training.prepared(products)
    known = fitted.suite.pooled.x[fitted.ratings.tasted]
    precision = np.linalg.inv(known.T @ known + RIDGE * len(known) / known.shape[1] * np.eye(known.shape[1]))
    leverage = np.vecdot(known @ precision, known)
    strange = np.vecdot(x @ precision, x) > (leverage / (1 - leverage)).max()
    reasons = ["a mix of descriptors unlike any tasted" if odd else "" for odd in strange.tolist()]
    for place, row in enumerate(outside.to_numpy()):
        if row.any():
            reasons[place] = f"outside the tasted range of {listing(outside.columns[row], 4)}"
    return pd.Series(reasons, products.index)


def _beyond(fitted: Fitted, products: pd.DataFrame, share: float) -> pd.DataFrame:
    """By product and descriptor: a level that nobody tasted, or outside the tasted range by this share of it."""

    def outside(new: pd.Series, tasted: pd.Series) -> pd.Series:
        if not pd.api.types.is_numeric_dtype(tasted):
            return new.notna() & ~new.isin(tasted)
        slack = share * (tasted.max() - tasted.min())
        return (new < tasted.min() - slack) | (new > tasted.max() + slack)

    known = adjustable(fitted)[fitted.ratings.tasted]
    return pd.DataFrame({name: outside(products[name], column) for name, column in known.items()})
