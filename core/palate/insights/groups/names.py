"""What groups are called: by what sets them apart, unless the user has named them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd

from palate.findings.phrasing import capitalised, is_a_word, named
from palate.insights.drivers.graded import Graded, graded_drivers
from palate.insights.group_means import means_of
from palate.models.fitted import Fitted
from palate.models.segmentation import LONGEST_NAME, WHOLE_MARKET

SAME_GROUP = 0.5
"""The Jaccard overlap above which a group of a refit takes an earlier one's name."""
STRONGER = 1.3
"""A group's means spread this many times wider than any other's, or narrower, for it to be named so."""
LOVERS, FANS, AVOIDERS, CRITICS, TASTERS = WHO = "lovers", "fans", "avoiders", "critics", "tasters"
"""What a group's people are called, in order of preference."""
UNIT, SHORT_CODE = re.compile(r"(?<=\S)\s*[(\[].*[)\]]$"), 4
NUMBERED = re.compile(rf"(Segment|Working group) \d+|{WHOLE_MARKET}")
GONE = 'No group now has mostly the same people as "', '", so the name is gone.'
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
    """Name each group for an attribute that it seeks, else for its favourite, else for what it avoids."""
    graded, names = graded_drivers(fitted), list[str]()
    for group in fitted.names:
        parts = sorted([*_by_attributes(graded, group), *_by_ratings(fitted, group)], key=_preference)
        offers = (_short(capitalised(what), who) for what, who in parts)
        names.append(next((name for name in offers if name not in names), f"Group {len(names) + 1}"))
    return tuple(names)


def _preference(offer: tuple[str, str]) -> float:
    """A product's code, such as P08, says less than an attribute that is avoided."""
    what, who = offer
    return WHO.index(who) + 1.5 * (who == FANS and any(map(str.isdigit, what)))


def _by_ratings(fitted: Fitted, group: str) -> Iterator[tuple[str, str]]:
    """A group has fans only of its favourite, and only where that sets it apart from the others."""
    means = means_of(fitted)
    if group not in means.estimates or len(means.estimates) < 2:
        return
    favourite = means.favourites[group]
    keenest = means.means.loc[favourite].idxmax() == group == means.above_average.loc[favourite].idxmax()
    if keenest or list(means.favourites.values()).count(favourite) == 1:
        yield named(favourite, opening=True), FANS
    if (
        (gap := means.against_the_rest(group))
        and gap.sets[1] == group
        and means.above_average[group][gap.product] < 0
    ):
        yield named(gap.product, opening=True), CRITICS
    spreads = means.means.std()
    if spreads[group] > STRONGER * spreads.drop(group).max():
        yield "choosy", TASTERS
    elif STRONGER * spreads[group] < spreads.drop(group).min():
        yield "easy-going", TASTERS


def _by_attributes(graded: Graded, group: str) -> Iterator[tuple[str, str]]:
    """For each dividing family in which this group goes furthest, a name from a member that people can taste."""
    divider = None if graded.divider is None else graded.divider["descriptor"]
    for _, family in graded.distinctive(group).groupby("family", sort=False):
        names = family["descriptor"]
        link = family.iloc[
            np.lexsort((names != divider, family["effect"] < 0, ~names.isin(graded.traits)))[0]
        ]
        designed, what = link["family"] in graded.designed, UNIT.sub("", link["column"]).replace("_", " ")
        if designed and graded.families[link["family"]]:  # it is confounded
            continue
        if link["direction"] == "middle":
            yield f"medium {what}", LOVERS
        elif pd.notna(link["level"]) and link["descriptor"] not in graded.numeric:
            level = (
                link["level"]
                if len(link["level"]) > SHORT_CODE and is_a_word(link["level"])
                else f"{what} {link['level']}"
            )
            yield level, LOVERS if designed or link["effect"] > 0 else AVOIDERS
        else:
            yield what, LOVERS if link["effect"] > 0 else AVOIDERS


def _short(what: str, who: str) -> str:
    what, room = " ".join(what.split()), LONGEST_NAME - len(who) - 1
    return f"{what if len(what) <= room else f'{what[: room - 1]}…'} {who}"


def carried_names(earlier: NamedGroups, later: F) -> tuple[F, list[str]]:
    """`later` with the names that the user gave to `earlier`'s groups, and a sentence on each that fits none."""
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
    return later.renamed(names) if changed else later, [f"{GONE[0]}{name}{GONE[1]}" for name in lost]


def still_true(notices: Iterable[str], fitted: Fitted) -> tuple[str, ...]:
    """The notices, less any that a name is gone which these groups have."""
    back = {f"{GONE[0]}{name}{GONE[1]}" for name in fitted.grouped.segmentation.given_names}
    return tuple(notice for notice in notices if notice not in back)
