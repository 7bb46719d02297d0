"""What just-about-right answers and ticked terms go with in liking, for the market and each segment."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints, Mask
from palate.findings.phrasing import fault
from palate.models.segmentation import WHOLE_MARKET
from palate.stats import cluster_robust
from palate.stats.significance import CORRECTED, HIGH, LEVEL, LOW, holm, margin, ratio, two_sided
from palate.study.study import Study

SHARE = "Share of answers (%)"
SHARES = [SHARE, f"Share, {LOW}", f"Share, {HIGH}"]
PLAIN = "Plain difference of means"
DROP, LIFT, COST = "Drop in liking", "Lift in liking", "Cost to the mean"
CLEAR = "Beyond chance"
TOO_FEW = "Too few people gave differing answers to link them to liking."
CORRECTION = "The p-values are corrected for the number of rows."
NO_JAR = "The study has no just-about-right questions."
NO_CATA = "The study has no check-all-that-apply terms."
DROP_NOTE = (
    "The drop compares ratings that came with this answer and with just right, {}. The cost to the mean is the drop "
    f"times the share. A drop does not prove a cause. {CORRECTION}"
)
LIFT_NOTE = (
    f"The lift compares ratings with and without the tick, {{}}. A lift does not prove a cause. {CORRECTION}"
)


@dataclass(frozen=True, eq=False)
class Effects:
    """How liking moves with each answer. NaN marks a figure that too few people gave grounds for.

    Attributes:
        table: a row per group (the market, then each segment) and answer; no rows without such questions.
        groups: `WHOLE_MARKET`, then the segments' names in order.
        note: how to read the table.
    """

    table: pd.DataFrame
    groups: tuple[str, ...]
    finding: str
    note: str

    @property
    def measure(self) -> str:
        """The table's column for the effect."""
        return DROP if DROP in self.table else LIFT


@dataclass(frozen=True, eq=False)
class _Servings:
    """Some people's ratings and answers. Ratings are compared only within one `setting`."""

    answers: pd.DataFrame
    liking: Floats
    person: Ints
    setting: Ints
    weight: Floats

    def compare(self, marked: Mask, baseline: Mask, answered: Mask, sign: int) -> list[float]:
        """The marked answers' share and effect, each with its interval; the plain effect; the p-value."""
        share = cluster_robust.means(
            np.zeros(answered.sum(), int),
            self.person[answered],
            marked[answered] * 1.0,
            self.weight[answered],
        )
        rows = marked | baseline
        gap, error, df = cluster_robust.difference(
            marked[rows], sign * self.liking[rows], self.setting[rows], self.person[rows], self.weight[rows]
        )
        half = float(margin(np.array(error), df))
        given, others = (
            ratio((self.weight * each) @ self.liking, self.weight @ each) for each in (marked, baseline)
        )
        plain = float(sign * (given - others))
        p_value = float(two_sided(np.array(gap / max(error, 1e-9)), df))
        shares = 100 * np.ravel([share.mean, *share.share_interval()])
        return [*shares, gap, gap - half, gap + half, plain, p_value]


def sides(answer: Floats) -> dict[str, Mask]:
    return {"Too little": answer < 0, "Too much": answer > 0}


def penalties(study: Study, aspect: str | None = None, segment: pd.Series | None = None) -> Effects:
    """JAR penalty analysis, pooled over the products, with errors clustered by person.

    Args:
        aspect: what was rated; by default the study's first aspect.
        segment: by consumer, a categorical of groups that get figures of their own.

    Returns:
        For too little and too much of each attribute, its share in percent and its drop in rating points.
    """
    groups, basis = _groups(study, study.aspect(aspect), segment, study.jar)
    rows = [
        [group, name, side, *servings.compare(marked, answer == 0, ~np.isnan(answer), -1)]
        for group, servings, name, answer in _questions(groups)
        for side, marked in sides(answer).items()
        if marked.any()
    ]
    table = effects_table(rows, ["Group", "Attribute", "Answer"], DROP)
    finding = _penalties_sentence(table) if study.jar else NO_JAR
    note = DROP_NOTE.format(basis)
    return Effects(table, tuple(group for group, _ in groups), finding, note)


def lifts(study: Study, aspect: str | None = None, segment: pd.Series | None = None) -> Effects:
    """CATA penalty-lift analysis, pooled over the products, with errors clustered by person.

    Args:
        aspect: what was rated; by default the study's first aspect.
        segment: by consumer, a categorical of groups that get figures of their own.

    Returns:
        For each term, the percent of servings ticked, and the rating points that they are liked more.
    """
    groups, basis = _groups(study, study.aspect(aspect), segment, study.cata)
    rows = [
        [group, name, *servings.compare(answer > 0, answer == 0, ~np.isnan(answer), 1)]
        for group, servings, name, answer in _questions(groups)
        if (answer > 0).any()
    ]
    table = effects_table(rows, ["Group", "Term"], LIFT)
    finding = _lifts_sentence(table) if study.cata else NO_CATA
    note = LIFT_NOTE.format(basis)
    return Effects(table, tuple(group for group, _ in groups), finding, note)


def _groups(
    study: Study, aspect: str, segment: pd.Series | None, questions: tuple[str, ...]
) -> tuple[list[tuple[str, _Servings]], str]:
    """The servings of the market and of each segment, and in words what they are compared within."""
    rated = study.rated(aspect)
    person = pd.factorize(rated["consumer"])[0]
    sitting = rated.groupby(["consumer", "session"]).ngroup().to_numpy()
    # The narrowest setting that mostly holds several ratings keeps generous raters from posing as an effect.
    settings = [(sitting, "within one person's sitting"), (person, "within one person's ratings")]
    setting, basis = next(
        (option for option in settings if 2 * np.sum(np.bincount(option[0])[option[0]] > 1) > len(rated)),
        (np.zeros_like(person), "across people, as most rated only once"),
    )
    members = [(WHOLE_MARKET, np.ones(len(rated), bool))]
    if segment is not None and segment.nunique() > 1:
        own = segment.astype("category").reindex(rated["consumer"])
        members += [(str(name), (own == name).to_numpy()) for name in own.cat.categories]
    answers, liking = rated[list(questions)], rated[aspect].to_numpy(float)
    weight = study.weight_of(rated)
    return [
        (name, _Servings(answers[rows], liking[rows], person[rows], setting[rows], weight[rows]))
        for name, rows in members
    ], basis


def _questions(groups: list[tuple[str, _Servings]]) -> Iterator[tuple[str, _Servings, str, Floats]]:
    for group, servings in groups:
        for name, answer in servings.answers.items():
            yield group, servings, str(name), answer.to_numpy(float)


def effects_table(
    rows: list[list[object]], labels: list[str], effect: str, corrected: bool = True
) -> pd.DataFrame:
    """Tabulate rows of labels and figures. Their p-values are `corrected` together, or left to the caller."""
    figures = [*SHARES, effect, LOW, HIGH, PLAIN, CORRECTED]
    table = pd.DataFrame(rows, columns=[*labels, *figures]).astype(dict.fromkeys(figures, float))
    if corrected:
        table[CORRECTED] = holm(table[CORRECTED].to_numpy())
    if effect == DROP:
        table.insert(list(table).index(PLAIN), COST, table[DROP] * table[SHARE] / 100)
    return table.assign(**{CLEAR: table[CORRECTED] < LEVEL})


def none_clear(table: pd.DataFrame, effect: str, opening: str) -> str:
    """Ends a sentence that nothing was found with the largest effect on the mean that the intervals allow."""
    largest = table[HIGH] if effect == DROP else table[[LOW, HIGH]].abs().max(axis=1)
    bound = (largest * table[SHARE] / 100).max()
    missed = f", but an effect of up to {bound:.2f} points on the mean could have been missed"
    return f"{opening}{missed if bound > 0 else ''}."


def _market_first(clear: pd.DataFrame) -> pd.DataFrame:
    market = clear[clear["Group"] == WHOLE_MARKET]
    return market if len(market) else clear


def effect_phrase(row: pd.Series, effect: str, direction: str) -> str:
    low, high = sorted([abs(row[LOW]), abs(row[HIGH])])
    decimals = 1 if low >= 0.1 else 2
    size, start, end = (f"{figure:.{decimals}f}" for figure in (abs(row[effect]), low, high))
    return f"{size} point{'s' * (size != '1.0')} {direction} (95% interval {start} to {end})"


def _penalties_sentence(table: pd.DataFrame) -> str:
    if table[CORRECTED].isna().all():
        return TOO_FEW
    if (clear := _market_first(table[table[CLEAR] & (table[DROP] > 0)])).empty:
        return none_clear(table, DROP, "No answer of too little or too much clearly lowers liking")
    worst = clear.iloc[clear[COST].argmax()]
    opening = "The" if worst["Group"] == WHOLE_MARKET else f"In the group {worst['Group']}, the"
    return (
        f"{opening} largest penalty is for {fault(str(worst['Answer']), str(worst['Attribute']))}: "
        f"{worst[SHARE]:.0f}% of answers say so, and liking is then {effect_phrase(worst, DROP, 'lower')}."
    )


def _lifts_sentence(table: pd.DataFrame) -> str:
    if table[CORRECTED].isna().all():
        return TOO_FEW
    if (clear := _market_first(table[table[CLEAR]])).empty:
        return none_clear(table, LIFT, "No CATA term is clearly linked to liking")
    best, worst = clear.iloc[clear[LIFT].argmax()], clear.iloc[clear[LIFT].argmin()]
    ends = [
        (row, word) for row, word, sign in ((best, "higher", 1), (worst, "lower", -1)) if sign * row[LIFT] > 0
    ]
    clauses = [
        f"{effect_phrase(row, LIFT, word)} when {row['Term']} is ticked"
        + ("" if row["Group"] == WHOLE_MARKET else f" in the group {row['Group']}")
        for row, word in ends
    ]
    return f"Liking is {', and '.join(clauses)}."
