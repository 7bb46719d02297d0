"""Can people tell the two products apart, and are they similar enough?"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from palate.findings.finding import Finding, non_empty
from palate.findings.phrasing import p_words
from palate.insights.difference.statistics import DifferenceTest
from palate.stats.significance import LEVEL

METHODS = (
    "The difference test is the exact one-sided binomial test against guessing, at 5%. d′ inverts the protocol's "
    "Thurstonian psychometric function, and its interval is that of Clopper and Pearson for the share of right "
    "answers. Similarity is a one-sided exact test of its own, against the limit."
)
ONE_SIDED = (
    "Each end of a 90% interval is a one-sided bound at 95%, which is what the test of similarity uses."
)


def _size(d_prime: float) -> str:
    return "too large to measure" if math.isinf(d_prime) else f"{d_prime:.2f}"


def _sentences(test: DifferenceTest) -> list[str]:
    """The finding, and then its points. With a limit, the question is whether the products are similar enough."""
    counts, (told, fewest, most) = f"{test.correct:,} of {test.of:,} right", test.distinguishers
    if test.below_guessing:
        stronger = ", or the other sample is the stronger" * (test.test == "2-afc")
        return [
            f"Check the key: {counts} is far fewer than guessing gives.",
            f"Either the answers were marked wrongly{stronger or ', or the samples were mixed up'}. Until that is "
            "settled, they show neither a difference nor similarity.",
        ]
    counts, differ = f"{counts}, {p_words(test.p_value)}", test.p_value < LEVEL
    if test.p_similar is None:
        return [
            f"People can tell the products apart ({counts})."
            if differ
            else f"No significant difference was found ({counts}).",
            f"About {told:.0f}% truly tell them apart ({fewest:.0f}% to {most:.0f}%)."
            if differ
            else f"That does not make them the same: up to {most:.0f}% of people may tell them apart.",
            "Similar enough? Set a limit: the share of people who may tell them apart.",
        ]
    limit, p_similar = f"the limit of {test.limit:g}%", p_words(test.p_similar)
    if test.p_similar < LEVEL:
        bound = f"{most:.{int(round(most) >= (test.limit or 0))}f}%"
        sentence = f"They are similar enough: at most {bound} of people tell them apart, under {limit} ({p_similar})."
    elif fewest > (test.limit or 0):
        sentence = (
            f"They are not similar enough: at least {fewest:.0f}% of people tell them apart, over {limit}."
        )
    else:
        sentence = (
            f"They are not shown to be similar enough: up to {most:.0f}% of people may tell them apart, "
            f"against {limit} "
            f"({p_similar})."
        )
    some = f"About {told:.0f}% do tell them apart" if differ else "No significant difference was found"
    return [sentence, f"{some} ({counts})."]


def _repeats(test: DifferenceTest) -> str | None:
    if test.people is None:
        return (
            "Each answer is taken to be another person's. If people answered "
            "several times, the intervals are too narrow."
        )
    if test.people == test.of:
        return None
    if test.limit is not None:
        return f"{test.people:,} people answered repeatedly. Similarity is about people, so repeats add little to it."
    if (worth := test.of / test.dispersion) >= test.of - 0.5:
        return f"{test.people:,} people answered repeatedly, and their answers varied no more than independent ones."
    return (
        f"{test.people:,} people answered repeatedly, so the intervals "
        f"count them as {worth:,.0f} independent answers."
    )


def in_words(test: DifferenceTest) -> Finding:
    """The finding without its chart and table."""
    sentence, *points = _sentences(test)
    low, high = map(test.protocol.d_prime, test.share_bounds(test.level))
    size = f"d′ is {_size(test.d_prime)} ({1 - 2 * test.level:.0%}: {_size(low)} to {_size(high)})."
    return Finding(
        f"{test.protocol.title} test" + f" of {test.name}" * bool(test.name),
        sentence,
        non_empty(*points, size * (not test.below_guessing), _repeats(test)),
        [
            "d′ is the size of the difference, in units of the noise of perception. About 1 is just noticeable.",
            *[ONE_SIDED] * (test.limit is not None),
        ],
    )


def difference(test: DifferenceTest) -> Finding:
    import pandas as pd  # these take longer to load than the command takes to answer in words

    from palate.charts.shapes import Bars, Series
    from palate.charts.style import ACCENT

    protocol, bounds = test.protocol, test.share_bounds(test.level)
    (low, high), (told, fewest, most) = map(protocol.d_prime, bounds), test.distinguishers
    right, confidence = 100 * np.array([test.correct / test.of, *bounds]), f"{1 - 2 * test.level:.0%}"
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
    table = (
        pd.DataFrame(figures, ["Estimate", f"{confidence} low", f"{confidence} high"])
        .T.replace(np.inf, np.nan)
        .rename_axis("Figure")
    )
    sketch = Bars(list(rows), [series], "Right answers (%)", "", limits=(0, 100), percents=True)
    return replace(in_words(test), sketch=sketch, tables={"Difference test": table})


def summary(tests: Sequence[DifferenceTest]) -> dict[str, Any]:
    """What `palate difference --json` prints."""
    entries = []
    for test, found in zip(tests, map(in_words, tests), strict=True):
        d_prime, *interval = (
            None if math.isinf(each) else each for each in (test.d_prime, *test.d_prime_interval)
        )
        entries.append(
            {name: getattr(test, name) for name in ("name", "test", "correct", "of", "people", "p_similar")}
            | {"p": test.p_value, "d_prime": d_prime, "d_prime_interval": interval}
            | {"finding": found.finding, "points": found.points}
        )
    return one_or_several(entries)


def one_or_several(entries: list[dict[str, Any]]) -> dict[str, Any]:
    """Several comparisons are never pooled, so they have no figures of their own beside `tests`."""
    return (entries[0] if len(entries) == 1 else {}) | {"tests": entries}
