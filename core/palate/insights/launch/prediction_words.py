"""How a predicted liking and its gain read in a sentence, wherever they are given."""

from palate.insights.grades import percent
from palate.insights.launch.prediction import Gain, Prediction
from palate.insights.liking import Liking
from palate.insights.phrasing import named

LONG_SCALE = 20
"""On a longer one, a figure loses a decimal."""
NOTICEABLE = 0.03
"""Of the ratings' spread: about 0.05 points of nine."""


def figure(liking: Liking, value: float) -> str:
    decimals = 1 if liking.scale[1] - liking.scale[0] > LONG_SCALE else 2
    return f"{round(value, decimals) + 0.0:.{decimals}f}"


def score(prediction: Prediction, without: str | None = None) -> str:
    """`score 5.93 (95%: 5.10 to 6.71)`; or for ranks, which have no scale, `rank about 3 of 8 (95%: 1 to 5)`."""
    liking = prediction.liking
    if liking.ranked:
        rank, best, worst = prediction.ranks(without)
        count = len(liking.products) + (without not in liking.products and not prediction.twin)
        return f"rank about {rank} of {count} (95%: {best} to {worst})"
    rating, low, high = (figure(liking, each) for each in (prediction.rating, *prediction.interval))
    return f"score {rating}" + f" (95%: {low} to {high})" * liking.testable


def gap(liking: Liking, gain: Gain, over: str | None = None) -> str:
    """`0.31 points above T1 (95%: 0.05 to 0.58)`. `over` stands in for the product's name."""
    size, unit = figure(liking, abs(gain.points)), "places" if liking.ranked else "points"
    place = f"{size} {unit} {'above' if gain.points > 0 else 'below'}" if float(size) else "level with"
    interval = f"{figure(liking, gain.low)} to {figure(liking, gain.high)}"
    return f"{place} {over or named(gain.over)} (95%: {interval})"


def probability_words(probability: float) -> str:
    """`about 35%`, or `under 1%`."""
    return f"about {stated}%" if (stated := percent(probability)) else "under 1%"


def smoothing(prediction: Prediction, *products: str) -> list[str]:
    """Where a gain is measured from another figure than the league's, a sentence that gives both."""
    liking = prediction.liking
    moved = [
        f"{named(name)} counts as {figure(liking, smoothed)} ({figure(liking, liking.means[name])} in the panel)"
        for name in dict.fromkeys(products)
        if name in liking.products
        and abs((smoothed := prediction.smoothed(name)) - liking.means[name]) > NOTICEABLE * liking.spread
    ]
    if liking.ranked or not moved:
        return []
    luck = "luck and the differences between sessions" if liking.adjusted.block.any() else "luck"
    return [f"The prediction smooths {luck} out of the tasted means, so {' and '.join(moved)}."]


def method(*predictions: Prediction) -> str:
    """A note on what these predictions rest on."""
    columns = list(dict.fromkeys(name for each in predictions for name in each.basis))
    over = f" over {named(columns, 3)}" if columns else ""
    return (
        f"Predictions come from a surface that smooths the tasted products' mean liking{over}. Their intervals "
        "allow for a new product missing it as the tasted ones did."
    )
