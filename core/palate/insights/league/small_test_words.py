"""The sentences of the small tests."""

import numpy as np
import pandas as pd

from palate.errors import counted
from palate.insights.grades import SHOWN, UNCLEAR, grade
from palate.insights.league.plain_means import BOXES, MEAN, PEOPLE, TOP_TWO
from palate.insights.phrasing import f_words, named, p_words
from palate.stats.anova import FTest
from palate.stats.significance import HIGH, LOW, exact_interval


def paired(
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


def paired_notes(repeated: bool) -> tuple[str, ...]:
    notes = ["The test is the exact two-sided binomial, and the intervals are exact too."]
    if repeated:
        notes.append("A person who chose more than once counts once, for the product that they chose most.")
    return tuple(notes)


def one_product(row: pd.Series, aspect: str, values: pd.Series) -> tuple[str, str]:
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


def monadic(test: FTest) -> list[str]:
    fair = "Different people tasted each product, so this is fair only if they were assigned at random."
    return [f"The one-way ANOVA gives {f_words(test)}.", fair] if np.isfinite(test.f) else [fair]
