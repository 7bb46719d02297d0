"""The part-worths of designed factors."""

import pandas as pd
import plotly.graph_objects as go

from palate.charts.dots import dots, named_rows, offset
from palate.charts.groups import group_colours
from palate.charts.style import GREY, plain, styled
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


def worths_chart(design: Conjoint) -> go.Figure:
    """Each level's liking against its factor's average, by group."""
    table, figure = labelled_worths(design), go.Figure()
    levels, colours = table.drop_duplicates("label"), group_colours(list(design.groups[1:] or design.groups))
    labels = pd.Index(levels["label"])
    for index, group in enumerate(design.groups):
        own = table[table["Group"] == group]
        rows = labels.get_indexer(pd.Index(own["label"])) + offset(index, len(design.groups))
        figure.add_trace(dots(own, WORTH, rows, own["label"], colours[group], name=plain(group)))
    figure.add_vline(0, line={"color": GREY, "width": 1})
    for row in (~levels["Factor"].duplicated()).to_numpy().nonzero()[0][1:]:
        figure.add_hline(row - 0.5, line={"color": GREY, "width": 1, "dash": "dot"})
    return styled(
        figure,
        130 + max(len(labels), 4) * (20 + 6 * len(design.groups)),
        xaxis={"title": "Part-worth: liking against the average level, with 95% interval"},
        yaxis=named_rows(list(labels)),
    )
