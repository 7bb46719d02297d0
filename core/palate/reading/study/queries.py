"""The pairs of consumer and product that `palate predict` scores."""

import pandas as pd

from palate.reading.corrections import Corrections
from palate.reading.files.grid import Input, read_grid
from palate.reading.notes import Notes
from palate.reading.table.table import names_of, read_table

_KINDS = {"consumer": ("consumer", "id"), "product": ("product", "food", "code")}


def read_queries(source: Input, corrections: Corrections) -> pd.DataFrame:
    """Every row in order and as text, with the ids under `consumer` and `product`."""
    options = corrections.tables["ratings"]
    grid = read_grid(source, next(iter(options.sheet), None), options.encoding, options.separator)
    notes = Notes("ratings", grid.name)
    table = read_table([grid], corrections, notes, tidy=False)
    keys = {}
    for key, kinds in _KINDS.items():
        found = [column for kind in kinds for column in table.columns if column.kind == kind]
        if not found:
            raise notes.refusal(
                f'There is no "{key}" column, only {names_of(table.columns)}. '
                'Give the queries the headings "consumer" and "product".'
            )
        column = min(found, key=lambda column: column.name.casefold() != key)
        if not column.codes.all():
            raise notes.refusal(f"There is no {key} on {table.where(column, column.codes == 0)}. Fill it in.")
        keys[column] = key
    kept = [column for column in table.columns if column.heading and column.kind != "personal"]
    return pd.DataFrame({keys.get(column, column.name): column.text for column in kept}, dtype="str")
