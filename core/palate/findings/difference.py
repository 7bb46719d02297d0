"""Can people tell the two products apart, and are they similar enough?"""

import math

import numpy as np
import pandas as pd

from palate.charts.shapes import Bars, Series
from palate.charts.style import ACCENT
from palate.findings.finding import Finding, non_empty
from palate.insights.difference import DifferenceTest
from palate.insights.phrasing import p_words
from palate.stats.significance import HIGH, LEVEL, LOW

METHODS = (
    "The difference test is the exact one-sided binomial test against guessing, at 5%. d′ inverts the protocol's "
    "Thurstonian psychometric function, and its interval is that of Clopper and Pearson for the share of right "
    "answers. Similarity is a one-sided exact test of its own, against the limit."
)


def _size(d_prime: float) -> str:
    return "too large to measure" if math.isinf(d_prime) else f"{d_prime:.2f}"


def _similarity(test: DifferenceTest) -> str:
    if (p_value := test.p_similar) is None:
        return "Similar enough? Set a limit: the share of people who may tell them apart."
    if p_value < LEVEL:
        return (
            f"They are similar enough: under {test.limit:g}% of people tell them apart ({p_words(p_value)})."
        )
    if test.distinguishers[1] > (test.limit or 0):
        return f"They are not similar enough: over {test.limit:g}% of people tell them apart."
    return (
        f"They are not shown to be similar enough: {test.limit:g}% of people or "
        f"more may tell them apart ({p_words(p_value)})."
    )


def _repeats(test: DifferenceTest) -> str | None:
    if test.people is None:
        return (
            "Each answer is taken to be another person's. If people answered "
            "several times, the intervals are too narrow."
        )
    if test.people == test.of:
        return None
    if (worth := test.of / test.dispersion) >= test.of - 0.5:
        return f"{test.people:,} people answered repeatedly, and their answers varied no more than independent ones."
    return (
        f"{test.people:,} people answered repeatedly, so the intervals and similarity "
        f"count them as {worth:,.0f} independent answers."
    )


def difference(test: DifferenceTest) -> Finding:
    counts, protocol = f"{test.correct:,} of {test.of:,} right, {p_words(test.p_value)}", test.protocol
    (low, high), (told, fewest, most) = test.d_prime_interval, test.distinguishers
    if test.p_value < LEVEL:
        sentence, size = (
            f"People can tell the products apart ({counts}).",
            f"About {told:.0f}% truly tell them apart ({fewest:.0f}% to {most:.0f}%).",
        )
    else:
        sentence, size = (
            f"No significant difference was found ({counts}).",
            f"That does not make them the same: up to {most:.0f}% of people may tell them apart.",
        )
    right = 100 * np.array([test.correct / test.of, *test.share_interval])
    rows = {"Guessing": [100 * protocol.guess, np.nan, np.nan], "This test": list(right)}
    if test.limit is not None:
        rows["At the limit"] = [100 * protocol.share_correct(test.limit / 100), np.nan, np.nan]
    series = Series(
        "Right answers", ACCENT, np.array(list(rows.values())), [name == "This test" for name in rows]
    )
    figures = {
        "Right answers (%)": right,
        "People who tell them apart (%)": [told, fewest, most],
        "d′": [test.d_prime, low, high],
    }
    table = pd.DataFrame(figures, ["Estimate", LOW, HIGH]).T.replace(np.inf, np.nan).rename_axis("Figure")
    return Finding(
        f"{protocol.title} test" + f" of {test.name}" * bool(test.name),
        sentence,
        non_empty(
            size,
            _similarity(test),
            f"d′ is {_size(test.d_prime)} (95%: {_size(low)} to {_size(high)}).",
            _repeats(test),
        ),
        [
            "d′ is the size of the difference, in units of the noise of perception. About 1 is just noticeable."
        ],
        sketch=Bars(list(rows), [series], "Right answers (%)", "", limits=(0, 100), percents=True),
        tables={"Difference test": table},
    )
