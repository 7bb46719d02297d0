"""Which products win? The league table and the rank test, as views of `liking`.

How sure a sentence sounds follows from the grade of its probability."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.charts.labels import clipped
from palate.charts.shapes import MOST_BARS, Bars, Series, figures, first_rows
from palate.charts.style import ACCENT
from palate.findings.finding import Finding, non_empty
from palate.findings.grades import SHOWN, UNCLEAR, grade, percent
from palate.findings.phrasing import f_words, in_words, named, p_words
from palate.findings.subject import Subject
from palate.insights.league.statistics import PEOPLE, plain_means, product_test
from palate.insights.liking import Liking, liking
from palate.memo import once
from palate.stats.anova import FTest
from palate.stats.significance import HIGH, LEVEL, LOW, kish
from palate.study.rating_scale import scale_changes, top_box
from palate.study.roles import Roles
from palate.study.study import Study

MEAN_RANK, LETTERS, BEST, STANDING = "Mean rank", "Letters", "Chance of being best (%)", "Against the leader"
LEADER, LEVEL_WITH, BEHIND = "Leader", "Not significantly different", "Significantly behind"
UNKNOWN, THIN = "Cannot be compared", "Too few people"
_LIKING = re.compile(r"lik|accept|overall|global|prefer|hedon|rating|score|rank", re.IGNORECASE)
AVERAGE_SCALE = "The scale changes between sittings, so points here are those of an average scale."


@dataclass(frozen=True, eq=False)
class League:
    """The tasted products, best first. A column that would mean nothing is left out.

    Attributes:
        table: `measure` with its 95% interval, the people behind it, letters and standings. Where it is not the
            plain mean, that stands beside it.
        measure: the main column: the mean or mean rank, called adjusted where it is not the plain one.
        raw: plain means and top-two-box shares, with the same order and letters.
        apart: products by products, True where the two differ significantly.
        probability: that the leader is the best liked; NaN where it cannot be known.
        caution: says that some products were never compared; empty where all were.
        notes, raw_notes: how to read `table` and `raw`.
    """

    aspect: str
    table: pd.DataFrame
    measure: str
    ranked: bool
    raw: pd.DataFrame
    apart: pd.DataFrame
    probability: float
    finding: str
    points: tuple[str, ...]
    caution: str
    notes: tuple[str, ...]
    raw_notes: tuple[str, ...]

    @property
    def axis(self) -> str:
        """What `measure` is, for a chart."""
        return f"{self.measure} (1 is best)" if self.ranked else f"{self.measure} {self.aspect}"


@once
def league(study: Study, aspect: str | None = None) -> League:
    """Rank the products on one aspect.

    Args:
        aspect: by default the study's first.

    Returns:
        Means in points of the scale or, for ranks, in places with 1 as the best.
    """
    aspect = study.aspect(aspect)
    estimate, raw = liking(study, aspect), plain_means(study, aspect)
    order, plain_name = estimate.order, estimate.wording.mean.capitalize()
    measure = plain_name if estimate.is_plain else f"Adjusted {plain_name.lower()}"
    apart = pd.DataFrame(estimate.apart, estimate.products, estimate.products).loc[order, order]
    block = pd.Series(estimate.adjusted.block * study.ranked, estimate.products)[order]
    table = pd.DataFrame(
        {"Rank": block.groupby(block).cumcount() + 1, measure: estimate.as_shown(estimate.means)[order]}
    )
    table[[LOW, HIGH]] = np.sort(estimate.interval.loc[order].apply(estimate.as_shown))
    if not estimate.is_plain:
        table[f"Plain {plain_name.lower()}"] = estimate.as_shown(estimate.plain)
    table[PEOPLE] = estimate.people
    if study.ranked:
        raw = pd.DataFrame({MEAN_RANK: estimate.as_shown(estimate.plain)[order]}).join(
            raw[[PEOPLE, "Ratings"]]
        )
    if estimate.lettering is not None:
        table[LETTERS] = raw[LETTERS] = estimate.lettering
    best = estimate.probability_best()
    if best.notna().all():
        table[BEST] = best.map(percent)
    table[STANDING] = _standings(estimate)
    if study.roles != Roles():
        table["Role"] = [study.roles.of(product).capitalize() for product in order]
    if estimate.adjusted.block.any():
        table["Block"] = pd.Series(estimate.adjusted.block + 1, estimate.products)
    level, probability = order[table[STANDING] == LEVEL_WITH], float(best[estimate.leader])
    close = [each for each in level if grade(estimate.probability_above(estimate.leader, each)) != SHOWN]
    close = close or list(level[:1]) * (grade(probability) == UNCLEAR)
    lettering = [letters_note(estimate, LETTERS in table)]
    return League(
        aspect,
        table,
        measure,
        study.ranked,
        raw,
        apart,
        probability,
        winner_sentence(study, estimate, probability, close, _differ(study, estimate)),
        qualifications(study, estimate, probability),
        unlinked(estimate),
        (*lettering, *table_notes(study, estimate)),
        tuple(filter(None, [*lettering, weights_note(study), top_box(study, aspect)[1]])),
    )


def _standings(estimate: Liking) -> pd.Series:
    at = estimate.products.get_loc(estimate.leader)
    standing = np.select(
        [
            estimate.products == estimate.leader,
            estimate.thin,
            estimate.apart[at],
            estimate.comparable[at] & estimate.testable,
        ],
        [LEADER, THIN, BEHIND, LEVEL_WITH],
        UNKNOWN,
    )
    return pd.Series(standing, estimate.products)


def _differ(study: Study, estimate: Liking) -> bool:
    """Whether a pair of products, or the overall test, is significant."""
    if estimate.apart.any():
        return True
    if not estimate.testable:
        return False
    test = estimate.rank_test if estimate.ranked else product_test(study, estimate.aspect)
    return bool(test.p < LEVEL)


@dataclass(frozen=True, eq=False)
class Ranking:
    """A rank test of the products. `table` has them in the league's order, with its letters."""

    name: str
    statistic: float
    df: int
    p: float
    table: pd.DataFrame
    finding: str
    notes: tuple[str, ...]


def ranking_test(study: Study, aspect: str | None = None) -> Ranking:
    """Test the products by Friedman's test, or the form of it that the design needs.

    Args:
        aspect: what was rated; by default the study's first aspect. Ratings are ranked within sittings.

    Returns:
        The chi-square statistic and p-value, and each product's mean rank, with 1 as the best.
    """
    estimate = liking(study, aspect)
    test, ratings = estimate.rank_test, estimate.ratings
    places = pd.Series(ratings.value).groupby(ratings.sitting).rank(ascending=False).to_numpy()
    weight = estimate.weight[ratings.consumer]
    count, total, mass = (
        np.bincount(ratings.product, each)[ratings.tasted] for each in (None, places * weight, weight)
    )
    times, mean = pd.Series(count, estimate.products), pd.Series(total / mass, estimate.products)
    table = pd.DataFrame({"Mean rank (1 is best)": mean, "Rank sum": mean * times, "Times ranked": times})
    table = table.loc[estimate.order]
    if estimate.lettering is not None:
        table["Letters"] = estimate.lettering
    notes = rank_notes(estimate, "Letters" in table)
    return Ranking(test.name, test.statistic, test.df, test.p, table, rank_finding(estimate), notes)


def winner_sentence(
    study: Study, estimate: Liking, probability: float, close: list[str], differ: bool
) -> str:
    """Name the winner.

    Args:
        probability: the leader's, of being best.
        close: the products that it is not shown to be ahead of.
        differ: whether any test tells the products apart.
    """
    leader, rivals = estimate.leader, study.roles.competitors
    role = ", a competitor," if leader in rivals else ""
    name, opening = named(leader) + role, named(leader, opening=True) + role
    figure = score(study, estimate, leader)
    highest = f"{'was ranked' if estimate.ranked else 'scored'} highest ({figure})"
    if len(estimate.products) == 1:
        return f"Only {named(leader)} was rated ({figure}), so there is nothing to compare."
    if estimate.means.round(10).nunique() == 1:
        return "No difference was found: every product has the same mean."
    if not estimate.testable:
        return f"{opening} {highest}, but too few people rated to tell that from chance."
    if not estimate.comparable.all():
        firsts = in_words(f"{named(each)} ({score(study, estimate, each)})" for each in estimate.leaders)
        return f"Products that were never ranked together cannot be compared. Each block has its own leader: {firsts}."
    ours = estimate.best_of(study.ours) if role else None
    beside = f"; the best of ours, {named(ours)}, is {gap(estimate, leader, ours)} behind" if ours else ""
    if grade(probability) == UNCLEAR:
        if not differ:
            return f"No significant difference was found: {name} {highest}, but that could be chance."
        return f"There is no clear winner: {name} {highest}{beside or _behind(estimate, close)}."
    surely = "" if grade(probability) == SHOWN else "probably "
    best = (
        "best liked"
        if estimate.ranked or _LIKING.search(estimate.aspect)
        else f"best rated for {estimate.aspect}"
    )
    return f"{opening} is {surely}the {best} ({figure}){beside or _behind(estimate, close)}."


def qualifications(study: Study, estimate: Liking, probability: float) -> tuple[str, ...]:
    """What qualifies the finding, the weightiest first."""
    leader, lines = estimate.leader, []
    if estimate.detectable > 0 and not estimate.apart.any() and grade(probability) == UNCLEAR:
        lines.append(
            f"No two products differ significantly, but a gap of up to {amount(estimate, estimate.detectable)} "
            "could have been missed."
        )
    rival = estimate.best_of(study.roles.competitors)
    if rival and rival != leader and estimate.comparable.all():
        lines.append(f"The best competitor, {named(rival)}, is {gap(estimate, leader, rival)} behind.")
    if _differs_from_plain(estimate, leader):
        lines.append(
            f"Means are adjusted for who tasted what. The plain {estimate.wording.mean} of "
            f"{named(leader)} is {estimate.as_shown(estimate.plain)[leader]:.1f}."
        )
    if not estimate.ranked and scale_changes(study.rated(estimate.aspect), estimate.aspect):
        lines.append(AVERAGE_SCALE)
    if estimate.thin.any():
        lines.append(
            f"Too few people rated {named(estimate.products[estimate.thin])} for a place in the order."
        )
    return tuple(lines)


def score(study: Study, estimate: Liking, product: str) -> str:
    """`6.7 of 9`, `mean rank 2.0` or `adjusted mean 6.7 of 9, n = 12`."""
    figure = f"{estimate.as_shown(estimate.means)[product]:.1f}"
    if estimate.ranked:
        figure = f"mean rank {figure}"
    elif study.scales.get(estimate.aspect) or top_box(study, estimate.aspect)[0]:
        figure += f" of {estimate.scale[1]:g}"
    if _differs_from_plain(estimate, product):
        figure = f"adjusted {'' if estimate.ranked else 'mean '}{figure}"
    return figure if estimate.people.nunique() == 1 else f"{figure}, n = {estimate.people[product]:,}"


def amount(estimate: Liking, size: float) -> str:
    """`0.4 points` or, of ranks, `0.4 places`."""
    return f"{size:.{2 if abs(size) < 0.095 else 1}f} {estimate.wording.unit}s"


def gap(estimate: Liking, product: str, other: str) -> str:
    return amount(estimate, abs(estimate.means[product] - estimate.means[other]))


def unlinked(estimate: Liking) -> str:
    """The caution for products that no chain of sittings joins; empty where there are none."""
    blocks = int(estimate.adjusted.block.max()) + 1
    if blocks == 1:
        return ""
    apart = blocks == len(estimate.products)
    design = (
        "No two products were tasted in the same sitting."
        if apart
        else f"The products fall into {blocks:,} blocks that were never tasted in the same sitting."
    )
    if estimate.ranked:
        return f"{design} Ranks say nothing about products of different blocks: read each block by itself."
    return (
        f"{design} Comparisons {'between them' if apart else 'across blocks'} rest on plain means, so they may "
        "reflect the day or the people rather than the products."
    )


def letters_note(estimate: Liking, lettered: bool) -> str:
    if not lettered:
        reason = (
            "this many products would need more than the alphabet has"
            if estimate.testable
            else "too few people rated"
        )
        return f"There are no letters: {reason}."
    compared = "" if estimate.is_plain else ", on the adjusted means"
    blocks = " Letters compare products of one block only." * (not estimate.comparable.all())
    return f"Products that share a letter are not significantly different ({estimate.pairwise_test}{compared}).{blocks}"


def table_notes(study: Study, estimate: Liking) -> list[str]:
    lines = []
    if not estimate.is_plain:
        lines.append(
            "Adjusted means allow for generous and harsh tasters, and for the company that each product kept. "
            "One that rests on few people is pulled toward the average."
        )
    if study.weights is not None:
        lines.append(weights_note(study))
    if len(untasted := study.products.index.drop(estimate.products)):
        lines.append(f"Nobody rated {named(untasted)}.")
    return lines


def weights_note(study: Study) -> str:
    """A note on the survey weights; empty without any."""
    if study.weights is None:
        return ""
    size = kish(study.weight.to_numpy())
    return f"Figures are weighted by {study.weights.columns[0]}: the effective base is {size:,.0f}."


def _differs_from_plain(estimate: Liking, product: str) -> bool:
    """Whether the adjusted and the plain mean differ at the one decimal that a sentence prints."""
    return round(estimate.means[product], 1) != round(estimate.plain[product], 1)


def _behind(estimate: Liking, close: list[str]) -> str:
    if not close:
        second = estimate.order[1]
        return (
            ""
            if estimate.thin[second]
            else f", {gap(estimate, estimate.leader, second)} ahead of {named(second)}"
        )
    if len(close) == 1:
        return f", with {named(close)} close behind ({estimate.as_shown(estimate.means)[close[0]]:.1f})"
    return f", with {named(close, 2)} close behind"


def rank_finding(estimate: Liking) -> str:
    test = estimate.rank_test
    if not test.df:
        return "Nobody put one product above another, so there is nothing to test."
    figures = (
        f"{test.name.removeprefix('The ')}: chi-square({test.df}) = {test.statistic:.1f}, {p_words(test.p)}"
    )
    if test.p >= LEVEL:
        return f"The rankings show no significant difference between the products ({figures})."
    if not estimate.comparable.all():
        return f"The products differ within their blocks ({figures})."
    return f"The products differ, and {named(estimate.leader)} is ranked highest ({figures})."


def rank_notes(estimate: Liking, lettered: bool) -> tuple[str, ...]:
    notes = ["Tied products share the mean of their places."]
    if lettered:
        notes.append("Products that share a letter are not significantly different, at 5%.")
    if estimate.repeated:
        notes.append("In the test, a person who compared a product more than once counts once.")
    if estimate.ratings.sitting_sizes.min() < len(estimate.order):
        notes.append("People ranked different products, so order and letters allow for what each one met.")
    return tuple(notes)


def product_labels(table: pd.DataFrame) -> list[str]:
    """The products' names, with any role or block, and the people behind each where their numbers differ."""
    blocks = "Block" in table and table["Block"].duplicated().any()
    labels = []
    for product, row in table.iterrows():
        details = [
            row["Role"].lower() if row.get("Role", "Ours") != "Ours" else "",
            f"block {row['Block']}" if blocks else "",
            f"n = {row[PEOPLE]:,.0f}" if table[PEOPLE].nunique() > 1 else "",
        ]
        labels.append(" · ".join(filter(None, [clipped(str(product)), *details])))
    return labels


def people_note(table: pd.DataFrame) -> str:
    """` (n = 110)` for an axis title, where one number holds for every product."""
    return f" (n = {table[PEOPLE].iloc[0]:,})" if table[PEOPLE].nunique() == 1 else ""


def league_bars(league: League) -> Bars:
    table, part = first_rows(league.table, MOST_BARS if len(league.table) <= MOST_BARS else MOST_BARS // 2)
    level = table[STANDING].isin([LEADER, LEVEL_WITH]).tolist()
    return Bars(
        labels_with_means(table, league.measure),
        [Series(league.measure, ACCENT, figures(table, league.measure), level)],
        league.axis + people_note(table),
        f"{part}Bars start at the average product. Solid ones "
        f"{'share a letter with the leader, and so ' * (LETTERS in table)}"
        "are not significantly different from the best.",
        round(float(league.table[league.measure].mean()), 2),
    )


def labels_with_means(table: pd.DataFrame, measure: str) -> list[str]:
    """The products' labels, each with its mean and any letters."""
    letters = table[LETTERS] if LETTERS in table else [""] * len(table)
    rows = zip(product_labels(table), table[measure], letters, strict=True)
    return [f"{label}: {mean:.2f} {own}".strip() for label, mean, own in rows]


@once
def league_table(subject: Subject) -> Finding:
    ranked = league(subject.study, subject.aspect)
    return Finding(
        "Mean liking",
        ranked.finding,
        ranked.points,
        cautions=non_empty(ranked.caution),
        notes=ranked.notes,
        sketch=league_bars(ranked),
        tables={"Mean liking": ranked.table},
    )


def raw_means(subject: Subject) -> Finding:
    ranked, test = league(subject.study, subject.aspect), product_test(subject.study, subject.aspect)
    anova = test.p >= 0 and not ranked.ranked
    return Finding(
        "Raw means",
        "These are the plain figures that other sensory software reports.",
        non_empty(f"The ANOVA of the products gives {f_words(test)}." if anova else None),
        ranked.raw_notes,
        tables={"Raw means": ranked.raw} | ({"ANOVA": _anova(test)} if anova else {}),
    )


def _anova(test: FTest) -> pd.DataFrame:
    figures = {"F": test.f, "df": test.df, "df of error": test.df_error, "p-value": test.p}
    return pd.DataFrame(figures, pd.Index(["Product"], name="Term"))


def rank_test(subject: Subject) -> Finding:
    ranks = subject.memo(ranking_test, subject.study, subject.aspect)
    return Finding("Rank test", ranks.finding, notes=ranks.notes, tables={"Rank test": ranks.table})
