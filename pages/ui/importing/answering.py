"""A file that is uploaded away from the Data page, with the reader's questions as buttons."""

from collections.abc import Callable
from functools import reduce

import streamlit as st

from palate.reading.corrections import Corrections
from palate.reading.study.reading import Reading
from ui import show
from ui.importing.notes import question


def settled(key: str, read: Callable[[Corrections], Reading]) -> Reading | None:
    """The reading under the answers so far, once nothing blocks it. `key` names the upload."""
    answers = st.session_state.setdefault(f"answers on {key}", [])
    reading = read(reduce(lambda so_far, more: so_far.plus(**more), answers, Corrections()))
    if reading.refusal and not reading.refusal.choices:
        show.error(reading.refusal.sentence)
    for number, note in enumerate(note for note in reading.questions if note.blocking):
        question(note, f"{key}_{len(answers)}_{number}", answers.append)
    if answers and not reading.settled:
        st.button("Take back my answers", f"afresh_{key}", on_click=answers.clear, type="tertiary")
    return reading if reading.settled else None
