"""Which workspaces the server holds in memory, opening the others from the library, and which a tab shows."""

import gc
import threading
import time
from collections.abc import Callable, Collection
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from palate import limits
from palate.errors import InputError
from palate.memo import Remembering
from palate.storage.autosave import Autosave
from palate.storage.library import OWN_SHELF
from ui.state import hosting, tab
from ui.state.workspace import Workspace

IDLE_HOURS = 12
ON_SCREEN_SECONDS = 10
"""A tab that is in view touches its workspace more often than this."""
NOT_YOURS = (
    "The study at that address belongs to another user. Ask them for a report, or for the study as a file."
)

T = TypeVar("T")


class Registry:
    """Every workspace in this server's memory.

    It holds those on a screen, the `limits.STUDIES_IN_MEMORY` latest, and those that exist nowhere else. Any other
    lasts only while a tab or a job refers to it, and is found again until then, so a study never has two.
    """

    def __init__(self) -> None:
        self._workspaces: WeakValueDictionary[str, Workspace] = WeakValueDictionary()
        self._held: set[Workspace] = set()
        self._in_use: set[Workspace] = set()
        self._study_locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()  # never held while a file is read or written

    def new(self, shelf: str = OWN_SHELF) -> Workspace:
        workspace = Workspace(shelf=shelf)
        if library := hosting.library():
            workspace.autosave = Autosave(library, shelf, workspace.token)
        return self._add(workspace)

    def get(self, token: str, now: float) -> Workspace | None:
        """From memory, or else from the library. Raises `InputError` if it is there and damaged."""
        with self._lock_of(token):
            workspace, library = self._workspaces.get(token), hosting.library()
            if workspace is None and library and (opened := library.open(token)):
                workspace = Workspace(token)
                workspace.load(opened)
                self._add(workspace)
        if workspace and not workspace.deleted:
            workspace.touched = now
        if self._trim(now):
            gc.collect()  # a memo's results refer back to it
        return None if workspace is None or workspace.deleted else workspace

    def shelf_holding(self, token: str) -> str | None:
        """Whose study it is, without opening it."""
        workspace, library = self._workspaces.get(token), hosting.library()
        if workspace and not workspace.deleted:
            return workspace.shelf
        return library.shelf_holding(token) if library else None

    def on_shelves(self, shelves: Collection[str]) -> list[Workspace]:
        """Those that hold a study of their own, deleted or not."""
        with self._lock:
            found = [each for each in self._workspaces.values() if each.shelf in shelves]
        return [each for each in found if not (each.is_empty or each.original)]

    def delete(self, shelf: str, token: str) -> None:
        """Nothing more of it is saved, even by a fit that ends later. Raises `OSError`, and then deletes nothing."""
        with self._lock_of(token):
            if workspace := self._workspaces.get(token):
                workspace.close()
            try:
                if library := hosting.library():
                    library.delete(shelf, token)
            except OSError:
                if workspace:
                    workspace.reopen()
                raise

    def restore(self, shelf: str, token: str) -> None:
        with self._lock_of(token):
            if library := hosting.library():
                library.restore(shelf, token)
            if workspace := self._workspaces.get(token):
                workspace.reopen()

    def erase(self, shelf: str, token: str) -> None:
        """A deleted study, for good."""
        with self._lock_of(token):
            if library := hosting.library():
                library.erase(shelf, token)
            with self._lock:
                if (workspace := self._workspaces.get(token)) and workspace.deleted:
                    del self._workspaces[token]
                    self._held.discard(workspace)

    def _add(self, workspace: Workspace) -> Workspace:
        with self._lock:
            self._workspaces[workspace.token] = workspace
            self._held.add(workspace)
        return workspace

    def _lock_of(self, token: str) -> threading.Lock:
        with self._lock:
            return self._study_locks.setdefault(token, threading.Lock())

    def _trim(self, now: float) -> bool:
        """True if a study has gone out of use, and its cached results with it."""
        with self._lock:
            for each in list(self._workspaces.values()):
                if now - each.touched >= IDLE_HOURS * 3600 and not each.unsaved:
                    del self._workspaces[each.token]
            by_age = sorted(self._workspaces.values(), key=lambda each: each.touched, reverse=True)
            in_use = {each for each in by_age if now - each.touched < ON_SCREEN_SECONDS}
            in_use.update([each for each in by_age if not each.is_empty][: limits.STUDIES_IN_MEMORY])
            put_away, self._in_use = self._in_use - in_use, in_use
            self._held = in_use | {each for each in by_age if each.only_in_memory}
        for each in put_away:
            each.forget()
        return any(not each.is_empty for each in put_away)


REGISTRY = Registry()


def current() -> Workspace:
    """The workspace of this browser tab. An unknown token gets a new one, so two people cannot pick the same."""
    asked, shelves = tab.asked(), hosting.shelves()
    try:
        workspace = _enter(asked, shelves) if asked else None
    except InputError as error:
        workspace = None
        tab.say(str(error))
    return switch_to(workspace or REGISTRY.new(shelves[0]))


def _enter(token: str, shelves: tuple[str, ...]) -> Workspace | None:
    """The visitor's own study, or a view of another's where lists go by cookie. Raises `InputError` for any other."""
    shelf = REGISTRY.shelf_holding(token)
    if shelf and shelf not in shelves and hosting.has_accounts():
        raise InputError(NOT_YOURS)
    if (workspace := REGISTRY.get(token, time.monotonic())) is None:
        tab.miss(token)
    elif workspace.shelf in shelves:
        return workspace
    elif not (workspace.is_empty or hosting.has_accounts()):
        view = REGISTRY.new(shelves[0])
        view.view(workspace)
        return view
    return None


def switch_to(workspace: Workspace) -> Workspace:
    tab.hold(workspace.token, workspace)
    tab.show_address(workspace.token, workspace.address)
    return workspace


def cached(work: Callable[..., T], *arguments: Any) -> T:
    """Moving a display control recomputes nothing. A result that is of no study or fit is kept with the workspace."""
    owner = arguments[0] if arguments and isinstance(arguments[0], Remembering) else current()
    return owner.memo(work, *arguments)
