"""Do the products differ at all? The ANOVA for ratings, and Friedman's test with its letters for rankings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.insights.league import league_words as words
from palate.insights.liking import liking
from palate.stats.anova import FTest, item_test
from palate.stats.significance import letters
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
    ratings = study.coded(aspect)
    product, person = (
        np.unique(each, return_inverse=True)[1] for each in (ratings.product, ratings.consumer)
    )
    for group in (ratings.sitting, person, np.zeros_like(person)):
        if (test := item_test(group, product, person, ratings.value)).df:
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
    places = pd.Series(ratings.value).groupby(ratings.sitting).rank(ascending=False).groupby(ratings.product)
    table = places.agg(["mean", "sum", "size"]).set_axis(estimate.products).loc[estimate.order]
    table.columns = pd.Index(["Mean rank (1 is best)", "Rank sum", "Times ranked"])
    rows = estimate.products.get_indexer(estimate.order)
    if groups := letters(estimate.apart[np.ix_(rows, rows)]):
        table["Letters"] = groups
    notes = words.rank_notes(estimate, bool(groups))
    return Ranking(test.name, test.statistic, test.df, test.p, table, words.rank_finding(estimate), notes)
