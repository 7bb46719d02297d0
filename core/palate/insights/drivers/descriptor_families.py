"""Families: descriptors that rise and fall together across these products, so that no panel can part them."""

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from palate.models.fitted import Fitted
from palate.study.design import designed_factors
from palate.study.features import Preparation
from palate.study.study import Study

TOGETHER = 0.65
"""Descriptors whose mean correlation, either way, is above this are one family."""

Family = dict[str, int]
"""The descriptors that move with one: 1 for the same way, -1 for the opposite."""


def numbers(fitted: Fitted) -> pd.DataFrame:
    return as_numbers(fitted.study.description[fitted.study.descriptors], fitted.ratings.tasted)


def as_numbers(table: pd.DataFrame, tasted: np.ndarray) -> pd.DataFrame:
    """The descriptors in their own units; a category is a column of 0 and 1 for each level, or for the first
    of two. Gaps are the mean."""
    preparation = Preparation.fit(table[tasted])
    names = [
        name if level is None else f"{name}: {level}"
        for name, level in zip(preparation.columns, preparation.levels, strict=True)
    ]
    values = pd.DataFrame(
        preparation.apply(table) * preparation.scales + preparation.means, table.index, names
    )
    owners = pd.Series(preparation.columns)
    mirror = owners.duplicated() & (owners.map(owners.value_counts()) == 2)
    return values.loc[:, ~values.columns.duplicated() & ~mirror.to_numpy()]


def families(tasted: pd.DataFrame, study: Study | None = None) -> dict[str, Family]:
    """By its lead, each family's others. Liking plays no part in the choice.

    The lead is what the maker sets: a designed factor, else a number that is set to a few values. Failing
    that, it is the most typical trait that people can taste, or the most typical measurement.
    """
    if tasted.shape[1] < 2:
        return {name: {} for name in tasted.columns}
    correlation = np.corrcoef(tasted.to_numpy().T)
    distances = np.maximum(1 - np.abs(correlation[np.triu_indices(len(correlation), 1)]), 0)
    family = hierarchy.fcluster(hierarchy.linkage(distances, "average"), 1 - TOGETHER, "distance")
    precedence = np.zeros(len(family))
    if study:
        settable = [name for name in study.factors if name not in study.traits]
        for rank, names in enumerate([study.traits, settable, designed_factors(study)], 1):
            precedence[tasted.columns.isin(names)] = rank
    found = {}
    for members in sorted(
        (np.flatnonzero(family == number) for number in np.unique(family)), key=len, reverse=True
    ):
        typical = np.abs(correlation[np.ix_(members, members)]).sum(axis=1).round(9)
        lead, *others = members[np.lexsort((-typical, -precedence[members]))]
        found[tasted.columns[lead]] = {
            tasted.columns[other]: 1 if correlation[lead, other] > 0 else -1 for other in others
        }
    return found
