"""Files of curves: wide (a row per curve) or long (a row per curve and time point)."""

from dataclasses import replace

from palate.errors import InputError, listing
from palate.intervals.curves import Curves, closing_zeros, make_curves
from palate.intervals.reading.columns import CurveOptions, find_table, time_points
from palate.intervals.reading.long import read_long
from palate.intervals.reading.wide import read_wide
from palate.reading.files.grid import Input, read_grid

__all__ = ["CurveOptions", "curve_columns", "read_curves"]


def read_curves(source: Input, options: CurveOptions | None = None, training: Curves | None = None) -> Curves:
    """Read curves and their labels. Whatever was guessed or left out is said in the notes.

    Args:
        source: a path or an upload.
        options: corrections to the guesses.
        training: for a file of test or new curves, the training curves, whose classes say what a label is.
    """
    options = options or CurveOptions()
    grid = read_grid(source, options.sheet, options.encoding, options.separator)
    table = replace(find_table(grid, options), training=training)
    time, label = table.find("time", options.time), table.find("label", options.label)
    points = time_points(table.headings.drop([c for c in (time, label) if c is not None]))
    long = time is not None and (label is None or len(points) < 3)
    if {"long": True, "wide": False}.get(options.layout or "", long):
        values, classes = read_long(table, time, label)
    else:
        values, classes = read_wide(table, points, label)
    if len(grid.sheets) > 1 and options.sheet is None:
        table.notes.append(f"The workbook has the sheets {listing(grid.sheets)}, and only this one was read")
    if grid.hidden:
        table.notes.append("This sheet is hidden")
    if options.trim_zeros:
        values = values.mask(closing_zeros(values.to_numpy()))
    curves = make_curves(values, classes, grid.name)
    notes = (*(f"{grid.name}: {note}." for note in table.notes), *curves.notes)
    return replace(curves, notes=notes, label_heading=table.label_heading)


def curve_columns(source: Input, options: CurveOptions) -> tuple[tuple[str, ...], list[str]]:
    """What corrections can choose from: the sheets, and the headings that are not time points."""
    grid = read_grid(source, options.sheet, options.encoding, options.separator)
    try:
        headings = find_table(grid, options).headings
    except InputError:  # the curves may be on another sheet
        return grid.sheets, []
    points = time_points(headings)
    others = headings.drop(points.index) if len(points) >= 3 else headings
    return grid.sheets, [heading for heading in others.unique() if heading]
