"""The method's settings. The defaults work, so they sit in an expander."""

from dataclasses import replace
from itertools import cycle
from typing import Any

import streamlit as st

from palate.models.settings import SETTINGS, Setting
from ui.state import fitting, guard

LARGEST_IN_A_BROWSER = 2**53 - 1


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
