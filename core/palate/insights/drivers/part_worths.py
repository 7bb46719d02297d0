"""Designed factors as people read them: each level's part-worth, each factor's importance, and the tests."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.charts.shapes import MOST_BARS, Bars, Series, figures, group_colours
from palate.errors import InputError
from palate.findings.finding import Finding, Lacking
from palate.findings.grades import GRADES, UNCLEAR, grade, percent
from palate.findings.phrasing import amount, confounding, if_likely, in_words, level_gap, named
from palate.findings.subject import Subject
from palate.findings.tables import INTERVAL, selected
from palate.insights.drivers.factors import Effect, FactorModel, factor_model
from palate.insights.group_means import group_means
from palate.insights.liking import Liking, liking
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import HIGH, LEVEL, LOW, ratio
from palate.stats.two_way import centred
from palate.study.design import confounded
from palate.study.study import Study

WORTH, IMPORTANCE, SPAN = "Part-worth", "Importance (%)", "Best less worst"
SLOPE, ERROR, ALIASES = "Points a unit", "Tested against", "Confounded with"
FACTOR, TREND, INTERACTION = "Factor", "Trend", "Interaction"
NOTE = (
    "A part-worth is a level's mean liking less that of the factor's average level. Importance is a factor's gap "
    "from best to worst level, as a share of all factors' gaps. A grade allows for how many terms were tested."
)
SHARED_CELLS = (
    "The products differ by more than the factors explain, so an effect must stand out from those "
    "differences."
)
OF_GROUPS = "The groups were cut from these same ratings, which exaggerates how their part-worths differ."
MOST_LEVELS = 40
NO_DESIGN = (
    "No columns of the products cross each other as in a designed experiment. If you set some on purpose, such "
    "as the sugar level or the label, mark them as designed."
)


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
    aspect, unit = study.aspect(aspect), study.question(aspect).wording.unit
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
    notes = _notes(bool((tests[ERROR] == "Products").any()), len(models) > 1, outside)
    cautions = [confounding(name, each) for name, each in aliases.items() if name in model.factors]
    cautions += _design_cautions(model, market)
    finding, *points = _sentences(model, unit)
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


def _design_cautions(model: FactorModel, market: Liking) -> Iterator[str]:
    design, ratings = model.design, market.ratings
    row = design.products.get_indexer(market.products)[np.unique(ratings.product, return_inverse=True)[1]]
    for name, codes in design.codes.items():
        sittings, people = (
            np.abs(centred(unit[row >= 0], codes[row[row >= 0]].astype(float))).max() > 1e-9
            for unit in (ratings.sitting, ratings.consumer)
        )
        if not people:
            yield f"Each person met one level of {name}, so its effect is fair only if they were assigned at random."
        elif not sittings:
            yield f"The level of {name} changed only between sessions, so its effect may be that of the day."
    if tangled := [name for name, effect in model.factors.items() if not effect.measured]:
        yield f"The levels of {in_words(tangled)} are confounded with other factors. Unmark one."


def _sentences(model: FactorModel, unit: str) -> list[str]:
    """The finding, then its points. The factors come in the order that they have among the drivers."""
    found, missed = [], []
    for name, effect in sorted(
        model.factors.items(),
        key=lambda each: (-GRADES.index(grade(model.probabilities[each[0]])), -np.ptp(each[1].values)),
    ):
        if not effect.measured:
            continue
        levels, (span, half_width) = model.design.levels[name], effect.gap(effect.best, effect.worst)
        sentence = level_gap(name, levels[effect.best], levels[effect.worst], span, unit)
        if grade(model.probabilities[name]) != UNCLEAR:
            found.append(if_likely(sentence, model.probabilities[name]))
        elif effect.test.p < LEVEL:
            missed.append(
                f"{sentence[:-1]}, but the evidence is too weak to rely on (p = {effect.test.p:.2g})."
            )
        else:
            bound = f", but up to {amount(span + half_width, unit)} could have been missed" * bool(
                half_width >= 0
            )
            missed.append(f"No effect of {name} stands out{bound}.")
    interacting = [
        if_likely(f"The effect of {first} depends on the level of {second}.", probability)
        for (first, second), probability in model.interaction_probabilities.items()
        if grade(probability) != UNCLEAR
    ]
    none = [] if found else ["No design factor clearly moves the whole market's liking."]
    return [*none, *found, *interacting, *missed]


def _notes(shared_cells: bool, grouped: bool, outside: pd.Index) -> tuple[str, ...]:
    left_out = f"Left out, as outside the design: {named(outside)}."
    applies = {NOTE: True, SHARED_CELLS: shared_cells, OF_GROUPS: grouped, left_out: len(outside)}
    return tuple(note for note, present in applies.items() if present)


def labelled_worths(design: Conjoint) -> pd.DataFrame:
    """The part-worths with a `label` for each level, the market's weightiest factor first."""
    table = design.worths.dropna(subset=WORTH)
    market = table[table["Group"] == design.groups[0]]
    spans = market.groupby("Factor")[WORTH].agg(lambda worths: worths.max() - worths.min())
    table = table.assign(label=table["Factor"] + ": " + table["Level"].astype(str))
    table = table.sort_values("Factor", key=lambda names: -names.map(spans), kind="stable")
    return table[table["label"].isin(table["label"].unique()[:MOST_LEVELS])]


def worth_bars(design: Conjoint) -> Bars:
    table, colours = labelled_worths(design), group_colours(list(design.groups[1:] or design.groups))
    labels = list(table["label"].unique()[:MOST_BARS])
    own = {
        group: table[table["Group"] == group].set_index("label").reindex(labels) for group in design.groups
    }
    solid = (
        None if len(own) > 1 else own[design.groups[0]]["Factor"].isin(clear_factors(design.tests)).tolist()
    )
    return Bars(
        labels,
        [Series(name, colours[name], figures(rows, WORTH), solid) for name, rows in own.items()],
        "Part-worth: liking against the average level",
        "The groups' bars describe them, and are not tested."
        if solid is None
        else "Pale bars could be chance.",
    )


def conjoint_of(subject: Subject) -> Conjoint:
    """Fit the part-worths of the designed factors: the market's and, once there is a fit, each group's."""
    study = subject.study
    groups = subject.analysis.membership if subject.fitted else None
    try:
        design = subject.memo(conjoint, study, subject.aspect, None, groups)
    except InputError as error:
        raise Lacking(str(error)) from error
    if design is None and not study.description.shape[1]:
        raise Lacking("Design factors, such as the sugar level or the label, need a products table.", "data")
    if design is None:
        raise Lacking(NO_DESIGN if study.stated_factors is None else "No factor is marked as designed.")
    return design


def design_factors(subject: Subject) -> Finding:
    design = conjoint_of(subject)
    drawn = design.worths[WORTH].notna().any()
    tables = {
        "Importance": design.importance,
        "Part-worths": design.worths,
        "Tests of the factors": design.tests,
    }
    return Finding(
        "Design factors (conjoint)",
        design.finding,
        design.points,
        design.notes,
        None,
        worth_bars(design) if drawn else None,
        {name: table.dropna(axis=1, how="all") for name, table in tables.items() if len(table)},
        cautions=design.cautions,
    )


def part_worths_table(design: Conjoint | None) -> pd.DataFrame:
    table = design.worths.merge(design.importance, "left") if design else pd.DataFrame()
    names = {"Group": "group", "Factor": "factor", "Level": "level", WORTH: "part_worth"}
    return selected(table, names | INTERVAL | {IMPORTANCE: "importance", ALIASES: "confounded_with"}).replace(
        {"group": {WHOLE_MARKET: "market"}}
    )
