"""The map in words: where people gather, and who or what one of its points is."""

import numpy as np
import pandas as pd

from palate.insights.grades import SHOWN, grade
from palate.insights.group_means import means_of
from palate.insights.liking import liking
from palate.insights.phrasing import named
from palate.insights.tastes.certainty import tastes_differ
from palate.insights.tastes.people import as_given
from palate.insights.tastes.preference_map import (
    COUNTED,
    PREDICTED,
    Cells,
    favourites,
    is_a_guess,
    percent,
    third_axis_gain,
    third_axis_pays,
)
from palate.models.fitted import Fitted

MOST_LISTED = 3
MOST_FACTS = 4
LEAST_LISTED = 5
"""A share of consumers, in percent."""
HOW_TO_READ = "People lie near the products that they like; only distances mean anything."


def headline(fitted: Fitted, cells: Cells) -> str:
    """What people did. Where tastes are not shown to differ, it is no surer of the leader than the league is."""
    if is_a_guess(fitted):
        return "These ratings do not show who likes which product, so take this map as chance."
    if not liking(fitted.study, fitted.aspect).comparable.all():
        return "Some products were never ranked together, so read the map one block of products at a time."
    if tastes_differ(fitted):
        return _first_choices(cells)
    lead = "No clear differences in taste were found."
    if not cells.by_product:
        return f"{lead} {_first_choices(cells)}"
    estimate = liking(fitted.study, fitted.aspect)
    share = percent(cells.table.set_index("Level")[PREDICTED][estimate.leader])
    shown = grade(estimate.probability_best()[estimate.leader]) == SHOWN
    standing = "is the best liked" if shown else "has the highest mean"
    return f"{lead} {named(estimate.leader, opening=True)} {standing}, and is the first choice of {share} of people."


def _first_choices(cells: Cells) -> str:
    """A product's share is the one that it has on the shelf. A level's is counted."""
    column = PREDICTED if cells.by_product else COUNTED
    table = cells.table.nlargest(MOST_LISTED, column)
    (first, share, predicted), *others = table[["Level", column, PREDICTED]].itertuples(index=False)
    verb = "was rated highest by" if cells.is_counted else "would be the first choice of"
    lead = (
        f"{named(first, opening=True)} {verb} {percent(share)} of people"
        if cells.by_product
        else f"Products with {cells.factor} {first} were rated highest by {percent(share)} of people"
        + f" ({percent(predicted)} predicted)" * (not cells.is_counted)
    )
    by = "of" if cells.by_product and not cells.is_counted else "by"
    *parts, last = [
        lead,
        *(
            f"{named(level) if cells.by_product else level} {by} {percent(theirs)}"
            for level, theirs, _ in others
            if theirs >= LEAST_LISTED
        ),
    ]
    return f"{', '.join(parts)} and {last}." if parts else f"{last}."


def against_the_league(fitted: Fitted, cells: Cells) -> str | None:
    """A caution, where the product that is most often first is not the best liked on average."""
    leader, shares = liking(fitted.study, fitted.aspect).leader, cells.table.set_index("Level")[PREDICTED]
    if not cells.by_product or is_a_guess(fitted) or fitted.study.ranked or shares[leader] >= shares.max():
        return None
    return (
        f"{named(leader, opening=True)} has the highest mean liking, though {named(str(shares.idxmax()))} is "
        "more often the first choice."
    )


def person(fitted: Fitted, row: int) -> list[str]:
    """What is known of one consumer, and what they like."""
    study = fitted.study
    rated = as_given(fitted, row) * (-1 if study.ranked else 1)
    group = [f"Group: {fitted.membership.iloc[row]}"] if fitted.n_segments > 1 else []
    return [
        *group,
        *_facts(study.consumers.iloc[row]),
        f"{'Ranked' if study.ranked else 'Rated'} highest: {named(rated.index[rated == rated.max()], MOST_LISTED)}",
        *liked_by(fitted, [row]),
    ]


def liked_by(fitted: Fitted, rows: list[int]) -> list[str]:
    """The ends of these people's order under the pooled model."""
    order = favourites(fitted, list(fitted.study.consumers.index[rows]))["Product"]
    count = int(np.clip(len(order) // 2, 1, MOST_LISTED))
    return [
        f"Predicted best: {named(order.head(count))}",
        f"Predicted worst: {named(order.tail(1))}",
    ]


def product(fitted: Fitted, row: int) -> list[str]:
    """What one product is, and where the market and each group rank it."""
    study, orders = fitted.study, {"the whole market": liking(fitted.study, fitted.aspect).order}
    if fitted.n_segments > 1:
        orders |= {name: each.order for name, each in means_of(fitted).estimates.items()}
    own = study.products.index[row]
    columns = list(dict.fromkeys([*study.factors, *study.description.columns]))
    return [
        *([] if fitted.ratings.tasted[row] else ["Nobody tasted it: it is placed by its attributes"]),
        *(
            f"Rank {1 + list(order).index(own)} of {len(order)} for {who}"
            for who, order in orders.items()
            if own in order
        ),
        *_facts(study.description[columns].iloc[row]),
    ]


def _facts(known: pd.Series) -> list[str]:
    return [
        f"{name}: {value:.4g}" if isinstance(value, float) else f"{name}: {value}"
        for name, value in known.dropna().head(MOST_FACTS).items()
    ]


def third_axis_sentence(fitted: Fitted) -> str | None:
    gain = third_axis_gain(fitted)
    if third_axis_pays(fitted):
        return (
            f"Tastes differ in more ways than a flat map can show: a third axis cuts its error by {gain.percent:.1f} "
            f"points (± {gain.margin:.1f})."
        )
    return None if np.isnan(gain.margin) else "A third axis would not clearly predict better."


def accuracy_sentence(fitted: Fitted) -> str:
    own, full = fitted.accuracy.models["map"], fitted.accuracy.models["pooled"]
    if np.isnan(own.margin):
        return "The panel is too small to test this map, so take it only as a picture of these ratings."
    if fitted.accuracy.held_out == "consumers":
        return (
            "People rated too few products to test their places on this map, so take it only as a picture of "
            "these ratings."
        )
    sentence = (
        f"This map orders {own.percent:.0f}% (±{own.margin:.{int(own.margin < 1)}f}) of unseen pairs wrongly"
    )
    if is_a_guess(fitted):
        return f"{sentence}: no better than guessing, so read little into it."
    return f"{sentence}, against {full.percent:.0f}% for the full model and 50% for guessing."
