"""Each segment in brief: its size and stability, its best and worst products, and a plain description."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from palate.insights.drivers.descriptors import Drivers
from palate.insights.drivers.driver_words import disagreement
from palate.insights.drivers.graded import graded_drivers
from palate.insights.group_means import GroupMeans, group_means
from palate.insights.liking import Liking
from palate.insights.phrasing import named
from palate.insights.tastes.demographics import Who
from palate.insights.tastes.verdict import unit
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LEVEL, LOW, wilson

SHOWN, ENDS, DRAWS = 5, 2, 400
APART = "Sets it apart"
STABILITY = (
    "Stability is how much of a group stays together when the panel is resampled: 1 is perfect, "
    "above 0.85 is firm, and below 0.6 the group would not recur."
)
SAME_RATINGS = (
    "These are the members' own mean ratings. The same ratings placed them, so the groups would differ a little less "
    "on tasting again."
)


@dataclass(frozen=True, eq=False)
class Portrait:
    """`products` holds the best and worst of those tasted, with each one's rank (1 is best) and 95% interval."""

    name: str
    description: str
    products: pd.DataFrame


def sizes(fitted: Fitted) -> pd.DataFrame:
    people = np.bincount(fitted.suite.labels, minlength=fitted.n_segments)
    share = people / people.sum()
    low, high = wilson(share, np.full(len(share), people.sum()))
    table = pd.DataFrame({"Segment": fitted.names, "People": people, "Share (%)": 100 * share})
    if fitted.n_segments == 1:
        return table
    return table.assign(**{LOW: 100 * low, HIGH: 100 * high, "Stability": fitted.segmentation.stability})


def means_of(fitted: Fitted) -> GroupMeans:
    """Each group's liking, from which its name, its favourites and its tables all come."""
    return group_means(fitted.study, fitted.aspect, fitted.membership)


def portraits(fitted: Fitted, drivers: Drivers, who: Who) -> list[Portrait]:
    return [_portrait(fitted, *each, drivers, who) for each in means_of(fitted).estimates.items()]


def _portrait(fitted: Fitted, name: str, estimate: Liking, drivers: Drivers, who: Who) -> Portrait:
    ids, members = estimate.order, (fitted.membership == name).to_numpy()
    draws, rank = (
        estimate.draws[:: len(estimate.draws) // DRAWS, estimate.products.get_indexer(ids)],
        np.arange(len(ids)),
    )
    best, worst = np.quantile(
        (-draws).argsort(axis=1).argsort(axis=1), [0.025, 0.975], axis=0, method="nearest"
    )
    table = pd.DataFrame(
        {
            "Product": ids,
            "Rank": 1 + rank,
            "Best rank": 1 + np.minimum(best, rank) * estimate.testable,
            "Worst rank": 1 + np.maximum(worst, rank) if estimate.testable else len(ids),
        }
    )
    shown = rank if len(rank) <= 2 * SHOWN else np.r_[rank[:SHOWN], rank[-SHOWN:]]

    sentences = [f"{members.sum():,} of {len(members):,} people ({members.mean():.0%})."]
    if fitted.n_segments > 1 and not fitted.groups_are_real:
        sentences.append(
            "Their tastes are not shown to differ from the rest, so their favourites could be chance."
        )
    else:
        leads = draws - draws.mean(axis=1, keepdims=True)
        doubt = -ndtri(LEVEL / 2 / len(ids) / fitted.n_segments) * leads.std(axis=0) + 1e-9
        liked, disliked = ids[leads.mean(axis=0) > doubt][:3], ids[leads.mean(axis=0) < -doubt][::-1][:3]
        sentences += [
            f"They like {', '.join(wishes[:3])}." for wishes in [drivers.phrases.get(name)] if wishes
        ]
        sentences += [
            f"Their {kind} include {named(products)}."
            for kind, products in (("favourites", liked), ("least liked", disliked))
            if len(products)
        ]
        if liked.empty and disliked.empty:
            sentences.append("No product clearly stands out for them.")
    if marks := who.phrases.get(name):
        sentences.append(f"They are {'; '.join(marks[:3])}.")
    return Portrait(name, " ".join(sentences), table.iloc[shown].reset_index(drop=True))


def at_a_glance(fitted: Fitted, who: Who) -> pd.DataFrame:
    """A row per group: its size, the products that it likes most and least, what sets it apart, and who is in it."""
    means, rows = means_of(fitted), []
    for name, people, share in sizes(fitted)[["Segment", "People", "Share (%)"]].itertuples(index=False):
        if estimate := means.estimates.get(name):
            order = estimate.order[~estimate.thin[estimate.order]]
            ends = max(min(ENDS, len(order) // 2), 1)
            liked = (", ".join(order[:ends]), ", ".join(order[::-1][:ends]))
            marks = "; ".join(who.phrases.get(name, [])[:2])
            rows.append((name, people, share, *liked, sets_apart(fitted, means, name), marks))
    return pd.DataFrame(
        rows, columns=["Group", "People", "Share (%)", "Favourites", "Dislikes", APART, "Who"]
    )


def sets_apart(fitted: Fitted, means: GroupMeans, name: str) -> str:
    if (gap := means.against_the_rest(name)) is None:
        return ""
    way = "higher" if gap.sets[0] == name else "lower"
    return f"Rates {named(gap.product)} {gap.means[0] - gap.means[1]:.1f} {unit(fitted)} {way} than the others do"


def group_lines(fitted: Fitted, glance: pd.DataFrame) -> list[str]:
    """A line for each row of `at_a_glance`."""
    favourites, given = (
        means_of(fitted).favourites,
        dict(zip(fitted.names, fitted.segmentation.given_names, strict=True)),
    )
    return [
        f"{given[name]}, {share:.0f}%. Favourite: {named(favourites[name])}."
        + (f" {apart}." if apart else "")
        + (f" {who[0].upper()}{who.split('; ')[0][1:]}." if who else "")
        for name, share, apart, who in glance[["Group", "Share (%)", APART, "Who"]].itertuples(index=False)
    ]


def groups_sentence(fitted: Fitted) -> str:
    """What the groups disagree on: a graded attribute, or else a product."""
    groups = f"{fitted.n_segments} {'working groups' if fitted.segmentation.working else 'segments'}"
    if not fitted.groups_are_real:
        return f"The panel was cut into {groups}, but their tastes are not shown to differ."
    if divided := disagreement(graded_drivers(fitted), groups):
        return divided[0]
    if (gap := means_of(fitted).widest_gap()) is None:
        return f"Tastes differ, and the panel falls into {groups}."
    figures = "" if fitted.study.ranked else f", rating it from {gap.means[1]:.1f} to {gap.means[0]:.1f}"
    return f"The {groups} disagree most on {named(gap.product)}{figures}."
