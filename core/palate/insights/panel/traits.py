"""Which traits separate the products: a mixed ANOVA with products fixed and experts random."""

import numpy as np
import pandas as pd
from scipy import special

from palate.arrays import Floats, Ints
from palate.stats.significance import CORRECTED, HIGH, LEVEL, LOW, f_p_value, holm, ratio
from palate.stats.two_way import TwoWay, centred, two_way
from palate.study.study import Study

RELIABILITY, SEPARATES = "Reliability", "Separates the products"


def expert_scores(study: Study) -> pd.DataFrame:
    """The scores, indexed by expert and product, without empty rows and traits."""
    scores = study.experts.set_index(["expert", "product"])[study.traits].astype(float)
    return scores.dropna(how="all").dropna(how="all", axis="columns")


def trait_table(scores: pd.DataFrame) -> pd.DataFrame:
    """A row per trait, from scores indexed by expert and product, with a row for each replicate.

    Reliability is the share of the differences between product means that another panel would find again.
    """
    cells = scores.groupby(["expert", "product"])
    means, counts, variances = cells.mean(), cells.count(), cells.var()
    layouts: dict[bytes, TwoWay] = {}
    keys: list[Ints] = [pd.factorize(means.index.get_level_values(level))[0] for level in range(2)]
    columns = zip(*(each.to_numpy(float).T for each in (means, counts, variances)), strict=True)
    rows = [_anova(keys, mean, count, variance, layouts) for mean, count, variance in columns]
    product, product_df, mixed, mixed_df, error, error_df = np.reshape(rows, (-1, 6)).T
    # Experts who agree perfectly leave no error to divide by; rounding error stands in for it.
    separation = ratio(product, np.maximum(mixed, 1e-12 * product))
    p_value = holm(f_p_value(separation, product_df, mixed_df))
    low, high = (
        separation / special.fdtri(product_df, mixed_df, tail) for tail in (1 - LEVEL / 2, LEVEL / 2)
    )
    conflict = ratio(mixed, error)
    table = pd.DataFrame(
        {
            SEPARATES: p_value < LEVEL,
            RELIABILITY: _reliability(separation),
            LOW: _reliability(low),
            HIGH: _reliability(high),
            "F of products": separation,
            "df": product_df,
            "df of error": mixed_df,
            "p-value": f_p_value(separation, product_df, mixed_df),
            CORRECTED: p_value,
            "Experts differ on products": holm(f_p_value(conflict, mixed_df, error_df)) < LEVEL,
            "F of expert by product": conflict,
        },
        index=pd.Index(scores.columns, name="Trait"),
    )
    if not error_df.any():
        table = table.iloc[:, :-2]
    return table.sort_values("F of products", ascending=False, kind="stable")


def _anova(
    keys: list[Ints], means: Floats, counts: Floats, variances: Floats, layouts: dict[bytes, TwoWay]
) -> list[float]:
    """Mean square and degrees of freedom of products, expert by product, and replicates, by unweighted cell means.

    Args:
        keys: each cell's expert, and its product.
        layouts: fits by their pattern of gaps, which traits share. A new pattern is added.
    """
    given = counts > 0
    value, counts = means[given], counts[given]
    if len(np.unique(value)) < 2:
        return [np.nan, 0] * 3
    expert, product = (pd.factorize(each[given])[0] for each in keys)
    if (gaps := given.tobytes()) not in layouts:
        more, fewer = (expert, product) if expert.max() > product.max() else (product, expert)
        layouts[gaps] = two_way(more, fewer, value)
    fit = layouts[gaps]
    within_experts, mixed = np.sum(centred(expert, value) ** 2), np.sum(fit.sweep(value) ** 2)
    product_df = len(value) - expert.max() - 1 - fit.df
    error_df = (counts - 1).sum()
    error = np.nansum(variances[given] * (counts - 1)) * (1 / counts).mean()
    squares = [(np.maximum(within_experts - mixed, 0), product_df), (mixed, fit.df), (error, error_df)]
    return [float(figure) for total, df in squares for figure in (ratio(float(total), df), df)]


def _reliability(separation: Floats) -> Floats:
    return 1 - 1 / np.maximum(separation, 1)
