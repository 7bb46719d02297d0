"""The distance between intervals, and the kernel K_λ between words whose letters are intervals.

A word is a row of interval numbers from 0. Words of unequal length share one array, padded with `PAD`.
"""

import numpy as np
from numpy.typing import ArrayLike

from palate.arrays import Floats, Ints, Mask
from palate.errors import InputError
from palate.progress import Progress, part, silent
from palate.stats.cuts import find_edges

PAD = -1


def interval_distances(edges: ArrayLike, s: ArrayLike | None = None) -> Floats:
    """d² = ΔᵀSΔ between all intervals, where Δ is the difference in (centre, radius). S defaults to I."""
    limits = np.asarray(edges, dtype=float)
    metric = np.eye(2) if s is None else np.asarray(s, dtype=float)
    if metric.shape != (2, 2) or not np.allclose(metric, metric.T) or not np.linalg.eigvalsh(metric)[0] > 0:
        raise InputError("S must be a symmetric, positive definite matrix of 2 rows and 2 columns.")
    points = np.column_stack([limits[1:] + limits[:-1], limits[1:] - limits[:-1]]) / 2
    delta = points[:, None] - points
    return ((delta @ metric) * delta).sum(axis=2)


def scaled_distances(edges: Floats, values: Floats, s: ArrayLike | None = None) -> Floats:
    """d² over the variance of the values, so that their unit does not matter."""
    return interval_distances(edges / (np.std(values) or 1.0), s)


def spell(values: Floats, edges: Floats) -> Ints:
    """Each value's interval, or `PAD` for NaN. Values beyond the edges join the outermost intervals."""
    # With a handful of cuts, counting those passed is several times faster than a binary search.
    words = np.zeros(values.shape, dtype=np.int16)
    for cut in edges[1:-1]:
        words += values > cut
    words[np.isnan(values)] = PAD
    return words


def word_kernel(
    p: Ints,
    q: Ints,
    d2: Floats,
    lam: float = 0.7,
    weights: ArrayLike | None = None,
    form: int = 2,
    progress: Progress = silent,
) -> Floats:
    """K_λ = Σ λ^d²(Pᵢ, Qᵢ) between each word of `p` and each of `q`, given the letters' distances `d2`.

    The shorter word slides along the longer and the best offset counts; that form is no Mercer kernel.
    Weights need words of one length n, and sum to n. Form 1 is Σ λ^(wᵢd²), and form 2 is Σ wᵢλ^d².
    """
    check_lambda(lam)
    if weights is not None:
        return _weighted(p, q, d2, lam, np.asarray(weights, dtype=float), form)
    letters = lam**d2
    if p.shape[1] == q.shape[1] and PAD not in p[:, -1] and PAD not in q[:, -1]:
        return _aligned(p, q, letters)
    inside = _slide(p, q, letters, part(progress, 0, 0.5))
    return np.maximum(inside, _slide(q, p, letters, part(progress, 0.5, 1)).T)


def word_lengths(words: Ints) -> Ints:
    return np.count_nonzero(words != PAD, axis=1)


def table_kernel(
    x: Floats, labels: int = 3, method: str = "efi", lam: float = 0.7, fit_rows: Mask | None = None
) -> Floats:
    """K_λ between the rows of a table, each column with its own cuts and variance from `fit_rows`.

    It is positive semi-definite, with the number of columns on its diagonal. A gap takes the median of
    its column. The method must be unsupervised.
    """
    check_lambda(lam)
    blocks = [np.empty((len(x), 0))]
    for column in np.asarray(x, dtype=float).T:
        seen = column if fit_rows is None else column[fit_rows]
        seen = seen[np.isfinite(seen)] if np.isfinite(seen).any() else np.zeros(1)
        edges = find_edges(seen, method, labels)
        strengths, axes = np.linalg.eigh(lam ** scaled_distances(edges, seen))
        word = spell(np.where(np.isnan(column), np.median(seen), column), edges)
        blocks.append((axes * np.sqrt(strengths.clip(min=0)))[word])
    features = np.hstack(blocks)
    return features @ features.T


def check_lambda(lam: float) -> None:
    if not 0 < lam < 1:
        raise InputError(f"Lambda must lie between 0 and 1, both excluded, and {lam} does not. Try 0.7.")


def _features(words: Ints, rows: Floats) -> Floats:
    """Each letter replaced by its row, so that a sum over positions becomes a matrix product."""
    return rows.take(words, axis=0).reshape(len(words), words.shape[1] * rows.shape[1])


def _aligned(p: Ints, q: Ints, letters: Floats) -> Floats:
    """Score `p` against a word of all A, then add what each other letter of `q` changes.

    That takes one column less per position than one-hot letters would: a third less work for 3 labels.
    """
    sums = _features(p, letters[:, 1:] - letters[:, :1]) @ _features(q, np.eye(len(letters))[:, 1:]).T
    sums += letters[0].take(p).sum(axis=1, keepdims=True)
    return sums


def _slide(short: Ints, long: Ints, letters: Floats, progress: Progress) -> Floats:
    """The best offset of each word of `short` within each word of `long`; 0 where it does not fit."""
    size, best = len(letters), np.zeros((len(short), len(long)))
    if not best.size:
        return best
    # In this order, the words that can still fit at an offset come first on both sides.
    rows, columns = np.argsort(word_lengths(short)), np.argsort(-word_lengths(long))
    needs, has = word_lengths(short)[rows], word_lengths(long)[columns]
    one_hot = _features(short[rows], np.eye(size + 1, size))  # `PAD` takes the last row, of zeros
    windows, room, offsets = _features(long[columns], letters), has - needs[:, None], has[0] - needs[0] + 1
    for offset in range(offsets):
        progress(offset / offsets, "Sliding shorter curves along longer ones")
        m, n = np.count_nonzero(room[:, 0] >= offset), np.count_nonzero(room[0] >= offset)
        width = needs[m - 1] * size
        sums = one_hot[:m, :width] @ windows[:n, offset * size : offset * size + width].T
        np.maximum(best[:m, :n], sums, out=best[:m, :n], where=room[:m, :n] >= offset)
    return best[np.argsort(rows)][:, np.argsort(columns)]


def _weighted(p: Ints, q: Ints, d2: Floats, lam: float, weights: Floats, form: int) -> Floats:
    n = p.shape[1]
    if q.shape[1] != n or PAD in p or PAD in q:
        raise InputError("Weights need words of one length. Leave the weights out, or trim the curves.")
    if weights.shape != (n,) or weights.min() < 0 or not np.isclose(weights.sum(), n):
        raise InputError(f"Give {n} weights, one per letter, that are not negative and that sum to {n}.")
    if form not in (1, 2):
        raise InputError(f"The weighted kernel has forms 1 and 2, and no form {form}.")
    terms = lam ** (weights[:, None] * d2[p]) if form == 1 else weights[:, None] * lam ** d2[p]
    return terms.reshape(len(p), -1) @ _features(q, np.eye(len(d2))).T
