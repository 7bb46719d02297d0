"""What must be settled before a later session joins a study: rows that it repeats, its people and its scale."""

from collections import Counter

import numpy as np
import pandas as pd

from palate.arrays import Floats, Mask
from palate.errors import InputError, counted
from palate.reading.corrections import CONTROLS
from palate.reading.notes import Note, Refusal, Remedy
from palate.reading.study.repeats import OTHER_PEOPLE, SAME_PEOPLE, are_others
from palate.reading.vocabulary import fold
from palate.study.evident_scale import HEAP, are_few, is_heaped
from palate.study.rating_scale import USUAL_TOPS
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
    sides = [
        (each.ratings[name].dropna().to_numpy(float), each.scales.get(name))
        for each, name in ((study, aspect), (later, own))
    ]
    if study.ranked or all(scale for _, scale in sides) or not all(len(values) for values, _ in sides):
        return
    (then, then_scale), (now, now_scale) = sides
    if not (_is_shorter(then, then_scale, now) or _is_shorter(now, now_scale, then)):
        return
    text = (
        f'"{own}" is {_scale_named(now, now_scale)} in the later session, and {_scale_named(then, then_scale)} in '
        "the study. Means across two scales would be wrong, so keep two studies, or correct the file."
    )
    if then_scale or now_scale:
        raise InputError(f'{text} If a number stands for no answer, give it under "{CONTROLS["missing"]}".')
    if not confirmed:
        choice = Remedy("Join them anyway", {"same_scale": True})
        raise Refusal(Note("question", "", text, (choice,), blocking=True))


def _ends(values: Floats) -> tuple[float, float]:
    """The shortest usual scale that holds the ratings."""
    reach = np.abs(values).max()
    top = next((top for top in (*USUAL_TOPS, 15, 20, 100) if reach <= top), reach)
    return -top if values.min() < 0 else 0 if values.min() < 1 or top > 9 else 1, top


def _scale_named(values: Floats, stated: tuple[float, ...] | None) -> str:
    if stated:
        return f"on a scale of {stated[0]:g} to {stated[1]:g}"
    return "on what looks like a scale of {:g} to {:g} (ratings of {:g} to {:g})".format(
        *_ends(values), values.min(), values.max()
    )


def _is_shorter(values: Floats, stated: tuple[float, ...] | None, others: Floats) -> bool:
    """Whether many of the other ratings lie beyond the scale that these are stated or seen to be on."""
    low, top = stated or _ends(values)
    if not stated and not is_heaped(values, top):
        # Ratings that thin out towards 5 or 7 may well be on a scale of 9 or 10.
        full = top == 9 and (values == 9).sum() >= HEAP and (others == 10).sum() >= HEAP
        if full:
            return True
        top = 10 if top <= 10 else 20 if top <= 20 else top
    return not are_few((others < (low if stated else min(low, 0))) | (others > top), others)
