"""Sets of people side by side: each one's mean liking of the products, and where they disagree."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from palate.arrays import Ints
from palate.insights.liking import Liking, mean_answers
from palate.memo import once
from palate.models.fitted import Fitted
from palate.study.study import Study

FEWEST_COMPARED, HANDFUL = 15, 8
"""A product is compared between sets only where this many of each rated it, or half of a small one, if that is more
than a handful."""


@dataclass(frozen=True)
class Gap:
    """Two sets' mean liking of one product, in rating points; the first likes it more."""

    product: str
    sets: tuple[str, str]
    means: tuple[float, float]


@dataclass(frozen=True, eq=False)
class GroupMeans:
    """The one estimate of liking, within each set of people that has ratings. Tables are products by sets."""

    estimates: dict[str, Liking]

    @cached_property
    def means(self) -> pd.DataFrame:
        """Mean liking, in rating points; NaN where a set did not taste a product."""
        return pd.DataFrame({name: each.means for name, each in self.estimates.items()}).rename_axis(
            "Product"
        )

    @property
    def as_shown(self) -> pd.DataFrame:
        """The `means` as the user knows them: ranks have 1 as the best."""
        return pd.DataFrame({name: each.as_shown(self.means[name]) for name, each in self.estimates.items()})

    @cached_property
    def people(self) -> pd.DataFrame:
        table = pd.DataFrame({name: each.people for name, each in self.estimates.items()})
        return table.reindex(self.means.index).fillna(0)

    @cached_property
    def enough(self) -> pd.Series:
        """By set, how many must have rated a product for it to be compared."""
        return (pd.Series({name: each.base for name, each in self.estimates.items()}) / 2).clip(
            HANDFUL, FEWEST_COMPARED
        )

    @cached_property
    def _weights(self) -> pd.DataFrame:
        """The summed survey weight of the `people`."""
        usual = {
            name: each.weight[np.unique(each.ratings.consumer)].mean()
            for name, each in self.estimates.items()
        }
        return self.people * pd.Series(usual)

    @property
    def favourites(self) -> dict[str, str]:
        return {name: each.leader for name, each in self.estimates.items()}

    @property
    def above_average(self) -> pd.DataFrame:
        """Above the set's own average product, which is also where an untasted one is put."""
        return (self.means - self.means.mean()).fillna(0)

    def widest_gap(self) -> Gap | None:
        """The product and pair of sets with the clearest difference, beyond that in their general levels."""
        means = self.means.where(self.people >= self.enough).to_numpy()
        levels, weights = self.means.mean().to_numpy(), 1 / np.maximum(self.people.to_numpy(), 1)
        gaps = means[:, :, None] - means[:, None]
        beyond = np.minimum(gaps, gaps - (levels[:, None] - levels))
        clearness = np.nan_to_num(beyond / np.sqrt(weights[:, :, None] + weights[:, None]))
        if clearness.max() <= 0:
            return None
        row, high, low = np.unravel_index(clearness.argmax(), clearness.shape)
        sets = (str(self.means.columns[high]), str(self.means.columns[low]))
        return Gap(str(self.means.index[row]), sets, (float(means[row, high]), float(means[row, low])))

    def against_the_rest(self, name: str) -> Gap | None:
        """The product on which this set most clearly differs from all the others, whose name is empty."""
        people, others = self.people[name], self.people.drop(columns=name)
        weights = self._weights.drop(columns=name)
        rest = (self.means.drop(columns=name) * weights).sum(axis=1) / weights.sum(axis=1).replace(0, np.nan)
        known = (people >= self.enough[name]) & (others.sum(axis=1) >= self.enough.drop(name).max())
        gaps = (self.means[name] - rest).where(known)
        beyond = gaps - gaps.mean()
        clearness = (np.minimum(gaps.abs(), beyond.abs()) * np.sqrt(people)).where(gaps * beyond > 0).dropna()
        if clearness.empty:
            return None
        product = str(clearness.idxmax())
        own, theirs = float(self.means[name][product]), float(rest[product])
        return (
            Gap(product, (name, ""), (own, theirs))
            if own > theirs
            else Gap(product, ("", name), (theirs, own))
        )


def ends(estimate: Liking, most: int = 2) -> tuple[pd.Index, pd.Index]:
    """A set's favourites and its dislikes, each from the outside in, among the products that enough of them rated."""
    order = estimate.order[~estimate.thin[estimate.order]]
    count = max(min(most, len(order) // 2), 1)
    return order[:count], order[::-1][:count]


def group_means(study: Study, aspect: str, membership: pd.Series) -> GroupMeans:
    """Estimate liking within each set of people.

    Args:
        membership: a categorical of the sets' names, by consumer; NaN for those in none.
    """
    estimates = _estimates(study, aspect, membership.cat.codes.to_numpy(np.int16).tobytes())
    return GroupMeans({str(membership.cat.categories[code]): each for code, each in estimates.items()})


@once
def _estimates(study: Study, aspect: str, packed: bytes) -> dict[int, Liking]:
    return dict(within_sets(study, aspect, np.frombuffer(packed, np.int16)))


def within_sets(study: Study, question: str, codes: Ints) -> Iterator[tuple[int, Liking]]:
    """Each set's code and estimate, one at a time. A person in no set has the code -1."""
    rated = np.unique(codes[mean_answers(study, question).ratings.sitting_consumers])
    return ((int(code), mean_answers(study, question, codes == code)) for code in rated[rated >= 0])


def means_of(fitted: Fitted) -> GroupMeans:
    """Each group's liking, from which its name, its favourites and its tables all come."""
    return group_means(fitted.study, fitted.aspect, fitted.membership)
