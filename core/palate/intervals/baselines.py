"""The distances that the kernel is measured against. Curves are rows, with NaN after their end."""

from math import ceil, sqrt

import numpy as np

from palate.arrays import Floats
from palate.progress import Progress, silent

WARPING_CELLS = 2e9
"""The work that DTW may take when it is only a baseline. Past it, DTW sees every second point, or fewer."""
_BLOCK = 2**15  # values per diagonal, so that the work stays in the processor's cache


def euclidean_distances(p: Floats, q: Floats) -> Floats:
    """The root mean square difference over the time points that both curves have."""
    centre = np.nanmean(q)  # expanding the square would lose digits far from zero
    a, b = np.nan_to_num(p - centre), np.nan_to_num(q - centre)
    has_a, has_b = np.isfinite(p).astype(float), np.isfinite(q).astype(float)
    squares = a**2 @ has_b.T + has_a @ (b**2).T - 2 * a @ b.T
    return np.sqrt(squares.clip(min=0) / (has_a @ has_b.T))


def dtw_distances(p: Floats, q: Floats, progress: Progress = silent) -> Floats:
    """Dynamic time warping without a window: the root of the least sum of squares along a path."""
    pairs, step = len(p) * len(q), max(_BLOCK // p.shape[1], 16)
    distances = np.empty(pairs)
    for start in range(0, pairs, step):
        progress(start / pairs, "Comparing curves by time warping")
        rows, columns = np.divmod(np.arange(start, min(start + step, pairs)), len(q))
        distances[start : start + step] = _warp(p[rows].T.copy(), q[columns].T.copy())
    return np.sqrt(distances).reshape(len(p), len(q))


def warping_stride(curves: Floats, pairs: int) -> int:
    """How many points the DTW baseline takes as one. It always keeps 16 or so."""
    points = curves.shape[1]
    return max(1, min(ceil(points * sqrt(pairs / WARPING_CELLS)), points // 16))


def _warp(a: Floats, b: Floats) -> Floats:
    """Warp each column of `a` onto the same column of `b`.

    The cells (i, j) with one i + j do not depend on each other, so a whole diagonal of every pair's
    table is one array operation. Cell i of a diagonal is kept in row i + 1; row 0 is the border.
    """
    n, m = np.isfinite(a).sum(axis=0), np.isfinite(b).sum(axis=0)
    ends = {int(end): np.flatnonzero(n + m - 2 == end) for end in np.unique(n + m - 2)}
    before, last, current = np.full((3, len(a) + 1, a.shape[1]), np.inf)
    before[0] = 0
    totals, scratch = np.empty(a.shape[1]), np.empty_like(a)
    for diagonal in range(max(ends) + 1):
        low, high = max(0, diagonal - len(b) + 1), min(diagonal + 1, len(a))
        cost, cells = scratch[low:high], current[low + 1 : high + 1]
        np.subtract(a[low:high], b[diagonal - high + 1 : diagonal - low + 1][::-1], out=cost)
        np.minimum(last[low:high], last[low + 1 : high + 1], out=cells)
        np.minimum(cells, before[low:high], out=cells)
        cells += np.square(cost, out=cost)
        if (done := ends.get(diagonal)) is not None:
            totals[done] = current[n[done], done]
        before[0] = np.inf
        before, last, current = last, current, before
    return totals
