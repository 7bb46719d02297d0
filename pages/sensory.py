"""How do the products differ, by the trained panel and by CATA?"""

import streamlit as st

from palate.findings.subject import Subject
from palate.insights.panel.sensory_map import sensory_map
from palate.insights.sensory import report as described
from palate.insights.sensory.report import spider
from palate.kinds.findings import places_of
from ui import findings, show
from ui.controls import classical
from ui.findings import Frame
from ui.state import guard
from ui.state.registry import cached

MOST_SPIDERS = 6
# The pictures of these tabs change with the aspect, and so name it.
OF_LIKING = ("External map", "Must-haves", "CATA lifts")


def pca(subject: Subject) -> None:
    frame = Frame()
    frame.draw(cached(described.pca, subject))
    if sensory := sensory_map(subject.study):
        left, right = frame.picture.columns([1, 2], gap="medium", vertical_alignment="center")
        across = sensory.products.iloc[:, 0]
        ends = list(dict.fromkeys([across.idxmin(), across.idxmax()]))
        chosen = left.multiselect(
            "Profiles to compare",
            across.index,
            ends,
            max_selections=MOST_SPIDERS,
            select_all=False,
            wrap=True,
        )
        left.caption(
            "Each spoke is an attribute. A line is a product's mean, and its band the 95% interval."
            if sensory.from_experts
            else "Each spoke is an attribute, from its lowest product at the centre to its highest at the rim."
        )
        with right:
            show.chart(spider(sensory, chosen), "Spider plot")


top = st.container(horizontal=True, vertical_alignment="bottom")
top.header("Sensory", anchor=False)
subject = guard.subject_as_it_stands()
with top:
    classical.control(subject.study, described.has_profile(subject))
placed = {place.tab for place in places_of(subject, "sensory")}
own = {
    "PCA": pca,
    "External map": lambda _: findings.draw(described.external_preference_map, guard.subject()),
}
tab = st.session_state.get("sensory_tab")
shown = st.session_state.get("sensory_tab_more") if tab == findings.MORE else tab
st.session_state["of_one_aspect"] = shown in OF_LIKING
findings.tabs(
    "sensory",
    subject,
    {name: own[name] for name in own if name in placed} | classical.drawers("sensory", subject),
    ["Profile", "PCA", "CATA", "External map"],
)
