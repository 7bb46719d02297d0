"""The predicted liking of untasted products, beside the league's leader."""

import pandas as pd
import plotly.graph_objects as go

from palate.charts.dots import dots, named_rows, offset, short
from palate.charts.groups import group_colours
from palate.charts.shapes import Bars, Series
from palate.charts.style import ACCENT, GREY, plain, styled
from palate.insights.launch.prediction_words import NOTICEABLE, figure
from palate.insights.launch.what_if import LIKING, LIKING_HIGH, LIKING_LOW, Outlook
from palate.insights.phrasing import named
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import HIGH, LOW

MOST_PRODUCTS = 15


def _drawn(outlook: Outlook) -> tuple[pd.DataFrame, str, str]:
    """The first products with `LOW` and `HIGH` for the column that is drawn; that column; and its axis's title."""
    liking = next(iter(outlook.predictions.values())).liking
    column, low, high = (
        ("Rank", "Best rank", "Worst rank") if liking.ranked else (LIKING, LIKING_LOW, LIKING_HIGH)
    )
    table = outlook.table[outlook.table["Product"].isin(list(outlook.predictions)[:MOST_PRODUCTS])]
    title = "Rank (1 is best)" if liking.ranked else "Mean liking"
    return table.assign(**{LOW: table[low], HIGH: table[high]}), column, f"{title}, with 95% interval"


def outlook_chart(outlook: Outlook, groups: list[str]) -> go.Figure:
    """Each product's mean liking, or for ranks its rank, by group. Hollow dots are extrapolations."""
    table, column, title = _drawn(outlook)
    names, shown = pd.Index(table["Product"].unique()), list(table["Group"].unique())
    chart, colours = go.Figure(), group_colours(groups)
    for index, group in enumerate(shown):
        own = table[table["Group"] == group]
        rows = names.get_indexer(pd.Index(own["Product"])) + offset(index, len(shown))
        chart.add_trace(
            dots(own, column, rows, own["Product"], colours[group], ~own["Extrapolation"], name=plain(group))
        )
    for value, (label, dash) in _leader_lines(outlook).items():
        line = {"color": GREY, "dash": dash, "width": 1.5}
        chart.add_scatter(
            x=[value] * 2, y=[-0.5, len(names) - 0.5], mode="lines", line=line, name=label, hoverinfo="name"
        )
    height = 170 + max(len(names), 3) * (18 + 8 * len(shown))
    return styled(
        chart,
        height,
        showlegend=True,
        xaxis={"title": title, "zeroline": False},
        yaxis=named_rows(list(names)),
    )


def _leader_lines(outlook: Outlook) -> dict[float, tuple[str, str]]:
    """The leader's mean, and its smoothed figure where that is visibly another."""
    new = next((each for each in outlook.predictions.values() if not each.twin), None)
    liking = next(iter(outlook.predictions.values())).liking
    if liking.ranked:
        return {}
    mean, name = float(liking.means[liking.leader]), short(named(liking.leader, opening=True))
    lines = {mean: (f"{name}: {figure(liking, mean)}", "dash")}
    if new and abs((smoothed := new.smoothed(liking.leader)) - mean) > NOTICEABLE * liking.spread:
        lines[smoothed] = (f"The same, smoothed: {figure(liking, smoothed)}", "dot")
    return lines


def outlook_bars(outlook: Outlook) -> Bars:
    """The whole market's figures, for a slide."""
    table, column, title = _drawn(outlook)
    table, liking = table[table["Group"] == WHOLE_MARKET], next(iter(outlook.predictions.values())).liking
    series = Series(column, ACCENT, table[[column, LOW, HIGH]].to_numpy(float), list(~table["Extrapolation"]))
    level = 1 if liking.ranked else round(float(liking.means[liking.leader]), 2)
    key = f"Bars start at the leader, {named(liking.leader)}. Pale ones are extrapolations."
    return Bars(list(table["Product"]), [series], title, key, level)
