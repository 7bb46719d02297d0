"""What must be settled before a later session joins a study: rows that it repeats, its people and its scale."""

from collections import Counter

import numpy as np
import pandas as pd

from palate.arrays import Mask
from palate.errors import InputError, counted
from palate.reading.corrections import CONTROLS
from palate.reading.notes import Note, Notes, Refusal, Remedy
from palate.reading.study.conflicts import ask_if_reversed
from palate.reading.study.repeats import OTHER_PEOPLE, SAME_PEOPLE, are_others
from palate.reading.vocabulary import fold
from palate.study.rating_scale import other_scale
from palate.study.study import Study

REPEATED = 0.9
"""A file that holds this share of a session's ratings again repeats that session; tasting again gives far less."""
FEWEST_REPEATED = 4
FEWEST_RETURNING = 5  # people whose age, sex or the like must agree to show that they are the same
_SERVING = ["consumer", "product"]


def already_held(earlier: pd.DataFrame, later: pd.DataFrame, aspects: list[str]) -> Mask:
    """The later rows that repeat an earlier session, as a cumulative export does.

    Args:
        earlier, later: ratings, with ids and aspects spelt alike.
        aspects: those that both have.

    Returns:
        True for one later row for each serving of a repeated session, also where its rating was since corrected.
    """
    held = np.zeros(len(later), bool)
    for _, session in earlier.groupby("session", sort=False):
        free = np.flatnonzero(~held)
        same = _among(later.iloc[free], session, [*_SERVING, *aspects])
        if same.sum() >= max(FEWEST_REPEATED, REPEATED * len(session)):
            rest = session[~_among(session, later.iloc[free[same]], [*_SERVING, *aspects])]
            held[free[same]] = True
            held[free[~same][_among(later.iloc[free[~same]], rest, _SERVING)]] = True
        else:
            held[free[_same_sittings(session, later.iloc[free], aspects)]] = True
    return held


def _among(rows: pd.DataFrame, others: pd.DataFrame, columns: list[str]) -> Mask:
    """The rows that have a twin among the others, each twin counting once."""
    mine, theirs = (
        table[columns].assign(_turn=table.groupby(columns, dropna=False).cumcount())
        for table in (rows, others)
    )
    return (mine.merge(theirs, "left", indicator=True)["_merge"] == "both").to_numpy()


def _same_sittings(session: pd.DataFrame, later: pd.DataFrame, aspects: list[str]) -> Mask:
    """Where people got new codes, a repeated session shows in sets of ratings that are nearly all unique."""

    def sittings(table: pd.DataFrame) -> list[tuple[tuple[int, ...], np.ndarray]]:
        rows = pd.util.hash_pandas_object(table[["product", *aspects]], index=False).to_numpy()
        places = table.groupby(["consumer", "session"], sort=False).indices.values()
        return [(tuple(np.sort(rows[each]).tolist()), np.asarray(each)) for each in places]

    left, held = Counter(ratings for ratings, _ in sittings(session)), np.zeros(len(later), bool)
    count = left.total()
    if len(left) < max(2 * FEWEST_REPEATED, REPEATED * count):
        return held
    for ratings, places in sittings(later):
        if left[ratings]:
            left[ratings] -= 1
            held[places] = True
    return held & (count - left.total() >= REPEATED * count)


def ask_about_people(study: Study, later: pd.DataFrame, cumulative: bool) -> None:
    """Raises `Refusal`, with the question, where ids that were met before may now be other people's.

    Args:
        later: describes the later consumers, whose ids and columns are spelt as in the study.
        cumulative: the later file also held the study's ratings, so it continues one list of people.
    """
    rated = pd.Index(study.ratings["consumer"].unique())
    again, agreed, why = later.index.intersection(rated), False, ""
    for name in later.columns.intersection(study.consumers.columns):
        then, now = (table.loc[again, name].dropna().map(_spelt) for table in (study.consumers, later))
        if are_others(then, now):
            why = f', but "{name}" is not the same for them'
        agreed |= len(then.index.intersection(now.index)) >= FEWEST_RETURNING and now.nunique() > 1
    if not why and (again.empty or agreed or cumulative or not _numbered_afresh(rated, later.index)):
        return
    text = (
        f"The later session has {counted(len(again), 'id')} that the study already has{why}. Are these the same "
        "people tasting again, or other people with the same ids?"
    )
    choices = Remedy(SAME_PEOPLE, {"same_people": True}), Remedy(OTHER_PEOPLE, {"same_people": False})
    raise Refusal(Note("question", "", text, choices, blocking=True))


def _spelt(fact: object) -> str:
    return f"{fact:g}" if isinstance(fact, float) else fold(str(fact))


def _numbered_afresh(earlier: pd.Index, later: pd.Index) -> bool:
    """Whether the later ids are a running number that starts again, as a lab's own codes for people would not."""
    then, now = (
        pd.to_numeric(pd.Series(ids).str.extract(r"(\d{1,9})\D*$", expand=False)).dropna().unique()
        for ids in (earlier, later)
    )
    if not len(then) or not len(now):
        return False
    running = 2 * len(now) > now.max() - now.min()
    return bool(running and (now.min() <= then.min() or np.isin(now, then).sum() >= FEWEST_RETURNING))


def check_scale(study: Study, later: Study, aspect: str, own: str, confirmed: bool) -> None:
    """Raises `InputError`, naming both scales, where the later `own` seems to be on another than the study's `aspect`.

    Where neither scale is stated, it is a `Refusal` with a question, unless the user has `confirmed` the joining.
    """
    stated = [study.scales.get(aspect), later.scales.get(own)]
    if all(stated) or not (mismatch := other_scale(study, aspect, later, own)):
        return
    text = f"{mismatch} Means across two scales would be wrong, so keep two studies, or correct the file."
    if any(stated):
        raise InputError(f'{text} If a number stands for no answer, give it under "{CONTROLS["missing"]}".')
    if not confirmed:
        choice = Remedy("Join them anyway", {"same_scale": True})
        raise Refusal(Note("question", "", text, (choice,), blocking=True))


def check_direction(study: Study, later: Study, aspect: str, others: bool) -> list[str]:
    """Raises `Refusal`, with the question, where the later ratings seem to run the other way.

    Args:
        others: the user has said that they are another panel's. Where the study's own direction was never stated
            either, nothing contradicts her, and the question is returned as a warning.
    """
    notes = Notes("ratings", "")
    ask_if_reversed(study, later, aspect, notes)
    if notes.taken and not (others and study.question(aspect).direction_is_assumed):
        raise Refusal(notes.taken[0])
    return [f"{note.text} If so, say that under Liked most." for note in notes.taken]
