"""How a table is being understood: its layout, and the role of each column."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from palate.arrays import Ints, Mask
from palate.errors import listing
from palate.reading.corrections import Corrections, TableCorrections
from palate.reading.notes import Notes, Remedy
from palate.reading.table.column import Column, combine
from palate.reading.table.table import Table, names_of
from palate.reading.vocabulary import fold


@dataclass(eq=False)
class Plan:
    """The user's roles are given first; the guesses fill in the rest.

    Attributes:
        columns: the table's columns, which are replaced as its layout is undone.
        roles: of these columns and of those that they replaced.
    """

    table: Table
    corrections: Corrections
    notes: Notes
    layout: str = ""
    columns: list[Column] = field(default_factory=list)
    roles: dict[Column, str] = field(default_factory=dict)
    _waiting: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._waiting = dict(self.options.role)
        self.add(*self.table.columns)

    @property
    def options(self) -> TableCorrections:
        return self.corrections.tables[self.notes.table]

    @property
    def rows(self) -> int:
        return len(self.columns[0])

    def add(self, *columns: Column) -> None:
        """New columns take the roles that the user gave to their names."""
        self.columns += columns
        for name in list(self._waiting):
            alike = [column for column in columns if fold(column.name) == fold(name)]
            if alike:
                self.roles[min(alike, key=lambda column: column.name != name)] = self._waiting.pop(name)

    def check_names(self) -> None:
        """Once every column exists, a role that found none is a slip."""
        if self._waiting:
            raise self.notes.refusal(
                f"There is no column {listing(self._waiting)}. Choose from "
                f"{names_of(self.table.columns, 20)}."
            )

    def give(self, role: str, *columns: Column) -> None:
        for column in columns:
            self.roles.setdefault(column, role)

    def having(self, *roles: str) -> list[Column]:
        return [column for column in self.columns if self.roles.get(column) in roles]

    def free(self, *kinds: str) -> list[Column]:
        """The columns without a role: all of them, or those of these kinds, in the order of the kinds."""
        free = [column for column in self.columns if column not in self.roles]
        return [column for kind in kinds for column in free if column.kind == kind] if kinds else free

    def groups(self, *roles: str) -> Ints:
        """The rows, numbered by what they hold in the columns of these roles."""
        return combine(self.having(*roles), self.rows)

    def reshape(self, index: Ints | Mask, without: Sequence[Column] = ()) -> None:
        """Keep these rows of every column but some."""
        gone = set(without)
        taken = {column: column.take(index) for column in self.columns if column not in gone}
        self.roles |= {new: self.roles[old] for old, new in taken.items() if old in self.roles}
        self.columns = list(taken.values())

    def offer(self, label: str, column: Column, role: str) -> Remedy:
        return self.notes.remedy(label, role={column.name: role})

    def shown(self) -> list[tuple[Column, str]]:
        """Each column that the user can give a role, with the one that it has; empty if none yet."""
        roles = {column.name: role for column, role in reversed(self.roles.items())}
        columns = {column.name: column for column in self.table.columns}
        for column in self.columns:
            if column.heading:
                columns.setdefault(column.name, column)
        return [(column, roles.get(name, "")) for name, column in columns.items()]
