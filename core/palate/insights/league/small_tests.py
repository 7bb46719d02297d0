"""The small tests, which need no model: new against current, one product, and one product for each person."""

from dataclasses import dataclass
from enum import Enum
from itertools import pairwise

import numpy as np
import pandas as pd

from palate.errors import counted, listing
from palate.insights.league.overall_test import f_words, p_words, product_test
from palate.insights.league.plain_means import TOP_TWO, TUKEY, raw_means
from palate.stats.ranks import sign_test
from palate.stats.significance import HIGH, LEVEL, LOW, exact_interval
from palate.study.study import Study

SHARE, NO_PREFERENCE = "Share (%)", "No preference"
MOST_BOXES, BANDS = 12, 10


class SmallTest(Enum):
    """A kind of study that is answered without a fit."""

    PAIRED = "paired_preference"
    ONE_PRODUCT = "one_product"
    MONADIC = "monadic"

    @property
    def reason(self) -> str:
        """Why the pages that rest on people's tastes do not apply."""
        return {
            self.PAIRED: "People only chose between two products, which is too little to learn their tastes from.",
            self.ONE_PRODUCT: "Only one product was tasted, so there are no preferences to learn tastes from.",
            self.MONADIC: "Each person tasted one product, so there are no preferences to learn tastes from.",
        }[self]


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a small test says.

    Attributes:
        table: a row per product or, for a paired preference, per answer; `measure` is its main column.
        p: of the test that the products differ; NaN for one product.
        spread: for one product, how often each rating was given.
    """

    kind: SmallTest
    table: pd.DataFrame
    measure: str
    p: float
    finding: str
    points: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    spread: pd.DataFrame | None = None

    @property
    def leading(self) -> list[bool]:
        """By row: it is the best product, or cannot be told from it."""
        if self.kind is SmallTest.PAIRED:
            return [True, self.p >= LEVEL, False][: len(self.table)]
        own = self.table[TUKEY] if TUKEY in self.table else ["A"] * len(self.table)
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
    """What a small test says; None for any other study."""
    kind = small_test(study, aspect)
    answers = {SmallTest.PAIRED: _paired, SmallTest.ONE_PRODUCT: _one_product, SmallTest.MONADIC: _monadic}
    return answers[kind](study, study.aspect(aspect)) if kind else None


def _paired(study: Study, aspect: str) -> Outcome:
    scores = study.rated(aspect).pivot_table(aspect, ["consumer", "session"], "product").dropna()
    choices = (scores.iloc[:, 0] - scores.iloc[:, 1]).apply(np.sign)
    votes = choices.groupby("consumer").sum()
    wins = pd.Series([(votes > 0).sum(), (votes < 0).sum()], scores.columns)
    wins = wins.sort_values(ascending=False, kind="stable")
    (first, second), (most, fewest) = wins.index, map(int, wins)
    ties, decided, p = len(votes) - most - fewest, most + fewest, sign_test(most, fewest)
    counts = pd.concat([wins, pd.Series({NO_PREFERENCE: ties})]) if ties else wins
    table = pd.DataFrame({"People": counts, SHARE: 100 * counts / len(votes)}).rename_axis("Preferred")
    table[[LOW, HIGH]] = 100 * np.array([exact_interval(count, len(votes)) for count in counts])
    notes = ["The test is the exact two-sided binomial, and the intervals are exact too."]
    if len(choices) > len(votes):
        notes.append("A person who chose more than once counts once, for the product that they chose most.")
    if not decided:
        finding = f'Nobody had a preference between "{first}" and "{second}".'
        return Outcome(SmallTest.PAIRED, table, SHARE, p, finding)
    low, high = exact_interval(most, decided)
    who = "who had a preference" if ties else "people"
    figures = f"({most / decided:.0%}, between {low:.0%} and {high:.0%}; {p_words(p)})"
    points = []
    if p < LEVEL:
        finding = f'"{first}" is preferred to "{second}", by {most:,} of {decided:,} {who} {figures}.'
    else:
        finding = (
            f'Neither "{first}" nor "{second}" is clearly preferred: {most:,} of {decided:,} {who} chose '
            f'"{first}" {figures}.'
        )
        points.append(f"That does not show them to be equal: a split of up to {high:.0%} fits these answers.")
    if ties:
        points.append(
            f"{ties:,} of {len(votes):,} ({ties / len(votes):.0%}) had no preference, and are left out of the "
            f'test. Split evenly, they would give "{first}" {(most + ties / 2) / len(votes):.0%}.'
        )
    return Outcome(SmallTest.PAIRED, table, SHARE, p, finding, tuple(points), tuple(notes))


def _one_product(study: Study, aspect: str) -> Outcome:
    table, notes = raw_means(study, aspect)
    row, values = table.iloc[0], study.rated(aspect)[aspect]
    finding = (
        f'"{row.name}" scores {row["Mean"]:.1f} on {aspect} (between {row[LOW]:.1f} and {row[HIGH]:.1f})'
    )
    if TOP_TWO in table:
        low, high = (row[f"Top two, {end}"] for end in (LOW, HIGH))
        finding += (
            f", and {row[TOP_TWO]:.0f}% put it in the top two boxes (between {low:.0f}% and {high:.0f}%)"
        )
    points = (
        f"It was rated by {counted(int(row['Consumers']), 'consumer')}, from {values.min():g} to "
        f"{values.max():g}. Without another product beside it, hold these figures against your own norms.",
    )
    spread = _spread(values, study.scales.get(aspect, ()))
    return Outcome(SmallTest.ONE_PRODUCT, table, "Mean", np.nan, f"{finding}.", points, (notes[1],), spread)


def _spread(values: pd.Series, scale: tuple[float, ...]) -> pd.DataFrame:
    """By box or, on a line scale, by band."""
    low, high = min([values.min(), *scale]), max([values.max(), *scale])
    if (values % 1 == 0).all() and high - low < MOST_BOXES:
        counts = values.value_counts().reindex(np.arange(low, high + 1), fill_value=0).to_numpy()
        labels = [f"{box:g}" for box in np.arange(low, high + 1)]
    else:
        counts, edges = np.histogram(values, BANDS, (low, high))
        labels = [f"{start:.3g} to {end:.3g}" for start, end in pairwise(edges)]
    return pd.DataFrame(
        {"Ratings": counts, SHARE: 100 * counts / len(values)}, pd.Index(labels, name="Rating")
    )


def _monadic(study: Study, aspect: str) -> Outcome:
    (table, notes), test = raw_means(study, aspect), product_test(study, aspect)
    leader = f'"{table.index[0]}" scored highest on {aspect} ({table["Mean"].iloc[0]:.1f})'
    own = table[TUKEY] if TUKEY in table else pd.Series("A", table.index)
    level = [name for name, held in own.iloc[1:].items() if set(held) & set(own.iloc[0])]
    if not test.p < LEVEL:
        finding = f"No product is clearly ahead: {leader}, but that could be chance."
    elif level:
        finding = f"{leader}, but cannot be told apart from {listing(level, 3)}."
    else:
        finding = f"{leader}, clearly ahead of {listing(table.index[1:], 3)}."
    verdict = "The products differ" if test.p < LEVEL else "The products are not shown to differ"
    points = (
        *([f"{verdict}: one-way ANOVA, {f_words(test)}."] if np.isfinite(test.f) else []),
        "Different people tasted each product, so this is fair only if they were assigned at random.",
    )
    return Outcome(SmallTest.MONADIC, table, "Mean", test.p, finding, points, tuple(notes))
