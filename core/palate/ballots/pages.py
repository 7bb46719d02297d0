"""The ballot as web pages: for a phone, as a preview, and for paper."""

from collections.abc import Iterable

from jinja2 import Environment, PackageLoader, StrictUndefined

from palate import limits
from palate.ballots.ballot import PHRASES, Ballot
from palate.ballots.steps import LONGEST_COMMENT, Step
from palate.ballots.store import Store

MOST_PRINTED = 5000
_TEMPLATE = Environment(
    loader=PackageLoader("palate.ballots", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
).get_template("pages.html", globals={"longest_comment": LONGEST_COMMENT})


def page(ballot: Ballot, view: str, **values: object) -> str:
    """`view` is `welcome`, `step`, `message`, `paper` or `sign`."""
    unset: dict[str, object] = {
        "seat": None,
        "message": None,
        "refresh": None,
        "onward": None,
        "answer": {},
        "faults": {},
        "preview": False,
    }
    return _TEMPLATE.render(unset | values, ballot=ballot, view=view, say=PHRASES | ballot.phrases)


def preview(ballot: Ballot, steps: list[Step], number: int | None) -> str:
    """A step as seat 1 would see it, or with no `number` the first page. Its button does nothing."""
    if number is None:
        return page(ballot, "welcome", token="", session=1, preview=True)
    return page(ballot, "step", seat=1, steps=steps, number=number, preview=True)


def paper(store: Store, seats: Iterable[int], session: int) -> bytes:
    """A ballot to print for each of these seats, with its own codes and its own order of terms."""
    ballot = store.state.ballot
    sheets = {seat: store.steps(ballot, seat, session) for seat in seats}
    limits.check(sum(map(len, sheets.values())), MOST_PRINTED, "samples", "The paper ballot")
    return page(ballot, "paper", sheets=sheets).encode()


def sign(ballot: Ballot, address: str, picture: str) -> bytes:
    """For the room. `picture` is the QR code, as a data URI."""
    return page(ballot, "sign", address=address, picture=picture).encode()
