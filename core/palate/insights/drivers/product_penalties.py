"""Penalties and lifts product by product: what to mend in each, and what each is liked for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints, Mask
from palate.insights.drivers.penalties import PLAIN, Effects, effects_table, lifts, penalties, sides
from palate.insights.drivers.penalty_words import (
    BORROWED,
    BY_PRODUCT_NOTE,
    CLEAR,
    COST,
    DROP,
    LIFT,
    SHARE,
    WEIGHT,
    by_product,
)
from palate.insights.phrasing import named
from palate.models.segmentation import WHOLE_MARKET
from palate.stats import cluster_robust
from palate.stats.significance import CORRECTED, HIGH, LEVEL, LOW, holm, margin, two_sided
from palate.study.study import Study

FEW = 10
"""Fewer people than this, on the other side of a common answer, are no measure of what it is worth."""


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
        """The headline. To name one product of many, the evidence must also allow for their number."""
        sure = (self.table[CORRECTED] * self.table["Product"].nunique() < LEVEL).any()
        return by_product(
            self.table, self.leading if sure else self.leading[:0], self.measure, "any one product"
        )

    def of(self, product: str) -> Effects:
        """One product's rows, in the form of the pooled ones."""
        own, leading = (table[table["Product"] == product] for table in (self.table, self.leading))
        finding = by_product(own, leading, self.measure, named(product))
        table = own.drop(columns=["Product", PLAIN]).assign(Group=WHOLE_MARKET)
        return Effects(table, (WHOLE_MARKET,), finding, self.note)


def penalties_by_product(study: Study, aspect: str | None = None) -> ByProduct:
    """The classical JAR penalty analysis of each product: too little and too much against just right.

    Args:
        aspect: what was rated; by default the study's first aspect.

    Returns:
        By product and answer, its share in percent and its mean drop in rating points.
    """
    servings = _Servings.of(study, aspect)
    rows = [
        [product, name, side, *figures]
        for name, answer in servings.answers(study.jar).items()
        for side, marked in sides(answer).items()
        for product, *figures in servings.compare(marked, answer, -1)
    ]
    table = _by_product(rows, ["Attribute", "Answer"], study.once(penalties, study.aspect(aspect)), servings)
    return ByProduct(
        table.assign(**{WEIGHT: -table[COST]}),
        DROP,
        BY_PRODUCT_NOTE.format(others="found it just right", few=FEW),
    )


def lifts_by_product(study: Study, aspect: str | None = None) -> ByProduct:
    """CATA penalty-lift analysis of each product: those who tick a term against those who do not.

    Args:
        aspect: what was rated; by default the study's first aspect.

    Returns:
        By product and term, its share in percent and its lift in rating points.
    """
    servings = _Servings.of(study, aspect)
    rows = [
        [product, name, *figures]
        for name, answer in servings.answers(study.cata).items()
        for product, *figures in servings.compare(answer > 0, answer, 1)
    ]
    table = _by_product(rows, ["Term"], study.once(lifts, study.aspect(aspect)), servings)
    return ByProduct(
        table.assign(**{WEIGHT: table[LIFT] * table[SHARE] / 100}),
        LIFT,
        BY_PRODUCT_NOTE.format(others="did not", few=FEW),
    )


@dataclass(frozen=True, eq=False)
class _Servings:
    rated: pd.DataFrame
    products: pd.Index
    product: Ints
    person: Ints
    liking: Floats
    weight: Floats

    @classmethod
    def of(cls, study: Study, aspect: str | None) -> "_Servings":
        rated, ids = study.rated(aspect), study.products.index
        product, person = ids.get_indexer(pd.Index(rated["product"])), pd.factorize(rated["consumer"])[0]
        return cls(
            rated, ids, product, person, rated[study.aspect(aspect)].to_numpy(float), study.weight_of(rated)
        )

    def answers(self, questions: tuple[str, ...]) -> dict[str, Floats]:
        return {name: self.rated[name].to_numpy(float) for name in questions}

    def compare(self, marked: Mask, answer: Floats, sign: int) -> list[list[object]]:
        """For each product with a marked answer, its name, the figures that `effects_table` takes, and whether
        too `FEW` people are left to compare with."""
        if not marked.any():
            return []
        answered, rows = ~np.isnan(answer), marked | (answer == 0)
        asked, item = np.unique(self.product[answered], return_inverse=True)
        share = cluster_robust.means(
            item, self.person[answered], marked[answered] * 1.0, self.weight[answered]
        )
        product, liking = self.product[rows], sign * self.liking[rows]
        gap, error, df = cluster_robust.differences(
            product, len(self.products), marked[rows], liking, product, self.person[rows], self.weight[rows]
        )[:, asked]
        half, p_value = margin(error, df), two_sided(gap / np.maximum(error, 1e-9), df)
        shares = 100 * np.array([share.mean, *share.share_interval()])
        gave, others = (
            np.bincount(self.product[each], minlength=len(self.products)) for each in (marked, answer == 0)
        )
        lopsided = ((others < FEW) & (gave >= FEW))[asked]
        figures = zip(
            self.products[asked], *shares, gap, gap - half, gap + half, gap, p_value, lopsided, strict=True
        )
        return [list(row) for row in figures if row[1] > 0]


def _by_product(
    rows: list[list[object]], labels: list[str], pooled: Effects, servings: _Servings
) -> pd.DataFrame:
    """The table of `compare`'s rows, helped by the `pooled` figures of the same answers."""
    effect, lopsided = pooled.measure, np.array([row[-1] for row in rows], bool)
    table = effects_table([row[:-1] for row in rows], ["Product", *labels], effect, corrected=False)
    overall = table[labels].merge(pooled.table, "left", labels)
    own = table[CORRECTED]
    confirmed = (
        own.clip(lower=overall[CORRECTED])
        .where(overall[CORRECTED].notna())
        .where(table[effect] * overall[effect] > 0)
    )
    table[CORRECTED] = np.fmin(
        own.groupby(table["Product"]).transform(lambda p: holm(p.to_numpy())), confirmed
    )
    borrowed = lopsided & overall[CORRECTED].notna() & (table["Product"].nunique() > 1)
    for column in (effect, LOW, HIGH, CORRECTED):
        table[column] = table[column].mask(borrowed, overall[column])
    if effect == DROP:
        table[COST] = table[DROP] * table[SHARE] / 100
    table = table.assign(**{CLEAR: table[CORRECTED] < LEVEL, BORROWED: borrowed})
    order = np.argsort(servings.products.get_indexer(pd.Index(table["Product"])), kind="stable")
    return table.iloc[order].reset_index(drop=True)
