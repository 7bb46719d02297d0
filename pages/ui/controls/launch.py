"""The controls of the best range and the shelf."""

from dataclasses import replace
from typing import Any

import streamlit as st

from palate.findings.finding import Lacking, needs
from palate.findings.subject import Subject
from palate.insights.launch.reach.report import range_of_products
from palate.insights.launch.reach.search import FAVOURITES, TOP_TWO_BOXES
from palate.insights.launch.reach.top_boxes import reach_kinds
from palate.insights.launch.shelf import MOST_PRODUCTS, audiences, shares_of_shelf, usual_shelf
from palate.insights.liking import UNLINKED, liking
from ui import events, show
from ui.findings import Frame
from ui.state.registry import cached, current

LARGEST_RANGE = 12
BEGUN = "shelf begun"
"""The key of a shelf that has too few products yet to be kept."""
RIVALS = (
    "These are never advised, and nor are competitors, which you mark on the Overview. Where reach is by favourites "
    "both stay on sale as rivals."
)
SIZE_HELP = "Leave it empty, and Palate adds a product only where it pleases people whom the others miss."
REACHED = {TOP_TWO_BOXES: "Rate one in the top two boxes", FAVOURITES: "Find a favourite in it"}
REACHED_HELP = (
    "Top two boxes is the usual TURF count, from the ratings as given. Favourites are the model's estimate of "
    "whose best-liked product is in the range, which is a harder test and less certain."
)


def best_range(subject: Subject) -> None:
    needs(liking(subject.study, subject.aspect).comparable.all(), UNLINKED, "panel")
    ids, frame, kept = list(subject.study.ours), Frame(0.25), subject.choices
    most = min(LARGEST_RANGE, len(ids))
    kinds = cached(reach_kinds, subject.study, subject.aspect)
    for key, value in (
        ("reach", kept.reach or TOP_TWO_BOXES),
        (f"range_{most}", kept.size and min(kept.size, most)),
        ("include", [*kept.include]),
        ("exclude", [name for name in kept.exclude if name in ids]),
    ):
        st.session_state.setdefault(key, value)  # a refresh starts a new session in the same workspace
    for key in ("include", "exclude"):  # one of them may have become a competitor since
        st.session_state[key] = [name for name in st.session_state[key] if name in ids]
    shared: dict[str, Any] = {"placeholder": "None", "persist_state": "session"}
    with frame.side:
        chosen = replace(
            kept,
            size=st.number_input(
                "Products in the range",
                1,
                most,
                None,
                key=f"range_{most}",
                placeholder="Palate picks",
                help=SIZE_HELP,
                persist_state="session",
            ),
            include=tuple(st.multiselect("Must include", ids, key="include", **shared)),
            exclude=tuple(st.multiselect("Must leave out", ids, key="exclude", help=RIVALS, **shared)),
        )
        if len(kinds) > 1:
            reach = st.radio(
                "People are reached if they",
                kinds,
                format_func=REACHED.__getitem__,
                key="reach",
                help=REACHED_HELP,
                persist_state="session",
            )
            if reach != (kept.reach or TOP_TWO_BOXES):  # a visit is no choice
                chosen = replace(chosen, reach=reach)
    try:
        frame.draw(cached(range_of_products, replace(subject, choices=chosen)))
    except Lacking as error:
        with frame.picture:
            show.error(str(error))
        return
    current().choose(size=chosen.size, include=chosen.include, exclude=chosen.exclude, reach=chosen.reach)


def shelf(subject: Subject) -> None:
    frame, kept, ids = Frame(0.27), current().kept, list(subject.study.products.index)
    shown = (
        [name for name in kept[BEGUN] if name in ids]
        if BEGUN in kept
        else list(subject.choices.shelf or usual_shelf(subject.study, subject.aspect))
    )
    st.session_state["shelf"] = shown

    def stock(products: list[str]) -> None:
        kept.pop(BEGUN, None)
        if len(products) > 1:
            current().choose(shelf=tuple(products))
        else:
            kept[BEGUN] = products
        st.session_state["shelf_of"] = next((name for name in products if name not in shown), None)

    with frame.side:
        events.watch(
            st.multiselect,
            "On the shelf",
            ids,
            key="shelf",
            take=stock,
            max_selections=MOST_PRODUCTS,
            wrap=True,
        )
        audience = show.pick("Among", cached(audiences, subject.analysis), "audience")
        product = st.selectbox("Add or delist", shown, None, key="shelf_of", placeholder="Our largest")
    with frame.picture:
        if len(shown) < 2:
            show.info("Put at least two products on the shelf.")
            return
        try:
            found = cached(shares_of_shelf, subject, audience, product)
        except Lacking as lack:
            show.info(str(lack))
            return
    frame.draw(found)
