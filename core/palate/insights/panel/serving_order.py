"""Whether a product is rated differently for being served first, or late."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from palate.arrays import Floats, Ints
from palate.stats.significance import CORRECTED, HIGH, LEVEL, LOW, holm, margin, two_sided
from palate.stats.two_way import two_way
from palate.study.study import Study

MOST_POSITIONS = 10
FEWEST_PEOPLE = 10
"""Positions past `MOST_POSITIONS`, or that fewer people reached, are pooled with the one before."""
EFFECT = "Against the other positions"
NO_ORDER = "The serving order is not in the data, so its effect cannot be checked."
ORDER_TOO_THIN = "Too few people tasted several products in a session to check the serving order."
ORDER_FIXED = (
    "The serving order varied too little to tell its effect from the products' own, so any such effect is part of "
    "their scores."
)


@dataclass(frozen=True, eq=False)
class ServingOrder:
    """`table` has a row per position, in points of the scale; none where nothing can be measured."""

    table: pd.DataFrame
    matters: bool
    finding: str


def serving_order(study: Study, aspect: str | None = None) -> ServingOrder:
    """Fit rating = sitting + product + position, with errors clustered by person.

    Args:
        aspect: what was rated; by default the study's first aspect.

    Returns:
        Each position's effect in rating points, with its 95% interval.
    """
    aspect = study.aspect(aspect)
    if "position" not in study.ratings or study.rated(aspect)["position"].isna().all():
        return _unmeasured(NO_ORDER)
    # Some exports number on through a person's sessions, or from 0.
    place = study.ratings.groupby("session")["position"].rank(method="dense") - 1
    rated = study.rated(aspect).assign(position=place).dropna(subset="position")
    reached = rated.groupby("position")["consumer"].nunique().reindex(range(MOST_POSITIONS), fill_value=0)
    count = int((reached >= FEWEST_PEOPLE).cumprod().sum())
    if count < 2:
        return _unmeasured(ORDER_TOO_THIN)
    position = np.minimum(rated["position"].to_numpy(int), count - 1)
    fit = _fit(rated, position, rated[aspect].to_numpy(float))
    if fit is None:
        return _unmeasured(ORDER_FIXED)
    effects, covariance, df = fit
    steps = np.arange(count) - (count - 1) / 2
    contrasts = np.vstack([(count * np.eye(count) - 1) / (count - 1), steps / (steps @ steps)])[:, 1:]
    gap = contrasts @ effects
    error = np.sqrt(np.maximum(np.einsum("ij,jk,ik->i", contrasts, covariance, contrasts), 1e-18))
    half = margin(error, df)
    p_value = two_sided(gap / error, df)
    # With two positions, every contrast is the same test.
    p_value = holm(p_value) if count > 2 else p_value
    names = [str(number + 1) for number in range(count)]
    names[-1] += " or later" if rated["position"].max() >= count else ""
    columns = {EFFECT: gap, LOW: gap - half, HIGH: gap + half, CORRECTED: p_value}
    table = pd.DataFrame(columns, pd.Index([*names, "trend"], name="Position"))
    return ServingOrder(table.iloc[:-1], bool(p_value.min() < LEVEL), _sentence(table))


def _fit(rated: pd.DataFrame, position: Ints, value: Floats) -> tuple[Floats, Floats, int] | None:
    """Each later position against the first, its covariance and degrees of freedom; None where products hide it."""
    person, sitting = (
        pd.factorize(rated["consumer"])[0],
        rated.groupby(["consumer", "session"]).ngroup().to_numpy(),
    )
    base = two_way(sitting, pd.factorize(rated["product"])[0], value)
    design = np.column_stack([base.sweep((position == at) * 1.0) for at in range(1, position.max() + 1)])
    information, df = design.T @ design, base.df - design.shape[1]
    if df < FEWEST_PEOPLE or np.linalg.eigvalsh(information)[0] < 1e-6 * len(value) ** 0.5:
        return None
    inverse = np.linalg.inv(information)
    effects = inverse @ design.T @ base.residuals
    residuals = base.residuals - design @ effects
    pulls = sparse.csr_array((residuals, (person, np.arange(len(person))))) @ design @ inverse
    # Where only a few people broke a fixed order, the estimate rests on them alone.
    leverage = np.bincount(person, np.sum(design @ inverse * design, axis=1))
    people = int(leverage.sum() ** 2 / (leverage @ leverage))
    if people < FEWEST_PEOPLE / 2:
        return None
    return effects, pulls.T @ pulls * (len(value) - sitting.max() - 1) / df, min(people - 1, df)


def _unmeasured(reason: str) -> ServingOrder:
    return ServingOrder(pd.DataFrame(columns=[EFFECT, LOW, HIGH, CORRECTED]), False, reason)


def _sentence(table: pd.DataFrame) -> str:
    if table[CORRECTED].min() >= LEVEL:
        return "No effect of the serving order on the ratings shows beyond chance."
    surest = table.iloc[table[CORRECTED].round(12).argmin()]
    low, high = sorted(surest[[LOW, HIGH]].abs())
    size = f"{abs(surest[EFFECT]):.2f} points {'higher' if surest[EFFECT] > 0 else 'lower'}"
    interval = f"(95% interval {low:.2f} to {high:.2f})"
    if surest.name == "trend":
        return f"Each later serving is rated {size} than the one before, on average {interval}."
    place = "first" if surest.name == "1" else f"in position {surest.name}"
    return f"A product served {place} is rated {size} than in the other positions {interval}."
