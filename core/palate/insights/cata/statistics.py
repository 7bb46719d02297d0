"""Check-all-that-apply, after Meyners, Castura and Carr (2013): shares, Cochran's Q, McNemar's test between products,
correspondence analysis, and penalties against each person's ideal; and the ideal profile (Worch et al. 2013)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from palate.arrays import Floats, Mask
from palate.memo import once
from palate.stats import cluster_robust
from palate.stats.ordination import bootstrap_ellipses, correspondence_axes, resampled
from palate.stats.ranks import rank_test, sign_test
from palate.stats.significance import CORRECTED, HIGH, LEVEL, LOW, holm, letters, margin, ratio, two_sided
from palate.study.study import Study

MUST_HAVE, MUST_NOT, DROP = "Must have", "Must not have", "Drop in liking"
MISMATCH = "Servings where it is amiss (%)"
MOST_LETTERED, FEWEST_EXPECTED = 30, 5
SHUFFLES, MOST_SHUFFLED = 4000, 1_000_000
GAP = "Perceived less ideal"


@dataclass(frozen=True, eq=False)
class Cata:
    """Tables are products by terms, the most telling term first.

    Attributes:
        shares: percent of servings ticked. `ideal` is the same for people's ideal, by term.
        tests: by term, `Q`, `df`, its `p-value`, and that corrected for the number of terms.
        marks: the uncorrected p-value that a term is used more for this product than for the others.
    """

    shares: pd.DataFrame
    letters: pd.DataFrame
    tests: pd.DataFrame
    ideal: pd.Series
    marks: pd.DataFrame

    @property
    def differing(self) -> list[str]:
        return list(self.tests.index[self.tests[CORRECTED] < LEVEL])


@dataclass(frozen=True, eq=False)
class Correspondence:
    """Principal coordinates on two axes, the total `inertia`, and the percent of it `shown` on each axis."""

    products: pd.DataFrame
    terms: pd.DataFrame
    ideal: Floats | None
    inertia: float
    shown: tuple[float, float]


@once
def cata(study: Study) -> Cata:
    """Tabulate and test the ticked terms. Where each person had one product, Q is Pearson's chi-square.

    Returns:
        Shares in percent. Letters are from exact McNemar tests, for the terms whose own Q is significant.
    """
    ratings, terms = study.ratings, [term for term in study.cata if study.ratings[term].notna().any()]
    shares = 100 * _mean(ratings[terms], study.weight_of(ratings), ratings["product"])
    shares = shares.reindex(study.products.index).dropna(how="all")
    cells, tests, lettered = ratings.groupby(["consumer", "product"])[terms].mean(), {}, {}
    marks, guarded, (person, people) = {}, [], cells.index.get_level_values("consumer").factorize()
    product, weights = (
        shares.index.get_indexer(cells.index.get_level_values("product")),
        study.weight[pd.Index(people)].to_numpy(),
    )
    for term in terms:
        order = shares[term].dropna().sort_values(ascending=False, kind="stable").index
        asked = cells[term].notna().to_numpy()
        own, row = np.unique(person[asked], return_inverse=True)
        ticks, weight = np.full((len(own), len(order)), np.nan), weights[own]
        ticks[row, order.get_indexer(shares.index)[product[asked]]] = cells[term].to_numpy()[asked]
        within = np.isfinite(ticks).sum(axis=1).max() > 1
        q, df = (_cochran if within else _pearson)(ticks, weight)
        tests[term] = q, df, float(special.chdtrc(df, q)) if df else 1.0
        marks[term] = pd.Series(_overuse(ticks, weight, within), order)
        guarded.append(tests[term][2])
        rare = np.nansum(ticks) < FEWEST_EXPECTED * len(order)  # chi-square is then far too sure
        if rare and guarded[-1] < LEVEL:
            exact = _shuffled(ticks, weight, within) or min(len(order) * marks[term].min(), 1 / SHUFFLES)
            guarded[-1] = max(guarded[-1], exact)
        if len(order) <= MOST_LETTERED:
            apart = (_mcnemar if within else _two_shares)(ticks, weight) < study.letters.level
            lettered[term] = pd.Series(
                letters(apart & (tests[term][2] < study.letters.level)), order, dtype=object
            )
    table = pd.DataFrame(list(tests.values()), pd.Index(terms, name="Term"), ["Q", "df", "p-value"])
    corrected = holm(np.array(guarded), shares.sum().to_numpy() if study.terms_were_written else None)
    table = table.assign(**{CORRECTED: corrected}).sort_values("Q", ascending=False, kind="stable")
    ideals = {term: study.ideals[term] for term in terms if term in study.ideals}
    wanted = ratings.groupby("consumer")[list(ideals.values())].first().set_axis(list(ideals), axis=1)
    ideal = 100 * _mean(wanted, study.weight[wanted.index].to_numpy(), np.zeros(len(wanted))).mean()
    shares = shares[table.index].rename_axis(index="Product", columns=None)
    return Cata(
        shares,
        pd.DataFrame(lettered).reindex_like(shares),
        table,
        ideal,
        pd.DataFrame(marks).reindex_like(shares).fillna(1),
    )


def _shuffled(ticks: Floats, weight: Floats, within: bool) -> float:
    """The share of shuffles that spread a rare term as unevenly: within each person, or else over the products."""
    rng, asked, rows = np.random.default_rng(0), np.isfinite(ticks), np.nansum(ticks, axis=1) > 0
    own, known = np.nan_to_num(ticks[rows]) * weight[rows, None], asked[rows]
    draws = int(np.clip(MOST_SHUFFLED // own.size, 100, SHUFFLES))
    chances = (
        known / known.sum(axis=1, keepdims=True) if within else np.broadcast_to(asked.mean(axis=0), own.shape)
    )
    # The products in a random order, in which each comes first by its chance, take each person's ticks in turn.
    order = np.argsort(rng.exponential(size=(draws, *own.shape)) / np.maximum(chances, 1e-300), axis=2)
    moved = np.zeros(order.shape)
    np.put_along_axis(moved, order, np.sort(own)[:, ::-1], axis=2)
    expected = np.maximum(own.sum(axis=1) @ chances, 1e-12)
    uneven = np.sum((np.vstack([own.sum(axis=0), moved.sum(axis=1)]) - expected) ** 2 / expected, axis=1)
    return float(np.mean(uneven[1:] >= uneven[0] - 1e-9))


def _overuse(ticks: Floats, weight: Floats, within: bool) -> Floats:
    """By product, the one-sided p-value that it has more than its part of each person's ticks, or else of everyone's.

    The tail is that of the binomial with the same mean and variance.
    """
    asked = np.isfinite(ticks)
    rate = np.nanmean(ticks, axis=1, keepdims=True) if within else np.nanmean(ticks)
    mean, square = (weight**power @ (asked * rate) for power in (1, 2))
    variance = (
        weight**2 @ (asked * rate * (1 - rate)) * (1 if within else 1 - asked.sum(axis=0) / asked.sum())
    )
    chance = np.clip(1 - ratio(variance, square), 1e-9, 1)
    hits, size = weight @ np.nan_to_num(ticks) * ratio(mean, square), ratio(mean**2, square * chance)
    return np.nan_to_num(
        special.betainc(np.maximum(hits, 1e-12), np.maximum(size - hits, 0) + 1, chance), nan=1
    )


def _mean(ticks: pd.DataFrame, weight: Floats, by: pd.Series | Floats) -> pd.DataFrame:
    return ticks.mul(weight, axis=0).groupby(by).sum() / ticks.notna().mul(weight, axis=0).groupby(by).sum()


def _cochran(ticks: Floats, weight: Floats) -> tuple[float, int]:
    """Cochran's Q is Friedman's statistic on ticks, so that its form for incomplete blocks serves too."""
    person, product = np.nonzero(np.isfinite(ticks))
    test = rank_test(person, product, ticks[person, product], weight[person])
    return (float(test.statistic), test.df) if test.df else (0.0, 0)


def _effective(ticks: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """By product, the share who ticked, and Kish's effective number of the people asked."""
    asked = np.isfinite(ticks)
    return weight @ np.nan_to_num(ticks) / (weight @ asked), (weight @ asked) ** 2 / (weight**2 @ asked)


def _pearson(ticks: Floats, weight: Floats) -> tuple[float, int]:
    shares, sizes = _effective(ticks, weight)
    if not 0 < (overall := np.average(shares, weights=sizes)) < 1:
        return 0.0, 0
    return float(sizes @ (shares - overall) ** 2 / overall / (1 - overall)), ticks.shape[1] - 1


def _mcnemar(ticks: Floats, weight: Floats) -> Floats:
    """Products by products: the exact two-sided p-value, from the people who ticked one and not the other."""
    wins, squares = np.tensordot([weight, weight**2], ticks[:, :, None] > ticks[:, None], 1)
    wins = wins * np.nan_to_num(ratio(wins + wins.T, squares + squares.T))
    return sign_test(wins, wins.T)


def _two_shares(ticks: Floats, weight: Floats) -> Floats:
    shares, sizes = _effective(ticks, weight)
    pooled = ((shares * sizes)[:, None] + shares * sizes) / (sizes[:, None] + sizes)
    errors = np.sqrt(np.maximum(pooled * (1 - pooled), 0) * (1 / sizes[:, None] + 1 / sizes))
    return 2 * special.ndtr(-np.nan_to_num(ratio(np.abs(shares[:, None] - shares), errors)))


def correspondence(found: Cata) -> Correspondence | None:
    """Correspondence analysis of the shares, with the ideal as a supplementary row. None under three rows or
    columns."""
    table = found.shares.fillna(0)
    table = table.loc[table.sum(axis=1) > 0, table.sum() > 0]
    if min(table.shape) < 3:
        return None
    rows, values, standard = correspondence_axes(table.to_numpy())
    if (inertia := float(values @ values)) < 1e-12:
        return None
    weighty = standard[:, :2] * np.sqrt(table.sum().to_numpy())[:, None]
    turned = np.sign(weighty[np.abs(weighty).argmax(axis=0), [0, 1]])
    standard, ideal = turned * standard[:, :2], found.ideal.reindex(table.columns)
    across, up = 100 * values[:2] ** 2 / inertia
    return Correspondence(
        pd.DataFrame(turned * rows[:, :2], table.index),
        pd.DataFrame(standard * values[:2], table.columns),
        ideal.to_numpy() / ideal.sum() @ standard if ideal.notna().all() and ideal.any() else None,
        inertia,
        (across, up),
    )


def outlines(study: Study, plane: Correspondence) -> list[Floats]:
    """Each product's ellipse, from resampling the people."""
    ratings = study.ratings[study.ratings["product"].isin(plane.products.index)]
    person, people = pd.factorize(ratings["consumer"], sort=True)
    product, weights = (
        plane.products.index.get_indexer(pd.Index(ratings["product"])),
        resampled(study.weight[people].to_numpy()),
    )
    ticks = ratings[plane.terms.index].to_numpy()
    tables = [
        ratio(
            weights[:, person[own]] @ np.nan_to_num(ticks[own]),
            weights[:, person[own]] @ np.isfinite(ticks[own]),
        )
        for own in (product == at for at in range(len(plane.products)))
    ]
    again = correspondence_axes(np.nan_to_num(np.stack(tables, axis=1)))[0]
    return bootstrap_ellipses(plane.products.to_numpy(), again[..., :2], len(people))


@once
def must_haves(study: Study, aspect: str) -> pd.DataFrame:
    """What it costs when a product lacks a term of a person's ideal, or has one that their ideal lacks.

    Returns:
        A row per term and kind of mismatch, the largest significant `DROP` first. Drops are in rating points, within
        sittings where people tasted several products, with Holm's correction.
    """
    rated, rows = study.rated(aspect), []
    person, sitting = (
        pd.factorize(rated["consumer"])[0],
        rated.groupby(["consumer", "session"]).ngroup().to_numpy(),
    )
    group, weight = sitting * (sitting.max() + 1 < len(rated)), study.weight_of(rated)
    for term in [term for term in study.cata if term in study.ideals]:
        ticked, wanted = rated[term].to_numpy(), rated[study.ideals[term]].to_numpy()
        for name, ideal in ((MUST_HAVE, 1), (MUST_NOT, 0)):
            own: Mask = (wanted == ideal) & ~np.isnan(ticked)
            if (amiss := ticked[own] != ideal).any() and not amiss.all():
                gap, error, df = cluster_robust.difference(
                    amiss, rated[aspect].to_numpy()[own], group[own], person[own], weight[own]
                )
                half_width, p_value = (
                    float(margin(np.array(error), df)),
                    float(two_sided(ratio(gap, error), df)),
                )
                rows.append(
                    (
                        term,
                        name,
                        100 * weight[own][amiss].sum() / weight.sum(),
                        -gap,
                        -gap - half_width,
                        -gap + half_width,
                        p_value,
                    )
                )
    table = pd.DataFrame(rows, columns=["Term", "Kind", MISMATCH, DROP, LOW, HIGH, CORRECTED])
    table[CORRECTED] = holm(table[CORRECTED].to_numpy(float))
    table["Clear"] = (table[CORRECTED] < LEVEL) & (table[DROP] > 0)
    return table.sort_values(["Clear", DROP], ascending=False, ignore_index=True)


def with_ideals(study: Study) -> list[str]:
    return [name for name in study.intensities if name in study.ideals]


@once
def gaps_from_ideal(study: Study) -> pd.DataFrame:
    """A row per product and attribute: the mean `GAP` in points, by Student's test on people with Holm's correction."""
    tables = []
    for name in with_ideals(study):
        if len(rows := study.ratings.dropna(subset=[name, study.ideals[name]])):
            (product, names), person = pd.factorize(rows["product"]), pd.factorize(rows["consumer"])[0]
            gaps = cluster_robust.means(
                product, person, (rows[name] - rows[study.ideals[name]]).to_numpy(), study.weight_of(rows)
            )
            low, high = gaps.interval()
            p_value = two_sided(gaps.mean / np.maximum(gaps.error, 1e-12), gaps.people - 1)
            figures = {GAP: gaps.mean, LOW: low, HIGH: high, CORRECTED: p_value}
            tables.append(pd.DataFrame({"Product": names, "Attribute": name} | figures))
    if not tables:
        return pd.DataFrame()
    table = pd.concat(tables, ignore_index=True)
    table[CORRECTED] = holm(table[CORRECTED].to_numpy())
    return table.assign(Clear=table[CORRECTED] < LEVEL)
