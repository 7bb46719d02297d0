"""The predicted liking of untasted products, beside the league's leader."""

from palate.charts.groups import group_colours
from palate.charts.shapes import Bars, Series, room_for
from palate.insights.launch.prediction_words import NOTICEABLE
from palate.insights.launch.what_if import LIKING, LIKING_HIGH, LIKING_LOW, Outlook
from palate.insights.phrasing import named


def outlook_bars(outlook: Outlook, groups: list[str]) -> Bars:
    """Each product's mean liking, or for ranks its rank, for the market and each group."""
    liking, colours = next(iter(outlook.predictions.values())).liking, group_colours(groups)
    columns = ["Rank", "Best rank", "Worst rank"] if liking.ranked else [LIKING, LIKING_LOW, LIKING_HIGH]
    names, series = list(outlook.predictions)[: room_for(outlook.table["Group"].nunique())], []
    for group, rows in outlook.table.groupby("Group", sort=False):
        own = rows.set_index("Product").reindex(names)
        solid = own["Extrapolation"].eq(False).tolist()
        series.append(Series(str(group), colours[str(group)], own[columns].to_numpy(float), solid))
    if liking.ranked:
        return Bars(names, series, "Rank (1 is best)", "Pale bars are extrapolations.", 1)
    level, start = float(liking.means[liking.leader]), f"the leader, {named(liking.leader)}"
    new = next((each for each in outlook.predictions.values() if not each.twin), None)
    if new and abs((smoothed := new.smoothed(liking.leader)) - level) > NOTICEABLE * liking.spread:
        level, start = smoothed, f"{start}, as the prediction smooths it"
    key = f"Bars start at {start}. Pale ones are extrapolations."
    return Bars(names, series, "Mean liking", key, round(level, 2))
