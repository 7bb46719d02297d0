"""The part-worths of designed factors."""

import pandas as pd

from palate.charts.groups import group_colours
from palate.charts.shapes import MOST_BARS, Bars, Series, figures
from palate.insights.drivers.part_worths import WORTH, Conjoint, clear_factors

MOST_LEVELS = 40


def labelled_worths(design: Conjoint) -> pd.DataFrame:
    """The part-worths with a `label` for each level, the market's weightiest factor first."""
    table = design.worths.dropna(subset=WORTH)
    market = table[table["Group"] == design.groups[0]]
    spans = market.groupby("Factor")[WORTH].agg(lambda worths: worths.max() - worths.min())
    table = table.assign(label=table["Factor"] + ": " + table["Level"].astype(str))
    table = table.sort_values("Factor", key=lambda names: -names.map(spans), kind="stable")
    return table[table["label"].isin(table["label"].unique()[:MOST_LEVELS])]


def worth_bars(design: Conjoint) -> Bars:
    table, colours = labelled_worths(design), group_colours(list(design.groups[1:] or design.groups))
    labels = list(table["label"].unique()[:MOST_BARS])
    own = {
        group: table[table["Group"] == group].set_index("label").reindex(labels) for group in design.groups
    }
    solid = (
        None if len(own) > 1 else own[design.groups[0]]["Factor"].isin(clear_factors(design.tests)).tolist()
    )
    return Bars(
        labels,
        [Series(name, colours[name], figures(rows, WORTH), solid) for name, rows in own.items()],
        "Part-worth: liking against the average level",
        "The groups' bars describe them, and are not tested."
        if solid is None
        else "Pale bars could be chance.",
    )
