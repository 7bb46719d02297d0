"""Whether a demographic changes which products people like: its interaction with product. It needs no fit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints
from palate.insights.liking import mean_answers
from palate.memo import once
from palate.stats.anova import FTest
from palate.stats.interaction import interaction_test, stretch
from palate.stats.significance import LEVEL, holm
from palate.stats.two_way import linked, two_way
from palate.study.bands import subgroup_levels
from palate.study.ratings import Ratings
from palate.study.study import Study

MOST_PRODUCTS = 400
"""Of more products, the test takes the most rated."""
WIDEST_STRETCH = 1.4
"""A subgroup may spread the same order this much wider or narrower than the panel does, and still have one taste."""


@dataclass(frozen=True, eq=False)
class Subgroups:
    """One demographic's subgroups, and whether they like different products.

    Attributes:
        levels: an ordered categorical by consumer, with numbers in three bands; NaN for those left out.
        test: the split-plot ANOVA's, with its uncorrected p-value.
        p_corrected: for sphericity, and by Holm's method over the demographics.
        p_order: the same, once each subgroup's use of a wider or narrower part of the scale is taken out too.
    """

    demographic: str
    levels: pd.Series
    test: FTest
    p_corrected: float
    p_order: float

    @property
    def differ(self) -> bool:
        """Whether the subgroups differ in which products they like, and not only in their use of the scale."""
        return self.p_order < LEVEL


@once
def subgroups(study: Study, aspect: str | None = None) -> list[Subgroups]:
    """Test each demographic's interaction with product, within people where they tasted several.

    Returns:
        The demographics that can be tested, in the order of `study.consumers`.
    """
    aspect = study.aspect(aspect)
    if study.consumers.columns.empty:
        return []
    group, product, person, value = _one_view_each(_most_rated(mean_answers(study, aspect).ratings))
    found = []
    for name, column in study.consumers.items():
        levels = subgroup_levels(column)
        level = levels.cat.codes.to_numpy(int)[person]
        if len(np.unique(level[level >= 0])) < 2:
            continue
        rows = level >= 0
        level, own, weight = level[rows], value[rows], study.weight.to_numpy()[person[rows]]
        # Where nobody compared two products, each subgroup is one group of rows.
        within = level if group is None else group[rows]
        design = (within, product[rows], person[rows], level)
        plain = even = interaction_test(*design, own, weight)
        if plain.p_value < LEVEL:
            slopes = np.clip(
                stretch(within, product[rows], level, own, weight), 1 / WIDEST_STRETCH, WIDEST_STRETCH
            )
            even = interaction_test(*design, own / slopes, weight)
        if not np.isnan(plain.p_value):
            order = max(plain.p_value, np.nan_to_num(even.p_value, nan=1))
            found.append((str(name), levels, plain.test, plain.p_value, order))
    corrected, order = (holm(np.array([each[at] for each in found])).tolist() for at in (3, 4))
    return [Subgroups(*each[:3], corrected[at], order[at]) for at, each in enumerate(found)]


def dividing(study: Study, aspect: str | None = None) -> list[Subgroups]:
    """The demographics whose subgroups differ, surest first."""
    return sorted((each for each in subgroups(study, aspect) if each.differ), key=lambda each: each.p_order)


def _most_rated(ratings: Ratings) -> Ratings:
    kept = np.argsort(-np.bincount(ratings.product), kind="stable")[:MOST_PRODUCTS]
    return ratings.where(np.isin(ratings.product, kept))


def _one_view_each(ratings: Ratings) -> tuple[Ints | None, Ints, Ints, Floats]:
    """The rows' group, product, person and value. Tasting a product again adds no person, so repeats are averaged."""
    product, person = np.unique(ratings.product, return_inverse=True)[1], ratings.consumer
    group = ratings.sitting
    if ratings.sitting_sizes.max() == 1:
        group = np.unique(person, return_inverse=True)[1]
    _, first, view = np.unique(person * ratings.shape[1] + product, return_index=True, return_inverse=True)
    value = ratings.value
    if len(first) < len(ratings) and np.bincount(person[first]).max() > 1:
        fit = two_way(group, product, value)
        value = fit.residuals + fit.effects[product]
        group = person * ratings.shape[1] + linked(group, product, product.max() + 1)[product]
    means = np.bincount(view, value) / np.bincount(view)
    compared = np.bincount(person[first]).max() > 1
    return group[first] if compared else None, product[first], person[first], means
