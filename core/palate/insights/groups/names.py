"""What groups are called: by what sets them apart, unless the user has named them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeVar

import numpy as np
import pandas as pd

from palate.errors import listing
from palate.findings.phrasing import named
from palate.insights.drivers.graded import Graded, graded_drivers
from palate.insights.drivers.report import wish
from palate.insights.group_means import GroupMeans, means_of
from palate.models.fitted import Fitted
from palate.models.segmentation import LONGEST_NAME, WHOLE_MARKET

SAME_GROUP = 0.5
"""The Jaccard overlap above which a group of a refit takes an earlier one's name."""
STRONGER = 1.3
"""A group's means spread this many times wider than any other's, or narrower, for it to be named so."""
NUMBERED = re.compile(rf"(Segment|Working group) \d+|{WHOLE_MARKET}")
F = TypeVar("F", bound=Fitted)


@dataclass(frozen=True, eq=False)
class NamedGroups:
    """An analysis's groups and their names, which outlive it between a change of data and the next fit.

    Attributes:
        members: each consumer's `group`, counted into `given_names`.
    """

    members: pd.DataFrame
    given_names: tuple[str, ...]
    suggested_names: tuple[str, ...]

    @classmethod
    def of(cls, fitted: Fitted) -> "NamedGroups":
        grouped, suggested = fitted.grouped, fitted.grouping.suggested_names if fitted.grouping else ()
        members = grouped.membership.cat.codes.astype("int64").to_frame("group")
        return cls(members, grouped.segmentation.given_names, suggested)


def with_names(fitted: F) -> F:
    """The fit with its default groups named for what sets each apart."""
    if fitted.grouping is None:
        return fitted
    names = liking_names(fitted.grouped)
    suggested = replace(fitted, grouping=replace(fitted.grouping, suggested_names=names))
    return suggested.prepared_as(fitted.training).renamed(list(names))


def liking_names(fitted: Fitted) -> tuple[str, ...]:
    """Name each group by a graded driver that sets it apart, or else by what its own ratings show."""
    graded, names = graded_drivers(fitted), list[str]()
    for group in fitted.names:
        offers = map(_short, chain(_wishes(graded, group), _by_ratings(fitted, group)))
        names.append(next((name for name in offers if name not in names), f"Group {len(names) + 1}"))
    return tuple(names)


def _by_ratings(fitted: Fitted, group: str) -> Iterator[str]:
    """A product names a group only if it is the group's favourite, and sets it apart from the others."""
    means = means_of(fitted)
    if group not in means.estimates or len(means.estimates) < 2:
        return
    favourite = means.favourites[group]
    if means.means.loc[favourite].idxmax() == group == means.above_average.loc[favourite].idxmax():
        yield f"Likes {named(favourite)}"
    if list(means.favourites.values()).count(favourite) == 1:
        yield f"Puts {named(favourite)} first"
    yield from _by_strength(means, group)


def _by_strength(means: GroupMeans, group: str) -> Iterator[str]:
    spreads = means.means.std()
    if spreads[group] > STRONGER * spreads.drop(group).max():
        yield "Strong preferences"
    elif STRONGER * spreads[group] < spreads.drop(group).min():
        yield "Mild preferences"


def _wishes(graded: Graded, group: str) -> Iterator[str]:
    """For each dividing family in which this group goes furthest, a name from a member that people can taste."""
    divider = None if graded.divider is None else graded.divider["descriptor"]
    for _, family in graded.distinctive(group).groupby("family", sort=False):
        names = family["descriptor"]
        link = family.iloc[
            np.lexsort((names != divider, family["effect"] < 0, ~names.isin(graded.traits)))[0]
        ]
        if not (
            link["family"] in graded.designed and graded.families[link["family"]]
        ):  # else it is confounded
            yield f"Likes {wish(link, graded)}"


def _short(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"


def carried_names(earlier: NamedGroups, later: F) -> tuple[F, list[str]]:
    """`later` with the names that the user gave to `earlier`'s groups, and a sentence on any that fit none."""
    after = later.grouped
    shared = pd.crosstab(earlier.members["group"], after.membership.cat.codes)
    overlap = shared / (shared.sum(axis=1).to_numpy()[:, None] + shared.sum().to_numpy() - shared)
    names, lost = list(after.segmentation.given_names), []
    for number, name in enumerate(earlier.given_names):
        if name in earlier.suggested_names or NUMBERED.fullmatch(name):
            continue
        if len(names) > 1 and number in overlap.index and overlap.loc[number].max() > SAME_GROUP:
            names[int(np.argmax(overlap.reindex(columns=range(len(names))).fillna(0).loc[number]))] = name
        else:
            lost.append(name)
    changed = tuple(names) != after.segmentation.given_names
    sentences = [
        f"No group of the new analysis has mostly the same people as {listing(lost)}, so the name is gone."
    ]
    return later.renamed(names) if changed else later, sentences if lost else []
