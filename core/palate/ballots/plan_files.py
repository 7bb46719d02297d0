"""The files that `palate plan` wrote, which the user may have edited. Reading them keeps the server small."""

import csv
import re
from pathlib import Path

from palate import limits
from palate.ballots.ballot import Ballot
from palate.ballots.store import Serving
from palate.errors import InputError


def read_ballot(path: Path) -> Ballot:
    """Without the file, the one question is liking."""
    try:
        return Ballot.from_json(path.read_bytes()) if path.is_file() else Ballot()
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read_servings(path: Path) -> list[Serving]:
    limits.check(path.stat().st_size, limits.FILE_BYTES, "bytes", path.name)
    seats, last, servings = dict[str, int](), dict[tuple[str, int], int](), []
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            for line, row in enumerate(csv.DictReader(file, restval=""), 2):
                person, session, position, product, code = (row.get(key, "") for key in Serving._fields[1:])
                if not (person and session and product and code) or position != str(
                    last.get((person, int(session)), 0) + 1
                ):
                    raise ValueError(f"a cell is missing on line {line}, or its position is out of turn")
                last[person, int(session)] = int(position)
                seat, name = seats.setdefault(person, len(seats) + 1), re.sub(r"^'(?=[=+\-@])", "", product)
                servings.append(Serving(seat, person, int(session), int(position), name, code))
        if not servings:
            raise ValueError("it has no rows")
    except (ValueError, csv.Error) as error:
        raise InputError(
            f"{path} is not a serving plan as `palate plan` writes it: {error}. Plan again."
        ) from error
    return servings
