"""How do tastes differ, and who is in each group?"""

from functools import partial

import pandas as pd

from palate.charts.demographics import demographics_chart
from palate.charts.tastes import axis_bars, group_bars
from palate.charts.tree import tree_chart
from palate.findings.drivers import drivers_of
from palate.findings.finding import Finding, needs, non_empty
from palate.findings.subject import Subject
from palate.insights.cautions import sampling
from palate.insights.group_means import means_of
from palate.insights.tastes import (
    axes,
    people,
    people_words,
    tree_clusters,
    tree_words,
    verdict_words,
)
from palate.insights.tastes.demographics import Who, who_is_in
from palate.insights.tastes.group_words import SAME_RATINGS, STABILITY, groups_sentence
from palate.insights.tastes.portraits import Portrait, at_a_glance, portraits, sizes


def _who(subject: Subject) -> Who:
    return subject.once(who_is_in, subject.study, subject.analysis.membership)


def _portraits(subject: Subject) -> list[Portrait]:
    return subject.once(portraits, subject.analysis, drivers_of(subject), _who(subject))


def market(subject: Subject) -> Finding:
    analysis = subject.analysis
    several = analysis.n_segments > 1
    return Finding(
        "The market",
        verdict_words.headline(analysis),
        [*verdict_words.reasons(analysis), subject.once(people.how_far_apart, analysis).finding],
        non_empty(verdict_words.VERDICTS, STABILITY if several else None),
        tables={"Segment sizes": sizes(analysis)} if several else {},
    )


def glance(subject: Subject) -> pd.DataFrame:
    return subject.once(at_a_glance, subject.analysis, _who(subject))


def groups(subject: Subject) -> Finding:
    analysis = subject.analysis
    needs(analysis.n_segments > 1, verdict_words.why_no_groups(analysis))
    means, table = means_of(analysis), glance(subject)
    backed = not analysis.segmentation.working
    return Finding(
        "Groups",
        groups_sentence(analysis),
        non_empty(
            verdict_words.working_note(analysis) if analysis.segmentation.working else None,
            verdict_words.gain_sentence(analysis) if backed else None,
        ),
        [SAME_RATINGS],
        sketch=group_bars(means),
        tables={"Groups": table.loc[:, (table != "").any()]},
        details={"Mean rank by group" if subject.study.ranked else "Liking by group": means.as_shown},
    )


def taste_axes(subject: Subject) -> Finding:
    found = subject.once(axes.leading_axes, subject.analysis)
    needs(found, verdict_words.why_no_axes(subject.analysis))
    return Finding(
        "How tastes differ",
        verdict_words.axes_sentence(found),
        [f"They also differ on {axis}." for axis in found[1:]],
        [verdict_words.AXES_NOTE],
        sketch=axis_bars(found),
        tables={"Axes of taste": verdict_words.axes_table(found)},
    )


def evidence(subject: Subject) -> Finding:
    analysis = subject.analysis
    tried, apart = (
        verdict_words.candidate_table(analysis.evidence),
        subject.once(people.how_far_apart, analysis),
    )
    return Finding(
        "Evidence",
        verdict_words.headline(analysis),
        [
            *verdict_words.reasons(analysis),
            people_words.disagreement_note(apart.judgments, apart.judged_once),
        ],
        [verdict_words.CANDIDATE_NOTE] if len(tried) else [],
        tables={"Numbers of groups tried": tried},
    )


def cluster_tree(subject: Subject) -> Finding:
    analysis = subject.analysis
    return Finding(
        "Cluster tree",
        verdict_words.tree_sentence(analysis),
        non_empty(verdict_words.tree_against_verdict(analysis)),
        notes=non_empty(tree_words.tree_note(analysis), sampling(analysis), tree_words.NODE_NOTE),
        figure=partial(tree_chart, analysis),
        tables={"Cluster tree": tree_clusters.node_table(analysis)},
    )


def members(subject: Subject) -> Finding:
    return Finding(
        "Members",
        "This is everyone's group, and how surely they belong to it, given their ratings.",
        tables={"Members": tree_clusters.member_table(subject.analysis)},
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


def rankers(subject: Subject) -> Finding:
    return Finding(
        "Rankers",
        people_words.people_finding(subject.analysis),
        notes=[
            "A ranker is one person's order of all the products, learned from their judgments: which they rated "
            "above which in one session. People with too few do not shape the cluster tree, and are placed in "
            "it afterwards. Seen pairs are those that the ranker was trained on, so they flatter it; one "
            "person's unseen error rests on a few pairs, and varies a good deal by luck."
        ],
        tables={"Rankers": people.people_table(subject.analysis)},
    )
