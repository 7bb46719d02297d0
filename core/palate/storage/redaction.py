"""Uploads as they may be kept on a disk: without personal columns, names as ids, or sheets that were not read.

The result is read again. Unless it gives the same study with no names in it, the study's own tables are kept.
"""

import csv
import io
import re
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import xlsxwriter

from palate import limits
from palate.reading.corrections import Role
from palate.reading.files.grid import Grid, Source
from palate.reading.notes import Notes
from palate.reading.roles.cell_evidence import full_names
from palate.reading.roles.plan import Plan
from palate.reading.study.ids import are_private, codes_for, joined
from palate.reading.study.interpreter import Reading
from palate.reading.table.column import Column
from palate.reading.vocabulary import fold
from palate.storage.batch import Batch, same_data

MOST_LEVELS = 12  # of a column of text that is kept though it is left out
LARGEST_SCORE = 1e4  # a longer number could be a telephone's or a postcode
SHORT_CODE = re.compile(r"[A-Za-z]{0,2}[-_ ]?\d{1,4}")
PEOPLE = {"ratings": Role.CONSUMER, "consumers": Role.CONSUMER, "experts": Role.EXPERT}

_DONE: WeakKeyDictionary[Batch, Batch | None] = WeakKeyDictionary()
"""A study is saved at every change, and its files are redacted once. None stands for the batch itself."""


def redacted(batch: Batch) -> Batch:
    if batch not in _DONE:
        safe = _redacted(batch)
        _DONE[safe], _DONE[batch] = None, None if safe is batch else safe
    return _DONE[batch] or batch


def mark_redacted(batch: Batch) -> None:
    """For one that came from a study file, which then need not be read to be saved again."""
    _DONE[batch] = None


def known_by_name(reading: Reading, table: str) -> bool:
    """Whether the people of this table have names or addresses for ids, which the study replaces by codes."""
    if table not in PEOPLE or table not in reading.plans:
        return False
    plan = copy(reading.plans[table])
    plan.notes = Notes(table, "")
    return bool(plan.having(PEOPLE[table])) and are_private(plan, PEOPLE[table])


def _redacted(batch: Batch) -> Batch:
    reading, study = batch.reading, batch.reading.require()
    named = [table for table in PEOPLE if known_by_name(reading, table)]
    same_people = batch.same_people and "ratings" not in named
    if sum(len(source.data) for source in batch.sources.values()) <= limits.KEPT_FILE_BYTES:
        sources = _sources(batch, named)
        if sources == batch.sources and not named:
            return batch
        forgotten = {"names": None, "map_consumer": None} if named else {}
        corrections = batch.corrections.changed(**forgotten)
        safe = replace(batch, sources=sources, corrections=corrections, same_people=same_people)
        again = replace(safe).reading  # of a copy, so that it is not held in memory
        if again.study and same_data(again.study, study) and not any(known_by_name(again, t) for t in PEOPLE):
            return safe
    return replace(Batch.of(study), same_people=same_people)


def _sources(batch: Batch, named: list[str]) -> dict[str, Source]:
    """A text file that has nothing to hide stays as it is."""
    reading = batch.reading
    sheets: dict[Source, dict[str | None, tuple[Grid, pd.DataFrame]]] = {}
    for table, plan in reading.plans.items():
        kept = sheets.setdefault(batch.sources.get(table, batch.sources["ratings"]), {})
        codes = (
            _codes(reading, table) if table in named or ("ratings" in named and table == "consumers") else {}
        )
        for grid in reading.grids[table]:
            cells = kept[grid.sheet][1] if grid.sheet in kept else grid.cells
            if table not in batch.rewritten or plan.options != batch.implied.tables[table]:
                cells = _blanked(cells, plan)
            kept[grid.sheet] = grid, _coded(cells, plan, codes) if codes else cells
    written = {}
    for source, kept in sheets.items():
        if None not in kept:
            written[source] = _workbook({str(title): cells for title, (_, cells) in kept.items()})
        else:
            grid, cells = kept[None]
            written[source] = source.data if cells.equals(grid.cells) else _text(grid, cells)
    return {table: Source(source.name, written[source]) for table, source in batch.sources.items()}


def _secret(plan: Plan) -> Iterator[Column]:
    """Personal columns, and those left out that could hold anything personal, such as comments."""
    for column, role in plan.shown():
        if role == Role.PERSONAL or (role in ("", Role.IGNORE) and not _harmless(column, plan.notes.table)):
            yield column


def _harmless(column: Column, table: str) -> bool:
    labels = column.labels
    if column.kind in ("personal", "admin"):
        return False
    if table == "products" or column.kind in ("product", "food") or all(map(SHORT_CODE.fullmatch, labels)):
        return True
    if not np.isnan(numbers := column.lexicon.values[column.answers]).any():
        return bool((np.abs(numbers) < LARGEST_SCORE).all())
    few = column.recurs and len(labels) <= MOST_LEVELS and column.kind not in ("name", "consumer", "id")
    return few and not full_names(labels)


def _blanked(cells: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    texts = cells.to_numpy(copy=True)
    for column in _secret(plan):
        texts[_place(cells, plan, column)] = ""
    return pd.DataFrame(texts, cells.index, dtype=object)


def _place(cells: pd.DataFrame, plan: Plan, column: Column) -> np.ndarray:
    """Where a column's values stand, also on lines that were skipped: under its heading, or else beside it."""
    headed = (cells == column.heading).to_numpy() & bool(column.heading)
    own = cells.isin(column.labels).to_numpy()
    if column not in plan.table.columns:
        return own & headed.any(axis=1, keepdims=True) if headed.any() else own
    under = np.cumsum(headed, axis=0) > 0
    origin = column.origins[0]
    if origin < cells.shape[1] and not under[:, origin].any() and own[:, origin].any():
        under[cells.index > plan.table.header_line, origin] = True
    return under & ~headed


def _codes(reading: Reading, table: str) -> dict[str, str]:
    """The study's id for each name, folded."""
    if table == "consumers":
        rated = _codes(reading, "ratings") if known_by_name(reading, "ratings") else {}
        return {fold(own): rated.get(fold(to), to) for own, to in reading.matches[table].pairs.items()}
    rows, ids = joined(reading.plans[table].having(PEOPLE[table]))
    return codes_for(np.array([fold(each) for each in ids], object)[rows], "E" if table == "experts" else "C")


def _coded(cells: pd.DataFrame, plan: Plan, codes: dict[str, str]) -> pd.DataFrame:
    """With codes for names, and without the lines of people who are not in the study."""
    key = PEOPLE[plan.notes.table]
    place = np.any(
        [_place(cells, plan, column) for column, role in plan.roles.items() if role == key], axis=0
    )
    texts = cells.to_numpy(copy=True)
    place &= texts != ""
    texts[place] = [codes.get(fold(name)) for name in texts[place]]
    return pd.DataFrame(texts, cells.index, dtype=object).dropna()


def _text(grid: Grid, cells: pd.DataFrame) -> bytes:
    """Each row stays on its line, as corrections name lines by number."""
    out, next_line = io.StringIO(), 1
    writer = csv.writer(out, delimiter=grid.separator or ",", lineterminator="\n")
    for line, row in zip(cells.index, cells.to_numpy().tolist(), strict=True):
        out.write("\n" * (line - next_line))
        writer.writerow(row)
        next_line = max(line, next_line) + 1 + "".join(row).count("\n")
    return out.getvalue().encode(grid.encoding or "utf_8", errors="replace")


def _workbook(sheets: dict[str, pd.DataFrame]) -> bytes:
    """Of cells alone, so that no comment, author or hidden sheet comes along."""
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        for title, cells in sheets.items():
            sheet, texts = book.add_worksheet(re.sub(r"[][:*?/\\']", " ", title)[:31]), cells.to_numpy()
            for row, column in zip(*np.nonzero(texts != ""), strict=True):
                sheet.write_string(cells.index[row] - 1, column, texts[row, column])
    return out.getvalue()
