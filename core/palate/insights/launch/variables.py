"""The variables of a recipe: which descriptors change, which are held, and whether they make a mixture."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import scipy  # which loads its slower parts on first use

from palate.arrays import Floats
from palate.errors import InputError, listing
from palate.findings.choices import Brief
from palate.insights.drivers.families import judging
from palate.study.design import designed_factors
from palate.study.study import Study

FEWEST_PRODUCTS = 3
MOSTLY = 0.75
MOST_INGREDIENTS = 5
"""More measured columns than this, which nobody chose, are taken for a profile."""
ROUNDING = 0.025
"""How far a product's ingredients may miss the mixture's total, as a share of it."""
STEADY = 0.1
"""An unmarked total is a mixture's if it ranges over less than this share of what its parts do."""
LEVEL_MARK = ": "
NO_NUMBERS = (
    "A recipe needs numbers that differ between the tasted products, such as ingredients or experts' scores. "
    "Add a products or experts table."
)


@dataclass(frozen=True, eq=False)
class Variables:
    """The columns that liking is fitted over, for the tasted products that have them all.

    Attributes:
        table: the `varied` columns, then those that are `held`; text has a column a level. It has competitors
            only where the columns are measured: they were not made to our design.
        total: what the varied ones add up to, in a mixture.
        by_design: the experimenter set them. `profile`: they are traits, so a recipe is a profile to aim for.
    """

    table: pd.DataFrame
    varied: list[str]
    held: list[str]
    total: float | None
    by_design: bool
    profile: bool

    @cached_property
    def low(self) -> Floats:
        return self.table.min().to_numpy(float)

    @cached_property
    def high(self) -> Floats:
        return self.table.max().to_numpy(float)

    def among(self, products: pd.Index) -> "Variables":
        """Keep to these products, for a group that did not taste them all."""
        table = self.table[self.table.index.isin(products)]
        if len(same := table.columns[table.nunique() < 2]):
            raise InputError(
                f"The products that this group tasted do not differ in {listing(same)}. Vary others."
            )
        return replace(self, table=table)

    def points(self, products: pd.DataFrame) -> Floats:
        """Coded rows for other products, which have every varied and held column. A mixture is scaled to its total."""
        table = pd.get_dummies(products[[*self.varied, *self.held]], prefix_sep=LEVEL_MARK, dtype=float)
        if self.total:
            parts = table[self.varied]
            table[self.varied] = parts.mul(self.total / parts.sum(axis=1), axis=0).fillna(self.table.mean())
        return self.coded(table.reindex(columns=self.table.columns, fill_value=0).to_numpy(float))

    def coded(self, values: Floats) -> Floats:
        """Code amounts from -1 for the least that was tasted to 1 for the most."""
        return 2 * (values - self.low) / (self.high - self.low) - 1

    def natural(self, coded: Floats) -> Floats:
        return self.low + (coded + 1) / 2 * (self.high - self.low)

    def figure(self, name: str, value: float) -> str:
        """Format a value, rounded to about a hundredth of the tasted range."""
        decimals = max(0, int(np.ceil(-np.log10(np.ptp(self.table[name].to_numpy()) / 50))))
        return np.format_float_positional(round(value, decimals) + 0.0, trim="-")


def describing(study: Study, aspect: str | None = None) -> pd.DataFrame:
    """The tasted products by the columns that they differ in, numbers and text alike."""
    table = study.description[study.coded(aspect).tasted]
    table = table.loc[
        :, (table.count() >= FEWEST_PRODUCTS) & ~table.columns.isin([study.role_column, *judging(study)])
    ]
    numbers, text = table.select_dtypes("number"), table.select_dtypes(exclude="number")
    same = numbers.columns[numbers.max() - numbers.min() <= 1e-9 * numbers.abs().max()]
    # Text that no two products share is a name or a note, and says nothing of another product.
    names = text.columns[(text.nunique() < 2) | (text.nunique() == text.count())]
    return table.drop(columns=[*same, *names.difference(designed_factors(study))])


def changeable(study: Study, aspect: str | None = None) -> pd.DataFrame:
    """The numbers that differ between the tasted products."""
    return describing(study, aspect).select_dtypes("number")


def set_by_design(study: Study, numbers: pd.DataFrame) -> list[str]:
    """The columns of `numbers` that the experimenter set: designed factors, or else the parts of a mixture."""
    ours = numbers[numbers.index.isin(study.ours)]
    factors = [name for name in designed_factors(study) if name in ours and ours[name].nunique() > 1]
    return factors or mixture_parts(ours.drop(columns=study.traits, errors="ignore"))


def mixture_parts(numbers: pd.DataFrame) -> list[str]:
    """The columns that add up to one total in every product; none if no such set is found."""
    numbers = numbers.loc[:, (numbers >= 0).all()]
    if numbers.shape[1] < 2 or len(numbers) <= FEWEST_PRODUCTS:
        return []
    # The parts of a mixture give a constant with equal weights, and other columns then get next to none.
    weights = pd.Series(scipy.optimize.nnls(numbers.to_numpy(), np.ones(len(numbers)))[0], numbers.columns)
    for weight in weights[weights > 0]:
        parts = numbers.loc[:, (weights / weight).between(0.8, 1.25)]
        if _adds_up(parts):
            return list(parts.columns)
    return []


def _adds_up(parts: pd.DataFrame) -> bool:
    totals = parts.sum(axis=1).to_numpy()
    steady = np.ptp(totals) < STEADY * np.median(np.ptp(parts.to_numpy(), axis=0))
    return bool(steady and _one_total(parts))


def _one_total(parts: pd.DataFrame) -> bool:
    totals = parts.sum(axis=1)
    return bool(totals.median() > 0 and (totals / totals.median() - 1).abs().max() <= ROUNDING)


def spelled(names: Iterable[str], known: Iterable[str], otherwise: str) -> list[str]:
    """The names as `known` spells them. `otherwise` completes the message about one that is not there."""
    known = list(known)
    spelling = {name.strip().casefold(): name for name in known}
    found = [name if name in known else spelling.get(name.strip().casefold(), name) for name in names]
    if unknown := [name for name in found if name not in known]:
        raise InputError(f"{listing(unknown[:1])} is not {otherwise}. Choose from {listing(known, 20)}.")
    return found


def recipe_variables(study: Study, aspect: str, brief: Brief) -> Variables:
    """Choose what a recipe may vary: the columns that the brief names, or else the suggested ones."""
    numbers = changeable(study, aspect)
    if numbers.empty:
        raise InputError(NO_NUMBERS)
    if brief.vary:
        varied = list(
            dict.fromkeys(spelled(brief.vary, numbers.columns, "a number that the tasted products differ in"))
        )
    elif brief.mixture:
        if not (varied := mixture_parts(numbers[numbers.index.isin(study.ours)])):
            raise InputError(
                "No columns add up to one total in every product. Name the mixture's ingredients."
            )
    else:
        varied = suggested(study, numbers)
    factors = designed_factors(study)
    held = [name for name in factors if name not in varied] if set(varied) <= set(factors) else []
    variables = variables_over(study, aspect, varied, held, brief.mixture)
    traits = set(varied) <= set(study.traits) or (not brief.vary and len(varied) > MOST_INGREDIENTS)
    return replace(variables, profile=traits and not variables.by_design)


def variables_over(
    study: Study, aspect: str, varied: list[str], held: list[str], mixture: bool = False
) -> Variables:
    """These columns, for the tasted products that have every `varied` one.

    Args:
        varied: numeric columns.
        held: further columns, of numbers or text. One that has gaps, or never differs, is dropped.
        mixture: the varied ones must add up to one total.
    """
    table = describing(study, aspect)
    ours = table[table.index.isin(study.ours)]
    designed = {*designed_factors(study), *set_by_design(study, table.select_dtypes("number"))}
    parts = ours[varied].dropna()
    mixture = mixture or (len(varied) > 1 and len(parts) > 1 and _adds_up(parts))
    made = mixture or {*varied, *held} <= designed
    table = parts if made else table[varied].dropna()
    if len(table) < FEWEST_PRODUCTS or (table.nunique() < 2).any():
        raise InputError(
            f"Too few tasted products have a value for each of {listing(varied or held)}. Fill the gaps, or vary "
            "fewer."
        )
    total = _total(table) if mixture else None
    if total:
        table = table.mul(total / table.sum(axis=1), axis=0)
    kept = study.description.loc[table.index, held]
    kept = kept.dropna(axis=1) if varied else kept.dropna()
    kept = kept.loc[:, kept.nunique() > 1]
    if kept.shape[1]:
        levels = pd.get_dummies(kept, prefix_sep=LEVEL_MARK, drop_first=True, dtype=float)
        table = pd.concat([table.loc[kept.index], levels], axis=1)
    return Variables(table, varied, list(kept.columns), total, made, False)


def suggested(study: Study, numbers: pd.DataFrame) -> list[str]:
    """What was set by design, or else what was `measured`."""
    return set_by_design(study, numbers) or measured(study, numbers)


def measured(study: Study, numbers: pd.DataFrame) -> list[str]:
    """The experts' traits, or else all of `numbers`; less any with unusually many gaps."""
    usable = [name for name in study.descriptors if name in numbers] or list(numbers.columns)
    table = numbers[[name for name in usable if name in study.traits] or usable].dropna(how="all")
    # A product with a gap is left out of the surface, unless that would cost too many of them.
    if len(table.dropna()) >= MOSTLY * len(table):
        return list(table.columns)
    return list(table.columns[table.count() >= table.count().median()])


def _total(parts: pd.DataFrame) -> float:
    totals = parts.sum(axis=1)
    if parts.shape[1] < 2 or not _one_total(parts):
        raise InputError(
            f"A mixture must add up to one total, but {listing(parts.columns)} come to {totals.min():.4g} in "
            f'"{totals.idxmin()}" and {totals.max():.4g} in "{totals.idxmax()}". Vary all of its ingredients, or '
            "do not mark it as a mixture."
        )
    return float(f"{totals.median():.10g}")
