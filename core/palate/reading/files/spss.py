"""SPSS `.sav` files, with their labels."""

import io

import pandas as pd

from palate.errors import InputError
from palate.reading.files.workbook import check_size
from palate.reading.table.worded_scales import worded
from palate.reading.vocabulary import RATING_KINDS, kind

SIGNATURES = (b"$FL2", b"$FL3")
_KEYS = ("consumer", "product", "session", "position", "id")


def read_sav(data: bytes, name: str) -> pd.DataFrame:
    """The table under its variables' labels. Codes become their labels, except on a rating scale."""
    import pyreadstat

    try:
        about = pyreadstat.read_sav(io.BytesIO(data), metadataonly=True)[1]
        check_size(about.number_rows or 0, about.number_columns or 0, name)
        frame: pd.DataFrame = pyreadstat.read_sav(io.BytesIO(data))[0]
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError):
        raise InputError(f"{name} is damaged. Save it again from SPSS, or export it as xlsx.") from None
    labels = pd.Series(about.column_names_to_labels, dtype=object).replace("", None)
    labels = labels[~labels.duplicated(keep=False)].dropna()
    headings = {own: label for own, label in labels.items() if kind(str(own)) not in _KEYS}
    for own, levels in about.variable_value_labels.items():
        rating = kind(headings.get(own, own)) in (*RATING_KINDS, "jar", "intensity")
        scale = worded([str(label) for label in levels.values()], has_numbers=False).kind in ("liking", "jar")
        if not rating and not scale and frame[own].dropna().isin(levels).mean() > 0.5:
            frame[own] = frame[own].map(lambda code, levels=levels: levels.get(code, code))
    return frame.rename(columns=headings)
