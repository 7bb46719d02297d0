"""The shelf simulator: shares of first choice among some products, and whom each one takes its share from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate import limits
from palate.arrays import Floats, Ints, Mask
from palate.charts.labels import clipped
from palate.charts.shapes import Bars, Series
from palate.charts.style import ACCENT
from palate.errors import InputError, listing
from palate.findings.finding import Finding, Lacking
from palate.findings.phrasing import in_words, named
from palate.findings.subject import Subject
from palate.insights.launch.first_choices import first_of, given_ratings, shelf_ratings
from palate.insights.launch.posterior_markets import TASTING_WORTH, share_with_interval
from palate.insights.liking import liking
from palate.memo import once
from palate.models.fitted import Fitted
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import HIGH, LOW
from palate.study.bands import subgroup_levels
from palate.study.study import Study

SHARE, COUNTED = "Share of first choice (%)", "Counted in the panel (%)"
MOST_PRODUCTS, USUAL_PRODUCTS, FEWEST_COUNTED = 40, 12, 10
NOT_SALES = (
    "This is preference in a blind tasting, and not sales: price, brand and distribution play no part."
)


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


def usual_shelf(study: Study, aspect: str) -> list[str]:
    """The best liked dozen of the tasted products that can be compared with the leader."""
    estimate = liking(study, aspect)
    linked = estimate.products[estimate.comparable[estimate.products.get_loc(estimate.leader)]]
    return list(estimate.order[estimate.order.isin(linked)][:USUAL_PRODUCTS])


@once
def shelf(fitted: Fitted, products: Sequence[str] = (), audience: str | None = None) -> Shelf:
    """Count first choices, and simulate them where people did not taste the whole shelf.

    Args:
        products: tasted ones, competitors and prototypes; by default the best liked dozen of the tasted.
        audience: one of `audiences`; by default the whole market.
    """
    study, estimate, known = fitted.study, liking(fitted.study, fitted.aspect), audiences(fitted)
    names = pd.Index(dict.fromkeys(products or usual_shelf(study, fitted.aspect)), name="Product")
    if len(unknown := names.difference(study.products.index)):
        raise InputError(
            f"The study has no product {listing(unknown)}. Choose from {listing(study.products.index, 20)}."
        )
    if len(names) < 2:
        raise InputError("A shelf needs at least two products.")
    limits.check(len(names), MOST_PRODUCTS, "products", "The shelf")
    given = dict(zip(fitted.segmentation.given_names, fitted.names, strict=True)) | {"market": WHOLE_MARKET}
    audience = given.get(audience or "market", audience or "")
    estimate.require_linked(names)
    people, drawn = shelf_ratings(fitted, rows := study.products.index.get_indexer(names))
    if audience not in known or not (members := known[audience][people]).any():
        raise InputError(f'There is no group "{audience}" with ratings. Choose from {listing(known, 20)}.')
    ratings, weight = np.array(list(drawn)), fitted.weight[people]
    first, own = first_of(ratings), weight * members / (weight @ members)
    table = pd.DataFrame(
        [
            share_with_interval(each[:, members], weight[members], worth=TASTING_WORTH)
            for each in np.moveaxis(first, 2, 0)
        ],
        names,
        [SHARE, LOW, HIGH],
    )
    if (counted := _counted(fitted, rows, known[audience])) is not None:
        table[COUNTED] = counted
    usual = 100 * first.mean(axis=0)
    groups = {
        name: np.average(usual[among], 0, weight[among]) for name, among in fitted.among(people).items()
    }
    without = (first_of(np.where(gone, np.nan, ratings)) for gone in np.eye(len(names), dtype=bool))
    gains = [own @ (100 * each.mean(axis=0) - usual) for each in without]
    sources = pd.DataFrame(np.maximum(gains, 0), names, names.rename(None))
    ranked = table.sort_values(SHARE, ascending=False, kind="stable").index
    return Shelf(
        audience,
        table.loc[ranked],
        pd.DataFrame(groups, names).loc[ranked],
        sources.loc[ranked, ranked.rename(None)],
    )


def _counted(fitted: Fitted, products: Ints, among: Mask) -> Floats | None:
    """Among those who tasted them all, the percent who rated each highest."""
    given = given_ratings(fitted, products)
    whole = among & ~np.isnan(given).any(axis=1)
    return (
        100 * np.average(first_of(given[whole]), 0, fitted.weight[whole])
        if whole.sum() >= FEWEST_COUNTED
        else None
    )


def shelf_of(subject: Subject, audience: str | None = None) -> Shelf:
    try:
        return shelf(subject.analysis, subject.choices.shelf, audience)
    except InputError as error:
        raise Lacking(str(error)) from error


def taken_from(found: Shelf, product: str, study: Study) -> str:
    """What adding one product does to the others, which delisting it undoes."""
    sources = found.sources.T[product].drop(product).sort_values(ascending=False)
    largest = in_words(f"{named(str(name))} ({points:.0f})" for name, points in sources.head(3).items())
    sentence = (
        f"Without {named(product)}, its {sources.sum():.0f} points would go to the others, led by {largest}."
    )
    ours = sources.index.isin(study.ours)
    return sentence + f" Our own range would keep {sources[ours].sum():.0f} of them." * bool(
        ours.any() and not ours.all()
    )


def shares_of_shelf(subject: Subject, audience: str | None = None, product: str | None = None) -> Finding:
    """`product` is the one whose adding or delisting is described; by default our largest."""
    study, found = subject.study, shelf_of(subject, audience)
    table, first = found.table, found.table.iloc[0]
    ours = table.index.isin(study.ours)
    product = product if product in table.index else next(iter([*table.index[ours], *table.index]))
    points = [taken_from(found, str(product), study)]
    if ours.any() and not ours.all():
        points.append(f"Together, ours take {table[SHARE][ours].sum():.0f}%.")
    tasted = liking(study, subject.aspect).order
    if not subject.choices.shelf and len(left := tasted[~tasted.isin(table.index)]):
        points.insert(
            0, f"Of the {len(tasted):,} tasted products, these are the best liked. Left off: {named(left)}."
        )
    if len(untasted := table.index[~table.index.isin(tasted)]):
        points.insert(0, f"Nobody tasted {named(untasted)}: that share is predicted from its attributes.")
    key = "Pale bars are competitors." * (not ours.all())
    series = Series(SHARE, ACCENT, table[[SHARE, LOW, HIGH]].to_numpy(), ours.tolist())
    return Finding(
        "Shelf shares",
        f"Among these {len(table)} products, {named(str(first.name))} would be the first choice of {first[SHARE]:.0f}% "
        f"({first[LOW]:.0f}% to {first[HIGH]:.0f}%).",
        [*points, NOT_SALES],
        ["A product that divides people can be the first choice of many without having the highest mean."],
        sketch=Bars(
            [
                f"{clipped(str(name))}{' (untasted)' * (name in untasted)}: {share:.0f}%"
                for name, share in table[SHARE].items()
            ],
            [series],
            f"{SHARE}, {found.audience}",
            key,
        ),
        tables={
            "Shelf shares": table.drop(
                columns=[COUNTED] * (COUNTED in table and np.allclose(table[COUNTED], table[SHARE]))
            )
        }
        | ({"Shelf shares by group": found.by_group} if found.by_group.shape[1] > 1 else {}),
        details={"Whom each takes from": found.sources},
    )


def whole_market(subject: Subject) -> list[None]:
    """A report has one shelf, for everyone."""
    return [None]
