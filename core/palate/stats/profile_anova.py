"""The ANOVA of one attribute of a trained panel: assessor + session + product + assessor by product.

Products are tested against the interaction, by type III sums of squares. Means are least-squares means.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from palate.arrays import Floats, Ints
from palate.stats.anova import FTest
from palate.stats.interaction import interaction_test
from palate.stats.significance import holm, ratio
from palate.stats.two_way import centred, two_way

MOST_SESSIONS = 100
"""More are no sessions of a panel, and are not adjusted for."""


@dataclass(frozen=True, eq=False)
class Attribute:
    """By product, the `means`, and `effects` about the mean of its block with their `covariance`.

    Attributes:
        block: products share one where a chain of assessors joins them.
        products, conflict: the tests of the products, and of assessor by product against the replicates.
    """

    means: Floats
    effects: Floats
    covariance: Floats
    block: Ints
    products: FTest
    conflict: FTest


class Layout:
    """Who scored what in which session. Attributes that have the same gaps share one.

    A cell is one assessor's scores of one product. Sessions are adjusted for as far as the design tells them from the
    products.
    """

    def __init__(self, assessor: Ints, product: Ints, session: Ints) -> None:
        """Each is numbered from 0 without gaps."""
        cells, self._cell = np.unique(assessor * (product.max() + 1) + product, return_inverse=True)
        self._counts, keys = np.bincount(self._cell).astype(float), np.divmod(cells, product.max() + 1)
        self._even = self._weighted = two_way(*keys, self._counts)
        if np.ptp(self._counts):
            self._weighted = two_way(*keys, self._counts, self._counts)
        count = session.max() + 1 if 0 < session.max() < MOST_SESSIONS else 0
        self._sessions = (np.arange(count)[:, None] == session).astype(float)
        self._swept, self._within = (
            np.array([*map(left, self._sessions)]).reshape(count, len(session))
            for left in (self._residuals, self._within_cells)
        )
        (self._shift, rank), (self._shift_within, rank_within) = map(_inverse, (self._swept, self._within))
        self._df, self._df_within = (
            self._even.df - rank + rank_within,
            len(product) - len(cells) - rank_within,
        )

    def means(self, scores: Floats) -> Floats:
        return self._means(self._cell_means(self._less_sessions(scores)))[0]

    def fit(self, scores: Floats) -> Attribute:
        adjusted, within = self._less_sessions(scores), self._within_cells(scores)
        means, effects = self._means(self._cell_means(adjusted))
        replicates = float(np.sum((within - self._shift_within @ self._within @ within @ self._within) ** 2))
        interaction = max(float(np.sum(self._residuals(adjusted) ** 2)) - replicates, 0)
        error, varies = float(np.nan_to_num(ratio(interaction, self._df))), np.ptp(scores) > 0
        return Attribute(
            means,
            effects,
            error * self._unit_covariance,
            self._even.block,
            FTest.of(
                float(effects @ self._precision @ effects) * varies, error * varies, self._even.rank, self._df
            ),
            FTest.of(
                interaction,
                float(np.nan_to_num(ratio(replicates, self._df_within))),
                self._df,
                self._df_within,
            ),
        )

    def _means(self, cells: Floats) -> tuple[Floats, Floats]:
        fit = self._even
        effects, block = fit.effects_of(cells), fit.block[fit.item]
        return effects + (np.bincount(block, cells - effects[fit.item]) / np.bincount(block))[
            fit.block
        ], effects

    def _cell_means(self, values: Floats) -> Floats:
        return np.bincount(self._cell, values) / self._counts

    def _within_cells(self, values: Floats) -> Floats:
        return centred(self._cell, values)

    def _residuals(self, values: Floats) -> Floats:
        """Of assessor + product."""
        return self._within_cells(values) + self._weighted.sweep(self._cell_means(values))[self._cell]

    def _less_sessions(self, scores: Floats) -> Floats:
        shifts = self._shift @ self._swept @ scores @ self._sessions
        return scores - (shifts - shifts.mean())

    @cached_property
    def _unit_covariance(self) -> Floats:
        """Of the effects, where each score has an error of variance 1. The sessions' shifts add their own."""
        fit = self._even
        own = fit.covariance(1 / self._counts) if np.ptp(self._counts) else fit.inverse / self._counts[0]
        served, swept = (
            np.reshape([fit.effects_of(self._cell_means(each)) for each in rows], (len(rows), len(own)))
            for rows in (self._sessions, self._swept)
        )
        shared = served.T @ self._shift @ swept
        return own + served.T @ self._shift @ served - shared - shared.T

    @cached_property
    def _precision(self) -> Floats:
        block = self._even.block
        level = (block[:, None] == block) / np.bincount(block)[block]
        return np.linalg.inv(self._unit_covariance + level) - level


def _inverse(rows: Floats) -> tuple[Floats, int]:
    """The pseudo-inverse of the rows' cross products, and its rank."""
    sizes, axes = np.linalg.eigh(rows @ rows.T)
    kept = sizes > 1e-8
    return axes[:, kept] / sizes[kept] @ axes[:, kept].T, int(kept.sum())


def layouts(keys: list[Ints], scores: Floats) -> list[tuple[Layout, Ints, Floats]]:
    """For each column of `scores`: its layout, the products that have a score, and those scores. None is all gaps.

    Args:
        keys: each row's assessor, product and session.
    """
    known, found = dict[bytes, tuple[Layout, Ints]](), []
    for column in scores.T:
        given = ~np.isnan(column)
        if (gaps := given.tobytes()) not in known:
            (_, assessor), (products, product), (_, session) = (
                np.unique(each[given], return_inverse=True) for each in keys
            )
            known[gaps] = Layout(assessor, product, session), products
        found.append((*known[gaps], column[given]))
    return found


def changing(assessor: Ints, product: Ints, occasion: Ints, scores: Floats) -> Floats:
    """By column of `scores`, the p-value of product by occasion, corrected for their number.

    It asks whether the products changed against each other from one replicate to the next.
    """
    sitting, p_values = assessor * (occasion.max() + 1) + occasion, []
    once = np.zeros(len(product), bool)
    once[np.unique(sitting * (product.max() + 1) + product, return_index=True)[1]] = True
    for column in scores.T:
        rows = once & ~np.isnan(column)
        design = sitting[rows], product[rows], sitting[rows], occasion[rows]
        several = len(np.unique(occasion[rows])) > 1
        p_values.append(
            interaction_test(*design, column[rows], np.ones(rows.sum())).test.p if several else np.nan
        )
    return holm(np.array(p_values))
