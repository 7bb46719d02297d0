"""The part-worths of designed factors."""

import pandas as pd

from palate.insights.drivers.part_worths import WORTH, Conjoint

MOST_LEVELS = 40


def labelled_worths(design: Conjoint) -> pd.DataFrame:
    """The part-worths with a `label` for each level, the market's weightiest factor first."""
    table = design.worths.dropna(subset=WORTH)
    market = table[table["Group"] == design.groups[0]]
    spans = market.groupby("Factor")[WORTH].agg(lambda worths: worths.max() - worths.min())
    table = table.assign(label=table["Factor"] + ": " + table["Level"].astype(str))
    table = table.sort_values("Factor", key=lambda names: -names.map(spans), kind="stable")
    return table[table["label"].isin(table["label"].unique()[:MOST_LEVELS])]
