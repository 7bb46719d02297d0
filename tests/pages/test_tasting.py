from types import SimpleNamespace

import pytest

from palate.ballots import listening
from palate.ballots.store import Store
from palate.storage.tastings.answers import answers_table
from tests.ballots.conftest import Phone
from tests.pages.conftest import labelled, rerun, said
from ui.tasting import servers


def press(app, label):
    labelled(app.button, label).click()
    return rerun(app)


def type_into(app, widgets, label, value):
    labelled(getattr(app, widgets), label).set_value(value)
    return rerun(app)


@pytest.fixture
def saved(library, open_page):
    """The page with a test of two products for four people, which has a standard, and its folder."""
    app = open_page("plan")
    app.workspace.require(("mean:6",))
    type_into(rerun(app.switch_page("tasting.py")), "text_area", "Products", "Old\nNew")
    press(type_into(app, "number_input", "People", 4), "Save the test")
    (folder,) = library.tastings("mine")
    yield app, folder
    servers.stop(folder)


def test_without_a_library_it_says_so(open_page):
    assert "started without one" in said(open_page("tasting"))


def test_an_unfinished_question_is_named_and_stops_the_saving(library, open_page):
    app = type_into(
        type_into(open_page("tasting"), "text_area", "Products", "3"), "selectbox", "Add a", "jar"
    )
    assert "needs a name" in said(app) and labelled(app.button, "Save the test").disabled
    assert not labelled(type_into(app, "text_input", "Attribute", "Salt").button, "Save the test").disabled


def test_changing_the_wording_keeps_the_codes_and_deleting_leaves_nothing(saved):
    app, folder = saved
    with Store(folder) as store:
        before = store.servings()
        press(type_into(press(app, "Change"), "text_input", "Title", "*Käse*"), "Save the test")
        assert store.servings() == before and store.state.ballot.title == "*Käse*" in said(app)
    assert "Write a test" in said(press(app, "Delete the test")) and not folder.exists()


def test_it_opens_to_a_network_only_at_a_click_and_shows_no_answer_until_it_closes(saved, monkeypatch):
    """The room's network is a second loopback address."""
    app, folder = saved
    monkeypatch.setattr(listening, "room_addresses", lambda: ["127.0.0.2"])
    first = press(app, "Open the test").code[0].value
    assert first.startswith("http://127.0.0.1:") and "not encrypted" not in said(app)
    address = press(app, "Open to phones").code[0].value
    assert address == first.replace("0.0.1", "0.0.2") and "not encrypted" in said(app)
    for liking in (7, 8, 9):
        Phone(address).start().finish(q0=liking, q1=3)
    Phone(address).start()
    press(type_into(app, "number_input", "An abandoned", 4), "Give it")
    assert "3 of 4 have finished, and 0 more" in said(rerun(app))
    assert not [each for each in app.get("download_button") if "Export" in each.proto.label]
    project = press(app, "Close and analyse").workspace.project
    assert project.study.ratings["liking"].mean() == 8 and project.choices.must == ("mean:6",)
    assert servers.running(folder) is None


def test_a_paper_ballot_is_typed_in(saved):
    app, folder = saved
    type_into(app, "number_input", "Its seat", 4)
    assert "is empty" in said(press(app, "Add this ballot"))
    app.get("button_group")[2].set_value("8")
    press(app, "Add this ballot")
    with Store(folder) as store:
        assert answers_table(store)[["consumer", "position", "liking"]].to_numpy().tolist() == [
            ["C004", 2, 8]
        ]


def test_the_rooms_addresses_leave_out_loopback_and_put_private_ones_first(monkeypatch):
    ips = [
        SimpleNamespace(ip=each)
        for each in ("127.0.0.1", ("::1", 0, 0), "100.64.0.7", "169.254.3.4", "10.0.0.5")
    ]
    monkeypatch.setattr("ifaddr.get_adapters", lambda: [SimpleNamespace(ips=ips)])
    assert listening.room_addresses() == ["10.0.0.5", "100.64.0.7"]
