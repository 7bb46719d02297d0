"""The sentences on individuals, and the columns that they are read from."""

import numpy as np
import pandas as pd

from palate.errors import counted
from palate.insights.phrasing import named
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LOW

POOLED = "Pooled, unseen (% wrong)"
UNSEEN = "Own ranker, unseen (% wrong)"
SEEN = "Own ranker, seen pairs (% wrong)"


def people_finding(fitted: Fitted) -> str:
    own, pooled = fitted.accuracy.models["personal"], fitted.accuracy.models["pooled"]
    if fitted.accuracy.held_out == "consumers" or np.isnan(own.margin):
        return (
            "People rated too few products to test their own rankers, so take each ranking as a rough guide."
        )
    return (
        f"A ranker trained on one person alone gets {own.percent:.0f}% of their unseen pairs wrong; "
        f"the pooled model, which borrows from everyone, gets {pooled.percent:.0f}% wrong."
    )


def person_sentence(people: pd.DataFrame, consumer: str) -> str:
    """Say how well one person's taste is known, from their row of `people_table`."""
    row = people[people["Consumer"] == consumer].iloc[0]
    if not row["Judgments"]:
        return f"Consumer {consumer} never rated one product above another, and is given the shared taste."
    made = (
        f"Consumer {consumer} gave {counted(row['Ratings'], 'rating')}, which make "
        f"{counted(row['Judgments'], 'judgment')}."
    )
    fit = f"Their own ranker gets {row[SEEN]:.0f}% of those wrong"
    if not np.isnan(row[UNSEEN]):
        fit += (
            f", and {row[UNSEEN]:.0f}% of unseen pairs, where the pooled model gets {row[POOLED]:.0f}% wrong"
        )
    return f"{made} {fit}."


def ranking_sentence(ranked: pd.DataFrame, consumer: str) -> str:
    """Name one person's best and worst products, from their `ranking`."""
    best, worst = ranked.iloc[0], ranked.iloc[-1]
    sure = "" if best[LOW] > worst[HIGH] else ", but their ratings leave even that in doubt"
    return (
        f"Consumer {consumer} is expected to like {named(best['Product'])} most "
        f"and {named(worst['Product'])} least{sure}."
    )


def disagreement_note(judgments: float, judged_once: float) -> str:
    """The papers' figure, where enough pairs were judged twice for it to mean something."""
    if judged_once > 50:
        return (
            "Most pairs of products were judged only once, so people's judgments cannot be set against each "
            "other directly."
        )
    return (
        f"In the ratings themselves, noise included, {judgments:.0f}% of judgments go against the "
        "majority for their pair of products."
    )


def disagreement_finding(fitted: Fitted, tastes: float) -> str:
    return (
        f"Two people would order two products differently about {tastes:.0f}% of the time, rating noise "
        "aside; unrelated tastes would give 50%."
        if fitted.evidence.tastes_differ and not fitted.evidence.by_demographic
        else "Person by person, ratings are not shown to disagree more than noise can explain."
    )
