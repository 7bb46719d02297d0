"""People's files to a study."""

import pandas as pd

from palate.reading.grid import Input, read_grid
from palate.reading.numbers import read_numbers
from palate.study.build import build_study
from palate.study.study import Study


class Reading:
    def __init__(self, sources: dict) -> None:
        self.sources = sources

    def require(self) -> Study:
        return read_study(**self.sources)


def interpret(sources: dict, corrections: object) -> Reading:
    return Reading(sources)


def read_products(source: Input) -> pd.DataFrame:
    """A products table on its own, indexed by product."""
    return _clean(source).set_index("product")


def read_study(
    ratings: Input,
    products: Input | None = None,
    experts: Input | None = None,
    consumers: Input | None = None,
) -> Study:
    """Read tables in the clean form."""
    others = [None if source is None else _clean(source) for source in (products, experts, consumers)]
    return build_study(_clean(ratings), *others)


def _clean(source: Input) -> pd.DataFrame:
    cells = read_grid(source).cells
    table = {}
    for _, column in cells.items():
        name, body = column.iloc[0], column.to_numpy()[1:]
        numbers = read_numbers(body)
        text = name in ("consumer", "session", "product", "expert", "replicate") or numbers.text.any()
        table[name] = body if text else numbers.values
    return pd.DataFrame(table)
