"""The shelf simulator: shares of first choice among some products, and whom each one takes its share from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate import limits
from palate.errors import InputError, listing
from palate.insights.launch.posterior_markets import Plausible
from palate.insights.launch.shares import first_choice_share, tastings
from palate.insights.liking import liking
from palate.insights.tastes.subgroups import subgroup_levels
from palate.models.fitted import Fitted
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import HIGH, LOW

SHARE, COUNTED = "Share of first choice (%)", "Counted in the panel (%)"
MOST_PRODUCTS, USUAL_PRODUCTS, FEWEST_COUNTED = 40, 12, 10


@dataclass(frozen=True, eq=False)
class Shelf:
    """Everything is in percent of the `audience`, by product, with the largest share first.

    Attributes:
        table: `SHARE`, which sums to 100, with its 95% interval; and `COUNTED` where people tasted the whole shelf.
        by_group: products by groups.
        sources: products by products: the points that each row's product takes from each column's. They would go
            back if it were delisted.
    """

    audience: str
    table: pd.DataFrame
    by_group: pd.DataFrame
    sources: pd.DataFrame


def audiences(fitted: Fitted) -> dict[str, np.ndarray]:
    """Who is in the market, each group, and each subgroup such as `Region: North`."""
    found = {WHOLE_MARKET: np.ones(len(fitted.membership), bool)}
    found |= {name: (fitted.membership == name).to_numpy() for name in fitted.names}
    for name, column in fitted.study.consumers.items():
        levels = subgroup_levels(column)
        found |= {f"{name}: {level}": (levels == level).to_numpy() for level in levels.cat.categories}
    return found


def shelf(fitted: Fitted, products: Sequence[str] = (), audience: str | None = None) -> Shelf:
    """Simulate first choices.

    Args:
        products: tasted ones, competitors and prototypes; by default the best liked dozen of the tasted.
        audience: one of `audiences`; by default the whole market.
    """
    study, estimate, known = fitted.study, liking(fitted.study, fitted.aspect), audiences(fitted)
    names = pd.Index(dict.fromkeys(products or estimate.order[:USUAL_PRODUCTS]), name="Product")
    if len(unknown := names.difference(study.products.index)):
        raise InputError(
            f"The study has no product {listing(unknown)}. Choose from {listing(study.products.index, 20)}."
        )
    if len(names) < 2:
        raise InputError("A shelf needs at least two products.")
    limits.check(len(names), MOST_PRODUCTS, "products", "The shelf")
    given = dict(zip(fitted.segmentation.given_names, fitted.names, strict=True)) | {"market": WHOLE_MARKET}
    audience = given.get(audience or "market", audience or "")
    plausible = Plausible.of(fitted)
    if audience not in known or not (members := known[audience][plausible.people]).any():
        raise InputError(f'There is no group "{audience}" with ratings. Choose from {listing(known, 20)}.')
    rows, untasted = study.products.index.get_indexer(names), list(names.difference(estimate.products))
    order = np.argsort([-each[:, rows] for each in tastings(plausible, untasted)], axis=2)
    first, second = np.eye(len(names))[order[..., 0]], np.eye(len(names))[order[:, members, 1]]
    own = first[:, members]
    table = pd.DataFrame(
        [first_choice_share(each) for each in np.moveaxis(own, 2, 0)], names, [SHARE, LOW, HIGH]
    )
    if not untasted and (counted := _counted(fitted, names, known[audience])) is not None:
        table[COUNTED] = counted
    groups = {name: 100 * first[:, among].mean(axis=(0, 1)) for name, among in plausible.groups().items()}
    sources = pd.DataFrame(
        100 * np.tensordot(own, second, ([0, 1], [0, 1])) / own[..., 0].size, names, names.rename(None)
    )
    ranked = table.sort_values(SHARE, ascending=False, kind="stable").index
    return Shelf(
        audience,
        table.loc[ranked],
        pd.DataFrame(groups, names).loc[ranked],
        sources.loc[ranked, ranked.rename(None)],
    )


def _counted(fitted: Fitted, products: pd.Index, among: np.ndarray) -> pd.Series | None:
    """Among those who tasted them all, the percent who rated each highest, with ties split."""
    rated = fitted.study.rated(fitted.aspect)
    rated = rated[
        rated["product"].isin(products) & rated["consumer"].isin(fitted.study.consumers.index[among])
    ]
    means = (
        rated.groupby(["consumer", "product"])[fitted.aspect]
        .mean()
        .unstack()
        .reindex(columns=products)
        .dropna()
        .round(10)
    )
    best = means.eq(means.max(axis=1), axis=0)
    return 100 * best.div(best.sum(axis=1), axis=0).mean() if len(means) >= FEWEST_COUNTED else None
