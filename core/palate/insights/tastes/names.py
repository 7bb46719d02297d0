"""What groups are called: by what they like, unless the user has named them."""

import re
from typing import TypeVar

import numpy as np
import pandas as pd

from palate.errors import listing
from palate.insights.drivers.descriptor_families import families, numbers
from palate.models.fitted import Fitted
from palate.models.segmentation import LONGEST_NAME, WHOLE_MARKET
from palate.stats.significance import two_sided

CLEAR_LINK = 0.02
"""A descriptor names a group only if it follows the group's leaning this surely, allowing for their number."""
SAME_GROUP = 0.5
"""The Jaccard overlap above which a group of a refit takes an earlier one's name."""
NUMBERED = re.compile(rf"(Segment|Working group) \d+|{WHOLE_MARKET}")
F = TypeVar("F", bound=Fitted)


def liking_names(fitted: Fitted) -> tuple[str, ...]:
    """By the descriptors that clearly follow what sets a group apart, or else by its own favourite."""
    tasted, scores = (
        numbers(fitted)[fitted.ratings.tasted],
        fitted.suite.segment_scores[:, fitted.ratings.tasted],
    )
    leads = tasted[list(families(tasted, fitted.study))]
    names: list[str] = []
    for own in scores:
        leaning = pd.Series(own - scores.mean(axis=0), tasted.index)
        liked = leaning.index[np.lexsort((-own, leaning <= 0))]
        traits = _traits(leads, leaning)
        products = [f"product {each}" if each.isdigit() else each for each in liked]
        offers = [*traits[:1], *(f"{traits[0]}, {each}" for each in traits[1:]), *products]
        free = (name for offer in offers if (name := _short(f"Likes {offer}")) not in names)
        names.append(next(free, f"Group {len(names) + 1}"))
    return tuple(names)


def _traits(leads: pd.DataFrame, leaning: pd.Series) -> list[str]:
    """Each next one is judged on what those before it leave unexplained."""
    found: list[str] = []
    left = (leaning - leaning.mean()).to_numpy()
    standard = ((leads - leads.mean()) / leads.std(ddof=0)).to_numpy(float)
    while len(found) < min(2, leads.shape[1], len(left) - 3) and left.std() > 1e-9:
        links = np.clip(left @ standard / len(left) / left.std(), -0.9999, 0.9999)
        best, freedom = np.abs(links).argmax(), len(left) - 2 - len(found)
        chance = two_sided(links[best] * np.sqrt(freedom / (1 - links[best] ** 2)), freedom)
        if chance * leads.shape[1] > CLEAR_LINK:
            break
        name, more = str(leads.columns[best]), links[best] > 0
        if ": " in name:  # one level of a category
            found.append(name.replace(": ", " " if more else " other than ", 1))
        else:
            found.append(f"{'more' if more else 'less'} {name}")
        left = left - standard[:, best] * links[best] * left.std()
    return found


def _short(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"


def carried_names(earlier: F, later: F) -> tuple[F, list[str]]:
    """`later` with the names that the user gave to `earlier`'s groups, and a sentence on any that fit none."""
    before, after = earlier.grouped, later.grouped
    suggested = earlier.grouping.suggested_names if earlier.grouping else ()
    shared = pd.crosstab(before.membership.cat.codes, after.membership.cat.codes)
    overlap = shared / (shared.sum(axis=1).to_numpy()[:, None] + shared.sum().to_numpy() - shared)
    names, lost = list(after.segmentation.given_names), []
    for number, name in enumerate(before.segmentation.given_names):
        if name in suggested or NUMBERED.fullmatch(name):
            continue
        if len(names) > 1 and number in overlap.index and overlap.loc[number].max() > SAME_GROUP:
            names[int(np.argmax(overlap.reindex(columns=range(len(names))).fillna(0).loc[number]))] = name
        else:
            lost.append(name)
    changed = tuple(names) != after.segmentation.given_names
    said = [
        f"No group of the new analysis has mostly the same people as {listing(lost)}, so the name is gone."
    ]
    return later.renamed(names) if changed else later, said if lost else []
