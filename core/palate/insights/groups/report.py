"""What does each group like, who is in it, and how many should there be?"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots
from scipy.special import ndtri

from palate.charts.drawing import dots, keys, named_rows, nothing_to_draw, offset, short
from palate.charts.shapes import Bars, Series, group_colours
from palate.charts.style import GREY, colour, styled
from palate.findings.finding import Finding, needs, non_empty
from palate.findings.phrasing import named
from palate.findings.subject import Subject
from palate.insights import sources
from palate.insights.drivers.graded import graded_drivers
from palate.insights.drivers.report import Drivers, disagreement, drivers_of
from palate.insights.group_means import GroupMeans, ends, means_of
from palate.insights.liking import Liking
from palate.insights.tastes.demographics import SHARE, Who, who_is_in
from palate.insights.tastes.report import (
    MOST_ROWS,
    gain_sentence,
    sizes,
    uncounted,
    why_no_groups,
    working_note,
)
from palate.models.fitted import Fitted
from palate.stats.significance import CORRECTED, LEVEL

SHOWN, DRAWS = 5, 400
APART = "Sets it apart"
SAME_RATINGS = (
    "These are the members' own mean ratings. The same ratings placed them, so the groups would differ a little less "
    "on tasting again."
)
LIKING = "Liking above the average product (rating points)"
MOST_PANELS = 6
MOST_LEVELS = 6
ACROSS, MOST_UPRIGHT = 3, 12


def _who(subject: Subject) -> Who:
    return subject.memo(who_is_in, subject.study, subject.analysis.membership)


@dataclass(frozen=True, eq=False)
class Portrait:
    """`products` holds the best and worst of those tasted, with each one's rank (1 is best) and 95% interval."""

    name: str
    description: str
    products: pd.DataFrame


def _portraits(subject: Subject) -> list[Portrait]:
    return subject.memo(portraits, subject.analysis, drivers_of(subject), _who(subject))


def glance(subject: Subject) -> pd.DataFrame:
    return subject.memo(at_a_glance, subject.analysis, _who(subject))


def groups_finding(subject: Subject) -> Finding:
    analysis = subject.analysis
    needs(analysis.n_segments > 1, why_no_groups(analysis))
    means, table = means_of(analysis), glance(subject)
    backed = not analysis.segmentation.working
    return Finding(
        "Groups",
        groups_sentence(analysis),
        [gain_sentence(analysis) if backed else working_note(analysis)],
        non_empty(SAME_RATINGS, sources.of_groups(analysis), uncounted(analysis)),
        sketch=group_bars(means),
        tables={"Groups": table.loc[:, (table != "").any()]},
        details={"Mean rank by group" if subject.study.ranked else "Liking by group": means.as_shown},
    )


def who_is_who(subject: Subject) -> Finding:
    analysis, who = subject.analysis, _who(subject)
    needs(analysis.n_segments > 1, "There is one group. Ask for working groups to compare.", "segments")
    briefs = [(each.name, each.description) for each in _portraits(subject)]
    largest = sizes(analysis).set_index("Segment")["People"].idxmax()
    return Finding(
        "Who is in each group",
        who.finding if len(who.table) else f"The largest group is {largest}.",
        [f"{name}: {description}" for name, description in briefs],
        figure=partial(demographics_chart, who) if len(who.table) else None,
        details={"Demographics": who.table} if len(who.table) else {},
    )


def best_and_worst(subject: Subject) -> Finding:
    described = _portraits(subject)
    ranks = pd.concat({each.name: each.products for each in described}, names=["Group"]).droplevel(1)
    return Finding(
        "In brief",
        "These are each group's best and worst products.",
        [f"{each.name}: {each.description}" for each in described],
        ["The best and worst rank are a 95% interval."],
        tables={"Best and worst": ranks},
    )


def portraits(fitted: Fitted, drivers: Drivers, who: Who) -> list[Portrait]:
    return [_portrait(fitted, *each, drivers, who) for each in means_of(fitted).estimates.items()]


def _portrait(fitted: Fitted, name: str, estimate: Liking, drivers: Drivers, who: Who) -> Portrait:
    ids = estimate.order[~estimate.thin[estimate.order]]
    draws, rank = (
        estimate.draws[:: len(estimate.draws) // DRAWS, estimate.products.get_indexer(ids)],
        np.arange(len(ids)),
    )
    best, worst = np.quantile(
        (-draws).argsort(axis=1).argsort(axis=1), [0.025, 0.975], axis=0, method="nearest"
    )
    table = pd.DataFrame(
        {
            "Product": ids,
            "Rank": 1 + rank,
            "Best rank": 1 + np.minimum(best, rank) * estimate.testable,
            "Worst rank": 1 + np.maximum(worst, rank) if estimate.testable else len(ids),
        }
    )
    shown = rank if len(rank) <= 2 * SHOWN else np.r_[rank[:SHOWN], rank[-SHOWN:]]

    leads = draws - draws.mean(axis=1, keepdims=True)
    doubt = -ndtri(LEVEL / 2 / len(ids) / fitted.n_segments) * leads.std(axis=0) + 1e-9
    liked, disliked = (
        end[end.isin(ids[sign * leads.mean(axis=0) > doubt])]
        for sign, end in zip((1, -1), ends(estimate), strict=True)
    )
    text = description(
        fitted, name, liked, disliked, drivers.phrases.get(name, []), who.phrases.get(name, [])
    )
    return Portrait(name, text, table.iloc[shown].reset_index(drop=True))


def at_a_glance(fitted: Fitted, who: Who) -> pd.DataFrame:
    """A row per group: its size, the products that it likes most and least, what sets it apart, and who is in it."""
    means, rows = means_of(fitted), []
    for name, people, share in sizes(fitted)[["Segment", "People", "Share (%)"]].itertuples(index=False):
        if estimate := means.estimates.get(name):
            liked = map(", ".join, ends(estimate))
            marks = "; ".join(who.phrases.get(name, [])[:2])
            rows.append((name, people, share, *liked, sets_apart(fitted, means, name), marks))
    return pd.DataFrame(
        rows, columns=["Group", "People", "Share (%)", "Favourites", "Dislikes", APART, "Who"]
    )


def sets_apart(fitted: Fitted, means: GroupMeans, name: str) -> str:
    if (gap := means.against_the_rest(name)) is None:
        return ""
    way = "higher" if gap.sets[0] == name else "lower"
    return (
        f"{fitted.wording.does.capitalize()} {named(gap.product)} "
        f"{gap.means[0] - gap.means[1]:.1f} {fitted.wording.unit}s {way} than the others do"
    )


def group_lines(fitted: Fitted, glance: pd.DataFrame) -> list[str]:
    """A line for each row of `at_a_glance`."""
    favourites, given = (
        means_of(fitted).favourites,
        dict(zip(fitted.names, fitted.segmentation.given_names, strict=True)),
    )
    return [
        f"{given[name]}, {share:.0f}%. Favourite: {named(favourites[name])}."
        + (f" {apart}." if apart else "")
        + (f" {who[0].upper()}{who.split('; ')[0][1:]}." if who else "")
        for name, share, apart, who in glance[["Group", "Share (%)", APART, "Who"]].itertuples(index=False)
    ]


def groups_sentence(fitted: Fitted) -> str:
    """What the groups disagree on: a graded attribute, or else a product."""
    groups = f"{fitted.n_segments} {'working groups' if fitted.segmentation.working else 'segments'}"
    if not fitted.groups_are_real:
        return f"The panel was cut into {groups}, but their tastes are not shown to differ."
    if divided := disagreement(graded_drivers(fitted), groups):
        return divided[0]
    if (gap := means_of(fitted).widest_gap()) is None:
        return f"Tastes differ, and the panel falls into {groups}."
    figures = "" if fitted.study.ranked else f", rating it from {gap.means[1]:.1f} to {gap.means[0]:.1f}"
    return f"The {groups} disagree most on {named(gap.product)}{figures}."


def description(
    fitted: Fitted, name: str, liked: pd.Index, disliked: pd.Index, wishes: list[str], marks: list[str]
) -> str:
    """One group in brief. `wishes` are its drivers, and `marks` how its people stand out."""
    members, weighted = (
        (fitted.membership == name)[fitted.counted],
        ", weighted" * bool(np.ptp(fitted.weight) and fitted.n_segments > 1),
    )
    sentences = [f"{members.sum():,} of {len(members):,} people ({fitted.shares[name]:.0%}{weighted})."]
    if fitted.n_segments > 1 and not fitted.groups_are_real:
        sentences.append(
            "Their tastes are not shown to differ from the rest, so their favourites could be chance."
        )
    else:
        if wishes:
            sentences.append(f"They like {', '.join(wishes[:3])}.")
        sentences += [
            f"Their {kind} include {named(products)}."
            for kind, products in (("favourites", liked), ("least liked", disliked))
            if len(products)
        ]
        if liked.empty and disliked.empty:
            sentences.append("No product clearly stands out for them.")
    if marks:
        sentences.append(f"They are {'; '.join(marks[:3])}.")
    return " ".join(sentences)


def group_bars(means: GroupMeans) -> Bars:
    """Each group's liking of its best products, in the first group's order, so that its favourite leads."""
    liking = means.above_average
    ranks = pd.DataFrame(
        {name: pd.Series(range(len(each.order)), each.order) for name, each in means.estimates.items()}
    )
    best = ranks.loc[ranks.min(axis=1).nsmallest(MOST_ROWS).index].iloc[:, 0].sort_values(kind="stable")
    shown, colours = liking.loc[best.index], group_colours(list(liking.columns))
    series = [Series.bare(str(name), colours[str(name)], values) for name, values in shown.items()]
    part = f"These are their best {len(shown)} of {len(liking):,} products. " * (len(shown) < len(liking))
    key = f"{part}Bars start at each group's own average."
    return Bars(list(shown.index), series, LIKING, key, upright=len(shown) <= MOST_UPRIGHT)


def demographics_chart(who: Who) -> go.Figure:
    """A panel for each of the demographics that differ most surely. Solid dots are beyond chance."""
    if who.table.empty:
        return nothing_to_draw(who.finding)
    names = _surest(who.table, "Demographic", MOST_PANELS)
    across = min(len(names), ACROSS)
    down = math.ceil(len(names) / across)
    figure = make_subplots(down, across, horizontal_spacing=0.13, vertical_spacing=0.2)
    for place, name in enumerate(names):
        cell = {"row": place // across + 1, "col": place % across + 1}
        table = who.table[who.table["Demographic"] == name]
        levels = pd.Index(_surest(table, "Level", MOST_LEVELS))
        table = table[table["Level"].isin(levels)]
        for index, segment in enumerate(who.segments):
            own = table[table["Segment"] == segment]
            rows = levels.get_indexer(pd.Index(own["Level"])) + offset(index, len(who.segments))
            labels = segment + ", " + own["Level"]
            trace = dots(own, "In segment", rows, labels, colour(index), own["Stands out"] != "No")
            figure.add_trace(trace.update(legendgroup=str(index), showlegend=False), **cell)
        figure.add_scatter(
            x=table.groupby("Level")["Whole panel"].first()[levels],
            y=list(range(len(levels))),
            mode="markers",
            marker={"symbol": "line-ns-open", "size": 22, "color": GREY, "line": {"width": 2}},
            name="Whole panel",
            legendgroup="panel",
            showlegend=place == 0,
            hovertemplate="Whole panel: %{x:,.2f}<extra></extra>",
            **cell,
        )
        unit = "% of people" if table["Measure"].iloc[0] == SHARE else "average"
        figure.update_xaxes(
            title=f"{short(name)} ({unit})", rangemode="normal" if unit == "average" else "tozero", **cell
        )
        figure.update_yaxes(named_rows(list(levels)), showticklabels=unit != "average", **cell)
    figure.add_traces(keys(who.segments, [colour(index) for index in range(len(who.segments))]))
    return styled(figure, 70 + down * (200 + 25 * len(who.segments)))


def _surest(table: pd.DataFrame, column: str, most: int) -> list[str]:
    """The values of a column with the smallest p-values, in the table's order."""
    p_values = table.groupby(column, sort=False)[CORRECTED].min().fillna(1)
    return list(p_values.index[p_values.rank(method="first") <= most])
