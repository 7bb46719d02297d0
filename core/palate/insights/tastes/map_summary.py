"""The map in words: where people gather, and who or what one of its points is."""

import numpy as np
import pandas as pd

from palate.errors import listing
from palate.insights.tastes.preference_map import FULL_SHARE, SHARE, Cells, favourites, is_a_guess, percent
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH

MOST_LISTED = 3
MOST_FACTS = 4
NEARLY_ALL = 90
LEAST_LISTED = 5
FAR_APART = 10
"""Shares of consumers, in percent."""


def headline(fitted: Fitted, cells: Cells) -> str:
    """A person's nearest product is the best bet for them, which need not be their favourite. Where the plane
    misleads, the shares are the full model's."""
    if is_a_guess(fitted):
        return "These ratings do not show who likes which product, so take this map as chance."
    shares = cells.table[SHARE if _understated(cells) is None else FULL_SHARE].nlargest(MOST_LISTED)
    first, *others = [f'"{level}"' for level in cells.table["Level"][shares.index]]
    lead = f"Product {first} is" if cells.by_product else f"Products with {cells.factor} {first} are"
    if shares.iloc[0] >= NEARLY_ALL:
        return f"{lead} the best bet for nearly everyone."
    *parts, last = [
        f"{lead} the best bet for {percent(shares.iloc[0])} of people",
        *(
            f"{name} for {percent(share)}"
            for name, share in zip(others, shares.iloc[1:], strict=True)
            if share >= LEAST_LISTED
        ),
    ]
    return f"{', '.join(parts)} and {last}." if parts else f"{last}."


def _understated(cells: Cells) -> int | None:
    """The pooled model's leader, if the plane has another and gives this one clearly fewer people."""
    shares, full = cells.table[SHARE].to_numpy(), cells.table[FULL_SHARE].to_numpy()
    row = int(full.argmax())
    return row if shares[row] < shares.max() and full[row] > cells.table[HIGH][row] else None


def flattening_caution(fitted: Fitted, cells: Cells) -> str | None:
    """Where the plane and the pooled model part ways over who leads, or by how much."""
    shares, full = cells.table[SHARE].to_numpy(), cells.table[FULL_SHARE].to_numpy()
    if is_a_guess(fitted):
        return None
    if (row := _understated(cells)) is not None:
        return (
            f'The headline gives the full model\'s shares, as a flat map understates "{cells.name(row)}": its cell '
            f"holds {percent(shares[row])}."
        )
    row = int(shares.argmax())
    if abs(shares[row] - full[row]) >= FAR_APART:
        return f'The full model, which is not flattened, gives "{cells.name(row)}" {percent(full[row])}.'
    return None


def person(fitted: Fitted, row: int) -> list[str]:
    """What is known of one consumer, and what they like."""
    study, ratings = fitted.study, fitted.ratings
    own = ratings.consumer == row
    rated = pd.Series(ratings.value[own]).groupby(study.products.index[ratings.product[own]]).mean()
    group = [f"Group: {fitted.membership.iloc[row]}"] if fitted.n_segments > 1 else []
    return [
        *group,
        *_facts(study.consumers.iloc[row]),
        f"Rated highest: {listing(rated.index[rated == rated.max()], MOST_LISTED)}",
        *liked_by(fitted, [row]),
    ]


def liked_by(fitted: Fitted, rows: list[int]) -> list[str]:
    """The ends of these people's order under the pooled model."""
    order = favourites(fitted, list(fitted.study.consumers.index[rows]))["Product"]
    count = int(np.clip(len(order) // 2, 1, MOST_LISTED))
    return [
        f"Predicted best: {listing(order.head(count))}",
        f"Predicted worst: {listing(order.tail(1))}",
    ]


def product(fitted: Fitted, row: int) -> list[str]:
    """What one product is, and where the market and each group rank it."""
    study, suite = fitted.study, fitted.suite
    scores = {"the whole market": suite.market}
    if fitted.n_segments > 1:
        scores |= {f'"{name}"': own for name, own in zip(fitted.names, suite.segment_scores, strict=True)}
    columns = list(dict.fromkeys([*study.factors, *study.description.columns]))
    return [
        *([] if fitted.ratings.tasted[row] else ["Nobody tasted it: it is placed by its descriptors"]),
        *(f"Rank {1 + np.sum(own > own[row])} of {len(own)} for {who}" for who, own in scores.items()),
        *_facts(study.description[columns].iloc[row]),
    ]


def _facts(known: pd.Series) -> list[str]:
    return [
        f"{name}: {value:.4g}" if isinstance(value, float) else f"{name}: {value}"
        for name, value in known.dropna().head(MOST_FACTS).items()
    ]
