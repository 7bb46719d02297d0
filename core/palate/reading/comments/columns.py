"""Columns of people's own words. They are left out until the user asks for them."""

import zlib
from dataclasses import replace

import numpy as np
import pandas as pd

from palate import limits
from palate.errors import counted, listing
from palate.reading.comments.language import HIDDEN, language_of
from palate.reading.comments.privacy import without_details
from palate.reading.corrections import Role
from palate.reading.roles.plan import TablePlan
from palate.reading.table.column import Column
from palate.reading.vocabulary import RATING_KINDS, has
from palate.study.questionnaire import Measure, Question

COMMENTS = (
    r"comm?ent\w*|kommentar\w*|remar\w*|bemerkung\w*|why|reasons?|feedback|verbatims?|open (ended|text)|"
    r"free text|own words"
)
_OPEN = r"what(?! extent)|qu est ce|que|quoi|was|describe|decrivez|describa|beschreiben|likes|dislikes"
FEWEST_OFFERED, MOST_POINTS = 20, 11


def is_text(column: Column) -> bool:
    """`Column.scored` would count a remark such as `too sweet` as a point of a scale."""
    return 2 * np.isfinite(column.numbers).sum() <= column.filled.sum() and not (
        column.ticked and column.codes.all()
    )


def is_prose(column: Column) -> bool:
    """Whether it holds what people wrote, and not answers from a list."""
    worded = is_text(column) and column.kind in ("", *RATING_KINDS) and not column.scored
    if worded and has(_OPEN, column.heading):
        return len(column.answers) > MOST_POINTS or not column.wording.kind
    if not is_text(column) or column.kind not in ("", "admin", "cata", "value"):
        return False
    varied = len(column.answers) > max(column.filled.sum() / 3, 2)
    wordy = np.mean([len(text.split()) for text in column.labels[:200]] or [0]) > 2
    return has(COMMENTS, column.title) or bool(varied and wordy and not column.kind and not column.scored)


def take_comments(plan: TablePlan) -> list[tuple[Question, pd.Series]]:
    """Those that were asked for, without what may be personal. Any others are offered."""
    if not (columns := plan.having(Role.COMMENT)):
        _offer(plan)
        return []
    empty = [column.name for column in columns if not column.filled.any()]
    plan.notes.leave("column", empty, "it is empty")
    for name in empty:
        plan.notes.warn(f'The column "{name}" is empty, so it has no comments to analyse.')
    if not (columns := [column for column in columns if column.filled.any()]):
        return []
    texts = sorted({text for column in columns for text in column.text[column.filled]})
    limits.check(max(map(len, texts)), limits.COMMENT_LETTERS, "characters in one comment", plan.notes.source)
    known = plan.recalled(columns[0]) if plan.verbatim else None
    language = plan.corrections.language or (known.language if known else language_of(texts))
    if not language:
        plan.notes.warn(
            "The words are not in English, French, Spanish or German, so a negation will not be kept with its word, "
            "and the forms of a word count apart.",
            plan.notes.control("language"),
        )
    language, merges = language or "en", (known.labels if known else {}) | dict(plan.corrections.term)
    merges = {old: new for old, new in merges.items() if old != new}
    kept = {text: text for text in texts} if plan.verbatim else _kept(plan, columns, texts, language)
    return [
        (
            plan.question(column, column.name, Measure.COMMENT, labels=merges, language=language),
            pd.Series(column.text).map(kept).astype("str"),
        )
        for column in columns
    ]


def _kept(plan: TablePlan, columns: list[Column], texts: list[str], language: str) -> dict[str, str]:
    """Her word that she has read them holds for these very texts, and never for next week's."""
    seen = f"read:{zlib.crc32(chr(10).join(texts).encode(errors='replace')):08x}"
    if seen in plan.options.confirm:
        return {text: text for text in texts}
    people, products = (
        plan.groups(Role.CONSUMER),
        [name for c in plan.having(Role.PRODUCT) for name in c.labels],
    )
    said = (pair for c in columns for pair in zip(people[c.filled], c.text[c.filled], strict=True))
    kept = without_details(said, language, products)
    if changed := {old: new for old, new in kept.items() if old != new}:
        plan.reworded |= changed
        for column in columns:
            cells = column.lexicon.texts.copy()
            cells[column.answers] = [kept[text] for text in cells[column.answers]]
            plan.exchange(column, replace(column, lexicon=replace(column.lexicon, texts=cells)))
        plan.notes.warn(
            f"In {len(changed):,} of {counted(len(kept), 'text')}, {HIDDEN} stands for a number, a name or a rare word "
            "that could be one. Those are not saved, unless you read them in your file and keep them.",
            plan.notes.remedy("I have read them: keep them as typed", confirm=[seen]),
        )
    return kept


def _offer(plan: TablePlan) -> None:
    people = plan.groups(Role.CONSUMER)
    unused = [column for column in plan.having(Role.IGNORE, Role.PERSONAL) if not plan.said(column)]
    prose = [column for column in unused if is_prose(column) and len(column.answers) > 2]
    across = plan.layout == "consumer-rows" and sum(has(COMMENTS, column.title) for column in prose) > 1
    if prose := [c for c in prose if (has(COMMENTS, c.title) if across else not c.constant_within(people))]:
        many = sum(len(column.answers) for column in prose) >= FEWEST_OFFERED
        (plan.notes.warn if many else plan.notes.guess)(
            f"The comments in {listing(column.name for column in prose)} were left out, as they may be personal.",
            plan.notes.remedy("Analyse their words", role={column.name: Role.COMMENT for column in prose}),
        )
