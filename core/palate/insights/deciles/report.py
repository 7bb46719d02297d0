"""Decile scores (Díez et al., section 5): where each level of a factor stands in a segment's order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from palate.arrays import Floats
from palate.charts.shapes import Bars, Series, group_colours
from palate.findings.finding import Finding, Lacking, non_empty
from palate.findings.grades import UNCLEAR
from palate.findings.phrasing import confounding, if_likely, in_words
from palate.findings.subject import Subject
from palate.insights import sources
from palate.insights.cautions import across_blocks
from palate.insights.drivers.graded import MARKET, Graded, graded_drivers
from palate.insights.drivers.report import DRIVER, claim, drivers_of, leading_attributes, wish
from palate.memo import once
from palate.models.fitted import Fitted
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import HIGH, LOW
from palate.study.bands import NOT_GIVEN, levels_of
from palate.study.design import confounded, designed_factors

HEADINGS = {
    "segment": "Segment",
    "level": "Level",
    "score": "Score",
    "low": LOW,
    "high": HIGH,
    "n_products": "Products",
}
DECILE_COLUMNS = ["segment", "factor", "level", "score", "n_products", "low", "high"]
NO_LINK = "No clear link was found between {} and liking, so these scores are only a description."
MOST_LEVELS = 20
MOST_FACTORS, MOST_FACTORS_TRIED = 3, 30
FEWEST_FOR_DECILES = 20
DECILE_NOTE = "Each group orders all the products. Its best tenth scores 10 and its worst 1."
QUARTILE_NOTE = "Each group orders all the products. Its best quarter scores 4 and its worst 1."
NO_FACTORS = (
    "Decile charts sort products by a factor, such as breed or recipe. Add a products table that has one."
)


@dataclass(frozen=True, eq=False)
class Deciles:
    """`table` has `segment`, `factor`, `level`, `score`, `n_products`, and `low` and `high`: a 95% interval.
    The `finding` is `clear` where it names a level."""

    factor: str
    middle: float
    table: pd.DataFrame
    finding: str
    clear: bool

    @property
    def strength(self) -> float:
        """How many standard errors a typical level lies from the middle."""
        table = self.table
        errors = np.maximum(table["high"] - table["low"], 1e-9) / (2 * 1.96)
        return float(np.sqrt(np.mean(((table["score"] - self.middle) / errors) ** 2)))


def points(scores: Floats, parts: int = 10) -> Floats:
    """`parts` points for the best part of the products, down to 1. A product that straddles two parts,
    or ties with others, gets the mean over the places it fills, so the mean is always the middle."""
    scores = np.round(scores, 12)
    ordered = np.sort(scores)
    start, end = (np.searchsorted(ordered, scores, side) * parts / len(scores) for side in ("left", "right"))
    steps = np.arange(parts + 1)
    earned = np.cumsum(steps)
    return (np.interp(end, steps, earned) - np.interp(start, steps, earned)) / (end - start)


@once
def deciles(fitted: Fitted, factor: str, cuts: Sequence[float] | None = None, parts: int = 10) -> Deciles:
    """The interval covers doubt about the segment's order, and the luck of which products a level has."""
    levels = levels_of(fitted.study, factor, cuts)
    codes, sizes = levels.cat.codes.to_numpy(), levels.value_counts(sort=False).to_numpy()
    averaging = np.eye(len(sizes))[codes] / sizes
    tables = []
    for number, name in enumerate(fitted.names):
        earned = points(fitted.segment_scores[number], parts)
        draws = (
            fitted.segmentation.draws[:, number]
            + (fitted.segment_scores - fitted.suite.segment_scores)[number]
        )
        score = earned @ averaging
        drawn = np.array([points(draw, parts) for draw in draws]) @ averaging
        within = (np.sum((earned - score[codes]) ** 2) + 2 * earned.var()) / (len(codes) - len(sizes) + 2)
        margin = 1.96 * np.sqrt(
            np.mean((drawn - score) ** 2, axis=0) + within / sizes * (1 - sizes / len(codes))
        )
        tables.append(
            pd.DataFrame(
                {
                    "segment": name,
                    "factor": levels.name,
                    "level": levels.cat.categories,
                    "score": score,
                    "n_products": sizes,
                }
            ).assign(low=np.maximum(score - margin, 1), high=np.minimum(score + margin, parts))
        )
    table, middle = pd.concat(tables, ignore_index=True), (parts + 1) / 2
    finding, name = _finding(fitted, table, str(levels.name), middle), str(levels.name)
    return Deciles(name, middle, table, finding or NO_LINK.format(name), finding is not None)


def _finding(fitted: Fitted, table: pd.DataFrame, factor: str, middle: float) -> str | None:
    """Name the levels that stand above the middle, once the number of comparisons is allowed for.

    A column that the drivers grade is worded from those grades, so that the two findings cannot disagree,
    unless this table contradicts them: a cluster's own ranker knows nothing of the drivers.
    """
    graded = graded_drivers(fitted)
    links = graded.links[graded.links["column"] == factor]
    if links["p"].notna().any() and not _contradicts(table, links):
        return _graded_sentence(links, graded, factor, fitted.wording.unit)
    error = np.maximum(table["score"] - table["low"], table["high"] - table["score"]) / 1.96
    clear = table[
        (table["score"] - middle > -ndtri(0.025 / len(table)) * error + 1e-9) & (table["level"] != NOT_GIVEN)
    ]
    if clear.empty or (fitted.n_segments > 1 and not fitted.groups_are_real):
        return None
    best = (
        clear.sort_values("score")
        .groupby("segment", sort=False)
        .last()["level"]
        .reindex(fitted.names)
        .dropna()
    )
    return _best_levels(factor, best, fitted.n_segments)


def _contradicts(table: pd.DataFrame, links: pd.DataFrame) -> bool:
    """Whether the level that is graded best for a group lies clearly below another in its scores."""
    best = links[(links["grade"] != UNCLEAR) & (links["direction"] == "level")]
    rows = table.assign(
        top=table.groupby("segment")["score"].transform("max"), level=table["level"].astype(str)
    )
    rows = rows.replace({"segment": {WHOLE_MARKET: MARKET}}).merge(
        best[["group", "level"]], left_on=["segment", "level"], right_on=["group", "level"]
    )
    return bool((rows["high"] < rows["top"]).any())


def decile_table(fitted: Fitted, factors: Sequence[str] | None = None) -> pd.DataFrame:
    """The `deciles` of several factors in one table; by default, of all the study's."""
    tables = [deciles(fitted, factor).table for factor in dict.fromkeys(factors or fitted.study.factors)]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=DECILE_COLUMNS)


def _graded_sentence(links: pd.DataFrame, graded: Graded, column: str, unit: str) -> str | None:
    """Say what the graded `links` of one column show: the groups' where they differ, else the market's."""
    best = links[links["grade"] != UNCLEAR].sort_values("effect", ascending=False).drop_duplicates("group")
    wishes = {link["group"]: wish(link, graded) for _, link in best.iterrows()}
    groups = [group for group in graded.means.columns if group in wishes and group != MARKET]
    if len({wishes[group] for group in groups}) > 1:
        first, *rest = dict.fromkeys(wishes[group] for group in groups)
        return f"The groups differ on {column}: some like {first}, and others {in_words(rest, last='or')}."
    if groups and MARKET not in wishes:
        return f"The clearest preference on {column} is for {wishes[groups[0]]}, in {in_words(groups)}."
    if MARKET in wishes:
        link = best.set_index("group", drop=False).loc[[MARKET]].iloc[0]
        return if_likely(claim(link, graded, unit), link["probability"])
    return None


def _best_levels(factor: str, best: pd.Series, groups: int) -> str:
    """`best` has the level that each group ranks clearly highest, where there is one."""
    if len(best) == groups and best.nunique() == 1:
        return (
            f"{'Every group' if len(best) > 1 else 'The market'} likes products best where {factor} is "
            f"{best.iloc[0]}."
        )
    return (
        f"For {factor}, " + "; ".join(f"{level} is highest for {name}" for name, level in best.items()) + "."
    )


def shown_levels(deciles: Deciles) -> pd.DataFrame:
    """The table's rows for the levels that have most products, in their own order."""
    table = deciles.table
    sizes = table.drop_duplicates("level").nlargest(MOST_LEVELS, "n_products")
    return table[table["level"].isin(sizes["level"])]


def decile_bars(deciles: Deciles) -> Bars:
    table = shown_levels(deciles)
    colours = group_colours(list(table["segment"].unique()))
    return Bars(
        list(table["level"].unique()),
        [
            Series(str(name), colours[str(name)], rows[["score", "low", "high"]].to_numpy(float))
            for name, rows in table.groupby("segment", sort=False)
        ],
        "Decile score; higher is liked more",
        f"Bars start at the average, {deciles.middle:g}.",
        deciles.middle,
        (1, 2 * deciles.middle - 1),
        upright=True,
    )


def decile_scores(
    subject: Subject, factor: str | None = None, cuts: Sequence[float] | None = None, parts: int = 10
) -> Finding:
    factor = factor or next(iter(telling_factors(subject)), None)
    if factor is None:
        raise Lacking(NO_FACTORS, "data")
    scores = deciles(subject.analysis, factor, cuts, parts)
    alike = ([first, *rest] for first, rest in confounded(subject.study).items())
    aliases = [name for each in alike if scores.factor in each for name in each if name != scores.factor]
    return Finding(
        f"Liking by {scores.factor}",
        scores.finding,
        notes=non_empty(
            DECILE_NOTE if parts == 10 else QUARTILE_NOTE,
            sources.of_deciles(subject.analysis),
            across_blocks(subject.analysis),
        ),
        sketch=decile_bars(scores),
        tables={f"Deciles, {scores.factor}": scores.table[list(HEADINGS)].rename(columns=HEADINGS)},
        cautions=[confounding(scores.factor, aliases)] if aliases else [],
    )


def telling_factors(subject: Subject) -> list[str]:
    """The factors that clearly part the products or, where none does, the leading descriptor."""
    analysis, described = subject.analysis, subject.study.description
    factors = [name for name in subject.study.factors if 1 < described[name].nunique() <= len(described) / 2]
    factors = [name for name in factors if name != subject.study.role_column]
    strengths = {name: deciles(analysis, name, None, 10).strength for name in factors[:MOST_FACTORS_TRIED]}
    ordered = sorted(strengths, key=lambda name: -strengths[name])
    leading = [name for name in drivers_of(subject).table[DRIVER] if name in described]
    return [name for name in ordered if strengths[name] > 2][:MOST_FACTORS] or leading[:1] or ordered[:1]


def reported_factors(subject: Subject) -> list[str]:
    """The `telling_factors` whose deciles say something: a clear result, from several products at each level.

    Of one market or few products, a scatter plot or the part-worths say it better.
    """
    few = len(subject.study.products) < FEWEST_FOR_DECILES
    plotted = leading_attributes(subject) if few or subject.analysis.n_segments == 1 else []
    plotted += designed_factors(subject.study) if few else []
    scores = [
        deciles(subject.analysis, name, None, 10) for name in telling_factors(subject) if name not in plotted
    ]
    return [each.factor for each in scores if each.clear and each.table["n_products"].min() > 1]


def all_deciles(subject: Subject) -> Finding:
    table = decile_table(subject.analysis).rename(columns=HEADINGS | {"factor": "Factor"})
    products = subject.study.description.rename_axis("Product")
    return Finding("Deciles", DECILE_NOTE, tables={"All deciles": table, "Products": products})
