"""What does each column mean, and what was left out?"""

from collections.abc import Iterable

import pandas as pd

from palate.insights.phrasing import capitalised
from palate.study.questionnaire import ANSWERS, Evidence, LeftOut, Measure, Question
from palate.study.study import Study

MEASURES = {
    Measure.LIKING: "Liking",
    Measure.INTENT: "Purchase intent",
    Measure.JAR: "JAR",
    Measure.CATA: "CATA term",
    Measure.INTENSITY: "Intensity",
    Measure.IDEAL: "Ideal",
    Measure.OTHER: "Something else",
}
EVIDENCE = {
    Evidence.USER: "you said so",
    Evidence.LABELS: "from its labels",
    Evidence.HEADING: "from its heading",
    Evidence.STUDY: "as in the study",
    Evidence.LAYOUT: "from the layout",
    Evidence.ASSUMED: "assumed",
}


def tables(study: Study) -> dict[str, pd.DataFrame]:
    return {
        "Questionnaire": meanings(study.questionnaire.measuring(*ANSWERS)),
        "Left out": left_out(study.left_out),
    }


def meanings(questions: Iterable[Question]) -> pd.DataFrame:
    """A row for each answer, with how each part of it is known."""
    rows = [
        (
            each.column,
            f"{MEASURES[each.measure]}{', as ranks' * each.ranks} ({EVIDENCE[each.known_by]})",
            f"{each.scale[0]:g} to {each.scale[1]:g} ({EVIDENCE[each.scale_by]})" if each.scale else "",
            f"The {each.best}est ({EVIDENCE[each.best_by]})" if each.best else "",
            ", ".join(each.gaps),
        )
        for each in questions
    ]
    table = pd.DataFrame(rows, columns=["Question", "Measures", "Scale", "Liked most", "No answer"])
    return table.loc[:, table.ne("").any()]


def left_out(parts: Iterable[LeftOut]) -> pd.DataFrame:
    rows = [
        (
            capitalised(each.what) if each.part == "lines" else f"{each.part.capitalize()} {each.what}",
            each.table,
            capitalised(each.why),
        )
        for each in parts
    ]
    return pd.DataFrame(rows, columns=["What", "Table", "Why"])
