"""The topline: n, mean, top and bottom boxes and significance letters, for every question and product."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from palate.arrays import Floats, Mask
from palate.insights.liking import liking
from palate.insights.tastes.subgroups import subgroup_levels
from palate.stats.significance import kish, letters, ratio, told_apart
from palate.stats.two_way import two_way
from palate.study.questionnaire import Measure
from palate.study.rating_scale import top_box
from palate.study.study import Study

EVERYONE, SMALL_BASE = "all", 30
COLUMNS = [
    "question",
    "subgroup",
    "product",
    "n",
    "mean",
    "top_two_boxes",
    "letters",
    "bottom_two_boxes",
    "control",
]
ABOVE, BELOW = "above", "below"
MOST_LETTERED = 60
JAR_SIDES = ("Too little", "Just right", "Too much")


def topline(study: Study) -> pd.DataFrame:
    """Tabulate every rated question by product, for everyone and for each subgroup. It needs no fit.

    Letters follow `study.letters`, on the error of the two-way ANOVA. Where there are weights, means and boxes are
    weighted, and the error grows by Kish's design effect.

    Returns:
        `COLUMNS`. Boxes are in percent. A subgroup is `all`, or such as `Region: North`. `control` is `above` or
        `below` where a product differs significantly from the control.
    """
    return pd.concat(
        [of_everyone(study), *(by_subgroup(study, name) for name in study.consumers.columns)],
        ignore_index=True,
    )


def of_everyone(study: Study) -> pd.DataFrame:
    """The rows of `topline` for the whole panel."""
    return study.once(_rows, None)


def by_subgroup(study: Study, demographic: str) -> pd.DataFrame:
    """The rows of `topline` for one demographic."""
    return study.once(_rows, demographic)


def jar_shares(study: Study) -> pd.DataFrame:
    """By just-about-right question and product, the weighted percent who gave each of `JAR_SIDES`."""
    weights, shares = study.ratings["consumer"].map(study.weight), {}
    for question in study.jar:
        sides = pd.DataFrame(
            {
                name: weights * (np.sign(study.ratings[question]) == at - 1)
                for at, name in enumerate(JAR_SIDES)
            }
        )
        totals = sides.groupby(study.ratings["product"]).sum()
        shares[question] = (100 * totals.div(totals.sum(axis=1), axis=0)).dropna()
    return pd.concat(shares, names=["question", "product"])


@dataclass(frozen=True, eq=False)
class _Answers:
    """Each person's mean answer to each question on each product, as rows by questions."""

    study: Study
    questions: list[str]

    @cached_property
    def _cells(self) -> tuple[np.ndarray, np.ndarray]:
        study = self.study
        person = study.consumers.index.get_indexer(pd.Index(study.ratings["consumer"]))
        product = study.products.index.get_indexer(pd.Index(study.ratings["product"]))
        return np.unique(person * len(study.products) + product, return_inverse=True)

    @cached_property
    def person(self) -> np.ndarray:
        return self._cells[0] // len(self.study.products)

    @cached_property
    def product(self) -> np.ndarray:
        return self._cells[0] % len(self.study.products)

    @cached_property
    def sums(self) -> Floats:
        """The number of answers, their sum, and how many were in the top and the bottom boxes: 4 by rows by
        questions."""
        values = self.study.ratings[self.questions].to_numpy(float)
        boxes = [
            top_box(self.study, name)[0] if name in self.study.aspects else None for name in self.questions
        ]
        liked, disliked = np.array(
            [(each.liked, each.disliked) if each else (np.nan,) * 2 for each in boxes]
        ).T
        parts = [
            ~np.isnan(values),
            np.nan_to_num(values),
            (values >= liked) + 0 * liked,
            (values <= disliked) + 0 * liked,
        ]
        return np.array([[np.bincount(self._cells[1], column) for column in part.T] for part in parts]).mT

    @cached_property
    def patterns(self) -> list[list[int]]:
        """The questions, grouped by who left them out. One layout then serves each group."""
        groups: dict[bytes, list[int]] = {}
        for at, counts in enumerate(self.sums[0].T):
            groups.setdefault((counts > 0).tobytes(), []).append(at)
        return list(groups.values())

    def rows(self, subgroup: str, among: Mask) -> Iterator[list[object]]:
        study, weight = self.study, self.study.weight.to_numpy()
        for columns in self.patterns:
            rows = np.flatnonzero(
                among[self.person] & (self.sums[0][:, columns[0]] > 0) & (weight[self.person] > 0)
            )
            if not len(rows):
                continue
            (people, person), (tasted, product) = (
                np.unique(each[rows], return_inverse=True) for each in (self.person, self.product)
            )
            sums, served = self.sums[:, rows][..., columns], np.eye(len(tasted))[product]
            totals = (served.T * weight[self.person[rows]]) @ sums
            means, top, bottom = totals[1:] / totals[0]
            shift = means - served.T @ sums[1] / (served.T @ sums[0])
            tests = self._tests(
                person, product, served, sums[1] / sums[0], shift, len(people) / kish(weight[people])
            )
            names, counts = study.products.index[tasted], np.bincount(product).tolist()
            control = names.get_loc(study.roles.control) if study.roles.control in names else None
            for at, (column, (effects, apart)) in enumerate(zip(columns, tests, strict=True)):
                question, order = self.questions[column], np.argsort(-effects.round(10), kind="stable")
                if subgroup == EVERYONE and question in study.aspects and study.weights is None:
                    estimate = liking(study, question)  # so that the letters are the league's
                    effects, apart, order = (
                        estimate.means.to_numpy(),
                        estimate.apart,
                        names.get_indexer(estimate.order),
                    )
                marks = letters(apart[np.ix_(order, order)]) if len(order) <= MOST_LETTERED else None
                for place, row in enumerate(order.tolist()):
                    side = (
                        (ABOVE if effects[row] > effects[control] else BELOW)
                        if control is not None and apart[row, control]
                        else ""
                    )
                    figures = [counts[row], means[row, at], 100 * top[row, at], marks[place] if marks else ""]
                    yield [column, subgroup, tasted[row], *figures, 100 * bottom[row, at], side]

    def _tests(
        self,
        person: np.ndarray,
        product: np.ndarray,
        served: Floats,
        values: Floats,
        shift: Floats,
        design_effect: float,
    ) -> Iterator[tuple[Floats, Mask]]:
        """For each column of `values`, the products' effects and which pairs differ: within people where possible."""
        group = person if person.max() + 1 < len(person) else np.zeros_like(person)
        fit = two_way(group, product, values[:, 0])
        centred = (
            values - (np.array([np.bincount(group, each) for each in values.T]) / np.bincount(group)).T[group]
        )
        totals = served.T @ centred
        effects = fit.inverse @ totals
        errors = design_effect * ratio(np.sum(centred**2, axis=0) - np.sum(effects * totals, axis=0), fit.df)
        linked = fit.block[:, None] == fit.block
        df = (
            fit.df if fit.df < 200 else int(float(f"{fit.df:.1g}"))
        )  # thresholds hardly change beyond, and are cached
        for effect, error in zip((effects + shift).T, errors, strict=True):
            yield effect, linked & told_apart(effect, max(error, 0) * fit.inverse, df, self.study.letters)


def _answers(study: Study) -> _Answers:
    return _Answers(study, [*study.aspects, *study.intensities, *study.questionnaire.columns(Measure.OTHER)])


def _rows(study: Study, demographic: str | None) -> pd.DataFrame:
    answers, subgroups = study.once(_answers), {EVERYONE: np.ones(len(study.consumers), bool)}
    if demographic is not None:
        levels = subgroup_levels(study.consumers[demographic])
        subgroups = {
            f"{demographic}: {level}": (levels == level).to_numpy() for level in levels.cat.categories
        }
    rows = [row for name, among in subgroups.items() for row in answers.rows(name, among)]
    table = pd.DataFrame(rows, columns=COLUMNS).sort_values("question", kind="stable", ignore_index=True)
    question, product = (table[key].to_numpy(int) for key in ("question", "product"))
    return table.assign(question=pd.Index(answers.questions)[question], product=study.products.index[product])
