"""Requests from a browser that still shows widgets which the server has forgotten, and faults of our own."""

import ast
from pathlib import Path

import pytest
from streamlit.proto.WidgetStates_pb2 import WidgetStates
from streamlit.runtime.scriptrunner import exec_code
from streamlit.testing.v1 import AppTest

from tests.pages.conftest import labelled, rerun, said
from ui import faults
from ui.curves import inputs, work

PAGES = Path(__file__).parents[2] / "pages"
RATINGS = "consumer,product,liking\n" + "".join(
    f"c{person},{product},{1 + (person + 2 * place) % 9}\n"
    for person in range(6)
    for place, product in enumerate("ABC")
)


def test_a_late_request_from_the_data_page_changes_nothing(open_page):
    app = open_page("data")
    labelled(app.file_uploader, "Ratings").set_value(("ratings.csv", RATINGS.encode(), "text/csv"))
    project, held = rerun(app).workspace.project, app._tree.get_widget_states().widgets
    still_shown = WidgetStates(widgets=[each for each in held if not each.HasField("trigger_value")])
    rerun(app.switch_page("plan.py"))
    for _ in range(2):
        app._run(still_shown)
        assert not app.exception
    assert app.workspace.project is project


def counting():
    import streamlit as st

    from ui import events

    taken = st.session_state.setdefault("taken", [])
    events.watch(st.selectbox, "Letter", ["a", "b"], key=f"letter_{len(taken)}", take=taken.append)


def test_a_change_is_taken_once_however_often_it_is_sent():
    app = AppTest.from_function(counting).run()
    app.selectbox[0].select("b")
    sent = app._tree.get_widget_states()
    for _ in range(3):
        app._run(sent)
    assert app.session_state["taken"] == ["b"]


def test_no_page_passes_a_callback_of_its_own_as_on_change():
    assert not [
        f"{path.name}:{node.lineno}"
        for path in PAGES.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.keyword)
        and node.arg == "on_change"
        and not isinstance(node.value, ast.Constant)
        and path.name != "events.py"
    ]


@pytest.mark.parametrize(("owner", "name"), [(work.CurveWork, "use"), (inputs, "files")])
def test_a_fault_in_a_callback_or_a_page_leaves_the_menu(open_page, monkeypatch, owner, name):
    app = open_page("curves")
    monkeypatch.setattr(owner, name, None)
    # `AppTest` runs the pages without app.py, which passes faults on in this way.
    monkeypatch.setattr(exec_code, "handle_user_script_exception", lambda error, _: faults.explain(error))
    labelled(app.button, "Open the simulated curves").click().run()
    assert faults.FAULT in said(app) and len(app.sidebar.get("page_link")) >= 12
