"""Which samples differ from the control, which pass, and the control chart."""

from functools import partial

import numpy as np
import pandas as pd

from palate.charts.labels import clipped
from palate.charts.shapes import MOST_BARS, Bars, Line, Points, Scatter, Series
from palate.charts.style import ACCENT, COLOURS, GREY
from palate.errors import counted
from palate.findings.finding import Answer, Asked, Finding, needs, non_empty
from palate.findings.grades import PASS, UNCLEAR, UNSETTLED, VERBS, grade
from palate.findings.phrasing import amount, in_words, named
from palate.findings.subject import Subject
from palate.insights.from_control.statistics import FromControl, from_control

FROM_CONTROL = Asked.on("differences", "Which differ from the control?")
WITHIN = Asked.on("tolerance", "Which are within the tolerance?")
GAP = "Difference from the blind control"
HEADINGS = {
    "date": "Date",
    "people": "People",
    "mean": "Mean score",
    "control": "Control's score",
    "difference": "Difference",
    "low": "At least",
    "high": "At most",
    "p": "p-value",
    "verdict": "Verdict",
}
NO_CONTROL = (
    "No sample can be set against a blind control. Mark the control under Product roles, and leave it in."
)
MOST_LABELS = 6


def control_table(subject: Subject) -> pd.DataFrame:
    """`control.csv`. It has a `verdict` where there is a tolerance."""
    found, tolerance = from_control(subject.study), subject.choices.tolerance
    table = found.table.assign(verdict=found.verdicts(tolerance) if tolerance else None)
    return table[
        ["product", "mean", "difference", "low", "high", "p", "verdict", "date", "people", "control"]
    ]


def _names(found: FromControl, rows: pd.Series, opening: bool = False) -> str:
    """The largest differences first."""
    chosen = found.table[rows].sort_values("difference", key=abs, ascending=False)
    names = [f"{name} on {date}" if date else name for name, date in chosen[["product", "date"]].to_numpy()]
    return named(names, 4, opening=opening)


def _cautions(found: FromControl) -> list[str]:
    lost, untested = found.table["difference"].isna(), found.table["p"].isna()
    return non_empty(
        f"Not compared, as no blind control was served with them: {_names(found, lost)}."
        if lost.any()
        else None,
        f"Not tested, as there are too few scores or they never vary: {_names(found, untested & ~lost)}."
        if (untested & ~lost).any()
        else None,
    )


def which_differ(subject: Subject) -> Answer:
    found, answer = from_control(subject.study), partial(Answer, FROM_CONTROL, page="overview")
    table, differs, points = found.table, found.differs, _cautions(found)
    if table["difference"].isna().all():
        return answer(NO_CONTROL, answered=False)
    if table["p"].isna().all():
        return answer("These scores cannot show whether any sample differs from the control.", points=points)
    if found.backwards.any():
        sentence = (
            f"Check the scale and the labels: {_names(found, found.backwards)} scored clearly below the blind control, "
            "which no sample can where a higher score means more different."
        )
        return answer(sentence, points=points)
    if not differs.any():
        hidden = np.fmax(table["high"].max(), -table["low"].min() * (found.sides == 2))
        size = f"That does not show that they are the same: one could differ by {amount(hidden, 'point')}."
        return answer("No sample differs significantly from the control.", points=[size, *points])
    # Among many dates some differ by chance, so the sentence names only as many as are likely to be right together.
    sure = table["probability"][differs].sort_values(ascending=False).cumprod().map(grade) != UNCLEAR
    clear = sure.reindex(table.index, fill_value=False) if found.dates and sure.any() else differs
    largest, rest = table[clear].sort_values("difference", key=abs, ascending=False), differs & ~clear
    top, verb = largest.iloc[0], "clearly " * int(rest.any()) + "differ" + "s" * (len(largest) == 1)
    verb = verb if sure.any() or not found.dates else "may differ"
    size = f"The largest difference is {amount(top['difference'], 'point')}."
    doubt = f"Also significant, but less sure: {_names(found, rest)}." if rest.any() else None
    luck = "Each date is a test of its own, and one in twenty shows a difference by chance."
    return answer(
        f"{_names(found, clear, True)} {verb} from the control.",
        points=non_empty(
            *points,
            doubt,
            f"{size} The blind control itself scored {top['control']:.1f}.",
            luck if found.dates else None,
        ),
        probability=_all_right(table["probability"][clear]),
        products=tuple(largest["product"].unique()),
    )


def _all_right(probabilities: pd.Series) -> float:
    """As if the claims were independent. Sharing a control makes them likelier to hold together."""
    return float(probabilities.to_numpy().prod())


def which_pass(subject: Subject) -> Answer:
    found, answer = from_control(subject.study), partial(Answer, WITHIN, page="overview")
    if not (tolerance := subject.choices.tolerance):
        return answer("Set your tolerance: the largest difference that you would accept.", answered=False)
    if found.table["p"].isna().all() or found.backwards.any():
        return answer("No sample can be passed on these scores.")
    verdicts, within = found.verdicts(tolerance), found.probability_within(tolerance)
    parts = [
        f"{_names(found, rows) if rows.sum() <= 4 else counted(rows.sum(), 'sample')} {verb[int(rows.sum() > 1)]}"
        for verdict, verb in VERBS.items()
        if (rows := verdicts == verdict).any()
    ]
    settled = within.where(verdicts == PASS, 1 - within)[verdicts != UNSETTLED]
    return answer(
        f"At a tolerance of {tolerance:g} point{'s' * (tolerance != 1)}, {'; '.join(parts)}.",
        points=[
            "A sample passes when its whole interval lies within the tolerance. More assessors narrow it."
        ],
        probability=_all_right(settled) if len(settled) else None,
        products=tuple(found.table["product"][verdicts == PASS].unique()),
    )


def samples(subject: Subject) -> Finding:
    found, tolerance = from_control(subject.study), subject.choices.tolerance
    needs(found.table["difference"].notna().any(), NO_CONTROL)
    table = (
        control_table(subject)
        .set_index("product")
        .rename_axis("Sample")[list(HEADINGS)]
        .rename(columns=HEADINGS)
    )
    table = table.drop(columns=["Date"] * (not found.dates) + ["Verdict"] * (not tolerance))
    rows = found.table.dropna(subset="difference").sort_values("difference", key=abs, ascending=False)
    shown = rows.head(MOST_BARS)
    names = [f"{clipped(name)} {date}".strip() for name, date in shown[["product", "date"]].to_numpy()]
    series = Series(
        GAP, ACCENT, shown[["difference", "low", "high"]].to_numpy(float), list(found.differs[shown.index])
    )
    key = (
        f"These are the largest {MOST_BARS} of {len(rows):,}. " * (len(rows) > MOST_BARS)
        + "Pale bars could be chance."
    )
    ends = "Each end of a whisker is a one-sided bound at 95%." if found.sides == 1 else Bars.whiskers
    return Finding(
        "Difference from control",
        (which_pass if tolerance else which_differ)(subject).sentence,
        sketch=Bars(names, [series], f"{GAP} (points)", key, band=tolerance or 0, whiskers=ends),
        tables={"Difference from control": table},
        cautions=_cautions(found),
    )


def is_dated(subject: Subject) -> bool:
    return bool(from_control(subject.study).dates)


def control_chart(subject: Subject) -> Finding:
    found, tolerance = from_control(subject.study), subject.choices.tolerance
    needs(len(rows := found.table.dropna(subset="difference")), NO_CONTROL)
    dates, differs = found.dates, found.differs[rows.index]
    places = np.c_[pd.Index(dates).get_indexer(pd.Index(rows["date"])) + 1, rows["difference"]]
    names = (rows["product"].map(clipped) + " on " + rows["date"]).to_numpy()
    marked = differs.to_numpy()
    labels = [(name, "top center") for name in names[marked]] if marked.sum() <= MOST_LABELS else []
    series = [
        Points("No clear difference", GREY, places[~marked], names=list(names[~marked])),
        Points("Differs", ACCENT, places[marked], labels=labels, names=list(names[marked])),
    ]
    ends, levels = [0.5, len(dates) + 0.5], [tolerance, -tolerance][: found.sides] if tolerance else []
    lines = [Line(GREY, np.c_[ends, [0, 0]])]
    lines += [
        Line(COLOURS[0], np.c_[ends, [level, level]], name="Tolerance" * (level > 0)) for level in levels
    ]
    heights = np.r_[places[:, 1], 0, levels]
    days = list(rows["date"][differs].unique())
    return Finding(
        "Control chart",
        f"A sample differed significantly from the control on {len(days):,} of {len(dates):,} dates"
        + f": {in_words(days, 4)}" * bool(days)
        + ".",
        sketch=Scatter(
            [each for each in series if len(each.places)],
            np.array([ends[0], heights.min() - 0.3]),
            np.array([ends[1], heights.max() + 0.5]),
            "Each sample is set against the blind control of its own date. Grey ones could be chance."
            + " The bold line is the tolerance." * bool(tolerance),
            lines,
            (f"Test, from {dates[0]} to {dates[-1]}", GAP),
            measured=True,
        ),
    )
