"""The visitor's studies: listing, opening, copying and deleting them."""

import time
from collections.abc import Callable
from datetime import datetime

from palate.errors import InputError
from palate.storage import Work, work_to_bytes
from palate.storage.library import Entry
from ui.state import hosting
from ui.state.workspace import REGISTRY, Workspace, current, switch_to

REFUSAL = "download refused"


def listed() -> list[Entry]:
    """The latest first, with those that are only in memory."""
    shelf, library = hosting.shelf(), hosting.library()
    entries = {entry.key: entry for entry in (library.entries(shelf) if library else [])}
    for each in REGISTRY.on_shelf(shelf):
        if each.unsaved or each.token not in entries:
            size = (
                (len(each.project.study.consumers), len(each.project.study.products))
                if each.project
                else None
            )
            entries[each.token] = Entry(
                each.token, each.work.name, datetime.fromtimestamp(each.changed), size
            )
    return sorted(entries.values(), key=lambda entry: entry.changed, reverse=True)


def find(key: str) -> Workspace:
    if (workspace := REGISTRY.get(key, time.monotonic())) is None:
        raise InputError("That study has been deleted.")
    return workspace


def start() -> Workspace:
    """An empty workspace for this tab. The study that it showed stays in the list."""
    return switch_to(REGISTRY.new(hosting.shelf()))


def open_as_new(work: Work) -> Workspace:
    workspace = start()
    workspace.put(work)
    return workspace


def keep_copy(work: Work, remark: str) -> str:
    """Gives the copy's name."""
    copy = work.named(f"{work.name} ({remark})")
    REGISTRY.new(hosting.shelf()).put(copy)
    return copy.name


def rename(key: str, name: str) -> None:
    if name := " ".join(name.split()):
        find(key).update(lambda project: project.named(name))


def delete(key: str) -> None:
    if key == current().token:
        start()
    REGISTRY.forget(key)
    if library := hosting.library():
        try:
            library.delete(hosting.shelf(), key)
        except OSError as error:
            why = error.strerror or "another Palate is holding it"
            raise InputError(f"The study could not be deleted: {why}. Check the library's folder.") from error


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
