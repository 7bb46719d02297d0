import threading
import time
import weakref

import palate
from palate import limits
from palate.storage import Project, Work
from palate.storage.autosave import finish_all
from palate.storage.library import OWN_SHELF, Library, new_key
from ui.state.background import BUSY, FAULT, Job
from ui.state.registry import IDLE_HOURS, Registry


def test_a_token_finds_only_its_own_workspace_until_it_has_been_idle_too_long():
    registry, nearly = Registry(), IDLE_HOURS * 3600 - 1
    mine, yours = registry.new(), registry.new()
    assert registry.get(mine.token, 0) is mine and registry.get(yours.token, 0) is yours
    assert registry.get("guess", 0) is None
    assert registry.get(mine.token, nearly) is mine
    assert registry.get(mine.token, 2 * nearly) is mine
    assert registry.get(yours.token, 2 * nearly) is None


def tiny():
    return Work(Project(palate.simulate(5, products=4).study))


def test_memory_holds_the_latest_studies_and_those_in_use_or_kept_nowhere_else(library):
    registry, work, now = Registry(), tiny(), time.monotonic()
    unsaved, in_a_tab = weakref.ref(registry.new()), registry.new()
    unsaved().project = work.project
    in_a_tab.put(work)
    finish_all()
    opened = {}
    for number in range(1, limits.STUDIES_IN_MEMORY + 4):
        library.save(OWN_SHELF, key := new_key(), work)
        opened[key] = weakref.ref(registry.get(key, now + 60 * number))
    assert [each() is not None for each in opened.values()] == [False] * 3 + [True] * limits.STUDIES_IN_MEMORY
    assert unsaved() and registry.get(in_a_tab.token, now + 3600) is in_a_tab
    assert registry.get(next(iter(opened)), now + 3600).work.name == work.name


def test_a_slow_opening_holds_up_no_other_study_and_happens_once(library, monkeypatch):
    registry, reading, go_on, found = Registry(), threading.Event(), threading.Event(), []
    library.save(OWN_SHELF, slow := new_key(), tiny())
    library.save(OWN_SHELF, other := new_key(), tiny())
    waits, read = [], Library.open

    def slowly(self, key):
        if key == slow:
            reading.set()
            waits.append(go_on.wait(20))
        return read(self, key)

    monkeypatch.setattr(Library, "open", slowly)
    tabs = [threading.Thread(target=lambda: found.append(registry.get(slow, 0))) for _ in range(2)]
    for tab in tabs:
        tab.start()
    assert reading.wait(20) and registry.get(other, 0) and registry.new()
    go_on.set()
    for tab in tabs:
        tab.join()
    assert waits == [True] and found[0] is found[1] is not None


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
