"""The columns of output files."""

import pandas as pd

from palate.stats.significance import HIGH, LOW

EFFECT_COLUMNS = ["term", "F", "df", "df_error", "p"]
INTERVAL = {LOW: "low", HIGH: "high"}


def long_form(figures: pd.DataFrame, letters: pd.DataFrame, key: str, name: str) -> pd.DataFrame:
    """From products by attributes to a row for each pair that has a figure."""
    table = pd.DataFrame({name: figures.T.stack(), "letters": letters.T.stack()})
    return table.dropna(subset=name).rename_axis([key, "product"]).reset_index()


def selected(table: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    """Select and rename columns; one that the table lacks is left blank."""
    return table.reindex(columns=list(names)).rename(columns=names)


def plane_table(places: pd.DataFrame | None) -> pd.DataFrame:
    """`product_map.csv`, from the first two columns of a table by product."""
    if places is None:
        return pd.DataFrame(columns=["product", "x", "y"])
    return places.iloc[:, :2].set_axis(["x", "y"], axis=1).rename_axis("product").reset_index()
