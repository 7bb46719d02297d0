"""Two to five groups side by side. Each is a cut through the same fitted tastes, scored on the same hidden pairs."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from palate.charts.style import GREY, colour, faded, plain, styled
from palate.errors import InputError
from palate.findings.finding import Finding, needs
from palate.findings.subject import Subject
from palate.insights.group_means import means_of
from palate.insights.groups.names import with_names
from palate.insights.groups.report import APART, sets_apart
from palate.insights.liking import MANY_PRODUCTS
from palate.insights.tastes.certainty import demographic, groups_gain, tastes_differ
from palate.insights.tastes.report import STABILITY
from palate.memo import once
from palate.models.fitted import Fitted, with_groups
from palate.models.training import MOST_SOLUTIONS
from palate.threads import one_thread

COLUMNS = ["groups", "group", "share", "stability", "gain"]
GAIN = "Gain on unseen pairs (points)"


@dataclass(frozen=True, eq=False)
class Solutions:
    """`fits` are by their number of groups. `recommended` is Palate's own choice, which may be 1."""

    fits: dict[int, Fitted]
    recommended: int

    @property
    def table(self) -> pd.DataFrame:
        """`COLUMNS`, a row for each group: its share from 0 to 1, and the solution's gain in points of pair error."""
        rows = [
            (count, name, share, stability, groups_gain(fit).percent)
            for count, fit in self.fits.items()
            for name, share, stability in zip(
                fit.names,
                fit.shares,
                fit.segmentation.stability,
                strict=True,
            )
        ]
        return pd.DataFrame(rows, columns=COLUMNS)


@once
def solutions(fitted: Fitted, named: bool = True) -> Solutions:
    """Cut the pooled model's tastes into each number of groups that they allow. A cluster tree has none.

    Args:
        named: name the groups that are not in use for what sets them apart, which takes longer than numbering them.
            Among `MANY_PRODUCTS` they stay numbered.
    """
    current, fits = fitted.grouped, {}
    if fitted.settings.method != "pooled":
        return Solutions({}, current.n_segments)
    few = fitted.ratings.tasted.sum() <= MANY_PRODUCTS
    with one_thread():
        for count in range(2, MOST_SOLUTIONS + 1):
            with suppress(InputError):
                own = current if count == current.n_segments else with_groups(current, count)
                fits[count] = (with_names(own) if named and few else own).grouped
        default = current if fitted.settings.segments is None else with_groups(current, None).grouped
    return Solutions(fits, default.n_segments)


def solutions_of(subject: Subject) -> Solutions:
    found = solutions(subject.analysis)
    needs(
        subject.analysis.settings.method == "pooled",
        "Solutions are cuts through the pooled model. Choose it above.",
    )
    needs(found.fits, "People differ too little here to be cut into groups.")
    return found


def _reason(found: Solutions, fitted: Fitted) -> str:
    if found.recommended == 1:
        why = (
            "no cut both holds still and predicts clearly better than one taste for all"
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


def solutions_side_by_side(subject: Subject, _: None = None) -> Finding:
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


def flow_chart(solutions: Solutions) -> go.Figure:
    fits = solutions.fits
    nodes = [(count, number) for count in fits for number in range(count)]
    links = [
        (nodes.index((fewer, source)), nodes.index((more, target)), people)
        for fewer, more in pairwise(fits)
        for (source, target), people in zip(
            *np.unique(np.c_[fits[fewer].suite.labels, fits[more].suite.labels], axis=0, return_counts=True),
            strict=True,
        )
    ]
    source, target, value = np.reshape(links, (-1, 3)).T
    node = {
        "label": [plain(fits[count].segmentation.given_names[number]) for count, number in nodes],
        "color": [colour(number) for _, number in nodes],
        "pad": 14,
        "thickness": 14,
        "line": {"width": 0},
    }
    link = {"source": source, "target": target, "value": value, "color": faded(GREY, 0.22)}
    figure = go.Figure(
        go.Sankey(
            node=node,
            link=link,
            valueformat="d",
            valuesuffix=" people",
            textfont={"shadow": "none", "size": 12},
        )
    )
    for across, count in zip(np.linspace(0, 1, len(fits)), fits, strict=True):
        figure.add_annotation(
            x=across,
            y=1,
            xref="paper",
            yref="paper",
            yanchor="bottom",
            text=f"<b>{count} groups</b>",
            showarrow=False,
        )
    return styled(figure, 320)
