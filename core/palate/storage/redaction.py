"""Uploads as they may be kept on a disk: the cells that the study is made of, and others that identify nobody.

The result is read again. Unless it gives the same study with no names in it, the study's own tables are kept.
"""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import xlsxwriter

from palate import limits
from palate.reading.corrections import TABLES, Corrections, Role, option_name
from palate.reading.files.grid import Grid, Source
from palate.reading.roles.personal import anonymous_answers
from palate.reading.roles.plan import TablePlan
from palate.reading.table.anonymous import holds_contact, is_label, is_plain, plain_codes
from palate.reading.table.column import Column, determines
from palate.reading.table.numbers import GAP_MARKS, number
from palate.reading.vocabulary import fold, kind, summary_label
from palate.storage.batch import Batch, Renames, recoded, renamed, renames, same_data
from palate.study.questionnaire import Measure
from palate.study.study import Study

HEADING_ROWS = 3
_PEOPLE = (Role.CONSUMER, Role.EXPERT)
_LAYOUT = (
    Role.PRODUCT,
    Role.OPTION,
    Role.BEST,
    Role.WORST,
    Role.ATTRIBUTE,
    Role.SESSION,
    Role.REPLICATE,
    Role.TIME,
    Role.STOP,
)

_DONE: WeakKeyDictionary[Batch, tuple[Renames, Batch | None]] = WeakKeyDictionary()
"""A study is saved at every change, and its files are redacted once. None stands for the batch itself."""


def redacted(batches: Sequence[Batch]) -> tuple[Batch, ...]:
    """The batches of one study, which must be readable."""
    saved = all(_DONE.get(batch) == ({}, None) for batch in batches)
    for batch, codes in () if saved else zip(batches, renames(batches), strict=True):
        if batch not in _DONE or _DONE[batch][0] != codes:
            safe = _redacted(batch, codes)
            mark_redacted(safe)
            _DONE[batch] = codes, None if safe is batch else safe
    return tuple(_DONE[batch][1] or batch for batch in batches)


def mark_redacted(batch: Batch) -> None:
    """Mark a batch that came from a study file, so that it need not be read to be saved again."""
    _DONE[batch] = {}, None


def _redacted(batch: Batch, codes: Renames) -> Batch:
    study = renamed(batch.reading.require(), codes)
    if batch.same_people is None and recoded(batch, Role.CONSUMER):
        batch = replace(batch, same_people=True)  # the names settled it, and are about to go
    if sum(len(source.data) for source in batch.sources.values()) <= limits.KEPT_FILE_BYTES:
        sources, corrections = _sources(batch, codes), _corrections(batch)
        if (sources, corrections) == (batch.sources, batch.corrections) and not _has_codes(batch):
            return batch
        # A title or a label that said what a column means may be gone.
        for known in (batch.known, study.questionnaire):
            left_out = tuple(
                each for each in study.left_out if each.part == "sheet" or each in batch.left_out
            )
            safe = replace(batch, sources=sources, corrections=corrections, known=known, left_out=left_out)
            again = replace(safe)  # a copy, so that its reading is not held in memory
            if again.reading.study and _is_same(again.reading.study, study) and not _has_codes(again):
                return safe
    return replace(
        Batch.of(study), same_people=batch.same_people, same_scale=batch.same_scale, under=batch.under
    )


def _is_same(again: Study, study: Study) -> bool:
    """The same data, with no direction that was known now assumed."""
    directions = (
        [(each.best, each.direction_is_assumed) for each in one.questionnaire if each.best]
        for one in (again, study)
    )
    return same_data(again, study) and next(directions) == next(directions)


def _has_codes(batch: Batch) -> bool:
    return any(plan.codes for plan in batch.reading.plans.values())


def _corrections(batch: Batch) -> Corrections:
    """The batch's corrections, less those that quote a cell which is not saved."""
    given, kept = batch.corrections, dict[str, object](skip_sheet=None)
    for table in TABLES:
        kept[option_name(table, "missing")] = list(filter(is_label, given.tables[table].missing))
    match, plan = batch.reading.matches.get("consumers"), batch.reading.plans.get("consumers")
    pairs = given.map_consumer.items() if match and plan and not plan.codes else ()
    ids = {*match.pairs, *match.pairs.values(), *match.unmatched, ""} if match else set()
    kept["map_consumer"] = {old: new for old, new in pairs if {old, new} <= ids}
    return given.changed(**kept, names=None if given.names == "replace" else given.names)


def _sources(batch: Batch, codes: Renames) -> dict[str, Source]:
    """A text file that has nothing to hide stays as it is."""
    reading = batch.reading
    sheets: dict[Source, dict[str | None, tuple[Grid, pd.DataFrame]]] = {}
    for table, plan in reading.plans.items():
        kept = sheets.setdefault(batch.sources[reading.homes[table]], {})
        later = codes.get(Role.EXPERT if table == "experts" else Role.CONSUMER, {})
        ids = {fold(typed): later.get(code, code) for typed, code in plan.codes.items()}
        own = table in batch.rewritten and plan.options == batch.implied.tables[table] and not ids
        for grid in reading.grids[table]:
            title = grid.sheet and (ids.get(fold(grid.sheet)) or grid.sheet)
            cells = grid.cells if own else _cells(grid.cells, plan, ids)
            cells = _used_labels(cells, plan, reading.require()) if plan.notes.table == "codebook" else cells
            if title in kept:  # two tables are read from one sheet
                other = kept[title][1].reindex_like(cells).fillna("")
                cells = cells.where(cells != "", other)
            kept[title] = grid, cells
    written = {}
    for source, kept in sheets.items():
        if None not in kept:
            written[source] = _workbook({str(title): cells for title, (_, cells) in kept.items()})
        else:
            grid, cells = kept[None]
            written[source] = (
                source.data if grid.separator and cells.equals(grid.cells) else _text(grid, cells)
            )
    return {
        table: Source(source.name, written[source])
        for table, source in batch.sources.items()
        if source in written
    }


def _used_labels(cells: pd.DataFrame, plan: TablePlan, study: Study) -> pd.DataFrame:
    """A codebook without the labels of any question that the study does not keep, as they may be people's names."""
    kept = {
        fold(each.typed): each
        for each in study.questionnaire
        if each.measure not in (Measure.CONSUMER, Measure.EXPERT)
    }
    asked = (
        pd.Series(plan.having(Role.ATTRIBUTE)[0].text, plan.table.lines)
        .replace("", None)
        .ffill()
        .fillna("")
        .map(fold)
    )
    labels = {column.origins[0]: column for column in (*plan.having(Role.CATEGORY), *plan.having(Role.VALUE))}
    cells = cells.copy()
    for origin, column in labels.items():
        texts = pd.Series(column.text, plan.table.lines).replace("", None).groupby(asked).nunique()
        for line, text in zip(plan.table.lines, column.text, strict=True):
            question = kept.get(asked[line])
            used = [] if question is None else [question.column, *question.labels.values()]
            is_title = texts[asked[line]] == 1 and bool(kind(text))  # which says why the question is not kept
            wanted = is_title or text in study.products.index or any(label in text for label in used)
            if line in cells.index and not (wanted or is_plain(text, number(text))):
                cells.loc[line, origin] = ""
    return cells


def _cells(cells: pd.DataFrame, plan: TablePlan, ids: Mapping[str, str]) -> pd.DataFrame:
    """With codes for names, and empty but for what is known to be needed or harmless.

    Args:
        ids: the code for each person's id as typed, folded; empty for one whose lines go.
    """
    typed, known = cells.to_numpy(), {*_known_texts(plan), *_headings(cells, plan)}
    places, texts = pd.factorize(typed.ravel())

    def kept(text: str) -> str:
        if text in known or text.casefold() in GAP_MARKS or is_plain(text, number(text)):
            return text
        return ids.get(fold(text), plan.reworded.get(text, text if summary_label(text) else ""))

    result = np.array([kept(text) for text in texts], object)[places].reshape(typed.shape)
    for column, role in plan.shown():
        if role == Role.PERSONAL:
            result[_place(cells, plan, column)] = ""
    stays = np.ones(len(cells), bool)
    for column in [c for c in plan.table.columns if plan.roles.get(c) in _PEOPLE]:
        place = _place(cells, plan, column) & (typed != "")
        if ids:
            result[place] = [
                ids.get(fold(text), now) for text, now in zip(typed[place], result[place], strict=True)
            ]
        stays &= ~(place & (result == "")).any(axis=1)
    return pd.DataFrame(result, cells.index, dtype=object)[stays]


def _known_texts(plan: TablePlan) -> Iterator[str]:
    """What the study is made of; and, of the columns that it leaves out, the codes and shared levels."""
    people, products = plan.groups(*_PEOPLE), plan.groups(Role.PRODUCT)
    for column in plan.table.columns:
        if plan.roles.get(column) in _LAYOUT:
            yield from column.labels
    for column in plan.columns:
        role, texts = plan.roles.get(column, Role.IGNORE), column.lexicon.texts[column.answers]
        if role in _PEOPLE:
            yield from (text for text in column.labels if plan.codes.get(text, text) == text)
        elif role not in (Role.IGNORE, Role.PERSONAL):
            marks = set(column.labels).difference(texts)  # for a gap
            yield from (*texts, *filter(is_label, marks))
        elif role == Role.PERSONAL or column.kind == "admin":
            continue
        elif column.kind in ("product", "food", "name", "code") and determines(products, column):
            yield from (text for text in texts if not holds_contact(text))
        elif column.kind in ("consumer", "id"):
            yield from plain_codes(texts)
        elif len(texts) > 1:  # one text on every row may be the panel leader's name
            yield from anonymous_answers(column, people)


def _headings(cells: pd.DataFrame, plan: TablePlan) -> set[str]:
    """Without a note beside the table and, where they name people, without those."""
    table, given = plan.table, set(map(fold, plan.options.role))
    top = cells.loc[table.header_line : table.lines[0] - 1].head(HEADING_ROWS if table.header_line else 0)
    rows = top[(top != "").sum(axis=1) > 1].drop(index=list(plan.options.skip_line), errors="ignore")
    texts = {*rows.to_numpy().ravel(), *(text for c in table.columns for text in (c.heading, c.above))}
    people_across = bool(plan.codes) and not any(column.heading for column in plan.having(*_PEOPLE))
    for column in table.columns:
        used = kind(column.heading) or fold(column.name) in given
        if people_across and plan.roles.get(column) not in _LAYOUT:
            texts -= {column.above} if used else {column.above, column.heading}
            texts -= {column.heading} & plan.codes.keys()
        elif not column.labels and not used:
            texts.discard(column.heading)
    return texts


def _place(cells: pd.DataFrame, plan: TablePlan, column: Column) -> np.ndarray:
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
