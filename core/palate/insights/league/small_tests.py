"""The small tests, which need no model: new against current, one product, and one product for each person."""

from dataclasses import dataclass
from enum import Enum
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import special

from palate.arrays import Floats
from palate.charts.shapes import MOST_BARS, Bars, Series, figures, first_rows
from palate.charts.style import ACCENT
from palate.errors import counted
from palate.findings.finding import Finding, Lacking
from palate.findings.grades import SHOWN, UNCLEAR, grade
from palate.findings.phrasing import f_words, named, p_words
from palate.findings.subject import Subject
from palate.insights.league.report import LETTERS, labels_with_means, league, people_note, weights_note
from palate.insights.league.statistics import BOXES, MEAN, PEOPLE, TOP_TWO, product_test
from palate.insights.liking import NO_DIFFERENCE
from palate.stats.anova import FTest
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
    probability, weighted = _probability_preferred(most, fewest), weights_note(study)
    finding, *points = _paired_sentences(first, second, (most, fewest, ties), p, probability, not weighted)
    notes = (*_paired_notes(len(choices) > len(votes)), *filter(None, [weighted])) if most else ()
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
    finding, point = _one_product_sentences(found.raw.iloc[0], aspect, values)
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
    points = (*found.points, *_monadic_points(test))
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


def _paired_sentences(
    first: str, second: str, votes: tuple[float, float, float], p: float, probability: float, whole: bool
) -> list[str]:
    """The finding and its points.

    Args:
        votes: the people for the `first`, for the `second`, and for neither.
        whole: those are counts, and not the effective numbers of a weighted panel.
    """
    (most, fewest, ties), name, other = votes, named(first), named(second)
    decided, people = most + fewest, sum(votes)
    if not decided:
        return [f"Nobody had a preference between {name} and {other}."]
    low, high = exact_interval(most, decided)
    share, doubt = f"{most / decided:.0%}", f"between {low:.0%} and {high:.0%}; {p_words(p)}"
    if whole:
        count = f"{most:,.0f} of {decided:,.0f} {'who had a preference' if ties else 'people'}"
        figures, neither = f"({share}, {doubt})", f"{ties:,.0f} of {people:,.0f} ({ties / people:.0%})"
    else:
        count = f"{share} of {'those who had a preference' if ties else 'people'}"
        figures, neither = f"(weighted; {doubt})", f"{ties / people:.0%}"
    if grade(probability) == UNCLEAR:
        lines = [f"Neither {name} nor {other} is clearly preferred: {count} chose {name} {figures}."]
    else:
        surely = "" if grade(probability) == SHOWN else "probably "
        lines = [f"{named(first, opening=True)} is {surely}preferred to {other}, by {count} {figures}."]
    if grade(probability) == UNCLEAR:
        lines.append(f"That does not make them equal: a split of up to {high:.0%} fits these answers.")
    if ties:
        lines.append(
            f"{neither} had no preference, and are left out of the "
            f"test. Split evenly, they would give {name} {(most + ties / 2) / people:.0%}."
        )
    return lines


def _paired_notes(repeated: bool) -> tuple[str, ...]:
    notes = ["The test is the exact two-sided binomial, and the intervals are exact too."]
    if repeated:
        notes.append("A person who chose more than once counts once, for the product that they chose most.")
    return tuple(notes)


def _one_product_sentences(row: pd.Series, aspect: str, values: pd.Series) -> tuple[str, str]:
    """The finding and its point, from the product's row of plain means and its ratings."""
    finding = (
        f"{named(str(row.name), opening=True)} scores {row[MEAN]:.1f} on {aspect} (between {row[LOW]:.1f} and "
        f"{row[HIGH]:.1f})"
    )
    if TOP_TWO in row:
        low, high = (row[f"Top two, {end}"] for end in (LOW, HIGH))
        finding += (
            f", and {row[TOP_TWO]:.0f}% put it in the top two boxes, {row[BOXES]} "
            f"(between {low:.0f}% and {high:.0f}%)"
        )
    return f"{finding}.", (
        f"It was rated by {counted(int(row[PEOPLE]), 'consumer')}, from {values.min():g} to "
        f"{values.max():g}. Without another product beside it, hold these figures against your own norms."
    )


def _monadic_points(test: FTest) -> list[str]:
    fair = "Different people tasted each product, so this is fair only if they were assigned at random."
    return [f"The one-way ANOVA gives {f_words(test)}.", fair] if np.isfinite(test.f) else [fair]


def outcome_bars(found: Outcome, aspect: str) -> Bars:
    if found.spread is not None:
        shares = figures(found.spread, SHARE)
        series = [Series("Ratings", ACCENT, shares)]
        return Bars(list(found.spread.index), series, "Share of ratings (%)", "", upright=True, percents=True)
    table, part = first_rows(found.table)
    series = [Series(found.measure, ACCENT, figures(table, found.measure), found.leading[:MOST_BARS])]
    if found.kind is SmallTest.PAIRED:
        return Bars(
            list(table.index),
            series,
            "People who prefer it (%)",
            "",
            limits=(0, 100),
            upright=True,
            percents=True,
        )
    key = f"{part}Bars start at the average product."
    return Bars(
        labels_with_means(table, found.measure),
        series,
        f"{found.measure} {aspect}{people_note(table)}",
        key,
        round(float(found.table[found.measure].mean()), 2),
    )


TOPICS = {SmallTest.PAIRED: "Preference", SmallTest.ONE_PRODUCT: "Liking", SmallTest.MONADIC: "Mean liking"}


def result(subject: Subject) -> Finding:
    if (found := subject.memo(outcome, subject.study, subject.aspect)) is None:
        raise Lacking("This is a full panel, not a small test.")
    bars, topic = outcome_bars(found, subject.aspect), TOPICS[found.kind]
    tables = {topic: found.table} | ({} if found.spread is None else {"Ratings given": found.spread})
    return Finding(
        topic,
        found.finding,
        found.points,
        found.notes,
        None,
        bars,
        tables,
    )
