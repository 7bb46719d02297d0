"""Figures and product names as they read in a sentence."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from palate.errors import counted
from palate.findings.grades import LIKELY, grade

if TYPE_CHECKING:
    from palate.stats.anova import FTest

_JAR = re.compile(r"^JAR[\W_]+|[\W_]+JAR\W*$", re.IGNORECASE)
AGE = re.compile(
    r"(age|âge|edad|alter|età|idade|leeftijd)([\W_]+(in[\W_]+)?(years?|yrs?))?\W*", re.IGNORECASE
)


def named(products: str | Iterable[str], most: int = 4, opening: bool = False) -> str:
    """Products in a sentence, without quotation marks: `Gala, sample 10 and 3 more`. A bare number gets a noun.

    Args:
        most: how many are named before the rest are counted.
        opening: they start the sentence.
    """
    names = [products] if isinstance(products, str) else list(products)
    words = [
        f"{'Sample' if opening and not at else 'sample'} {name}" if name.isdecimal() else name
        for at, name in enumerate(names)
    ]
    return in_words(words, most)


def in_words(names: Iterable[str], most: int | None = 3, last: str = "and") -> str:
    """Join names as a sentence lists them: `sweet, dry and 12 more`. Without a `most`, all are named."""
    words = list(names)
    if most is not None and len(words) > most + 1:
        words[most:] = [f"{len(words) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def distinct_figures(first: float, second: float, unit: str = "") -> str:
    """`49 against 44`, with as few decimals as show the gap to about one part in four."""
    gap = abs(first - second)
    decimals = int(np.clip(np.ceil(-np.log10(gap / 2)), 0, 8)) if gap else 0
    return f"{first:.{decimals}f}{unit} against {second:.{decimals}f}{unit}"


def of_all(count: int, total: int, noun: str) -> str:
    """`3 of 14 attributes`, or `all 14 attributes`."""
    return f"{'all' if count == total > 2 else f'{count:,} of'} {counted(total, noun)}"


def capitalised(words: str) -> str:
    """Start a sentence with these words. A code such as `wine_frequency` or `pH` stays as typed."""
    first = words.partition(" ")[0]
    return words[:1].upper() + words[1:] if first.isalpha() and first.islower() else words


def fault(answer: str, question: str) -> str:
    """`too little Sweetness`, for that answer to `Sweetness JAR`."""
    return f"{answer.lower()} {jar_attribute(question)}"


def jar_attribute(question: str) -> str:
    """`Sweetness`, of `Sweetness JAR`."""
    return _JAR.sub("", question) or question


def p_words(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def f_words(test: "FTest") -> str:
    return f"F({test.df}, {test.df_error}) = {test.f:.2f}, {p_words(test.p)}"


def of_a_sample(used: int, everyone: int) -> list[str]:
    """A caution where figures rest on only some of the consumers."""
    caution = f"These figures rest on {used:,} of the {everyone:,} consumers, drawn at random."
    return [caution] if used < everyone else []


def amount(size: float, unit: str) -> str:
    """`0.8 points`, with a second decimal where it is small."""
    figure = f"{abs(size):.{1 if abs(size) >= 0.5 else 2}f}"
    return f"{figure} {unit}{'' if figure == '1.0' else 's'}"


def level_gap(factor: str, best: str, worst: str, size: float, unit: str) -> str:
    return f"Liking is {amount(size, unit)} higher with {factor} {best} than with {worst}."


def confounding(factor: str, aliases: Sequence[str]) -> str:
    cause = "either" if len(aliases) == 1 else "any of them"
    return f"In this design {factor} is confounded with {in_words(aliases)}, so {cause} could be the cause."


def if_likely(sentence: str, probability: float) -> str:
    """A supporting sentence has no badge beside it, so one that is only likely says so."""
    return f"{sentence[:-1]} (likely)." if grade(probability) == LIKELY else sentence


def is_a_word(level: str) -> bool:
    """A level that is a number or a code says little without its demographic."""
    return level[:1].isalpha() and len(level) > 1 and "(" not in level
