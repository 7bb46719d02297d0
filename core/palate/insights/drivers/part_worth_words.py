"""The sentences on designed factors."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from palate.insights.drivers.driver_words import amount, if_likely, level_gap
from palate.insights.drivers.factors import FactorModel
from palate.insights.grades import GRADES, UNCLEAR, grade
from palate.insights.liking import Liking
from palate.insights.phrasing import in_words, named
from palate.stats.significance import LEVEL
from palate.stats.two_way import centred

NOTE = (
    "A part-worth is a level's mean liking less that of the factor's average level. Importance is a factor's gap "
    "from best to worst level, as a share of all factors' gaps. A grade allows for how many terms were tested."
)
SHARED_CELLS = (
    "The products differ by more than the factors explain, so an effect must stand out from those "
    "differences."
)
OF_GROUPS = "The groups were cut from these same ratings, which exaggerates how their part-worths differ."


def design_cautions(model: FactorModel, market: Liking) -> Iterator[str]:
    design, ratings = model.design, market.ratings
    row = design.products.get_indexer(market.products)[np.unique(ratings.product, return_inverse=True)[1]]
    for name, codes in design.codes.items():
        sittings, people = (
            np.abs(centred(unit[row >= 0], codes[row[row >= 0]].astype(float))).max() > 1e-9
            for unit in (ratings.sitting, ratings.consumer)
        )
        if not people:
            yield f"Each person met one level of {name}, so its effect is fair only if they were assigned at random."
        elif not sittings:
            yield f"The level of {name} changed only between sessions, so its effect may be that of the day."
    if tangled := [name for name, effect in model.factors.items() if not effect.measured]:
        yield f"The levels of {in_words(tangled)} are confounded with other factors. Unmark one."


def sentences(model: FactorModel, unit: str) -> list[str]:
    """The finding, then its points. The factors come in the order that they have among the drivers."""
    found, missed = [], []
    for name, effect in sorted(
        model.factors.items(),
        key=lambda each: (-GRADES.index(grade(model.probabilities[each[0]])), -np.ptp(each[1].values)),
    ):
        if not effect.measured:
            continue
        levels, (span, half_width) = model.design.levels[name], effect.gap(effect.best, effect.worst)
        sentence = level_gap(name, levels[effect.best], levels[effect.worst], span, unit)
        if grade(model.probabilities[name]) != UNCLEAR:
            found.append(if_likely(sentence, model.probabilities[name]))
        elif effect.test.p < LEVEL:
            missed.append(
                f"{sentence[:-1]}, but the evidence is too weak to rely on (p = {effect.test.p:.2g})."
            )
        else:
            bound = f", but up to {amount(span + half_width, unit)} could have been missed" * bool(
                half_width >= 0
            )
            missed.append(f"No effect of {name} stands out{bound}.")
    interacting = [
        if_likely(f"The effect of {first} depends on the level of {second}.", probability)
        for (first, second), probability in model.interaction_probabilities.items()
        if grade(probability) != UNCLEAR
    ]
    none = [] if found else ["No design factor clearly moves the whole market's liking."]
    return [*none, *found, *interacting, *missed]


def notes(shared_cells: bool, grouped: bool, outside: pd.Index) -> tuple[str, ...]:
    left_out = f"Left out, as outside the design: {named(outside)}."
    applies = {NOTE: True, SHARED_CELLS: shared_cells, OF_GROUPS: grouped, left_out: len(outside)}
    return tuple(note for note, present in applies.items() if present)
