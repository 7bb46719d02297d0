"""The controls of the best range."""

from dataclasses import replace
from typing import Any

import streamlit as st

from palate.errors import InputError
from palate.findings.launch import range_of_products
from palate.findings.subject import Subject
from palate.insights.launch.advice import FAVOURITES, TOP_TWO_BOXES
from palate.insights.launch.top_boxes import reach_kinds
from ui import show
from ui.findings import Frame
from ui.state.workspace import cached, current

LARGEST_RANGE = 12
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
    except InputError as error:
        with frame.picture:
            show.error(str(error))
        return
    current().choose(size=chosen.size, include=chosen.include, exclude=chosen.exclude, reach=chosen.reach)
