"""One or more grids as a table: named columns, without titles, summaries and footnotes."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints, Mask
from palate.errors import listing
from palate.reading.corrections import Corrections, TableCorrections
from palate.reading.files.grid import Grid
from palate.reading.files.workbook import check_size
from palate.reading.notes import Notes
from palate.reading.table.column import Column, Lexicon, free_name, letter, unique_names
from palate.reading.table.headings import Block, find_blocks, without_second_table
from palate.reading.table.numbers import number, read_numbers
from palate.reading.vocabulary import RATING_KINDS, fold, kind, session_label, summary_label, words

MOST_NAMED = 8  # lines that a message lists
MOST_RANGES = 100  # of lines that are left out


@dataclass(frozen=True, eq=False)
class Table:
    """The rows under the headings, as columns.

    Attributes:
        lines, sheets: where each row stands; `sheets` counts into `titles`.
        header_line: of the first sheet; 0 where there are no headings.
        caption: the sheet's name and the text around the table, which may explain the scale.
    """

    columns: list[Column]
    lines: Ints
    sheets: Ints
    titles: tuple[str, ...]
    header_line: int
    decimal: str
    caption: str

    def where(self, column: Column, cells: Mask | Ints) -> str:
        """`line 20`, `line 4 (column C)` or `lines 3, 8 and 12 more`."""
        rows, origins = column.rows[cells], column.origins[cells]
        spread = column.origins.min() != column.origins.max()
        places = np.unique(np.column_stack([rows, origins * spread]), axis=0)
        shown = []
        for row, origin in places[:MOST_NAMED]:
            details = [f"sheet {self.titles[self.sheets[row]]}"] if len(self.titles) > 1 else []
            details += [f"column {letter(origin)}"] if spread else []
            shown.append(f"{self.lines[row]} ({', '.join(details)})" if details else str(self.lines[row]))
        return name_lines(shown, len(places))


def name_lines(shown: list[str] | Ints, count: int | None = None) -> str:
    count = len(shown) if count is None else count
    more = [f"{count - MOST_NAMED:,} more"] if count > MOST_NAMED else []
    items = [*map(str, shown[:MOST_NAMED]), *more]
    return f"line {items[0]}" if count == 1 else f"lines {', '.join(items[:-1])} and {items[-1]}"


def line_ranges(table: Table, rows: Ints) -> str:
    """These rows as `lines 3, 8-12`, by sheet where there are several."""
    parts = [
        _ranges(table.lines[rows][table.sheets[rows] == sheet], title if len(table.titles) > 1 else "")
        for sheet, title in enumerate(table.titles)
        if (table.sheets[rows] == sheet).any()
    ]
    return "; ".join(parts)


def _ranges(lines: Ints, sheet: str = "") -> str:
    lines = np.unique(lines)
    runs = np.split(lines, np.flatnonzero(np.diff(lines) > 1)[:MOST_RANGES] + 1)
    shown = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:MOST_RANGES]]
    more = f" and {len(runs[-1]):,} more" if len(runs) > MOST_RANGES else ""
    return f"line{'s' * (len(lines) > 1)} {', '.join(shown)}{more}{f' of sheet {sheet}' * bool(sheet)}"


@dataclass(frozen=True, eq=False)
class _Part:
    """A block's body. `label` is its sheet's name, or the title over it."""

    block: Block
    codes: Ints
    lines: Ints
    sheet: int
    label: str


def read_table(grids: list[Grid], corrections: Corrections, notes: Notes, tidy: bool = True) -> Table:
    """Find the headings and read the rows under them. Without `tidy`, every such row is kept."""
    options = corrections.tables[notes.table]

    def leave(grid: Grid, lines: Ints, why: str) -> None:
        notes.leave(
            "lines", [_ranges(lines, (grid.sheet or "") * (len(grids) > 1))] if len(lines) else [], why
        )

    for grid in grids:
        lines = grid.cells.index.to_numpy()
        leave(
            grid,
            lines[np.isin(lines, options.skip_line) | (lines > (options.last_line or np.inf))],
            "you left them out",
        )
    grids = [replace(g, cells=g.cells.drop(index=list(options.skip_line), errors="ignore")) for g in grids]
    grids = [replace(grid, cells=grid.cells.loc[: options.last_line]) for grid in grids]
    if any(grid.cells.empty for grid in grids):
        raise notes.refusal("Every line has been left out. Keep the headings and the rows.")
    sheets, lexicon, decimal = _encode(grids, options, notes)
    parts, captions, header_lines = [], [grid.sheet or "" for grid in grids], []
    for index, (grid, codes) in enumerate(zip(grids, sheets, strict=True)):
        lines, on_sheet = grid.cells.index.to_numpy(), replace(notes, source=grid.name)
        blocks = find_blocks(codes, lines, lexicon, options.header_line, on_sheet)
        if options.last_line is None:
            blocks[-1] = without_second_table(blocks[-1], codes, lines, lexicon, on_sheet)
        first = blocks[0]
        header_lines.append(int(lines[first.top]) if first.start > first.top else 0)
        if first.top:
            on_sheet.guess(f"The text on {name_lines(lines[: first.top])} was taken for a title.")
        kept = np.isin(lines, options.keep_line) | (not tidy)
        keep = _body(codes, lines, blocks, lexicon, kept, on_sheet)
        in_body, headed = np.zeros((2, len(lines)), bool)
        for block in blocks:
            in_body[block.start : block.stop], headed[block.top : block.start] = True, True
        leave(grid, lines[~in_body & ~headed], "they stand above or below the table")
        leave(grid, lines[in_body & ~keep], "they are a summary, a note or an id alone")
        around = np.concatenate([codes[: first.top], codes[first.start :][~keep[first.start :]][:20]])
        captions += list(lexicon.texts[around[around != 0]])
        for block in blocks:
            rows = np.flatnonzero(keep[block.start : block.stop]) + block.start
            title = codes[block.top - 1][codes[block.top - 1] != 0] if block.top and len(blocks) > 1 else []
            label = [grid.sheet or ""] if len(grids) > 1 else []
            label += list(lexicon.texts[title]) if len(title) == 1 else []
            parts.append(_Part(block, codes[rows], lines[rows], index, " ".join(label)))
    if not any(len(part.lines) for part in parts):
        what = "ratings" if notes.table == "ratings" else "rows"
        raise notes.refusal(f"There are no {what} under the headings. Choose the file that holds them.")
    columns = _columns(parts, lexicon, notes, spills=grids[0].separator == ",")
    return Table(
        [*columns, *_label_column(parts, columns, "Sheet" if len(grids) > 1 else "Block")],
        np.concatenate([part.lines for part in parts]),
        np.repeat([part.sheet for part in parts], [len(part.lines) for part in parts]),
        tuple(grid.sheet or "" for grid in grids),
        header_lines[0],
        decimal,
        "\n".join(captions),
    )


def _encode(grids: list[Grid], options: TableCorrections, notes: Notes) -> tuple[list[Ints], Lexicon, str]:
    cells = [grid.cells.to_numpy() for grid in grids]
    masks = [each != "" for each in cells]
    flat, texts = pd.factorize(np.concatenate([[""], *(c[m] for c, m in zip(cells, masks, strict=True))]))
    sheets, used = [np.zeros(mask.shape, np.int32) for mask in masks], 1
    for sheet, mask in zip(sheets, masks, strict=True):
        sheet[mask] = flat[used : (used := used + mask.sum())]
    # A number such as 99 is changed only among the answers, since it may also be someone's id or age.
    marks = [mark for mark in options.missing if np.isnan(number(mark))]
    numbers = read_numbers(texts, options.decimal, marks)
    if (
        numbers.assumed and grids[0].separator == ";"
    ):  # where semicolons separate, a point often groups thousands
        notes.ask(
            f'"{numbers.assumed}" was read as a decimal, but its point may stand between thousands.',
            notes.remedy("It is thousands", decimal=","),
            notes.remedy("It is a decimal", decimal="."),
        )
    meanings = {fold(text): n for text, n in options.word.items() if text and np.isnan(number(text))}
    for code, text in enumerate(texts if meanings else []):
        if fold(text) in meanings:
            numbers.values[code] = meanings[fold(text)]
            numbers.gaps[code] = numbers.doubtful[code] = False
    return sheets, Lexicon(np.asarray(texts), numbers.values, numbers.gaps, numbers.doubtful), numbers.decimal


def _body(codes: Ints, lines: Ints, blocks: list[Block], lexicon: Lexicon, kept: Mask, notes: Notes) -> Mask:
    """Which rows are data."""
    summaries, lone = np.zeros((2, len(codes)), bool)
    for block in blocks:
        body = codes[block.start : block.stop]
        summaries[block.start : block.stop] = summary_rows(body, lexicon)
        filled = body != 0
        if np.count_nonzero(filled.any(axis=0)) > (2 if notes.table == "ratings" else 1):
            alone = (filled.sum(axis=1) == 1) & filled[:, np.argmax(filled.any(axis=0))]
            # A product or a consumer may have nothing but an id; a footnote is a phrase.
            if notes.table != "ratings":
                alone[alone] = [_is_phrase(text) for text in lexicon.texts[body[alone].max(axis=1)]]
            lone[block.start : block.stop] = alone
    summaries &= ~kept
    lone &= ~kept & ~summaries
    if summaries.any():
        keep = notes.remedy("Keep as data", keep_line=lines[summaries].tolist())
        text = f"Left out as a summary of other rows: {name_lines(lines[summaries])}."
        notes.warn(text, keep if summaries.sum() <= MOST_NAMED else None)
    titles = np.isin(np.arange(len(codes)), [block.top - 1 for block in blocks])
    if (lone & ~titles).any():
        notes.warn(f"Left out, as there is only one cell: {name_lines(lines[lone & ~titles])}.")
    return ~summaries & ~lone


def _is_phrase(text: str) -> bool:
    return ":" in text or text.startswith(("*", "#", "```", "---", "===")) or len(text.split()) > 3


def _columns(parts: list[_Part], lexicon: Lexicon, notes: Notes, spills: bool) -> list[Column]:
    """Columns of the same heading are joined across the parts."""
    total = sum(len(part.lines) for part in parts)
    places: dict[tuple[str, str, int], list[tuple[int, _Part, int]]] = {}
    typed: dict[tuple[str, str, int], tuple[str, str]] = {}
    start = 0
    for part in parts:
        seen = Counter[tuple[str, str]]()
        headings = _shifted(part, lexicon, notes)
        used = (part.codes != 0).any(axis=0) | [bool(text) for text in headings]
        for origin in np.flatnonzero(used).tolist():
            pair = part.block.above[origin], headings[origin]
            folded = fold(pair[0]), fold(pair[1])
            seen[folded] += 1
            key = (*folded, seen[folded] if pair[1] else origin)
            typed.setdefault(key, pair)
            places.setdefault(key, []).append((start, part, origin))
        start += len(part.lines)
    check_size(total, len(places), notes.source)
    repeated = Counter(heading for _, heading in typed.values())
    names = unique_names(
        " ".join(f"{above if repeated[heading] > 1 else ''} {heading}".split()) or f"Column {letter(key[2])}"
        for key, (above, heading) in typed.items()
    )
    columns, rows = [], np.arange(total)
    for name, (key, sources) in zip(names, places.items(), strict=True):
        codes = np.zeros(total, np.int32)
        for start, part, origin in sources:
            codes[start : start + len(part.lines)] = part.codes[:, origin]
        above, heading = typed[key]
        origins = np.broadcast_to(sources[0][2], total)
        columns.append(Column(name, kind(heading), codes, lexicon, rows, origins, heading, above))
    if spills:
        _refuse_extra_cells(columns, np.concatenate([part.lines for part in parts]), notes)
    return columns


def _shifted(part: _Part, lexicon: Lexicon, notes: Notes) -> list[str]:
    """R's `write.table` gives its row names no heading, which leaves every heading one column early."""
    headings, codes = part.block.headings, part.codes
    if len(codes) < 2 or headings[-1] or not all(headings[:-1]) or not codes[:, -1].all():
        return headings
    counts = np.array_equal(lexicon.values[codes[:, 0]], np.arange(1, len(codes) + 1))
    keys = {kind(heading) for heading in headings} >= {"consumer", "product"}
    if not ((counts and keys) or (len(set(codes[:, 0].tolist())) == len(codes) and not kind(headings[0]))):
        return headings
    notes.warn("The rows are one cell longer than the headings, so the first cell was taken for a row name.")
    return ["", *headings[:-1]]


def _refuse_extra_cells(columns: list[Column], lines: Ints, notes: Notes) -> None:
    """An unquoted `6,5` in a file that is separated by commas would otherwise be read as 6."""
    last = columns[-1]
    if len(columns) > 2 and columns[-2].heading and not last.heading and all(map(str.isdigit, last.labels)):
        raise notes.refusal(
            f"There are more cells than headings on {name_lines(lines[last.codes != 0])}. If a number there "
            "has a decimal comma, save the file with semicolons or as xlsx; otherwise give the last column "
            "a heading."
        )


def _label_column(parts: list[_Part], columns: list[Column], name: str) -> list[Column]:
    """The names of the sheets or blocks, which may be sessions, aspects, products or groups of people."""
    labels = [part.label for part in parts]
    if len(set(labels)) < 2 or not all(labels):
        return []
    kinds = set(map(kind, labels))
    aspects = len(kinds & {*RATING_KINDS, "jar"}) > 1 or kinds <= {"aspect", "liking of"}
    meaning = "day" if all(map(session_label, labels)) else "attribute" if aspects else "part"
    index = np.repeat(np.arange(len(parts)), [len(part.lines) for part in parts])
    return [columns[0].holding(labels, index, free_name(name, [c.name for c in columns]), kind=meaning)]


def names_of(columns: list[Column], most: int = 8) -> str:
    return listing([column.name for column in columns], most)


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
