"""Where later ratings do not fit the questionnaire of the study that they were read under."""

from dataclasses import replace

import numpy as np
import pandas as pd

from palate.reading.notes import Note, Notes
from palate.reading.roles.plan import TablePlan
from palate.reading.vocabulary import fold
from palate.study.evident_scale import usual_ends
from palate.study.questionnaire import STATED
from palate.study.rating_scale import as_typed, other_scale
from palate.study.study import Study

FEWEST_PEOPLE, CLEARLY = (
    10,
    3,
)  # and the standard errors by which they must prefer what the study's people did not


def own_name(later: Study, aspect: str) -> str:
    """The later study's name for an aspect: the same but for its spelling, or else its main one."""
    return next((each for each in later.aspects if fold(each) == fold(aspect)), later.aspect())


def conflicts(study: Study, later: Study, aspect: str, plan: TablePlan | None, any_scale: bool) -> list[Note]:
    """The questions on the scale and the direction of the later ratings, where their own file states neither."""
    if plan is None or not (study.aspects and later.aspects):
        return []
    notes, question = replace(plan.notes, taken=[]), later.question(own := own_name(later, aspect))
    if not question.stated_scale and (mismatch := other_scale(study, aspect, later, own)):
        ends = (
            usual_ends(as_typed(later, own)),
            study.question(aspect).scale or usual_ends(as_typed(study, aspect)),
        )
        (notes.ask if any_scale else notes.require)(
            f"{mismatch} Which scale was it rated on? On another one, liking cannot be compared with the study's.",
            *(
                notes.remedy(f"{low:g} to {high:g}", scale=[f"{question.typed}={low:g}-{high:g}"])
                for low, high in dict.fromkeys(map(tuple, ends))
            ),
        )
    ask_if_reversed(study, later, aspect, notes)
    return notes.taken


def ask_if_reversed(study: Study, later: Study, aspect: str, notes: Notes) -> None:
    """Ask where the later people put the products in the opposite order, as they would on a reversed scale."""
    question = later.question(own := own_name(later, aspect))
    if question.best_by in STATED or not question.best:
        return
    means = _centred(study, aspect).groupby(study.rated(aspect)["product"].map(fold)).mean()
    rated = later.rated(own)
    expected = rated["product"].map(fold).map(means)
    expected -= expected.groupby([rated["consumer"], rated["session"]]).transform("mean")
    agreement = (_centred(later, own) * expected).groupby(rated["consumer"]).sum().loc[lambda each: each != 0]
    if (
        len(agreement) < FEWEST_PEOPLE
        or not agreement.mean() < -CLEARLY * agreement.std() / len(agreement) ** 0.5
    ):
        return
    if _centred(later, own).groupby(rated["product"]).transform("mean").corr(expected) < -np.sqrt(0.5):
        other = "high" if question.best == "low" else "low"
        notes.require(
            f'In "{own}", these people like least what the study\'s people liked most. It was read as the '
            "study was, with "
            f"the {question.best}est number as the best. Does this file run the other way?",
            notes.remedy(f"Yes, the {other}est is best", best={question.typed: other}),
            notes.remedy(f"No, the {question.best}est is best", best={question.typed: question.best}),
        )


def _centred(study: Study, aspect: str) -> pd.Series:
    rated = study.rated(aspect)
    return rated[aspect] - rated.groupby(["consumer", "session"])[aspect].transform("mean")
