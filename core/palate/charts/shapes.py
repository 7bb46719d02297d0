"""A chart as bars, or as points and lines. `drawing` makes a Plotly figure of one, and the deck an editable chart."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.charts.labels import SIDES, clipped, fanned, spaced_labels, width
from palate.charts.style import ACCENT, GREY, colour
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import HIGH, LOW

MOST_BARS, FEWEST_ROWS = 30, 4
ROOM_UNDER_BARS = 110
MAP_LINES = (50, 28)
"""A map is about this wide and high, in lines of a label."""


@dataclass(frozen=True, eq=False)
class Series:
    """`figures` has a row per category: the value, and the low and high end of its interval."""

    name: str
    colour: str
    figures: Floats
    solid: Sequence[bool] | None = None

    @classmethod
    def bare(cls, name: str, colour: str, values: Iterable[float]) -> "Series":
        """Make a series of values that have no intervals."""
        return cls(name, colour, np.array([[value, np.nan, np.nan] for value in values]).reshape(-1, 3))


@dataclass(frozen=True, eq=False)
class Bars:
    """Bars grow from `baseline`. `key` says in words what the pale ones and the whiskers mean."""

    categories: list[str]
    series: list[Series]
    axis: str
    key: str
    baseline: float = 0
    limits: tuple[float, float] | None = None
    upright: bool = False
    percents: bool = False
    """Each bar is labelled with its figure, as a percent."""
    stacked: bool = False
    band: float = 0
    """A page shades this far to either side of the baseline."""
    whiskers: str = "Whiskers are 95% intervals."

    def __post_init__(self) -> None:
        if sum(map(width, self.categories)) > ROOM_UNDER_BARS:  # such names would have to be turned on end
            object.__setattr__(self, "upright", False)

    @property
    def caption(self) -> str:
        whiskered = any(np.isfinite(each.figures[:, 1]).any() for each in self.series)
        return f"{self.key} {self.whiskers * whiskered}".strip()


@dataclass(frozen=True, eq=False)
class Points:
    name: str
    colour: str
    places: Floats
    square: bool = False
    labels: Sequence[tuple[str, str]] = ()
    """Each point's text, which may be empty, and the side that it stands on."""
    marked: bool = True
    """False for labels alone, such as those at the ends of arrows."""
    names: Sequence[str] = ()
    """What a page tells on hovering, where that is more than the labels."""


@dataclass(frozen=True, eq=False)
class Line:
    """A cell's border, an ellipse, an arrow or a fitted curve. One with a `name` is bolder, and in the legend."""

    colour: str
    places: Floats
    arrow: bool = False
    name: str = ""
    width: float = 0
    """In points, where it is not the usual one. Such a line is in full colour."""
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Scatter:
    """Drawn over at least the box from `low` to `high`. `axes` name what is across and up.

    A map has equal scales and no ticks. Otherwise each axis that has a name is `measured` in units of its own.
    """

    series: list[Points]
    low: Floats
    high: Floats
    key: str
    lines: Sequence[Line] = ()
    axes: tuple[str, str] = ("", "")
    measured: bool = False
    height: int = 0
    """On a page, where it is not the usual one."""

    @property
    def caption(self) -> str:
        texts = [text for each in self.series for text, _ in each.labels]
        unnamed = f" Names with no room are left off: {texts.count(''):,} of {len(texts):,}."
        return self.key + unnamed * ("" in texts)


def figures(table: pd.DataFrame, column: str) -> Floats:
    """A column with its interval, for a `Series`."""
    return table.reindex(columns=[column, LOW, HIGH]).to_numpy(float)


def first_rows(table: pd.DataFrame, most: int = MOST_BARS) -> tuple[pd.DataFrame, str]:
    """The rows that a chart has room for, with the start of its key where any are left off."""
    if len(table) <= most:
        return table, ""
    return table.head(most), f"These are the top {most} of {len(table):,}. "


def room_for(series: int) -> int:
    """How many categories a chart can show with this many bars in each."""
    return max(MOST_BARS // series, FEWEST_ROWS)


def labelled_map(
    products: pd.DataFrame,
    words: pd.DataFrame,
    key: str,
    axes: tuple[str, str],
    lines: Sequence[Line] = (),
    arrows: bool = True,
) -> Scatter:
    """Products among the words that describe them. Both are indexed by name, and hold places."""
    places, tips = products.to_numpy(float), words.to_numpy(float)
    everything = np.vstack([places, tips, *(line.places for line in lines)])
    room = 0.16 * max(float(np.ptp(everything, axis=0).max()), 1e-3) * np.array([1, 0.3])
    low, high = everything.min(axis=0) - room, everything.max(axis=0) + room
    names = [clipped(str(name)) for name in (*products.index, *words.index)]
    line = float(((high - low) / MAP_LINES).max())
    anchors = fanned(tips, line) if arrows else tips
    labels = spaced_labels(
        names,
        np.vstack([places, anchors]),
        line,
        len(places),
        np.zeros(2) if arrows else None,
        np.vstack(
            [places[:0], *(np.linspace(each.places[0], each.places[1], 60) for each in lines if each.arrow)]
        ),
    )
    if arrows:  # with no mark to stand off from, a name would touch its arrow's head
        anchors += line / 2 * np.reshape([SIDES[side] for _, side in labels[len(places) :]], (-1, 2))
    series = [Points("Products", ACCENT, places, True, labels[: len(places)], names=list(products.index))]
    series += (
        [Points("Attributes", GREY, anchors, False, labels[len(places) :], not arrows, list(words.index))]
        if len(tips)
        else []
    )
    lines = [*lines, *(Line(GREY, np.array([[0, 0], tip]), arrow=True) for tip in tips if arrows)]
    return Scatter(series, low, high, key, lines, axes)


def group_colours(segments: list[str]) -> dict[str, str]:
    """The whole market is grey beside its segments, and takes the accent when it stands alone."""
    if len(segments) == 1:
        return {WHOLE_MARKET: ACCENT, segments[0]: ACCENT}
    return {WHOLE_MARKET: GREY} | {name: colour(index) for index, name in enumerate(segments)}
