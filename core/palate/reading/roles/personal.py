"""Of what a table says about people, only measures, codes and categories that several people share are kept.

The cells decide, so that a heading which nobody foresaw hides nothing. A role that the user gave stands.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from palate.arrays import Ints
from palate.errors import counted
from palate.reading.corrections import Role
from palate.reading.notes import Note
from palate.reading.roles.cell_evidence import SOME, mostly
from palate.reading.roles.plan import TablePlan
from palate.reading.table.anonymous import LARGEST_AMOUNT, holds_contact, is_label, is_plain, like_names
from palate.reading.table.column import Column, combine, first_rows
from palate.reading.table.table import names_of
from palate.reading.vocabulary import BETWEEN_TERMS, RATING_KINDS, fold, has

OTHER = "Other"
SMALL_PANEL = 20  # people, below which two make a group rather than three
FEW_LEVELS, USUAL_GROUP = 12, 5  # a category has few levels, or this many people to a level
MOST_VARIED = 0.7  # levels per person, past which a column tells people apart rather than groups them
PHONE_DIGITS = 9
MOST_OFFERED = 6


def screen_columns(plan: TablePlan) -> None:
    """Drop the columns, and reword the rare answers, that may be personal. Say so, and offer to keep them."""
    people, given = plan.groups(Role.CONSUMER, Role.EXPERT), set(map(fold, plan.options.role))
    screened = plan.having(Role.DEMOGRAPHIC, Role.CATA, Role.DESCRIPTOR, Role.TRAIT, Role.IGNORE)
    guessed = {column: plan.roles[column] for column in screened if plan.roles[column] != Role.IGNORE}
    located = _coordinates([c for c in plan.having(Role.DEMOGRAPHIC) if fold(c.name) not in given])
    for column in screened:
        if column in located:
            plan.roles[column] = Role.PERSONAL
        elif fold(column.name) not in given and len(column.answers):
            _screen(plan, column, people)
    if dropped := plan.having(Role.PERSONAL):
        offered = [column for column in dropped if fold(column.name) not in given][:MOST_OFFERED]
        usual = Role.DEMOGRAPHIC if plan.notes.table in Role.DEMOGRAPHIC.tables else Role.DESCRIPTOR
        plan.notes.warn(
            f"What may be personal was dropped, and is not saved: {names_of(dropped)}.",
            *(plan.offer(f'Keep "{column.name}"', column, guessed.get(column, usual)) for column in offered),
        )


def _coordinates(columns: list[Column]) -> list[Column]:
    """Two columns side by side with degrees to a few hundred metres, or one that is headed as a longitude is."""

    def precise(column: Column) -> bool:
        degrees = column.steps
        if column.kind or len(degrees) < 3 or np.abs(degrees).max() > 180:
            return False
        return bool((np.abs(degrees - degrees.round(3)) > 1e-9).mean() > 0.5)

    pairs = [pair for pair in pairwise(columns) if all(map(precise, pair))]
    named = [column for column in columns if has("^(.* )?long$|^[xy]$", column.heading) and not column.whole]
    return [*named, *(column for pair in pairs if abs(np.mean(pair[0].steps)) > 10 for column in pair)]


def _screen(plan: TablePlan, column: Column, people: Ints) -> None:
    role = plan.roles[column]
    if role == Role.IGNORE and column.scored and plan.having(Role.EXPERT) and column.name in plan.reasons:
        role = Role.TRAIT  # set aside as a fact about the people, it is still in the file that is saved
    if role in (Role.DESCRIPTOR, Role.TRAIT):
        scores = role == Role.TRAIT and plan.having(Role.EXPERT) and column.constant_within(people)
        personal = _are_contacts(column) or _are_remarks(column) or (scores and not _plain(column))
    elif role == Role.CATA:
        personal = _is_one_remark(column, people)
        if not personal and not column.ticked and not column.scored:
            _reword(plan, column, _without_write_ins(column, people))
    elif role == Role.IGNORE:
        # Under any other heading it is known for what it is, such as a time or a second code.
        unknown = (
            column.kind in ("", "demographic", "value", *RATING_KINDS) and plan.notes.table != "products"
        )
        personal = unknown and not column.scored and not anonymous_answers(column, people)
    elif _is_short_list(column):
        personal = False
    else:
        kept = anonymous_answers(column, people)
        personal = not kept
        if kept and not column.scored and len(kept) > max(FEW_LEVELS, MOST_VARIED * (people.max() + 1)):
            plan.roles[column] = Role.IGNORE
        elif kept:
            _reword(plan, column, {text: OTHER for text in _answers(column) if text not in {*kept, OTHER}})
    if personal:
        plan.roles[column] = Role.PERSONAL


def _is_short_list(column: Column) -> bool:
    """Whether its answers are labels from a closed list, which is no write-in even where one person chose one."""
    labels = set(column.key.values())
    closed = (
        0 < len(labels) <= FEW_LEVELS and _answers(column) <= labels and not any(map(holds_contact, labels))
    )
    return closed and (column.kind == "demographic" or not like_names(labels, column.title))


def anonymous_answers(column: Column, people: Ints) -> set[str]:
    """The answers that identify nobody; none, unless most of the column is measures or shared levels.

    Args:
        people: whose each row is.
    """
    texts, plain = _answers(column), _plain(column)
    if len(plain) == len(texts):
        return plain
    panel, known = int(people.max()) + 1, column.kind == "demographic"
    given = [
        text for text in column.text[first_rows(combine([people, column], len(column)))] if text in texts
    ]
    holders = Counter(map(fold, given))
    # A question that few answered is an open one, and two people may well write the same remark.
    asked = 2 * len(given) > panel
    shared = {
        text: holders[fold(text)]
        for text in texts - plain
        if holders[fold(text)] > 1
        and ("@" not in text if known else not holds_contact(text) and (asked or is_label(text)))
    }
    groups = {text for text, size in shared.items() if size > 2 or panel < SMALL_PANEL}
    many = len(set(map(fold, groups))) > max(FEW_LEVELS, panel / USUAL_GROUP)
    if not known and (many or (not column.kind and like_names(texts, column.title))):
        groups = set()
    # Under a heading such as "Country", a short answer is a level even if only one person gave it.
    listed = set(filter(is_label, texts)) if known else set()
    closed = listed if len(holders) <= FEW_LEVELS and asked else set()
    common = plain | groups | closed
    return plain | listed | set(shared) if 2 * sum(text in common for text in given) >= len(given) else set()


def _answers(column: Column) -> set[str]:
    return set(column.lexicon.texts[column.answers])


def _plain(column: Column) -> set[str]:
    """Measures, short codes and the words of a known scale. An amount may be larger, if its heading says so."""
    cells = zip(column.lexicon.texts[column.answers], column.lexicon.values[column.answers], strict=True)
    known, doubtful = column.kind == "demographic", column.lexicon.doubtful[column.answers]
    return {
        text
        for (text, value), number in zip(cells, doubtful, strict=True)
        if number
        or is_plain(text, value)
        or text in column.wording.numbers
        or (known and value < LARGEST_AMOUNT)
    }


def _are_contacts(column: Column) -> bool:
    """Among facts about products, where long numbers and varied text are usual."""
    if not column.scored:
        return mostly(holds_contact, column.labels, SOME)
    lengths = {len(f"{number:.0f}") for number in column.steps}
    return column.whole and len(lengths) == 1 and min(lengths) >= PHONE_DIGITS and any(column.steps % 1e4)


def _are_remarks(column: Column) -> bool:
    """Phrases beside a few of the products, and no two alike."""
    few = 2 * column.filled.sum() < len(column) and len(column.answers) == column.filled.sum()
    return bool(few) and any(" " in text for text in _answers(column) - _plain(column))


def _is_one_remark(column: Column, people: Ints) -> bool:
    """One text among empty cells looks like a tick, but a tick is a mark, the term itself, or several people's."""
    if len(column.answers) > 1 or _plain(column) or fold(text := min(_answers(column))) in fold(column.name):
        return False
    return holds_contact(text) or (len(set(people[column.filled])) < 2 and column.kind != "cata")


def _without_write_ins(column: Column, people: Ints) -> dict[str, str]:
    """The lists of ticked terms that have one which nobody else gave, with `OTHER` in its place."""
    lists = {text: BETWEEN_TERMS.split(text) for text in _answers(column)}
    ticks = {
        (who, term) for who, text in zip(people, column.text, strict=True) for term in lists.get(text, ())
    }
    holders, small = Counter(term for _, term in ticks), people.max() + 1 < SMALL_PANEL
    own = {term for term, count in holders.items() if count < 2 and term and not (small and is_label(term))}
    return {
        text: ", ".join(OTHER if term in own else term for term in terms)
        for text, terms in lists.items()
        if own.intersection(terms) - {OTHER}
    }


def _reword(plan: TablePlan, column: Column, texts: dict[str, str]) -> None:
    renamed = set(map(fold, plan.corrections.rename_level))
    if not (texts := {old: new for old, new in texts.items() if fold(f"{column.name}:{old}") not in renamed}):
        return
    cells, values = column.lexicon.texts.copy(), column.lexicon.values.copy()
    for code in column.answers:
        if cells[code] in texts:
            cells[code], values[code] = texts[cells[code]], np.nan
    reworded = replace(column, lexicon=replace(column.lexicon, texts=cells, values=values))
    plan.exchange(column, reworded)
    plan.reworded |= texts
    plan.notes.warn(
        f'"{column.name}" has {counted(len(texts), "rare answer")} that may be personal, now read as "{OTHER}".',
        plan.offer("Keep as typed", column, plan.roles[column]),
    )


def without_personal(notes: Iterable[Note], plans: Iterable[TablePlan]) -> Iterator[Note]:
    """The notes, with a code or `…` wherever they quote a cell that the study does not keep."""
    hidden: dict[str, str] = {}
    public: set[str] = set()
    for plan in plans:
        people = plan.groups(Role.CONSUMER, Role.EXPERT)
        public |= {*plan.names, *(text for column in plan.having(Role.PRODUCT) for text in column.labels)}
        for column in plan.having(Role.PERSONAL, Role.IGNORE):
            if not column.scored and column.kind not in ("product", "food", "code", "part"):
                kept = anonymous_answers(column, people) if plan.roles[column] == Role.IGNORE else set()
                hidden |= dict.fromkeys(map(fold, _answers(column) - kept - _plain(column)), "…")
        hidden |= {fold(old): new or "…" for old, new in (plan.reworded | plan.codes).items() if old != new}
    for note in notes:
        sentence = f"{note.source} {note.text}"
        quoted = {text for text in re.findall(r'"([^"]*)"', sentence) if fold(text) in hidden} - public
        for text in quoted:
            old, new = f'"{text}"', f'"{hidden[fold(text)]}"'
            remedies = tuple(each for each in note.remedies if text not in f"{each.label} {each.options}")
            note = replace(
                note,
                source=note.source.replace(old, new),
                text=note.text.replace(old, new),
                remedies=remedies,
            )
        yield note
