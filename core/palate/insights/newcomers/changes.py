"""Which products are liked otherwise in later ratings than in earlier ones."""

from dataclasses import replace

import numpy as np
import pandas as pd

from palate.arrays import Floats, Mask
from palate.insights.liking import Liking, liking
from palate.memo import once
from palate.stats.significance import CORRECTED, HIGH, LEVEL, LOW, holm, margin, ratio, two_sided
from palate.study.study import Study

BEFORE, AFTER, CHANGE, CLEAR = "Before", "After", "Change", "Significant"
FEWEST_STEADY, FEWEST_PEOPLE, LEAST_MOVE = 3, 20, 0.25
"""The products that must stay, for people to be compared on them. And for a product to have moved: its tasters, and
its change in spreads of the ratings."""
SLACK, DRIFT = 0.25, 0.5
"""How far below 0 a fitted share may fall; and the move between sessions that is worth a caution."""


def product_changes(
    before: Liking, after: Liking, names: dict[str, str], groups: pd.DataFrame | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """The table of products, the largest change first; and those that moved by more than the typical one did.

    Args:
        names: the earlier ids, by the later ones.
        groups: products by groups: each group's earlier mean liking. Where other sizes of these groups account for
            every change, as when one alone is recruited, the people differ and no product has moved.
    """
    then, now = (
        _figures(before).loc[list(names.values())],
        _figures(after).loc[list(names)].rename(index=names),
    )
    df = np.minimum(then["people"].to_numpy(), now["people"].to_numpy()) - 1
    table = change_table(then["mean"], now["mean"], np.hypot(then["error"], now["error"]), df)
    change, error = table[CHANGE].to_numpy(), np.hypot(then["own"].to_numpy(), now["own"].to_numpy())

    def beyond_chance(left: Floats) -> Mask:
        clear = holm(two_sided(ratio(left, error), df)) < LEVEL
        return clear & (np.abs(left) > LEAST_MOVE * before.spread) & (df + 1 >= FEWEST_PEOPLE)

    moved = beyond_chance(change - np.median(change))
    # A few products can mimic a change of groups, so that needs more products moved than it has sizes to fit.
    if groups is not None and moved.sum() >= groups.shape[1] < len(change):
        liked = groups.reindex(table.index).T.fillna(then["mean"]).T.to_numpy()
        liked, seen = liked - liked.mean(axis=0), now["mean"].to_numpy() - now["mean"].mean()
        shares = np.linalg.lstsq(liked[:, 1:] - liked[:, :1], seen - liked[:, 0])[0]
        shares = np.r_[1 - shares.sum(), shares]
        if shares.min() > -SLACK and not beyond_chance(seen - liked @ shares).any():
            moved[:] = False
    table = table.assign(moved=moved).sort_values(CHANGE, key=abs, ascending=False).rename_axis("Product")
    return table.drop(columns="moved"), list(table.index[table["moved"]])


def mostly_steady(products: int, moved: int) -> bool:
    """Whether enough products stayed as they were to tell a change in the people from one in the products."""
    return not moved or products - moved >= max(FEWEST_STEADY, moved + 1)


def _figures(estimate: Liking) -> pd.DataFrame:
    """By product: its mean, that mean's error, and its `own` error without the panel's general level."""
    own = np.sqrt(np.diag(estimate.adjusted.robust.matrix).clip(0))
    return pd.DataFrame(
        {
            "mean": estimate.means,
            "people": estimate.people,
            "own": own,
            "error": np.hypot(own, estimate.level_error),
        }
    )


def change_table(
    before: pd.Series, after: pd.Series, error: pd.Series | np.ndarray, df: np.ndarray | int
) -> pd.DataFrame:
    change, errors = after - before, np.asarray(error)
    half_width, p_value = margin(errors, df), holm(two_sided(ratio(change.to_numpy(), errors), df))
    figures = {
        LOW: change - half_width,
        HIGH: change + half_width,
        CORRECTED: p_value,
        CLEAR: p_value < LEVEL,
    }
    return pd.DataFrame({BEFORE: before, AFTER: after, CHANGE: change} | figures)


@once
def drift_between_sessions(study: Study, aspect: str) -> str | None:
    """A caution where a product was rated otherwise in the last session than in the first, beyond the others."""
    rated = study.rated(aspect)
    sessions = rated["session"].unique()
    first, last = (rated[rated["session"] == session] for session in sessions[[0, -1]])
    shared = sorted(set(first["product"]) & set(last["product"]))
    if len(sessions) < 2 or len(shared) < 3 or min(len(first), len(last)) < 20 * len(shared):
        return None
    before, after = (liking(replace(study, ratings=rows), aspect) for rows in (first, last))
    table, moved = product_changes(before, after, dict(zip(shared, shared, strict=True)))
    moved = [
        name for name in moved if abs(table[CHANGE][name] - table[CHANGE].median()) > DRIFT * before.spread
    ]
    if not moved or not mostly_steady(len(shared), len(moved)):
        return None
    name = moved[0]
    return _drift(name, (table[BEFORE][name], table[AFTER][name]), (sessions[0], sessions[-1]))


def _drift(product: str, means: tuple[float, float], sessions: tuple[str, str]) -> str:
    return (
        f"{product} went from {means[0]:.1f} in session {sessions[0]} to {means[1]:.1f} in session {sessions[1]}. "
        "A product that changed can pass for a group of people: analyse the first wave alone, and add the later one "
        "under New people."
    )
