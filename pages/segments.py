"""Which groups exist, and are they real?"""

import streamlit as st

from palate.charts.tree import similarity_chart, tree_chart
from palate.insights import clusters, headline
from palate.insights.cautions import sampling
from palate.insights.portraits import sizes
from ui import grouping, guard, method, show
from ui.workspace import cached

st.header("Segments", anchor=False)
analysis = guard.analysis()
show.finding(headline.headline(analysis))
grouping.controls(analysis)
if analysis.segmentation.working:
    show.warning(headline.working_note(analysis))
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
            show.caption(clusters.tree_note(analysis), sampling(analysis))
        with matrix:
            alike = cached(clusters.similarity, analysis)
            show.chart(cached(similarity_chart, alike), "similarity")
            show.caption(clusters.similarity_note(analysis))
        nodes = cached(clusters.node_table, analysis)
        chosen = [number for number in show.selected(clicked) if number < len(nodes)]
        if chosen:
            with st.container(border=True):
                show.sentence(clusters.node_sentence(nodes.iloc[chosen[0]]))
                rows = list(analysis.suite.tree.walk())[chosen[0]].members
                show.table(cached(clusters.member_table, analysis).iloc[rows], "cluster members", height=240)
        show.table(nodes, "clusters", column_config=show.whole_numbers(*nodes.filter(regex="%|take")))
        show.caption(clusters.NODE_NOTE)
if evidence.open:
    with evidence:
        show.bullets(headline.reasons(analysis))
        if analysis.evidence.candidates:
            show.table(headline.candidate_table(analysis.evidence), "numbers of groups tried")
            show.caption(headline.CANDIDATE_NOTE)
if overlaps.open:
    with overlaps:
        grouping.overlaps(analysis)
if members.open:
    with members:
        show.table(sizes(analysis), "segment sizes", decimals=1)
        show.table(cached(clusters.member_table, analysis), "members")
        show.caption("The probability is how surely a person belongs to their segment, given their ratings.")
method.settings_form()
