"""One test's plan, ballot and answers, in an SQLite file that the server and the panel leader both open."""

import json
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from palate.ballots.ballot import Ballot
from palate.ballots.steps import Answer, Step, steps_of
from palate.errors import InputError

FILE, VERSION = "ballots.sqlite", 1
KEY_LETTERS, KEY_LENGTH = "abcdefghjkmnpqrstuvwxyz23456789", 12
"""59 bits, in letters that cannot be taken for each other."""
TABLES = (
    "test (key TEXT, ballot TEXT, open INTEGER, session INTEGER, port INTEGER)",
    "servings (seat INTEGER, consumer TEXT, session INTEGER, position INTEGER, product TEXT, code TEXT, "
    "PRIMARY KEY (session, seat, position))",
    "visits (id INTEGER PRIMARY KEY, seat INTEGER, session INTEGER, token TEXT UNIQUE, holds INTEGER, seen REAL, "
    "UNIQUE (session, seat, holds))",
    "answers (visit INTEGER REFERENCES visits, step INTEGER, answer TEXT, PRIMARY KEY (visit, step))",
)
"""A visit is one person in one seat. `holds` is 1 until the seat is freed, and then NULL."""
_VISITS = "SELECT id, seat, session, token, holds, seen, (SELECT count(*) FROM answers WHERE visit = id) FROM visits"
_ballot = lru_cache(maxsize=32)(Ballot.from_json)


class Serving(NamedTuple):
    seat: int
    consumer: str
    session: int
    position: int
    product: str
    code: str


class Visit(NamedTuple):
    """`seen` is the time of its start or its latest answer (0 on paper), and `done` the number of steps answered."""

    id: int
    seat: int
    session: int
    token: str | None
    holds: int | None
    seen: float
    done: int


@dataclass(frozen=True)
class State:
    """`session` is the one being served, and `port` the one on which it last was."""

    key: str
    ballot: Ballot
    open: bool
    session: int
    port: int | None


class Refused(InputError):
    """No seat was given. The argument is a key of `PHRASES`."""


class Store:
    """Every change is on the disk before its method returns. Use it from one thread at a time."""

    def __init__(self, folder: Path) -> None:
        self.folder, path = folder, folder / FILE
        if not path.exists():
            path.touch(0o600)
        self._db = sqlite3.connect(path, timeout=10, isolation_level=None, check_same_thread=False)
        try:
            if self._one("PRAGMA user_version") > VERSION:
                raise InputError(f"{path} was written by a later Palate. Upgrade to open it.")
            self._db.execute("PRAGMA journal_mode = WAL")
            self._db.execute("PRAGMA synchronous = FULL")
        except (sqlite3.DatabaseError, InputError) as error:
            self._db.close()
            raise InputError(f"{path} cannot be opened, and is left as it is: {error}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._db.close()
        if isinstance(error, sqlite3.DatabaseError):
            raise InputError(f"{self.folder / FILE} cannot be used: {error}.") from error

    @property
    def defined(self) -> bool:
        return bool(self._one("PRAGMA user_version"))

    @property
    def state(self) -> State:
        key, ballot, is_open, session, port = self._db.execute("SELECT * FROM test").fetchone()
        return State(key, _ballot(ballot), bool(is_open), session, port)

    @property
    def answered(self) -> bool:
        return self.defined and bool(self._one("SELECT EXISTS (SELECT * FROM answers)"))

    @property
    def sessions(self) -> int:
        return self._one("SELECT max(session) FROM servings")

    def servings(self) -> list[Serving]:
        return [
            Serving(*row)
            for row in self._db.execute("SELECT * FROM servings ORDER BY seat, session, position")
        ]

    def visits(self) -> list[Visit]:
        return [Visit(*row) for row in self._db.execute(f"{_VISITS} ORDER BY seat, session, id")]

    def answers(self) -> dict[tuple[int, int], Answer]:
        """By visit and step."""
        return {
            (visit, step): json.loads(text) for visit, step, text in self._db.execute("SELECT * FROM answers")
        }

    def steps(self, ballot: Ballot, seat: int, session: int) -> list[Step]:
        codes = "SELECT code FROM servings WHERE session = ? AND seat = ? ORDER BY position"
        return steps_of(ballot, seat, session, [code for (code,) in self._db.execute(codes, (session, seat))])

    def visit(self, token: str) -> Visit | None:
        row = self._db.execute(f"{_VISITS} WHERE token = ?", (token,)).fetchone()
        return row and Visit(*row)

    def finished(self, visit: Visit) -> bool:
        return visit.done == len(self.steps(self.state.ballot, visit.seat, visit.session))

    def define(self, ballot: Ballot, servings: Iterable[Serving]) -> None:
        """Say what is asked and served. Whoever has a seat then starts again, so it is refused once anyone answered."""
        text, rows = ballot.checked().to_json(), sorted(servings)
        with self._writing() as db:
            if not self.defined:
                for table in TABLES:
                    db.execute(f"CREATE TABLE {table}")
                key = "".join(secrets.choice(KEY_LETTERS) for _ in range(KEY_LENGTH))
                db.execute("INSERT INTO test VALUES (?, ?, 0, 1, NULL)", (key, text))
                db.execute(f"PRAGMA user_version = {VERSION}")
            elif (self.state.ballot.to_json(), self.servings()) == (text, rows):
                return
            elif self.answered:
                raise InputError(
                    "People have answered this test, so its questions and its plan cannot change. Put them back as "
                    "they were, or make a new test."
                )
            db.execute("UPDATE test SET ballot = ?, session = 1", (text,))
            db.execute("DELETE FROM visits")
            db.execute("DELETE FROM servings")
            db.executemany("INSERT INTO servings VALUES (?, ?, ?, ?, ?, ?)", rows)

    def open(self, session: int | None = None, port: int | None = None) -> None:
        if session is not None and not 1 <= session <= self.sessions:
            raise InputError(f"The plan has no session {session}. Its last is {self.sessions}.")
        self._db.execute(
            "UPDATE test SET open = 1, session = coalesce(?, session), port = coalesce(?, port)",
            (session, port),
        )

    def close(self) -> None:
        self._db.execute("UPDATE test SET open = 0")

    def claim(self, token: str, seat: int | None = None) -> None:
        """Give this token a seat, by default the next free one. A token that has a seat keeps it."""
        with self._writing() as db:
            if self.visit(token):
                return
            session = self.state.session
            if seat is None:
                # Later sessions are for the same people, and the next free row would be somebody else's.
                if session > 1 or (seat := next(iter(self.free_seats(session)), None)) is None:
                    raise Refused("no_seat" if session > 1 else "full")
            elif not self._one("SELECT count(*) FROM servings WHERE session = ? AND seat = ?", session, seat):
                raise Refused("no_seat")
            elif holder := self._holder(seat, session):
                if holder.token or self.finished(holder):
                    raise Refused("taken")
                db.execute("UPDATE visits SET token = ? WHERE id = ?", (token, holder.id))
                return
            db.execute("INSERT INTO visits VALUES (NULL, ?, ?, ?, 1, ?)", (seat, session, token, time.time()))

    def free_seats(self, session: int) -> list[int]:
        free = (
            "SELECT seat FROM servings WHERE session = ?1 AND position = 1 AND seat NOT IN "
            "(SELECT seat FROM visits WHERE session = ?1 AND holds) ORDER BY seat"
        )
        return [seat for (seat,) in self._db.execute(free, (session,))]

    def awaits_a_phone(self, session: int) -> bool:
        """Whether a seat is kept for someone who is to go on by typing its number."""
        return bool(
            self._one(
                "SELECT count(*) FROM visits WHERE session = ? AND holds AND token IS NULL AND seen", session
            )
        )

    def record(self, token: str, step: int, answer: Answer) -> None:
        """Keep the answer if this is the step that the token's ballot is at. A second tap therefore does nothing."""
        with self._writing() as db:
            if (visit := self.visit(token)) and visit.done == step:
                db.execute("INSERT INTO answers VALUES (?, ?, ?)", (visit.id, step, json.dumps(answer)))
                db.execute("UPDATE visits SET seen = ? WHERE id = ?", (time.time(), visit.id))

    def record_paper(self, seat: int, session: int, answers: Mapping[int, Answer]) -> None:
        """A whole ballot, by step, for a seat that nobody has."""
        steps = self.steps(self.state.ballot, seat, session)
        for number, step in enumerate(steps):
            if faults := step.faults(answers[number], gaps=True):
                texts = [each.text for each in step.fields if each.name in faults]
                raise InputError(
                    f'Check "{texts[0]}": it is missing, off its scale, or a place that was given twice.'
                )
        # A page that is blank was not tasted, whereas a list with no tick on a page with ratings is an answer.
        kept = [answers[number] if any(answers[number].values()) else {} for number in range(len(steps))]
        if not any(kept):
            raise InputError("The ballot is empty. Type in its answers first.")
        with self._writing() as db:
            if seat not in self.free_seats(session):
                raise InputError(f"Seat {seat} is not free. Choose another, or free it first.")
            visit = db.execute(
                "INSERT INTO visits VALUES (NULL, ?, ?, NULL, 1, 0)", (seat, session)
            ).lastrowid
            db.executemany(
                "INSERT INTO answers VALUES (?, ?, ?)",
                [(visit, n, json.dumps(a)) for n, a in enumerate(kept)],
            )

    def free(self, seat: int, same_person: bool = False) -> None:
        """Take an unfinished seat from its phone. No answer is lost.

        Args:
            same_person: who types its number goes on where it stopped, as is always so after the first session.
                Otherwise the next taster starts it afresh, and its answers so far stay as those of another person.
        """
        with self._writing() as db:
            state = self.state
            holder = self._holder(seat, state.session)
            if holder is None or self.finished(holder):
                raise InputError(f"Nobody is part of the way through seat {seat}, so it cannot be freed.")
            holds = 1 if same_person or state.session > 1 else None
            db.execute("UPDATE visits SET token = NULL, holds = ? WHERE id = ?", (holds, holder.id))

    def _holder(self, seat: int, session: int) -> Visit | None:
        row = self._db.execute(
            f"{_VISITS} WHERE session = ? AND seat = ? AND holds", (session, seat)
        ).fetchone()
        return row and Visit(*row)

    def _one(self, query: str, *values: object) -> int:
        return int(self._db.execute(query, values).fetchone()[0])

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db


def has_answers(folder: Path) -> bool:
    if not (folder / FILE).is_file():
        return False
    with Store(folder) as store:
        return store.answered
