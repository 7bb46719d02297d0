"""Planning a difference test: how many tasters, and who gets which coded samples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from palate.errors import InputError
from palate.stats.discrimination import PROTOCOLS
from palate.stats.significance import LEVEL

POWER, MOST_TASTERS = 0.8, 1500


@dataclass(frozen=True, eq=False)
class DifferencePlan:
    """`servings` has a row per taster, with an empty `answer` and its `key`. `codes` has each code's product."""

    test: str
    servings: pd.DataFrame
    codes: pd.DataFrame
    finding: str


def tasters_needed(test: str, distinguishers: float, similarity: bool = False) -> int:
    """The fewest tasters with which the exact test at 5% has `POWER`.

    Args:
        distinguishers: the percent of people who tell the products apart: to be found or, for `similarity`, ruled out.
    """
    if not 0 < distinguishers < 100:
        raise InputError("The limit is a percent of people, between 0 and 100, such as 30.")
    return _first_enough(test, distinguishers, similarity, 1)


def _first_enough(test: str, distinguishers: float, similarity: bool, step: int) -> int:
    protocol = PROTOCOLS[test]
    null, true = protocol.guess, protocol.share_correct(distinguishers / 100)
    null, true = (1 - true, 1 - null) if similarity else (null, true)  # wrong answers then make the case
    for people in range(step, MOST_TASTERS + 1, step):
        critical = np.count_nonzero(special.bdtrc(np.arange(people + 1), people, null) > LEVEL)
        if special.bdtrc(critical, people, true) >= POWER:
            return people
    raise InputError(f"That would take more than {MOST_TASTERS:,} tasters. Choose a wider limit.")


def difference_plan(
    test: str, distinguishers: float, similarity: bool = False, seed: int = 0
) -> DifferencePlan:
    """Enough tasters for every serving order to come equally often, in a shuffled list."""
    protocol = PROTOCOLS[test]
    fewest = tasters_needed(test, distinguishers, similarity)
    people = _first_enough(test, distinguishers, similarity, len(protocol.orders))
    servings, key = difference_servings(test, people, seed)
    aim = (
        "show that under {:g}% of people tell them apart"
        if similarity
        else "find a difference that {:g}% of people can taste"
    )
    balanced = f" The least is {fewest:,}; this many serves every order equally often." * (fewest < people)
    finding = (
        f"A {protocol.title.lower()} test needs {people:,} tasters to "
        f"{aim.format(distinguishers)}, four times in five.{balanced}"
    )
    return DifferencePlan(test, servings, key, finding.replace("-afc", "-AFC"))


def difference_servings(test: str, people: int, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `servings` and `codes` of a `DifferencePlan` for this many tasters."""
    protocol, rng = PROTOCOLS[test], np.random.default_rng(seed)
    cups = sorted(
        {
            (product, order[:at].count(product))
            for order in protocol.orders
            for at, product in enumerate(order)
        }
    )
    codes = dict(zip(cups, rng.choice(np.arange(101, 1000), len(cups), replace=False).tolist(), strict=True))
    rounds = range(0, people, len(protocol.orders))
    orders = np.concatenate([rng.permutation(list(protocol.orders)) for _ in rounds])[:people]
    rows = []
    for taster, order in enumerate(orders.tolist(), 1):
        served = [codes[product, order[:at].count(product)] for at, product in enumerate(order)]
        samples = {f"sample {at}": code for at, code in enumerate(served, 1)}
        rows.append(
            {
                "taster": taster,
                "test": test,
                **samples,
                "answer": np.nan,
                "key": served[protocol.orders[order]],
            }
        )
    key = pd.DataFrame([(product, code) for (product, _), code in codes.items()], columns=["Product", "Code"])
    return pd.DataFrame(rows), key
