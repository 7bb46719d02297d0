"""Graded drivers, for the market and each group: the designed factors and the measured attributes, searched apart."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from palate.arrays import Ints
from palate.errors import InputError
from palate.findings.grades import GRADES, UNCLEAR, grade, probability_of_effect
from palate.insights.drivers.attributes import AttributeSearch, indistinct, own_links
from palate.insights.drivers.factors import Design, FactorModel, factor_model, moved_attributes
from palate.insights.drivers.families import TOGETHER, Family, families, judging, regressors
from palate.insights.group_means import group_means
from palate.insights.liking import Liking, liking
from palate.memo import once
from palate.models.fitted import Fitted
from palate.stats.significance import holm
from palate.study.design import confounded
from palate.study.ratings import normalised
from palate.study.study import Study

MARKET = "market"
COLUMNS = ["group", "descriptor", "family", "direction", "effect", "grade", "r", "p"]
FIGURES = ["effect", "half_width", "optimum", "r", "least", "p", "probability", "apart"]
WORDS = ["group", "descriptor", "column", "level", "worst", "family", "direction"]


@dataclass(frozen=True, eq=False)
class Graded:
    """The grades of every descriptor.

    Attributes:
        links: a row per group and descriptor. Beside `COLUMNS` it has the `half_width` of the effect's 95% interval;
            the `optimum`, where the middle is best; the `probability` behind the grade; the probability that the
            descriptor sets the groups `apart`; and its `column` of the study's description. `level` is a category's
            own, or a factor's best, and `worst` is a factor's worst. A factor's `p` is that of its F test.
        families: by its lead, each family's others. A factor's are the columns that are confounded with it.
        designed: the factors.
        indistinct: the attributes on which the experts do not tell the products apart. None is graded.
        values: the tasted products' descriptors, as `regressors`. A product outside the design has no factors.
        means: the tasted products' mean liking, by group.
        moved: the `moved_attributes` that are graded.
        judging: the descriptors that were not searched, as they are praise or follow from liking.
        numeric, traits: the descriptors that are numbers in the study, and those that the experts scored.
    """

    links: pd.DataFrame
    families: dict[str, Family]
    designed: list[str]
    indistinct: list[str]
    values: pd.DataFrame
    means: pd.DataFrame
    moved: pd.DataFrame
    judging: list[str]
    numeric: list[str]
    traits: list[str]

    @property
    def table(self) -> pd.DataFrame:
        """`COLUMNS`, for every group and numeric descriptor. One that does not vary is unclear and has no effect."""
        keys = pd.MultiIndex.from_product([self.means.columns, self.numeric], names=COLUMNS[:2])
        table = self.links.set_index(COLUMNS[:2]).reindex(keys).reset_index()[COLUMNS]
        return table.fillna({"family": table["descriptor"], "direction": "more", "grade": UNCLEAR})

    def ranked(self, group: str = MARKET) -> pd.DataFrame:
        """A group's links by grade, then the factors by their size, then the attributes by their evidence."""
        rows = self.links[self.links["group"] == group]
        alias = rows["family"].isin(self.designed) & ~rows["descriptor"].isin(self.designed)
        rank = rows["grade"].map(GRADES.index).astype(int)
        factor = rows["descriptor"].isin(self.designed) & (rank > 0)
        strength = rows["p"].mask(factor, -rows["effect"].abs())
        return rows.iloc[
            np.lexsort((strength, rows["descriptor"].isin(self.indistinct), ~factor, alias, -rank))
        ]

    def leading(self, group: str = MARKET) -> pd.DataFrame:
        """The first of each family among the `ranked` links that are graded."""
        rows = self.ranked(group)
        return rows[rows["grade"] != UNCLEAR].drop_duplicates("family")

    def rivals(self, name: str) -> pd.Series:
        """An attribute's correlations with those that could act in its place, the closest first: its family, and any
        other that is as close as a family's members are."""
        rows = self.links[(self.links["group"] == MARKET) & ~self.links["family"].isin(self.designed)]
        if name not in (rows := rows.set_index("descriptor")).index:
            return pd.Series(dtype=float)
        own, values = rows.loc[name], self.values.dropna(subset=name)
        rows = rows[(rows["column"] != own["column"]) & ~rows.index.isin(self.indistinct)]
        r = pd.Series(own_links(values[rows.index].to_numpy(), values[name].to_numpy())["r"], rows.index)
        close = r[(r.abs() > TOGETHER) | (rows["family"] == own["family"])].dropna()
        return close.sort_values(key=abs, ascending=False, kind="stable")

    @property
    def _dividing(self) -> pd.DataFrame:
        """The groups' links on the descriptors that set groups apart. A factor stands for its aliases."""
        rows = self.links[(self.links["group"] != MARKET) & (self.links["apart"].map(grade) != UNCLEAR)]
        return rows[~rows["family"].isin(self.designed) | rows["descriptor"].isin(self.designed)]

    @property
    def divider(self) -> pd.Series | None:
        """A group's graded link on what most surely sets the groups apart: of a family, the member that people can
        taste and on which the groups differ most."""
        rows = self._dividing
        r = rows.groupby("descriptor")["r"]
        rows = rows.assign(
            tasted=rows["descriptor"].isin(self.traits), gap=r.transform("max") - r.transform("min")
        )
        rows = rows[rows["grade"] != UNCLEAR].sort_values(
            ["apart", "tasted", "gap"], ascending=False, kind="stable"
        )
        return rows.iloc[0] if len(rows) else None

    def distinctive(self, group: str) -> pd.DataFrame:
        """A group's graded links that set groups apart, and in which it goes furthest; the surest first."""
        rows = self._dividing
        effects = rows.groupby(["descriptor", rows["level"].where(rows["direction"] == "level", "")])[
            "effect"
        ]
        furthest = rows["effect"] == effects.transform("max").where(
            rows["effect"] > 0, effects.transform("min")
        )
        own = rows[furthest & (rows["group"] == group) & (rows["grade"] != UNCLEAR)]
        return own.sort_values(["apart", "p"], ascending=[False, True], kind="stable")


@once
def graded_drivers(fitted: Fitted) -> Graded:
    """Grade the drivers for the market and the segments; pass `fitted.grouped` for its default groups."""
    labels = fitted.suite.labels if fitted.n_segments > 1 else None
    graded = grade_drivers(fitted.study, fitted.aspect, labels, fitted.groups_are_real)
    names = {str(number): name for number, name in enumerate(fitted.names)}
    return replace(
        graded, links=graded.links.replace({"group": names}), means=graded.means.rename(columns=names)
    )


def grade_drivers(
    study: Study, aspect: str | None = None, labels: Ints | None = None, real: bool = True
) -> Graded:
    """Grade the drivers of one aspect. It needs no fit.

    Args:
        labels: each consumer's group, numbered from 0. The groups are named by these numbers.
        real: whether people differ in taste. If not, the groups are measured but never graded.
    """
    groups = () if labels is None else tuple(labels.tolist())
    return _graded(study, study.aspect(aspect), groups, real and bool(groups))


@once
def _graded(study: Study, aspect: str, labels: tuple[int, ...], real: bool) -> Graded:
    market, model = liking(study, aspect), None
    membership = pd.Series(pd.Categorical.from_codes(labels, pd.RangeIndex(max(labels, default=0) + 1)))
    groups = group_means(study, aspect, membership).estimates if labels else {}
    with suppress(InputError):  # the finding on the factors says what is wrong with one
        model = factor_model(study, aspect)
    aliases = {name: confounded(study).get(name, []) for name in model.design.levels} if model else {}
    described, made = (
        regressors(study, market.ratings.tasted),
        {*aliases, *(x for each in aliases.values() for x in each)},
    )
    values = described.values[market.ratings.tasted]
    attributes = values[[name for name, (column, _) in described.sources.items() if column not in made]]
    blurred = [name for name in indistinct(study) if name in attributes]
    searched = attributes.drop(columns=blurred)
    related = families(searched.fillna(searched.mean()), study)
    found = AttributeSearch.of(attributes, related, market, list(groups.values()) if real else [])
    sources = pd.DataFrame(
        [described.sources[name] for name in attributes.columns], columns=["column", "level"]
    )
    rows: list[dict[Any, Any]] = []
    for name, estimate in ({MARKET: market} | groups).items():
        rows += (
            found.links(estimate, real or name == MARKET).join(sources).assign(group=name).to_dict("records")
        )
    if model:
        outside = ~values.index.isin(model.design.products)[:, None]
        values = values.mask(outside & values.columns.isin(made))
        rows += _factor_links(model, market, groups, real, aliases, values)
    links = pd.DataFrame(rows, columns=WORDS + FIGURES)
    links = links.astype(dict.fromkeys(WORDS, "str") | dict.fromkeys(FIGURES, float))
    numeric = [name for name in study.descriptors if pd.api.types.is_numeric_dtype(study.description[name])]
    measured = searched[[name for name in searched if name in numeric]]
    moved = (
        moved_attributes(model.design, measured) if model else pd.DataFrame(columns=["factor", "probability"])
    )
    return Graded(
        links.assign(grade=links["probability"].map(grade).astype("str")),
        {name: dict.fromkeys(each, 1) for name, each in aliases.items()}
        | related
        | {name: {} for name in blurred},
        list(aliases),
        blurred,
        values,
        pd.DataFrame(
            {MARKET: market.means} | {name: each.means for name, each in groups.items()}, market.products
        ),
        moved[moved["probability"].map(grade) != UNCLEAR],
        judging(study),
        numeric,
        study.traits,
    )


def _factor_links(
    model: FactorModel,
    market: Liking,
    groups: Mapping[str, Liking],
    real: bool,
    aliases: Mapping[str, list[str]],
    values: pd.DataFrame,
) -> list[dict[str, Any]]:
    """A group's factor rests on the market's where they agree, or else on the factor's dividing people."""
    design, rows = model.design, []
    apart = _divides(market, design) if real else {}
    for group, estimate in ({MARKET: market} | dict(groups)).items():
        if not estimate.products.isin(design.products).any():
            continue
        own = model if group == MARKET else FactorModel(design, estimate)
        for name, effect in own.factors.items():
            probability = own.probabilities[name]
            if group != MARKET:
                agrees = model.factors[name].gap(effect.best, effect.worst)
                shared = model.probabilities[name] if agrees[0] > agrees[1] else np.nan
                probability = (
                    np.minimum(probability, np.fmax(apart.get(name, np.nan), shared)) if real else np.nan
                )
            row = {"group": group, "family": name, "p": effect.test.p, "probability": probability}
            row["apart"] = apart.get(name, np.nan)
            for column in (name, *aliases[name]):
                steps = values[column].reindex(design.products) if column in values else None
                rows.append(
                    row | {"descriptor": column, "column": column} | _levels(own, name, steps, estimate)
                )
    return rows


def _levels(model: FactorModel, name: str, steps: pd.Series | None, estimate: Liking) -> dict[str, Any]:
    """A factor's best level against its worst.

    Args:
        steps: by product of the design, the factor or an alias of it, where that has an order.
    """
    effect, levels = model.factors[name], model.design.levels[name]
    if not effect.measured:
        return {"direction": "more"}
    span, half_width = effect.gap(effect.best, effect.worst)
    row = {"level": levels[effect.best], "worst": levels[effect.worst], "half_width": half_width}
    if steps is None:
        return row | {"direction": "level", "effect": span}
    at = steps.groupby(model.design.codes[name]).first().to_numpy()
    means = estimate.means.reindex(steps.index).dropna()
    x = steps[means.index].to_numpy()
    if all(np.greater(*effect.gap(effect.best, int(end))) for end in (at.argmin(), at.argmax())):
        row |= {"direction": "middle", "effect": span, "optimum": at[effect.best]}
        x = effect.values[model.design.codes[name][steps.index.isin(means.index)]]
    else:
        more = at[effect.best] >= at[effect.worst]
        row |= {"direction": "more" if more else "less", "effect": span if more else -span}
    return row | {"r": own_links(x[:, None], means.to_numpy())["r"][0]}


def _divides(market: Liking, design: Design) -> dict[str, float]:
    """By factor, the probability that people differ on it: that their own slopes on one of its levels vary more
    than their ratings do in the average direction, by a chi-square test.

    Groups play no part: they were cut from these ratings, and would differ by that alone.
    """
    row = design.products.get_indexer(market.products)[
        np.unique(market.ratings.product, return_inverse=True)[1]
    ]
    ratings, row = market.ratings.where(row >= 0), row[row >= 0]
    scores = normalised(ratings)[0]
    personal = ratings.centred(scores - pd.Series(scores).groupby(row).transform("mean").to_numpy())
    noise = max(personal @ personal / max(len(ratings) - len(ratings.sitting_sizes), 1), 1e-9)
    p_values = []
    for name, codes in design.codes.items():
        count = len(design.levels[name])
        columns = (
            design.steps[name][None] if name in design.steps else np.eye(count)[: 1 if count == 2 else count]
        )
        own = []
        for column in columns:
            served = ratings.centred(column[codes[row]])
            reach, total = (
                np.bincount(ratings.consumer, served**2),
                np.bincount(ratings.consumer, served * personal),
            )
            squares = total[reach > 1e-9] ** 2 / reach[reach > 1e-9]
            own.append(chdtrc(len(squares), squares.sum() / noise) if len(squares) else np.nan)
        p_values.append(np.min(own) * len(own))
    return dict(zip(design.codes, map(probability_of_effect, holm(np.array(p_values))), strict=True))
