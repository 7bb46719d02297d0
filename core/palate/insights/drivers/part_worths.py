"""Designed factors as people read them: each level's part-worth, each factor's importance, and the tests."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.insights.drivers import part_worth_words as words
from palate.insights.drivers.driver_words import confounding
from palate.insights.drivers.factors import Effect, FactorModel, factor_model
from palate.insights.grades import UNCLEAR, grade, percent
from palate.insights.group_means import group_means
from palate.insights.liking import liking
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import HIGH, LOW, ratio
from palate.study.design import confounded
from palate.study.study import Study

WORTH, IMPORTANCE, SPAN = "Part-worth", "Importance (%)", "Best less worst"
SLOPE, ERROR, ALIASES = "Points a unit", "Tested against", "Confounded with"
FACTOR, TREND, INTERACTION = "Factor", "Trend", "Interaction"


@dataclass(frozen=True, eq=False)
class Conjoint:
    """What the designed factors do to liking, in rating points.

    Attributes:
        tests: the market's: a row per factor, per trend of a factor with ordered levels, and per interaction.
        worths: a row per group, factor and level. Only the market's have intervals.
        importance: a row per group and factor.
        groups: `WHOLE_MARKET`, then the groups' names in order.
    """

    tests: pd.DataFrame
    worths: pd.DataFrame
    importance: pd.DataFrame
    groups: tuple[str, ...]
    finding: str
    points: tuple[str, ...]
    cautions: tuple[str, ...]
    notes: tuple[str, ...]


def conjoint(
    study: Study,
    aspect: str | None = None,
    factors: Sequence[str] | None = None,
    segment: pd.Series | None = None,
) -> Conjoint | None:
    """Estimate and test the designed factors, by generalised least squares on the products' adjusted means.

    Args:
        aspect: what was rated; by default the study's first aspect.
        factors: columns of the products; by default the study's designed factors.
        segment: by consumer, a categorical of groups that get figures of their own.

    Returns:
        Part-worths in rating points, importances in percent, and F tests; None without designed factors.
    """
    study = study.stating(designed=factors)
    aspect, unit = study.aspect(aspect), "rank" if study.ranked else "point"
    if (model := factor_model(study, aspect)) is None:
        return None
    market, models = liking(study, aspect), {WHOLE_MARKET: model}
    if segment is not None and segment.nunique() > 1:
        membership = segment.astype("category").reindex(study.consumers.index)
        for group, estimate in group_means(study, aspect, membership).estimates.items():
            if estimate.products.isin(model.design.products).any():
                models[group] = FactorModel(model.design, estimate)
    aliases = confounded(study)
    worths = pd.concat([_worths(group, each) for group, each in models.items()], ignore_index=True)
    importance, tests = _importance(models), _tests(model)
    for table, names in ((tests, "Term"), (worths, "Factor")):
        table[ALIASES] = table[names].map({name: ", ".join(each) for name, each in aliases.items()})
    outside = market.products.difference(model.design.products)
    notes = words.notes(bool((tests[ERROR] == "Products").any()), len(models) > 1, outside)
    cautions = [confounding(name, each) for name, each in aliases.items() if name in model.factors]
    cautions += words.design_cautions(model, market)
    finding, *points = words.sentences(model, unit)
    return Conjoint(tests, worths, importance, tuple(models), finding, tuple(points), tuple(cautions), notes)


def _worths(group: str, model: FactorModel) -> pd.DataFrame:
    rows = [
        (group, name, level, worth, worth - half_width, worth + half_width)
        for name, effect in model.factors.items()
        for level, worth, half_width in zip(
            model.design.levels[name], effect.values, effect.half_widths, strict=True
        )
    ]
    table = pd.DataFrame(rows, columns=["Group", "Factor", "Level", WORTH, LOW, HIGH])
    return table if group == WHOLE_MARKET else table.assign(**{LOW: np.nan, HIGH: np.nan})


def _importance(models: dict[str, FactorModel]) -> pd.DataFrame:
    rows = [
        (
            group,
            name,
            *(model.design.levels[name][at] for at in (effect.best, effect.worst)),
            np.ptp(effect.values),
        )
        for group, model in models.items()
        for name, effect in model.factors.items()
        if effect.measured
    ]
    table = pd.DataFrame(rows, columns=["Group", "Factor", "Best level", "Worst level", SPAN]).astype(
        {SPAN: float}
    )
    total = table.groupby("Group")[SPAN].transform("sum").to_numpy()
    return table.assign(**{IMPORTANCE: 100 * ratio(table[SPAN].to_numpy(), total)})


def _tests(model: FactorModel) -> pd.DataFrame:
    def row(term: str, kind: str, effect: Effect, probability: float | None = None) -> dict[str, object]:
        test, graded = effect.test, None if probability is None else grade(probability)
        return {
            "Term": term,
            "Kind": kind,
            "Grade": graded,
            "Chance (%)": np.nan if graded in (None, UNCLEAR) else percent(probability),
            "F": test.f,
            "df": test.df,
            "df of error": test.df_error,
            "p-value": test.p,
            ERROR: "Products" if effect.against_cells else "People",
            SLOPE: effect.values[0] if kind == TREND else np.nan,
        }

    rows = [row(name, FACTOR, effect, model.probabilities[name]) for name, effect in model.factors.items()]
    rows += [row(name, TREND, effect) for name, effect in model.trends.items()]
    rows += [
        row(":".join(pair), INTERACTION, effect, model.interaction_probabilities[pair])
        for pair, effect in model.interactions.items()
    ]
    return pd.DataFrame(rows)


def clear_factors(tests: pd.DataFrame) -> list[str]:
    """Name the factors that are shown or likely to move liking."""
    return list(tests["Term"][(tests["Kind"] == FACTOR) & (tests["Grade"] != UNCLEAR)])
