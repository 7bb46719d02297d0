"""Decile scores (Díez et al., section 5): where each level of a factor stands in a segment's order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from palate.arrays import Floats
from palate.errors import InputError, listing
from palate.insights.drivers.driver_words import NO_LINK, best_levels, decile_sentence
from palate.insights.drivers.graded import graded_drivers
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LOW
from palate.study.bands import as_levels
from palate.study.study import Study

NOT_GIVEN = "(not given)"
HEADINGS = {
    "segment": "Segment",
    "level": "Level",
    "score": "Score",
    "low": LOW,
    "high": HIGH,
    "n_products": "Products",
}
DECILE_COLUMNS = ["segment", "factor", "level", "score", "n_products", "low", "high"]


@dataclass(frozen=True, eq=False)
class Deciles:
    """`table` has `segment`, `factor`, `level`, `score`, `n_products`, and `low` and `high`: a 95% interval.
    The `finding` is `clear` where it names a level."""

    factor: str
    middle: float
    table: pd.DataFrame
    finding: str
    clear: bool

    @property
    def strength(self) -> float:
        """How many standard errors a typical level lies from the middle."""
        table = self.table
        errors = np.maximum(table["high"] - table["low"], 1e-9) / (2 * 1.96)
        return float(np.sqrt(np.mean(((table["score"] - self.middle) / errors) ** 2)))


def points(scores: Floats, parts: int = 10) -> Floats:
    """`parts` points for the best part of the products, down to 1. A product that straddles two parts,
    or ties with others, gets the mean over the places it fills, so the mean is always the middle."""
    scores = np.round(scores, 12)
    ordered = np.sort(scores)
    start, end = (np.searchsorted(ordered, scores, side) * parts / len(scores) for side in ("left", "right"))
    steps = np.arange(parts + 1)
    earned = np.cumsum(steps)
    return (np.interp(end, steps, earned) - np.interp(start, steps, earned)) / (end - start)


def levels_of(study: Study, factor: str, cuts: Sequence[float] | None = None) -> pd.Series:
    """Each product's level of a factor, or its band of a numeric descriptor."""
    columns = study.description.columns
    matches = [name for name in columns if name == factor] or [
        name for name in columns if name.casefold() == factor.casefold()
    ]
    if not matches:
        choices = (
            f"Choose from {listing(columns, 30)}." if len(columns) else "Add a products table that has it."
        )
        raise InputError(f"The products have no factor or attribute {factor}. {choices}")
    levels = as_levels(study.description[matches[0]], cuts)
    if levels.isna().any():
        levels = levels.cat.set_categories(list(dict.fromkeys([*levels.cat.categories, NOT_GIVEN]))).fillna(
            NOT_GIVEN
        )
    return levels


def deciles(fitted: Fitted, factor: str, cuts: Sequence[float] | None = None, parts: int = 10) -> Deciles:
    """The interval covers doubt about the segment's order, and the luck of which products a level has."""
    levels = levels_of(fitted.study, factor, cuts)
    codes, sizes = levels.cat.codes.to_numpy(), levels.value_counts(sort=False).to_numpy()
    averaging = np.eye(len(sizes))[codes] / sizes
    tables = []
    for number, name in enumerate(fitted.names):
        earned = points(fitted.segment_scores[number], parts)
        draws = (
            fitted.segmentation.draws[:, number]
            + (fitted.segment_scores - fitted.suite.segment_scores)[number]
        )
        score = earned @ averaging
        drawn = np.array([points(draw, parts) for draw in draws]) @ averaging
        within = (np.sum((earned - score[codes]) ** 2) + 2 * earned.var()) / (len(codes) - len(sizes) + 2)
        margin = 1.96 * np.sqrt(
            np.mean((drawn - score) ** 2, axis=0) + within / sizes * (1 - sizes / len(codes))
        )
        tables.append(
            pd.DataFrame(
                {
                    "segment": name,
                    "factor": levels.name,
                    "level": levels.cat.categories,
                    "score": score,
                    "n_products": sizes,
                }
            ).assign(low=np.maximum(score - margin, 1), high=np.minimum(score + margin, parts))
        )
    table, middle = pd.concat(tables, ignore_index=True), (parts + 1) / 2
    finding, name = _finding(fitted, table, str(levels.name), middle), str(levels.name)
    return Deciles(name, middle, table, finding or NO_LINK.format(name), finding is not None)


def _finding(fitted: Fitted, table: pd.DataFrame, factor: str, middle: float) -> str | None:
    """Name the levels that stand above the middle, once the number of comparisons is allowed for.

    A column that the drivers grade is worded from those grades, so that the two findings cannot disagree.
    """
    graded = graded_drivers(fitted)
    if len(links := graded.links[graded.links["column"] == factor]) and links["p"].notna().any():
        return decile_sentence(links, graded, factor, "rank" if fitted.study.ranked else "point")
    error = np.maximum(table["score"] - table["low"], table["high"] - table["score"]) / 1.96
    clear = table[
        (table["score"] - middle > -ndtri(0.025 / len(table)) * error + 1e-9) & (table["level"] != NOT_GIVEN)
    ]
    if clear.empty or (fitted.n_segments > 1 and not fitted.groups_are_real):
        return None
    best = (
        clear.sort_values("score")
        .groupby("segment", sort=False)
        .last()["level"]
        .reindex(fitted.names)
        .dropna()
    )
    return best_levels(factor, best, fitted.n_segments)


def decile_table(fitted: Fitted, factors: Sequence[str] | None = None) -> pd.DataFrame:
    """The `deciles` of several factors in one table; by default, of all the study's."""
    tables = [deciles(fitted, factor).table for factor in dict.fromkeys(factors or fitted.study.factors)]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=DECILE_COLUMNS)
