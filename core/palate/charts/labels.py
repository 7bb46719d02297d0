"""Names beside points, placed so that they do not cover each other."""

from collections.abc import Sequence

import numpy as np

from palate.arrays import Floats

SIDES = {"top center": (0, 1), "bottom center": (0, -1), "middle right": (1, 0), "middle left": (-1, 0)}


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
