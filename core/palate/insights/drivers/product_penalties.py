"""Penalties and lifts product by product: what to mend in each, and what each is liked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.findings.phrasing import fault, named
from palate.insights.drivers.penalties.pooled import (
    CLEAR,
    COST,
    DROP,
    LABELS,
    LIFT,
    PLAIN,
    SHARE,
    TOO_FEW,
    Effects,
    Servings,
    effect_phrase,
    judged,
    lifts,
    none_clear,
    penalties,
)
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import CORRECTED, HIGH, LEVEL, LOW, holm
from palate.study.study import Study

FEW = 10
"""Fewer people than this, on the other side of a common answer, are no measure of what it is worth."""
WEIGHT, BORROWED = "Effect on the mean", "From all products"
BY_PRODUCT_NOTE = (
    "Each figure compares the people who gave this answer for a product with those who {others}. They are different "
    "people, so generous raters can swell it, and it does not prove a cause. Where fewer than {few} are left to "
    "compare with, the figure is that of all products together. The effect on the mean is the difference in liking "
    "times the share. A product's p-values are corrected for its number of answers, unless an answer is already "
    "clear over all products."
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
        """The headline. To name one product of many, the evidence must also allow for their number."""
        sure = (self.table[CORRECTED] * self.table["Product"].nunique() < LEVEL).any()
        return _sentence(
            self.table, self.leading if sure else self.leading[:0], self.measure, "any one product"
        )

    def of(self, product: str) -> Effects:
        """One product's rows, in the form of the pooled ones."""
        own, leading = (table[table["Product"] == product] for table in (self.table, self.leading))
        finding = _sentence(own, leading, self.measure, named(product))
        table = own.drop(columns=["Product", PLAIN]).assign(Group=WHOLE_MARKET)
        return Effects(table, (WHOLE_MARKET,), finding, self.note)


def penalties_by_product(study: Study, aspect: str | None = None) -> ByProduct:
    """The classical JAR penalty analysis of each product: too little and too much against just right.

    Args:
        aspect: what was rated; by default the study's first aspect.

    Returns:
        By product and answer, its share in percent and its mean drop in rating points.
    """
    table = _by_product(study, study.aspect(aspect), study.jar, penalties)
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
    table = _by_product(study, study.aspect(aspect), study.cata, lifts)
    return ByProduct(
        table.assign(**{WEIGHT: table[LIFT] * table[SHARE] / 100}),
        LIFT,
        BY_PRODUCT_NOTE.format(others="did not", few=FEW),
    )


def _by_product(
    study: Study, aspect: str, questions: Sequence[str], pool: Callable[..., Effects]
) -> pd.DataFrame:
    """Each product's own figures, helped by those that `pool` gives for the same answers over all products."""
    rated, pooled, ids = study.rated(aspect), study.memo(pool, study, aspect), study.products.index
    effect, product = pooled.measure, ids.get_indexer(pd.Index(rated["product"]))
    table = Servings(rated, rated[aspect].to_numpy(float), study.weight_of(rated), product, product).effects(
        questions, effect
    )
    table = table.sort_values("item", kind="stable", ignore_index=True)
    table.insert(0, "Product", ids[table["item"]])
    overall = table[LABELS[effect]].merge(pooled.table, "left", LABELS[effect])
    lopsided = (table["others"] < FEW) & (table["gave"] >= FEW)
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
    return judged(table).assign(**{BORROWED: borrowed})


def _sentence(table: pd.DataFrame, leading: pd.DataFrame, measure: str, which: str) -> str:
    """Name the first of the `leading` rows, or say that `which` product has none."""
    if table[CORRECTED].isna().all():
        return TOO_FEW
    if leading.empty:
        return none_clear(table, measure, f"No answer is clearly linked to the liking of {which}")
    row = leading.iloc[0]
    whose = "over all products liking is then" if row[BORROWED] else "their liking is"
    if measure == DROP:
        opening = "has most to gain" if table["Product"].nunique() > 1 else "has a fault to mend"
        return (
            f"{named(row['Product'], opening=True)} {opening}: {row[SHARE]:.0f}% say "
            f"{fault(str(row['Answer']), str(row['Attribute']))}, "
            f"and {whose} {effect_phrase(row, DROP, 'lower')}."
        )
    heaviest = abs(row[WEIGHT]) >= table[WEIGHT][table["Product"] == row["Product"]].abs().max()
    standing = "weighs most" if heaviest else "is clearly linked to liking"
    return (
        f"For {named(row['Product'])}, {row['Term']} {standing}: {row[SHARE]:.0f}% tick it, "
        f"and {whose} {effect_phrase(row, LIFT, 'higher' if row[LIFT] > 0 else 'lower')}."
    )
