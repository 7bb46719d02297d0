"""Do the products differ at all? The ANOVA for ratings, and Friedman's test with its letters for rankings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.insights.league import league_words as words
from palate.insights.liking import liking
from palate.stats.anova import FTest, item_test
from palate.study.study import Study


@dataclass(frozen=True, eq=False)
class Ranking:
    """A rank test of the products. `table` has them in the league's order, with its letters."""

    name: str
    statistic: float
    df: int
    p: float
    table: pd.DataFrame
    finding: str
    notes: tuple[str, ...]


def product_test(study: Study, aspect: str | None = None) -> FTest:
    """Test the products by ANOVA: within sittings or, where none holds two products, within or between people.

    Args:
        aspect: what was rated; by default the study's first aspect.

    Returns:
        F, its degrees of freedom and its p-value.
    """
    estimate = liking(study, aspect)
    ratings = estimate.ratings
    product, person = (
        np.unique(each, return_inverse=True)[1] for each in (ratings.product, ratings.consumer)
    )
    for group in (ratings.sitting, person, np.zeros_like(person)):
        if (test := item_test(group, product, person, ratings.value, estimate.weight[ratings.consumer])).df:
            break
    return test


def ranking_test(study: Study, aspect: str | None = None) -> Ranking:
    """Test the products by Friedman's test, or the form of it that the design needs.

    Args:
        aspect: what was rated; by default the study's first aspect. Ratings are ranked within sittings.

    Returns:
        The chi-square statistic and p-value, and each product's mean rank, with 1 as the best.
    """
    estimate = liking(study, aspect)
    test, ratings = estimate.rank_test, estimate.ratings
    places = pd.Series(ratings.value).groupby(ratings.sitting).rank(ascending=False).to_numpy()
    weight = estimate.weight[ratings.consumer]
    count, total, mass = (
        np.bincount(ratings.product, each)[ratings.tasted] for each in (None, places * weight, weight)
    )
    times, mean = pd.Series(count, estimate.products), pd.Series(total / mass, estimate.products)
    table = pd.DataFrame({"Mean rank (1 is best)": mean, "Rank sum": mean * times, "Times ranked": times})
    table = table.loc[estimate.order]
    if estimate.lettering is not None:
        table["Letters"] = estimate.lettering
    notes = words.rank_notes(estimate, "Letters" in table)
    return Ranking(test.name, test.statistic, test.df, test.p, table, words.rank_finding(estimate), notes)
