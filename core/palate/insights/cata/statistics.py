"""Check-all-that-apply, after Meyners, Castura and Carr (2013): shares, Cochran's Q, McNemar's test between products,
correspondence analysis, and penalties against each person's ideal; and the ideal profile (Worch et al. 2013)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from palate.arrays import Floats, Mask
from palate.memo import once
from palate.stats import cluster_robust
from palate.stats.ranks import rank_test, sign_test
from palate.stats.significance import CORRECTED, HIGH, LEVEL, LOW, holm, letters, margin, ratio, two_sided
from palate.study.study import Study

MUST_HAVE, MUST_NOT, DROP = "Must have", "Must not have", "Drop in liking"
MISMATCH = "Servings where it is amiss (%)"
MOST_LETTERED = 30
GAP = "Perceived less ideal"


@dataclass(frozen=True, eq=False)
class Cata:
    """Tables are products by terms, the most telling term first.

    Attributes:
        shares: percent of servings ticked. `ideal` is the same for people's ideal, by term.
        tests: by term, `Q`, `df`, its `p-value`, and that corrected for the number of terms.
    """

    shares: pd.DataFrame
    letters: pd.DataFrame
    tests: pd.DataFrame
    ideal: pd.Series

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
    for term in terms:
        order = shares[term].dropna().sort_values(ascending=False, kind="stable").index
        by_person = cells[term].dropna().unstack().reindex(columns=order)
        ticks, weight = by_person.to_numpy(), study.weight[by_person.index].to_numpy()
        within = np.isfinite(ticks).sum(axis=1).max() > 1
        q, df = (_cochran if within else _pearson)(ticks, weight)
        tests[term] = q, df, float(special.chdtrc(df, q)) if df else 1.0
        if len(order) <= MOST_LETTERED:
            apart = (_mcnemar if within else _two_shares)(ticks, weight) < study.letters.level
            lettered[term] = pd.Series(
                letters(apart & (tests[term][2] < study.letters.level)), order, dtype=object
            )
    table = pd.DataFrame(list(tests.values()), pd.Index(terms, name="Term"), ["Q", "df", "p-value"])
    table = table.assign(**{CORRECTED: holm(table["p-value"].to_numpy(float))}).sort_values(
        "Q", ascending=False, kind="stable"
    )
    ideals = {term: study.ideals[term] for term in terms if term in study.ideals}
    wanted = ratings.groupby("consumer")[list(ideals.values())].first().set_axis(list(ideals), axis=1)
    ideal = 100 * _mean(wanted, study.weight[wanted.index].to_numpy(), np.zeros(len(wanted))).mean()
    shares = shares[table.index].rename_axis(index="Product", columns=None)
    return Cata(shares, pd.DataFrame(lettered).reindex_like(shares), table, ideal)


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
    joint = table.to_numpy() / table.to_numpy().sum()
    rows, columns = joint.sum(axis=1, keepdims=True), joint.sum(axis=0, keepdims=True)
    left, values, right = np.linalg.svd(
        (joint - rows * columns) / np.sqrt(rows * columns), full_matrices=False
    )
    if (inertia := float(values @ values)) < 1e-12:
        return None
    turned = np.sign(right[[0, 1], np.abs(right[:2]).argmax(axis=1)])
    standard = turned * right[:2].T / np.sqrt(columns.T)
    ideal = found.ideal.reindex(table.columns)
    across, up = 100 * values[:2] ** 2 / inertia
    return Correspondence(
        pd.DataFrame(turned * left[:, :2] * values[:2] / np.sqrt(rows), table.index),
        pd.DataFrame(standard * values[:2], table.columns),
        (ideal / ideal.sum()).to_numpy() @ standard if ideal.notna().all() and ideal.any() else None,
        inertia,
        (across, up),
    )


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
