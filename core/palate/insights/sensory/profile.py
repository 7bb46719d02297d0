"""A trained panel's profile: attribute means with letters from the mixed model, and what marks each product out.

Products are fixed and assessors random, so a product effect and its letters have the same error: the product by
assessor interaction (Næs, Brockhoff and Tomic 2010).
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
import scipy  # which loads its slower parts on first use

from palate.arrays import Mask
from palate.insights.panel.experts import attribute_fits, expert_scores, trait_table
from palate.memo import once
from palate.stats.significance import CORRECTED, holm, letters, pair_threshold, told_apart, two_sided
from palate.stats.two_way import linked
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
        team: by product. Those of different teams share no assessor, and are never compared.
        marks: t statistics of a product against the average one, and NaN where it is not significant.
        detectable: the smallest gap that the letters show, for a typical attribute.
    """

    means: pd.DataFrame
    letters: pd.DataFrame
    tests: pd.DataFrame
    differing: list[str]
    apart: dict[str, Mask]
    team: pd.Series
    marks: pd.DataFrame
    detectable: float

    @property
    def alike(self) -> list[tuple[str, str]]:
        """The pairs that differ on no attribute."""
        differ, names = np.logical_or.reduce(list(self.apart.values())), self.means.index[:MOST_COMPARED]
        alike = self._linked & ~differ
        return [(names[a], names[b]) for a, b in combinations(range(len(names)), 2) if alike[a, b]]

    @property
    def _linked(self) -> Mask:
        return self.team.to_numpy()[:, None] == self.team.to_numpy()

    @property
    def distances(self) -> pd.DataFrame:
        """Between the standardised profiles; NaN for a product and itself, or one of another team."""
        spread = self.means.std()
        standard = ((self.means - self.means.mean()) / spread.where(spread > 1e-9)).fillna(0).to_numpy()
        distances = pd.DataFrame(
            scipy.spatial.distance.cdist(standard, standard), self.means.index, self.means.index.rename(None)
        )
        return distances.where(self._linked & ~np.eye(len(standard), dtype=bool))

    @property
    def nearest(self) -> tuple[str, ...]:
        """The two closest products; none if no two can be compared."""
        distances = self.distances.fillna(np.inf).to_numpy()
        pair = np.unravel_index(distances.argmin(), distances.shape)
        return tuple(self.means.index[np.array(pair)]) if np.isfinite(distances.min()) else ()

    def against(self, control: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Each other product of its team less the control, and whether that is significant."""
        at = self.means.index.get_loc(control)
        clear = pd.DataFrame({name: apart[at] for name, apart in self.apart.items()}, self.means.index)
        others = (self.team == self.team[control]) & (self.means.index != control)
        return (self.means - self.means.loc[control])[others], clear[others]


@once
def profile(study: Study, corrected: bool = True) -> Profile | None:
    """Estimate the products' sensory profiles.

    Args:
        corrected: allow for the number of attributes, by Holm's method, in saying on which the products differ.
            The others get one letter.

    Returns:
        None without scores from two assessors on two products.
    """
    scores, rule = expert_scores(study), study.letters
    if min(scores.index.get_level_values(level).nunique() for level in range(2)) < 2:
        return None
    tests, ids, team = trait_table(study), study.products.index, teams(study)
    products = team.index
    differing = list(tests.index[tests[CORRECTED if corrected else "p-value"] < rule.level])
    means, lettered, marks = (
        {name: pd.Series(index=products, dtype=kind) for name in tests.index}
        for kind in (float, object, float)
    )
    apart, gaps = {}, []
    for name in tests.index:
        scored, fit = attribute_fits(study)[name]
        rows, df, same = (
            products.get_indexer(ids[scored]),
            fit.products.df_error,
            fit.block[:, None] == fit.block,
        )
        largest = int(np.bincount(fit.block).max())
        differs = told_apart(fit.effects, fit.covariance, df, rule) & same & (name in differing)
        means[name].iloc[rows], apart[name] = fit.means, np.zeros((len(products),) * 2, bool)
        apart[name][np.ix_(rows, rows)] = differs
        order = np.lexsort((-fit.means.round(10), fit.block))
        if len(rows) <= MOST_COMPARED and (groups := letters((differs | ~same)[np.ix_(order, order)])):
            lettered[name].iloc[rows[order]] = groups
        errors = np.sqrt(np.maximum(np.diag(fit.covariance), 1e-18))
        if name in differing:
            t = fit.effects / errors
            marks[name].iloc[rows] = np.where(holm(two_sided(t, df)) < rule.level, t, np.nan)
        if not np.isnan(fit.products.f):
            pair = np.sqrt(2 * largest / max(largest - 1, 1)) * np.median(errors)
            gaps.append(pair_threshold(rule, len(rows), df) * pair)
    return Profile(
        pd.DataFrame(means),
        pd.DataFrame(lettered),
        tests,
        differing,
        apart,
        team,
        pd.DataFrame(marks),
        float(np.median(gaps)) if gaps else np.inf,
    )


@once
def teams(study: Study) -> pd.Series:
    """By scored product, its connected component in the graph of assessors and products."""
    assessor, product = (
        expert_scores(study).index.get_level_values(level) for level in ("expert", "product")
    )
    products = study.products.index[study.products.index.isin(product)].rename("Product")
    return pd.Series(
        linked(pd.factorize(assessor)[0], products.get_indexer(product), len(products)), products
    )
