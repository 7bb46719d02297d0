import threading
import time

import palate
from palate import limits
from ui.state.background import BUSY, FAULT, Job
from ui.state.workspace import IDLE_HOURS, Registry


def test_a_token_finds_only_its_own_workspace_until_it_has_been_idle_too_long():
    registry, nearly = Registry(), IDLE_HOURS * 3600 - 1
    mine, yours = registry.new(), registry.new()
    assert registry.get(mine.token, 0) is mine and registry.get(yours.token, 0) is yours
    assert registry.get("guess", 0) is None
    assert registry.get(mine.token, nearly) is mine
    assert registry.get(mine.token, 2 * nearly) is mine
    assert registry.get(yours.token, 2 * nearly) is None


def endless(progress):
    while True:
        progress(0.5, "Working")
        time.sleep(0.01)


def test_fits_past_the_limit_are_refused_and_failed_or_cancelled_ones_free_their_workers():
    def refuse(_):
        raise palate.InputError("No.")

    failed = [Job(refuse), Job(lambda _: 1 / 0)]
    assert all(job.finished.wait(10) for job in failed)
    assert [job.error for job in failed] == ["No.", FAULT]
    jobs = [Job(endless) for _ in range(limits.CONCURRENT_FITS + 1)]
    assert [job.error for job in jobs] == [None] * limits.CONCURRENT_FITS + [BUSY]
    for job in jobs:
        job.cancel()
    assert all(job.finished.wait(10) for job in jobs)
    ran = threading.Event()
    assert Job(lambda _: ran.set()).finished.wait(10) and ran.is_set()
