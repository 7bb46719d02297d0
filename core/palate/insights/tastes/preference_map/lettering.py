"""The map's writing: the names of groups, products and cells, and the arrows at its rim."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.arrays import Floats, Mask
from palate.charts.labels import LONGEST_NAME, Board, clipped, text_size
from palate.charts.style import ACCENT, GREY, plain
from palate.insights.tastes.preference_map.geometry import Cells
from palate.stats.k_means import nearest

LABEL_ROOM = (0.08, 0.1)
"""The share of the plot's width and height that is kept free at each edge."""
FONT, LARGEST_FONT = 13, 17
LINES = 46
"""A large plot gets larger letters, so that its shorter side is about this many font sizes long."""
INK, PLATE_TINT = "#26202A", 0.25
"""A group's or level's name is dark on a pale plate, which reads over dots on a light or dark page."""
MARK = 6.0
"""Half the width of the room that a product's mark takes, in pixels."""
ARROW = 30.0
"""The length in pixels of an arrow that fits the map perfectly."""
OUTWARD = 0.55
"""How far from its cell's middle towards the rim a level is named."""
SAME_WAY = np.cos(np.radians(18))
"""Directions as close as this share an arrow."""


class Lettering:
    """Writes on a figure whose plot has at least `size` pixels, so that nothing written covers anything else."""

    def __init__(self, figure: go.Figure, low: Floats, high: Floats, size: Floats, people: Floats) -> None:
        self.figure, self.size, self.middle = figure, size, (low + high) / 2
        self.scale = float((size * (1 - 2 * np.array(LABEL_ROOM)) / (high - low)).min())
        self.board = Board(size, self.pixels(people))
        self.frame = self.pixels(np.array([low, high]))
        self.font = int(np.clip(size.min() // LINES, FONT, LARGEST_FONT))
        self.notes: list[dict[str, Any]] = []

    def pixels(self, places: Floats) -> Floats:
        return (places - self.middle) * self.scale + self.size / 2

    def places(self, pixels: Floats) -> Floats:
        return (pixels - self.size / 2) / self.scale + self.middle

    def keep_clear(self, places: Floats, half: float = MARK) -> None:
        self.board.reserve(self.pixels(places), half)

    def group(self, places: Floats, row: int, name: str, share: str, colour: str) -> None:
        """Name the group whose middle is one of `places`, beside its people, in their colour."""
        name = clipped(name, 2 * LONGEST_NAME)
        text, size = f"<b>{plain(name)}</b> · {share}", text_size(f"{name} · {share}", self.font, 6)
        self._write(
            places[row], text, size, self._plate(colour), False, self._nearest_to(places, row), colour
        )

    def product(self, places: Floats, row: int, name: str, share: str = "") -> None:
        """Beside one of `places`, within its Voronoi cell if there is room."""
        name, figure = clipped(name), share if share == "0%" else f"<b>{share}</b>"
        text = f"{plain(name)} · {figure}" if share else plain(name)
        size = text_size(f"{name} · {share}" if share else name, self.font)
        self._write(places[row], text, size, home=self._nearest_to(places, row))

    def level(self, cells: Cells, row: int, share: str) -> None:
        """Out in its cell, and tied to its diamond, as a factor's seeds huddle in the middle."""
        place, corners, text = cells.seeds[row], cells.polygons[row], f"{clipped(cells.name(row))} · {share}"
        if len(corners):
            outermost = corners[np.argsort(np.linalg.norm(corners - cells.seeds.mean(axis=0), axis=1))[-2:]]
            place = OUTWARD * outermost.mean(axis=0) + (1 - OUTWARD) * corners.mean(axis=0)
        self._write(
            place,
            plain(text) if share == "0%" else f"<b>{plain(text)}</b>",
            text_size(text, self.font, 4),
            self._plate(ACCENT, 0.06) | {"borderwidth": 1, "borderpad": 1},
            over=len(corners) > 0,
            home=lambda pixels: cells.holding(self.places(pixels)) == row,
            line=ACCENT,
            tied_to=cells.seeds[row],
        )

    def _plate(self, colour: str, tint: float = PLATE_TINT) -> dict[str, Any]:
        pale = ",".join(str(round(255 - tint * (255 - part))) for part in bytes.fromhex(colour[1:]))
        plate = {"bgcolor": f"rgba({pale},0.9)", "bordercolor": colour, "borderwidth": 1.5, "borderpad": 2}
        return plate | {"font": {"size": self.font, "color": INK}}

    def _nearest_to(self, places: Floats, row: int) -> Callable[[Floats], Mask]:
        return lambda pixels: nearest(self.places(pixels), places) == row

    def arrows(self, directions: pd.DataFrame) -> None:
        """Draw the attributes' arrows at the rim, so that they leave the middle to people and products."""
        ways = directions[["x", "y"]].to_numpy() / directions[["fit"]].to_numpy()
        leads: dict[int, list[str]] = {}
        for row, name in enumerate(directions.index):
            lead = next((lead for lead in leads if ways[lead] @ ways[row] > SAME_WAY), row)
            leads.setdefault(lead, []).append(clipped(name))
        rim = np.minimum(np.ptp(self.frame, axis=0) / 2 + ARROW, self.size / 2 - [MARK, 1.8 * self.font])
        tips = {row: self.size / 2 + ways[row] / np.abs(ways[row] / rim).max() for row in leads}
        for row, tip in tips.items():
            shaft = ARROW * directions["fit"].iloc[row] * ways[row]
            self.board.reserve(tip - np.outer(np.linspace(0, 1, 4), shaft), MARK / 2)
            head = {"arrowhead": 2, "arrowwidth": 2, "arrowcolor": GREY, "ax": -shaft[0], "ay": shaft[1]}
            self.notes.append(dict(zip("xy", self.places(tip), strict=True), text="", **head))
        for row, names in leads.items():
            size = text_size(max(names, key=len), self.font) * [1, len(names)]
            text = "<br>".join(f"<i>{plain(name)}</i>" for name in names)
            beyond = partial(_beyond, tips[row], ways[row])
            self._write(self.places(tips[row]), text, size, {"opacity": 0.75}, home=beyond)

    def finish(self) -> tuple[Floats, Floats]:
        """The axes take the plot's shape, and hug what is drawn. Gives the plot's lower and upper corner."""
        self.board.reserve(self.frame, 0)
        first, last = self.board.used
        half = self.size / 2 * ((last - first) / self.size).max()
        low, high = self.places((first + last) / 2 - half), self.places((first + last) / 2 + half)
        self.figure.update_layout(
            annotations=self.notes, xaxis_range=[low[0], high[0]], yaxis_range=[low[1], high[1]]
        )
        return low, high

    def _write(
        self,
        place: Floats,
        text: str,
        size: Floats,
        style: dict[str, Any] | None = None,
        over: bool = False,
        home: Callable[[Floats], Mask] | None = None,
        line: str = GREY,
        tied_to: Floats | None = None,
    ) -> None:
        """A label that stands off from its point is tied to it by a line. One without room is left off."""
        if (spot := self.board.place(self.pixels(place), size, over, home)) is None:
            return
        x, y = self.places(spot.anchor)
        plain_text = {"font": {"size": self.font}, "borderpad": 0, "showarrow": False}
        self.notes.append({"x": x, "y": y, "text": text} | spot.alignment | plain_text | (style or {}))
        if spot.tied or tied_to is not None:
            place = place if tied_to is None else tied_to
            tie = {"arrowhead": 0, "arrowwidth": 1, "arrowcolor": line, "axref": "x", "ayref": "y"}
            self.notes.insert(
                0, {"x": place[0], "y": place[1], "ax": x, "ay": y, "text": ""} | tie
            )  # under all names


def _beyond(tip: Floats, way: Floats, pixels: Floats) -> Mask:
    return (pixels - tip) @ way > 0
