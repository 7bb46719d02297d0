"""The answers of a difference test: marked right or wrong, or given beside their key."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.errors import counted, listing
from palate.reading.corrections import Corrections
from palate.reading.files.grid import Input, read_grids
from palate.reading.notes import Notes, Refusal
from palate.reading.table.column import Column
from palate.reading.table.table import Table, name_lines, names_of, read_table
from palate.reading.table.worded_scales import TICKS
from palate.reading.vocabulary import difference_test, fold, has, words
from palate.stats.discrimination import PROTOCOLS

_MARKS = {
    **TICKS,
    **dict.fromkeys(
        ("correct", "right", "richtig", "correcto", "correcte", "juste", "acierto", "c", "1"), 1.0
    ),
    **dict.fromkeys(
        ("incorrect", "wrong", "falsch", "incorrecto", "incorrecte", "faux", "error", "i", "w", "0"), 0.0
    ),
}
_MARKED = r"correct\w*|right|richtig|acierto|hit|success|bonne|result\w*|outcome|score"
_KEY = r"key|correct\w*|right|odd|target|true|expected|solution|richtige\w*|bonne"
_ANSWER = r"answer|response|choice|chosen|chose|picked|pick|selected|selection|which|reponse|choix|antwort|respuesta"


@dataclass(frozen=True, eq=False)
class Answers:
    """`table` has `correct`, and `taster` where a column names them. `test` is the one that the file names, if any."""

    table: pd.DataFrame
    test: str | None
    warnings: list[str]


def read_answers(source: Input) -> Answers:
    """Read the first sheet. Raises `InputError` where it does not say which answers were right."""
    grid = read_grids(source)[0]
    notes = Notes("ratings", grid.name)
    table = read_table([grid], Corrections(), notes, tidy=False)
    correct = _marked(table, notes)
    if np.isnan(correct).all():
        raise notes.refusal("There are no answers yet. Fill in the column of answers.")
    answers = pd.DataFrame({"correct": correct})
    if tasters := [
        column
        for kind in ("consumer", "id", "name", "personal")
        for column in table.columns
        if column.kind == kind
    ]:
        own = pd.factorize(np.array(list(map(fold, tasters[0].text)), object))[0]
        answers["taster"] = np.where(tasters[0].codes == 0, -1 - np.arange(len(own)), own)
    _refuse_several_tests(table, notes)
    warnings, gaps = [], np.isnan(correct)
    if gaps.any():
        warnings.append(
            f"Left out: {counted(int(gaps.sum()), 'row')} with no answer, on {name_lines(table.lines[gaps])}."
        )
    return Answers(answers.dropna(), _named_test(table, grid.name), warnings)


def _marked(table: Table, notes: Notes) -> Floats:
    for column in table.columns:
        marks = {label: _MARKS.get(words(label)) for label in column.lexicon.texts[column.answers]}
        known = sum(mark is not None for mark in marks.values())
        worded = any(has("incorrect|wrong|falsch", label) for label in marks)
        if (worded or has(_MARKED, column.heading)) and 2 * known > len(marks) and len(column.steps) <= 2:
            if unknown := [label for label, mark in marks.items() if mark is None]:
                raise _unknown(table, column, unknown, "neither right nor wrong", notes)
            return pd.Series(column.text).map(marks).to_numpy(float)
    keys = [
        c
        for c in table.columns
        if has(_KEY, c.heading) and not has("which|chosen|picked|selected", c.heading)
    ]
    given = [c for c in table.columns if has(_ANSWER, c.heading) and c not in keys and c.kind != "consumer"]
    if not keys or not given:
        raise notes.refusal(
            f'Among {names_of(table.columns, 12)}, none says which answers were right. Add a column "correct" with 1 '
            'or 0, or the columns "answer" and "key".'
        )
    if unknown := _no_samples(table, given[0], keys[0]):
        raise _unknown(table, given[0], unknown, "no sample of this test", notes)
    same = [fold(answer) == fold(key) for answer, key in zip(given[0].text, keys[0].text, strict=True)]
    return np.where(given[0].filled & keys[0].filled, same, np.nan)


def _no_samples(table: Table, given: Column, key: Column) -> list[str]:
    """The answers that name no sample. Where the table lists only the right ones, any code of their form is one."""
    right, answers = set(map(fold, key.labels)), given.lexicon.texts[given.answers]
    others = {
        fold(label)
        for column in table.columns
        if column not in (given, key) and column.kind != "consumer"
        for label in column.labels
    }
    if right <= others:
        return [label for label in answers if fold(label) not in others]
    forms = set(map(_form, right))
    return [label for label in answers if _form(fold(label)) not in forms]


def _form(code: str) -> str:
    return (
        re.sub(r"\d", "9", re.sub(r"[^\W\d]+", "a", code))
        if len(code) < 4 or any(map(str.isdigit, code))
        else code
    )


def _unknown(table: Table, column: Column, texts: list[str], fault: str, notes: Notes) -> Refusal:
    where = table.where(column, np.isin(column.text, texts))
    return notes.refusal(f'"{column.name}" holds {listing(texts)} on {where}, which is {fault}. Correct it.')


def _refuse_several_tests(table: Table, notes: Notes) -> None:
    for column in table.columns:
        if (
            has("^(test|protocol|method|comparison|pair)$", column.heading)
            and len(column.labels) > 1
            and not column.scored
        ):
            raise notes.refusal(
                f'"{column.name}" names several tests: {listing(column.labels)}. Give each a file of its own.'
            )


def _named_test(table: Table, name: str) -> str | None:
    texts = [
        name,
        table.caption,
        *(c.heading for c in table.columns),
        *(c.labels[0] for c in table.columns if len(c.labels) == 1),
    ]
    found = {
        test
        for test in PROTOCOLS
        for text in texts
        if difference_test(text) == test or has(words(test), text)
    }
    return found.pop() if len(found) == 1 else None
