"""Consumers whose ratings say little: those who rate everything alike, or contradict their own repeats."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from palate.arrays import Floats, Ints
from palate.errors import counted
from palate.stats.significance import HIGH, LEVEL, LOW, holm, ratio
from palate.stats.two_way import centred, linked
from palate.study.ratings import Ratings, normalised
from palate.study.study import Study

SWEEPS = 50
CONCERN, SPREAD, CONSISTENCY = "Concern", "Spread", "Consistency"
FLAT, CONTRADICTS, FINE = "Rates everything alike", "Contradicts own repeats", "No concern"


@dataclass(frozen=True, eq=False)
class RaterCheck:
    """A row per consumer who rated, those with a concern first.

    Spread is the standard deviation of a person's ratings within sittings. Consistency, where people
    rated products again, is the correlation between their repeats.
    """

    table: pd.DataFrame
    flat: tuple[str, ...]
    contradictory: tuple[str, ...]
    finding: str


def check_raters(study: Study, aspect: str | None = None) -> RaterCheck:
    """Find consumers who rate everything alike, or contradict their own repeats.

    Args:
        aspect: what was rated; by default the study's first aspect.

    Returns:
        By consumer, the standard deviation of their ratings and the correlation between their repeats.
    """
    aspect = study.aspect(aspect)
    rated = study.rated(aspect).sort_values(["consumer", "session"])
    if rated.empty:
        return RaterCheck(pd.DataFrame(columns=[CONCERN, SPREAD]), (), (), f'Nobody rated "{aspect}".')
    (person, names), (product, products) = pd.factorize(rated["consumer"]), pd.factorize(rated["product"])
    sitting = rated.groupby(["consumer", "session"]).ngroup().to_numpy()
    value, rows = rated[aspect].to_numpy(float), np.bincount(person)
    # People who taste one product a sitting can only be compared across their sittings.
    alone = _distinct(sitting, person) == rows
    sitting = np.unique(
        np.where(alone[person], sitting[np.cumsum(rows) - rows][person], sitting), return_inverse=True
    )[1]
    comparisons = rows - _distinct(sitting, person)
    spread = np.sqrt(ratio(np.bincount(person, centred(sitting, value) ** 2), comparisons)).round(9)
    cell = pd.factorize(person * len(products) + product)[0]
    flat = (spread == 0) & (comparisons >= 2) & (_distinct(cell, person) >= 3)
    columns = {"Ratings": rows, "Mean rating": np.bincount(person, value) / rows, SPREAD: spread}
    contradicts = np.zeros(len(rows), bool)
    if cell.max() + 1 < len(cell):
        servings = Ratings(person, sitting, product, value, (len(names), len(products)))
        repeats, contradicts = _repeats(servings, cell, comparisons * (spread > 0))
        columns |= repeats if np.isfinite(repeats[CONSISTENCY]).any() else {}
    concern = np.select([flat, contradicts], [FLAT, CONTRADICTS], FINE)
    table = pd.DataFrame({CONCERN: concern, **columns}, pd.Index(names, name="Consumer"))
    table = table.loc[study.consumers.index.intersection(table.index).rename("Consumer")]
    table = table.sort_values(CONCERN, key=lambda column: column == FINE, kind="stable")
    flats, contradictory = (tuple(table.index[table[CONCERN] == kind]) for kind in (FLAT, CONTRADICTS))
    return RaterCheck(table, flats, contradictory, _sentence(table, len(flats), len(contradictory)))


def _repeats(servings: Ratings, cell: Ints, comparisons: Ints) -> tuple[dict[str, Floats], np.ndarray]:
    """Each person's ANOVA of sitting + product, as an intraclass correlation; and who falls short."""
    person, sitting = servings.consumer, servings.sitting
    scores, spread = normalised(servings)
    residuals = scores
    for _ in range(SWEEPS):
        residuals = centred(sitting, centred(cell, residuals))
    products = _distinct(cell, person)
    between_df = products - _distinct(linked(sitting, cell, cell.max() + 1)[cell], person)
    within_df = comparisons - between_df
    total, within = np.bincount(person, scores**2), np.bincount(person, residuals**2)
    # Whole-number ratings can tie exactly by luck, so neither variance is taken below that of rounding.
    step = np.diff(np.unique(servings.value)).min(initial=np.ptp(servings.value))
    rounding = np.bincount(person, (step / spread[sitting]) ** 2) / np.bincount(person) / 12
    f_statistic = ratio(
        np.maximum(ratio(total - within, between_df), rounding),
        np.maximum(ratio(within, within_df), rounding),
    )
    times = ratio(comparisons, between_df)

    def correlation(quotient: Floats) -> Floats:
        return np.clip(ratio(quotient - 1, quotient + times - 1), -1, 1)

    low, high = (
        f_statistic / special.fdtri(between_df, within_df, tail) for tail in (1 - LEVEL / 2, LEVEL / 2)
    )
    typical = np.clip(
        pd.Series(correlation(f_statistic / special.fdtri(between_df, within_df, 0.5))).dropna().median(),
        0,
        0.99,
    )
    p_value = special.fdtr(between_df, within_df, f_statistic / (1 + times * typical / (1 - typical)))
    columns = {CONSISTENCY: correlation(f_statistic), LOW: correlation(low), HIGH: correlation(high)}
    return columns, (holm(p_value) < LEVEL) & (f_statistic < 1)


def _distinct(item: Ints, person: Ints) -> Ints:
    """How many items each person has, where each item belongs to one person."""
    return np.bincount(person[np.unique(item, return_index=True)[1]])


def _sentence(table: pd.DataFrame, flat: int, contradictory: int) -> str:
    if table["Ratings"].max() < 3:
        return "Nobody gave three ratings, so the consumers cannot be checked."
    first, second = (f"{count:,}" if count else "none" for count in (flat, contradictory))
    opening = f"Of {counted(len(table), 'consumer')}, {first} rated everything alike"
    if CONSISTENCY not in table:
        return f"{opening}; there are too few repeated tastings to check their consistency."
    return f"{opening}, and {second} clearly contradicted their own repeats."
