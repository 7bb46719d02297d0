"""One person's work. It lives on the server under a random token in the URL, so a refresh loses nothing."""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import streamlit as st

from palate.findings.subject import Memo
from palate.insights.choices import Choices
from palate.storage import Project
from ui.state.background import Job

IDLE_HOURS = 12
PARAMETER = "w"

T = TypeVar("T")


@dataclass(eq=False)
class Workspace:
    """What the server holds for one browser tab.

    Attributes:
        jobs: the latest background work of each kind.
        kept: whatever else a page must not lose, such as uploads, under a key of its own.
    """

    token: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    project: Project | None = None
    jobs: dict[str, Job] = field(default_factory=dict)
    kept: dict[str, Any] = field(default_factory=dict)
    touched: float = field(default_factory=time.monotonic)
    cached: Memo = field(default_factory=Memo)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def query(self) -> dict[str, str]:
        """What every link must carry."""
        return {PARAMETER: self.token}

    def update(self, change: Callable[[Project], Project]) -> None:
        """Change the project. A page and a background job may both do so at once."""
        with self._lock:
            if self.project is not None:
                self.project = change(self.project)

    @property
    def choices(self) -> Choices:
        """As the user made them. A `Subject` has those of them that apply to its study."""
        return self.project.choices if self.project else Choices()

    def choose(self, **changes: Any) -> None:
        """Change fields of the choices, as in `choose(size=3)`. It costs nothing where they are as before."""
        if replace(self.choices, **changes) != self.choices:
            self.update(lambda project: replace(project, choices=replace(project.choices, **changes)))

    def replace_project(self, project: Project) -> None:
        with self._lock:
            self.project = project
            self.cached = Memo()


class Registry:
    """Every workspace on this server."""

    def __init__(self) -> None:
        self._workspaces: dict[str, Workspace] = {}
        self._lock = threading.Lock()

    def find(self, token: str | None, now: float) -> Workspace:
        """An unknown token gets a new workspace under a new token, so two people cannot pick the same one."""
        with self._lock:
            self._workspaces = {
                key: each for key, each in self._workspaces.items() if now - each.touched < IDLE_HOURS * 3600
            }
            workspace = self._workspaces.get(token or "") or Workspace()
            workspace.touched = now
            return self._workspaces.setdefault(workspace.token, workspace)


REGISTRY = Registry()


def current() -> Workspace:
    """The workspace of this browser tab."""
    asked = st.session_state.get("workspace_token") or st.query_params.get(PARAMETER)
    workspace = REGISTRY.find(asked, time.monotonic())
    if asked and asked != workspace.token:
        st.session_state["workspace_expired"] = True
    st.session_state["workspace_token"] = workspace.token
    if st.query_params.get(PARAMETER) != workspace.token:
        st.query_params[PARAMETER] = workspace.token
    return workspace


def cached(work: Callable[..., T], *arguments: Any) -> T:
    """`Workspace.cached` for this tab: moving a display control recomputes nothing that it need not."""
    return current().cached(work, *arguments)
