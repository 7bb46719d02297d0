"""Products that nobody has tasted: a changed one, or uploaded candidates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate import limits
from palate.arrays import Floats, Ints
from palate.errors import InputError, listing
from palate.insights.plausible import Plausible, share_with_interval
from palate.insights.significance import HIGH, LOW
from palate.models.fitted import Fitted

RIDGE = 0.05
"""Of a descriptor's variance: keeps the descriptors' covariance invertible when products are few."""
MOST_CANDIDATES = 500
SHARE = "First choice (%)"


@dataclass(frozen=True, eq=False)
class Outlook:
    """Attributes:
    table: by product and group, its rank among the study's products (1 is best) and its share of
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
    if unknown := [name for name in changes if name not in table] or [base] * (base not in table.index):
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
        f'The changed "{base}" would rank about {then["Rank"]:.0f} of {len(fitted.study.products)} in the '
        f"whole market (between {then['Best rank']:.0f} and {then['Worst rank']:.0f}), against "
        f"{now['Rank']:.0f} as it is."
    )
    return Outlook(table, places, extrapolation, finding, tuple(plausible.note()))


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
    best = market.iloc[0]
    finding = (
        f'"{best["Product"]}" looks the best candidate: it would rank about {best["Rank"]:.0f} among the '
        f"study's {len(known)} products (between {best['Best rank']:.0f} and {best['Worst rank']:.0f})."
    ) + " It is an extrapolation." * bool(extrapolation[best["Product"]])
    gaps = given.columns[given.isna().any()]
    notes = [
        f"Gaps in {listing(gaps)} are filled with the tasted products' average, which the intervals do not "
        "allow for."
    ] * (len(gaps) > 0)
    table = table.set_index("Product").loc[market["Product"]].reset_index()
    return Outlook(table, places, extrapolation, finding, (*notes, *plausible.note()))


def _outlook(
    plausible: Plausible, products: pd.DataFrame, like: Ints, rivals: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    fitted, groups = plausible.fitted, plausible.groups()
    ids, x = fitted.study.products.index, fitted.training.prepared(products)
    if not rivals or not set(rivals) <= set(ids):
        raise InputError("Choose at least one of the study's products as a rival.")
    against = ids.get_indexer(pd.Index(rivals))
    others = np.arange(len(ids)) != like[:, None]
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
    won, extrapolation = np.array(wins), _extrapolation(fitted, products, x)
    rank = np.quantile(ranks, [0.5, 0.025, 0.975], axis=0, method="nearest")
    rows = [
        (
            name,
            group,
            *rank[:, order, number],
            *share_with_interval(won[:, members, number]),
            bool(extrapolation[name]),
        )
        for number, name in enumerate(products.index)
        for order, (group, members) in enumerate(groups.items())
    ]
    table = pd.DataFrame(
        rows,
        columns=["Product", "Group", "Rank", "Best rank", "Worst rank", SHARE, LOW, HIGH, "Extrapolation"],
    )
    embedding = fitted.suite.embedding
    moved = embedding.products[like] + (x - fitted.suite.pooled.x[like]) @ embedding.projection[:-1]
    places = np.where(like[:, None] >= 0, moved, x @ embedding.projection[:-1] + embedding.projection[-1])
    return table, pd.DataFrame(places, products.index, ["x", "y"]), extrapolation


def _extrapolation(fitted: Fitted, products: pd.DataFrame, x: Floats) -> pd.Series:
    """Outside the tasted range on some descriptor, or further out than any tasted product is from the rest."""
    tasted = adjustable(fitted)[fitted.ratings.tasted]
    outside = pd.DataFrame({name: _outside(products[name], column) for name, column in tasted.items()})
    known = fitted.suite.pooled.x[fitted.ratings.tasted]
    precision = np.linalg.inv(known.T @ known + RIDGE * len(known) / known.shape[1] * np.eye(known.shape[1]))
    leverage = np.vecdot(known @ precision, known)
    strange = np.vecdot(x @ precision, x) > (leverage / (1 - leverage)).max()
    reasons = [
        (
            f"outside the tasted range of {listing(outside.columns[row], 4)}"
            if row.any()
            else "a mix of descriptors unlike any tasted" * odd
        )
        for row, odd in zip(outside.to_numpy(), strange.tolist(), strict=True)
    ]
    return pd.Series(reasons, products.index)


def _outside(new: pd.Series, tasted: pd.Series) -> pd.Series:
    if not pd.api.types.is_numeric_dtype(tasted):
        return new.notna() & ~new.isin(tasted)
    slack = 0.01 * (tasted.max() - tasted.min())
    return (new < tasted.min() - slack) | (new > tasted.max() + slack)
