"""Names beside points, placed so that they do not cover each other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from palate.arrays import Floats, Mask

SIDES = {"top center": (0, 1), "bottom center": (0, -1), "middle right": (1, 0), "middle left": (-1, 0)}
LETTER = 0.55
"""The mean width of a letter, as a share of the font's size."""
LINE = 1.35
GAPS = (7.0, 16.0, 30.0, 48.0, 72.0, 100.0)
"""How far from its point a label may stand, in pixels."""
BEARINGS = np.array([(0, 1), (1, 0), (-1, 0), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
DOTS_COST, ASTRAY_COST = 250.0, 14.0
"""Of covering all the dots, and of leaving the label's own region, in pixels of distance from its point."""
FEW_DOTS = 50


def spaced_labels(names: Sequence[str], places: Floats, line: float) -> list[tuple[str, str]]:
    """Each name on the first side where it covers no other, or an empty text. Outer points choose first.

    `line` is the height of a line of text, in the units of `places`.
    """
    labels = [("", "top center")] * len(names)
    taken = [(place, np.full(2, line / 4)) for place in places]
    for row in np.argsort(-np.linalg.norm(places - places.mean(axis=0), axis=1)):
        half = line * np.array([len(names[row]) / 4, 0.5])
        for side, direction in SIDES.items():
            centre = places[row] + (half + line / 2) * direction
            if all((np.abs(centre - other) > half + size).any() for other, size in taken):
                labels[row] = (names[row], side)
                taken.append((centre, half))
                break
    return labels


def text_size(text: str, font: float, padding: float = 1) -> Floats:
    """The width and height of a line, in pixels."""
    return font * np.array([LETTER * len(text), LINE]) + 2 * padding


@dataclass(frozen=True, eq=False)
class Spot:
    """Where a label is fixed: by its corner or edge nearest the point, from which it stands `gap` pixels away.

    Fixed so, labels that are clear of each other stay clear when the chart is drawn larger.
    """

    anchor: Floats
    bearing: Floats
    gap: float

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
            over: it may lie on the point itself.
            home: which of some places are in the region that the label belongs to.
        """
        bearings = np.vstack([np.zeros((int(over), 2)), np.tile(BEARINGS, (len(GAPS), 1))])
        gaps = np.r_[np.zeros(int(over)), np.repeat(GAPS, len(BEARINGS))]
        anchors = point + gaps[:, None] * bearings / np.maximum(np.linalg.norm(bearings, axis=1), 1)[:, None]
        centres = anchors + bearings * size / 2
        inside = (np.abs(centres - self.size / 2) <= (self.size - size) / 2).all(axis=1)
        clear = (np.abs(centres[:, None] - self._centres) >= size / 2 + self._halves).any(axis=2).all(axis=1)
        if not (inside & clear).any():
            return None
        covered = (np.abs(centres[:, None] - self.dots) < size / 2).all(axis=2).sum(axis=1)
        cost = (
            gaps
            + 2 * np.count_nonzero(bearings, axis=1)
            + DOTS_COST * covered / max(len(self.dots), FEW_DOTS)
        )
        if home:
            cost += ASTRAY_COST * ~home(centres)
        best = np.where(inside & clear, cost, np.inf).argmin()
        self.reserve(centres[best], size / 2)
        return Spot(anchors[best], bearings[best], float(gaps[best]))
