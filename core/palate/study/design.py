"""The design behind the products: the columns that the experimenter set, known by how they cross."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from palate.memo import once
from palate.study.study import MOST_FACTOR_VALUES, Study

FEWEST_PRODUCTS = 4
MOST_LEVELS = 30
MOST_CANDIDATES = 40
"""Among more columns of few values than this, some would cross by chance."""
UNEVEN = 0.75
"""By how many products a cell may miss its share, as it does when a design gains or loses one product."""


def designed_factors(study: Study) -> list[str]:
    """The columns that the experimenter set: as the user stated them, or else `crossed_factors`."""
    if study.stated_factors is None:
        return crossed_factors(study)
    left = [name for name in study.stated_factors if name in study.description]
    return left if left or not study.stated_factors else crossed_factors(study)


def crossed_factors(study: Study) -> list[str]:
    """The columns that cross others in a full or regular fractional design among our tasted products.

    One product, a control or a centre point, may stand outside the design, and a cell may hold a product more or
    fewer than its share. Of columns that sort the products alike, the first is taken: see `confounded`.
    """
    # A measurement of many values may cross a factor too, as an animal's weight does its meat's ageing.
    columns = (study.description[name] for name in _guessed(study))
    few = [
        str(column.name)
        for column in columns
        if not pd.api.types.is_numeric_dtype(column) or column.nunique() <= MOST_FACTOR_VALUES
    ]
    return few if len(few) > 1 else []


@once
def _guessed(study: Study) -> list[str]:
    table = _tasted(study)
    table = table[[name for name in table if name not in study.traits]]
    table = table.loc[:, table.nunique().between(2, min(len(table) // 2 + 1, MOST_LEVELS))]
    if len(table) < FEWEST_PRODUCTS or not 2 <= table.shape[1] <= MOST_CANDIDATES:
        return []
    for slack in (0, UNEVEN):
        crossed = _crossed(table, slack)
        # Two properties may cross by chance, so they must tell the products apart, or be most of what is known.
        if crossed and (not table.duplicated(crossed).any() or 2 * len(crossed) > table.shape[1]):
            return crossed
        for odd in _outsiders(table)[: table.shape[1]]:
            rest = table.drop(odd)
            if (crossed := _crossed(rest, slack)) and not rest.duplicated(crossed).any():
                return crossed
    return []


@once
def confounded(study: Study) -> dict[str, list[str]]:
    """By designed factor, the columns that sort the design's products exactly as it does, if there are any.

    No ratings can say which of them acts. Of two designed factors that are alike, the first is the key.
    """
    factors = designed_factors(study)
    if not factors:
        return {}
    table = _tasted(study).loc[design_table(study, factors).index]
    others = [name for name in table if name not in (*factors, *study.traits)]
    alike: dict[bytes, list[str]] = {}
    for name in [*factors, *others]:
        # A column with a value for every product is alike to any other such column, and to no purpose.
        if name in table and 1 < table[name].nunique() < len(table):
            alike.setdefault(pd.factorize(table[name])[0].tobytes(), []).append(str(name))
    return {first: rest for first, *rest in alike.values() if rest and first in factors}


def possible_factors(study: Study) -> list[str]:
    """The columns that a user could mark as designed."""
    levels = _tasted(study).nunique()
    return list(levels.index[levels.between(2, MOST_LEVELS)])


def design_table(study: Study, factors: Sequence[str]) -> pd.DataFrame:
    """The factors' levels for the tasted products, less any with a gap and one that stands outside the design."""
    return _design_table(study, tuple(factors))


@once
def _design_table(study: Study, factors: tuple[str, ...]) -> pd.DataFrame:
    table = _tasted(study)[list(factors)].dropna()
    outsiders = _outsiders(table)
    if len(outsiders) == 1 and len(_crossed(table.drop(outsiders), UNEVEN)) == len(factors):
        return table.drop(outsiders)
    return table


@once
def _tasted(study: Study) -> pd.DataFrame:
    """The description of our tasted products. A competitor was not made to our design, whatever its labels."""
    rated = study.ratings[list(study.aspects)].notna().any(axis=1)
    table = study.description.loc[study.ours, study.description.columns != study.role_column]
    return table[table.index.isin(study.ratings["product"][rated].unique())]


def _outsiders(table: pd.DataFrame) -> list[str]:
    """The products that are alone in some value or gap, those alone in most columns first."""
    alone = pd.DataFrame({name: ~column.duplicated(keep=False) for name, column in table.items()}).sum(axis=1)
    return list(alone[alone > 0].sort_values(ascending=False, kind="stable").index)


def _crossed(table: pd.DataFrame, slack: float) -> list[str]:
    """The fullest set of columns in which every two show each pair of levels, and in proportion to within `slack`
    products; none if no two do."""
    table = table.loc[:, table.notna().all() & (table.nunique() > 1)]
    codes = {str(name): pd.factorize(column)[0] for name, column in table.items()}

    def cross(first: str, second: str) -> bool:
        met = np.zeros((codes[first].max() + 1, codes[second].max() + 1), int)
        np.add.at(met, (codes[first], codes[second]), 1)
        gaps = met * len(table) - np.outer(met.sum(axis=1), met.sum(axis=0))
        return bool(met.all() and np.abs(gaps).max() <= slack * len(table))

    sets = []
    for start in codes:
        members = [start]
        for name in codes:
            if all(cross(name, member) for member in members):
                members.append(name)
        if len(members) > 1:
            sets.append([name for name in codes if name in members])
    return max(sets, key=lambda names: (len(table.drop_duplicates(names)), len(names)), default=[])
