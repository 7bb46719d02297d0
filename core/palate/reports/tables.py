"""Tables as CSV files that are safe to open in a spreadsheet."""

import pandas as pd

_FORMULA = r"(?s)^(?![+-]?[\d.,]*$)(?=[=+\-@\t\r])"
"""The start of text that a spreadsheet would run. A bare sign or signed number is harmless."""


def to_csv(table: pd.DataFrame, for_excel: bool = False) -> bytes:
    """Text that would run as a formula gets an apostrophe before it. Excel needs a mark to see UTF-8."""
    safe = table.copy()
    for position, (_, column) in enumerate(table.items()):
        if not pd.api.types.is_numeric_dtype(column):
            safe.isetitem(position, column.astype("str").str.replace(_FORMULA, "'", regex=True).array)
    safe.columns = table.columns.astype("str").str.replace(_FORMULA, "'", regex=True)
    return safe.to_csv(index=False, lineterminator="\n").encode("utf-8-sig" if for_excel else "utf-8")
