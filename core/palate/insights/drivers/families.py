"""Descriptors as numbers, and their families: those that rise and fall together across these products."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy  # which loads its slower parts on first use

from palate.arrays import Mask
from palate.memo import once
from palate.models.fitted import Fitted
from palate.reading.vocabulary import is_verdict
from palate.study.design import designed_factors
from palate.study.features import MOST_LEVELS
from palate.study.study import Study

TOGETHER = 0.65
"""Descriptors whose mean correlation, either way, is above this are one family."""
STEPS = {"none": 0, "low": 1, "lo": 1, "medium": 2, "med": 2, "mid": 2, "middle": 2, "high": 3, "hi": 3}
"""Levels that are amounts, and so have an order."""
Family = dict[str, int]
"""The descriptors that move with one: 1 for the same way, -1 for the opposite."""


@dataclass(frozen=True, eq=False)
class Regressors:
    """The descriptors that vary among the tasted products, as numbers.

    Attributes:
        values: products by terms, in the descriptors' own units and with their gaps. A category has a term of 0 and
            1 for each level, or for the first of two, unless its levels are `STEPS`.
        sources: by term, its column of the study's description, and its level where that is a category.
    """

    values: pd.DataFrame
    sources: dict[str, tuple[str, str | None]]


@once
def judging(study: Study) -> list[str]:
    """The columns of the description that are another word for liking, or follow from it. None can be its cause."""
    designed = designed_factors(study)
    return [name for name in study.description.columns if is_verdict(name) and name not in designed]


def regressors(study: Study, tasted: Mask) -> Regressors:
    """The column that gives the products' roles describes none of them, and is left out, as is any `judging` one."""
    values = {}
    sources: dict[str, tuple[str, str | None]] = {}
    for name in study.descriptors:
        column = study.description[name]
        if name in (study.role_column, *judging(study)) or column[tasted].nunique() < 2:
            continue
        if (steps := as_steps(column)) is not None:
            if np.ptp(steps[tasted].dropna()) > 1e-9 * steps.abs().max():
                values[name], sources[name] = steps, (name, None)
            continue
        levels = column[tasted].value_counts().index
        for level in levels[: 1 if len(levels) == 2 else MOST_LEVELS]:
            if (label := f"{name}: {level}") not in study.description:
                values[label] = (column == level).astype(float).mask(column.isna())
                sources[label] = (name, level)
    return Regressors(pd.DataFrame(values, study.products.index, dtype=float), sources)


def as_steps(column: pd.Series) -> pd.Series | None:
    """The column as numbers, if it holds numbers or `STEPS`."""
    if pd.api.types.is_numeric_dtype(column):
        return column
    steps = column.str.strip().str.casefold().map(STEPS).astype(float)
    return steps if steps.count() == column.count() else None


def numbers(fitted: Fitted) -> pd.DataFrame:
    """The values of the `regressors`, with the tasted products' mean in each gap."""
    tasted = fitted.ratings.tasted
    values = regressors(fitted.study, tasted).values
    return values.fillna(values[tasted].mean())


def families(tasted: pd.DataFrame, study: Study) -> dict[str, Family]:
    """Gather correlated descriptors into families, each under its lead, the largest first. Liking plays no part.

    The lead is what the maker sets: a designed factor, else a number that is set to a few values. Failing
    that, it is the most typical trait that people can taste, or the most typical measurement.

    Args:
        tasted: products by terms, without gaps.
    """
    if tasted.shape[1] < 2:
        return {name: {} for name in tasted.columns}
    correlation = np.corrcoef(tasted.to_numpy().T)
    distances = np.maximum(1 - np.abs(correlation[np.triu_indices(len(correlation), 1)]), 0)
    family = scipy.cluster.hierarchy.fcluster(
        scipy.cluster.hierarchy.linkage(distances, "average"), 1 - TOGETHER, "distance"
    )
    precedence, settable = np.zeros(len(family)), [name for name in study.factors if name not in study.traits]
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
