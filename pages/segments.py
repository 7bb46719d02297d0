"""Which groups exist, and are they real?"""

import streamlit as st

from palate.charts.tree import similarity_chart, tree_chart
from palate.insights.cautions import sampling
from palate.insights.tastes import tree_clusters, verdict
from palate.insights.tastes.portraits import sizes
from ui import show
from ui.controls import grouping, method
from ui.state import guard
from ui.state.workspace import cached

st.header("Segments", anchor=False)
analysis = guard.analysis()
show.finding(verdict.headline(analysis))
grouping.controls(analysis)
if analysis.segmentation.working:
    show.warning(verdict.working_note(analysis))
if analysis.n_segments > 1:
    grouping.sizes_at_a_glance(analysis)

tree, evidence, overlaps, members = st.tabs(
    ["Cluster tree", "Evidence", "Overlaps", "Members"], key="segments_tab", on_change="rerun"
)
if tree.open:
    with tree:
        branches, matrix = st.columns([3, 2])
        with branches:
            clicked = show.chart(
                cached(tree_chart, analysis), "cluster tree", on_select="rerun", selection_mode="points"
            )
            show.caption(tree_clusters.tree_note(analysis), sampling(analysis))
        with matrix:
            alike = cached(tree_clusters.similarity, analysis)
            show.chart(cached(similarity_chart, alike), "similarity")
            show.caption(tree_clusters.similarity_note(analysis))
        nodes = cached(tree_clusters.node_table, analysis)
        chosen = [number for number in show.selected(clicked) if number < len(nodes)]
        if chosen:
            with st.container(border=True):
                show.sentence(tree_clusters.node_sentence(nodes.iloc[chosen[0]]))
                rows = list(analysis.suite.tree.walk())[chosen[0]].members
                show.table(
                    cached(tree_clusters.member_table, analysis).iloc[rows], "cluster members", height=240
                )
        show.table(nodes, "clusters", column_config=show.whole_numbers(*nodes.filter(regex="%|take")))
        show.caption(tree_clusters.NODE_NOTE)
if evidence.open:
    with evidence:
        show.bullets(verdict.reasons(analysis))
        if analysis.evidence.candidates:
            show.table(verdict.candidate_table(analysis.evidence), "numbers of groups tried")
            show.caption(verdict.CANDIDATE_NOTE)
if overlaps.open:
    with overlaps:
        grouping.overlaps(analysis)
if members.open:
    with members:
        show.table(sizes(analysis), "segment sizes", decimals=1)
        show.table(cached(tree_clusters.member_table, analysis), "members")
        show.caption("The probability is how surely a person belongs to their segment, given their ratings.")
method.settings_form()
