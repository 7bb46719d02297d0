"""The one rule for `--out`: a command replaces only its own unchanged output.

Each folder that commands write to has a record, with a line for each file written: its SHA-256 and the command.
The record holds no path, so the folder can be moved. Lines are only appended, and before the file is written, so
neither a crash nor two commands at once can leave an output unrecorded.
"""

import hashlib
import os
from argparse import Namespace
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from palate.errors import InputError, listing
from palate.storage.atomic import write_together

if TYPE_CHECKING:
    import pandas as pd

RECORD = ".palate-outputs"


class Out:
    """Where a command writes. Make it before the work: it raises `InputError` if a file is in the way.

    Args:
        args: the command's arguments, with `command` and `out`.
        names: the files that it will write in the folder `--out`. None where `--out` is itself the file.
        kind: of study, where one command writes other files for each.
    """

    def __init__(self, args: Namespace, names: Iterable[str] | None = None, kind: str = "") -> None:
        self.command = f"{args.command} --kind {kind}" if kind else str(args.command)
        self.folder: Path = args.out.parent if names is None else args.out
        given = [value for name, value in vars(args).items() if name not in ("out", "command")]
        # Unlike Path.is_file, this takes any text, such as a title that is too long to be a file's name.
        self._inputs = [each for each in given if isinstance(each, str | Path) and os.path.isfile(each)]  # noqa: PTH113
        self._check([args.out.name] if names is None else names)

    def write(self, files: Mapping[str, bytes]) -> None:
        """Write these contents, by file name. If one is in the way or cannot be written, none is."""
        self._check(files)
        self.folder.mkdir(parents=True, exist_ok=True)
        lines = {self._line(hashlib.sha256(data).hexdigest()) for data in files.values()} - self._recorded()
        # In a folder that several people share, the record may be another's. A rerun is then refused.
        with suppress(PermissionError), (self.folder / RECORD).open("ab") as record:
            record.write(b"".join(sorted(lines)))
        write_together({self.folder / name: data for name, data in files.items()})

    def write_table(self, name: str, table: "pd.DataFrame") -> None:
        """As a workbook if the name ends in .xlsx, and else as CSV."""
        from palate.reports.tables import to_csv
        from palate.reports.workbook import plain_sheet

        rows = [list(table.columns), *table.itertuples(index=False)]
        self.write({name: plain_sheet(rows) if name.lower().endswith(".xlsx") else to_csv(table)})

    def _check(self, names: Iterable[str]) -> None:
        nearest = next(each for each in (self.folder, *self.folder.parents) if os.path.lexists(each))
        if not nearest.is_dir():
            raise InputError(f"{nearest} is not a folder. Give --out another name.")
        present = [path for name in names if os.path.lexists(path := self.folder / name)]
        for path in present:
            if not path.is_file():
                raise InputError(f"{path} is not a file that can be replaced. Give --out another name.")
            if any(map(path.samefile, self._inputs)):
                raise InputError(f"{path} is an input, and would be replaced. Give --out another name.")
        recorded = self._recorded()
        if others := [path for path in present if path.stat().st_size and self._entry(path) not in recorded]:
            it = "it" if len(others) == 1 else "them"
            raise InputError(
                f"Nothing was written, as that would replace {listing(others)}. Palate has no record that "
                f"`palate {self.command}` wrote {it}, or something has changed {it} since. Give --out another "
                f"name, or move or delete {it}."
            )

    def _recorded(self) -> set[bytes]:
        record = self.folder / RECORD
        return set(record.read_bytes().splitlines(keepends=True)) if record.is_file() else set()

    def _entry(self, path: Path) -> bytes:
        with path.open("rb") as file:
            return self._line(hashlib.file_digest(file, "sha256").hexdigest())

    def _line(self, digest: str) -> bytes:
        return f"{digest} {self.command}\n".encode()
