"""Find a sheet's headings among titles, second rows of headings and repeats further down."""

import re
from dataclasses import dataclass, replace

import numpy as np

from palate.arrays import Ints
from palate.reading.notes import Notes
from palate.reading.table.column import Lexicon
from palate.reading.vocabulary import curve_heading, has, kind, session_label

MOSTLY_ALIKE = 0.75  # of a row's cells, where it is data like the rows under it
SEARCHED_ROWS, SEARCHED_COLUMNS = 60, 200
PLAUSIBLE_COVER, FULL_COVER = 0.5, 0.8  # the share of the cells below a row that have one of its cells above
_UNITS_LABEL = "^(units?|unites?|unidad(es)?|einheit(en)?)$"
_UNIT = re.compile(
    r"[%€$£°‰].{0,6}|([kmcµμd]?[glmLN]|kcal|kJ|ppm|ppb|s|min|h|days?|years?|[km]?Pa\S*|cP|mmol|Brix|EUR|USD)(\s*/.{1,8})?"
)
_KEYS = {"consumer", "product", "food"}


@dataclass(frozen=True, eq=False)
class Block:
    """Rows under one set of headings. A sheet has several where the headings come again.

    Attributes:
        top, start, stop: the row of the first heading and the rows of the body.
        headings, above: by column; `above` is the upper of two rows of headings, or empty.
    """

    top: int
    start: int
    stop: int
    headings: list[str]
    above: list[str]


def find_blocks(
    codes: Ints, lines: Ints, lexicon: Lexicon, header_line: int | None, notes: Notes
) -> list[Block]:
    """`codes` holds a sheet's rows, none of them empty."""
    blank = [""] * codes.shape[1]
    if header_line:
        if header_line not in lines:
            raise notes.refusal(
                f"Line {header_line} is empty, so it cannot hold the headings. Choose another."
            )
        row = int(np.searchsorted(lines, header_line))
    else:
        row = _header_row(codes, lexicon)
    if header_line == 0 or (header_line is None and _is_data(codes[row : row + 2000], lexicon)):
        if header_line is None:
            notes.ask(
                f"Line {lines[row]} looks like data, so the table was read as having no headings.",
                notes.remedy("It holds the headings", header_line=int(lines[row])),
            )
        return [Block(row, row, len(codes), blank, blank)]
    if _are_units(codes[row : row + 30], lexicon):
        notes.guess(f"Line {lines[row + 1]} was taken for units, and left out.")
        return [Block(row, row + 2, len(codes), list(lexicon.texts[codes[row]]), blank)]
    if keyed := _over_a_key(codes, row, lexicon):
        headings, above = _joined(*lexicon.texts[codes[keyed - 2 : keyed]])
        key = lexicon.texts[codes[keyed, 0]]
        return [Block(keyed - 2, keyed + 1, len(codes), [key, *headings[1:]], ["", *above[1:]])]
    top, row = _two_rows(codes, row, lexicon)
    if top < row:
        headings, above = _joined(lexicon.texts[codes[top]], lexicon.texts[codes[row]])
        if row + 1 < len(codes) and lexicon.texts[codes[row + 1, 0]].startswith('{"ImportId"'):
            # Qualtrics writes a code, the question, and its own id.
            return [Block(top, row + 2, len(codes), _qualtrics(headings, above), blank)]
        return [Block(top, row + 1, len(codes), headings, above)]
    starts = [row, *_repeats(codes, lines, row, lexicon)]
    return [
        Block(start, start + 1, stop, list(lexicon.texts[codes[start]]), blank)
        for start, stop in zip(starts, [*starts[1:], len(codes)], strict=True)
    ]


def without_second_table(block: Block, codes: Ints, lines: Ints, lexicon: Lexicon, notes: Notes) -> Block:
    """End a block at an empty line after which other headings stand over its numbers, as those of a key do."""
    is_text = np.isnan(lexicon.values) & ~lexicon.gaps
    breaks = np.flatnonzero(np.diff(lines[block.start : block.stop]) > 1) + block.start + 1
    for row in breaks[breaks >= block.start + 2][:SEARCHED_ROWS].tolist():
        top = row + int(np.count_nonzero(codes[row]) == 1)  # under a title
        if top + 1 >= block.stop:
            break
        above, filled = codes[max(block.start, row - SEARCHED_ROWS) : row], codes[top] != 0
        numeric = (~np.isnan(lexicon.values[above])).mean(axis=0) > FULL_COVER
        known = np.isin(codes[top][filled], above).any()
        if filled.sum() > 1 and is_text[codes[top][filled]].all() and numeric[filled].any() and not known:
            notes.ask(
                f"Another table starts on line {lines[row]}, such as a key. It was left out.",
                notes.remedy("It is part of the table", last_line=int(lines[-1])),
                confirm=("Leave it out", "second-table"),
            )
            return replace(block, stop=row)
    return block


def _header_row(codes: Ints, lexicon: Lexicon) -> int:
    """The first row that has a cell over nearly everything below it, unless a later one names the keys."""
    codes = codes[: 2 * SEARCHED_ROWS]
    filled = codes != 0
    below = np.cumsum(filled[::-1], axis=0)[::-1] - filled
    rows = range(min(SEARCHED_ROWS, len(codes)))
    covers = []
    for row in rows:
        over = filled[row].copy()
        over[np.argmax(below[row] > 0)] = True  # a blank corner
        if row and _has_repeats(codes[row]):
            over |= filled[row - 1]
        enough = filled[row].sum() >= min(2, np.count_nonzero(below[row]))
        label = lexicon.texts[codes[row, np.argmax(filled[row])]].endswith(":")
        covers.append(below[row, over].sum() / max(below[row].sum(), 1) * enough * (0.7 if label else 1))
    plausible = [row for row in rows if covers[row] >= PLAUSIBLE_COVER]
    first = next((row for row in plausible if covers[row] >= FULL_COVER), int(np.argmax(covers)))
    named = {row: _named_keys(lexicon.texts[codes[row]]) for row in plausible}
    if keyed := [row for row in plausible if len(named[row]) > 1 or _heads_curves(lexicon.texts[codes[row]])]:
        return keyed[0]
    # Notes beside the table leave the headings a low cover; "Product, Yoghurt" in a title has two cells.
    one = [row for row in plausible if row < first and named[row] and filled[row].sum() > 2]
    return one[-1] if one and not named.get(first) and _is_data(codes[first:], lexicon) else first


def _heads_curves(texts: np.ndarray) -> bool:
    return len(texts[texts != ""]) > 2 and any(text.casefold() in ("label", "class") for text in texts[:3])


def _named_keys(texts: np.ndarray) -> set[str]:
    kinds = {kind(text) for text in texts[:40] if not text.endswith(":")} & _KEYS
    return {"consumer" if name == "consumer" else "product" for name in kinds}


def _has_repeats(row: Ints) -> bool:
    filled = row[row != 0]
    return len(filled) - len(set(filled.tolist())) >= max(1, len(filled) / 5)


def _is_data(codes: Ints, lexicon: Lexicon) -> bool:
    """Whether the first row is like those under it."""
    first, body = codes[0, :SEARCHED_COLUMNS], codes[1:, :SEARCHED_COLUMNS]
    used = (body != 0).any(axis=0)
    if not used.any() or first[np.argmax(used)] == 0:
        return False
    first, body = first[used], body[:, used]
    recurs, numbers = (body == first).any(axis=0), lexicon.values[first]
    if any(kind(text) or curve_heading(text) == "label" for text in lexicon.texts[first[~recurs]]):
        return False
    numeric = ~np.isnan(numbers)
    if numeric[1:].all() and len(first) > 3 and (np.diff(numbers[1:]) == 1).all():
        return False  # products or consumers that are numbered in order
    values = lexicon.values[body]
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    alike = recurs | (np.abs(numbers - (low + high) / 2) <= 1.5 * (high - low) + 1)
    return bool(alike[1:].mean() >= MOSTLY_ALIKE if len(first) > 1 else False)


def _are_units(codes: Ints, lexicon: Lexicon) -> bool:
    """Whether the second row has no id, and holds units under headings that are complete without it."""
    if len(codes) < 3 or _has_repeats(codes[0]):
        return False
    first, second = codes[0], codes[1]
    corner = int(np.argmax((codes[2:] != 0).any(axis=0)))
    label, cells = lexicon.texts[second[corner]], second[corner + 1 :]
    if not first[corner + 1 :][cells != 0].all() or not np.isnan(lexicon.values[cells]).all():
        return False
    sentences = list(lexicon.texts[cells[~lexicon.gaps[cells]]])
    units = sum(_UNIT.fullmatch(text) is not None for text in sentences)
    return has(_UNITS_LABEL, label) or (not label and units >= len(sentences) / 2)


def _over_a_key(codes: Ints, row: int, lexicon: Lexicon) -> int:
    """A pivot table names its rows on a line of their own, under two lines of headings. This is that row, or 0."""
    for at in range(max(row, 2), min(row + 3, len(codes) - 1)):
        name = lexicon.texts[codes[at, 0]]
        alone = not codes[at, 1:].any() and (kind(name) in _KEYS or curve_heading(name) == "time")
        if (
            alone
            and codes[at - 1, 1:].all()
            and np.count_nonzero(codes[at - 2, 1:]) > 1
            and codes[at + 1, 1:].any()
        ):
            return at
    return 0


def _two_rows(codes: Ints, row: int, lexicon: Lexicon) -> tuple[int, int]:
    """The first and last row of the headings."""
    if row + 2 < len(codes) and _second_headings(codes[row : row + 30], lexicon):
        return row, row + 1
    if row and np.count_nonzero(codes[row - 1, 1:]) >= 2:
        upper = [text for text in lexicon.texts[codes[row - 1, 1:]] if text]
        if _has_repeats(codes[row]) or all(map(session_label, upper)):
            return row - 1, row
    return row, row


def _second_headings(codes: Ints, lexicon: Lexicon) -> bool:
    """Whether the second row holds words where the rows under it hold numbers, or completes the first."""
    first, second, body = codes[0], codes[1], codes[2:]
    if lexicon.texts[body[0, 0]].startswith('{"ImportId"'):
        return True
    is_number = ~np.isnan(lexicon.values[body])
    numeric = is_number.sum(axis=0) > 0.8 * (~lexicon.gaps[body]).sum(axis=0)
    wordy = np.isnan(lexicon.values[second]) & ~lexicon.gaps[second] & ~lexicon.doubtful[second]
    corner = np.argmax((body != 0).any(axis=0))
    no_id = second[corner] in (0, first[corner]) or kind(lexicon.texts[second[corner]]) in _KEYS
    incomplete = _has_repeats(first) or bool(((first == 0) & (second != 0))[corner + 1 :].any())
    return bool(no_id and (incomplete or (numeric.any() and wordy[numeric].mean() > 0.5)))


def _joined(upper: np.ndarray, lower: np.ndarray) -> tuple[list[str], list[str]]:
    """A merged cell is saved in its first column only, so it is carried to the right."""
    headings, above, carried = [], [], ""
    for top, text in zip(upper, lower, strict=True):
        if not text or text == top or text in ("Response", "Open-Ended Response") or text.startswith("("):
            headings.append(f"{top} {text}" if text.startswith("(") else top)
            above.append(carried := "")
        else:
            carried = top or carried
            headings.append(text)
            above.append(carried)
    return headings, above


def _qualtrics(questions: list[str], codes: list[str]) -> list[str]:
    return [code if kind(code) else question for question, code in zip(questions, codes, strict=True)]


def _repeats(codes: Ints, lines: Ints, row: int, lexicon: Lexicon) -> list[int]:
    """Later rows that repeat the headings, or that start with the same key after a break."""
    header = codes[row]
    corner = int(np.argmax(header != 0))
    keyed = kind(lexicon.texts[header[corner]]) in _KEYS
    numeric = not np.isnan(lexicon.values[header[header != 0]]).any()
    found = []
    for later in np.flatnonzero(codes[row + 1 :, corner] == header[corner]) + row + 1:
        after_break = lines[later] > lines[later - 1] + 1 or np.count_nonzero(codes[later - 1]) == 1
        if ((codes[later] == header).all() and (corner or not numeric)) or (keyed and after_break):
            found.append(int(later))
    return found
