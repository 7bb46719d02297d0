"""Names beside points, placed so that they do not cover each other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from unicodedata import east_asian_width

import numpy as np

from palate.arrays import Floats, Mask

SIDES = {"top center": (0, 1), "bottom center": (0, -1), "middle right": (1, 0), "middle left": (-1, 0)}
LETTER = 0.55
"""The mean width of a letter, as a share of the font's size."""
LINE = 1.35
LONGEST_NAME, MOST_FORCED = 28, 14
GAPS = (7.0, 18.0, 30.0, 45.0, 65.0, 90.0, 120.0)
"""How far from its point a label may stand, in pixels."""
BEARINGS = np.array([(0, 1), (1, 0), (-1, 0), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
DOTS_COST, ASTRAY_COST, CROSSING_COST = 4000.0, 10.0, 40.0
"""As pixels of distance from its point: a label's cost of covering all the dots, of leaving its own region, and of a
line to its point that crosses something."""
OFF_CENTRE_COST = 0.15
TIE_STOPS = np.array([0.5, 0.7, 0.9])
"""Where along a label's line to its point it is checked for what it crosses."""
FEW_DOTS = 50
BUNDLE, FANNING_STEPS = 2.5, 40
"""Arrows are in one bundle if their tips are within this many lines across."""


def spaced_labels(
    names: Sequence[str],
    places: Floats,
    line: float,
    needed: int = 0,
    origin: Floats | None = None,
    dots: Floats | None = None,
) -> list[tuple[str, str]]:
    """Give each name a side of its point where it covers no other, or else an empty text. Outer points choose first.

    Args:
        line: the height of a line of text, in the units of `places`.
        needed: so many of the first names choose before the others. Up to `MOST_FORCED` are shown even without room.
        origin: where the arrows start whose tips the other names mark. They stand beyond their tips if they can.
        dots: unnamed points, of which as few as possible are covered. So are the arrows.
    """
    labels, sides = [("", "top center")] * len(names), np.array(list(SIDES.values()))
    centres, halves = places, np.full(places.shape, line / 4)
    dots = np.empty((0, 2)) if dots is None else dots
    if origin is not None:
        dots = np.vstack(
            [dots, np.linspace(origin + 0 * places[needed:], places[needed:], 25).reshape(-1, 2)]
        )
    outward = -np.linalg.norm(places - places.mean(axis=0), axis=1)
    for row in np.lexsort((outward, np.arange(len(names)) >= needed)):
        if not names[row]:
            continue
        half = line * np.array([width(names[row]) / 4, 0.5])
        options = places[row] + (half + line / 2) * sides
        overlap = np.maximum(half + halves - np.abs(options[:, None] - centres), 0).prod(axis=2).sum(axis=1)
        hidden = (np.abs(options[:, None] - dots) < half).all(axis=2).sum(axis=1)
        away = places[row] - origin if origin is not None and row >= needed else np.zeros(2)
        best = np.lexsort((-sides @ away, hidden, overlap))[0]
        if not overlap[best] or row < needed <= MOST_FORCED:
            labels[row] = (names[row], list(SIDES)[best])
            centres, halves = np.vstack([centres, options[best]]), np.vstack([halves, half])
    return labels


def fanned(tips: Floats, line: float) -> Floats:
    """Move the names of a bundle of arrows up and down, in their order, until each has a `line` to itself.

    None strays more than a line from its tip.
    """
    across, up = tips.T
    heights, order = up, np.argsort(np.argsort(up, kind="stable"))
    bundled, above = np.abs(across[:, None] - across) < BUNDLE * line, np.sign(order[:, None] - order)
    for _ in range(FANNING_STEPS):
        overlap = np.maximum(1.05 * line - above * (heights[:, None] - heights), 0) * bundled
        heights = np.clip(heights + 0.3 * (above * overlap).sum(axis=1), up - line, up + line)
    return np.c_[across, heights]


def width(text: str) -> int:
    """The width of a text in Latin letters, of which a Chinese or Japanese character takes two."""
    return len(text) + sum(east_asian_width(each) in "WF" for each in text)


def clipped(name: str, most: int = LONGEST_NAME) -> str:
    """Cut a name to the `width` of `most`. The middle goes, as long names tend to differ at their ends."""
    most = most * len(name) // max(width(name), 1)
    return name if len(name) <= most else f"{name[: most // 2]}…{name[len(name) + 1 - most // 2 :]}"


def text_size(text: str, font: float, padding: float = 1) -> Floats:
    """The width and height of a line, in pixels."""
    return font * np.array([LETTER * width(text), LINE]) + 2 * padding


@dataclass(frozen=True, eq=False)
class Spot:
    """Where a label is fixed: by its corner or edge nearest the point, to which it is `tied` if far.

    Fixed so, labels that are clear of each other stay clear when the chart is drawn larger.
    """

    anchor: Floats
    bearing: Floats
    tied: bool

    @property
    def alignment(self) -> dict[str, str]:
        across, up = self.bearing.astype(int)
        return {"xanchor": ("center", "left", "right")[across], "yanchor": ("middle", "bottom", "top")[up]}


class Board:
    """The free room of a plot, in pixels from its lower left corner. Labels avoid `dots` where they can."""

    def __init__(self, size: Floats, dots: Floats) -> None:
        self.size, self.dots = size, dots
        self._centres, self._halves = np.empty((0, 2)), np.empty((0, 2))

    def reserve(self, centres: Floats, half: Floats | float) -> None:
        """Keep labels off these boxes."""
        centres = np.atleast_2d(centres)
        self._centres = np.vstack([self._centres, centres])
        self._halves = np.vstack([self._halves, np.broadcast_to(half, centres.shape)])

    @property
    def used(self) -> tuple[Floats, Floats]:
        """The corners of a box around all that is reserved."""
        return (self._centres - self._halves).min(axis=0), (self._centres + self._halves).max(axis=0)

    def place(
        self, point: Floats, size: Floats, over: bool = False, home: Callable[[Floats], Mask] | None = None
    ) -> Spot | None:
        """Take the best free room for a label of this size; None where there is none.

        Args:
            over: it names a region around the point rather than the point, and may lie on it.
            home: which of some places are in the region that the label belongs to.
        """
        bearings = np.vstack([np.zeros((int(over), 2)), np.tile(BEARINGS, (len(GAPS), 1))])
        gaps = np.r_[np.zeros(int(over)), np.repeat(GAPS, len(BEARINGS))]
        anchors = point + gaps[:, None] * bearings / np.maximum(np.linalg.norm(bearings, axis=1), 1)[:, None]
        centres = anchors + bearings * size / 2
        inside = (np.abs(centres - self.size / 2) <= (self.size - size) / 2).all(axis=1)
        if not (free := inside & ~self._taken(centres, size / 2)).any():
            return None
        astray = ~home(centres) if home else np.zeros(len(centres), bool)
        tied = (gaps > GAPS[0]) & (astray | (not over))
        ties = point + TIE_STOPS[:, None, None] * (anchors - point)
        crossing = tied & self._taken(ties.reshape(-1, 2), 0).reshape(len(ties), -1).any(axis=0)
        covered = (np.abs(centres[:, None] - self.dots) < size / 2).all(axis=2).sum(axis=1)
        cost = (
            gaps
            + OFF_CENTRE_COST * np.linalg.norm(centres - anchors, axis=1)
            + DOTS_COST * covered / max(len(self.dots), FEW_DOTS)
            + CROSSING_COST * crossing
            + (max(GAPS) if over else ASTRAY_COST) * astray
        )
        best = np.where(free, cost, np.inf).argmin()
        self.reserve(centres[best], size / 2)
        if tied[best]:
            self.reserve(ties[:, best], 1)
        return Spot(anchors[best], bearings[best], bool(tied[best]))

    def _taken(self, centres: Floats, half: Floats | float) -> Mask:
        meets = np.all(np.abs(centres[:, None] - self._centres) < half + self._halves, axis=2)
        return np.count_nonzero(meets, axis=1) > 0
