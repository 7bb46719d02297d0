"""Voronoi cells by clipping a frame with half-planes, which is right for any seeds at all."""

import numpy as np

from palate.arrays import Floats, Ints


def cells(seeds: Floats, low: Floats, high: Floats, handicaps: Floats | None = None) -> list[Floats]:
    """The corners of each seed's cell within the frame from `low` to `high`; none where it has no area.

    `handicaps` are added to the squared distances from the seeds, which makes it a power diagram.
    """
    handicaps = np.zeros(len(seeds)) if handicaps is None else handicaps
    polygons = []
    for index, (seed, own) in enumerate(zip(seeds, handicaps, strict=True)):
        polygon = np.array([low, [high[0], low[1]], high, [low[0], high[1]]], float)
        if ((seeds[:index] == seed).all(axis=1) & (handicaps[:index] == own)).any():
            polygon = polygon[:0]
        for other, theirs in zip(seeds, handicaps, strict=True):
            polygon = _clipped(polygon, (polygon - (seed + other) / 2) @ (other - seed) + (own - theirs) / 2)
        polygons.append(polygon)
    return polygons


def holding(places: Floats, seeds: Floats, handicaps: Floats | None = None) -> Ints:
    """The cell that each place is in."""
    lengths = np.vecdot(seeds, seeds) + (0 if handicaps is None else handicaps)
    return (lengths - 2 * places @ seeds.T).argmin(axis=1)


def _clipped(polygon: Floats, beyond: Floats) -> Floats:
    """The part of a convex polygon where `beyond`, a linear function given at its corners, is at most 0."""
    if (beyond <= 0).all():
        return polygon
    corners = []
    for here, there, now, then in zip(
        polygon, np.roll(polygon, -1, axis=0), beyond, np.roll(beyond, -1), strict=True
    ):
        if now <= 0:
            corners.append(here)
        if (now < 0 < then) or (then < 0 < now):
            corners.append(here + (there - here) * now / (now - then))
    return np.reshape(corners, (-1, 2))
