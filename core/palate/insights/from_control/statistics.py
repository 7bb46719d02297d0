"""Each sample against the blind control that was served with it. Assessors are blocks."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from palate.findings.grades import FAIL, PASS, UNSETTLED, probability_of_effect
from palate.insights.liking import Liking, mean_answers
from palate.memo import once
from palate.stats.dunnett import MOST_DRAWS, dunnett
from palate.stats.significance import LEVEL, false_discovery_rates
from palate.study.questionnaire import Measure
from palate.study.study import Study

COLUMNS = [
    "product",
    "date",
    "people",
    "mean",
    "control",
    "difference",
    "error",
    "df",
    "low",
    "high",
    "p",
    "probability",
]
BACKWARDS = 0.005
"""How often a sound study may be taken for one whose scale runs the other way, however many dates it has."""
_DATE = re.compile(r"\d{1,4}[-./ ]\w{1,9}[-./ ]\d{2,4}")


@dataclass(frozen=True, eq=False)
class FromControl:
    """Every sample's difference from the control.

    Attributes:
        table: `COLUMNS`, for each sample on each date. `date` is empty where the test has none. `low` and `high` are
            Dunnett's bounds, so they leave out 0 just where `p` is significant. `probability` is that of a difference.
            A sample that met no control, or too few people, has no `p`.
        sides: 2 where the scale has negative points, so that a sample can differ in either direction.
    """

    table: pd.DataFrame
    sides: int

    @property
    def dates(self) -> list[str]:
        return [date for date in self.table["date"].unique() if date]

    @property
    def differs(self) -> pd.Series:
        return self.table["p"] < LEVEL

    @property
    def backwards(self) -> pd.Series:
        """Scored as clearly less different than the control is from itself, which no true sample can be."""
        rows = self.table
        p = special.stdtr(rows["df"], rows["difference"] / rows["error"])
        return (p < BACKWARDS / len(rows)) & (self.sides == 1)

    def verdicts(self, tolerance: float) -> pd.Series:
        """A sample passes when its whole interval lies within the tolerance, and never for want of evidence."""
        low, high = self.table["low"], self.table["high"]
        under = low > -tolerance if self.sides == 2 else not self.backwards.any()
        beyond = (low > tolerance) | ((high < -tolerance) & (self.sides == 2))
        return pd.Series(np.select([(high < tolerance) & under, beyond], [PASS, FAIL], UNSETTLED))

    def probability_within(self, tolerance: float) -> pd.Series:
        rows = self.table
        below, above = (
            special.stdtr(rows["df"], (tolerance - sign * rows["difference"]) / rows["error"])
            for sign in (1, -1)
        )
        return below + (above - 1) * (self.sides == 2)


def score_of(study: Study) -> str:
    return study.questionnaire.columns(Measure.DIFFERENCE)[0]


@once
def from_control(study: Study) -> FromControl:
    """Sessions that are dates are tests of their own, so that a bad day is not averaged away. Others are replicates."""
    score = score_of(study)
    ratings = study.ratings.dropna(subset=score)
    sides, dates = 1 + bool(ratings[score].min() < 0), _dates(ratings["session"])
    tests = (
        {date: replace(study, ratings=rows) for date, rows in ratings.groupby("session")}
        if dates
        else {"": study}
    )
    draws = max(MOST_DRAWS // len(tests), 5000)
    tables = [
        _test(mean_answers(tests[date], score), study.roles.control, sides, draws).assign(date=date)
        for date in dates or [""]
    ]
    table = pd.concat(tables, ignore_index=True).reindex(columns=COLUMNS)
    if dates and len(p := table["p"].dropna()):
        # No date's prior knows how many dates were searched. Sellke's (2001) bound on the q-values does.
        bound = pd.Series(false_discovery_rates(p.to_numpy()), p.index).map(probability_of_effect)
        table["probability"] = table["probability"].clip(upper=bound)
    return FromControl(table, sides)


def _dates(sessions: pd.Series) -> list[str]:
    """In order of time where day and month cannot be taken for each other, and else as they stand."""
    labels = pd.Series(sessions.unique())
    if len(labels) < 2 or not all(map(_DATE.match, labels)):
        return []
    days = labels.str.replace(r"[./ ]", "-", regex=True)
    forms = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%d-%b-%Y", "%d-%b-%y")
    readings = (pd.to_datetime(days, format=form, errors="coerce") for form in forms)
    orders = {tuple(labels.iloc[each.argsort()]) for each in readings if each.notna().all()}
    return list(orders.pop() if len(orders) == 1 else labels)


def _test(estimate: Liking, control: str | None, sides: int, draws: int) -> pd.DataFrame:
    fit = estimate.adjusted
    table = pd.DataFrame(
        {"product": estimate.products, "people": estimate.people.to_numpy(), "mean": fit.means}
    )
    if control not in estimate.products:
        return table
    at = list(estimate.products).index(control)
    # Where each person had one sample, people are all that there is to compare.
    linked = (fit.block == fit.block[at]) | (estimate.ratings.sitting_sizes.max() == 1)
    rows, matrix = np.flatnonzero(linked & (estimate.products != control)), fit.pooled.matrix
    gaps = fit.means[rows] - fit.means[at]
    table = table.join(pd.DataFrame({"control": fit.means[at], "difference": gaps}, rows))
    covariance = (matrix - matrix[at] - matrix[:, [at]] + matrix[at, at])[np.ix_(rows, rows)]
    if len(rows) and estimate.testable and (np.diag(covariance) > 1e-12).all():
        errors = np.sqrt(np.diag(covariance))
        p, critical = dunnett(gaps / errors, covariance, fit.pooled.df, sides, draws)
        above = (estimate.draws[:, rows] > estimate.draws[:, [at]]).mean(axis=0)
        found = {
            "error": errors,
            "df": fit.pooled.df,
            "low": gaps - critical * errors,
            "high": gaps + critical * errors,
        }
        table = table.join(
            pd.DataFrame(found | {"p": p, "probability": np.where(gaps > 0, above, 1 - above)}, rows)
        )
    return table.drop(index=at)
