"""Delimited text to rows of cells: the separator, and quotation marks that quote nothing."""

import csv
from collections.abc import Iterator
from itertools import islice
from statistics import median

import clevercsv

from palate.errors import InputError

SAMPLE_LINES, FEWEST_SAMPLE_LINES, SAMPLE_CHARACTERS = 60, 3, 20_000
LONG_LINE = 1_000


def find_separator(lines: list[str]) -> str:
    """Judged on whole lines. One that is far longer than the rest is prose, and would outweigh them."""
    sample = list(islice(filter(str.strip, lines), SAMPLE_LINES))
    usual = median(map(len, sample or [" "]))
    sample = [line[: 10 * SAMPLE_CHARACTERS] for line in sample if len(line) <= max(LONG_LINE, 3 * usual)]
    text = "".join(sample[: max(FEWEST_SAMPLE_LINES, int(SAMPLE_CHARACTERS / usual))])
    dialect = clevercsv.Sniffer().sniff(text, delimiters=[",", ";", "\t", "|"])
    return (dialect and dialect.delimiter) or ","


def split_rows(lines: list[str], separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of the line on which it starts."""
    done = width = 0
    while done < len(lines):
        start, rest = done, map(lines.__getitem__, range(done, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                end = start + reader.line_num
                if end > done + 1 and _swallows_rows(row, lines[done:end], separator, width):
                    break
                yield done + 1, row
                done, width = end, max(width, len(row))
        except csv.Error:
            pass
        if done < len(lines):
            yield done + 1, _unquoted(lines[done], separator, width, f"{name}, line {done + 1}")
            done += 1


def _swallows_rows(row: list[str], lines: list[str], separator: str, width: int) -> bool:
    """Whether a cell of several lines is really rows between two stray quotation marks."""
    if separator == "\t":
        return any("\t" in cell and "\n" in cell for cell in row)
    return width > 1 and all(line.count(separator) >= width - 1 for line in lines if line.strip())


def _unquoted(line: str, separator: str, width: int, place: str) -> list[str]:
    """A line whose quotation marks are part of its text, as in exports that never quote."""
    cells = line.rstrip("\n").split(separator)
    harmless = len(cells) <= width and all(cell.count('"') % 2 == 0 for cell in cells[:-1])
    if '"' not in line or not (separator == "\t" or harmless):
        raise InputError(
            f'{place}: a quotation mark (") is not closed where its cell ends, or the cell is far too long. '
            "Correct that line."
        )
    return [cell[1:-1] if cell.count('"') == 2 and cell[0] == cell[-1] == '"' else cell for cell in cells]
