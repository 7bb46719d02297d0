"""The one way for a callback to read its widget.

The browser sends the value of every widget that it still shows with each request, a progress bar's tick included.
Just after a change of page or of data, those are widgets that the server has already forgotten. Streamlit then
takes each value for a change and calls `on_change`, though nobody touched the widget and its key may be gone.
"""

from collections.abc import Callable
from typing import Any

import streamlit as st

_GONE = object()


def watch(
    draw: Callable[..., Any], *given: Any, key: str, take: Callable[[Any], object], **looks: Any
) -> Any:
    """Draw a widget, and call `take` with its new value whenever the user changes it.

    Args:
        draw: the widget, such as `st.selectbox`. It is passed `given`, `key` and `looks`.
        key: the widget's key.
        take: runs before the page is drawn again, once for each change.

    Returns:
        What `draw` returns.
    """
    seen = _GONE

    def changed() -> None:
        nonlocal seen
        now = st.session_state.get(key, _GONE)
        if now is not _GONE and now != seen:
            seen = now
            take(now)

    drawn = draw(*given, key=key, on_change=changed, **looks)
    seen = st.session_state.get(key, _GONE)
    return drawn


def reading(key: str, take: Callable[[Any], object]) -> Callable[[], None]:
    """A button's callback, which calls `take` with the value of the widget `key` unless that widget is gone."""

    def clicked() -> None:
        if key in st.session_state:
            take(st.session_state[key])

    return clicked
