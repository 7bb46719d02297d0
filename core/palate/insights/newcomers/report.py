"""Which group is a newcomer in, and what changed in a later wave?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from palate.arrays import Floats
from palate.charts.shapes import Bars, Series
from palate.charts.style import ACCENT
from palate.errors import InputError, counted
from palate.findings.finding import Finding, Lacking, needs, non_empty
from palate.findings.phrasing import named
from palate.findings.subject import Subject
from palate.insights.cautions import reading_warnings
from palate.insights.group_means import means_of
from palate.insights.newcomers.changes import AFTER, BEFORE, CHANGE, CLEAR, change_table, mostly_steady
from palate.insights.newcomers.typing import ONE_MARKET, Frozen, Newcomers, ShortTest, assign, short_test
from palate.memo import once
from palate.models.fitted import Fitted
from palate.stats.cluster_robust import Means, means
from palate.stats.significance import HIGH, LOW
from palate.study.study import Study

WAVE = "What changed in the later wave"
MOST_CHANGES, MOST_SAID = 20, 4
LEFT_OVER = 0.5
"""The share of the squared changes in liking that a change of sizes may leave unexplained."""
CONFOUNDED = (
    "The groups' sizes are not compared: a change in the products cannot here be told from one in the people."
)


def short_test_of(subject: Subject) -> ShortTest:
    needs(subject.analysis.n_segments > 1, ONE_MARKET)
    if (test := short_test(subject.analysis)) is None:
        raise Lacking("With so few products, the short test is the whole test.")
    return test


def typing_test(subject: Subject) -> Finding:
    test, fitted = short_test_of(subject), subject.analysis
    who = (
        "people simulated from this panel, as few tasted them all"
        if test.simulated
        else "people who had no part in choosing it"
    )
    return Finding(
        "A short test for new people",
        f"Tasting {named(test.products)} puts {test.agreement:.0%} of people in the same group as the full test.",
        [f"Putting everyone in the largest group gets {test.guess:.0%}.", f"This is measured on {who}."],
        [
            f"The table has each group's mean {fitted.wording.noun}. The typing "
            "workbook holds this test as formulas."
        ],
        tables={"Short test": means_of(fitted).as_shown.loc[list(test.products)]},
    )


def _wave(subject: Subject) -> Study:
    if subject.wave is None:
        raise Lacking("Upload the ratings of new people, or of a later wave.")
    return subject.wave


def typed_people(subject: Subject) -> Finding:
    try:
        typed = assign(subject.analysis, _wave(subject))
    except InputError as error:
        raise Lacking(str(error)) from error
    table = typed.table.set_axis(["Consumer", "Group", "Probability"], axis=1)
    groups = table.set_index("Consumer")["Group"].dropna().astype("category")
    needs(len(groups), " ".join(typed.warnings))
    shares = _wave(subject).shares(groups).sort_values(ascending=False, kind="stable")
    return Finding(
        "New people",
        f"Of {counted(len(groups), 'new person', 'new people')}, {shares.iloc[0]:.0%} are typed as {shares.index[0]}.",
        cautions=[*reading_warnings(_wave(subject)), *typed.warnings],
        tables={"New people": table},
    )


def _moved(name: str, row: pd.Series, decimals: int, unit: str) -> str:
    return (
        f"{name} {'rose' if row[CHANGE] > 0 else 'fell'} from {row[BEFORE]:.{decimals}f}{unit} "
        f"to {row[AFTER]:.{decimals}f}{unit}"
    )


def _changed(table: pd.DataFrame, what: str, decimals: int, unit: str = "") -> list[str]:
    """A sentence for each significant change, or else one on how large a change could have been missed."""
    if table.empty:
        return []
    clear = table[table[CLEAR]]
    sentences = [
        f"{_moved(named(str(name), opening=True), row, decimals, unit)}, by {abs(row[CHANGE]):.{decimals}f} points."
        for name, row in clear.head(MOST_SAID).iterrows()
    ]
    if len(rest := clear.index[MOST_SAID:]):
        sentences.append(f"Also changed: {named(map(str, rest), MOST_CHANGES)}.")
    missed = float(table[[LOW, HIGH]].abs().max().max())
    bound = f", but one of up to {missed:.{decimals}f} points could have been missed" if missed >= 0 else ""
    return sentences or [f"No significant change in {what} was found{bound}."]


def what_changed(subject: Subject) -> Finding:
    try:
        found = waves(subject.analysis, _wave(subject))
    except InputError as error:
        raise Lacking(str(error)) from error
    sentences = [
        *_changed(found.products, "a product's liking", 1),
        *_changed(found.groups, "a group's size", 0, "%"),
        *[CONFOUNDED] * found.confounded,
    ]
    needs(sentences, " ".join(found.warnings) or "These ratings are too few to compare.")
    shown, sketch = found.products.head(MOST_CHANGES), None
    if len(shown):
        series = Series(CHANGE, ACCENT, shown[[CHANGE, LOW, HIGH]].to_numpy(), shown[CLEAR].tolist())
        sketch = Bars(
            list(shown.index),
            [series],
            f"Change in mean {subject.aspect} (points)",
            "Pale bars could be chance.",
        )
    left_out = None
    if found.moved and len(found.groups):
        left_out = (
            f"People were typed without {named(found.moved, MOST_CHANGES)}, which moved against the others."
        )
    tables = {"Change in liking": found.products, "Change in group sizes (%)": found.groups}
    return Finding(
        WAVE,
        sentences[0],
        non_empty(*sentences[1:], left_out),
        [
            "A change of size is counted with both waves typed on the same products, and added to the group's size in "
            "the study. People who cannot be typed count in no group. Tests allow for their number."
        ],
        sketch=sketch,
        tables={name: table for name, table in tables.items() if len(table)},
        cautions=found.warnings,
    )


@dataclass(frozen=True, eq=False)
class Waves:
    """Tables have `BEFORE`, `AFTER` and the `CHANGE`, with its 95% interval and Holm-corrected p-value.

    Attributes:
        products: mean liking, in rating points; no rows where the scales differ.
        moved: the products that changed by more than the typical one did. People are typed without them.
        groups: sizes in percent; no rows for one market, or where they are `confounded` with changes in the products.
    """

    products: pd.DataFrame
    moved: list[str]
    groups: pd.DataFrame
    confounded: bool
    warnings: list[str]


@once
def waves(fitted: Fitted, later: Study) -> Waves:
    """Compare the waves as independent samples, which is cautious where the same people came again."""
    new = Newcomers.of(fitted, later)
    groups, mixed = pd.DataFrame(), not mostly_steady(len(new.changes), len(new.moved))
    if fitted.n_segments > 1 and not mixed:
        frozen, steady = Frozen.of(fitted), new.ratings.tasted & ~new.left_out
        then, now = (
            _sizes(frozen.probability(each.where(steady[each.product]), spread), study.weight.to_numpy())
            for each, spread, study in (
                (fitted.ratings, None, fitted.study),
                (new.ratings, new.spread, later),
            )
        )
        if then and now:
            before = 100 * fitted.shares
            after = (before + now.mean - then.mean).clip(0, 100)
            groups = change_table(
                before, after, np.hypot(then.error, now.error), np.minimum(then.people, now.people) - 1
            )
            if groups[CLEAR].any() and not _accounts_for(groups[CHANGE], new, means_of(fitted).means):
                groups, mixed = pd.DataFrame(), True
    return Waves(
        new.changes, new.moved, groups.rename_axis("Group"), mixed and fitted.n_segments > 1, new.warnings
    )


def _accounts_for(sizes: pd.Series, new: Newcomers, liked: pd.DataFrame) -> bool:
    """Whether these changes of size, in percent, give most of the change in the products that people were typed on.

    If the products changed instead, people are typed into whichever groups come closest, and much is left over. With
    no more products than groups, some groups always come close.
    """
    if new.changes.empty:
        return True
    change = new.changes[CHANGE].drop(new.moved)
    expected = (liked.reindex(index=change.index, columns=sizes.index) @ sizes / 100).fillna(0)
    return len(change) > len(sizes) and bool(np.sum((change - expected) ** 2) < LEFT_OVER * np.sum(change**2))


def _sizes(probability: Floats, weight: Floats) -> Means | None:
    """By group, its percent of the people who could be typed; None if they are fewer than two."""
    person, group = np.nonzero(~np.isnan(probability))
    return (
        means(group, person, 100.0 * (probability[person].argmax(axis=1) == group), weight[person])
        if len(set(person)) > 1
        else None
    )
