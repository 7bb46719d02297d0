"""Descriptors and demographics as numbers that a model can use."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints
from palate.study.ratings import Ratings
from palate.study.study import Study

MOST_LEVELS = 50
"""Rarer levels of a text column get no feature of their own."""
MOST_DESCRIBERS = 89
"""As many as describe the films in Díez et al."""


@dataclass(frozen=True, eq=False)
class Preparation:
    """Standardises numbers and one-hot codes categories, as learned on some rows. A gap becomes the mean.

    Attributes:
        columns, levels: the source of each feature, and for a category its level; None for a number.
        dropped: columns that did not vary.
    """

    columns: tuple[str, ...]
    levels: tuple[str | None, ...]
    means: Floats
    scales: Floats
    dropped: tuple[str, ...]

    @classmethod
    def fit(cls, table: pd.DataFrame) -> Self:
        columns: list[str] = []
        levels: list[str | None] = []
        for name, column in table.items():
            if pd.api.types.is_numeric_dtype(column):
                own = [None] if column.max() - column.min() > 1e-9 * column.abs().max() else []
            else:
                own = list(column.value_counts().index[:MOST_LEVELS]) if column.nunique() > 1 else []
            columns += [str(name)] * len(own)
            levels += own
        raw = _raw(table, columns, levels)
        # Two categories then lie as far apart as two typical values of a standardised number.
        scales = np.where([level is None for level in levels], np.nanstd(raw, axis=0), np.sqrt(0.5))
        dropped = tuple(name for name in table.columns if name not in columns)
        return cls(tuple(columns), tuple(levels), np.nanmean(raw, axis=0), scales, dropped)

    def apply(self, table: pd.DataFrame) -> Floats:
        return np.nan_to_num((_raw(table, list(self.columns), list(self.levels)) - self.means) / self.scales)


def _raw(table: pd.DataFrame, columns: list[str], levels: list[str | None]) -> Floats:
    raw = np.empty((len(table), len(columns)))
    for index, (name, level) in enumerate(zip(columns, levels, strict=True)):
        column = table[name]
        raw[:, index] = column if level is None else np.where(column.isna(), np.nan, column == level)
    return raw


def descriptor_table(study: Study, by_expert: bool = False) -> pd.DataFrame:
    """The products' descriptors, with traits averaged or, as in Luaces et al., kept expert by expert."""
    table = study.description[study.descriptors]
    traits = [trait for trait in study.traits if trait in table]
    if not (by_expert and traits):
        return table
    scores = study.experts.pivot_table(index="product", columns="expert", values=traits)
    scores.columns = pd.Index([f"{pair[0]} ({pair[1]})" for pair in scores.columns])
    return table.drop(columns=traits).join(scores)


def describe_by_raters(ratings: Ratings) -> tuple[Floats, Ints]:
    """The film set-up: products by the heaviest raters' centred ratings, 0 where missing; and who those are."""
    counts = np.bincount(ratings.consumer, minlength=ratings.shape[0])
    raters = np.argsort(-counts, kind="stable")[
        : int(np.clip(np.count_nonzero(counts) // 2, 1, MOST_DESCRIBERS))
    ]
    column = np.full(ratings.shape[0], -1)
    column[raters] = np.arange(len(raters))
    rows = column[ratings.consumer] >= 0
    cells = (ratings.product[rows], column[ratings.consumer[rows]])
    sums, times = np.zeros((2, ratings.shape[1], len(raters)))
    np.add.at(sums, cells, ratings.centred(ratings.value)[rows])
    np.add.at(times, cells, 1)
    return sums / np.maximum(times, 1), raters
