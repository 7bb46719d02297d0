"""What one browser tab has seen of its study, so that its widgets never speak for another study or an older state."""

from pathlib import Path

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

PARAMETER = "w"
TOKEN = "workspace_token"
LASTING = (TOKEN, "picture_format")
"""These keys outlast a change of study, as do those that start with an underscore."""
_SEEN, _VIEW, _MESSAGES, _HELD, _MISSED = "_seen", "_view", "_messages", "_held", "_missed"
HISTORY = Path(__file__).with_name("history.js").read_text()


def is_running() -> bool:
    """False on the thread of a background job."""
    return get_script_run_ctx(suppress_warning=True) is not None


def asked() -> str | None:
    """The key of this tab's study. The address counts only at first, as a late event may carry an earlier one."""
    return st.session_state.get(TOKEN) or st.query_params.get(PARAMETER)


def hold(token: str, workspace: object) -> None:
    """The workspace stays in memory for as long as this tab shows it."""
    st.session_state[TOKEN], st.session_state[_HELD] = token, workspace


def show_address(token: str, address: str | None) -> None:
    if st.session_state.get(TOKEN) == token and st.query_params.get(PARAMETER) != address:
        st.query_params.from_dict({PARAMETER: address} if address else {})


def follow_history() -> None:
    """Makes the browser's Back and Forward go from study to study."""
    st.html(f"<script>{HISTORY}</script>", unsafe_allow_javascript=True)


def is_behind(token: str, edits: int) -> bool:
    """Whether the study has been edited elsewhere since this tab drew it."""
    seen = st.session_state.get(_SEEN) if is_running() else None
    return bool(seen and seen[0] == token and seen[1] != edits)


def caught_up(token: str, edits: int) -> None:
    if st.session_state.get(TOKEN) == token:
        st.session_state[_SEEN] = token, edits


def enter(token: str, generation: int, edits: int) -> bool:
    """At the start of a run, clear every widget if the study or its data is not the one last drawn.

    True if the browser still shows this page's widgets with values that another tab has changed.
    """
    behind, view = is_behind(token, edits), (token, generation, st.context.url)
    before = st.session_state.get(_VIEW, view)
    if behind or before[:2] != view[:2]:
        for key in map(str, list(st.session_state)):
            if not (key in LASTING or key.startswith("_") or (before[0] == token and key.endswith("_tab"))):
                del st.session_state[key]
    st.session_state[_VIEW] = view
    caught_up(token, edits)
    return behind and before[2] == view[2]


def say(message: str) -> None:
    """Once, at the top of the next page."""
    st.session_state[_MESSAGES] = message


def miss(key: str) -> None:
    """The next page says what became of this study."""
    st.session_state[_MISSED] = key


def missed() -> str | None:
    return st.session_state.pop(_MISSED, None)


def message() -> str | None:
    return st.session_state.pop(_MESSAGES, None)
