"""The names that a user gave to groups, kept between a change of data and the next fit."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from palate.analysis import Analysis


@dataclass(frozen=True, eq=False)
class NamedGroups:
    """As much of an analysis as `carried_names` reads. The analysis itself is not saved, as its data is gone.

    Attributes:
        members: each consumer's `group`, counted into `given_names`.
    """

    members: pd.DataFrame
    given_names: tuple[str, ...]
    suggested_names: tuple[str, ...]

    @classmethod
    def of(cls, analysis: Analysis) -> "NamedGroups":
        grouped, suggested = analysis.grouped, analysis.grouping.suggested_names if analysis.grouping else ()
        members = grouped.membership.cat.codes.astype("int64").to_frame("group")
        return cls(members, grouped.segmentation.given_names, suggested)

    @property
    def membership(self) -> pd.Series:
        return self.members["group"].astype(pd.CategoricalDtype(pd.RangeIndex(len(self.given_names))))

    @property
    def grouped(self) -> Self:
        return self

    grouping = segmentation = grouped
