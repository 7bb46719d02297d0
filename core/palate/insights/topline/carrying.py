"""Which question carries overall liking: its regression on the other likings, within people."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.reading.vocabulary import kind
from palate.stats.anova import effective_df
from palate.stats.significance import HIGH, LEVEL, LOW, margin, two_sided
from palate.study.questionnaire import Measure
from palate.study.study import Study

SLOPE = "Points of overall liking per point"
FEWEST_PEOPLE = 10


@dataclass(frozen=True, eq=False)
class Carrying:
    """`table` has each question's `SLOPE`, the others held fixed, steepest first. `level` are those not
    significantly below the first, and `explained` is the share of the variance within people."""

    overall: str
    table: pd.DataFrame
    level: list[str]
    explained: float


def parts_of_liking(study: Study) -> list[str]:
    """The aspects that may carry the first. Purchase intent follows from liking, and is no part of it."""
    return (
        []
        if study.ranked
        else [
            name
            for name in study.aspects[1:]
            if study.question(name).measure == Measure.LIKING and kind(name) not in ("intent", "overall")
        ]
    )


def carrying(study: Study) -> Carrying | None:
    """Least squares on deviations from each sitting's mean, with errors clustered by person.

    Returns:
        None where too few people answered all the questions, or one question repeats another.
    """
    overall, parts = study.aspect(), parts_of_liking(study)
    rows = study.ratings.dropna(subset=[overall, *parts])
    person, answers = pd.factorize(rows["consumer"])[0], rows[[overall, *parts]]
    if not parts or len(set(person)) < max(FEWEST_PEOPLE, 2 * len(parts)):
        return None
    sittings = answers.groupby([rows["consumer"], rows["session"]])
    weight = study.weight_of(rows)
    centre = sittings.transform("mean") if sittings.ngroups < len(rows) else np.average(answers, 0, weight)
    values = (answers - centre).to_numpy() * np.sqrt(weight)[:, None]
    y, x, people = values[:, 0], values[:, 1:], person.max() + 1
    if np.linalg.matrix_rank(x) < len(parts) or not y.any():
        return None
    bread = np.linalg.inv(x.T @ x)
    slopes = bread @ x.T @ y
    scores = pd.DataFrame(x * (y - x @ slopes)[:, None]).groupby(person).sum().to_numpy() @ bread
    covariance = scores.T @ scores * people / (people - 1)
    own, first = np.diag(covariance), int(slopes.argmax())
    df = effective_df(people - 1, person, weight)
    half_width = margin(np.sqrt(own), df)
    gaps = (slopes[first] - slopes) / np.sqrt(np.maximum(own + own[first] - 2 * covariance[first], 1e-24))
    table = pd.DataFrame(
        {SLOPE: slopes, LOW: slopes - half_width, HIGH: slopes + half_width}, pd.Index(parts, name="Question")
    )
    level = table.index[two_sided(gaps, df) * max(len(parts) - 1, 1) >= LEVEL]
    table = table.sort_values(SLOPE, ascending=False, kind="stable")
    explained = 1 - float(np.sum((y - x @ slopes) ** 2) / (y @ y))
    return Carrying(overall, table, [name for name in table.index if name in level], explained)
