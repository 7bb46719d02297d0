"""A set of curves with their classes, checked and made ready to compare."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from palate import limits
from palate.arrays import Floats, Ints, Mask
from palate.errors import InputError, listing
from palate.reading.curves.columns import check_size

MOST_CLASSES = 100
SHORTEST_PADDING = 2
PADDED_SHARE = 0.25  # of the curves that end in zeros, which must drop to them at once


@dataclass(frozen=True)
class Curves:
    """Build one with `make_curves`."""

    values: pd.DataFrame
    """One row per curve and one column per time point. NaN stands only after the end of a curve."""
    classes: pd.Series
    """Each curve's class as text; missing where the curve is unlabelled."""
    source: str
    notes: tuple[str, ...] = ()
    label_heading: str | None = None
    """That of the column which held the classes, where they were read from a file."""
    impersonal: frozenset[str] = frozenset()
    """The parts of the curves' names that are known to name no person, such as products."""


def make_curves(
    values: pd.DataFrame | ArrayLike, classes: ArrayLike | None = None, source: str = "The data"
) -> Curves:
    """Check curves, given as rows, and fill their gaps. Gaps at the end make a curve shorter."""
    table = values if isinstance(values, pd.DataFrame) else pd.DataFrame(np.asarray(values))
    check_size(*table.shape, source)
    names = pd.Index(table.index.map(str), name="curve")
    if names.has_duplicates:
        twice = listing(names[names.duplicated()].unique())
        raise InputError(f"{source} has several curves called {twice}. Give each a name of its own.")
    labels = np.full(len(table), None) if classes is None else np.asarray(classes, dtype=object)
    if labels.shape != (len(table),):
        raise InputError(f"{source} has {len(table)} curves and {labels.size} labels. Give one per curve.")
    table = pd.DataFrame(_numbers(table, source), index=names, columns=table.columns)
    texts = pd.Series(labels, index=names, dtype="str", name="class").str.strip()
    usable = table.notna().sum(axis=1) >= 2
    if not usable.any():
        raise InputError(f"{source} has no curve with two values or more. Give one row per curve.")
    longest = np.flatnonzero(table[usable].notna().any())[-1] + 1
    filled, mended = _fill_gaps(table[usable].iloc[:, :longest])
    remarks = {
        "Curves with fewer than two values were left out": names[~usable],
        "Gaps were filled from the values on either side in": mended,
        "Curves that never change": filled.index[filled.max(axis=1) == filled.min(axis=1)],
        "Check these curves for a slip, as they hold values far from all others": _outlying(filled),
        "These curves seem padded with zeros, which count as values unless they are trimmed": _padded(filled),
    }
    notes = tuple(f"{source}: {remark}: {listing(ids)}." for remark, ids in remarks.items() if len(ids))
    return Curves(filled, texts.mask(texts == "")[usable], source, notes)


def training_and_test(train: Curves, test: Curves | None) -> tuple[Curves, Mask, Mask]:
    """All curves in one set, with masks of the labelled ones that train and of those that test."""
    train, test = _spelt_alike(train, test)
    sizes = train.classes.value_counts()
    if len(sizes) < 2:
        found = f"only the class {listing(sizes.index)}" if len(sizes) else "no labelled curves"
        raise InputError(f'{train.source} has {found}. Name two classes or more in a column called "label".')
    limits.check(len(sizes), MOST_CLASSES, "classes", train.source)
    if len(train.values[train.classes.notna()].drop_duplicates()) == 1:
        raise InputError(f"The labelled curves of {train.source} are all the same. Check its columns.")
    curves = train if test is None else _join(train, test)
    labelled, first = curves.classes.notna().to_numpy(), np.arange(len(curves.classes)) < len(train.classes)
    limits.check(curves.classes[~first].nunique(), MOST_CLASSES, "classes", curves.source)
    if sizes.max() == 1 and not (labelled & ~first).any():
        raise InputError(
            f"Each class of {train.source} has one curve, so accuracy cannot be measured. "
            "Add curves, or check that the labels are classes and not names."
        )
    return curves, labelled & first, labelled & ~first


def _spelt_alike(train: Curves, test: Curves | None) -> tuple[Curves, Curves | None]:
    """Give "sugar" the commoner spelling "Sugar". In codes of one or two letters, capitals may matter."""
    names = pd.concat([part.classes for part in (train, test) if part]).value_counts().index.to_series()
    usual = names.groupby(names.str.casefold()).transform("first")
    mended = usual[(usual != names) & (names.str.len() > 2)].to_dict()
    if not mended:
        return train, test
    note = f"These classes were joined with those that differ only in capitals: {listing(mended)}."
    train = replace(train, classes=train.classes.replace(mended), notes=(*train.notes, note))
    return train, test and replace(test, classes=test.classes.replace(mended))


def _join(train: Curves, test: Curves) -> Curves:
    """Both sets in one, the training curves first. Where names clash, each gets its set as a prefix."""
    first, second = train.values.columns, test.values.columns
    shared, notes = min(len(first), len(second)), train.notes + test.notes
    timed = all(map(pd.api.types.is_numeric_dtype, (first, second)))
    clashes = [(a, b) for a, b in zip(first[:shared], second[:shared], strict=True) if a != b]
    if clashes:
        clash = (
            f'{train.source} has the time point "{clashes[0][0]}" where {test.source} has "{clashes[0][1]}".'
        )
        if timed or set(first) == set(second):
            raise InputError(f"{clash} Give both the same time points, in the same order.")
        notes += (f"{clash} Points were matched by their position.",)
    times = max(first, second, key=len)
    values = pd.concat(
        [part.values.set_axis(times[: part.values.shape[1]], axis=1) for part in (train, test)]
    )
    if values.index.has_duplicates:
        values.index = ("training " + train.values.index).append("test " + test.values.index)
    classes = pd.concat([train.classes, test.classes]).set_axis(values.index)
    return Curves(values[times], classes, f"{train.source} and {test.source}", tuple(dict.fromkeys(notes)))


def _numbers(table: pd.DataFrame, source: str) -> Floats:
    try:
        numbers = table.astype(float).to_numpy()
    except (TypeError, ValueError) as error:
        raise InputError(f"{source} holds values that are not numbers ({error}). Remove them.") from error
    if (np.abs(numbers) > 1e100).any():
        raise InputError(f"{source} holds values that are infinite or too large to use. Remove them.")
    return numbers


def _fill_gaps(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.Index]:
    """Interpolate along time, and carry a first value back to the start. Also gives the curves mended."""
    values, times = table.to_numpy(copy=True), np.arange(table.shape[1], dtype=float)
    steady = table.columns.is_monotonic_increasing or table.columns.is_monotonic_decreasing
    if steady and pd.api.types.is_numeric_dtype(table.columns):
        times = np.abs(table.columns.to_numpy(float) - float(table.columns[0]))
    known = ~np.isnan(values)
    gaps = ~known & np.logical_or.accumulate(known[:, ::-1], axis=1)[:, ::-1]
    for row in np.flatnonzero(gaps.any(axis=1)):
        values[row, gaps[row]] = np.interp(times[gaps[row]], times[known[row]], values[row, known[row]])
    return pd.DataFrame(values, index=table.index, columns=table.columns), table.index[gaps.any(axis=1)]


def _outlying(table: pd.DataFrame) -> pd.Index:
    """Curves whose extremes lie far beyond those of the typical curve, as a code such as -999 would."""
    lows, highs = table.min(axis=1), table.max(axis=1)
    low, high = lows.quantile(0.25), highs.quantile(0.75)
    return table.index[(lows < low - 4 * (high - low)) | (highs > high + 4 * (high - low))]


def closing_zeros(values: Floats) -> Mask:
    """The zeros that no other value follows."""
    return (values == 0) & np.logical_and.accumulate(np.nan_to_num(values)[:, ::-1] == 0, axis=1)[:, ::-1]


def _padded(table: pd.DataFrame) -> pd.Index:
    """Curves that end in a run of zeros, where those come at a jump and not as an intensity fades."""
    values = table.to_numpy()
    zeros = closing_zeros(values)
    ending = np.flatnonzero((zeros.sum(axis=1) >= SHORTEST_PADDING) & ~zeros[:, 1])
    abrupt = 0
    for row in ending:
        curve = values[row, : zeros[row].argmax()]
        jump = abs(curve[-1]) > max(2 * np.median(np.abs(np.diff(curve[-6:]))), np.abs(curve).max() / 10)
        abrupt += bool(jump or curve.min() < 0 < curve.max())
    return table.index[ending if abrupt >= PADDED_SHARE * len(ending) else []]


def folds(classes: np.ndarray, count: int, rng: np.random.Generator) -> Ints:
    """Each curve's fold, stratified by class."""
    shuffled = rng.permutation(len(classes))
    return np.argsort(shuffled[np.argsort(classes[shuffled], kind="stable")]) % count


def held_third(classes: np.ndarray, rng: np.random.Generator) -> Mask:
    """About a third of each class. Every class keeps at least one curve to learn from."""
    held = np.zeros(len(classes), dtype=bool)
    for name in np.unique(classes):
        members = np.flatnonzero(classes == name)
        held[rng.choice(members, round(len(members) / 3), replace=False)] = True
    return held
