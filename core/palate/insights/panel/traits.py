"""Which traits separate the products: a mixed ANOVA with products fixed and experts random."""

from dataclasses import astuple

import numpy as np
import pandas as pd
from scipy import special

from palate.arrays import Floats, Ints
from palate.stats.profile_anova import Attribute
from palate.stats.significance import CORRECTED, HIGH, LEVEL, LOW, f_p_value, holm
from palate.study.study import Study

RELIABILITY, SEPARATES = "Reliability", "Separates the products"


def expert_scores(study: Study) -> pd.DataFrame:
    """The scores, indexed by expert and product, without empty rows and traits."""
    scores = study.experts.set_index(["expert", "product"])[study.traits].astype(float)
    return scores.dropna(how="all").dropna(how="all", axis="columns")


def attribute_fits(study: Study) -> dict[str, tuple[Ints, Attribute]]:
    """By trait, the rows of the products that were scored on it, and its ANOVA."""
    return {name: (rows, layout.fit(scores)) for name, (layout, rows, scores) in study.panel_layouts.items()}


def trait_table(study: Study) -> pd.DataFrame:
    """A row per trait, the clearest first.

    Reliability is the share of the differences between product means that another panel would find again.
    """
    fits = study.once(attribute_fits)
    tests = [astuple(test) for _, fit in fits.values() for test in (fit.products, fit.conflict)]
    separation, product_df, mixed_df, conflict, _, error_df = np.reshape(tests, (-1, 6)).astype(float).T
    p_value = holm(f_p_value(separation, product_df, mixed_df))
    low, high = (
        separation / special.fdtri(product_df, mixed_df, tail) for tail in (1 - LEVEL / 2, LEVEL / 2)
    )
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
        index=pd.Index(fits, name="Trait"),
    )
    if not error_df.any():
        table = table.iloc[:, :-2]
    return table.sort_values("F of products", ascending=False, kind="stable")


def _reliability(separation: Floats) -> Floats:
    return 1 - 1 / np.maximum(separation, 1)
