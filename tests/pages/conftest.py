import time
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from ui.workspace import REGISTRY

MAIN = Path(__file__).parents[2] / "pages" / "main.py"


@pytest.fixture
def open_page():
    """Runs a page, such as "map", in a new workspace that holds the project. The result has `.workspace`."""

    def run(name, project=None):
        workspace = REGISTRY.find(None, time.monotonic())
        workspace.project = project
        app = AppTest.from_file(str(MAIN), default_timeout=120)
        app.session_state["workspace_token"] = workspace.token
        app.workspace = workspace
        app.run()
        if name != "data":
            app.switch_page(f"{name}.py").run()
        assert not app.exception, app.exception[0].stack_trace
        return app

    return run
