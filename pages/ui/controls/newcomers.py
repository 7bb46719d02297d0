"""The tabs of the Segments page for choosing a solution, and for typing new people."""

from dataclasses import replace
from functools import partial

import streamlit as st

from palate.errors import InputError
from palate.findings.subject import Subject
from palate.insights.groups.solutions import solutions_of, solutions_side_by_side
from palate.insights.liking import liking
from palate.insights.newcomers.report import short_test_of, typed_people, typing_test, what_changed
from palate.insights.newcomers.typing import Newcomers
from palate.kinds.reader import interpret_later
from palate.reading.files.grid import Source
from palate.reports.typing_workbook import typing_workbook
from palate.study.study import Study
from ui import findings, show
from ui.controls.grouping import regroup
from ui.findings import Frame
from ui.importing import notes
from ui.state.registry import cached, current


def solutions(subject: Subject) -> None:
    frame, found = Frame(), solutions_of(subject)
    frame.draw(cached(solutions_side_by_side, subject))
    with frame.top, st.container(horizontal=True):
        for count in dict.fromkeys([*found.fits, found.recommended]):
            in_use = count == subject.analysis.n_segments
            st.button(
                f"{'Using' if in_use else 'Use'} {count} group{'s' * (count > 1)}",
                disabled=in_use,
                on_click=partial(regroup, segments=None if count == found.recommended else count),
            )


def short_test(subject: Subject) -> None:
    frame, test = Frame(), short_test_of(subject)
    frame.draw(cached(typing_test, subject))
    workbook = partial(
        typing_workbook, test, subject.analysis.names, liking(subject.study, subject.aspect).scale
    )
    frame.top.download_button(
        "Typing workbook for a recruiter",
        workbook,
        "typing-tool.xlsx",
        on_click="ignore",
        icon=":material/table:",
    )


def _keep(wave: Study | None) -> None:
    current().update(lambda project: replace(project, wave=wave))


def new_people(subject: Subject) -> None:
    if subject.wave:
        st.button(
            "Remove these ratings", on_click=_keep, args=(None,), type="tertiary", icon=":material/close:"
        )
        show.caption("These ratings were read, and are set beside the study's.")
        findings.attempt(partial(findings.draw, what_changed), subject)
        findings.draw(typed_people, subject)
        return
    show.finding("Which group is a newcomer in, and what changed in a later wave?")
    upload = st.file_uploader(
        "Their ratings, of all the products or a few. The groups stay as they are.", key="wave"
    )
    if upload is None:
        return
    sources = {"ratings": Source(upload.name, upload.getvalue())}
    reading = notes.settled(
        upload.file_id, lambda given: interpret_later(subject.study, sources, given, subject.aspect)
    )
    if reading is None:
        return
    try:
        Newcomers.of(subject.analysis, reading.require())
    except InputError as error:
        show.error(str(error))
        return
    _keep(reading.study)
    st.rerun()
