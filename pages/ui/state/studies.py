"""The visitor's studies: listing, opening, copying, deleting and restoring them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

from palate.errors import InputError
from palate.storage import Work, work_to_bytes
from palate.storage.library import Entry
from ui.state import hosting, tab
from ui.state.registry import REGISTRY, current, switch_to
from ui.state.workspace import Workspace

REFUSAL = "download refused"


def listed() -> list[Entry]:
    """The latest first, with those that are only in memory."""
    return _entries(deleted=False)


def deleted() -> list[Entry]:
    """Those that can be restored, the last deleted first."""
    return _entries(deleted=True)


def _entries(deleted: bool) -> list[Entry]:
    shelves, entries = hosting.shelves(), {}
    if library := hosting.library():
        read = library.deleted if deleted else library.entries
        entries = {entry.key: entry for shelf in shelves for entry in read(shelf)}
    for each in REGISTRY.on_shelves(shelves):
        if bool(each.deleted) == deleted and (each.unsaved or each.token not in entries):
            study = each.project.study if each.project else None
            size = (len(study.consumers), len(study.products)) if study else None
            changed = datetime.fromtimestamp(each.deleted or each.changed)
            entries[each.token] = Entry(each.shelf, each.token, each.work.name, changed, size)
    return sorted(entries.values(), key=lambda entry: entry.changed, reverse=True)


def find(key: str) -> Workspace:
    if (workspace := REGISTRY.get(key, time.monotonic())) is None:
        raise InputError("That study has been deleted.")
    return workspace


def start() -> Workspace:
    """An empty workspace for this tab. The study that it showed stays in the list."""
    return switch_to(REGISTRY.new(hosting.shelves()[0]))


def open_as_new(work: Work) -> Workspace:
    workspace = start()
    workspace.put(work)
    return workspace


def keep_copy(work: Work, remark: str) -> str:
    """Gives the copy's name."""
    copy = work.named(f"{work.name} ({remark})")
    REGISTRY.new(hosting.shelves()[0]).put(copy)
    return copy.name


def rename(key: str, name: str) -> None:
    if name := " ".join(name.split()):
        find(key).update(lambda project: project.named(name))


def delete(entry: Entry) -> None:
    """Every tab that shows the study then says so, as does this one, with a way to undo it."""
    with _explained("deleted"):
        REGISTRY.delete(entry.shelf, entry.key)
    tab.miss(entry.key)


def restore(entry: Entry) -> None:
    with _explained("restored"):
        REGISTRY.restore(entry.shelf, entry.key)


def erase(entry: Entry) -> None:
    with _explained("deleted"):
        REGISTRY.erase(entry.shelf, entry.key)


@contextmanager
def _explained(done: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        why = error.strerror or "another Palate is holding it"
        raise InputError(f"The study could not be {done}: {why}. Check the library's folder.") from error


def export(key: str) -> Callable[[], bytes]:
    """For a download button: the study as it is at the click."""
    return download(lambda: work_to_bytes(find(key).work))


def download(make: Callable[[], bytes]) -> Callable[[], bytes]:
    """A download is made after its page and cannot draw, so a refusal is left for the page to show."""
    viewer = current()

    def made() -> bytes:
        try:
            return make()
        except InputError as error:
            viewer.kept[REFUSAL] = f"The file was not made. {error}"
            raise

    return made
