"""Rows and columns that sum up a table, such as `Mean`, told from products and people of a like name."""

import numpy as np

from palate.arrays import Floats, Ints, Mask
from palate.reading.table.column import Lexicon
from palate.reading.vocabulary import kind, summary_label, words


def summary_rows(codes: Ints, lexicon: Lexicon) -> Mask:
    """Rows labelled as a summary. `Total` is a yoghurt and `Max` a person, so those must also add up."""
    filled = codes != 0
    first = filled.argmax(axis=1)
    labels = codes[np.arange(len(codes)), first]
    wordy = [code for code in np.unique(labels) if _may_be_summary(lexicon.texts[code])]
    if not wordy and not (len(codes) and first[-1] > first[0]):
        return np.zeros(len(codes), bool)
    counts = np.bincount(labels)
    # An answer such as "Average" can lead a row whose ids are blank because their cells were merged.
    ends = filled.shape[1] - 1 - filled[:, ::-1].argmax(axis=1)
    found = np.isin(labels, [code for code in wordy if summary_label(lexicon.texts[code])]) & (first < ends)
    tallies = [code for code in wordy if _is_tally(lexicon.texts[code]) and counts[code] == 1]
    suspects = np.isin(labels, tallies)
    suspects[-1] |= first[-1] > first[0]
    data = lexicon.values[codes[~found & ~suspects]] if suspects.any() else np.empty((0, 0))
    for row in np.flatnonzero(suspects & ~found):
        beside_one = found[row:].any() or found[max(row - 1, 0)]
        at_foot = (found | suspects)[row:].all()
        found[row] = at_foot and (beside_one or sums_up(lexicon.values[codes[row]], data))
    subtotals = [code for code in wordy if words(lexicon.texts[code]).endswith(" total")]
    return found | (np.isin(labels, subtotals) & (filled.sum(axis=1) < filled.sum(axis=1).max()))


def _may_be_summary(text: str) -> bool:
    if text[-1:].isdigit():
        return False
    return summary_label(text) or _is_tally(text) or words(text).endswith(" total")


def _is_tally(text: str) -> bool:
    return kind(text) == "tally" or text.casefold() in ("n", "overall", "all")


def sums_up(line: Floats, data: Floats) -> bool:
    """Whether `line` holds the mean, sum, count, extreme or deviation of the columns of `data`, as rounded."""
    counts = np.count_nonzero(~np.isnan(data), axis=0)
    known = ~np.isnan(line) & (counts > 1)
    if not known.any():
        return False
    line, data = line[known], data[:, known]
    rounding = next((0.51 / 10**d for d in (1, 2, 3) if np.allclose(line, line.round(d))), 0.001)
    with np.errstate(all="ignore"):
        statistics = [f(data, axis=0) for f in (np.nanmean, np.nansum, np.nanmin, np.nanmax, np.nanstd)]
        statistics += [np.nanstd(data, axis=0, ddof=1), counts[known]]
    return any((np.abs(line - statistic) <= rounding).mean() >= 0.9 for statistic in statistics)
