"""What just-about-right answers and ticked terms go with in liking, for the market and each segment."""

from collections.abc import Sequence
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
LABELS = {DROP: ["Attribute", "Answer"], LIFT: ["Term"]}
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
class Servings:
    """Some rows of the ratings. Each `item` gets figures of its own, from ratings compared within one `setting`."""

    rated: pd.DataFrame
    liking: Floats
    weight: Floats
    item: Ints
    setting: Ints

    def effects(self, questions: Sequence[str], effect: str) -> pd.DataFrame:
        """A row for each item and answer that was given: a `DROP` for each side of just right, or a tick's `LIFT`.

        It has the `item`, the `LABELS`, the figures with an uncorrected p-value, and how many servings `gave` the
        answer and how many `others` it is compared with.
        """
        rows = []
        for name in questions:
            answer = self.rated[name].to_numpy(float)
            sides = {(name, "Too little"): answer < 0, (name, "Too much"): answer > 0}
            for labels, marked in (sides if effect == DROP else {(name,): answer > 0}).items():
                if marked.any():
                    rows += [
                        (*labels, *each)
                        for each in self._compare(marked, answer, -1 if effect == DROP else 1)
                    ]
        figures = [*SHARES, effect, LOW, HIGH, PLAIN, CORRECTED]
        table = pd.DataFrame(rows, columns=[*LABELS[effect], "item", "gave", "others", *figures])
        return table.astype(dict.fromkeys(figures, float) | {"item": int})

    def _compare(self, marked: Mask, answer: Floats, sign: int) -> Floats:
        """Items by figures: the marked answers against those of 0, with errors clustered by person."""
        person, count = pd.factorize(self.rated["consumer"])[0], self.item.max() + 1
        answered, baseline, liking = ~np.isnan(answer), answer == 0, sign * self.liking
        asked, item = np.unique(self.item[answered], return_inverse=True)
        share = cluster_robust.means(item, person[answered], marked[answered] * 1.0, self.weight[answered])
        rows = marked | baseline
        gap, error, df = cluster_robust.differences(
            self.item[rows],
            count,
            marked[rows],
            liking[rows],
            self.setting[rows],
            person[rows],
            self.weight[rows],
        )[:, asked]

        def total(values: Floats | Mask) -> Floats:
            return np.bincount(self.item, values, count)[asked].astype(float)

        given, others = (
            ratio(total(self.weight * each * liking), total(self.weight * each))
            for each in (marked, baseline)
        )
        half, p_value = margin(error, df), two_sided(gap / np.maximum(error, 1e-9), df)
        shares = 100 * np.array([share.mean, *share.share_interval()])
        figures = [
            asked,
            total(marked),
            total(baseline),
            *shares,
            gap,
            gap - half,
            gap + half,
            given - others,
            p_value,
        ]
        return np.column_stack(figures)[share.mean > 0]


def penalties(study: Study, aspect: str | None = None, segment: pd.Series | None = None) -> Effects:
    """JAR penalty analysis, pooled over the products, with errors clustered by person.

    Args:
        aspect: what was rated; by default the study's first aspect.
        segment: by consumer, a categorical of groups that get figures of their own.

    Returns:
        For too little and too much of each attribute, its share in percent and its drop in rating points.
    """
    table, groups, basis = _pooled(study, study.aspect(aspect), segment, study.jar, DROP)
    return Effects(
        table, groups, _penalties_sentence(table) if study.jar else NO_JAR, DROP_NOTE.format(basis)
    )


def lifts(study: Study, aspect: str | None = None, segment: pd.Series | None = None) -> Effects:
    """CATA penalty-lift analysis, pooled over the products, with errors clustered by person.

    Args:
        aspect: what was rated; by default the study's first aspect.
        segment: by consumer, a categorical of groups that get figures of their own.

    Returns:
        For each term, the percent of servings ticked, and the rating points that they are liked more.
    """
    table, groups, basis = _pooled(study, study.aspect(aspect), segment, study.cata, LIFT)
    return Effects(table, groups, _lifts_sentence(table) if study.cata else NO_CATA, LIFT_NOTE.format(basis))


def _pooled(
    study: Study, aspect: str, segment: pd.Series | None, questions: Sequence[str], effect: str
) -> tuple[pd.DataFrame, tuple[str, ...], str]:
    """The table for the market and each segment, their names, and in words what ratings are compared within."""
    rated = study.rated(aspect)
    person = pd.factorize(rated["consumer"])[0]
    sitting = rated.groupby(["consumer", "session"]).ngroup().to_numpy()
    # The narrowest setting that mostly holds several ratings keeps generous raters from posing as an effect.
    settings = [(sitting, "within one person's sitting"), (person, "within one person's ratings")]
    setting, basis = next(
        (option for option in settings if 2 * np.sum(np.bincount(option[0])[option[0]] > 1) > len(rated)),
        (np.zeros_like(person), "across people, as most rated only once"),
    )
    members = {WHOLE_MARKET: np.ones(len(rated), bool)}
    if segment is not None and segment.nunique() > 1:
        own = segment.astype("category").reindex(rated["consumer"])
        members |= {str(name): (own == name).to_numpy() for name in own.cat.categories}
    liking, weight = rated[aspect].to_numpy(float), study.weight_of(rated)
    parts = {
        name: Servings(rated[rows], liking[rows], weight[rows], 0 * person[rows], setting[rows]).effects(
            questions, effect
        )
        for name, rows in members.items()
    }
    table = pd.concat(parts, names=["Group"]).reset_index("Group").reset_index(drop=True)
    corrected = holm(
        table[CORRECTED].to_numpy(), table[SHARE].to_numpy() if study.terms_were_written else None
    )
    return judged(table.assign(**{CORRECTED: corrected})), tuple(members), basis


def judged(table: pd.DataFrame) -> pd.DataFrame:
    """A table of `Servings.effects` whose p-values are corrected, with what follows from its figures."""
    table = table.drop(columns=["item", "gave", "others"])
    if DROP in table:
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
