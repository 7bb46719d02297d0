"""Who may list, read and change a study."""

from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from palate import storage
from palate.hosting import BROWSER_COOKIE, Hosting
from palate.storage import Work
from palate.storage.autosave import finish_all
from palate.storage.library import OWN_SHELF, new_key, shelf_of
from tests.pages.conftest import MAIN, at_address, labelled, rerun, said
from tests.storage.files import fixture
from ui.state import hosting

HIS = b"consumer,product,liking\nC001,B001,4\nC001,B002,6\nC002,B001,3\nC002,B002,7\n"


@pytest.fixture
def keep(library):
    work = Work(replace(storage.load(fixture(1)), comparisons=()))

    def on(shelf, name):
        library.save(shelf, key := new_key(), work.named(name))
        return key

    return on


@pytest.fixture
def browser(library, monkeypatch):
    def become(name, secret=""):
        cookies = {BROWSER_COOKIE: name, Hosting.from_environment().owner_cookie: secret}
        monkeypatch.setattr(hosting, "_cookies", lambda: cookies)

    return become


def test_only_the_secret_shows_the_owners_list_and_it_keeps_the_browsers_own(keep, browser, monkeypatch):
    def listed():
        text = said(at_address(""))
        return "Pork" in text, "Cider" in text, "open the link" in text

    keep(OWN_SHELF, "Pork")
    keep(shelf_of("browser hers"), "Cider")
    browser("hers", "wrong")
    assert listed() == (False, True, True)
    browser("hers", "secret")
    assert listed() == (True, True, False)
    monkeypatch.setenv("PALATE_SHARED", "yes")
    assert listed() == (False, True, False)


def test_looking_at_anothers_study_saves_nothing_and_a_change_makes_a_copy(library, keep, browser):
    key, his = keep(OWN_SHELF, "Hers"), shelf_of("browser his")
    stamp = library.stamp(OWN_SHELF, key)
    browser("his")
    app = at_address(key)
    for page in ("launch", "data"):
        assert "read-only" in said(rerun(app.switch_page(f"{page}.py"))), page
        assert app.workspace.address == key, page
    finish_all()
    assert not library.entries(his)

    labelled(app.file_uploader, "Other ratings").set_value(("his.csv", HIS, "text/csv"))
    assert "your own copy" in said(rerun(app)) and app.workspace.address != key
    finish_all()
    assert len(library.entries(his)) == 2  # with the earlier ratings
    assert len(library.open(app.workspace.token).work.project.study.ratings) == 4
    assert library.stamp(OWN_SHELF, key) == stamp and len(library.entries(OWN_SHELF)) == 1
    browser("hers", "secret")
    assert len(at_address(key).workspace.project.study.ratings) > 4


def test_with_accounts_anothers_address_and_a_request_without_a_user_are_refused(keep, monkeypatch):
    key = keep(shelf_of("user ana"), "Secret cider")
    monkeypatch.setenv("PALATE_USER_HEADER", "X-User")
    monkeypatch.setattr(hosting, "_user", lambda: "ana")
    hers = at_address(key)
    assert hers.workspace.token == key

    monkeypatch.setattr(hosting, "_user", lambda: "ben")
    for app in (at_address(key), rerun(hers)):  # also where he signs in at her open tab
        assert "another user" in said(app) and "Secret cider" not in said(app) and app.workspace.is_empty

    monkeypatch.setattr(hosting, "_user", lambda: None)
    app = AppTest.from_file(str(MAIN), default_timeout=120)
    app.query_params["w"] = key
    assert said(app.run()).startswith("You are not signed in") and not app.button


def test_an_address_has_a_key_only_once_a_refresh_would_lose_something(library, browser):
    app = at_address("")
    assert not app.query_params
    app.file_uploader("file_products").set_value(("p.csv", b"product,sugar\nA,1\nB,2\n", "text/csv"))
    key = rerun(app).workspace.token
    assert app.query_params["w"] in (key, [key]) and "p.csv" in said(at_address(key))
    browser("his")
    his = at_address(key)
    assert "p.csv" not in said(his) and his.workspace.shelf == shelf_of("browser his")
