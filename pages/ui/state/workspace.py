"""One study's work. It lives on the server under the random token in its address, and saves itself."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import streamlit as st

from palate.errors import InputError
from palate.findings.subject import Memo
from palate.insights.choices import Choices
from palate.storage import Project, Work
from palate.storage.autosave import Autosave
from palate.storage.curves import KeptCurves
from palate.storage.library import OWN_SHELF, Opened, new_key
from ui.state import hosting, tab
from ui.state.background import Job

IDLE_HOURS = 12
PARAMETER = "w"
FROM_SPARE = "This study's file was damaged, so it was restored from its spare copy."

T = TypeVar("T")


@dataclass(eq=False)
class Workspace:
    """What the server holds of one study, for every tab that shows it.

    Attributes:
        shelf: whose list it is in.
        jobs: the latest background work of each kind.
        kept: what a page holds on to but need not save, under a key of its own.
        edits: counts the changes that users made, so that a tab can tell when it is behind.
        generation: goes up when the data in view changes, and widgets must start afresh.
    """

    token: str = field(default_factory=new_key)
    shelf: str = OWN_SHELF
    project: Project | None = None
    curves: KeptCurves | None = None
    autosave: Autosave | None = None
    jobs: dict[str, Job] = field(default_factory=dict)
    kept: dict[str, Any] = field(default_factory=dict)
    touched: float = field(default_factory=time.monotonic)
    changed: float = field(default_factory=time.time)
    cached: Memo = field(default_factory=Memo)
    edits: int = 0
    generation: int = 0
    _lock: threading.RLock = field(default_factory=threading.RLock)

    @property
    def query(self) -> dict[str, str]:
        """What every link must carry."""
        return {PARAMETER: self.token}

    @property
    def work(self) -> Work:
        return Work(self.project, self.curves)

    @property
    def unsaved(self) -> bool:
        return bool(self.autosave and (self.autosave.busy or self.autosave.problem))

    @property
    def choices(self) -> Choices:
        """As the user made them. A `Subject` has those of them that apply to its study."""
        return self.project.choices if self.project else Choices()

    def choose(self, **changes: Any) -> None:
        """Change fields of the choices, as in `choose(size=3)`. It costs nothing where they are as before."""
        self.update(lambda project: replace(project, choices=replace(project.choices, **changes)))

    def update(self, change: Callable[[Project], Project]) -> None:
        """Change the project. A page and a background job may both do so at once."""
        with self._lock:
            if self.project is not None and not (changed := change(self.project)).is_as(self.project):
                self.put(Work(changed, self.curves))

    def keep_curves(self, curves: KeptCurves) -> None:
        with self._lock:
            if curves != self.curves:
                self.put(Work(self.project, curves))

    def put(self, work: Work) -> None:
        """Hold this work and save it, unless it comes from a tab that has not seen the latest."""
        with self._lock:
            if tab.is_behind(self.token, self.edits):
                return
            if tab.is_running():
                self.edits += 1
                tab.caught_up(self.token, self.edits)
            self._hold(work)
            self.save()

    def save(self) -> None:
        with self._lock:
            if self.autosave and self.work != Work():
                self.autosave.request(self.work)

    def load(self, opened: Opened, *notices: str) -> None:
        """What the library holds, in place of everything here."""
        with self._lock:
            self.stop()
            notices += (FROM_SPARE,) if opened.from_spare else ()
            project, library = opened.work.project, hosting.library()
            self._hold(replace(opened.work, project=project and project.noting(*notices)))
            self.shelf, self.kept, self.edits = opened.shelf, {}, self.edits + 1
            self.autosave = Autosave(library, self.shelf, self.token, opened.stamp) if library else None
            if opened.from_spare:
                self.save()

    def follow_library(self) -> None:
        """Take over what another Palate has saved of this study."""
        saving = self.autosave
        if saving and not saving.problem and saving.overtaken and (opened := saving.library.open(self.token)):
            lost = (
                "Another Palate changed this study at the same time, and this is its version. Yours is on the "
                f'Data page, as "{self.work.name} (conflicting copy)".'
            )
            self.load(opened, *([lost] if saving.rival else []))

    def stop(self) -> None:
        while self.jobs:
            self.jobs.popitem()[1].cancel()

    def _hold(self, work: Work) -> None:
        old, new = self.project, work.project
        if old and new and (old.study is not new.study or old.settings.exclusions != new.settings.exclusions):
            self.generation += 1
        if old and new and old.study is not new.study:
            self.cached = Memo()
        self.project, self.curves, self.changed = new, work.curves, time.time()


class Registry:
    """Every workspace in this server's memory."""

    def __init__(self) -> None:
        self._workspaces: dict[str, Workspace] = {}
        self._lock = threading.RLock()

    def new(self, shelf: str = OWN_SHELF) -> Workspace:
        workspace = Workspace(shelf=shelf)
        if library := hosting.library():
            workspace.autosave = Autosave(library, shelf, workspace.token)
        with self._lock:
            return self._workspaces.setdefault(workspace.token, workspace)

    def get(self, token: str, now: float) -> Workspace | None:
        """From memory, or else from the library. Raises `InputError` if it is there and damaged."""
        with self._lock:
            self._workspaces = {
                key: each
                for key, each in self._workspaces.items()
                if now - each.touched < IDLE_HOURS * 3600 or each.unsaved
            }
            if (
                token not in self._workspaces
                and (library := hosting.library())
                and (opened := library.open(token))
            ):
                self._workspaces[token] = Workspace(token)
                self._workspaces[token].load(opened)
            if workspace := self._workspaces.get(token):
                workspace.touched = now
            return workspace

    def on_shelf(self, shelf: str) -> list[Workspace]:
        with self._lock:
            return [each for each in self._workspaces.values() if each.shelf == shelf and each.work != Work()]

    def forget(self, token: str) -> None:
        """Nothing more of it is saved, even by a fit that ends later."""
        with self._lock:
            workspace = self._workspaces.pop(token, None)
        if workspace:
            workspace.stop()
            with workspace._lock:
                saving, workspace.autosave = workspace.autosave, None
            if saving:
                saving.finish()


REGISTRY = Registry()


def current() -> Workspace:
    """The workspace of this browser tab. An unknown token gets a new one, so two people cannot pick the same."""
    asked = st.session_state.get(tab.TOKEN) or st.query_params.get(PARAMETER)
    try:
        workspace = REGISTRY.get(asked, time.monotonic()) if asked else None
        if asked and not workspace:
            tab.say(_why_gone())
    except InputError as error:
        workspace = None
        tab.say(str(error))
    return switch_to(workspace or REGISTRY.new(hosting.shelf()))


def switch_to(workspace: Workspace) -> Workspace:
    st.session_state[tab.TOKEN] = workspace.token
    if st.query_params.get(PARAMETER) != workspace.token:
        st.query_params[PARAMETER] = workspace.token
    return workspace


def _why_gone() -> str:
    if hosting.library():
        return "No study is kept at that address: it was deleted, or nothing had been read into it yet."
    return (
        f"That study is gone. This server keeps studies in memory only, until it stops or for {IDLE_HOURS} "
        "idle hours. Open a saved study, or upload the files again."
    )


def cached(work: Callable[..., T], *arguments: Any) -> T:
    """`Workspace.cached` for this tab: moving a display control recomputes nothing that it need not."""
    return current().cached(work, *arguments)
