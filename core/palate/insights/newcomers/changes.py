"""Which products are liked otherwise in later ratings than in earlier ones."""

from dataclasses import replace

import numpy as np
import pandas as pd

from palate.insights.liking import Liking, liking
from palate.memo import once
from palate.stats.significance import CORRECTED, HIGH, LEVEL, LOW, holm, margin, ratio, two_sided
from palate.study.study import Study

BEFORE, AFTER, CHANGE, CLEAR = "Before", "After", "Change", "Significant"
FEWEST_STEADY, FEWEST_PEOPLE, LEAST_MOVE = 3, 20, 0.5
"""For a product to have moved: the products that must stay, its tasters, and its change in spreads of the ratings."""


def product_changes(before: Liking, after: Liking, names: dict[str, str]) -> tuple[pd.DataFrame, list[str]]:
    """The table of products, the largest change first, and those that `moved`. `names` has the earlier ids."""
    then, now = (
        _figures(before).loc[list(names.values())],
        _figures(after).loc[list(names)].rename(index=names),
    )
    df = np.minimum(then["people"].to_numpy(), now["people"].to_numpy()) - 1
    table = change_table(then["mean"], now["mean"], np.hypot(then["error"], now["error"]), df)
    beyond = ratio(
        (table[CHANGE] - table[CHANGE].median()).to_numpy(),
        np.hypot(then["own"].to_numpy(), now["own"].to_numpy()),
    )
    large = (table[CHANGE] - table[CHANGE].median()).abs() > LEAST_MOVE * before.spread
    moved = list(table.index[(holm(two_sided(beyond, df)) < LEVEL) & large & (df + 1 >= FEWEST_PEOPLE)])
    # Where many move at once it is more likely that the people differ, as when one group alone is recruited.
    moved = moved if len(table) - len(moved) >= max(FEWEST_STEADY, 3 * len(moved)) else []
    return table.sort_values(CHANGE, key=abs, ascending=False).rename_axis("Product"), moved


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
    if not (moved := [name for name in table.index if name in moved]):
        return None
    name = moved[0]
    return _drift(name, (table[BEFORE][name], table[AFTER][name]), (sessions[0], sessions[-1]))


def _drift(product: str, means: tuple[float, float], sessions: tuple[str, str]) -> str:
    return (
        f"{product} went from {means[0]:.1f} in session {sessions[0]} to {means[1]:.1f} in session {sessions[1]}. "
        "A product that changed can pass for a group of people: analyse the first wave alone, and add the later one "
        "under New people."
    )
