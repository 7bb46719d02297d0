"""Each segment in brief: its size and stability, its best and worst products, and a plain description."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from palate.insights.drivers.descriptors import Drivers
from palate.insights.group_means import means_of
from palate.insights.liking import Liking
from palate.insights.tastes.demographics import Who
from palate.insights.tastes.group_words import APART, description, sets_apart
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LEVEL, LOW, kish, wilson

SHOWN, ENDS, DRAWS = 5, 2, 400


@dataclass(frozen=True, eq=False)
class Portrait:
    """`products` holds the best and worst of those tasted, with each one's rank (1 is best) and 95% interval."""

    name: str
    description: str
    products: pd.DataFrame


def sizes(fitted: Fitted) -> pd.DataFrame:
    people = np.bincount(fitted.suite.labels, minlength=fitted.n_segments)
    share = fitted.shares.to_numpy()
    low, high = wilson(share, np.full(len(share), kish(fitted.weight)))
    table = pd.DataFrame({"Segment": fitted.names, "People": people, "Share (%)": 100 * share})
    if fitted.n_segments == 1:
        return table
    return table.assign(**{LOW: 100 * low, HIGH: 100 * high, "Stability": fitted.segmentation.stability})


def portraits(fitted: Fitted, drivers: Drivers, who: Who) -> list[Portrait]:
    return [_portrait(fitted, *each, drivers, who) for each in means_of(fitted).estimates.items()]


def _portrait(fitted: Fitted, name: str, estimate: Liking, drivers: Drivers, who: Who) -> Portrait:
    ids = estimate.order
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

    leads = draws - draws.mean(axis=1, keepdims=True)
    doubt = -ndtri(LEVEL / 2 / len(ids) / fitted.n_segments) * leads.std(axis=0) + 1e-9
    liked, disliked = ids[leads.mean(axis=0) > doubt][:3], ids[leads.mean(axis=0) < -doubt][::-1][:3]
    text = description(
        fitted, name, liked, disliked, drivers.phrases.get(name, []), who.phrases.get(name, [])
    )
    return Portrait(name, text, table.iloc[shown].reset_index(drop=True))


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
