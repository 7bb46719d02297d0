"""The one rule for grades. A claim carries the probability that it is right, and that alone gives its grade."""

import math
from collections.abc import Sequence
from itertools import accumulate
from operator import mul

SHOWN, LIKELY, UNCLEAR = "shown", "likely", "unclear"
GRADES = (UNCLEAR, LIKELY, SHOWN)
LEAST = {SHOWN: 0.95, LIKELY: 0.8}
"""The probability that each grade asks for."""
MEANING = (
    f"Shown: at least a {LEAST[SHOWN]:.0%} chance of being right. Likely: at least {LEAST[LIKELY]:.0%}. "
    "Unclear: a best guess that this panel cannot settle."
)


def percent(probability: float | None) -> int | None:
    """A probability in percent, rounded down so that it never reaches a grade that the claim lacks, or 100."""
    if probability is None or math.isnan(probability):
        return None
    return min(math.floor(100 * probability + 1e-9), 99)


def grade(probability: float | None) -> str:
    """`shown`, `likely` or `unclear`. A claim whose probability is unknown is unclear."""
    stated = percent(probability) or 0
    return next((name for name, least in LEAST.items() if stated >= round(100 * least)), UNCLEAR)


def as_sure_as_the_first(probabilities: Sequence[float]) -> tuple[int, float]:
    """How many of these claims, the surest first, one sentence can make at its grade; and its probability."""
    together = [each for each in accumulate(probabilities, mul) if grade(each) == grade(probabilities[0])]
    together = together[:1] if grade(probabilities[0]) == UNCLEAR else together
    return len(together), together[-1]


def probability_of_effect(p_value: float, prior: float = 0.5) -> float:
    """The probability that an effect is real, for a claim whose only evidence is a test.

    The Bayes factor is that of Sellke, Bayarri and Berger (2001), 1 / (-e p ln p). At even odds a p-value of 0.05
    gives 71%, 0.025 gives 80% and 0.003 gives 95%.

    Args:
        p_value: already corrected for any search that found the effect.
        prior: the probability of such an effect before the test.
    """
    if math.isnan(p_value):
        return math.nan
    p_value = min(max(p_value, 1e-300), 1 / math.e)
    return prior / (prior - (1 - prior) * math.e * p_value * math.log(p_value))


PASS, FAIL, UNSETTLED = "Pass", "Fail", "Not settled"
"""A product's verdict against an action standard or a tolerance."""
VERBS = {PASS: ("passes", "pass"), FAIL: ("fails", "fail"), UNSETTLED: ("is not settled", "are not settled")}
"""By verdict: of one product, and of several."""
