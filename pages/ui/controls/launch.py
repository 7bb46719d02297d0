"""The controls of the best range."""

from dataclasses import replace
from typing import Any

import streamlit as st

from palate.errors import InputError
from palate.findings.launch import range_of_products
from palate.findings.subject import Subject
from ui import show
from ui.findings import Frame
from ui.state.workspace import cached, current

LARGEST_RANGE = 12
RIVALS = "These are never recommended, but stay on sale as rivals, as a competitor's product would."


def best_range(subject: Subject) -> None:
    ids, frame, kept = list(subject.study.products.index), Frame(0.25), subject.choices
    most = min(LARGEST_RANGE, len(ids))
    for key, value in (
        (f"range_{most}", kept.size),
        ("include", [*kept.include]),
        ("exclude", [*kept.exclude]),
    ):
        st.session_state.setdefault(key, value)  # a refresh starts a new session in the same workspace
    shared: dict[str, Any] = {"placeholder": "None", "persist_state": "session"}
    with frame.side:
        chosen = replace(
            kept,
            size=st.number_input(
                "Products in the range", 1, most, key=f"range_{most}", persist_state="session"
            ),
            include=tuple(st.multiselect("Must include", ids, key="include", **shared)),
            exclude=tuple(st.multiselect("Must leave out", ids, key="exclude", help=RIVALS, **shared)),
        )
    try:
        frame.draw(cached(range_of_products, replace(subject, choices=chosen)))
    except InputError as error:
        with frame.picture:
            show.error(str(error))
        return
    current().update(lambda project: replace(project, choices=chosen))
