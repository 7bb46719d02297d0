"""Choosing and naming the segmentation that drives every page, and comparing it with others."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from palate.analysis import Analysis
from palate.charts.groups import group_colours
from palate.errors import InputError
from palate.insights.tastes.portraits import STABILITY, sizes
from palate.insights.tastes.tree_clusters import overlap, tree_clusters
from palate.models.kernels import KERNELS
from palate.models.segmentation import LONGEST_NAME
from palate.models.settings import MOST_GROUPS
from ui import show
from ui.controls.method import KERNEL_NAMES
from ui.state import fitting, guard
from ui.state.workspace import cached, current

METHODS = {"pooled": "The pooled model", "tree": "The cluster tree"}
BY_VERDICT = "As the verdict says"


def controls(analysis: Analysis) -> None:
    settings = guard.project().settings
    st.session_state["method"], st.session_state["groups"] = settings.method, settings.segments or BY_VERDICT
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Segments come from",
            list(METHODS),
            format_func=METHODS.__getitem__,
            key="method",
            on_change=_regroup,
            width=220,
            help=(
                "The pooled model learns everyone's taste together, and predicts better. The cluster tree is "
                "the method of Díez et al.: it trains each person alone, then splits the panel in two, again "
                "and again."
            ),
        )
        st.selectbox(
            "Number of groups",
            [BY_VERDICT, *range(1, MOST_GROUPS + 1)],
            key="groups",
            on_change=_regroup,
            width=220,
            help="Groups that the verdict does not back are called working groups, on every page.",
        )
        if analysis.n_segments > 1 and guard.project().is_current(analysis):
            with st.popover("Rename", icon=":material/edit:"):
                _rename(analysis)


def sizes_at_a_glance(analysis: Analysis) -> None:
    """A line for each group, in its colour."""
    colours = group_colours(analysis.names)
    with st.container(horizontal=True, gap="medium"):
        for name, people, share, low, high, stability in sizes(analysis).itertuples(index=False):
            st.markdown(
                f':color[●]{{foreground="{colours[name]}"}} **{show.text(name)}**: {share:.0f}% ({low:.0f} to '
                f"{high:.0f}), {people:,} people, stability {stability:.2f}",
                width="content",
                help=STABILITY,
            )


def _regroup() -> None:
    groups = st.session_state["groups"]
    changes = {"method": st.session_state["method"], "segments": None if groups == BY_VERDICT else groups}
    if project := current().project:
        fitting.fit(settings=replace(project.settings, **changes))


def _rename(analysis: Analysis) -> None:
    with st.form("names", border=False):
        names = [
            st.text_input(f"Group {number + 1}", name, max_chars=LONGEST_NAME)
            for number, name in enumerate(analysis.segmentation.given_names)
        ]
        if st.form_submit_button("Use these names", type="primary"):
            try:
                renamed = analysis.renamed(names)
            except InputError as error:
                show.error(str(error))
                return
            current().update(lambda project: project.holding(renamed))
            st.rerun()


def overlaps(analysis: Analysis) -> None:
    tree, own = cached(tree_clusters, analysis), analysis.settings.kernel
    if analysis.settings.method == "pooled":
        show.heading("The pooled model's segments, and the tree's clusters")
        _overlap(analysis.membership, tree, "overlap with the tree")
    kernels, aspects = st.columns(2, gap="large")
    with kernels:
        show.heading("The trees of two kernels")
        others = [kernel for kernel in KERNELS if kernel != own]
        kernel = st.selectbox(
            f"{KERNEL_NAMES[own]}, against",
            others,
            None,
            format_func=KERNEL_NAMES.__getitem__,
            placeholder="Another kernel",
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
