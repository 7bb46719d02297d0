import re
import time
from pathlib import Path

import pytest
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from palate.hosting import SECRET_VARIABLE, Hosting
from palate.storage.autosave import finish_all
from palate.storage.library import Library
from ui.state import hosting
from ui.state.registry import REGISTRY, Registry

MAIN = Path(__file__).parents[2] / "pages" / "main.py"


def said(app):
    """The page's sentences, as they are read."""
    parts = [*app.main.markdown, *app.main.caption, *app.info, *app.warning, *app.error]
    return re.sub(r"[\\\u2060]", "", " ".join(part.value for part in parts))


def labelled(widgets, start):
    return next(widget for widget in widgets if re.sub(r"[\\\u2060]", "", widget.label).startswith(start))


def rerun(app, **tabs):
    """Once background work has ended. `AppTest` does not send back which tab is open, as a browser does."""
    for _ in range(2):
        for key, tab in tabs.items():
            app.session_state[key] = tab
        app.run()
        assert not app.exception, app.exception[0].stack_trace
        app.workspace = shown(app)
        waiting = [job for job in app.workspace.jobs.values() if job.running]
        assert all(job.finished.wait(200) for job in waiting)
        if not (waiting or app.get("progress")):  # a job may have ended since its bar was drawn
            break
    return app


@pytest.fixture(autouse=True)
def no_components(monkeypatch):
    """Palate has none, and `AppTest` would read every installed package's metadata in search of them."""
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", lambda *_, **__: None)


@pytest.fixture(autouse=True)
def no_library(monkeypatch):
    """No test reaches the user's own data folder, and only those that ask for a `library` take time to save.

    The browser is the owner's.
    """
    monkeypatch.setenv("PALATE_LIBRARY", "none")
    monkeypatch.setenv(SECRET_VARIABLE, "secret")
    monkeypatch.setattr(hosting, "_cookies", lambda: {Hosting.from_environment().owner_cookie: "secret"})
    restart()


@pytest.fixture
def library(no_library, monkeypatch, tmp_path):
    monkeypatch.setenv("PALATE_LIBRARY", str(tmp_path / "library"))
    yield Library(tmp_path / "library")
    finish_all()


def at_address(token, page="data"):
    """A new browser tab on a study's address."""
    app = AppTest.from_file(str(MAIN), default_timeout=120)
    app.query_params["w"] = token
    return rerun(app) if page == "data" else rerun(rerun(app).switch_page(f"{page}.py"))


def shown(app):
    return REGISTRY.get(app.session_state["workspace_token"], time.monotonic())


def restart():
    """The server forgets all that it has not saved."""
    finish_all()
    vars(REGISTRY).update(vars(Registry()))


@pytest.fixture
def open_page():
    """Runs a page, such as "map", in a new workspace that holds the project. The result has `.workspace`."""

    def run(name, project=None):
        workspace = REGISTRY.new()
        workspace.project = project
        app = AppTest.from_file(str(MAIN), default_timeout=120)
        app.session_state["workspace_token"] = workspace.token
        app.workspace = workspace
        return rerun(app if name == "data" else app.run().switch_page(f"{name}.py"))

    return run
