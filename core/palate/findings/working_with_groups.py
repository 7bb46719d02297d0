"""How many groups, which one is a newcomer in, and what changed in a later wave?"""

from functools import partial

import pandas as pd

from palate.charts.shapes import Bars, Series
from palate.charts.solutions import flow_chart
from palate.charts.style import ACCENT
from palate.errors import InputError, counted
from palate.findings.finding import Finding, Lacking, needs, non_empty
from palate.findings.subject import Subject
from palate.insights.cautions import reading_warnings
from palate.insights.group_means import means_of
from palate.insights.phrasing import named
from palate.insights.tastes.certainty import demographic, groups_gain, tastes_differ
from palate.insights.tastes.changes import AFTER, BEFORE, CHANGE, CLEAR
from palate.insights.tastes.group_words import APART, ONE_MARKET, STABILITY, sets_apart
from palate.insights.tastes.newcomers import ShortTest, assign, short_test
from palate.insights.tastes.solutions import Solutions, solutions
from palate.insights.tastes.waves import waves
from palate.models.fitted import Fitted
from palate.stats.significance import HIGH, LOW
from palate.study.study import Study

GAIN = "Gain on unseen pairs (points)"
WAVE = "What changed in the later wave"
MOST_CHANGES = 20


def solutions_of(subject: Subject) -> Solutions:
    found = subject.once(solutions, subject.analysis)
    needs(
        subject.analysis.settings.method == "pooled",
        "Solutions are cuts through the pooled model. Choose it above.",
    )
    needs(found.fits, "People differ too little here to be cut into groups.")
    return found


def _reason(found: Solutions, fitted: Fitted) -> str:
    if found.recommended == 1:
        why = (
            "no cut predicts clearly better than one taste for all"
            if tastes_differ(fitted)
            else "tastes are not shown to differ"
        )
        parted = demographic(fitted)
        instead = f" Tastes differ by {parted.demographic}, so compare its subgroups." if parted else ""
        return f"No groups are recommended: {why}.{instead}"
    if fitted.evidence.count > 1:
        return f"{found.recommended} groups are recommended: they are real segments, which stand apart and recur."
    return (
        f"{found.recommended} groups are recommended: the fewest of a useful size that give most of the gain."
    )


def where_tastes_differ(subject: Subject) -> list[None]:
    """A report has the solutions only where there are groups."""
    return [None] if subject.analysis.n_segments > 1 else []


def side_by_side(subject: Subject, _: None = None) -> Finding:
    found = solutions_of(subject)
    brief = pd.DataFrame(
        [
            (
                count,
                count == found.recommended,
                groups_gain(fit).percent,
                groups_gain(fit).margin,
                fit.segmentation.stability.min(),
                100 * fit.shares.min(),
            )
            for count, fit in found.fits.items()
        ],
        columns=["Groups", "Advised", GAIN, "Give or take", "Lowest stability", "Smallest group (%)"],
    )
    groups = found.table.drop(columns="gain").set_axis(["Groups", "Group", "Share (%)", "Stability"], axis=1)
    groups["Share (%)"] *= 100
    groups[APART] = [
        sets_apart(fit, means_of(fit), name) if name in means_of(fit).estimates else ""
        for fit in found.fits.values()
        for name in fit.names
    ]
    return Finding(
        "Solutions side by side",
        _reason(found, subject.analysis),
        notes=[
            "The gain is how many more pairs in 100 the groups order rightly than one taste for all does.",
            STABILITY,
        ],
        figure=partial(flow_chart, found) if len(found.fits) > 1 else None,
        tables={"Solutions": brief, "Groups of each solution": groups},
    )


def short_test_of(subject: Subject) -> ShortTest:
    needs(subject.analysis.n_segments > 1, ONE_MARKET)
    if (test := subject.once(short_test, subject.analysis)) is None:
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
            f"The table has each group's mean {'rank' if fitted.study.ranked else 'liking'}. The typing "
            "workbook holds this test as formulas."
        ],
        tables={"Short test": means_of(fitted).as_shown.loc[list(test.products)]},
    )


def has_wave(subject: Subject) -> bool:
    return subject.wave is not None


def _wave(subject: Subject) -> Study:
    if subject.wave is None:
        raise Lacking("Upload the ratings of new people, or of a later wave.", "segments")
    return subject.wave


def new_people(subject: Subject) -> Finding:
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
    sentences = [
        f"{_moved(named(str(name), opening=True), row, decimals, unit)}, by {abs(row[CHANGE]):.{decimals}f} points."
        for name, row in table[table[CLEAR]].head(3).iterrows()
    ]
    missed = float(table[[LOW, HIGH]].abs().max().max())
    bound = f", but one of up to {missed:.{decimals}f} points could have been missed" if missed >= 0 else ""
    return sentences or [f"No significant change in {what} was found{bound}."]


def what_changed(subject: Subject) -> Finding:
    try:
        found = subject.once(waves, subject.analysis, _wave(subject))
    except InputError as error:
        raise Lacking(str(error)) from error
    sentences = [
        *_changed(found.products, "a product's liking", 1),
        *_changed(found.groups, "a group's size", 0, "%"),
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
    left_out = (
        f"People were typed without {named(found.moved)}, which changed."
        if found.moved and len(found.groups)
        else None
    )
    tables = {"Change in liking": found.products, "Change in group sizes (%)": found.groups}
    return Finding(
        WAVE,
        sentences[0],
        non_empty(*sentences[1:], left_out),
        [
            "Sizes are summed probabilities, with both waves typed on the same products. Tests allow for their number."
        ],
        sketch=sketch,
        tables={name: table for name, table in tables.items() if len(table)},
        cautions=found.warnings,
    )
