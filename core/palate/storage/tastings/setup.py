"""The tests to start from, and their servings."""

from collections.abc import Iterable

import pandas as pd

from palate import limits
from palate.ballots.ballot import Ask, Ballot
from palate.ballots.store import Serving
from palate.errors import InputError, listing
from palate.planning.difference import MOST_TASTERS, difference_servings
from palate.stats.discrimination import PROTOCOLS
from palate.study.questionnaire import Measure
from palate.study.roles import names_control

KEYS = list(Serving._fields[1:])
READY = {
    "Consumer liking": Ballot((Ask.usual("liking"), Ask.usual("intent")), "Consumer test"),
    "Trained profile": Ballot(
        tuple(Ask.usual("intensity", name) for name in ("Sweet", "Sour", "Firm")), "Profile"
    ),
    "Difference from control": Ballot((Ask.usual("difference"),), "Difference from control"),
    "Ranking": Ballot((Ask.usual("rank"),), "Ranking"),
} | {
    f"{protocol.title} test": Ballot(
        (
            Ask(
                "choice",
                "",
                protocol.task.partition(" B is")[0],
                tuple(str(at + 1) for at in sorted({*protocol.orders.values()})),
            ),
        ),
        f"{protocol.title} test",
        test=test,
    )
    for test, protocol in PROTOCOLS.items()
}
"""The tests to start from."""


def servings_of(table: pd.DataFrame) -> list[Serving]:
    """From the rows of a serving plan. Seats are numbered in the plan's order."""
    seats = pd.factorize(table["consumer"])[0] + 1
    return [
        Serving(int(seat), str(person), int(session), int(position), str(product), str(code))
        for seat, (person, session, position, product, code) in zip(
            seats, table[KEYS].to_numpy(object), strict=True
        )
    ]


def pair_servings(ballot: Ballot, people: int, seed: int) -> list[Serving]:
    """Of a difference test."""
    test, products = str(ballot.test), ballot.pair
    if len(set(products)) != 2 or len(products) != 2:
        raise InputError(
            f"A difference test compares two products, and not {listing(products) or 'none'}. Name two."
        )
    limits.check(people, MOST_TASTERS, "tasters", "The test")
    rows, key = difference_servings(test, people, seed)
    product = dict(zip(key["Code"], key["Product"].map(dict(zip("AB", products, strict=True))), strict=True))
    return [
        Serving(seat, str(seat), 1, position, product[code], str(code))
        for seat, codes in enumerate(rows.filter(like="sample").to_numpy(), 1)
        for position, code in enumerate(codes, 1)
    ]


def require_control(ballot: Ballot, products: Iterable[str]) -> None:
    """Scores of difference mean nothing without a blind control, so none are collected."""
    if ballot.questionnaire.measuring(Measure.DIFFERENCE) and sum(map(names_control, set(products))) != 1:
        raise InputError(
            'One of the products must be the blind control, and it alone must be called "Control".'
        )
