"""Designed factors: the ANOVA within people, each level's part-worth, and each factor's importance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints
from palate.errors import InputError, listing
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.anova import Term, contrasts, term
from palate.stats.significance import CORRECTED, HIGH, LEVEL, LOW, holm, margin, ratio
from palate.study.design import MOST_LEVELS, design_table, designed_factors
from palate.study.study import Study

WORTH, IMPORTANCE, SPAN = "Part-worth", "Importance (%)", "Best less worst"
CLEAR, SLOPE = "Beyond chance", "Points a unit"
FACTOR, TREND, INTERACTION = "Factor", "Trend", "Interaction"
MOST_INTERACTION_COLUMNS = 100
LEAST_INFORMATION = 0.2
"""A factor is compared in the narrowest setting that keeps this share of what there is to know of it."""
SETTINGS = (
    "",
    "{} changed only between a person's sessions, so its effect may be that of the day.",
    "{} changed only between people, so its effect is fair only if they were assigned at random.",
)
WORDED_STEPS = {"low": -1, "medium": 0, "mid": 0, "middle": 0, "high": 1}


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


@dataclass(frozen=True, eq=False)
class _Design:
    """Some servings with their factors' levels. `settings` are the sitting, the person and the whole panel."""

    levels: dict[str, pd.Index]
    codes: Mapping[str, Ints]
    settings: list[Ints]
    person: Ints
    liking: Floats

    @classmethod
    def of(cls, study: Study, aspect: str, table: pd.DataFrame, people: pd.Index | None = None) -> "_Design":
        ratings = study.coded(aspect)
        row = table.index.get_indexer(study.products.index)[ratings.product]
        keep = (row >= 0) & (people is None or study.consumers.index.isin(people)[ratings.consumer])
        ratings, row = ratings.where(keep), row[keep]
        person = np.unique(ratings.consumer, return_inverse=True)[1]
        levels = {str(name): _levels(column) for name, column in table.items()}
        codes = {name: own.get_indexer(pd.Index(table[name]))[row] for name, own in levels.items()}
        settings = [ratings.sitting] if study.ranked else [ratings.sitting, person, np.zeros_like(person)]
        return cls(levels, codes, settings, person, ratings.value)

    def columns(self, *names: str) -> Floats:
        """Of a factor, or of the interaction of two."""
        first, *rest = (contrasts(len(self.levels[name]))[self.codes[name]] for name in names)
        return (first[:, :, None] * rest[0][:, None]).reshape(len(first), -1) if rest else first

    def fit(self, columns: Floats, others: Sequence[Floats]) -> tuple[Term, int]:
        """In the narrowest setting that will do, and that setting's number."""
        whole = float(np.sum((columns - columns.mean(axis=0)) ** 2))
        number = next(
            (
                number
                for number, setting in enumerate(self.settings)
                if term(setting, self.person, self.liking, columns).information > LEAST_INFORMATION * whole
            ),
            0,
        )
        return term(self.settings[number], self.person, self.liking, columns, others), number

    def factor(self, name: str, columns: Floats | None = None) -> tuple[Term, int]:
        others = [self.columns(other) for other in self.levels if other != name]
        return self.fit(self.columns(name) if columns is None else columns, others)


def conjoint(
    study: Study,
    aspect: str | None = None,
    factors: Sequence[str] | None = None,
    segment: pd.Series | None = None,
) -> Conjoint | None:
    """None without designed factors. `factors` are by default those that cross; `segment` is by consumer."""
    study = study.stating(designed=factors)
    aspect, names = study.aspect(aspect), designed_factors(study)
    if not names:
        return None
    table = design_table(study, names)
    table = table[table.index.isin(study.rated(aspect)["product"])]
    if study.stated_factors is not None:
        _check(table)
    # A guessed factor may not vary among the products that were rated on this aspect.
    if not (names := [name for name in names if table[name].nunique() > 1]):
        return None
    table = table[names]
    market = _Design.of(study, aspect, table)
    fits = {name: market.factor(name) for name in names}
    worths = [_worths(WHOLE_MARKET, market, {name: fit for name, (fit, _) in fits.items()})]
    if segment is not None and segment.nunique() > 1:
        for group, members in segment.groupby(segment, observed=True):
            if len((own := _Design.of(study, aspect, table, members.index)).liking):
                found = _worths(str(group), own, {name: own.factor(name)[0] for name in names})
                worths.append(found.assign(**{LOW: np.nan, HIGH: np.nan}))
    worth, tests = pd.concat(worths, ignore_index=True), _tests(market, fits)
    importance = _importance(worth)
    cautions = [SETTINGS[setting].format(f'"{name}"') for name, (_, setting) in fits.items() if setting]
    if tangled := [name for name, (fit, _) in fits.items() if np.isnan(fit.coefficients).any()]:
        cautions.append(
            f"The levels of {listing(tangled)} cannot be told from the other factors. Unmark one."
        )
    notes = [
        "A part-worth is a level's liking less that of the factor's average level. Importance is a factor's "
        "gap from best to worst level, as a share of all factors' gaps. The tests hold for these products."
    ]
    if len(worths) > 1:
        notes.append(
            "The groups were cut from these same ratings, which exaggerates how they differ: their figures "
            "describe them, and are not tested."
        )
    if len(outside := pd.Index(study.rated(aspect)["product"].unique()).difference(table.index)):
        notes.append(f"Left out, as outside the design: {listing(outside)}.")
    finding, *points = _sentences(tests, importance, "ranks" if study.ranked else "points")
    groups = tuple(worth["Group"].unique())
    return Conjoint(tests, worth, importance, groups, finding, tuple(points), tuple(cautions), tuple(notes))


def _check(table: pd.DataFrame) -> None:
    for name, count in table.nunique().items():
        if not 2 <= count <= MOST_LEVELS:
            raise InputError(
                f'"{name}" cannot be a designed factor: that takes 2 to {MOST_LEVELS} levels among the rated '
                f"products, and it has {count:,}. Unmark it."
            )


def _steps(levels: pd.Index) -> Floats | None:
    """The levels as numbers, where they have an order."""
    if pd.api.types.is_numeric_dtype(levels):
        return levels.to_numpy(float)
    steps = levels.str.casefold().map(WORDED_STEPS).to_numpy(float)
    return None if np.isnan(steps).any() else steps


def _levels(column: pd.Series) -> pd.Index:
    levels = pd.Index(column.unique())
    return levels if (steps := _steps(levels)) is None else levels[np.argsort(steps)]


def _worths(group: str, design: _Design, fits: dict[str, Term]) -> pd.DataFrame:
    tables = []
    for name, fit in fits.items():
        coding = contrasts(len(design.levels[name]))
        worth, error = coding @ fit.coefficients, np.sqrt(np.abs(np.diag(coding @ fit.covariance @ coding.T)))
        half = margin(error, min(fit.people - 1, fit.test.df_error))
        labels = [f"{level:g}" if isinstance(level, float) else level for level in design.levels[name]]
        figures = {WORTH: worth, LOW: worth - half, HIGH: worth + half}
        tables.append(pd.DataFrame({"Group": group, "Factor": name, "Level": labels} | figures))
    return pd.concat(tables)


def _importance(worths: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (
            group,
            factor,
            *own["Level"].iloc[np.array([own[WORTH].argmax(), own[WORTH].argmin()])],
            np.ptp(own[WORTH]),
        )
        for (group, factor), own in worths.dropna(subset=WORTH).groupby(["Group", "Factor"], sort=False)
    ]
    table = pd.DataFrame(rows, columns=["Group", "Factor", "Best level", "Worst level", SPAN]).astype(
        {SPAN: float}
    )
    total = table.groupby("Group")[SPAN].transform("sum").to_numpy()
    return table.assign(**{IMPORTANCE: 100 * ratio(table[SPAN].to_numpy(), total)})


def _tests(design: _Design, fits: dict[str, tuple[Term, int]]) -> pd.DataFrame:
    """A factor is adjusted for the others; an interaction for all factors and the other interactions."""
    found = [(name, FACTOR, fit) for name, (fit, _) in fits.items()]
    for name, levels in design.levels.items():
        if len(levels) > 2 and (steps := _steps(levels)) is not None:
            found.append(
                (name, TREND, design.factor(name, (steps - steps.mean())[design.codes[name], None])[0])
            )
    pairs = list(combinations(design.levels, 2))
    sizes = {name: len(levels) - 1 for name, levels in design.levels.items()}
    if sum(sizes[first] * sizes[second] for first, second in pairs) <= MOST_INTERACTION_COLUMNS:
        columns = {names: design.columns(*names) for names in [*((name,) for name in sizes), *pairs]}
        for pair in pairs:
            fit = design.fit(columns[pair], [each for names, each in columns.items() if names != pair])[0]
            found += [(":".join(pair), INTERACTION, fit)] if fit.test.df else []
    table = pd.DataFrame(
        [
            (name, kind, fit.test.f, fit.test.df, fit.test.df_error, fit.test.p, fit.coefficients[0])
            for name, kind, fit in found
        ],
        columns=["Term", "Kind", "F", "df", "df of error", "p-value", SLOPE],
    )
    table[SLOPE] = table[SLOPE].where(table["Kind"] == TREND)
    families = table.groupby(table["Kind"] == INTERACTION)["p-value"]
    table[CORRECTED] = families.transform(lambda chances: holm(chances.to_numpy()))
    return table.assign(**{CLEAR: table[CORRECTED] < LEVEL})


def clear_factors(tests: pd.DataFrame) -> list[str]:
    """Those whose levels differ beyond chance, in any way or as a trend."""
    return list(tests["Term"][tests[CLEAR] & (tests["Kind"] != INTERACTION)].unique())


def _sentences(tests: pd.DataFrame, importance: pd.DataFrame, unit: str) -> list[str]:
    """The finding, then its points."""

    def gap(row: pd.Series) -> str:
        return f"{row['Best level']} is liked {row[SPAN]:.2f} {unit} more than {row['Worst level']}"

    ordered = importance.sort_values(SPAN, ascending=False, kind="stable")
    market, clear = ordered[ordered["Group"] == WHOLE_MARKET], clear_factors(tests)
    shown = [row for _, row in market.iterrows() if row["Factor"] in clear]
    if shown:
        finding = f'"{shown[0]["Factor"]}" moves liking{" most" if shown[1:] else ""}: {gap(shown[0])}.'
    else:
        finding = "No designed factor is shown to move the whole market's liking."
    points = [f'"{row["Factor"]}" moves it too: {gap(row)}.' for row in shown[1:]]
    for _, row in market[~market["Factor"].isin(clear)].iterrows():
        points.append(f'"{row["Factor"]}" could be chance: {gap(row)}.')
    for name in tests["Term"][tests[CLEAR] & (tests["Kind"] == INTERACTION)]:
        points.append(f'The factors "{name}" interact: the best level of one depends on the other.')
    leading = ordered[ordered["Group"] != WHOLE_MARKET].drop_duplicates("Group").sort_index()
    points += [
        f'In "{row["Group"]}", "{row["Factor"]}" weighs most: {gap(row)}.' for _, row in leading.iterrows()
    ]
    return [finding, *points]
