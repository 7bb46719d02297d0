"""Which column, if any, holds the people's survey weights."""

import numpy as np

from palate.errors import listing
from palate.reading.corrections import NONE
from palate.reading.notes import Notes
from palate.reading.table.column import Column
from palate.reading.vocabulary import fold, weight_heading

BODY = (25, 400)  # a person's own weight, in kilograms or pounds


def _certainty(column: Column) -> str:
    """`sure`; `maybe` under a heading that could as well be a body's or a portion's weight; else empty."""
    said, known = {weight_heading(column.name), weight_heading(column.alias)}, column.steps
    if not len(known) or not column.scored or not said - {""}:
        return ""
    about_one = 0.8 < np.nanmean(column.numbers) < 1.25 and (not column.whole or len(known) == 1)
    return "sure" if "sure" in said or about_one else "maybe"


def holds_weights(column: Column, wanted: str | None) -> bool:
    """Whether it is set aside before the layout is guessed, so that it is never taken for a product or an answer."""
    named = wanted is not None and fold(column.name) == fold(wanted)
    unlike_scores = bool(len(column.steps) and np.median(column.steps) > 100)
    return named or _certainty(column) == "sure" or (_certainty(column) == "maybe" and unlike_scores)


def chosen_weights(columns: list[Column], wanted: str | None, notes: Notes) -> str | None:
    """The name of the weights, among the columns that describe people. Where that is in doubt, it is asked."""
    if wanted:
        named = [column.name for column in columns if fold(column.name) == fold(wanted)]
        return next(iter(named), None if fold(wanted) == NONE else wanted)
    sure = [column.name for column in columns if _certainty(column) == "sure"]
    large = [
        column.name
        for column in columns
        if _certainty(column) == "maybe" and not BODY[0] <= np.nanmedian(column.numbers) <= BODY[1]
    ]
    names = list(dict.fromkeys([*sure, *large]))
    if names and (len(names) > 1 or large):
        notes.require(
            f"{listing(names)} could hold survey weights, which would change every mean. Should the "
            "people be weighted?",
            *(notes.remedy(f'Weight by "{name}"', weight=name) for name in names),
            notes.remedy("Do not weight them", weight=NONE),
        )
    return next(iter(sure), None)
