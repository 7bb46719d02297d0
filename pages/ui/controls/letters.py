"""The test behind the significance letters, which every page and report then follows."""

from dataclasses import replace
from typing import Any

import streamlit as st

from palate.stats.letters import CONFIDENCES, PAIR_TESTS
from palate.study.study import Study
from ui import events
from ui.state.registry import current

CORRECTION_HELP = (
    "With many attributes, one or two look significant by chance. Untick it to test each by itself."
)


def _keep(**changes: Any) -> None:
    current().update(
        lambda now: now.describing(replace(now.study, letters=replace(now.study.letters, **changes)))
    )


def control(study: Study, attributes: bool = False) -> None:
    st.session_state["pair_test"], st.session_state["confidence"] = (
        study.letters.test,
        study.letters.confidence,
    )
    with st.popover(f"Letters: {study.letters}", key="letters", icon=":material/tune:"):
        events.watch(
            st.radio,
            "Test",
            PAIR_TESTS,
            format_func=PAIR_TESTS.get,
            key="pair_test",
            take=lambda test: _keep(test=test),
        )
        events.watch(
            st.radio,
            "Confidence",
            CONFIDENCES,
            format_func="{}%".format,
            key="confidence",
            take=lambda level: _keep(confidence=level),
        )
        if attributes:
            st.session_state["corrected"] = current().choices.corrected
            events.watch(
                st.checkbox,
                "Correct for the number of attributes",
                key="corrected",
                help=CORRECTION_HELP,
                take=lambda corrected: current().choose(corrected=corrected),
            )
