"""TDS, TCATA and time-intensity: mean curves, their peaks and areas, and paired tests that allow for all the times."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from palate.arrays import Floats, Ints
from palate.memo import once
from palate.stats.significance import LEVEL, ratio
from palate.study.build import build_study
from palate.study.questionnaire import Measure
from palate.study.study import EXPERT_KEYS, KEYS, Study

MOST_TIMES, FLIPS = 121, 1999
SHOWN = 0.003
"""The p-value under which a difference has the top grade."""
ENDED = 0.1
"""A curve that stops under this share of its peak has ended, and is 0 from then on."""
FEATURES = ("peak", "time to peak", "area")


@dataclass(frozen=True, eq=False)
class Curves:
    """`values` are evaluations by attributes by times: 1 or 0, or an intensity with NaN outside its record."""

    measure: Measure
    products: pd.Index
    attributes: pd.Index
    times: Floats
    values: Floats
    person: Ints
    product: Ints
    weight: Floats
    """By person."""

    @property
    def ticks(self) -> bool:
        return self.measure != Measure.INTENSITY

    @cached_property
    def means(self) -> Floats:
        """Products by attributes by times: the percent of evaluations, or the mean intensity."""
        weights = (self.product == np.arange(len(self.products))[:, None]) * self.weight[self.person]
        totals, counts = (
            np.tensordot(weights, each, 1) for each in (np.nan_to_num(self.values), np.isfinite(self.values))
        )
        return ratio(totals, counts) * (100 if self.ticks else 1)

    @cached_property
    def lines(self) -> tuple[Floats, Floats]:
        """Products by times, in percent: chance, and 1.645 standard errors above it (Pineau and others, 2009).

        For TCATA, chance spreads the ticks of that moment evenly over the attributes.
        """
        weight = self.weight[self.person]
        sizes = (np.bincount(self.product, weight) ** 2 / np.bincount(self.product, weight**2))[:, None]
        even = self.means.mean(axis=1) / 100
        chance = np.full(even.shape, 1 / len(self.attributes)) if self.measure == Measure.DOMINANT else even
        return 100 * chance, 100 * (
            chance + special.ndtri(1 - LEVEL) * np.sqrt(chance * (1 - chance) / sizes)
        )

    @property
    def above(self) -> np.ndarray:
        return self.means > self.lines[1][:, None] + 1e-9

    @cached_property
    def _by_person(self) -> Floats:
        """People by products by cells, with replicates averaged."""
        cell = self.person * len(self.products) + self.product
        means = pd.DataFrame(self.values.reshape(len(cell), -1)).groupby(cell).mean()
        table = means.reindex(range(len(self.weight) * len(self.products))).to_numpy(np.float32)
        return table.reshape(len(self.weight), len(self.products), -1)

    @cached_property
    def differences(self) -> dict[tuple[str, str], "Difference"]:
        """Of each pair that can be compared, the clearest first."""
        signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), (FLIPS, len(self.weight)))
        found = {
            (self.products[one], self.products[other]): self._difference(one, other, signs)
            for one, other in combinations(range(len(self.products)), 2)
        }
        everywhere = np.max([each.by_chance for each in found.values()], axis=0) if found else signs[:, 0]
        found = {pair: replace(each, anywhere=everywhere) for pair, each in found.items()}
        return dict(sorted(found.items(), key=lambda item: item[1].rank()))

    def _difference(self, one: int, other: int, signs: Floats) -> "Difference":
        first, second = self._by_person[:, one], self._by_person[:, other]
        had = [np.isfinite(each).any(axis=1) for each in (first, second)]
        if paired := bool(2 * (had[0] & had[1]).sum() >= min(map(np.count_nonzero, had))):
            gaps = (first - second) * self.weight[:, None]
            gap, parts = ratio(np.nansum(gaps, axis=0), self.weight @ np.isfinite(gaps)), np.nan_to_num(gaps)
        else:  # each person's part in the difference of two means, about their common mean
            shares = [
                np.nan_to_num(
                    ratio(np.isfinite(each) * self.weight[:, None], self.weight @ np.isfinite(each))
                )
                for each in (first, second)
            ]
            own = [
                np.sum(share * np.nan_to_num(each), axis=0)
                for share, each in zip(shares, (first, second), strict=True)
            ]
            common = np.average(own, axis=0, weights=list(map(np.count_nonzero, had)))
            parts = shares[0] * np.nan_to_num(first - common) - shares[1] * np.nan_to_num(second - common)
            gap = own[0] - own[1]
        used = had[0] & had[1] if paired else had[0] | had[1]
        parts = (parts[used] / np.maximum(np.sqrt(np.sum(parts**2, axis=0)), 1e-9)).astype(np.float32)
        shape, null = self.means.shape[1:], signs[:, used] @ parts
        largest = np.maximum(null.max(axis=1), -null.min(axis=1))
        return Difference(
            gap.reshape(shape) * (100 if self.ticks else 1),
            parts.sum(axis=0).reshape(shape),
            largest,
            largest,
            paired,
        )

    @property
    def feature_names(self) -> list[str]:
        """The `FEATURES` of each attribute in turn."""
        several = len(self.attributes) > 1
        return [feature + f" of {name}" * several for name in self.attributes for feature in FEATURES]

    def features(self, curves: Floats) -> Floats:
        """The `FEATURES`, in a last axis in place of the times. A flat curve has no time to peak."""
        known, height = np.isfinite(curves), np.nan_to_num(curves, nan=-np.inf)
        peak = np.where(known.any(axis=-1), height.max(axis=-1), np.nan)
        area = np.nansum(np.diff(self.times) * (curves[..., 1:] + curves[..., :-1]) / 2, axis=-1)
        return np.stack(
            [peak, np.where(peak > 0, self.times[height.round(9).argmax(axis=-1)], np.nan), area + 0 * peak],
            axis=-1,
        )


@dataclass(frozen=True, eq=False)
class Difference:
    """One product less another, as attributes by times.

    Attributes:
        by_chance: the largest `z` over all attributes and times, each time that people's two answers are swapped at
            random. `anywhere` is the largest of those over all pairs.
        paired: most people had both, so each is set against herself.
    """

    gap: Floats
    z: Floats
    by_chance: Floats
    anywhere: Floats
    paired: bool

    def rank(self, cells: tuple[int, slice] | slice = slice(None)) -> tuple[float, float]:
        """Lowest for the surest of all pairs and, among those that are shown, for the largest and longest."""
        size = np.nansum(np.abs(self.gap[cells]) * (self.p()[cells] < LEVEL))
        return max(float(self.p(all_pairs=True)[cells].min()), SHOWN), -float(size)

    def p(self, all_pairs: bool = False) -> Floats:
        null = np.sort(self.anywhere if all_pairs else self.by_chance)
        return (1 + len(null) - np.searchsorted(null, np.abs(self.z) - 1e-4)) / (1 + len(null))


def _grid(times: Floats, shared: bool) -> Floats:
    """The times themselves where all share a few, and else round steps from the start to the end."""
    if shared and len(times) <= MOST_TIMES:
        return times
    start, whole = times[0] * shared, not (times % 1).any()
    steps = np.outer(10.0 ** np.arange(0 if whole else -3, 12), [1, 2, 5]).ravel()
    step = steps[np.argmax(steps * (MOST_TIMES - 1) >= times[-1] - start)]
    return (start + step * np.arange(np.floor((times[-1] - start) / step + 1e-9) + 1)).round(6)


@once
def _records(study: Study) -> tuple[Measure, list[str], pd.DataFrame, list[np.ndarray]]:
    """The measure, the attributes, the ratings in order of time, and the rows of each evaluation."""
    asked = study.questionnaire.measuring(Measure.DOMINANT, Measure.PRESENT, Measure.INTENSITY)
    rows = study.ratings.rename(columns={study.questionnaire.columns(Measure.TIME)[0]: "time"}).sort_values(
        [*KEYS, "time"]
    )
    starts = np.flatnonzero(~rows.duplicated(KEYS))
    return asked[0].measure, [each.column for each in asked], rows, np.split(np.arange(len(rows)), starts[1:])


@once
def curves(study: Study) -> Curves:
    measure, attributes, rows, evaluations = _records(study)
    time, said = rows["time"].to_numpy(), rows[attributes].to_numpy()
    distinct = np.unique(time)
    times = _grid(distinct, len(rows) >= 0.6 * len(distinct) * len(evaluations))
    values = np.empty((len(evaluations), len(attributes), len(times)))
    for at, own in enumerate(evaluations):
        if measure == Measure.INTENSITY:
            values[at] = [_interpolated(times, time[own], each) for each in said[own].T]
        else:
            latest = np.searchsorted(time[own], times + 1e-9) - 1
            values[at] = (said[own][latest] * (latest >= 0)[:, None]).T
    first = rows.iloc[[own[0] for own in evaluations]]
    person, people = pd.factorize(first["consumer"])
    products = study.tasted.rename("Product")
    product = products.get_indexer(pd.Index(first["product"]))
    return Curves(
        measure,
        products,
        pd.Index(attributes, name="Attribute"),
        times,
        values,
        person,
        product,
        study.weight[people].to_numpy(),
    )


def _interpolated(times: Floats, own: Floats, values: Floats) -> Floats:
    if (known := np.isfinite(values)).all() and np.array_equal(times, own):
        return values
    if not known.any():
        return np.full(len(times), np.nan)
    ends = [0 if each <= ENDED * values[known].max() else np.nan for each in values[known][[0, -1]]]
    return np.interp(times, own[known], values[known], *ends)


@once
def features_as_profile(study: Study) -> Study:
    """Each time-intensity curve's own `FEATURES`, at its own times, as the scores of a profile."""
    found, (_, attributes, rows, evaluations) = curves(study), _records(study)
    time, said = rows["time"].to_numpy(), rows[attributes].to_numpy()
    alike: dict[bytes, list[int]] = {}
    for at, own in enumerate(evaluations):
        alike.setdefault(time[own].tobytes(), []).append(at)
    scores = np.empty((len(evaluations), len(attributes) * len(FEATURES)))
    for places in alike.values():
        times = time[evaluations[places[0]]]
        whole = [[_interpolated(times, times, each) for each in said[evaluations[at]].T] for at in places]
        scores[places] = replace(found, times=times).features(np.array(whole)).reshape(len(places), -1)
    keys = rows.iloc[[own[0] for own in evaluations]][KEYS].set_axis(EXPERT_KEYS, axis=1)
    table = pd.concat(
        [
            keys.reset_index(drop=True),
            pd.DataFrame(scores, columns=found.feature_names).dropna(axis=1, how="all"),
        ],
        axis=1,
    )
    return replace(build_study(None, experts=table), letters=study.letters)
