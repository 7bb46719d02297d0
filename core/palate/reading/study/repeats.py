"""An id that comes again may be the same person, or another who was given the same number."""

import numpy as np
import pandas as pd

from palate.arrays import Ints, Mask
from palate.errors import counted
from palate.reading.corrections import Role
from palate.reading.roles.plan import TablePlan
from palate.reading.table.column import Column, combine, occurrences, unique_names
from palate.reading.vocabulary import fold

SAME_PEOPLE, OTHER_PEOPLE = "The same people", "Other people, with the same ids"
MOST_CHANGED, FEWEST_CHANGED = 0.2, 3
"""The share and number of ids whose age, sex or the like must change for them to be other people's."""


def told_apart(
    plan: TablePlan, consumer: np.ndarray, sessions: Ints, servings: Ints, answers: Ints
) -> np.ndarray:
    """The consumers' ids, once the user has said whether those that come again are other people.

    Args:
        consumer: each row's id.
        sessions, servings, answers: the rows, numbered by their session; by their consumer, session, product
            and replicate; and by the ratings that they hold.

    Returns:
        Each row's id. Where they are other people, the second with the id 7 is `7 (2)`.
    """
    given, people = plan.corrections, pd.factorize(consumer)[0]
    if given.repeated_ids == "same" or (given.duplicates and not given.repeated_ids):
        return consumer
    records, column = _records(plan), _answer(plan)
    runs = _runs(people, records)
    turn = _turns(servings, records)
    again = _tasted_again(people, servings, turn, answers)
    panels, changed = _panels(plan, people, sessions if sessions.any() else runs)
    if again.any():
        # Where each person's rows stand together, their place in the file tells who tasted what.
        by_place = (
            runs.max() == turn.max() and not _turns(combine([servings, runs], plan.rows), records).any()
        )
        panels = runs if by_place else turn
        ids = counted(len(set(people[again])), "id")
        why = f"Under {ids}, the same products are rated again, on {plan.table.where(column, again)}."
    elif changed:
        why = f'"{changed.name}" changes under the same ids, on {plan.table.where(column, panels > 0)}.'
    else:
        return consumer
    if not given.repeated_ids:
        plan.notes.require(
            f"{why} Are these the same people tasting again, or other people with the same ids?",
            plan.notes.remedy(SAME_PEOPLE, repeated_ids="same"),
            plan.notes.remedy(OTHER_PEOPLE, repeated_ids="different"),
        )
        return consumer
    person, pairs = pd.MultiIndex.from_arrays([panels, consumer]).factorize(sort=True)
    return np.array(unique_names([name for _, name in pairs]), dtype=object)[person]


def _answer(plan: TablePlan) -> Column:
    """A column by whose cells the rows are placed."""
    return (plan.having(Role.RATING) or plan.having(Role.CATA, Role.OTHER) or plan.columns[::-1])[0]


def _records(plan: TablePlan) -> Ints:
    """The rows, numbered by the line or column that they were typed in. One such is always one person's."""
    column = _answer(plan)
    return column.origins if plan.layout == "product-rows" else column.rows


def _runs(people: Ints, records: Ints) -> Ints:
    """0 for the first unbroken run of each id's records, 1 for its second, and so on."""
    order = np.argsort(records, kind="stable")
    starts = np.diff(people[order], prepend=-1) != 0
    runs = np.empty(len(people), int)
    runs[order] = occurrences(people[order][starts])[np.cumsum(starts) - 1]
    return runs


def _turns(servings: Ints, records: Ints) -> Ints:
    """0 for the first record that holds each serving, 1 for the second, and so on."""
    return pd.Series(records).groupby(servings).rank("dense").to_numpy(int) - 1


def _tasted_again(people: Ints, servings: Ints, turn: Ints, answers: Ints) -> Mask:
    """The repeated rows of ids that rate most of their products again, and not as a mere copy."""
    if not turn.any():
        return turn > 0
    size = people.max() + 1
    first, second = (np.bincount(people[turn == each], minlength=size) for each in (0, 1))
    fresh = (turn > 0) & (occurrences(combine([servings, answers], len(people))) == 0)
    return (turn > 0) & ((2 * second > first) & (np.bincount(people[fresh], minlength=size) > 0))[people]


def _panels(plan: TablePlan, people: Ints, blocks: Ints) -> tuple[Ints, Column | None]:
    """Each row's panel, which is a set of blocks that agree on who is who; and a column that tells two apart."""
    panel_of, changed = np.zeros(blocks.max() + 1, int), None
    columns = [column for column in plan.having(Role.DEMOGRAPHIC) if column.kind == "demographic"]
    if not columns or not 0 < blocks.max() < 30:
        return panel_of[blocks], None
    for column in columns:
        spellings = pd.Series(column.text[column.filled])
        texts = spellings.map({text: fold(text) for text in column.labels})
        facts = texts.groupby([people[column.filled], blocks[column.filled]]).first().unstack()
        known: list[pd.Series] = []
        for block in facts.columns:
            fitting = [place for place, held in enumerate(known) if not are_others(held, facts[block])]
            place = fitting[0] if fitting else len(known)
            known[place : place + 1] = [known[place].fillna(facts[block]) if fitting else facts[block]]
            panel_of[block] = place
        if len(known) > 1:
            changed = column
            break
    return panel_of[blocks], changed


def are_others(earlier: pd.Series, later: pd.Series) -> bool:
    """Whether one fact, such as sex, differs under too many of the ids that index both for them to be slips."""
    both = pd.concat([earlier, later], axis=1, join="inner", keys=["then", "now"]).dropna()
    changed = int((both["then"] != both["now"]).sum())
    return changed >= max(FEWEST_CHANGED, MOST_CHANGED * len(both))


def without_duplicates(plan: TablePlan, servings: Ints, answers: Ints) -> Mask:
    """Which rows to keep of servings that were rated more than once. A study averages those that stay."""
    notes, column = plan.notes, _answer(plan)
    repeated, choice = np.bincount(servings)[servings] > 1, plan.corrections.duplicates
    if choice in ("first", "last"):
        return ~pd.Series(servings).duplicated("first" if choice == "first" else "last").to_numpy()
    asked = any(note.blocking for note in notes.taken)
    if choice or asked or not repeated.any() or plan.corrections.repeated_ids == "same":
        return np.ones(len(servings), bool)
    again = occurrences(servings) > 0
    if (occurrences(combine([servings, answers], len(servings))) > 0)[again].all():
        notes.warn(
            f"Left out as a copy of an earlier rating: {plan.table.where(column, again)}.",
            notes.remedy("Keep the copies", duplicates="average"),
        )
        return ~again
    notes.ask(
        "Duplicates: someone rated the same product more than once in a session, on "
        f"{plan.table.where(column, repeated)}. The {counted(int(repeated.sum()), 'rating')} are averaged by "
        "serving.",
        notes.remedy("Keep the first", duplicates="first"),
        notes.remedy("Keep the last", duplicates="last"),
        confirm=("Average them", "duplicates"),
    )
    return np.ones(len(servings), bool)
