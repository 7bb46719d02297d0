"""The small tests, which need no model: new against current, one product, and one product for each person."""

from dataclasses import dataclass
from enum import Enum
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import special

from palate.arrays import Floats
from palate.insights.league import league_words
from palate.insights.league import small_test_words as words
from palate.insights.league.overall_test import product_test
from palate.insights.league.plain_means import MEAN
from palate.insights.league.standings import LETTERS, league
from palate.insights.liking import NO_DIFFERENCE
from palate.stats.ranks import sign_test
from palate.stats.significance import HIGH, LEVEL, LOW, exact_interval, kish
from palate.study.study import NO_WEIGHT, Study

SHARE, NO_PREFERENCE = "Share (%)", "No preference"
MOST_BOXES, BANDS = 12, 10
PRIOR_VOTES = 4
"""Where two products differ, the prior of the share who prefer one counts as this many votes for each."""


class SmallTest(Enum):
    """A design of a liking test that is answered without a fit."""

    PAIRED = "paired_preference"
    ONE_PRODUCT = "one_product"
    MONADIC = "monadic"


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a small test says.

    Attributes:
        table: a row per product or, for a paired preference, per answer; `measure` is its main column.
        p: of the test that the products differ; NaN for one product.
        probability: that the first product is the best liked; NaN for one product.
        spread: for one product, how often each rating was given.
    """

    kind: SmallTest
    table: pd.DataFrame
    measure: str
    p: float
    probability: float
    finding: str
    points: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    spread: pd.DataFrame | None = None

    @property
    def leading(self) -> list[bool]:
        """Whether each row is the best product, or not significantly different from it."""
        if self.kind is SmallTest.PAIRED:
            return [True, self.p >= LEVEL, False][: len(self.table)]
        own = self.table[LETTERS] if LETTERS in self.table else ["A"] * len(self.table)
        return ["A" in letters for letters in own]


def small_test(study: Study, aspect: str | None = None) -> SmallTest | None:
    """Which small test a study is; None for a panel, and for a table that is too thin to be either."""
    rated = study.rated(aspect)
    products, people = rated["product"].nunique(), rated["consumer"].nunique()
    if study.ranked:
        met = products == 2 and study.coded(aspect).sitting_sizes.max() == 2
        return SmallTest.PAIRED if met else None
    if people <= products or len(rated.drop_duplicates(["consumer", "product"])) > people:
        return None
    return SmallTest.ONE_PRODUCT if products == 1 else SmallTest.MONADIC


def outcome(study: Study, aspect: str | None = None) -> Outcome | None:
    """Answer a paired preference, one-product or monadic test.

    Args:
        aspect: what was rated; by default the study's first aspect.

    Returns:
        Shares in percent or means in rating points, with the test; None for a full panel.
    """
    kind = small_test(study, aspect)
    answers = {SmallTest.PAIRED: _paired, SmallTest.ONE_PRODUCT: _one_product, SmallTest.MONADIC: _monadic}
    return answers[kind](study, study.aspect(aspect)) if kind in answers else None


def _paired(study: Study, aspect: str) -> Outcome:
    scores = study.rated(aspect).pivot_table(aspect, ["consumer", "session"], "product").dropna()
    choices = (scores.iloc[:, 0] - scores.iloc[:, 1]).apply(np.sign)
    votes = choices.groupby("consumer").sum()
    answers = [*scores.columns, NO_PREFERENCE]
    answered = pd.Categorical.from_codes(np.select([votes > 0, votes < 0], [0, 1], 2), pd.Index(answers))
    chosen = pd.Series(answered, votes.index)[study.weight[votes.index] > NO_WEIGHT]
    shares, size = study.shares(chosen), kish(study.weight[chosen.index].to_numpy())
    first, second = shares.iloc[:2].sort_values(ascending=False, kind="stable").index
    counts = chosen.value_counts()[[first, second, NO_PREFERENCE]]
    counts = counts if counts[NO_PREFERENCE] else counts.iloc[:2]
    most, fewest, ties = (size * shares[[first, second, NO_PREFERENCE]]).round(9)
    table = pd.DataFrame({"People": counts, SHARE: 100 * shares[counts.index]}).set_axis(list(counts.index))
    table[[LOW, HIGH]] = 100 * np.array(
        [exact_interval(each, size) for each in (most, fewest, ties)[: len(table)]]
    )
    table, p = table.rename_axis("Preferred"), float(sign_test(most, fewest))
    probability, weighted = _probability_preferred(most, fewest), league_words.weighted(study)
    finding, *points = words.paired(first, second, (most, fewest, ties), p, probability, not weighted)
    notes = (*words.paired_notes(len(choices) > len(votes)), *filter(None, [weighted])) if most else ()
    return Outcome(SmallTest.PAIRED, table, SHARE, p, probability, finding, tuple(points), notes)


def _probability_preferred(wins: float, losses: float) -> float:
    """That most people prefer the first product: the exact beta-binomial posterior, which holds for any count.

    As in `liking`, the prior allows that the two do not differ, and then neither is likelier to be ahead.
    """
    a, b = PRIOR_VOTES + wins, PRIOR_VOTES + losses
    evidence = special.betaln(a, b) - special.betaln(PRIOR_VOTES, PRIOR_VOTES) + (wins + losses) * np.log(2)
    differ = special.expit(evidence - special.logit(NO_DIFFERENCE))
    return float(differ * special.betainc(b, a, 0.5) + (1 - differ) / 2)


def _one_product(study: Study, aspect: str) -> Outcome:
    found, values = league(study, aspect), study.rated(aspect)[aspect]
    weight = study.weight_of(study.rated(aspect))
    finding, point = words.one_product(found.raw.iloc[0], aspect, values)
    spread, notes = _spread(values, weight, study.scales.get(aspect, ())), found.raw_notes[1:]
    return Outcome(SmallTest.ONE_PRODUCT, found.raw, MEAN, np.nan, np.nan, finding, (point,), notes, spread)


def _spread(values: pd.Series, weight: Floats, scale: tuple[float, ...]) -> pd.DataFrame:
    """Count the ratings in each box of the scale or, on a line scale, in each band."""
    low, high = min([values.min(), *scale]), max([values.max(), *scale])
    if (values % 1 == 0).all() and high - low < MOST_BOXES:
        edges = np.arange(low - 0.5, high + 1)
        labels = [f"{box:g}" for box in np.arange(low, high + 1)]
    else:
        edges = np.histogram_bin_edges(values, BANDS, (low, high))
        labels = [f"{start:.3g} to {end:.3g}" for start, end in pairwise(edges)]
    counts, shares = (
        np.histogram(values, edges, weights=each)[0] for each in (None, 100 * weight / weight.sum())
    )
    return pd.DataFrame({"Ratings": counts, SHARE: shares}, pd.Index(labels, name="Rating"))


def _monadic(study: Study, aspect: str) -> Outcome:
    found, test = league(study, aspect), product_test(study, aspect)
    table = found.raw if found.measure == MEAN else found.table.join(found.raw.filter(like="Top two"))
    points = (*found.points, *words.monadic(test))
    return Outcome(
        SmallTest.MONADIC,
        table,
        found.measure,
        test.p,
        found.probability,
        found.finding,
        points,
        found.raw_notes,
    )
