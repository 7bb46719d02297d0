"""Penalties and lifts product by product: what to mend in each, and what each is liked for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints, Mask
from palate.insights.drivers.penalties import (
    CLEAR,
    COST,
    DROP,
    LIFT,
    PLAIN,
    SHARE,
    TOO_FEW,
    Effects,
    effects_table,
    points_words,
    sides,
)
from palate.models.segmentation import WHOLE_MARKET
from palate.stats import cluster_robust
from palate.stats.significance import CORRECTED, margin, two_sided
from palate.study.study import Study

WEIGHT = "Effect on the mean"
NOTE = (
    "Each figure compares the people who gave this answer for a product with those who {}. They are different "
    "people, so generous raters can swell it, and it does not prove a cause. The effect on the mean is the "
    "difference in liking times the share."
)


@dataclass(frozen=True, eq=False)
class ByProduct:
    """`table` has a row per product and answer. Its `measure` is the drop or the lift in liking."""

    table: pd.DataFrame
    measure: str
    note: str

    @property
    def leading(self) -> pd.DataFrame:
        """Each product's weightiest answer among those beyond chance, weightiest first."""
        clear = self.table[self.table[CLEAR] & ((self.table[WEIGHT] < 0) | (self.measure == LIFT))]
        return clear.sort_values(WEIGHT, key=abs, ascending=False, kind="stable").drop_duplicates("Product")

    @property
    def finding(self) -> str:
        return self._sentence(self.table, self.leading, "any one product")

    def of(self, product: str) -> Effects:
        """One product's rows, in the form of the pooled ones."""
        own, leading = (table[table["Product"] == product] for table in (self.table, self.leading))
        finding = self._sentence(own, leading, f'"{product}"')
        table = own.drop(columns="Product").assign(Group=WHOLE_MARKET)
        return Effects(table, (WHOLE_MARKET,), finding, self.note)

    def _sentence(self, table: pd.DataFrame, leading: pd.DataFrame, which: str) -> str:
        if table[CORRECTED].isna().all():
            return TOO_FEW
        if leading.empty:
            return f"No answer goes with the liking of {which} beyond chance."
        row = leading.iloc[0]
        if self.measure == DROP:
            opening = "has most to gain" if table["Product"].nunique() > 1 else "has a fault to mend"
            return (
                f'"{row["Product"]}" {opening}: {row[SHARE]:.0f}% say {str(row["Answer"]).lower()} '
                f'"{row["Attribute"]}", and their liking is {points_words(row, DROP, "lower")}.'
            )
        return (
            f'For "{row["Product"]}", the term "{row["Term"]}" weighs most: {row[SHARE]:.0f}% tick it, and their '
            f"liking is {points_words(row, LIFT, 'higher' if row[LIFT] > 0 else 'lower')}."
        )


def penalties_by_product(study: Study, aspect: str | None = None) -> ByProduct:
    """The classical penalty analysis of each product: too little and too much against just right."""
    servings = _Servings.of(study, aspect)
    rows = [
        [product, name, side, *figures]
        for name, answer in servings.answers(study.jar).items()
        for side, marked in sides(answer).items()
        for product, *figures in servings.compare(marked, answer, -1)
    ]
    table = _by_product(effects_table(rows, ["Product", "Attribute", "Answer"], DROP), servings)
    return ByProduct(table.assign(**{WEIGHT: -table[COST]}), DROP, NOTE.format("found it just right"))


def lifts_by_product(study: Study, aspect: str | None = None) -> ByProduct:
    """For each product, how much more it is liked by those who tick a term."""
    servings = _Servings.of(study, aspect)
    rows = [
        [product, name, *figures]
        for name, answer in servings.answers(study.cata).items()
        for product, *figures in servings.compare(answer > 0, answer, 1)
    ]
    table = _by_product(effects_table(rows, ["Product", "Term"], LIFT), servings)
    return ByProduct(table.assign(**{WEIGHT: table[LIFT] * table[SHARE] / 100}), LIFT, NOTE.format("did not"))


@dataclass(frozen=True, eq=False)
class _Servings:
    rated: pd.DataFrame
    products: pd.Index
    product: Ints
    person: Ints
    liking: Floats

    @classmethod
    def of(cls, study: Study, aspect: str | None) -> "_Servings":
        rated, ids = study.rated(aspect), study.products.index
        product, person = ids.get_indexer(pd.Index(rated["product"])), pd.factorize(rated["consumer"])[0]
        return cls(rated, ids, product, person, rated[study.aspect(aspect)].to_numpy(float))

    def answers(self, questions: tuple[str, ...]) -> dict[str, Floats]:
        return {name: self.rated[name].to_numpy(float) for name in questions}

    def compare(self, marked: Mask, answer: Floats, sign: int) -> list[list[object]]:
        """For each product with a marked answer, its name and the figures that `effects_table` takes."""
        if not marked.any():
            return []
        answered, rows = ~np.isnan(answer), marked | (answer == 0)
        asked, item = np.unique(self.product[answered], return_inverse=True)
        share = cluster_robust.means(item, self.person[answered], marked[answered] * 1.0)
        product, liking = self.product[rows], sign * self.liking[rows]
        gap, error, freedom = cluster_robust.differences(
            product, len(self.products), marked[rows], liking, product, self.person[rows]
        )[:, asked]
        half, chance = margin(error, freedom), two_sided(gap / np.maximum(error, 1e-9), freedom)
        shares = 100 * np.array([share.mean, *share.share_interval()])
        figures = zip(self.products[asked], *shares, gap, gap - half, gap + half, gap, chance, strict=True)
        return [list(row) for row in figures if row[1] > 0]


def _by_product(table: pd.DataFrame, servings: _Servings) -> pd.DataFrame:
    order = np.argsort(servings.products.get_indexer(pd.Index(table["Product"])), kind="stable")
    return table.iloc[order].drop(columns=PLAIN).reset_index(drop=True)
