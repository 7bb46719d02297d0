"""Levels for charts: a factor's own, or bands cut from a numeric column."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from palate.arrays import Mask
from palate.errors import InputError, listing
from palate.memo import once
from palate.stats.cuts import find_cuts
from palate.study.study import Study, is_factor

BAND_WORDS = {2: ["Low", "High"], 3: ["Low", "Medium", "High"]}
GRADES = {"low": 1, "mid": 2, "medium": 2, "high": 3}
FEWEST_AT_LEVEL, MOST_SUBGROUPS = 5, 12
"""Rarer levels than these allow are pooled, or left out if they are still too few."""
OTHERS = "All others"
NOT_GIVEN = "(not given)"


def as_levels(column: pd.Series, cuts: Sequence[float] | None = None) -> pd.Series:
    """An ordered categorical of text. Numbers are cut at `cuts`; without them, a numeric column that
    is not a factor is cut into low, medium and high bands of equal frequency."""
    values = column.dropna()
    if not pd.api.types.is_numeric_dtype(column):
        return column.astype(pd.CategoricalDtype(sorted(values.unique(), key=_natural), ordered=True))
    if cuts is None and (is_factor(column) or values.empty):
        distinct = np.unique(values)
        codes, names = np.searchsorted(distinct, column), _short(distinct)
    else:
        inner = np.unique(
            find_cuts(values.to_numpy(float), "efi", 3) if cuts is None else np.asarray(cuts, float)
        )
        codes, names = np.searchsorted(inner, column), _band_names(_short(inner))
    levels = pd.Categorical.from_codes(
        np.where(column.isna(), -1, codes), pd.Index(names, dtype="str"), ordered=True
    )
    return pd.Series(levels.remove_unused_categories(), index=column.index, name=column.name)


def _natural(level: str) -> tuple[int, list[str], str]:
    """Low comes before high, and day 7 before day 21."""
    grade = GRADES.get(level.casefold(), 0)
    return (
        grade,
        [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", level.casefold())],
        level,
    )


def _short(numbers: np.ndarray) -> list[str]:
    """The shortest spellings that still tell the numbers apart."""
    if np.all(numbers == np.round(numbers)) and np.all(np.abs(numbers) < 1e15):
        return [f"{number:.0f}" for number in numbers]
    spellings = (
        [np.format_float_positional(number, digits, fractional=False, trim="-") for number in numbers]
        for digits in range(3, 18)
    )
    return next(texts for texts in spellings if len(set(texts)) == len(texts))


def _band_names(cuts: list[str]) -> list[str]:
    if not cuts:
        return ["All"]
    spans = [f"up to {cuts[0]}", *map("{} to {}".format, cuts, cuts[1:]), f"over {cuts[-1]}"]
    words = BAND_WORDS.get(len(spans))
    return [f"{word} ({span})" for word, span in zip(words, spans, strict=True)] if words else spans


def subgroup_levels(column: pd.Series) -> pd.Series:
    """A demographic as an ordered categorical, with numbers in bands and rare levels pooled or left out."""
    levels = as_levels(column)
    counts = levels.value_counts(sort=False)
    kept = counts.index.isin(counts[counts >= FEWEST_AT_LEVEL].nlargest(MOST_SUBGROUPS).index)
    names = list(counts.index[kept])
    if counts[~kept].sum() < FEWEST_AT_LEVEL:
        return levels.cat.set_categories(names)
    rare = levels.isin(counts.index[~kept])
    return levels.cat.set_categories(list(dict.fromkeys([*names, OTHERS]))).mask(rare, OTHERS)


def levels_of(study: Study, factor: str, cuts: Sequence[float] | None = None) -> pd.Series:
    """Each product's level of a factor, or its band of a numeric descriptor."""
    columns = study.description.columns
    matches = [name for name in columns if name == factor] or [
        name for name in columns if name.casefold() == factor.casefold()
    ]
    if not matches:
        choices = (
            f"Choose from {listing(columns, 30)}." if len(columns) else "Add a products table that has it."
        )
        raise InputError(f"The products have no factor or attribute {factor}. {choices}")
    levels = as_levels(study.description[matches[0]], cuts)
    if levels.isna().any():
        levels = levels.cat.set_categories(list(dict.fromkeys([*levels.cat.categories, NOT_GIVEN]))).fillna(
            NOT_GIVEN
        )
    return levels


@once
def subgroups_of(study: Study) -> dict[str, Mask]:
    """The members of each subgroup, by a name such as `Region=North`."""
    levels = {name: subgroup_levels(column) for name, column in study.consumers.items()}
    return {
        f"{name}={level}": (each == level).to_numpy()
        for name, each in levels.items()
        for level in each.cat.categories
    }
