"""Each segment in brief: its size and stability, its best and worst products, and a plain description."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from palate.errors import listing
from palate.insights.drivers.descriptors import Drivers
from palate.insights.tastes.demographics import Who
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LEVEL, LOW, wilson
from palate.study.scale_use import typical_spread

SHOWN, ENDS = 5, 2
RECURS = 0.6
STABILITY = (
    "Stability is how much of a group stays together when the panel is resampled: 1 is perfect, "
    "above 0.85 is firm, and below 0.6 the group would not recur."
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


def portraits(fitted: Fitted, drivers: Drivers, who: Who) -> list[Portrait]:
    return [_portrait(fitted, number, drivers, who) for number in range(fitted.n_segments)]


def _portrait(fitted: Fitted, number: int, drivers: Drivers, who: Who) -> Portrait:
    name, tasted = fitted.names[number], fitted.ratings.tasted
    ids, scores = fitted.study.products.index[tasted], fitted.suite.segment_scores[number, tasted]
    draws = fitted.segmentation.draws[:, number, tasted]
    order = np.argsort(-scores, kind="stable")
    rank = order.argsort() + 1
    best, worst = np.quantile(
        (-draws).argsort(axis=1).argsort(axis=1) + 1, [0.025, 0.975], axis=0, method="nearest"
    )
    table = pd.DataFrame(
        {
            "Product": ids,
            "Rank": rank,
            "Best rank": np.minimum(best, rank),
            "Worst rank": np.maximum(worst, rank),
        }
    )
    shown = order if len(order) <= 2 * SHOWN else np.r_[order[:SHOWN], order[-SHOWN:]]

    members = fitted.suite.labels == number
    sentences = [f"{members.sum():,} of {len(members):,} people ({members.mean():.0%})."]
    if fitted.n_segments > 1 and not fitted.groups_are_real:
        sentences.append(
            "Their tastes are not shown to differ from the rest, so their favourites could be chance."
        )
    else:
        lead = scores - scores.mean()
        clear = (
            np.abs(lead)
            > -ndtri(LEVEL / 2 / len(ids) / fitted.n_segments)
            * (draws - draws.mean(axis=1, keepdims=True)).std(axis=0)
            + 1e-9
        )
        liked, disliked = (
            ids[[each for each in end[:3] if clear[each] and sign * lead[each] > 0]]
            for end, sign in ((order, 1), (order[::-1], -1))
        )
        sentences += [
            f"They like {', '.join(wishes[:3])}." for wishes in [drivers.phrases.get(name)] if wishes
        ]
        sentences += [
            f"Their {kind} include {listing(products)}."
            for kind, products in (("favourites", liked), ("least liked", disliked))
            if len(products)
        ]
        if not clear.any():
            sentences.append("No product clearly stands out for them.")
    if marks := who.phrases.get(name):
        sentences.append(f"Against the whole panel: {'; '.join(marks[:3])}.")
    return Portrait(name, " ".join(sentences), table.iloc[shown].reset_index(drop=True))


def group_liking(fitted: Fitted) -> pd.DataFrame:
    """Tasted products by groups, in rating points above the group's average product."""
    tasted, scale = fitted.ratings.tasted, typical_spread(fitted.ratings)
    liking = pd.DataFrame(fitted.suite.segment_scores.T, fitted.study.products.index, fitted.names)[tasted]
    return (scale * (liking - liking.mean())).rename_axis("Product")


def at_a_glance(fitted: Fitted, who: Who) -> pd.DataFrame:
    """A row per group: its size, the products that it likes most and least, and who is in it."""
    liking = group_liking(fitted)
    ends = min(ENDS, len(liking) // 2)
    return (
        sizes(fitted)[["Segment", "People", "Share (%)"]]
        .rename(columns={"Segment": "Group"})
        .assign(
            Favourites=[", ".join(own.nlargest(ends).index) for _, own in liking.items()],
            Dislikes=[", ".join(own.nsmallest(ends).index) for _, own in liking.items()],
            Who=["; ".join(who.phrases.get(name, [])[:2]) for name in fitted.names],
        )
    )


def groups_sentence(fitted: Fitted) -> str:
    """Each group's share, and the product that it likes best on average: not every member puts that first."""
    how = "can be cut into {} working groups" if fitted.segmentation.working else "falls into {} segments"
    *larger, last = (f"{share:.0f}%" for share in sizes(fitted)["Share (%)"])
    *best, final = (f'"{product}"' for product in group_liking(fitted).idxmax())
    liked = (
        f"all favour {final}"
        if set(best) == {final}
        else f"favour {', '.join(best)} and {final} respectively"
    )
    return f"The panel {how.format(fitted.n_segments)}, of {', '.join(larger)} and {last}. On average they {liked}."
