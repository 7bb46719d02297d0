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
STEPS = {"none": 0, "low": 1, "lo": 1, "medium": 2, "med": 2, "mid": 2, "middle": 2, "high": 3, "hi": 3}
"""Levels that are amounts, and so have an order."""

Family = dict[str, int]
"""The descriptors that move with one: 1 for the same way, -1 for the opposite."""


def numbers(fitted: Fitted) -> pd.DataFrame:
    return as_numbers(fitted.study.description[fitted.study.descriptors], fitted.ratings.tasted)


def as_numbers(table: pd.DataFrame, tasted: np.ndarray) -> pd.DataFrame:
    """The descriptors in their own units; a category is a column of 0 and 1 for each level, or for the first
    of two, unless its levels are `STEPS`. Gaps are the mean."""
    table = table.assign(**{name: _steps(table[name]) for name in in_steps(table)})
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


def in_steps(table: pd.DataFrame) -> list[str]:
    """The columns of text whose every level is one of `STEPS`."""
    text = table.select_dtypes(exclude="number")
    return [
        name
        for name in text.columns
        if text[name].notna().any() and _steps(text[name].dropna()).notna().all()
    ]


def _steps(column: pd.Series) -> pd.Series:
    return column.astype("str").str.strip().str.casefold().map(STEPS).astype(float)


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
        owners = tasted.columns.str.rsplit(": ", n=1).str[0]  # a level counts as its category does
        designed = designed_factors(study)
        designed += list(tasted.columns[owners.isin(designed)])
        for rank, names in enumerate([study.traits, settable, designed], 1):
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
