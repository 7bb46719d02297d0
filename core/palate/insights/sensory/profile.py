"""A trained panel's profile: attribute means with letters from the mixed model, and what marks each product out.

Products are fixed and assessors random, so a product effect and its letters have the same error: the product by
assessor interaction (Næs, Brockhoff and Tomic 2010).
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from palate.arrays import Mask
from palate.insights.panel.traits import expert_scores, trait_table
from palate.insights.sensory.profile_words import design_costs
from palate.stats.significance import CORRECTED, holm, letters, pair_threshold, ratio, told_apart, two_sided
from palate.stats.two_way import TwoWay, two_way
from palate.study.study import Study

MOST_COMPARED = 60
"""Of more products, letters and pairs could not be read."""


@dataclass(frozen=True, eq=False)
class Profile:
    """Tables are products by attributes, with the clearest attribute first.

    Attributes:
        means: least-squares means, in points of the panel's scale. They are the plain ones in a complete design.
        tests: by attribute, the `trait_table`. `differing` are the attributes on which the products differ.
        apart: by attribute, products by products.
        marks: t statistics of a product against the average one, and NaN where it is not significant.
        detectable: the smallest gap that the letters show, for a typical attribute.
        costs: what the design's gaps cost.
    """

    means: pd.DataFrame
    letters: pd.DataFrame
    tests: pd.DataFrame
    differing: list[str]
    apart: dict[str, Mask]
    marks: pd.DataFrame
    detectable: float
    costs: list[str]

    @property
    def alike(self) -> list[tuple[str, str]]:
        """The pairs that differ on no attribute."""
        differ, names = np.logical_or.reduce(list(self.apart.values())), self.means.index[:MOST_COMPARED]
        return [(names[a], names[b]) for a, b in combinations(range(len(names)), 2) if not differ[a, b]]

    @property
    def nearest(self) -> tuple[str, str]:
        """The two products whose standardised profiles are closest."""
        standard = (self.means / self.means.std()).fillna(0).to_numpy()
        distances = np.linalg.norm(standard[:, None] - standard, axis=2) + np.diag([np.inf] * len(standard))
        first, second = np.unravel_index(distances.argmin(), distances.shape)
        return self.means.index[first], self.means.index[second]

    def against(self, control: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Each other product less the control, and whether that is significant."""
        at = self.means.index.get_loc(control)
        clear = pd.DataFrame({name: apart[at] for name, apart in self.apart.items()}, self.means.index)
        return (self.means - self.means.loc[control]).drop(index=control), clear.drop(index=control)


def profile(study: Study, corrected: bool = True) -> Profile | None:
    """Estimate the products' sensory profiles.

    Args:
        corrected: allow for the number of attributes, by Holm's method, in saying on which the products differ.
            The others get one letter.

    Returns:
        None without scores from two assessors on two products.
    """
    return study.once(_profile, corrected)


def _profile(study: Study, corrected: bool) -> Profile | None:
    scores, rule = expert_scores(study), study.letters
    if min(scores.index.get_level_values(level).nunique() for level in range(2)) < 2:
        return None
    tests, cells = trait_table(scores), scores.groupby(["expert", "product"]).mean()
    products = study.products.index[
        study.products.index.isin(cells.index.get_level_values("product"))
    ].rename("Product")
    differing = list(tests.index[tests[CORRECTED if corrected else "p-value"] < rule.level])
    means, lettered, marks = (
        {name: pd.Series(index=products, dtype=kind) for name in tests.index}
        for kind in (float, object, float)
    )
    apart, gaps, layouts = {}, [], dict[bytes, TwoWay]()
    for name in tests.index:
        own = cells[name].dropna()
        rows, product = np.unique(
            products.get_indexer(own.index.get_level_values("product")), return_inverse=True
        )
        expert, values = pd.factorize(own.index.get_level_values("expert"))[0], own.to_numpy()
        if (pattern := cells[name].isna().to_numpy().tobytes()) not in layouts:
            layouts[pattern] = two_way(expert, product, values)
        fit = layouts[pattern]
        residuals = fit.sweep(values)
        effects = fit.inverse @ np.bincount(
            product, values - pd.Series(values).groupby(expert).transform("mean")
        )
        level = pd.Series(values - effects[product]).groupby(fit.block[product]).mean().to_numpy()[fit.block]
        covariance = np.nan_to_num(ratio(residuals @ residuals, fit.df)) * fit.inverse
        differs = (
            told_apart(effects, covariance, fit.df, rule)
            & (fit.block[:, None] == fit.block)
            & (name in differing)
        )
        means[name].iloc[rows], apart[name] = effects + level, np.zeros((len(products),) * 2, bool)
        apart[name][np.ix_(rows, rows)] = differs
        order = np.argsort(-(effects + level).round(10), kind="stable")
        if len(rows) <= MOST_COMPARED and (groups := letters(differs[np.ix_(order, order)])):
            lettered[name].iloc[rows[order]] = groups
        errors = np.sqrt(np.maximum(np.diag(covariance), 1e-18))
        if name in differing:
            marks[name].iloc[rows] = np.where(
                holm(two_sided(effects / errors, fit.df)) < rule.level, effects / errors, np.nan
            )
        gaps.append(
            pair_threshold(rule, len(rows), fit.df)
            * np.sqrt(2 * len(rows) / max(len(rows) - 1, 1))
            * np.median(errors)
        )
    return Profile(
        pd.DataFrame(means),
        pd.DataFrame(lettered),
        tests,
        differing,
        apart,
        pd.DataFrame(marks),
        float(np.median(gaps)),
        design_costs(scores),
    )
