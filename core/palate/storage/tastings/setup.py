"""The tests to start from, and their servings."""

from collections.abc import Iterable

import pandas as pd

from palate import limits
from palate.ballots.ballot import Ask, Ballot
from palate.ballots.store import Serving
from palate.errors import InputError, listing
from palate.planning.difference import MOST_TASTERS, difference_servings
from palate.reading.methods.shelf_life import aged
from palate.stats.discrimination import PROTOCOLS
from palate.study.roles import names_control

KEYS = list(Serving._fields[1:])
TERMS = ("Sweet", "Sour", "Fruity", "Creamy")
READY = {
    "Consumer liking": Ballot((Ask.usual("liking"), Ask.usual("intent")), "Consumer test"),
    "Trained profile": Ballot(
        tuple(Ask.usual("intensity", name) for name in ("Sweet", "Sour", "Firm")), "Profile"
    ),
    "Difference from control": Ballot((Ask.usual("difference"),), "Difference from control"),
    "Shelf life": Ballot((Ask.usual("accept"),), "Tasting"),
    "Check all that apply": Ballot((Ask.usual("cata", labels=TERMS),), "CATA"),
    "Rate all that apply": Ballot(tuple(Ask.usual("rata", name) for name in TERMS), "RATA"),
    "Open comments": Ballot(
        (Ask.usual("comment", text="Describe this sample in your own words. Please give no names."),),
        "Description",
    ),
    "Free sorting": Ballot((Ask.usual("sort"),), "Sorting"),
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


def check_products(ballot: Ballot, products: Iterable[str]) -> None:
    """No answers are collected that could not be analysed."""
    names = set(products)
    if ballot.kind == "difference-from-control" and sum(map(names_control, names)) != 1:
        raise InputError(
            'One of the products must be the blind control, and it alone must be called "Control".'
        )
    ages = list(map(aged, names))
    if ballot.kind == "shelf-life" and not (
        all(ages)
        and len({each.age for each in ages if each}) > 1
        and any(each and each.unit for each in ages)
    ):
        raise InputError(
            'Name each sample by its age, as in "Day 0" and "Day 7", or "Recipe A day 7". Tasters never see the names.'
        )
    if ballot.kind == "sorting" and len(names) < 3:
        raise InputError("A sorting needs three products or more.")
