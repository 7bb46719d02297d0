"""Starting background work from a page, and showing its progress."""

from collections.abc import Callable

import streamlit as st

from palate.progress import Progress
from ui import show
from ui.state.background import Job
from ui.state.registry import current


def start(kind: str, work: Callable[[Progress], None]) -> None:
    """Run `work` in place of any earlier job of this kind. See `Job` for what it may do."""
    cancel(kind)
    current().jobs[kind] = Job(work)


def cancel(kind: str) -> None:
    if job := current().jobs.pop(kind, None):
        job.cancel()


def running(kind: str) -> bool:
    job = current().jobs.get(kind)
    return job is not None and job.running


def watch(kind: str, until: Callable[[], bool] = lambda: False) -> bool:
    """Show progress and a way to cancel, or why the last job failed. True while it runs.

    The page reruns when the job ends, or sooner once `until` holds.
    """
    job = current().jobs.get(kind)
    if job and job.running:
        _progress(job, kind, until)
        return True
    if job and job.error:
        show.error(job.error)
    return False


@st.fragment(run_every=0.4)
def _progress(job: Job, kind: str, until: Callable[[], bool]) -> None:
    if not job.running or until():
        st.rerun()
    bar, button = st.columns([6, 1], vertical_alignment="bottom")
    bar.progress(job.done, show.text(job.doing))
    if button.button("Cancel", key=f"cancel_{kind}", width="stretch"):
        job.cancel()
        st.rerun()
