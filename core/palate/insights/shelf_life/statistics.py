"""The age at which people reject a product (Hough and others, 2003), and that at which its scores have changed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from palate.arrays import Floats
from palate.findings.grades import probability_of_effect
from palate.memo import once
from palate.stats import cluster_robust
from palate.stats.significance import LEVEL, exact_interval, holm, kish, margin, two_sided
from palate.stats.two_way import centred, two_way
from palate.stats.weibull import Weibull, fit_weibull
from palate.study.questionnaire import Measure
from palate.study.study import Study

SHARES = (0.25, 0.5)
FRESH = 0.1
"""The youngest sample counts as the fresh one up to this share of the oldest one's age."""
NEAR = 1.25
"""An estimate is right if the truth is within this factor of it."""
MISFIT, DRAWS = 0.01, 4000
Z = float(special.ndtri(1 - LEVEL / 2))


@dataclass(frozen=True)
class Life:
    """An age with its 95% interval. None of the three lies beyond the oldest sample: NaN stands for any that would.

    Attributes:
        beyond: the age is not reached within the test. Otherwise a NaN `time` lies somewhere from `low` to `high`.
        probability: that this is right.
    """

    time: float
    low: float
    high: float
    beyond: bool
    probability: float


@dataclass(frozen=True, eq=False)
class Rejection:
    """One product. Each person who counts rejects it `after` one age and `by` another.

    Attributes:
        seen: by age, the share of them who said no, and their effective number.
        left_out, wavering: how many rejected the fresh sample, and how many accepted one older than one they rejected.
    """

    people: pd.Index
    after: Floats
    by: Floats
    weight: Floats
    seen: pd.DataFrame
    oldest: float
    left_out: int
    wavering: int

    @cached_property
    def fit(self) -> Weibull | None:
        return (
            fit_weibull(self.after, self.by, self.weight)
            if len(self.after) >= cluster_robust.FEWEST_PEOPLE
            else None
        )

    def life(self, share: float) -> Life:
        low, high = self._bracket(share)
        if self.fit is None:
            beyond = bool(len(self.after)) and self._share(self.after < self.oldest)[0] < share * kish(
                self.weight
            )
            return Life(np.nan, low, high, beyond, self._outlasts(share) if beyond else np.nan)
        centre, error = self.fit.log_quantile(share)
        least, time, most = np.exp(np.minimum(centre + Z * error * np.array([-1, 0, 1]), 100))
        if time > self.oldest:
            chance = max(special.ndtr((centre - np.log(self.oldest)) / error), self._outlasts(share))
            return Life(np.nan, max(min(least, self.oldest), low), np.nan, True, chance)
        near = 2 * special.ndtr(np.log(NEAR) / error) - 1
        return Life(time, least, most if most <= self.oldest else np.nan, False, near)

    def at(self, z: Floats) -> Floats:
        """Plausible ages by which the first of `SHARES` reject it, for standard normal draws."""
        if self.fit:
            centre, error = self.fit.log_quantile(SHARES[0])
            return np.exp(np.minimum(centre + error * z, np.log(self.oldest)))
        (low, high), within = self._bracket(SHARES[0]), max(1 - self._outlasts(SHARES[0]), 1e-9)
        share = special.ndtr(z) / within
        return np.where(share < 1, low + share * (np.fmin(high, self.oldest) - low), self.oldest)

    @property
    def misfit(self) -> float | None:
        """An age by which clearly more have rejected it than the curve says, or clearly fewer can have."""
        ages = self.seen.index.to_numpy(float)
        for age, share in zip(ages, self.fit.failed(ages) if self.fit else (), strict=False):
            least, most = (self._share(rows) for rows in (self.by <= age, self.after < age))
            if not exact_interval(*least, MISFIT)[0] <= share <= exact_interval(*most, MISFIT)[1]:
                return float(age)
        return None

    def _share(self, rows: np.ndarray) -> tuple[float, float]:
        """The effective number of these people, and of all."""
        size = kish(self.weight)
        return size * self.weight[rows].sum() / self.weight.sum(), size

    def _outlasts(self, share: float) -> float:
        """The chance that fewer than this share reject even the oldest sample, without any model."""
        if not len(self.after):
            return 0.0
        hits, size = self._share(self.after < self.oldest)
        return float(special.betainc(hits + 1, size - hits + 1, share))

    def _bracket(self, share: float) -> tuple[float, float]:
        """The tasted ages between which the share is reached, without any model."""
        ages = self.seen.index
        before = [age for age in ages if exact_interval(*self._share(self.after < age))[1] < share]
        since = [age for age in ages if exact_interval(*self._share(self.by <= age))[0] > share]
        return max(before, default=0.0), min(since, default=np.nan)


def unit_of(study: Study) -> str:
    """The name of the column of ages, such as `days`."""
    return study.questionnaire.columns(Measure.AGE)[0]


def _by_product(study: Study, column: str) -> dict[str, pd.DataFrame]:
    rows = study.ratings.dropna(subset=column)
    table = pd.DataFrame(
        {
            "person": rows["consumer"],
            "age": rows[unit_of(study)],
            "value": rows[column],
            "weight": study.weight_of(rows),
        }
    )
    groups = dict(list(table.groupby(rows["product"])))
    return {name: groups[name] for name in study.products.index if name in groups}


@once
def rejections(study: Study) -> dict[str, Rejection]:
    """By product. Empty where nobody was asked to accept or reject."""
    columns = study.questionnaire.columns(Measure.ACCEPTANCE)
    return (
        {name: _rejection(rows) for name, rows in _by_product(study, columns[0]).items()} if columns else {}
    )


def _rejection(rows: pd.DataFrame) -> Rejection:
    youngest, oldest = rows["age"].min(), rows["age"].max()
    fresh = (rows["age"] == youngest) & (youngest <= FRESH * oldest)
    fussy = rows["person"][fresh & (rows["value"] == 0)].unique()
    rows = rows[~rows["person"].isin(fussy)]
    age, no, person = rows["age"], rows["value"] == 0, rows["person"]
    first_no = age.where(no, np.inf).groupby(person).transform("min")
    last_yes = age.where(~no, -np.inf).groupby(person).transform("max")
    after = age.where(age < first_no, 0).groupby(person).max().to_numpy()
    by = age.where(age > last_yes, np.inf).groupby(person).min().to_numpy()
    weight, weights = rows["weight"], rows["weight"].groupby(age).sum()
    seen = pd.DataFrame(
        {"share": (weight * no).groupby(age).sum() / weights, "people": person.groupby(age).nunique()}
    )
    wavering = person[first_no < last_yes].nunique()
    return Rejection(
        pd.Index(sorted(set(person))),
        after,
        by,
        weight.groupby(person).first().to_numpy(),
        seen,
        oldest,
        len(fussy),
        wavering,
    )


def chance_of_longest(found: dict[str, Rejection], best: str) -> float:
    """That it keeps longer than every other, within the ages at which all were tasted.

    Products may well keep equally long, so this rests on its test against the nearest rival, within people.
    """
    pulls = {
        name: pd.Series(each.fit.influence_on(SHARES[0]) if each.fit else 0.0, each.people)
        for name, each in found.items()
    }
    correlation = np.eye(len(found)) + pd.DataFrame(pulls).fillna(0).corr().fillna(0).to_numpy() * (
        1 - np.eye(len(found))
    )
    z = np.random.default_rng(0).multivariate_normal(
        np.zeros(len(found)), correlation, DRAWS, check_valid="ignore"
    )
    oldest = min(each.oldest for each in found.values()) * (1 - 1e-9)
    draws = {
        name: np.minimum(each.at(own), oldest) for (name, each), own in zip(found.items(), z.T, strict=True)
    }
    behind = max(float(np.mean(draws[best] <= each)) for name, each in draws.items() if name != best)
    return min(probability_of_effect(2 * max(behind, 0.5 / DRAWS)), 1 - behind)


@dataclass(frozen=True, eq=False)
class Trend:
    """How one product's score moves from its youngest sample.

    Attributes:
        means: by age, the change in points, within people where they tasted several ages.
        change, error: by age, the fitted change and its standard error: a line, unless it is `bent`.
        p: that nothing changes, corrected for the number of trends.
        liked: only a fall counts.
    """

    product: str
    attribute: str
    liked: bool
    means: pd.Series
    change: Floats
    error: Floats
    df: float
    bent: bool
    p: float

    @property
    def ages(self) -> Floats:
        return self.means.index.to_numpy(float)

    @property
    def largest(self) -> float:
        return float(self.change[np.abs(self.change).argmax()])

    @property
    def _loss(self) -> Floats:
        return self.change * (-1 if self.liked or self.largest < 0 else 1)

    def outlasting(self, limit: float) -> Life:
        """The claim that it stays within the limit for the whole test."""
        low = self._reaches(self._loss + margin(self.error, self.df), limit)
        chance = 1 - max(self._reached_by(age, limit) for age in self.ages)
        return Life(np.nan, np.fmin(low, self.ages[-1]), np.nan, True, chance)

    def life(self, limit: float) -> Life:
        loss, half = self._loss, margin(self.error, self.df)
        time, low, high = (self._reaches(each, limit) for each in (loss, loss + half, loss - half))
        if np.isnan(time):
            return self.outlasting(limit)
        near = self._reached_by(time * NEAR, limit) - self._reached_by(time / NEAR, limit)
        return Life(time, low, high, False, max(near, 0))

    def _reached_by(self, age: float, limit: float) -> float:
        loss, error = (np.interp(age, self.ages, each) for each in (self._loss, self.error))
        return float(special.stdtr(self.df, (loss - limit) / max(error, 1e-12)))

    def _reaches(self, loss: Floats, limit: float) -> float:
        if not (at := int(np.argmax(loss >= limit))):
            return np.nan
        return float(np.interp(limit, loss[at - 1 : at + 1], self.ages[at - 1 : at + 1]))


@once
def trends(study: Study) -> list[Trend]:
    """Of every product and score that enough people gave at two ages."""
    found = [
        trend
        for name in study.questionnaire.columns(Measure.OTHER, Measure.INTENSITY)
        for product, rows in _by_product(study, name).items()
        if (trend := _trend(product, name, name in study.questionnaire.liked, rows))
    ]
    corrected = holm(np.array([each.p for each in found]))
    return [replace(each, p=p) for each, p in zip(found, corrected, strict=True)]


def _trend(product: str, name: str, liked: bool, rows: pd.DataFrame) -> Trend | None:
    person, (step, ages) = pd.factorize(rows["person"])[0], np.unique(rows["age"], return_inverse=True)[::-1]
    age, value, weight = (rows[each].to_numpy(float) for each in ("age", "value", "weight"))
    within = rows.groupby("person")["age"].nunique().median() > 1
    group = person * within

    def effect(
        of: Floats, on: Floats = value, among: np.ndarray | slice = slice(None)
    ) -> tuple[float, float, float]:
        return cluster_robust.difference(of[among], on[among], group[among], person[among], weight[among])

    slope, error, df = effect(age) if len(ages) > 1 else (np.nan,) * 3
    if np.isnan(error):
        return None
    since, p = ages - ages[0], float(two_sided(np.array(slope / max(error, 1e-12)), df))
    means = two_way(group, step, value, weight).effects
    straight = Trend(
        product, name, liked, pd.Series(means - means[0], ages), slope * since, error * since, df, False, p
    )
    if len(ages) < 3:
        return straight
    bend, doubt, bend_df = effect(
        centred(group, age**2, weight) - effect(age, age**2)[0] * centred(group, age, weight)
    )
    if not (p_bend := float(two_sided(np.array(bend / max(doubt, 1e-12)), bend_df))) < MISFIT:
        return straight
    gaps, errors, dfs = np.transpose(
        [effect((step == at) * 1.0, among=np.isin(step, [0, at])) for at in range(1, len(ages))]
    )
    if np.isnan(errors).any():
        return straight
    either = min(2 * min(p, p_bend), 1)
    return replace(straight, change=np.r_[0, gaps], error=np.r_[0, errors], df=dfs.min(), bent=True, p=either)
