"""Choosing and naming the segmentation that drives every page, and comparing it with others."""

from dataclasses import replace
from itertools import cycle
from typing import Any

import pandas as pd
import streamlit as st

from palate.charts.shapes import group_colours
from palate.errors import InputError
from palate.findings.subject import Subject
from palate.insights.cluster_tree import (
    MOST_SHOWN,
    cluster_tree,
    member_table,
    node_sentence,
    overlap,
    similarity,
    similarity_chart,
    similarity_note,
    tree_clusters,
)
from palate.insights.tastes.report import STABILITY, sizes
from palate.models.fitted import Fitted
from palate.models.segmentation import LONGEST_NAME
from palate.models.settings import KERNELS, MOST_GROUPS, SETTINGS, Setting
from ui import events, show
from ui.findings import Frame
from ui.state import fitting, guard
from ui.state.registry import cached, current

BY_VERDICT = "As the data suggest"
LARGEST_IN_A_BROWSER = 2**53 - 1


def controls(analysis: Fitted) -> None:
    settings = guard.project().settings
    st.session_state["method"], st.session_state["groups"] = settings.method, settings.segments or BY_VERDICT
    with st.container(horizontal=True, vertical_alignment="bottom"):
        events.watch(
            widget,
            SETTINGS["method"],
            SETTINGS["method"].default,
            key="method",
            take=lambda chosen: regroup(method=chosen),
            width=185,
        )
        events.watch(
            st.selectbox,
            "Number of groups",
            [BY_VERDICT, *range(1, MOST_GROUPS + 1)],
            key="groups",
            take=lambda groups: regroup(segments=None if groups == BY_VERDICT else groups),
            help=SETTINGS["segments"].help,
            width=190,
        )
        if analysis.n_segments > 1 and guard.project().is_current(guard.analysis()):
            with st.popover("Rename", icon=":material/edit:"):
                _rename(analysis)


def sizes_at_a_glance(analysis: Fitted) -> None:
    """A line for each group, in its colour."""
    colours = group_colours(analysis.names)
    with st.container(gap=None):
        for name, people, share, low, high, stability in sizes(analysis).itertuples(index=False):
            st.markdown(
                f':color[●]{{foreground="{colours[name]}"}} **{show.text(name)}**: {share:.0f}% ({low:.0f} to '
                f"{high:.0f}), {people:,} people",
                width="content",
                help=f"Its stability is {stability:.2f}. {STABILITY}",
            )


def regroup(**changes: Any) -> None:
    if project := current().project:
        fitting.fit(settings=replace(project.settings, **changes))


def _rename(analysis: Fitted) -> None:
    with st.form("names", border=False):
        names = [
            st.text_input(f"Group {number + 1}", name, max_chars=LONGEST_NAME)
            for number, name in enumerate(analysis.segmentation.given_names)
        ]
        if st.form_submit_button("Use these names", type="primary"):
            try:
                renamed = guard.analysis().renamed(names)
            except InputError as error:
                show.error(str(error))
                return
            current().update(lambda project: project.holding(renamed))
            st.rerun()


def tree(subject: Subject) -> None:
    analysis, frame, found = subject.analysis, Frame(0.4), cached(cluster_tree, subject)
    clicked, nodes = (
        frame.draw(found, on_select="rerun", selection_mode="points"),
        found.tables["Cluster tree"],
    )
    with frame.side:
        show.chart(cached(similarity_chart, cached(similarity, analysis)), "similarity")
        show.caption(similarity_note(analysis, MOST_SHOWN))
    for number in [number for number in show.selected(clicked) if number < len(nodes)][:1]:
        with frame.top.container(border=True):
            show.sentence(node_sentence(nodes.iloc[number]))
            rows = list(analysis.suite.tree.walk())[number].members
            show.table(cached(member_table, analysis).iloc[rows], "cluster members", height=170)


def overlaps(subject: Subject) -> None:
    analysis = subject.analysis
    tree, own = cached(tree_clusters, analysis), analysis.settings.kernel
    if analysis.settings.method == "pooled":
        show.heading("The pooled model's segments, and the tree's clusters")
        _overlap(analysis.membership, tree, "overlap with the tree")
    kernels, aspects = st.columns(2, gap="large")
    with kernels:
        show.heading("The trees of two kernels")
        others = [kernel for kernel in KERNELS if kernel != own]
        kernel = st.selectbox(
            f"{KERNELS[own]}, against", others, None, KERNELS.__getitem__, placeholder="Another"
        )
        if kernel:
            with st.spinner("Growing the other tree"):
                _overlap(tree, cached(tree_clusters, analysis, kernel), "overlap of kernels")
    if len(analysis.study.aspects) > 1:
        with aspects:
            show.heading("The trees of two aspects")
            for other in guard.side_by_side(analysis, "tree_aspects")[1:]:
                theirs = cached(tree_clusters, other)
                theirs = theirs.cat.rename_categories(
                    [f"{other.aspect}: {name}" for name in theirs.cat.categories]
                )
                _overlap(tree, theirs, f"overlap with {other.aspect}")


def _overlap(rows: pd.Series, columns: pd.Series, name: str) -> None:
    shared = overlap(rows, columns)
    show.sentence(shared.finding)
    show.table(shared.table, name)


def settings_form() -> None:
    now, chosen = guard.project().settings, {}
    offered = {name: about for name, about in SETTINGS.items() if not about.grouping}
    with st.expander("Method settings", icon=":material/tune:"), st.form("settings", border=False):
        for (name, about), column in zip(offered.items(), cycle(st.columns(3, gap="large"))):
            with column:
                chosen[name] = widget(about, getattr(now, name))
        if st.form_submit_button("Train again", type="primary"):
            fitting.fit(settings=replace(now, **chosen))
            st.rerun()


def widget(about: Setting, value: Any, **more: Any) -> Any:
    more["help"] = about.help
    if about.choices:
        choices = list(about.choices)
        return st.selectbox(about.label, choices, choices.index(value), about.choices.__getitem__, **more)
    if not about.span:
        return st.checkbox(about.label, value, **more)
    kind = type(about.default)
    low, high, value = (kind(min(each, LARGEST_IN_A_BROWSER)) for each in (*about.span, value))
    return st.number_input(about.label, low, high, value, format="%g" if kind is float else None, **more)
