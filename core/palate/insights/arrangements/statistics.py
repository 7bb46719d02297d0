"""Sorting and napping. Each person's arrangement gives distances between the products, and the map is of their mean.

Where everyone arranged every product, that is multiple correspondence analysis for a sorting, and multiple factor
analysis of centred coordinates for a napping. Otherwise a distance is the mean over those who had both products.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from palate.arrays import Floats
from palate.memo import once
from palate.stats.ordination import bootstrap_ellipses, classical_scaling, resampled
from palate.stats.significance import LEVEL, holm, ratio
from palate.study.questionnaire import Measure
from palate.study.study import Study

SHUFFLES, MOST_SHUFFLED, FEWEST_PRODUCTS = 999, 200, 3


@dataclass(frozen=True, eq=False)
class Arrangements:
    """Arrays are people by pairs of products, with NaN where someone lacked one of the two.

    Attributes:
        squares: the squared distances, on the scale on which each person counts alike.
        closeness: of a sorting, 1 for one group. Of a napping, less the distance over the person's mean one.
    """

    people: pd.Index
    products: pd.Index
    weight: Floats
    squares: Floats
    closeness: Floats
    sorted: bool

    @property
    def pairs(self) -> tuple[np.ndarray, ...]:
        return np.triu_indices(len(self.products), 1)

    def square(self, values: Floats, diagonal: float = 0) -> Floats:
        """From pairs, in the last axis, to products by products."""
        table = np.full((*values.shape[:-1], len(self.products), len(self.products)), diagonal, float)
        table[..., self.pairs[0], self.pairs[1]] = table[..., self.pairs[1], self.pairs[0]] = values
        return table

    def mean(self, values: Floats, weight: Floats | None = None) -> Floats:
        weight = self.weight if weight is None else weight
        return ratio(weight @ np.nan_to_num(values), weight @ np.isfinite(values))

    def _scaling(self, weight: Floats) -> tuple[Floats, Floats]:
        squares = self.mean(self.squares, weight)
        return classical_scaling(self.square(np.where(np.isnan(squares), np.nanmean(self.squares), squares)))

    @cached_property
    def _axes(self) -> tuple[Floats, Floats]:
        places, values = self._scaling(self.weight)
        turned = np.sign(places[np.abs(places).round(9).argmax(axis=0), np.arange(len(values))])
        return places * turned, values

    @property
    def _size(self) -> float:
        """MCA takes the mean over people, and MFA their sum."""
        return 1 if self.sorted else len(self.people)

    @property
    def eigenvalues(self) -> Floats:
        return self._axes[1] * self._size

    @property
    def shown(self) -> list[float]:
        """The percent on each axis of the plane."""
        return [
            100 * float(each) for each in np.nan_to_num(ratio(self.eigenvalues[:2], self.eigenvalues.sum()))
        ]

    @property
    def places(self) -> pd.DataFrame:
        return pd.DataFrame(self._axes[0] * np.sqrt(len(self.products) * self._size), self.products)

    @cached_property
    def outlines(self) -> list[Floats]:
        again = self._scaling(resampled(self.weight))[0] * np.sqrt(len(self.products) * self._size)
        return bootstrap_ellipses(self.places.to_numpy()[:, :2], again[..., :2], len(self.people))

    @cached_property
    def _excess(self) -> Floats:
        """Closeness above each person's own mean, which is what chance would give."""
        return self.closeness - np.nanmean(self.closeness, axis=1, keepdims=True)

    @cached_property
    def consensus(self) -> float:
        """The p-value that people agree no more than if each had shuffled the products. A few hundred suffice."""
        excess = np.nan_to_num(self._excess * self.weight[:, None])[:MOST_SHUFFLED]
        tables, rng, (first, second) = (
            self.square(excess).reshape(len(excess), -1),
            np.random.default_rng(0),
            self.pairs,
        )
        had = np.isfinite(self.square(self.closeness[:MOST_SHUFFLED], np.nan)).any(axis=2)
        own, offsets, beaten = np.argsort(~had, axis=1, kind="stable"), np.arange(len(excess))[:, None], 1
        observed = np.sum(excess.sum(axis=0) ** 2) * (1 - 1e-9)
        for _ in range(SHUFFLES):
            order = np.empty_like(own)  # each person's products change places among themselves
            order[offsets, own] = np.argsort(np.where(had, rng.random(had.shape), 2), axis=1, kind="stable")
            shuffled = tables[offsets, order[:, first] * len(self.products) + order[:, second]]
            beaten += np.sum(shuffled.sum(axis=0) ** 2) >= observed
        return beaten / (SHUFFLES + 1)

    @cached_property
    def together(self) -> pd.DataFrame:
        """A row for each pair, the closest first, with the corrected p-value that it is no closer than by chance."""
        known, weight = np.isfinite(self._excess), self.weight[:, None]
        excess, people = np.nan_to_num(self._excess), known.sum(axis=0)
        # Under chance, a person's pair is any of her pairs: its variance and skewness are those of her own.
        moments = [
            (weight**power * known * np.nanmean(self._excess**power, axis=1, keepdims=True)).sum(axis=0)
            for power in (2, 3)
        ]
        z, skew = (
            ratio(self.weight @ excess, np.sqrt(moments[0])),
            np.maximum(ratio(moments[1], moments[0] ** 1.5), 1e-3),
        )
        lattice = ratio(self.weight.mean() / 2, np.sqrt(moments[0])) * self.sorted
        p_values = special.gammaincc(4 / skew**2, np.maximum(4 / skew**2 + 2 * (z - lattice) / skew, 0))
        table = {
            "first": self.products[self.pairs[0]],
            "second": self.products[self.pairs[1]],
            "people": people,
            "count": np.nansum(self.closeness, axis=0),
            "closeness": self.mean(self.closeness),
            "chance": self.mean(self.closeness - self._excess),
            "p": holm(np.where(people > 1, p_values, np.nan)),
        }
        return pd.DataFrame(table).sort_values(["closeness", "p"], ascending=[False, True], kind="stable")

    @cached_property
    def sets(self) -> list[tuple[list[str], float]]:
        """Sets in which every two products go together, the closest first, each with its weakest p-value."""
        clear = self.together[self.together["p"] < LEVEL] if self.consensus < LEVEL else self.together[:0]
        links = {frozenset(pair): p for *pair, p in clear[["first", "second", "p"]].to_numpy()}
        sets: dict[frozenset[str], float] = {}
        for pair in links:
            first, second = (
                next((each for each in sets if name in each), frozenset([name])) for name in pair
            )
            between = [links.get(frozenset([one, other]), 1.0) for one in first for other in second]
            if first != second and max(between) < LEVEL:
                sets[first | second] = max(*between, sets.pop(first, 0.0), sets.pop(second, 0.0))
        order = sorted(sets, key=lambda each: next(at for at, pair in enumerate(links) if pair <= each))
        return [([name for name in self.products if name in each], sets[each]) for each in order]

    @cached_property
    def agreement(self) -> pd.Series:
        """By person, the correlation of her closeness with the others' mean; NaN where she told no products apart."""
        known, mine = np.isfinite(self._excess), np.nan_to_num(self._excess)
        weight = self.weight[:, None]
        others = (
            np.nan_to_num(ratio(self.weight @ mine - weight * mine, self.weight @ known - weight * known))
            * known
        )
        others = (others - others.sum(axis=1, keepdims=True) / known.sum(axis=1, keepdims=True)) * known
        lengths = np.sqrt((mine**2).sum(axis=1) * (others**2).sum(axis=1))
        return pd.Series(
            ratio((mine * others).sum(axis=1), lengths * (lengths > 1e-12)), self.people
        ).sort_values(kind="stable")


@once
def arrangements(study: Study) -> Arrangements | None:
    """None without two people who arranged three products. Someone's replicates are averaged."""
    columns = list(study.questionnaire.columns(Measure.GROUP, Measure.COORDINATE))
    rows, is_sorting = study.ratings.dropna(subset=columns), len(columns) == 1
    rows = rows[rows.groupby(["consumer", "session"])["product"].transform("nunique") >= FEWEST_PRODUCTS]
    if rows["consumer"].nunique() < 2:
        return None
    sheet, sheets = pd.MultiIndex.from_frame(rows[["consumer", "session"]]).factorize(sort=True)
    products = study.products.index[study.products.index.isin(rows["product"])].rename("Product")
    values = np.full((len(sheets), len(products), len(columns)), np.nan)
    values[sheet, products.get_indexer(pd.Index(rows["product"]))] = rows[columns]
    found = (_of_groups if is_sorting else _of_sheets)(values, *np.triu_indices(len(products), 1))
    squares, closeness = (
        pd.DataFrame(each).groupby(pd.Index([person for person, _ in sheets])).mean() for each in found
    )
    return Arrangements(
        squares.index,
        products,
        study.weight[squares.index].to_numpy(),
        squares.to_numpy(),
        closeness.to_numpy(),
        is_sorting,
    )


def _of_groups(values: Floats, first: np.ndarray, second: np.ndarray) -> tuple[Floats, Floats]:
    groups = values[..., 0]
    sizes = np.where(np.isnan(groups), np.nan, (groups[:, :, None] == groups[:, None]).sum(axis=2))
    apart = groups[:, first] != groups[:, second]
    squares = (
        (1 / sizes[:, first] + 1 / sizes[:, second]) * apart * np.isfinite(groups).mean(axis=1, keepdims=True)
    )
    return squares, np.where(np.isnan(squares), np.nan, ~apart)


def _of_sheets(values: Floats, first: np.ndarray, second: np.ndarray) -> tuple[Floats, Floats]:
    centred = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
    largest = np.linalg.eigvalsh(centred.mT @ centred)[:, -1:] / np.isfinite(values[..., 0]).mean(
        axis=1, keepdims=True
    )
    squares = np.sum((values[:, first] - values[:, second]) ** 2, axis=2) / np.maximum(largest, 1e-12)
    return squares, -np.sqrt(squares) / np.maximum(np.nanmean(np.sqrt(squares), axis=1, keepdims=True), 1e-12)
