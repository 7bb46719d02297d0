"""Do the products differ at all? The ANOVA for ratings, and Friedman's test with its letters for rankings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.errors import listing
from palate.stats.anova import FTest, item_test
from palate.stats.ranks import rank_test
from palate.stats.significance import LEVEL, letters
from palate.study.study import Study

MEAN_RANK, LETTERS = "Mean rank (1 is best)", "Letters"


@dataclass(frozen=True, eq=False)
class Ranking:
    """A rank test of the products. `table` has them best first, with letters where the alphabet is enough."""

    name: str
    statistic: float
    df: int
    p: float
    table: pd.DataFrame
    finding: str
    notes: tuple[str, ...]


def p_words(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def f_words(test: FTest) -> str:
    return f"F({test.df}, {test.df_error}) = {test.f:.2f}, {p_words(test.p)}"


def product_test(study: Study, aspect: str | None = None) -> FTest:
    """Within sittings or, where no sitting holds two products, within people or between them."""
    ratings = study.coded(aspect)
    product, person = (
        np.unique(each, return_inverse=True)[1] for each in (ratings.product, ratings.consumer)
    )
    for group in (ratings.sitting, person, np.zeros_like(person)):
        if (test := item_test(group, product, person, ratings.value)).df:
            break
    return test


def ranking_test(study: Study, aspect: str | None = None) -> Ranking:
    """Friedman's test, or the form of it that the design needs. Ratings are taken as ranks within sittings."""
    ratings = study.coded(aspect)
    rows = pd.DataFrame({"block": ratings.consumer, "product": ratings.product, "value": ratings.value})
    notes = ["Products that share a letter do not differ at the 5% level, allowing for the number of pairs."]
    if rows.duplicated(["block", "product"]).any():
        rows["value"] = ratings.centred(rows["value"].groupby(ratings.sitting).rank().to_numpy())
        rows = rows.groupby(["block", "product"], as_index=False).mean().round(10)
        notes.append("A person who compared a product more than once counts once, by their overall order.")
    else:
        rows["block"] = ratings.sitting
    block, product = (pd.factorize(rows[key], sort=True)[0] for key in ("block", "product"))
    test = rank_test(block, product, rows["value"].to_numpy())
    order = np.argsort(-test.scores.round(10), kind="stable")
    names, apart = study.products.index[ratings.tasted][order], test.apart[np.ix_(order, order)]
    counts = np.bincount(product)
    table = pd.DataFrame(
        {MEAN_RANK: test.mean_ranks, "Rank sum": test.mean_ranks * counts, "Times ranked": counts}
    ).iloc[order]
    if groups := letters(apart):
        table[LETTERS] = groups
    if len(rows) < (block.max() + 1) * len(names):
        notes.append("People ranked different products, so order and letters allow for what each one met.")
    figures = f"{test.name.removeprefix('The ')}: chi-square({test.df}) = {test.statistic:.1f}"
    if not test.df:
        finding = "Nobody put one product above another, so there is nothing to test."
    elif test.p >= LEVEL:
        finding = f"The rankings do not show that the products differ ({figures}, {p_words(test.p)})."
    else:
        behind = f", clearly ahead of {listing(names[apart[0]], 3)}" if apart[0].any() else ""
        finding = (
            f'The products differ, and "{names[0]}" is ranked best{behind} ({figures}, {p_words(test.p)}).'
        )
    table.index = names.rename("Product")
    return Ranking(test.name, test.statistic, test.df, test.p, table, finding, tuple(notes))
