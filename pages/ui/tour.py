"""A short guided path through a demo."""

import streamlit as st

from ui import menu, show
from ui.state.registry import current

STOPS = {
    "overview": "Start with the four answers, and how far each can be trusted.",
    "tree": "See who groups with whom. Switch to As published for the papers' own way.",
    "map": "People lie near the products that they like. Lasso some to see their favourites.",
    "deciles": "See why they differ: try the factors breed and ageing.",
    "launch": "Decide what to make: how many more people does a second product reach?",
    "report": "Hand it over, as a deck, a workbook or a web page.",
}


def draw(page: str) -> None:
    workspace = current()
    if not (
        workspace.kept.get("tour")
        and workspace.project
        and workspace.project.study.simulated
        and page in STOPS
    ):
        return
    number = list(STOPS).index(page) + 1
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(
            f":primary-badge[Simulated demo · {number} of {len(STOPS)}] {STOPS[page]}", width="stretch"
        )
        if number < len(STOPS):
            following = list(STOPS)[number]
            show.link(following, f"Next: {menu.title(following)}")
        st.button("End tour", type="tertiary", on_click=workspace.kept.pop, args=("tour", None))
